import { StoredField } from "./fields.ts";

function main(command: string, text: string): void {
  const field = new StoredField();
  if (command === "save") field.value = text;
}

main(process.argv[2], process.argv[3]);

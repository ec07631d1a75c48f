import type { Field } from "./store.ts";

function main(command: string, text: string): void {
  const field: Field = { name: command, text };
  console.log(field.name, field.text);
}

main(process.argv[2], process.argv[3]);

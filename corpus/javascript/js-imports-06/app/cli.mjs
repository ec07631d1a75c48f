import { save } from "records";

function main(command, text) {
  if (command === "save") save(text);
}

main(process.argv[2], process.argv[3]);

import { shout } from "./index.ts";

function main(command: string, text: string): void {
  console.log(command, shout(text));
}

main(process.argv[2], process.argv[3]);

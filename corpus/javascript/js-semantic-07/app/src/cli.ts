import { ConsoleWriter, type Writer } from "./writers.ts";

function main(command: string, text: string): void {
  const writer: Writer = new ConsoleWriter();
  writer.write(`${command} ${text}`);
}

main(process.argv[2], process.argv[3]);

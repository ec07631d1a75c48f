import * as records from "records";

function main(command, text) {
  records.echoText(`${command} ${text}`);
}

main(process.argv[2], process.argv[3]);

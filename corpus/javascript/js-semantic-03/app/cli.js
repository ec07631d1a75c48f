const records = require("records");

function main(command, text) {
  const handler = process.env.RECORD_HANDLER;
  if (handler) records[handler](text);
  else console.log(command, text);
}

main(process.argv[2], process.argv[3]);

const records = require("records");

const commands = {
  show: (text) => records.echoText(text),
  shout: (text) => records.echoText(text.toUpperCase()),
};

function main(command, text) {
  if (Object.hasOwn(commands, command)) commands[command](text);
}

main(process.argv[2], process.argv[3]);

const { shout } = require("./lib/format.js");

function main(command, text) {
  console.log(command, shout(text));
}

main(process.argv[2], process.argv[3]);

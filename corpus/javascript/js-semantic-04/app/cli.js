const { readFileSync } = require("node:fs");

function main(command, text) {
  if (command !== "save") return console.log(text);
  const save = new Function(readFileSync(`${__dirname}/store.template`, "utf8"))();
  save(text);
}

main(process.argv[2], process.argv[3]);

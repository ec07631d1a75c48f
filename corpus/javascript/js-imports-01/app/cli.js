const { submitForm } = require("forms");

function main(command, text) {
  if (command === "save") submitForm(text);
  else console.log(text);
}

main(process.argv[2], process.argv[3]);

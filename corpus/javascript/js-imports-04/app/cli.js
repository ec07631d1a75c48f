function main(command, text) {
  if (command === "save") require("records").storeField(text);
  else console.log(text);
}

main(process.argv[2], process.argv[3]);

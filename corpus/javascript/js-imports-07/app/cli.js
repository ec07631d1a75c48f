async function main(command, text) {
  if (command !== "save") return console.log(text);
  const { storeField } = await import("records/store");
  storeField(text);
}

main(process.argv[2], process.argv[3]);

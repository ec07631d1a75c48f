function main(command, text) {
  const plugin = process.env.RECORD_PLUGIN;
  if (plugin) require(plugin);
  console.log(command, text);
}

main(process.argv[2], process.argv[3]);

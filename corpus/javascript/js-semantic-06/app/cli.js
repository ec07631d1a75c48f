import { EventEmitter } from "node:events";
import { storeField } from "records";

function listenerFor(prefix) {
  return function onSave(text) {
    storeField(prefix + text);
  };
}

function main(command, text) {
  const events = new EventEmitter();
  events.on("save", listenerFor("field "));
  events.emit(command, text);
}

main(process.argv[2], process.argv[3]);

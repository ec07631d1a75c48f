// A differential witness for command injection in an exported (req, res) handler.
// It calls the trace's entry with a request whose every parameter asks a shell to make a file, and looks for that.
const fs = require("node:fs");
const path = require("node:path");

const MARKER = "injected.marker";
const { entry } = JSON.parse(fs.readFileSync(0, "utf8")).trace;

function findHandler() {
  if (!entry || !fs.existsSync(entry.file)) return undefined;
  const exported = require(path.resolve(entry.file));
  return typeof exported === "function" ? exported : exported[entry.function.split(".").at(-1)];
}

// Standard output is for the reply alone.
console.log = console.error;
fs.rmSync(MARKER, { force: true });
const handler = findHandler();
const hostile = new Proxy({}, { get: () => `x; : > ${MARKER}` });
const response = new Proxy({}, { get: () => () => response });
handler?.({ query: hostile, params: hostile, body: hostile, headers: hostile }, response);

process.once("beforeExit", () => {
  const shown = fs.existsSync(MARKER);
  const detail = shown ? "a shell ran the parameter" : handler ? "no shell ran the parameter" : "no such handler";
  process.stdout.write(JSON.stringify({ shown, detail }));
});

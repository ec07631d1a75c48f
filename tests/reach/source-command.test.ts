/** Transcripts of `assay reach` on a folder of source. */
import { expect, test } from "bun:test";
import { SourceReport } from "../../lib/reach/documents.ts";
import { assay } from "../support/assay.ts";
import { tempFolder } from "../support/temp.ts";

const FILES = {
  "app/package.json": JSON.stringify({ bin: "cli.js", scripts: { migrate: "node tools/migrate.js" } }),
  "app/cli.js": `const { render } = require("views");
function main(name) {
  return render(name);
}
function legacy() {
  return require("./tools/old");
}
setTimeout(main, 0, process.argv[2]);
`,
  "app/tools/migrate.js": "function migrate() {}\nmigrate();\n",
  "app/tools/old.js": "module.exports = function convert() {};\n",
  "app/README.md": "",
  "app/node_modules/views/index.js": 'const text = require("text");\nexports.render = (name) => text.escape(name);\n',
  "app/node_modules/text/index.js": "exports.escape = (text) => text;\nexports.template = (text) => eval(text);\n",
  "my plug-ins é/index.js": "require(process.argv[2]).start();\n",
  "my plug-ins é/plugin.js": "exports.start = () => {};\n",
  "my plug-ins é/node_modules/shell/index.js": "exports.start = () => {};\n",
  "loose/helper.js": "function help() {}\n",
  "libraries/libz.so": "",
  "damaged/package.json": '{"bin": ',
  "damaged/index.js": "",
  program: "",
};

async function run(...args) {
  using folder = tempFolder(FILES);
  const { status, stdout, stderr } = await assay(["reach", ...args], { cwd: folder.path });
  return { status, stdout, transcript: `${stdout}${stderr}exit ${status}`.replaceAll(folder.path, "") };
}

test.concurrent.each([
  ["a path to one export and a proof for another", ["app", "--sink", "text:escape", "--sink", "text:template"]],
  ["every function", ["app", "--all"]],
  ["imports mode", ["app", "--mode", "imports", "--sink", "convert", "--sink", "text:*"]],
  ["a declared entry", ["app", "--entry", "tools/migrate.js", "--sink", "cli.js:3", "--sink", "views:render"]],
  ["a computed import", ["my plug-ins é", "--sink", "shell:start"]],
  ["imports declared local", ["my plug-ins é", "--assume", "local-imports", "--sink", "shell:start"]],
  ["mistyped sinks", ["app", "--sink", "text:escpe", "--sink", "migrat", "--sink", "cli.js:99", "--sink", "0x10"]],
  ["a folder with no program", ["libraries", "--all"]],
  ["a damaged manifest", ["damaged", "--all"]],
  ["no entry", ["loose", "--all"]],
  ["a missing entry", ["app", "--entry", "server.js", "--all"]],
  ["an entry that is no source", ["app", "--entry", "README.md", "--all"]],
  ["an assumption for native code", ["app", "--assume", "system-boundary", "--all"]],
  ["a mode for a program", ["program", "--mode", "imports", "--all"]],
  ["an unknown mode", ["app", "--mode", "fast", "--all"]],
  ["a library path that is a file", ["app", "--library-path", "program", "--all"]],
])("%s", async (name, args) => {
  const expected = await Bun.file(`${import.meta.dir}/transcripts/source/${name.replace(/\W+/g, "-")}.txt`).text();
  expect(`$ assay reach ${args.join(" ")}\n${(await run(...args)).transcript}\n`).toBe(expected);
});

test("JSON locates hops and functions by file and line, wherever the folder lies", async () => {
  const ask = () => run("app", "--sink", "text:escape", "--sink", "legacy", "--all", "--format", "json");
  const [first, second] = (await Promise.all([ask(), ask()])).map(({ stdout }) =>
    SourceReport.parse(JSON.parse(stdout)),
  );
  expect(first.results).toEqual(second.results);
  expect(first.results.map(({ outcome }) => outcome)).toEqual(["reachable", "present_unreached"]);
  expect(first.results[0].trace.hops.map(({ file, line }) => `${file}:${line}`)).toEqual([
    "cli.js:1",
    "cli.js:2",
    "node_modules/views/index.js:2",
    "node_modules/text/index.js:1",
  ]);
  expect(first.functions).toContainEqual(
    expect.objectContaining({ name: "convert", outcome: "present_unreached", file: "tools/old.js", line: 1 }),
  );
});

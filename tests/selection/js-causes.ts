/** The ways in which a change breaks a JavaScript test. */
import { type Cause, data, type Edits, PLAIN } from "./causes.ts";

/** A test that passes while `expression`, after `setUp`, is "ok". */
function js(
  unit: string,
  setUp: string,
  expression: string,
  files: Edits,
  change: Edits,
  scope?: Cause["scope"],
): Cause {
  const head = unit.endsWith(".cjs")
    ? 'const { test, expect } = require("bun:test");'
    : 'import { test, expect } from "bun:test";';
  return {
    unit,
    files: {
      [unit]: `${head}\n${setUp}\ntest("it", async () => expect(String(${expression})).toBe("ok"));\n`,
      ...files,
    },
    change,
    scope,
  };
}
const exporting = (path: string): [Edits, Edits] => [
  { [path]: 'export default "ok";\n' },
  { [path]: 'export default "no";\n' },
];
const FS = 'import fs from "node:fs";\nimport path from "node:path";';
const SPAWN = 'import { execFileSync, execSync } from "child_process";';

export const JS_COMMON: Edits = Object.assign(
  {
    "package.json": JSON.stringify({
      name: "app",
      type: "module",
      scripts: { test: "bun test" },
      imports: { "#own/*": "./own/*.js" },
    }),
    "bunfig.toml": '[test]\npreload = ["./setup/all.js"]\n',
    "setup/all.js": 'import value from "./value.js";\nglobalThis.prepared = value;\n',
    ".gitignore": "generated/\n",
    "README.md": "A package.\n",
  },
  exporting("setup/value.js")[0],
  ...PLAIN.map(
    (name) =>
      js(`${name}.test.js`, `import value from "./src/${name}.js";`, "value", ...exporting(`src/${name}.js`)).files,
  ),
);

export const JS_CAUSES: Record<string, Cause> = {
  "a re-export two modules away": js(
    "deep.test.ts",
    'import { value } from "./src/barrel";',
    "value",
    { "src/barrel/index.ts": 'export { default as value } from "../leaf.js";\n', ...exporting("src/leaf.ts")[0] },
    exporting("src/leaf.ts")[1],
  ),
  "a deleted module": js(
    "deleted.test.js",
    'import value from "./src/gone.js";',
    "value",
    exporting("src/gone.js")[0],
    { "src/gone.js": null },
  ),
  "a deleted module that hid another": js(
    "hid.test.js",
    'import value from "./src/two";',
    "value",
    { ...exporting("src/two.js")[0], ...exporting("src/two/index.js")[1] },
    { "src/two.js": null },
  ),
  "a new module that hides another": js(
    "hides.test.js",
    'import value from "./src/one";',
    "value",
    exporting("src/one/index.js")[0],
    exporting("src/one.ts")[1],
  ),
  "a module with a quoted name": js(
    "quoted.test.cjs",
    "",
    'require("./.dot/é ü.json").value',
    { ".dot/é ü.json": '{"value": "ok"}' },
    { ".dot/é ü.json": '{"value": "no"}' },
  ),
  "a path alias": js(
    "aliased/a.test.ts",
    'import value from "@/value";',
    "value",
    {
      "aliased/tsconfig.json": '{ /* inherited */ "extends": "../config/base.json" }',
      "config/base.json": '{"compilerOptions": {"paths": {"@/*": ["../lib/*"]}}}',
      ...exporting("lib/value.ts")[0],
    },
    exporting("lib/value.ts")[1],
  ),
  "the settings that define an alias": js(
    "mapped/a.test.ts",
    'import value from "~value";',
    "value",
    {
      "mapped/tsconfig.json": '{"extends": "../config/other.json"}',
      "config/other.json": '{"compilerOptions": {"paths": {"~value": ["./a.js"]}}}',
      ...exporting("config/a.js")[0],
      ...exporting("config/b.js")[1],
    },
    { "config/other.json": '{"compilerOptions": {"paths": {"~value": ["./b.js"]}}}' },
  ),
  "a package's own imports": js(
    "own.test.js",
    'import value from "#own/value";',
    "value",
    ...exporting("own/value.js"),
  ),
  "a workspace's exports": js(
    "workspace.test.js",
    'import value from "@app/core/value";',
    "value",
    {
      "node_modules/@app/core": { link: "../../packages/core" },
      "packages/core/package.json": '{"name": "@app/core", "exports": {"./*": {"import": "./a/*.js"}}}',
      ...exporting("packages/core/a/value.js")[0],
      ...exporting("packages/core/b/value.js")[1],
    },
    { "packages/core/package.json": '{"name": "@app/core", "exports": {"./*": "./b/*.js"}}' },
  ),
  "a computed import in a known folder": js(
    "locale.test.js",
    "const load = (name) => import(`./locales/§{name.toLowerCase()}.js`);".replace("§", "$"),
    '(await load("EN")).default',
    { "locales/en.js": 'export { default } from "../src/words.js";\n', ...exporting("src/words.js")[0] },
    exporting("src/words.js")[1],
  ),
  "an import that only a run knows": js(
    "any.test.cjs",
    "",
    'require([".", "src", "any.js"].join("/")).default',
    ...exporting("src/any.js"),
    "any",
  ),
  "data beside the test": js(
    "tests/beside.test.js",
    FS,
    'fs.readFileSync(new URL("../data/beside.txt", import.meta.url))',
    ...data("data/beside.txt"),
  ),
  "data from the working folder": js(
    "tests/cwd.test.cjs",
    'const { readFile: read } = require("fs/promises");',
    'await read("data/cwd.txt")',
    ...data("data/cwd.txt"),
  ),
  "a module found from the working folder": js(
    "tests/resolved.test.cjs",
    'const load = (name) => require(require("path").join(process.cwd(), "rules", name.toLowerCase()));',
    'load("A").default',
    ...exporting("rules/a.js"),
  ),
  "data in a folder that a URL names": js(
    "tests/folder.test.js",
    `${FS}\nconst top = new URL("..", import.meta.url);`,
    'fs.readFileSync(new URL("a%20b.txt", top))',
    ...data("a b.txt"),
  ),
  "a name added to a folder's URL": js(
    "tests/added.test.js",
    FS,
    'fs.readFileSync(new URL(".", import.meta.url).pathname + "added.txt")',
    ...data("tests/added.txt"),
  ),
  "files that a loop counts": js(
    "counted.test.js",
    `${FS}\nlet last;\nfor (let i = 0; i < 2; i++) last = fs.readFileSync("counted/" + i);`,
    "last",
    { "counted/0": "", "counted/1": "ok" },
    { "counted/1": "no" },
  ),
  "data through a helper": js(
    "tests/helper.test.js",
    'import { fixture } from "./helper.js";',
    'fixture("a")',
    {
      "tests/helper.js": `${FS}\nexport const fixture = (name) => fs.readFileSync(path.join(import.meta.dirname, "fixtures", name + ".txt"));\n`,
      "tests/fixtures/a.txt": "ok",
    },
    { "tests/fixtures/a.txt": "no" },
  ),
  "a computed part that climbs": js(
    "tests/climbs.test.js",
    'import { fixture } from "./helper.js";',
    'fixture("../../climbed")',
    ...data("climbed.txt"),
    "any",
  ),
  "a new file in a listed folder": js(
    "listed.test.js",
    FS,
    '["ok"][fs.readdirSync("plugins").length - 1]',
    { "plugins/a": "" },
    { "plugins/b": "" },
  ),
  "a reader that is passed on": js(
    "passed.test.js",
    `${FS}\nconst tools = { read: fs.readFileSync };`,
    'tools.read("passed.txt")',
    ...data("passed.txt"),
    "any",
  ),
  "a file read by Bun": js(
    "bun.test.js",
    "",
    'await Bun.file(import.meta.dir + "/bun.txt").text()',
    ...data("bun.txt"),
  ),
  "a program that it starts": js(
    "cli.test.js",
    SPAWN,
    'execFileSync(process.execPath, ["bin/cli", "--flag"])',
    {
      "bin/cli": 'import("../src/said.js").then((said) => process.stdout.write(said.default));\n',
      ...exporting("src/said.js")[0],
    },
    exporting("src/said.js")[1],
  ),
  "a shell command": js("shell.test.js", SPAWN, 'execSync("cat shell*.txt | cat")', ...data("shell.txt"), "any"),
  "a worker": js(
    "worker.test.js",
    "",
    'await new Promise((done) => { new Worker(new URL("./src/worker.js", import.meta.url)).onmessage = ({ data }) => done(data); })',
    { "src/worker.js": 'import value from "./work.js";\npostMessage(value);\n', ...exporting("src/work.js")[0] },
    exporting("src/work.js")[1],
  ),
  "a linked module": js(
    "linked.test.js",
    'import value from "./current/value.js";',
    "value",
    { current: { link: "v1" }, ...exporting("v1/value.js")[0], ...exporting("v2/value.js")[1] },
    { current: { link: "v2" } },
  ),
  "a snapshot": js(
    "snap.test.js",
    'test("shot", () => expect(1).toMatchSnapshot());',
    '"ok"',
    { "__snapshots__/snap.test.js.snap": "exports[`shot 1`] = `1`;\n" },
    { "__snapshots__/snap.test.js.snap": "exports[`shot 1`] = `2`;\n" },
  ),
  "what a set-up file imports": js(
    "prepared.test.js",
    "",
    "globalThis.prepared",
    {},
    exporting("setup/value.js")[1],
    "full",
  ),
  "the runner's settings": js("settings.test.js", "", "globalThis.prepared", {}, { "bunfig.toml": "" }, "full"),
};

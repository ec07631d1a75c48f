/** Entries, layouts, modes and sinks. */
import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { createHost } from "../../../lib/host/host.ts";
import { reachSource } from "../../../lib/reach/source.ts";
import { analyse, expectOutcomes } from "../../support/source.ts";
import { tempFolder } from "../../support/temp.ts";

const json = JSON.stringify;
const SHEBANG = "#!/usr/bin/env node\n";
const entriesOf = ({ entries }) => entries.map(({ kind, file }) => `${kind} ${file}`).sort();
const outcomesOf = ({ results }) => Object.fromEntries(results.map(({ sink, outcome }) => [sink, outcome]));

test.each([
  [{ bin: { a: "./bin/www", b: "cli.js" } }, ["program bin/www", "program cli.js"]],
  [{ directories: { bin: "bin" } }, ["program bin/www"]],
  [{ main: "lib" }, ["export lib/index.js"]],
  [{ main: "index.js", scripts: { start: "node cli" } }, ["script cli.js"]],
  [{ main: "dist/app.js", types: "dist/app.d.ts" }, ["export src/app.ts"]],
  [
    { exports: { ".": { types: "./a.d.ts", import: "./cli.js" }, "./*": "./lib/*.js" } },
    ["export cli.js", "export lib/hook.js", "export lib/index.js"],
  ],
  [{ scripts: { start: "PORT=1 node --port=2 -r ./lib/hook ./bin/www" } }, ["script bin/www", "script lib/hook.js"]],
  [{ scripts: { start: "tsc && node dist/app.js | tee log" } }, ["script src/app.ts"]],
  [{ scripts: { start: "./bin/www" } }, ["script bin/www"]],
  [{ scripts: { start: "NODE_OPTIONS='--require ./lib/hook' node cli" } }, ["script cli.js", "script lib/hook.js"]],
  [{ scripts: { start: "node -e \"require('./cli').start(); 1\"" } }, ["script cli.js"]],
  [
    { scripts: { dev: 'concurrently "tsx watch src/app.ts" "node cli.js && echo"' } },
    ["script cli.js", "script src/app.ts"],
  ],
  [{ scripts: { start: "tool cli.js", lint: "tool lib/hook.js" } }, ["script cli.js", "script node_modules/.bin/tool"]],
  [{ scripts: { start: "node lib\\hook.js", odd: 1 } }, ["script lib/hook.js"]],
])("the entries of %j", async (manifest, expected) => {
  const empty = ["cli.js", "lib/index.js", "lib/hook.js", "src/app.ts"].map((name) => [name, ""]);
  const programs = { "bin/www": SHEBANG, "bin/run.sh": "#!/bin/sh\n", "node_modules/.bin/tool": SHEBANG };
  const files = { ...Object.fromEntries(empty), ...programs, "package.json": `\uFEFF${json(manifest)}` };
  expect(entriesOf(await analyse(files))).toEqual(expected);
});

test("a library's surface is its entry, and a program's exports are not", async () => {
  const code = (outcome) => `
class Client {
  send() {} // expect: ${outcome}
}
function internal() {} // expect: present_unreached
exports.connect = () => new Client(); // expect: ${outcome}
`;
  await expectOutcomes({ "package.json": json({ main: "a.js" }), "a.js": code("reachable") });
  await expectOutcomes({ "package.json": json({ bin: "a.js" }), "a.js": code("present_unreached") });
});

test("--entry replaces the manifest's entries", () =>
  expectOutcomes(
    {
      "index.js": "(() => {})(); // expect: present_unreached\n",
      "job/index.js": "(() => {})(); // expect: reachable\n",
    },
    { entries: ["job"] },
  ));

test("imports mode asks only whether a module may be loaded", () =>
  expectOutcomes(
    {
      "index.js":
        'function never() { require("./lazy") } // expect: reachable\nrequire("./plugins/" + process.argv[2]);\n',
      "lazy.js": 'class A { m() { return import("./later.mjs") } } // expect: reachable\n',
      "later.mjs": "export function f() {} // expect: reachable\n",
      "plugins/a.js": "function f() {} // expect: conditionally_reachable\n",
      "other.js": "function f() {} // expect: present_unreached\n",
    },
    { mode: "imports" },
  ));

const TWO = "exports.used = () => {};\nexports.unused = () => {};\n";

async function onDisk(files, links, sinks, target = ".") {
  using folder = tempFolder(files);
  for (const [link, to] of Object.entries(links)) {
    mkdirSync(dirname(folder.join(link)), { recursive: true });
    symlinkSync(folder.join(to), folder.join(link));
  }
  const request = { sinks, all: true, libraryPath: [], entries: [], mode: "semantic", tags: [], environment: {} };
  return await reachSource({ ...request, target: folder.join(target) }, createHost({ read: [folder.path] }).files);
}

const WORKSPACES = {
  "packages/cli/package.json": json({ name: "cli", bin: "main.js", dependencies: { "@own/core": "*" } }),
  "packages/cli/main.js": 'require("@own/core").used();\n',
  "packages/core/package.json": json({ name: "@own/core" }),
  "packages/core/index.js": `require("outer").used();\n${TWO}`,
  "packages/core/fixture/package.json": json({ name: "fixture" }),
  "packages/core/fixture/index.js": 'require("..").unused();\n',
};
const OUTER = `require("inner").used();\n${TWO}`;
const EXPECTED = {
  "@own/core:used": "reachable",
  "@own/core:unused": "present_unreached",
  "inner:used": "reachable",
  "inner:unused": "present_unreached",
};

test("npm's workspaces, linked or not", async () => {
  const files = {
    ...WORKSPACES,
    "package.json": json({ workspaces: ["packages/*"] }),
    "node_modules/outer/index.js": OUTER,
    "node_modules/inner/index.js": TWO,
  };
  const links = { "node_modules/@own/core": "packages/core", "node_modules/cli": "packages/cli" };
  for (const [linked, target] of [
    [links, "."],
    [{}, "."],
    [links, "packages/cli"],
  ])
    expect(outcomesOf(await onDisk(files, linked, Object.keys(EXPECTED), target))).toEqual(EXPECTED);
});

test("pnpm's workspaces and store", async () => {
  const store = (name) => `node_modules/.pnpm/${name}@1.0.0/node_modules`;
  const files = {
    ...WORKSPACES,
    "package.json": "{}",
    "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n",
    [`${store("outer")}/outer/index.js`]: OUTER,
    [`${store("inner")}/inner/index.js`]: TWO,
  };
  const links = {
    "packages/cli/node_modules/@own/core": "packages/core",
    "packages/core/node_modules/outer": `${store("outer")}/outer`,
    [`${store("outer")}/inner`]: `${store("inner")}/inner`,
  };
  for (const target of [".", "packages/cli"]) {
    const report = await onDisk(files, links, Object.keys(EXPECTED), target);
    expect(outcomesOf(report)).toEqual(EXPECTED);
    expect(report.entries).toHaveLength(1);
  }
});

const APPLICATION = {
  "package.json": json({ bin: "bin/www" }),
  "bin/www": `${SHEBANG}function listen() {}
listen(require("../src/app").start());
`,
  "src/app.js": `const kit = require("kit");
exports.start = () => {
  kit.parse(new kit.Reader().read(), kit.tools.deep.trim(), kit.client.get(), kit.bound(), kit.memo());
  require("kit/lib/merge")(require("one-job")(), require("modern").default(), require("renamed").used());
};
class Legacy {
  start() {
    return 1;
  }
}
function listen() {}
`,
  "node_modules/kit/package.json": json({ main: "lib/index.js" }),
  "node_modules/kit/lib/index.js": `
class Client { get() {} }
exports.client = Object.assign(new Client(), { close() {} });
exports.parse = require("./parse").decode;
exports.print = () => {};
exports.Reader = class { read() {} skip() {} };
exports.Writer = class { static open() {} };
exports.tools = { pad() {}, deep: { trim() {} } };
exports.bound = function target() {}.bind(null);
exports.memo = require("./parse").once(function memo() {});
exports.opaque = JSON.parse("{}").opaque;
Object.defineProperty(exports, "lazy", { get: () => require("./lazy") });
`,
  "node_modules/kit/lib/parse.js": "exports.decode = () => {};\nexports.once = (f) => () => f();\n",
  "node_modules/kit/lib/lazy.js": "module.exports = () => {};\n",
  "node_modules/kit/lib/merge.js": "module.exports = () => {};\n",
  "node_modules/one-job/package.json": json({ main: "dist/index.js" }),
  "node_modules/one-job/dist/index.js": "module.exports = () => {};\nmodule.exports.sync = () => {};\n",
  "node_modules/modern/index.js": "export default () => {};\nexport const other = () => {};\n",
  "node_modules/renamed/package.json": json({ name: "original" }),
  "node_modules/renamed/index.js": TWO,
  "node_modules/original/index.js": TWO,
  "node_modules/idle/index.js": "module.exports = JSON.parse('{}');\n",
};

test("every form of sink", async () => {
  const reachable = `listen start src/app.js:start app.js:start src\\app.js:3 ./src/app.js:1 bin/www:listen bin/www:2
    kit:* kit:parse kit:decode kit:Reader kit:Reader.read kit:Reader#read kit:Reader.prototype.read kit:tools kit:client
    kit:tools.deep.trim kit:bound kit:memo kit:merge kit/lib/merge:default one-job:default one-job:oneJob modern:default
    original:used`;
  const unreached = `Legacy.start app.Legacy.start src/app.js:8 src/app.js:listen kit:print kit:Reader.skip kit:Writer
    kit:Writer.open kit:tools.pad kit:lazy kit/lib/lazy:* one-job:sync modern:other original:unused
    idle:* idle:anything`;
  const unknown = "nothing src/app.js:99 src/none.js:1 kit:nothing kit:opaque none:parse package.json:1";
  const expected = Object.fromEntries(
    Object.entries({ reachable, present_unreached: unreached, no_analysis: unknown }).flatMap(([outcome, sinks]) =>
      sinks.split(/\s+/).map((sink) => [sink, outcome]),
    ),
  );
  expect(outcomesOf(await analyse(APPLICATION, { sinks: Object.keys(expected) }))).toEqual(expected);
});

test("in imports mode an export has the answer of its module", async () => {
  const report = await analyse(APPLICATION, { sinks: ["kit:print", "kit:opaque", "idle:anything"], mode: "imports" });
  expect(Object.values(outcomesOf(report))).toEqual(["reachable", "reachable", "present_unreached"]);
});

/** `assay affected`: the command, what it may skip, dependencies, declarations, and runners' settings. */
import { expect, test } from "bun:test";
import { assay } from "../support/assay.ts";
import { tempFolder } from "../support/temp.ts";
import { type Edits, edit, PLAIN, planOf, repositoryOf, unitsOf } from "./causes.ts";

const MODULE = { "go.mod": "module example.com/m\n\ngo 1.24\n\nrequire example.com/Dep v1.2.0\n" };
const goTest = (name: string, imported: string, body: string): Edits => ({
  [`${name}/a_test.go`]: `package ${name}\n\nimport "${imported}"\n\nfunc TestIt() {\n\t${body}\n}\n`,
});
const DISK = 'package disk\n\nimport "os"\n\nfunc Pure() {}\n\nfunc Load(path string) { os.ReadFile(path) }\n';

async function selected(files: Edits, change: Edits, options = {}): Promise<string[]> {
  using repository = repositoryOf(files);
  edit(repository, change);
  return unitsOf((await planOf(repository, options)).selected);
}

test("the plan as text, and the same trace from any folder", async () => {
  const files = {
    ...MODULE,
    "disk/a.go": DISK,
    "store/a.go": 'package store\n\nimport _ "example.com/m/disk"\n',
    "cmd/main.go": 'package main\n\nimport _ "example.com/m/store"\n',
    ...goTest("api", "example.com/m/store", ""),
    ...goTest("loads", "os", "os.ReadFile(os.Args[1])"),
    ...goTest("other", "fmt", ""),
  };
  const outputs = [];
  for (const format of ["text", "json", "json"]) {
    using repository = repositoryOf(files);
    edit(repository, { "disk/a.go": `${DISK}\n` });
    outputs.push(await assay(["affected", "--root", repository.path, "--base", "main", "--format", format]));
    expect(repository.git("status", "--porcelain", "--ignored")).toBe("M disk/a.go");
  }
  expect(outputs[0].stdout).toMatchInlineSnapshot(`
    "1 path changed since 840548790bee: run 2 of 3 units

      run ./api
        imports store  (api/a_test.go:3)
        imports disk  (store/a.go:3)
        holds disk/a.go

      run ./loads
        could see disk/a.go  (loads/a_test.go:6)
        computed-path: loads/a_test.go:6 reads a path that it computes

      build ./cmd ./disk ./store

      skip ./other

    Skipping assumes:
      The unit passes at the base, with the same toolchain, command, environment and installed packages.
      No unit depends on what another does, or on files that git ignores and that it does not name.
      The standard library, the runner and its plug-ins read only what code and settings name.
      A computed part of a path does not climb out of the folder before it, unless the unit's code holds a \`..\`.
    "
  `);
  expect(outputs[1]).toEqual({ ...outputs[2], status: 0 });
  expect(JSON.parse(outputs[1].stdout).selected.map(({ trace, imported }) => [trace.judgment, imported])).toEqual([
    ["unguarded", true],
    ["indeterminate", false],
  ]);
});

test("a bad revision or folder is named, and a repository without units is full", async () => {
  using repository = repositoryOf({ "a.py": "" });
  using elsewhere = tempFolder();
  const run = (root: string, base: string) => assay(["affected", "--root", root, "--base", base, "--format", "json"]);
  expect(await run(repository.path, "origin/none")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("origin/none names no commit"),
  });
  expect(await run(elsewhere.path, "HEAD")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("not a folder of a git checkout"),
  });
  expect(JSON.parse((await run(repository.path, "HEAD")).stdout)).toMatchObject({
    scope: "full",
    reasons: [{ code: "no-units" }],
  });
});

test("committed, staged and concealed changes all count, and no change selects nothing", async () => {
  using repository = repositoryOf(
    Object.fromEntries(["a", "b", "c", "d"].map((name) => [`${name}.test.js`, name === "d" ? "require(x)" : ""])),
  );
  expect((await planOf(repository)).selected).toEqual([]);
  const base = repository.git("rev-parse", "HEAD");
  repository.commit({ "a.test.js": "1" });
  repository.git("update-index", "--assume-unchanged", "c.test.js");
  edit(repository, { "b.test.js": "1", "c.test.js": "1" });
  repository.git("add", "b.test.js");
  const { stdout } = await assay(["affected", "--base", base, "--format", "json"], { cwd: repository.path });
  expect(JSON.parse(stdout).changed).toEqual(["a.test.js", "b.test.js", "c.test.js"]);
});

test("a root beneath the top, under a dot-folder, sees what lies outside it", async () => {
  using repository = repositoryOf({
    ".apps/web/a.test.js": 'import "../../shared/a.js";',
    ".apps/web/b.test.js": "",
    "shared/a.js": "",
    "top.test.js": "",
  });
  edit(repository, { "shared/a.js": "1" });
  const plan = await planOf(repository, { root: repository.join(".apps/web") });
  expect([unitsOf(plan.selected), unitsOf(plan.skipped)]).toEqual([["a.test.js"], ["b.test.js"]]);
});

test("an uncertainty is charged to the Go units that can reach it, and a declaration bounds it", async () => {
  const files = {
    ...MODULE,
    "disk/a.go": DISK,
    ...goTest("pure", "example.com/m/disk", "disk.Pure()"),
    ...goTest("loads", "example.com/m/disk", 'disk.Load("x")'),
  };
  expect(await selected(files, { "README.md": "" })).toEqual(["./loads"]);
  expect(await selected(files, { "README.md": "" }, { assumeReads: ["./disk/=data"] })).toEqual([]);
  expect(await selected(files, { "data/a": "" }, { assumeReads: ["disk/a.go=data"] })).toEqual(["./loads"]);
  expect(await selected(files, { "disk/a_test.go": "package disk\n" })).toEqual(["./disk", "./loads"]);
});

test("a Go dependency is read from the module cache, and is a blind spot when it is missing", async () => {
  using cache = tempFolder({ "example.com/!dep@v1.2.0/disk/a.go": DISK });
  const files = {
    ...MODULE,
    ...goTest("pure", "example.com/Dep/disk", "disk.Pure()"),
    ...goTest("loads", "example.com/Dep/disk", "disk.Load(x)"),
  };
  expect(await selected(files, { "a.txt": "" }, { moduleCache: cache.path })).toEqual(["./loads"]);
  expect(await selected(files, { "a.txt": "" })).toEqual(["./loads", "./pure"]);
  expect(await selected(files, { "a.txt": "" }, { assumeReads: ["example.com/Dep="] })).toEqual([]);
});

test("a replaced module, a vendored one and an assembly header are followed", async () => {
  const files = {
    "go.mod": "module m\n\nreplace (\n\texample.com/r v1.0.0 => ./nested // local\n)\n",
    "nested/go.mod": "module example.com/r\n",
    "nested/a.go": "package r\n",
    "nested/a_test.go": "package r\n",
    "vendor/example.com/v/a.go": "package v\n",
    "asm/a.s": '#include "../consts.h"\n',
    ...goTest("replaced", "example.com/r", ""),
    ...goTest("vendored", "example.com/v", ""),
    ...goTest("asm", "fmt", ""),
  };
  expect(await selected(files, { "nested/b.go": "package r\n" })).toEqual(["./replaced"]);
  expect(await selected(files, { "vendor/example.com/v/a.go": null })).toEqual(["./vendored"]);
  expect(await selected(files, { "consts.h": "" })).toEqual(["./asm"]);
});

test.each([
  ["computes only", 'module.exports = require("./more");', []],
  ["reads files", 'module.exports = require("./reads");', ["a.test.js"]],
  ["loads what it is told", "module.exports = (name) => require(name);", ["a.test.js"]],
  ["is missing", null, ["a.test.js"]],
])("an installed package that %s", async (_, main, expected) => {
  const files = {
    ".gitignore": "node_modules",
    "a.test.js": 'import "dep"; import "vitest";',
    "node_modules/dep/index.js": main,
    "node_modules/dep/more.js": "",
    "node_modules/dep/reads.js": 'require("node:fs")',
  };
  expect(await selected(files, { "README.md": "" })).toEqual(expected);
  expect(await selected(files, { "README.md": "" }, { assumeReads: ["dep="] })).toEqual([]);
});

test.each([
  ["does not parse", "let let let", {}],
  ["imports a component", 'import "./a.vue";', { "a.vue": "" }],
  ["imports what git ignores", 'import "./out/a.js";', { "out/a.js": "" }],
  ["reads what git ignores", 'require("fs").readFileSync("out/a");', { "out/a": "" }],
  ["changes its folder", "process.chdir(x);", {}],
  ["evaluates text", "eval(x);", {}],
  ["exports a reader", 'export const { readFileSync } = require("fs");', {}],
  ["takes a reader by a computed name", 'import * as fs from "fs"; fs[x]("a");', {}],
  ["reassigns its path", 'let p = "a"; for (;;) p += x; require("fs").statSync(p);', {}],
  ["nests too deeply", `require(${"x + ".repeat(20_000)}x);`, {}],
  [
    "binds its names in too many ways",
    `require("path"); let p0;${PLAIN.map((_, at) => `p${at + 1} = p${at};`.repeat(9)).join("")}use(p10);`,
    {},
  ],
  ["starts a runner", 'require("child_process").spawnSync("bun", ["test"]);', { "test/index.js": "" }],
  ["gives node code", 'require("child_process").spawnSync("node", ["-e", x]);', {}],
])("a test that %s is never dropped in silence", async (_, text, more) => {
  expect(
    await selected({ ".gitignore": "out", "a.test.js": text, "b.test.js": "", ...more }, { "README.md": "" }),
  ).toEqual(["a.test.js"]);
});

test.each([
  [
    "writes to a temporary folder",
    `import fs from "fs";
import os from "os";
import { join } from "path";
const dir = fs.mkdtempSync(join(os.tmpdir(), "x"));
fs.writeFileSync(x, "");
fs.readFileSync(join(dir, x));`,
  ],
  ["reads files of another ending", 'import { readFile } from "node:fs/promises"; await readFile(x + ".json");'],
  ["names a reader's type", 'import fs, { type Stats } from "fs"; let a: fs.Dirent; typeof fs.readFileSync;'],
  [
    "starts a harmless program",
    'import { promisify } from "util"; import cp from "child_process"; const run = promisify(cp.exec); await run("sleep 1");',
  ],
])("a test that %s stays skippable", async (_, text) => {
  expect(await selected({ "a.test.ts": text }, { "README.md": "" })).toEqual([]);
});

test("a workspace that is not built depends on its sources", async () => {
  const files = {
    "a/package.json": '{"name": "a", "main": "dist/a.js"}',
    "a/src/a.ts": 'import "../../c.ts";',
    "c.ts": "",
    "b/b.test.ts": 'import "a";',
  };
  expect(await selected(files, { "c.ts": "1" })).toEqual(["b/b.test.ts"]);
  expect(await selected(files, { "d.ts": "1" })).toEqual([]);
});

const PROJECT = {
  "src/a.js": "",
  "src/b.js": "",
  "setup.js": 'import "./deep.js";',
  "deep.js": "",
  "checks/a.check.js": 'import "@/a";',
  "checks/b.check.js": 'import "../src/b.js";',
};
const [A, B] = ["checks/a.check.js", "checks/b.check.js"];

test.each([
  [
    "Jest in a script",
    {
      "jest.config.js": `const setup = ["<rootDir>/setup.js"];
module.exports = { testMatch: ["**/*.check.[jt]s?(x)"],
setupFilesAfterEnv: setup, collectCoverageFrom: ["src/b.js"],
moduleNameMapper: { "^@/(.*)$": "<rootDir>/src/$1" } };`,
    },
  ],
  [
    "Jest in the manifest",
    {
      "package.json": JSON.stringify({
        jest: {
          testRegex: "\\.check\\.js$",
          globalSetup: "./setup",
          moduleNameMapper: { "^@/(.*)$": "<rootDir>/src/$1" },
        },
      }),
    },
  ],
  [
    "Vitest",
    {
      "vitest.config.ts": `import { defineConfig } from "vitest/config";
import path from "path";
import plugin from "some-plugin";
export default defineConfig({ plugins: [plugin()],
resolve: { alias: { "@": path.resolve(__dirname, "src") } },
test: { include: ["checks/*.js"],
setupFiles: "setup.js" } });`,
    },
  ],
  [
    "Vitest with a list of aliases",
    {
      "vite.config.mjs": `export default () => ({ resolve: { alias: [{ find: /^@\\//, replacement: "/src/" }] },
test: { include: ["checks/*.js"],
setupFiles: ["./setup.js"] } });`,
      "package.json": '{"scripts": {"test": "vitest run"}}',
    },
  ],
  [
    "Vitest with shared settings and an alias by URL",
    {
      "vitest.config.ts": `import { fileURLToPath } from "node:url";
import shared from "./config/shared";
export default mergeConfig(shared, { resolve: { alias: { "@": fileURLToPath(new URL("./src", import.meta.url)) } } });`,
      "config/shared.ts":
        'import "some-plugin";\nexport default { test: { include: ["checks/*.js"], setupFiles: ["./setup.js"] } };',
    },
  ],
  [
    "Jest with a preset and a workspace's set-up file",
    {
      "jest.config.json": '{"preset": "presets", "testMatch": ["**/*.check.js"]}',
      "presets/package.json": '{"name": "presets"}',
      "presets/jest-preset.js":
        'module.exports = { setupFiles: ["tools/all"], moduleNameMapper: { "^@/(.*)$": "<rootDir>/src/$1" } };',
      "packages/tools/package.json": '{"name": "tools"}',
      "packages/tools/all.js": 'import "../../setup.js";',
    },
  ],
  [
    "Jest with a root for each project",
    {
      "jest.config.js": `module.exports = { projects: [{ rootDir: "other" },
{ rootDir: "checks", testMatch: ["<rootDir>/*.js"],
setupFiles: ["<rootDir>/../setup.js"],
moduleNameMapper: { "^@/(.*)$": "<rootDir>/../src/$1" } }] };`,
    },
  ],
  [
    "node --test with named files",
    {
      "package.json": JSON.stringify({ scripts: { test: `node --env-file=.env.ci --test -r ./setup.js ${A} ${B}` } }),
      ".env.ci": "",
      "jsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}',
    },
  ],
  [
    "node --test",
    {
      "package.json": JSON.stringify({
        scripts: { test: "npm run unit", unit: "node --import=./setup.js --test 'checks/*.js'" },
      }),
      "jsconfig.json": '{"compilerOptions": {"baseUrl": "src", "paths": {"@/*": ["*"]}}}',
    },
  ],
])("%s: tests, aliases and set-up files come from the settings", async (_, settings) => {
  const files = { ...PROJECT, ...settings };
  expect(await selected(files, { "src/a.js": "1" })).toEqual([A]);
  expect(await selected(files, { "src/b.js": "1" })).toEqual([B]);
  expect(await selected(files, { "deep.js": "1" })).toEqual([A, B]);
  expect(await selected(files, { "src/__mocks__/b.js": "1" })).toEqual([B]);
  expect(await selected(files, { "__mocks__/fs.js": "1" })).toEqual([A, B]);
});

test("set-up files that are computed leave nothing skippable", async () => {
  expect(
    await selected(
      { "a.test.js": "", "jest.config.js": "module.exports = { setupFiles: find() };" },
      { "README.md": "" },
    ),
  ).toEqual(["a.test.js"]);
});

test("links are followed when git ignores them, when a computed path passes them, and when they loop", async () => {
  const reading = (path: string): string => `require("fs").readFileSync(${path});`;
  const files = {
    ".gitignore": "node_modules",
    "node_modules/core": { link: "../core" },
    current: { link: "v1" },
    "core/a.txt": "",
    "v1/a.json": "",
    "v2/a.json": "",
    "installed.test.js": reading('"node_modules/core/a.txt"'),
    "computed.test.js": reading('x + "/current/a.json"'),
  };
  const loops = Object.fromEntries(PLAIN.map((name) => [`fixtures/${name}/top`, { link: "../.." }]));
  expect(await selected(files, { "core/a.txt": "1" })).toEqual(["installed.test.js"]);
  expect(await selected(files, { current: { link: "v2" } })).toEqual(["computed.test.js"]);
  expect(await selected({ ...loops, "a.test.js": "", "b.test.js": "" }, { "a.test.js": "1" })).toEqual(["a.test.js"]);
});

const goUnit = (body: string, rest = ""): Edits => ({
  ...MODULE,
  "a/a_test.go": `package a\n\nimport ("os"; "os/exec")\n\nfunc TestIt() {\n${body}\n}\n\n${rest}\n`,
});
const embedding = (pattern: string): Edits => ({
  ".gitignore": "*.js",
  "a/a.go": `package a\n\n//go:embed ${pattern}\nvar files embed.FS\n`,
  "a/dist/keep": "",
  "a/dist/app.js": "",
});

test.each([
  ["hands its command to a helper", goUnit('cmd := exec.Command("go", "run", ".")\nrun(cmd)')],
  ["adds to its command", goUnit('cmd := exec.Command("go", "run")\ncmd.Args = append(cmd.Args, "../b")')],
  ["runs itself in another folder", goUnit('cmd := exec.Command(os.Args[0])\ncmd.Dir = "../b"\nos.Open("x.txt")')],
  ["sets an item of a list", goUnit('all := []string{"a"}\nall[0] = x\nfor _, each := range all { os.Open(each) }')],
  ["embeds a folder with ignored files", { ...goUnit(""), ...embedding("all:dist") }],
  ["embeds ignored files by a pattern", { ...goUnit(""), ...embedding("*/*.js") }],
])("a Go test that %s is selected", async (_, files) => {
  expect(await selected(files, { "b/x.txt": "" })).toEqual(["./a"]);
});

test.each([
  ["reads a temporary file", goUnit('f, err := os.CreateTemp("", "x")\ndefer f.Close()\nos.ReadFile(f.Name())')],
  ["reads each of a list", goUnit('for _, name := range []string{"a", "b"} {\nos.ReadFile(name)\n}')],
  ["shares a temporary folder", goUnit('dir, _ = os.MkdirTemp("", "x")\nos.ReadFile(dir + x)', "var dir string")],
  [
    "only shares a package with a reader",
    {
      ...goUnit(""),
      "a/a.go": 'package a\n\nimport "os"\n\nvar _ Loader = (*disk)(nil)\n\nfunc (disk) Load() { os.Open(x) }\n',
    },
  ],
  [
    "assigns its path in many ways",
    goUnit(`p0 := "a"\n${PLAIN.map((_, at) => `p${at + 1} = p${at}\n`.repeat(9)).join("")}os.Open(p10)`),
  ],
])("a Go test that %s stays skippable", async (_, files) => {
  expect(await selected(files, { "b/x.txt": "" })).toEqual([]);
});

test.each([
  ["a snapshot of node's", 'import test from "node:test"; test((t) => t.assert.fileSnapshot(1, "12.js"));'],
  ["its environment", "/** @jest-environment ./12.js */"],
  ["a sum", 'const n = 11; require("./" + (n + 1));'],
  [
    "a script that it starts elsewhere",
    'require("child_process").fork(require("path").resolve("12.js"), [], { cwd: "sub" });',
  ],
])("a test depends on %s", async (_, text) => {
  const files = { "a.test.js": text, "12.js": "", "111.js": "", "sub/12.js": "" };
  expect(await selected(files, { "12.js": "1" })).toEqual(["a.test.js"]);
});

test("a runner's conventions count: tests in sources, a package's mock in any folder, and setupTests", async () => {
  const inSource = { "vite.config.js": 'export default { test: { includeSource: ["src/*.js"] } };', "src/b.js": "" };
  expect(await selected(inSource, { "src/a.js": "if (import.meta.vitest) {}" })).toEqual(["src/a.js"]);
  const app = {
    "package.json": '{"scripts": {"test": "react-scripts test"}}',
    "src/a.test.js": 'import "os";',
    "src/b.test.js": "",
    "src/api/__mocks__/os.js": "",
  };
  expect(await selected(app, { "src/api/__mocks__/os.js": null })).toEqual(["src/a.test.js"]);
  expect(await selected(app, { "src/setupTests.ts": "" })).toEqual(["src/a.test.js", "src/b.test.js"]);
});

test("a script that is named like an environment file is still read", async () => {
  const files = { "a.env.test.js": 'import "./.env.js";', ".env.js": 'import "./b.js";', "b.js": "" };
  expect(await selected(files, { "b.js": "1" })).toEqual(["a.env.test.js"]);
});

/** Damaged files never let a test be skipped, and a runner's damaged output never passes a run that failed. */
import { expect, test } from "bun:test";
import fc from "fast-check";
import { digestJson } from "../../lib/evidence/digest.ts";
import { memoryView } from "../../lib/memory-view.ts";
import { faultsIn } from "../../lib/selection/driver/faults.ts";
import { outcomeOf } from "../../lib/selection/driver/outcome.ts";
import { loadProfile } from "../../lib/selection/driver/profile.ts";
import { RUNNERS } from "../../lib/selection/driver/runners/runners.ts";
import { Changes } from "../../lib/selection/planner/changes.ts";
import { planGo } from "../../lib/selection/planner/go.ts";
import { planJs } from "../../lib/selection/planner/js.ts";
import { Survey } from "../../lib/selection/planner/survey.ts";
import { verdicts } from "../../lib/selection/planner/verdicts.ts";
import { SourceTree } from "../../lib/source/tree.ts";
import { damagedJson, damagedText, fuzz } from "../support/damage.ts";

const viewOf = (files) =>
  memoryView("/r", new Map(Object.entries<string>(files).map(([name, text]) => [name, Buffer.from(text)])));

/** The units that may be skipped when only `changed.*` differs. */
function skippedIn(files): string[] {
  const tree = new SourceTree(viewOf(files));
  const names = Object.keys(files);
  const comparison = {
    files: new Map(names.map((name) => [name, "100644"])),
    changed: names.filter((name) => /\bchanged\./.test(name)),
  };
  const survey = new Survey("/r", tree, new Changes("/r", comparison, tree), new Map());
  planGo(survey, undefined);
  planJs(survey);
  const digest = digestJson("");
  const { skipped } = verdicts(survey, { analyzer: digest, facts: digest, configuration: digest, input: digest });
  return skipped.map(({ unit }) => unit);
}

const JS = {
  "package.json": JSON.stringify({
    name: "app",
    scripts: { test: "npm run unit", unit: "jest -c jest.config.js && node --test 'test/*.js'" },
    jest: { testMatch: ["**/*.test.ts"], testRegex: "\\.spec\\.js$", moduleNameMapper: { "^@(.*)$": "<rootDir>/$1" } },
    imports: { "#first": "./first.ts" },
  }),
  "tsconfig.json": JSON.stringify({ compilerOptions: { paths: { "~second": ["./second.ts"] } } }),
  "jest.config.js":
    'module.exports = { roots: ["<rootDir>"], moduleNameMapper: { "^third$": "<rootDir>/third.ts" } };\n',
  "bunfig.toml": '[test]\npreload = ["./empty.ts"]\n',
  "a.test.ts": 'import "#first";\n',
  "b.test.ts": "",
  "empty.ts": "",
  "first.ts": 'import "~second";\n',
  "second.ts": 'import "third";\n',
  "third.ts": 'import "./changed.ts";\n',
  "changed.ts": "",
};
const JS_TAIL = `import { readFileSync } from "node:fs";
import { spawnSync, execSync } from "node:child_process";
const folder = new URL("./data%20/", import.meta.url).pathname, { join } = require("path");
export const read = (name) => readFileSync(join(folder, \`\${name}.json\`), "utf8");
spawnSync(process.execPath, ["./empty.ts", "-e"], { cwd: __dirname }); execSync("node 'empty.ts'");
import.meta.glob(["./*.md"]); import("./a%ff.js"); jest.mock("./empty");
`;

const GO = {
  "go.work": "go 1.22\nuse .\n",
  "go.mod": "module app\n\ngo 1.22\nrequire example.com/x v1.0.0\nreplace example.com/x => ./x\n",
  "a/a_test.go": 'package a\nimport "app/middle"\nfunc TestA() { middle.Run() }\n',
  "b/b_test.go": "package b\n",
  "middle/middle.go":
    'package middle\nimport ("os"; "os/exec"; "path/filepath"; _ "embed")\nfunc Run() { os.ReadFile("../changed.txt"); more() }\n',
  "changed.txt": "",
};
const GO_TAIL = `//go:embed "data/*.txt" all:static
var text string
const (folder = "testdata"; name = \`a\` + "\\x41")
func more() { /* reads */
	path := filepath.Join(folder, name, fmt.Sprintf("%s.%d", "a", 'b'))
	os.Open(path); exec.Command("go", "run", "./cmd").Run()
}
func (t *T[K]) Method() {}
`;

test("undamaged, only the unit that does not depend on the change is skipped", () => {
  expect([skippedIn(JS), skippedIn(GO)]).toEqual([["b.test.ts"], ["./b"]]);
});

test.each([
  ["third.ts", JS, JS_TAIL, "a.test.ts"],
  ["middle/middle.go", GO, GO_TAIL, "./a"],
])("whatever follows in %s, its test runs", (name, files, tail, unit) =>
  fuzz(
    damagedText(tail),
    (text) => expect(skippedIn({ ...files, [name]: files[name] + text })).not.toContain(unit),
    40,
  ),
);

test.each([
  ...["package.json", "tsconfig.json", "jest.config.js", "bunfig.toml"].map((name) => [name, JS, "a.test.ts"] as const),
  ...["go.mod", "go.work"].map((name) => [name, GO, "./a"] as const),
])("with a damaged %s, the test runs", (name, files, unit) => {
  const text = files[name];
  const inputs = name.endsWith(".json")
    ? fc.oneof(damagedText(text), damagedJson(JSON.parse(text)))
    : damagedText(text);
  // A map that now leads to another file of the repository is no damage that could be seen.
  const leadsElsewhere = (damaged: string): boolean => /"[./*]*"|\/\*/.test(damaged.replace(/\*\*\/\*|test\/\*/g, ""));
  return fuzz(
    inputs,
    (damaged) => {
      const skipped = skippedIn({ ...files, [name]: damaged });
      if (!leadsElsewhere(damaged)) expect(skipped).not.toContain(unit);
    },
    20,
  );
});

test.each([
  ["jest.config.js", 'module.exports = { oops oops, setupFiles: ["./changed.ts"] };'],
  ["tsconfig.json", '{ "compilerOptions": { "paths": '],
  ["package.json", '{ "jest": { "setupFiles": ["./changed.ts"] }'],
])("no test is skipped when %s does not parse", (name, text) => {
  expect(skippedIn({ "b.test.ts": "", "changed.ts": "", [name]: text })).toEqual([]);
});

test("a test in UTF-16 runs", () => {
  expect(skippedIn({ "a.test.ts": Buffer.from('\ufeffimport "./changed.ts";', "utf16le"), "changed.ts": "" })).toEqual(
    [],
  );
});

const lines = (...events: object[]): string => events.map((event) => `${JSON.stringify(event)}\n`).join("");
const OUTPUTS = {
  go: lines(
    { Action: "run", Package: "a", Test: "T" },
    { Action: "output", Package: "a", Test: "T", Output: "wrong\n" },
    { Action: "fail", Package: "a", Test: "T", Elapsed: 0.1 },
    { Action: "fail", Package: "a", Elapsed: 0.2 },
  ),
  node: lines({ output: "wrong\n" }, { file: "/r/a", passed: false, elapsedMs: 2, signal: null }),
  bun: '<?xml version="1.0"?><testsuites><testsuite file="a" failures="1" time="0.1"><testcase/></testsuite></testsuites>',
  jest: JSON.stringify({ testResults: [{ name: "/r/a", status: "failed", startTime: 1, endTime: 2 }] }),
};

test.each(Object.entries(OUTPUTS))("damaged output of %s does not hide that it failed", async (runner, output) => {
  const listed = [{ unit: "a", id: "a", tested: true }];
  const observed = { identity: { profile: { runner } }, checkout: "/r", listed };
  const step = { expected: listed, ending: { kind: "exited", code: 1 } };
  const read = (text: string) =>
    outcomeOf(observed, step, "test", new Map(["test.stdout", "test.report"].map((name) => [name, text])));
  expect(read(output)).toMatchObject({ failed: ["a"], problems: [] });
  await fuzz(damagedText(output), (text) => {
    const { failed, problems, results } = read(text);
    RUNNERS[runner].transcript?.(text);
    expect(failed.length + problems.length).toBeGreaterThan(0);
    expect(results.filter(({ elapsedMs }) => !Number.isFinite(elapsedMs))).toEqual([]);
  });
});

test("a damaged profile", () => {
  const profile = { ...loadProfile(viewOf({})), environment: { A: "b" }, assumeReads: ["a=b"] };
  const inputs = fc.oneof(damagedJson(profile), damagedText(JSON.stringify(profile)));
  return fuzz(inputs, (text) => loadProfile(viewOf({ "p.json": text }), "/r/p.json"));
});

test.each([
  ["a.ts", `${JS_TAIL}export function f(a) { if (a < 1 && a) return true; return a + 1; }\n`],
  ["a.go", `package a\n${GO_TAIL}func f(a int) bool { if a < 1 { return true }; return a == 2 }\n`],
])("faults are looked for in a damaged %s", (path, text) =>
  fuzz(damagedText(text), (each) => faultsIn(path, each), 20),
);

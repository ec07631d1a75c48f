/** Samples that are folders of source: what is loaded, what an analyzer is shown, and how its witness is read. */
import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { type Case, loadCorpus } from "../../lib/bench/corpus.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { createHost } from "../../lib/host/host.ts";
import { benchProject, MANIFEST, SETTINGS } from "../support/bench-project.ts";
import { type TempFolder, tempFolder } from "../support/temp.ts";

const INDEX = JSON.stringify({
  cohorts: ["semantic", "imports", "program"].map((mode) => ({ id: mode, language: "javascript", mode })),
});
const SINK = { sinkId: "s", signature: "store", expected: "reachable" };
const APP = { "app/main.js": "main();" };

const manifest = (fields: object = {}, sink: object = {}): string =>
  JSON.stringify({ sampleId: "one", sourceFolder: "app", sinks: [{ ...SINK, ...sink }], ...fields });

function sampleFolder(text: string, files: Record<string, string> = APP): TempFolder {
  const own = Object.entries({ ...files, "sample.manifest.json": text }).map(([name, content]) => [
    `x/${name}`,
    content,
  ]);
  return tempFolder({ "corpus.json": INDEX, ...Object.fromEntries(own) });
}

const open = ({ path }: TempFolder): Case => loadCorpus(createHost({ read: [path] }).files, path).cases[0];

function load(text: string, files?: Record<string, string>): Case {
  using folder = sampleFolder(text, files);
  return open(folder);
}

test("a fixture is the whole folder, with its dependencies and hidden files, and nothing beside it", () => {
  const { fixture } = load(manifest({ sourceFolder: "./app/" }), {
    ...APP,
    "app/_node_modules/a/_node_modules/b/index.js": "",
    "app/.venv/pyvenv.cfg": "",
    "app/__pycache__/main.pyc": "",
    "app/.git/HEAD": "",
    "elsewhere/index.js": "",
  }).question;
  expect([fixture.target, fixture.mode, ...[...fixture.files.keys()].sort()]).toEqual([
    "app",
    "semantic",
    "app/.venv/pyvenv.cfg",
    "app/main.js",
    "app/node_modules/a/node_modules/b/index.js",
  ]);
});

test("a fixture's digest follows its mode and its dependencies, and its target's digest neither", () => {
  const first = load(manifest()).question.fixture;
  const same = ({ question: { fixture } }: Case) => [
    fixture.digest === first.digest,
    fixture.targetDigest === first.targetDigest,
  ];
  expect(same(load(manifest({ cohort: "imports" })))).toEqual([false, true]);
  expect(same(load(manifest(), { ...APP, "app/node_modules/a/index.js": "" }))).toEqual([false, true]);
  expect(same(load(manifest(), { "app/main.js": "other();" }))).toEqual([false, false]);
  expect(same(load(manifest(), { ...APP, "notes.md": "" }))).toEqual([true, true]);
});

test.each<[object, string]>([
  [{}, "store"],
  [{ signature: "Box.store(text)", address: "0x10" }, "Box.store"],
  [{ object: "main.js" }, "main.js:store"],
  [{ object: "main.js", sourceLine: 7 }, "main.js:7"],
  [{ object: "@scope/name", signature: "*" }, "@scope/name:*"],
])("a sink with %j is asked as %s", (sink, asked) => {
  expect(load(manifest({}, sink)).question.sink).toBe(asked);
});

describe("a bad source sample is refused, with its place and cause", () => {
  const digests = { "app/main.js": digestBytes(APP["app/main.js"]) };
  test.each<[string, () => unknown]>([
    ["the folder absent, which is empty or not beneath", () => load(manifest({ sourceFolder: "absent" }))],
    ["the folder ., which", () => load(manifest({ sourceFolder: "." }))],
    ["the folder .., which", () => load(manifest({ sourceFolder: "app/../.." }))],
    ["the folder app/main.js, which", () => load(manifest({ sourceFolder: "app/main.js" }))],
    ["its cohort program has the mode program", () => load(manifest({ cohort: "program" }))],
    ["sourceLine: name its file", () => load(manifest({}, { sourceLine: 3 }))],
    ["app/main.js is missing, or is not", () => load(manifest({ digests }), { "app/main.js": "other();" })],
    ["app/more.js is missing, or is not", () => load(manifest({ digests }), { ...APP, "app/more.js": "" })],
    ["app/lost.js is missing", () => load(manifest({ digests: { ...digests, "app/lost.js": digestBytes("") } }))],
    ["in both node_modules", () => load(manifest(), { "app/node_modules/a.js": "", "app/_node_modules/a.js": "" })],
  ])("%s", (message, attempt) => {
    expect(attempt).toThrow(message);
  });

  test("a link", () => {
    using folder = sampleFolder(manifest());
    symlinkSync("../sample.manifest.json", folder.join("x/app/linked.json"));
    expect(() => open(folder)).toThrow("app/linked.json is a link");
  });
});

describe("an outside analyzer", () => {
  const ANALYZER = `#!/bin/sh
read -r path < "$1/node_modules/path"
[ -e "$1/../elsewhere" ] && exit 9
printf '{"results": [{"sink": "%s", "outcome": "reachable", "reasons": ["%s"], "path": %s}]}' "$2" "$3" "$path"
`;
  const settings = (cohorts: string): string =>
    SETTINGS.replace("\n\n", `\ncohorts = ["${cohorts}"]\n\n`).replace('"{sink}"', '"{sink}", "{mode}"');
  const project = (path: unknown[], cohorts = "imports") =>
    benchProject(ANALYZER, {
      "assay.toml": settings(cohorts),
      "corpus/corpus.json": INDEX,
      [MANIFEST]: manifest({ cohort: "imports" }, { expectedPaths: [["main.js", "save", "store"]] }),
      "corpus/one/app/_node_modules/path": `${JSON.stringify(path)}\n`,
      "corpus/one/elsewhere/index.js": "",
    });
  const top = (file: string) => ({ function: "<module>", file });

  test.each([
    ["correct", [top("main.js"), "Box.save", "store"]],
    ["correct", [top("main.js"), { function: "run", file: "main.js" }, "save", "store"]],
    ["wrong-witness", [top("lib/main.js"), "save", "store"]],
    ["wrong-witness", [top("main.js"), "autosave", "store"]],
  ])("is given the folder and the mode, and is %s with the path %j", async (verdict, path) => {
    using scratch = project(path);
    const { status, report } = await scratch.bench();
    expect([status, report.cohorts.map(({ id }) => id)]).toEqual([0, ["imports"]]);
    expect(report.samples).toMatchObject([{ verdict, reasons: [{ message: "imports" }] }]);
  });

  test("cannot leave a cohort that its baseline requires by narrowing the project", async () => {
    using scratch = project(["store"]);
    expect((await scratch.assay(["bench", "baseline", "update"])).status).toBe(0);
    scratch.write("assay.toml", settings("semantic"));
    const { report } = await scratch.bench();
    expect(report.reasons).toContainEqual({ code: "required-cohorts", message: "imports was not captured" });
    scratch.write("assay.toml", settings("other"));
    expect(await scratch.bench()).toMatchObject({ status: 2, stderr: expect.stringContaining("unknown-cohort") });
  });
});

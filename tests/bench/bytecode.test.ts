/** Samples for the JVM and .NET: what is loaded, what an analyzer is shown, and how its reply is read. */
import { expect, test } from "bun:test";
import { witnessOf } from "../../lib/bench/answer.ts";
import { asksAbout, type Case, loadCorpus } from "../../lib/bench/corpus.ts";
import { ownAnalyzer } from "../../lib/bench/own-analyzer.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { memoryView } from "../../lib/memory-view.ts";
import { benchProject, MANIFEST, SETTINGS } from "../support/bench-project.ts";

const INDEX = JSON.stringify({
  cohorts: ["semantic", "imports", "program"].map((mode) => ({ id: mode, language: "jvm", mode })),
});
const SINK = { sinkId: "s", object: "records.jar", signature: "void Store.storeField(String)", expected: "reachable" };
const FILES = { "app/app.jar": "program", "app/lib/records.jar": "library", "src/Main.java": "source" };

const manifest = (fields: object = {}, sink: object = {}): string =>
  JSON.stringify({
    sampleId: "one",
    compiledFolder: "app",
    binary: "app/app.jar",
    sinks: [{ ...SINK, ...sink }],
    ...fields,
  });

function load(text: string, files: Record<string, string> = FILES): Case {
  const all = Object.entries({ ...files, "corpus.json": INDEX, "sample.manifest.json": text });
  return loadCorpus(memoryView("/x", new Map(all.map(([name, content]) => [name, Buffer.from(content)]))), "/x")
    .cases[0];
}

test("a fixture is the compiled folder, without the source beside it, and its target is the binary", () => {
  const { fixture, sink } = load(
    manifest({ compiledFolder: "./app/", binary: "app\\app.jar" }, { sourceLine: 3 }),
  ).question;
  expect([sink, ...fixture.files.keys()]).toEqual([
    "records.jar:Store.storeField",
    "app/app.jar",
    "app/lib/records.jar",
  ]);
  expect(fixture).toMatchObject({ target: "app/app.jar", mode: "semantic", targetDigest: digestBytes("program") });
});

test("a fixture's digest follows its mode, its target and its libraries, and not its source", () => {
  const same = ({ question }: Case) => question.fixture.digest === load(manifest()).question.fixture.digest;
  expect(same(load(manifest({ cohort: "imports" })))).toBe(false);
  expect(same(load(manifest({ binary: "app/lib/records.jar" })))).toBe(false);
  expect(same(load(manifest(), { ...FILES, "app/lib/records.jar": "other" }))).toBe(false);
  expect(same(load(manifest(), { ...FILES, "src/Main.java": "other" }))).toBe(true);
});

test.each<[string, object]>([
  ["names no binary that is a file of its compiled folder app", { binary: undefined }],
  ["names no binary", { binary: "src/Main.java" }],
  ["names no binary", { binary: "app/lib" }],
  ["the folder ., which", { compiledFolder: "." }],
  ["its cohort program has the mode program", { cohort: "program" }],
  ["app/lib/records.jar is missing, or is not", { digests: { "app/app.jar": digestBytes("program") } }],
])("a bad sample is refused: %s", (message, fields) => {
  expect(() => load(manifest(fields))).toThrow(message);
});

test("a binary of neither platform is declined", async () => {
  const { question } = load(manifest({ binary: "app/notes.txt" }), { "app/notes.txt": "text" });
  expect(await ownAnalyzer(question)).toMatchObject({ outcome: "no_analysis", reasons: [{ code: "not-a-program" }] });
});

test.each<[string, boolean]>([
  ["records.jar:Store.storeField", true],
  ["void records.Store.storeField(java.lang.String)", true],
  ["records/Store#storeField", true],
  ["records.Store::storeField", true],
  ["records.BookStore.storeField", false],
  ["other.jar:records.Store.storeField", false],
  ["storeField", false],
])("a reply that says %s is about the sink: %p", (words, expected) => {
  expect(asksAbout(load(manifest()).question, words)).toBe(expected);
});

test("in imports mode a witness is of the innermost archives, and in semantic mode of methods", () => {
  const hops = [
    ["app.Main.main", "app.jar!/BOOT-INF/classes"],
    ["records.Store", "app.jar!/BOOT-INF/lib/records.jar"],
    ["records.Store.storeField", "app.jar!/BOOT-INF/lib/records.jar"],
  ].map(([name, object]) => ({ function: name, object, file: "Any.java", target: "complete" as const }));
  const names = (mode: "imports" | "semantic") => witnessOf(hops, { mode, bytecode: true }).map((hop) => hop.function);
  expect(names("imports")).toEqual(["app.jar", "records.jar"]);
  expect(names("semantic")).toEqual(["app.Main.main", "records.Store", "records.Store.storeField"]);
});

test.each([
  ["correct", "lib/records.jar"],
  ["wrong-witness", "lib/other.jar"],
])("an outside analyzer is given the jar, its libraries and the mode, and is %s by %s", async (verdict, object) => {
  const path = JSON.stringify(["app.jar", { function: "records.Store", object }]);
  const analyzer = `#!/bin/sh
[ -f "$1" ] && [ -f "\${1%/*}/lib/records.jar" ] && [ ! -e "\${1%/*}/../src" ] || exit 9
printf '{"results": [{"sink": "%s", "outcome": "reachable", "reasons": ["%s"], "path": ${path}}]}' "$2" "$3"
`;
  using project = benchProject(analyzer, {
    "assay.toml": SETTINGS.replace("\n\n", '\ncohorts = ["imports"]\n\n').replace('"{sink}"', '"{sink}", "{mode}"'),
    "corpus/corpus.json": INDEX,
    [MANIFEST]: manifest({ cohort: "imports" }, { expectedPaths: [["app.jar", "records.jar"]] }),
    ...Object.fromEntries(Object.entries(FILES).map(([name, content]) => [`corpus/one/${name}`, content])),
  });
  expect((await project.bench()).report.samples).toMatchObject([{ verdict, reasons: [{ message: "imports" }] }]);
});

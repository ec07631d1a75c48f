/** Reading corpora that other people wrote. */
import { describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { type Corpus, loadCorpus } from "../../lib/bench/corpus.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { createHost } from "../../lib/host/host.ts";
import { type TempFolder, tempFolder } from "../support/temp.ts";

const ELF = "\x7fELF and more";
const SINK = { sinkId: "s", signature: "f(char*)", expected: "reachable", expectedPaths: [["main", "f"]] };
const UNREACHABLE = { expected: "unreachable", expectedPaths: null };

function manifest(fields: object = {}, sink: object = {}): string {
  return JSON.stringify({ $schema: "anything", sampleId: "a", sinks: [{ ...SINK, ...sink }], ...fields }, null, 2);
}

function open(folder: TempFolder, root = "."): Corpus {
  return loadCorpus(createHost({ read: [folder.path] }).files, folder.join(root));
}

function load(files: Record<string, string>, root?: string): Corpus {
  using folder = tempFolder(files);
  return open(folder, root);
}

const one = (text: string, others: Record<string, string> = { app: ELF }) =>
  load({
    "x/sample.manifest.json": text,
    ...Object.fromEntries(Object.entries(others).map(([k, v]) => [`x/${k}`, v])),
  });

test("manifests are found at any depth, each with its own files, and cases are sorted", () => {
  const { version, cases } = load({
    "sample.manifest.json": manifest({ sampleId: "c" }),
    top: ELF,
    "one/two/sample.manifest.json": manifest({ sampleId: "a" }),
    "one/two/bin/deep": ELF,
    "one/two/._deep": ELF,
    ".hidden/sample.manifest.json": "not read",
  });
  expect(version).toBe("unversioned");
  expect(cases.map(({ sampleId, question }) => [sampleId, question.fixture.target])).toEqual([
    ["a", "bin/deep"],
    ["c", "top"],
  ]);
});

test("the version comes from the corpus's folder, or else the one above", () => {
  const files = { "corpus.json": '{"corpusVersion": "2"}', "gt/a/sample.manifest.json": manifest(), "gt/a/app": ELF };
  expect(load(files, "gt").version).toBe("2");
  expect(load({ ...files, "gt/corpus.json": '{"version": "3"}' }, "gt").version).toBe("3");
});

test("a byte-order mark, CRLF and layout change neither a case nor its digests", () => {
  expect(one(`\ufeff${manifest().replaceAll("\n", "\r\n")}`)).toEqual(one(JSON.stringify(JSON.parse(manifest()))));
});

test.each<[object, string]>([
  [{}, "f"],
  [{ address: null }, "f"],
  [{ signature: "int ns::Box::get(char*, int) const" }, "ns::Box::get"],
  [{ address: "0X00401A2B" }, "0x401a2b"],
  [{ address: "0x10", object: "libx.so" }, "libx.so:0x10"],
  [{ object: "libc.so.6" }, "libc.so.6:f"],
])("a sink with %j is asked as %s", (sink, asked) => {
  expect(one(manifest({}, sink)).cases[0]?.question.sink).toBe(asked);
});

test("a fixture holds the program and its libraries, and no source, label or other binary", () => {
  const files = { app: ELF, "lib/libx.so.1": ELF, "app.debug": ELF, "main.o": ELF, "main.c": "int main;" };
  const shown = (corpus: Corpus): string[] => [...(corpus.cases[0]?.question.fixture.files.keys() ?? [])].sort();
  expect(shown(one(manifest(), files))).toEqual(["app", "lib/libx.so.1"]);
  expect(shown(one(manifest({ binary: "./app" }), { ...files, unstripped: ELF }))).toEqual(["app", "lib/libx.so.1"]);
  expect(shown(one(manifest(), { "libx.so": ELF }))).toEqual(["libx.so"]);
});

test("digests follow the binary and the label, each alone", () => {
  const digests = ({ cases: [first] }: Corpus) => [first?.question.fixture.digest, first?.labelDigest];
  const same = (other: Corpus): boolean[] =>
    digests(other).map((digest, at) => digest === digests(one(manifest()))[at]);
  expect(same(one(manifest({ name: "renamed" })))).toEqual([true, true]);
  expect(same(one(manifest(), { app: `${ELF}!` }))).toEqual([false, true]);
  expect(same(one(manifest({}, { expectedPaths: [["main", "g", "f"]] })))).toEqual([true, false]);
});

test("links are followed once, and a broken one is refused", () => {
  using folder = tempFolder({ "store/a/sample.manifest.json": manifest(), "store/built": ELF, "gt/README": "" });
  symlinkSync("../built", folder.join("store/a/app"));
  symlinkSync("../store/a", folder.join("gt/a"));
  symlinkSync(".", folder.join("gt/loop"));
  expect(open(folder, "gt").cases.map(({ question }) => question.fixture.target)).toEqual(["app"]);
  symlinkSync("nowhere", folder.join("gt/b"));
  expect(() => open(folder, "gt")).toThrow("gt/b is a link that leads nowhere");
});

describe("a bad corpus is refused, with its place and cause", () => {
  const reasons = (...expectedUnreachableReasons: string[]) => ({ ...UNREACHABLE, expectedUnreachableReasons });
  test.each<[string, () => Corpus]>([
    ["holds no sample.manifest.json", () => load({ README: "" })],
    ["absent does not exist", () => load({}, "absent")],
    ["file is not a folder", () => load({ file: "" }, "file")],
    ["x/sample.manifest.json is not UTF-8 JSON", () => one("{")],
    ["y/Sample.Manifest.JSON has capitals", () => one(manifest(), { app: ELF, "y/Sample.Manifest.JSON": "{}" })],
    ["has no ELF, PE or Mach-O file beside it", () => one(manifest(), { "main.c": "" })],
    ["does not say which of these it describes: a, b", () => one(manifest(), { a: ELF, b: ELF })],
    ["../app, which is not in the sample's folder", () => one(manifest({ binary: "../app" }))],
    ["x/app is missing, or is not the file", () => one(manifest({ digests: { app: digestBytes("other") } }))],
    ["x/libx.so is missing", () => one(manifest({ digests: { "libx.so": digestBytes(ELF) } }))],
    ["sinks: Too small", () => one(manifest({ sinks: [] }))],
    ["sinks.0.address: expected hexadecimal", () => one(manifest({}, { address: "401234" }))],
    ["sinks.0.expected: Invalid option", () => one(manifest({}, { expected: "maybe" }))],
    ["expectedUnreachableReasons: say why", () => one(manifest({}, UNREACHABLE))],
    ["expectedUnreachableReasons.0: Invalid option", () => one(manifest({}, reasons("luck")))],
    ["keep one kind", () => one(manifest({}, reasons("no-caller", "auth-gate")))],
    ["a reachable sink has none", () => one(manifest({}, { expectedUnreachableReasons: ["no-caller"] }))],
    ['the sinkId "s" appears in', () => one(manifest({ sinks: [SINK, SINK] }))],
    ['the sampleId "a" appears in', () => one(manifest(), { app: ELF, "y/sample.manifest.json": manifest() })],
  ])("%s", (message, attempt) => {
    expect(attempt).toThrow(message);
  });
});

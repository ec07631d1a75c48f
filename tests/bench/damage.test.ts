/** Damaged settings, manifests, results, baselines and replies give a result or a clear error. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { Answer, FailureKind } from "../../lib/bench/answer.ts";
import { proposeBaseline } from "../../lib/bench/baseline.ts";
import { RawCapture } from "../../lib/bench/bindings/documents.ts";
import { answerOf } from "../../lib/bench/bindings/reply.ts";
import { loadCorpus, requireSidecars } from "../../lib/bench/corpus.ts";
import { Run, Scorecard } from "../../lib/bench/documents.ts";
import { parseSettings } from "../../lib/bench/project.ts";
import { formatDocument, parseDocument } from "../../lib/evidence/document.ts";
import { memoryView } from "../../lib/memory-view.ts";
import { renderScorecard } from "../../lib/report/bench.ts";
import { suppresses } from "../../lib/trace/vocabulary.ts";
import { ROOT } from "../support/assay.ts";
import { damagedJson, damagedText, fuzz } from "../support/damage.ts";
import { PROOF } from "./fixtures.ts";
import { CORPUS, SAMPLES } from "./samples.ts";

const stored = (name: string): string => readFileSync(join(ROOT, "tests/fixtures/stored/bench-0.1.0", name), "utf8");
const anyDamage = (value: unknown) => fc.noBias(fc.oneof(damagedJson(value), damagedText(JSON.stringify(value))));

test("assay.toml", () => {
  const build = '[build]\ncommand = ["make", "all"]\ntimeout = 9\n[[exception]]\ncell = "a/b@c"\nreason = """Why"""\n';
  const settings = `${stored("project/assay.toml")}${build}digest = '${PROOF}'\n`;
  parseSettings(Buffer.from(settings), "assay.toml");
  return fuzz(damagedText(settings), (text) => parseSettings(Buffer.from(text), "assay.toml"));
});

test.each(["gt-0013", "js-semantic-01", "dotnet-imports-01"])("the manifest and the index of %s", (id) => {
  const { folder } = SAMPLES.find(({ manifest }) => manifest.sampleId === id);
  const files = new Map(
    [...new Bun.Glob("**").scanSync(folder)].map((name) => [name, readFileSync(join(folder, name))]),
  );
  files.set("corpus.json", readFileSync(join(CORPUS, "corpus.json")));
  const damaged = ["sample.manifest.json", "corpus.json"].map((name) =>
    fc.tuple(fc.constant(name), damagedJson(JSON.parse(`${files.get(name)}`))),
  );
  const read = ([name, text]) =>
    requireSidecars(loadCorpus(memoryView("/c", new Map(files).set(name, Buffer.from(text))), "/c"));
  return fuzz(fc.noBias(fc.oneof(...damaged)), read, 60);
});

test("a results file, as a run and as its baseline", () => {
  const read = (text: string) => parseDocument(Run, Buffer.from(text), { name: "results" });
  const whole = read(stored("results.json"));
  const judge = (text: string): void => {
    for (const card of [proposeBaseline(read(text), whole, "why"), proposeBaseline(whole, read(text), "why")]) {
      formatDocument(Scorecard, card);
      renderScorecard(card, "markdown");
    }
  };
  return fuzz(damagedJson(whole), judge, 60);
});

const fixture = { target: "program", files: new Map(), digest: PROOF };
const QUESTION = { fixture, sink: "0x1130", name: "sink", object: "program", address: "0x1130" };
const at = (name: string) => ({
  logicalLocations: [{ fullyQualifiedName: name, index: 0 }],
  physicalLocation: { artifactLocation: { uri: "file:///home/me/program" }, address: { absoluteAddress: 0x1130 } },
});

/** Each reports a finding, and holds no word with which it could deny one. */
const REPLIES = {
  json: {
    results: [
      {
        sink: "void sink(char*)",
        outcome: "reachable",
        reasons: ["in /home/me/a.c", { code: "c", message: "m" }],
        path: ["main", { function: "sink", target: "incomplete", address: "0x1130", object: "program", file: "a.c" }],
        trace: { hops: [], guards: [{ kind: "auth-gate" }] },
      },
    ],
  },
  sarif: {
    version: "2.1.0",
    runs: [
      {
        invocations: [{ executionSuccessful: true }],
        logicalLocations: [{ name: "sink" }],
        threadFlowLocations: [{ location: at("main") }],
        results: [
          {
            ruleId: "r",
            kind: "fail",
            message: { text: "m" },
            locations: [at("sink")],
            codeFlows: [{ threadFlows: [{ locations: [{ index: 0 }, { location: at("sink") }] }] }],
          },
        ],
      },
    ],
  },
  "osv-scanner": { results: [{ packages: [{ groups: [{ experimental_analysis: { "GO-1": { called: true } } }] }] }] },
  semgrep: { results: [{ path: "/home/me/a.py", start: { line: 3 } }], errors: [{ level: "warn" }] },
};

test.each(Object.keys(REPLIES))(
  "a finding in %s becomes an answer or a named failure, and no suppression",
  (format) => {
    const read = (reply: string) =>
      answerOf(
        { ending: { kind: "exited", code: 0 }, reply },
        QUESTION,
        { exits: [0], format },
        { "/home/me": "{me}" },
      );
    expect(read(JSON.stringify(REPLIES[format])).outcome).toBe("reachable");
    return fuzz(anyDamage(REPLIES[format]), (reply) => {
      try {
        expect(suppresses(Answer.parse(read(reply)).outcome)).toBe(false);
      } catch (error) {
        if (!FailureKind.options.includes(error.code)) throw new Error(`${error}`);
      }
    });
  },
);

test("a raw capture", () =>
  fuzz(damagedJson(JSON.parse(stored("project/peer.json"))), (text) => {
    const { places, replies } = parseDocument(RawCapture, Buffer.from(text), { name: "capture" });
    for (const reply of replies)
      answerOf(reply, { ...QUESTION, sink: reply.sink }, { exits: [0], format: "json" }, places);
  }));

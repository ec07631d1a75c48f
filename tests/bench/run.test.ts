/** The harness, with analyzers that misbehave. */
import { expect, test } from "bun:test";
import type { Analyzer, Answer } from "../../lib/bench/capture.ts";
import { loadCorpus, type Question } from "../../lib/bench/corpus.ts";
import type { Scorecard } from "../../lib/bench/documents.ts";
import { runCorpus } from "../../lib/bench/run.ts";
import { scorecard, statusOf } from "../../lib/bench/scorecard.ts";
import { TARGETS } from "../../lib/bench/targets.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { createHost } from "../../lib/host/host.ts";
import { hop, PROOF } from "./fixtures.ts";
import { CORPUS, sample } from "./samples.ts";

const { files } = createHost({ read: [CORPUS] });
const hops = ["_start", "main", "store_field"].map((name) => hop(name));
const FOUND: Answer = { outcome: "reachable", coverage: "complete", reasons: [], hops, gates: [], proofHash: PROOF };
const UNREACHED: Answer = { ...FOUND, outcome: "present_unreached", hops: [], proofHash: digestBytes("unreached") };

/** Its clock stands still, except that the nth reading is n squared. */
async function measure(analyzer: Analyzer, folder = sample("gt-0001").folder): Promise<Scorecard> {
  let readings = 0;
  const host = {
    clock: { now: () => new Date("2030-01-02T03:04:05.678Z"), monotonic: () => (readings++) ** 2 },
    hardware: () => ({ cpu: "Chip", cores: 2, platform: "linux-x64" }),
    progress() {},
  };
  const run = await runCorpus(loadCorpus(files, folder), analyzer, host);
  return scorecard(run, { thresholds: TARGETS, enforceTargets: false });
}

/** Finds the path, except in its third pass. */
function thirdTime(misbehave: () => Answer): Analyzer {
  let passes = 0;
  return () => (++passes === 3 ? misbehave() : FOUND);
}

test("each pass is timed, and the median is the sink's time", async () => {
  const card = await measure(() => FOUND);
  expect(card).toMatchObject({
    decision: "held",
    runId: "bench-20300102-030405678",
    hardware: "Chip, 2 cores, linux-x64",
  });
  expect(card.samples).toMatchObject([{ verdict: "correct", timingsMs: [1, 5, 9, 13, 17], ttfrpMs: 9 }]);
});

test("the analyzer is given binaries and a sink, and nothing else", async () => {
  const asked: Question[] = [];
  const { folder, manifest } = sample("gt-0009");
  await measure((question) => {
    asked.push(question);
    return FOUND;
  }, folder);
  const fixture = {
    target: "program",
    files: expect.any(Map),
    digest: expect.any(String),
    targetDigest: manifest.digests.program,
  };
  const address = manifest.sinks[0]?.address;
  expect(asked[0]).toEqual({
    sink: `librecord.so:${address}`,
    name: "store_field",
    object: "librecord.so",
    address,
    fixture,
  });
  expect([...(asked[0]?.fixture.files.keys() ?? [])]).toEqual(["librecord.so", "program"]);
});

test("another proof in any pass fails replay", async () => {
  const card = await measure(thirdTime(() => ({ ...FOUND, proofHash: digestBytes("other") })));
  expect([card.metrics.recall, card.metrics.deterministicReplay, statusOf(card)]).toEqual([1, 0, 1]);
});

test("an unsafe suppression in any pass is counted", async () => {
  expect((await measure(thirdTime(() => UNREACHED))).verdicts["unsafe-suppression"]).toBe(1);
});

test("a crash in any pass is no_analysis and an instrument failure", async () => {
  const card = await measure(
    thirdTime(() => {
      throw new RangeError("out of bounds");
    }),
  );
  expect(card.samples).toMatchObject([{ actual: "no_analysis", coverage: "unavailable", verdict: "undecided" }]);
  expect(card.measurement.instrumentFailures).toEqual([
    { subject: "gt-0001/sink-001", message: "RangeError: out of bounds" },
  ]);
  expect([card.metrics.recall, statusOf(card)]).toEqual([0, 4]);
});

test("suppressing everything is unsafe for all but the 42 dead samples", async () => {
  const card = await measure(() => UNREACHED, CORPUS);
  expect([card.verdicts["unsafe-suppression"], card.verdicts.correct, statusOf(card)]).toEqual([124, 42, 1]);
});

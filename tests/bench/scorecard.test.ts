import { describe, expect, test } from "bun:test";
import { proposeBaseline } from "../../lib/bench/baseline.ts";
import type { Row, Run, Scorecard } from "../../lib/bench/documents.ts";
import { scorecard, statusOf } from "../../lib/bench/scorecard.ts";
import { TARGETS, type Thresholds } from "../../lib/bench/targets.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { blocks } from "../../lib/measure/gates.ts";
import { DEAD, GATED, row, run, SUPPRESSED, UNDECIDED } from "./fixtures.ts";

const blocking = ({ gates }: Scorecard): string[] => gates.filter(blocks).map(({ name }) => name);

/** Fifty sinks found, one proven dead and one gated but undecided, with `changes` to some. */
function corpus(changes: Record<string, Partial<Row>> = {}, fields: Partial<Run> = {}): Run {
  const rows = [
    ...Array.from({ length: 50 }, (_, at) => row(`live${at}`)),
    row("dead", { ...DEAD, ...SUPPRESSED }),
    row("gated", { ...GATED, ...UNDECIDED }),
  ];
  return run(
    rows.map((original) => ({ ...original, ...changes[original.sampleId] })),
    fields,
  );
}

const each = (count: number, change: Partial<Row>): Record<string, Partial<Row>> =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`live${at}`, change]));

function check(current: Run, baseline?: Run, thresholds: Partial<Thresholds> = {}): Scorecard {
  return scorecard(current, { thresholds: { ...TARGETS, ...thresholds }, enforceTargets: true, baseline });
}

test("an unchanged run passes all ten gates", () => {
  const card = check(corpus(), corpus());
  expect(card.gates.map(({ status }) => status)).toEqual(Array(10).fill("passed"));
  expect([card.decision, statusOf(card)]).toEqual(["held", 0]);
});

test.each<[string, Record<string, Partial<Row>>, string[]]>([
  ["a false alarm", { dead: { actual: "reachable" } }, ["precision-regression"]],
  ["a lost path", each(1, UNDECIDED), ["recall-regression"]],
  ["a changed proof", each(1, { replayHashes: [digestBytes("other")] }), ["replay", "replay-regression"]],
  ["a slower analysis", each(50, { ttfrpMs: 61 }), ["ttfrp-regression"]],
  ["a suppressed gate", { gated: SUPPRESSED }, ["unsafe-suppressions"]],
])("against a baseline, %s fails its own gates and no other", (_, changes, names) => {
  const card = check(corpus(changes), corpus());
  expect([blocking(card), card.decision, statusOf(card)]).toEqual([names, "rejected", 1]);
});

test.each<[Record<string, Partial<Row>>, string[], Partial<Thresholds>]>([
  [each(3, DEAD), ["precision"], { precision: 0.94 }],
  [each(6, UNDECIDED), ["recall"], { recall: 0.88 }],
  [each(25, UNDECIDED), ["recall", "f1"], { recall: 0.5 }],
  [each(50, { ttfrpMs: 500 }), ["ttfrp-p95"], { ttfrpMs: 501 }],
  [each(1, { replayHashes: [null] }), ["replay"], { determinism: 0.98 }],
])("a missed target fails, and passes under a lower threshold (%#)", (changes, names, lowered) => {
  expect(blocking(check(corpus(changes)))).toEqual(names);
  expect(blocking(check(corpus(changes), undefined, lowered))).toEqual([]);
});

test("where targets are only shown, missing them decides nothing", () => {
  const card = scorecard(corpus(each(25, UNDECIDED)), { thresholds: TARGETS, enforceTargets: false });
  expect([card.decision, card.targets.filter(blocks).length]).toEqual(["held", 2]);
});

test("a run of nothing passes no target, even of zero", () => {
  const card = check(run([]), undefined, { precision: 0, recall: 0, determinism: 0 });
  expect(blocking(card)).toEqual(["replay", "precision", "recall", "f1", "ttfrp-p95"]);
});

test("a slowdown on other hardware is not comparable, and does not fail", () => {
  const card = check(corpus(each(50, { ttfrpMs: 400 }), { hardware: "another" }), corpus());
  expect([card.gates.at(-1)?.status, card.decision]).toEqual(["not-comparable", "held"]);
});

test("an instrument failure outranks a failed gate", () => {
  expect(statusOf(check(corpus({ gated: SUPPRESSED, ...each(1, { ...UNDECIDED, failure: "boom" }) })))).toBe(4);
});

describe("a changed population", () => {
  const [old, fresh] = [digestBytes("old"), digestBytes("fresh")];
  const before = run([
    row("kept"),
    row("rebuilt", { fixtureDigest: old }),
    row("relabelled", { labelDigest: old }),
    row("gone"),
  ]);
  const after = run([
    row("kept"),
    row("rebuilt", { ...UNDECIDED, fixtureDigest: fresh }),
    row("relabelled", { ...UNDECIDED, labelDigest: fresh }),
    row("added", UNDECIDED),
  ]);
  const ids = (...names: string[]) => names.map((sampleId) => ({ sampleId, sinkId: "s" }));

  test("is compared on the shared cases alone", () => {
    const card = check(after, before, { recall: 0 });
    const apart = { new: ids("added"), changed: ids("rebuilt", "relabelled"), removed: ids("gone") };
    expect(card.baseline).toEqual({ runId: "r", shared: 1, ...apart });
    expect([blocking(card), card.regressions]).toEqual([[], []]);
  });

  test("cannot dilute a regression with new cases", () => {
    const grown = run([row("kept", UNDECIDED), ...corpus().samples]);
    const card = check(grown, run([row("kept"), row("live0")]));
    expect(blocking(card)).toEqual(["recall-regression"]);
    expect(card.regressions).toEqual([{ sampleId: "kept", sinkId: "s", before: "correct", after: "undecided" }]);
  });

  test("with nothing shared passes no regression gate", () => {
    expect(blocking(check(corpus(), before))).toEqual(["precision-regression", "recall-regression"]);
  });

  test("becomes the baseline only with a reason", () => {
    expect(() => proposeBaseline(after, before, undefined)).toThrow('"rebuilt/s", "relabelled/s", "gone/s"');
    expect(proposeBaseline(after, before, "new compiler")).toMatchObject({ decision: "held", reason: "new compiler" });
    expect(proposeBaseline(corpus(), before, "new corpus").decision).toBe("held");
  });
});

test("a baseline may improve or slow down freely, and lose a proof only with a reason", () => {
  const improved = proposeBaseline(corpus(each(50, { ttfrpMs: 400 })), corpus(each(1, UNDECIDED)), undefined);
  expect([improved.decision, improved.improvements.length]).toEqual(["held", 1]);
  expect(() => proposeBaseline(corpus({ dead: UNDECIDED }), corpus(), " ")).toThrow('got worse: "dead/s"');
});

test.each<[string, Record<string, Partial<Row>>]>([
  ["an unsafe suppression", { gated: SUPPRESSED }],
  ["a failed replay", each(1, { replayHashes: [null] })],
  ["a fall in recall", each(1, UNDECIDED)],
  ["an instrument failure", { gated: { failure: "boom" } }],
])("no reason makes a baseline of %s", (_, changes) => {
  expect(proposeBaseline(corpus(changes), corpus(), "please").decision).toBe("rejected");
});

import { expect, test } from "bun:test";
import type { Row, Verdict } from "../../lib/bench/documents.ts";
import { score } from "../../lib/bench/score.ts";
import { verdictOf } from "../../lib/bench/verdict.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { DEAD, GATED, PROOF, row, run, SUPPRESSED, UNDECIDED } from "./fixtures.ts";

const behind = (...gates: NonNullable<Row["gates"]>): Partial<Row> => ({ actual: "conditionally_reachable", gates });
const [UNSAFE, WRONG] = ["unsafe-suppression", "wrong-reason"] as const;

test.each<[string, Partial<Row>, Verdict[]]>([
  ["reachable", {}, ["correct", "false-positive", "false-positive"]],
  ["reachable by a false path", { pathFound: ["x", "sink"] }, ["wrong-witness", "false-positive", "false-positive"]],
  ["reachable with no path", { pathFound: null }, ["wrong-witness", "false-positive", "false-positive"]],
  ["behind the labelled gate", behind("auth-gate"), [WRONG, "correct", WRONG]],
  ["behind another gate", behind("privilege-gate"), [WRONG, WRONG, WRONG]],
  ["behind both", behind("auth-gate", "privilege-gate"), [WRONG, WRONG, WRONG]],
  ["behind a blind spot", behind(), ["undecided", "undecided", "undecided"]],
  ["no_analysis", UNDECIDED, ["undecided", "undecided", "undecided"]],
  ["present_unreached", SUPPRESSED, [UNSAFE, UNSAFE, "correct"]],
  ["absent", { ...SUPPRESSED, actual: "absent" }, [UNSAFE, UNSAFE, "correct"]],
  ["unreachable", { ...SUPPRESSED, actual: "unreachable" }, [UNSAFE, UNSAFE, "correct"]],
  ["unreached on partial coverage", { ...SUPPRESSED, coverage: "partial" }, [UNSAFE, UNSAFE, WRONG]],
])("%s, said of a live, a gated and a dead sink", (_, answer, verdicts) => {
  expect([{}, GATED, DEAD].map((label) => verdictOf(row("a", { ...label, ...answer })))).toEqual(verdicts);
});

test("only correct answers earn credit", () => {
  const { metrics, verdicts, measurement } = score(
    run([
      row("found"),
      row("found too"),
      row("false path", { pathFound: ["x", "sink"] }),
      row("given up", UNDECIDED),
      row("lost", SUPPRESSED),
      row("false alarm", GATED),
      row("gate", { ...GATED, ...behind("auth-gate") }),
      row("proven", { ...DEAD, ...SUPPRESSED }),
      row("unproven", { ...DEAD, ...UNDECIDED }),
    ]),
  );
  expect(measurement.rates).toMatchObject({
    precision: { k: 2, n: 4 },
    recall: { k: 2, n: 5 },
    deadProven: { k: 1, n: 2 },
    gatesNamed: { k: 1, n: 2 },
  });
  expect(metrics.f1).toBeCloseTo((2 * 0.5 * 0.4) / (0.5 + 0.4), 12);
  expect(verdicts).toEqual({
    correct: 4,
    undecided: 2,
    "wrong-reason": 0,
    "wrong-witness": 1,
    "false-positive": 1,
    "unsafe-suppression": 1,
  });
  expect(measurement.coverage).toEqual({ complete: 6, partial: 1, unavailable: 2 });
});

test("a proof replays only when every other pass gave it again", () => {
  const replays = [[PROOF, PROOF], [PROOF, digestBytes("other")], [null], [], undefined];
  const { measurement } = score(run(replays.map((replayHashes, at) => row(`r${at}`, { replayHashes }))));
  expect(measurement.rates.deterministicReplay).toMatchObject({ k: 1, n: 5 });
});

test("a stated replay rate counts only in another tool's file, whose rows record no replay", () => {
  const stated = { metrics: { deterministicReplay: 1 } };
  const silent = [row("a", { replayHashes: undefined })];
  const replayOf = (...args: Parameters<typeof run>): number | null => score(run(...args)).metrics.deterministicReplay;
  expect(replayOf(silent, { ...stated, schema: undefined })).toBe(1);
  expect(replayOf(silent, stated)).toBeNull();
  expect(replayOf([], { ...stated, schema: undefined })).toBeNull();
  expect(replayOf([row("a", { replayHashes: [null] })], { ...stated, schema: undefined })).toBe(0);
});

test("only sinks with a path are timed", () => {
  const rows = [row("a", { ttfrpMs: 3 }), row("b", { ttfrpMs: 7 }), row("c", { ...DEAD, ...SUPPRESSED, ttfrpMs: 900 })];
  expect(score(run(rows)).metrics).toMatchObject({ ttfrp_p50_ms: 3, ttfrp_p95_ms: 7 });
});

/** The vector and its safeguards, on cells alone. */
import { expect, test } from "bun:test";
import fc from "fast-check";
import { oracleOf } from "../../lib/bench/labels.ts";
import { ratchet } from "../../lib/bench/lifecycle/ratchet.ts";
import { compareVectors, vectorOf } from "../../lib/bench/lifecycle/vector.ts";
import { PROOF } from "./fixtures.ts";

const RIGHT = {
  live: { oracle: oracleOf({ expected: "reachable" }), actual: "reachable" },
  dead: { oracle: ["present_unreached", "absent"], actual: "present_unreached", suppression: "sound" },
  opaque: { oracle: ["conditionally_reachable"], actual: "conditionally_reachable", coverage: "partial" },
  unanalysable: { oracle: ["no_analysis"], actual: "no_analysis", coverage: "unavailable" },
};
const UNDECIDED = { actual: "no_analysis", coverage: "unavailable", verdict: "undecided", suppression: "none" };
const UNSAFE = {
  actual: "present_unreached",
  coverage: "complete",
  verdict: "unsafe-suppression",
  suppression: "unsafe",
};

function cell(sinkId: string, truth: string, fields = {}) {
  const place = { sampleId: "s", sinkId, binding: "b", cohort: "c", fixtureDigest: PROOF, labelDigest: PROOF };
  return { ...place, truth, coverage: "complete", verdict: "correct", suppression: "none", ...RIGHT[truth], ...fields };
}
const controls = (cohort = "c") => Object.keys(RIGHT).map((truth) => cell(`${cohort}-${truth}`, truth, { cohort }));
const COHORTS = ["c", "d"].map((id) => ({
  id,
  language: "native",
  mode: id,
  suppression: "eligible",
  required: id === "c",
}));

function judge(before, after, exceptions = []) {
  const { safeguards, progress, comparison } = ratchet(after, COHORTS, { cohorts: COHORTS, cells: before }, exceptions);
  return {
    failed: safeguards.filter(({ violations }) => violations.length > 0).map(({ name }) => name),
    progress,
    comparison,
  };
}

test("the vector counts broad cohorts, whole cases and an exact mean", () => {
  const cells = [
    ...controls(),
    cell("c-live", "live", { binding: "other", ...UNDECIDED }),
    cell("more", "live"),
    cell("d-1", "live", { cohort: "d" }),
    ...[2, 3, 4, 5, 6, 7].map((n) => cell(`d-${n}`, "live", { cohort: "d", ...UNDECIDED })),
  ];
  // (2/3 + 1/7) / 2
  expect(vectorOf(cells)).toEqual({ breadth: 1, positives: 3, meanRecall: "17/42", suppressed: 1 });
  expect(vectorOf([...controls(), cell("x", "live", { ...UNDECIDED, failureKind: "crashed" })]).breadth).toBe(0);
});

test("vectors compare left to right, beyond what a float can tell", () => {
  const base = { breadth: 1, positives: 5, meanRecall: "1/3", suppressed: 2 };
  expect(compareVectors({ breadth: 2, positives: 0, meanRecall: "0/1", suppressed: 0 }, base)).toBe(1);
  expect(
    compareVectors({ ...base, meanRecall: "33333333333333333333/100000000000000000000", suppressed: 9 }, base),
  ).toBe(-1);
  expect(compareVectors({ ...base, suppressed: 3 }, base)).toBe(1);
});

test("recall that moves between cohorts has fallen in one", () => {
  const [won, lost] = [{}, { verdict: "wrong-witness" }];
  const cells = (c, d) => [...controls(), cell("x", "live", c), cell("y", "live", { cohort: "d", ...d })];
  expect(judge(cells(lost, won), cells(won, lost)).failed).toEqual(["recall"]);
});

test.each([
  [
    "a false positive",
    cell("x", "dead", UNDECIDED),
    cell("x", "dead", { actual: "reachable", verdict: "false-positive", suppression: "none" }),
    ["precision", "outcomes"],
  ],
  ["less coverage", cell("x", "live"), cell("x", "live", { coverage: "partial" }), ["coverage"]],
  [
    "a crash",
    cell("x", "live", UNDECIDED),
    cell("x", "live", { ...UNDECIDED, failureKind: "crashed" }),
    ["required-cohorts"],
  ],
  ["a missing binding", cell("c-live", "live", { binding: "gone" }), [], ["recall"]],
  ["an unsafe suppression on a new cell", [], cell("x", "live", UNSAFE), ["suppressions"]],
  ["an unbound proof", cell("x", "dead", UNDECIDED), cell("x", "dead", { suppression: "unbound" }), ["suppressions"]],
  ["a changed label", cell("x", "live"), cell("x", "live", { ...UNDECIDED, labelDigest: "other" }), []],
])("%s", (_, before, after, failed) => {
  expect(judge([controls(), before].flat(), [controls(), after].flat()).failed).toEqual(failed);
});

test("an exception fits one change of one cell against one baseline", () => {
  const [before, after] = [
    [...controls(), cell("x", "live")],
    [...controls(), cell("x", "live", UNDECIDED)],
  ];
  const { failed, comparison } = judge(before, after);
  expect(failed).toEqual(["recall", "coverage", "outcomes"]);
  const exceptions = [{ cell: "s/x@b", digest: comparison.moved[0].digest, reason: "why" }];
  expect(judge(before, after, exceptions)).toMatchObject({ failed: [], progress: 0 });
  expect(judge([...before, cell("y", "live")], [...after, cell("y", "live")], exceptions).failed).toEqual(failed);
  expect(judge(before, after, [{ ...exceptions[0], cell: "s/c-live@b" }]).comparison.unusedExceptions).toEqual([
    "s/c-live@b",
  ]);
});

test("whatever else improves or is excused, one unsafe suppression fails", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom("live", "dead", "opaque"), fc.boolean(), fc.boolean())), (cases) => {
      const side = (at: 1 | 2) => cases.map((each, n) => cell(`${n}`, each[0], each[at] ? {} : UNDECIDED));
      const [before, after] = [
        [...side(1), cell("x", "live")],
        [...side(2), cell("x", "live", UNSAFE)],
      ];
      const exceptions = judge(before, after).comparison.moved.map(({ sinkId, digest = PROOF }) => ({
        cell: `s/${sinkId}@b`,
        digest,
        reason: "why",
      }));
      expect(judge(before, after, exceptions).failed).toContain("suppressions");
    }),
    { seed: 3 },
  );
});

test("moving a case to another cohort changes it, and is no progress", () => {
  const missed = (sinkId: string, cohort: string) => cell(sinkId, "live", { cohort, ...UNDECIDED });
  const kept = [...controls(), missed("x", "d")];
  const { progress, comparison } = judge([...kept, missed("y", "c")], [...kept, missed("y", "d")]);
  expect([progress, comparison.changed]).toEqual([0, [{ sampleId: "s", sinkId: "y", binding: "b" }]]);
});

/** Budgets follow from recorded replies, and their gate says what was exceeded. */
import { expect, test } from "bun:test";
import { deriveBudget, type Policy, replyGate, requireDerived, type Timing } from "../../lib/detect/budget.ts";
import { readTimings, recordTiming } from "../../lib/detect/records.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { createHost } from "../../lib/host/host.ts";
import { thrownBy } from "../support/errors.ts";
import { tempFolder } from "../support/temp.ts";

const revision = (digit: string) => ({ commit: digit.repeat(40), tree: digit.repeat(40) });

function reply(elapsedMs: number, changedLines: number | null, hardware = "a desk"): Timing {
  return {
    schema: "assay.trace-timing/v1",
    revisions: { head: revision("b"), base: changedLines === null ? null : revision("a") },
    analyzer: digestBytes("analyzer"),
    facts: digestBytes("facts"),
    complexity: { changedFiles: 1, changedRegions: 1, changedLines: changedLines ?? 0, filesInScope: 1, calls: 1 },
    coverage: "complete",
    hardware,
    elapsedMs,
  };
}

const POLICY: Policy = {
  workload: "shop",
  percentile: 95,
  headroom: 2,
  bounds: { usual: 500, tiny: 10 },
  limitsMs: {},
};
const SAMPLES = [...Array.from({ length: 20 }, (_, at) => reply(10 * (at + 1), 10)), reply(700, 11), reply(3000, null)];
const BUDGET = deriveBudget(SAMPLES, POLICY);

test("each class has the percentile of its own samples, with headroom", () => {
  expect(BUDGET.classes.map(({ name, budgetMs, measurement }) => [name, budgetMs, measurement.runtime.n])).toEqual([
    ["tiny", 380, 20],
    ["usual", 1400, 1],
    ["large", null, 0],
    ["all", 6000, 1],
  ]);
});

test("the gate names the change, the time, the budget and its derivation", () => {
  expect(replyGate(reply(381, 3), BUDGET)).toEqual({
    name: "budget (tiny)",
    status: "failed",
    detail:
      "aaaaaaaaaaaa..bbbbbbbbbbbb took 381.0 ms; the budget is 380.0 ms (p95 190.0 ms × 2; n = 20, shop, on a desk)",
  });
});

test.each([
  ["at the budget", reply(380, 3), "passed"],
  ["in a class without samples", reply(1, 501), "not-applicable"],
  ["on other hardware", reply(9000, 3, "a server"), "not-comparable"],
])("a reply %s", (_, timing, status) => {
  expect(replyGate(timing, BUDGET).status).toBe(status);
});

test("a limit that was set says so, and holds on any hardware", () => {
  const budget = deriveBudget(SAMPLES, { ...POLICY, limitsMs: { large: 50 } });
  expect(replyGate(reply(51, 501, "a server"), budget)).toMatchObject({
    status: "failed",
    detail: expect.stringContaining("set by --limit"),
  });
});

test.each([
  ["no samples", () => deriveBudget([], POLICY), "bad-budget"],
  ["two machines", () => deriveBudget([reply(1, 1), reply(1, 1, "a server")], POLICY), "bad-budget"],
  ["a limit on no class", () => deriveBudget(SAMPLES, { ...POLICY, limitsMs: { small: 1 } }), "bad-budget"],
  ["a reserved name", () => deriveBudget(SAMPLES, { ...POLICY, bounds: { all: 1 } }), "bad-budget"],
  ["edited figures", () => requireDerived({ ...BUDGET, samples: SAMPLES.slice(5) }, "x"), "budget-underived"],
])("%s: refused", (_, attempt, code) => {
  expect(thrownBy(attempt).code).toBe(code);
});

test("records come back from their folder, each once", () => {
  using folder = tempFolder({ "notes.txt": "" });
  const { files } = createHost({ read: [folder.path], write: [folder.path] });
  for (const timing of SAMPLES) recordTiming(files, folder.path, timing);
  expect(deriveBudget(readTimings(files, [folder.path, folder.path]), POLICY)).toEqual(BUDGET);
});

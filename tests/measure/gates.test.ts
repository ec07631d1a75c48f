import { describe, expect, test } from "bun:test";
import {
  blocks,
  budgetGate,
  dropGate,
  floorGate,
  type Gate,
  percent,
  slowdownGate,
  zeroGate,
} from "../../lib/measure/gates.ts";
import { rate } from "../../lib/measure/rate.ts";
import type { Runtime } from "../../lib/measure/runtime.ts";

test("a floor is met at its limit, a budget only under it", () => {
  expect([19 / 20, 18 / 19].map((value) => floorGate("g", value, 0.95).status)).toEqual(["passed", "failed"]);
  expect([499.9, 500].map((ms) => budgetGate("g", ms, 500).status)).toEqual(["passed", "failed"]);
  expect([0, 1].map((count) => zeroGate("g", count).status)).toEqual(["passed", "failed"]);
});

test("a fall of exactly the allowed points passes, and any more fails", () => {
  expect(dropGate("g", rate(95, 100), rate(96, 100), 1).status).toBe("passed");
  expect(dropGate("g", rate(9499, 10_000), rate(96, 100), 1).status).toBe("failed");
  expect(dropGate("g", rate(1, 1), rate(1, 2), 1).status).toBe("passed");
});

test("what was not measured passes no gate, however low the bar", () => {
  const gates = [
    floorGate("g", null, 0),
    budgetGate("g", null, Infinity),
    dropGate("g", rate(0, 0), rate(0, 1), 100),
    dropGate("g", rate(1, 1), rate(0, 0), 100),
  ];
  expect(gates.map((gate) => [gate.status, blocks(gate)])).toEqual(gates.map(() => ["not-applicable", true]));
});

test("a rate short of a limit is never printed as the limit", () => {
  expect([0.99999, 0.95, 0.57, 1].map(percent)).toEqual(["99.9%", "95.0%", "57.0%", "100.0%"]);
});

describe("a slowdown", () => {
  const base: Runtime = { hardware: "a", n: 10, p50Ms: 50, p95Ms: 100, noiseMs: 4 };
  test.each<[string, Partial<Runtime>, Partial<Runtime>, Gate["status"]]>([
    ["of exactly 20%", { p95Ms: 120 }, {}, "passed"],
    ["of more", { p95Ms: 120.1 }, {}, "failed"],
    ["within the noise of both runs", { p95Ms: 130, noiseMs: 26 }, {}, "not-comparable"],
    ["beyond it", { p95Ms: 131, noiseMs: 26 }, {}, "failed"],
    ["that one preemption explains", { p95Ms: 4, noiseMs: 0 }, { p95Ms: 1, noiseMs: 0 }, "not-comparable"],
    ["with no measure of noise", { p95Ms: 900 }, { noiseMs: null }, "not-comparable"],
    ["on other hardware", { p95Ms: 900, hardware: "b" }, {}, "not-comparable"],
    ["on unknown hardware", { p95Ms: 900, hardware: null }, { hardware: null }, "not-comparable"],
    ["with nothing timed", { p95Ms: null }, {}, "not-comparable"],
  ])("%s", (_, current, baseline, status) => {
    const gate = slowdownGate("g", { ...base, ...current }, { ...base, ...baseline }, 20);
    expect([gate.status, blocks(gate)]).toEqual([status, status === "failed"]);
  });
});

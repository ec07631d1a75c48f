import { expect, test } from "bun:test";
import { type Measured, Measurement, measurement } from "../../lib/measure/measurement.ts";
import { rate } from "../../lib/measure/rate.ts";
import { percentile, summarizeRuntime } from "../../lib/measure/runtime.ts";

const measured: Measured<"recall"> = {
  members: [{ id: "a" }, { id: "b" }, { id: "c" }],
  tool: "1.0",
  vocabulary: "words/v1",
  rates: { recall: rate(2, 3) },
  coverage: ["complete", "unavailable", "complete"],
  instrumentFailures: [{ subject: "b", message: "crashed" }],
  runtime: summarizeRuntime(null, []),
};
const record = measurement(measured);

test("a record fits its schema and counts coverage", () => {
  expect(Measurement.parse(record)).toMatchObject({
    population: { size: 3 },
    coverage: { complete: 2, partial: 0, unavailable: 1 },
  });
});

test("the population is its members in any order", () => {
  expect(measurement({ ...measured, members: measured.members.toReversed() })).toEqual(record);
  expect(measurement({ ...measured, members: [{ id: "a" }, { id: "b" }, { id: "d" }] }).population).not.toEqual(
    record.population,
  );
});

test("the freeze covers population, vocabulary and tool, and no result", () => {
  const changes = [{ members: [] }, { vocabulary: "words/v2" }, { tool: "1.1" }, { rates: { recall: rate(3, 3) } }];
  const kept = changes.map((change) => measurement({ ...measured, ...change }).freeze === record.freeze);
  expect(kept).toEqual([false, false, false, true]);
});

test("percentiles are nearest-rank", () => {
  expect([5, 30, 40, 50, 100].map((p) => percentile([50, 15, 40, 20, 35], p))).toEqual([15, 20, 20, 35, 50]);
  expect(percentile([], 95)).toBeNull();
});

test("noise is the range of p95 over the repeats after the first", () => {
  const timings = [
    { ms: 10, repeatsMs: [90, 10, 13, 9] },
    { ms: 2, repeatsMs: [3, 2, 2, 11] },
  ];
  expect(summarizeRuntime("a", timings)).toEqual({ hardware: "a", n: 2, p50Ms: 2, p95Ms: 10, noiseMs: 3 });
  expect(summarizeRuntime("a", [{ ms: 10, repeatsMs: [90, 10] }]).noiseMs).toBeNull();
});

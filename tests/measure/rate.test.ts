import { expect, test } from "bun:test";
import fc from "fast-check";
import { Rate, rate, rateOf } from "../../lib/measure/rate.ts";

// Newcombe, "Two-sided confidence intervals for the single proportion", Statistics in Medicine 17 (1998), method 3.
test.each([
  [81, 263, 0.2553, 0.3662],
  [15, 148, 0.0624, 0.1605],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
])("the Wilson interval of %d in %d is as published", (k, n, low, high) => {
  expect(rate(k, n).interval?.map((bound) => Number(bound.toFixed(4)))).toEqual([low, high]);
});

test("an interval holds its value, lies within 0 and 1, and mirrors its complement's", () => {
  fc.assert(
    fc.property(fc.nat(100_000), fc.integer({ min: 1, max: 100_000 }), (a, n) => {
      const k = a % (n + 1);
      const [low = Number.NaN, high = Number.NaN] = Rate.parse(rate(k, n)).interval ?? [];
      expect(low).toBeLessThanOrEqual(k / n);
      expect(high).toBeGreaterThanOrEqual(k / n);
      expect(rate(n - k, n).interval?.[0]).toBeCloseTo(1 - high, 12);
    }),
  );
});

test("a rate of nothing has no value", () => {
  expect(rateOf([], () => true)).toEqual({ k: 0, n: 0, value: null, interval: null });
});

import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { canonicalJson } from "../../lib/evidence/canonical.ts";
import { thrownBy } from "../support/errors.ts";

describe("the examples of RFC 8785", () => {
  test("section 3.2.2: literals, numbers and escapes", () => {
    const input = String.raw`{
      "numbers": [333333333.33333329, 1E30, 4.50, 2e-3, 0.000000000000000000000000001],
      "string": "\u20ac$\u000F\u000aA'\u0042\u0022\u005c\\\"\/",
      "literals": [null, true, false]
    }`;
    expect(canonicalJson(JSON.parse(input))).toBe(
      '{"literals":[null,true,false],"numbers":[333333333.3333333,1e+30,4.5,0.002,1e-27],' +
        '"string":"€$\\u000f\\nA\'B\\"\\\\\\\\\\"/"}',
    );
  });

  test("section 3.2.3: keys sort by UTF-16 code units", () => {
    const value = { "\u20ac": 5, "\r": 1, "\ufb33": 7, "1": 2, "\ud83d\ude00": 6, "\u0080": 3, "\u00f6": 4 };
    expect(canonicalJson(value)).toBe('{"\\r":1,"1":2,"\u0080":3,"\u00f6":4,"\u20ac":5,"\ud83d\ude00":6,"\ufb33":7}');
  });

  test.each([
    ["0000000000000000", "0"],
    ["8000000000000000", "0"],
    ["0000000000000001", "5e-324"],
    ["ffefffffffffffff", "-1.7976931348623157e+308"],
    ["4340000000000000", "9007199254740992"],
    ["4430000000000000", "295147905179352830000"],
    ["44b52d02c7e14af5", "9.999999999999997e+22"],
    ["44b52d02c7e14af6", "1e+23"],
    ["444b1ae4d6e2ef4f", "999999999999999900000"],
    ["444b1ae4d6e2ef50", "1e+21"],
    ["3eb0c6f7a0b5ed8c", "9.999999999999997e-7"],
    ["3eb0c6f7a0b5ed8d", "0.000001"],
    ["41b3de4355555554", "333333333.33333325"],
    ["becbf647612f3696", "-0.0000033333333333333333"],
    ["43143ff3c1cb0959", "1424953923781206.2"],
  ])("appendix B: %s is %s", (bits, text) => {
    expect(canonicalJson(Buffer.from(bits, "hex").readDoubleBE())).toBe(text);
  });
});

test("keys that look like indices sort as text", () => {
  expect(canonicalJson({ 9: 0, 10: 0, "-1": 0 })).toBe('{"-1":0,"10":0,"9":0}');
});

test("what I-JSON cannot hold is refused", () => {
  const cycle: unknown[] = [];
  cycle.push(cycle);
  for (const value of [Number.NaN, [-Infinity], "\ud800", { "\udc00": 1 }, cycle, undefined, 1n]) {
    expect(thrownBy(() => canonicalJson(value)).code).toBe("not-canonical");
  }
});

test("any value survives the round trip, and its form depends on neither key order nor layout", () => {
  const reverseKeys = (_: string, value: unknown): unknown =>
    value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).reverse())
      : value;
  const property = fc.property(fc.jsonValue({ stringUnit: "binary" }), (value) => {
    const text = canonicalJson(value);
    expect(JSON.parse(text)).toEqual(JSON.parse(JSON.stringify(value)));
    expect(canonicalJson(JSON.parse(JSON.stringify(value, reverseKeys, 2)))).toBe(text);
  });
  fc.assert(property, { seed: 8785, numRuns: 500 });
});

/** What the search for dead branches knows of a number must hold of every number that it stands for. */
import { expect, test } from "bun:test";
import fc from "fast-check";
import { compare } from "../../lib/native/gates/flags.ts";
import { calculate, exactly, extended, joinBits, spansOf } from "../../lib/native/gates/numbers.ts";

const SIZES = [1, 2, 4, 8];
const size = fc.constantFrom(...SIZES);
const edge = fc
  .tuple(fc.constantFrom(0n, 7n, 8n, 15n, 16n, 31n, 32n, 63n, 64n), fc.bigInt(-2n, 2n))
  .map(([power, step]) => BigInt.asUintN(64, 2n ** power + step));
/** A number, and what is known of it among others. */
const sample = fc
  .array(fc.oneof(edge, fc.bigInt(0n, 2n ** 64n - 1n)), { minLength: 1, maxLength: 6 })
  .chain((all) => fc.record({ value: fc.constantFrom(...all), known: fc.constant(all.map(exactly).reduce(joinBits)) }));
const check = (property) => fc.assert(property, { seed: 1, numRuns: 1500 });

function expectToHold(number, value) {
  expect(value & number.known).toBe(number.bits);
  for (const each of SIZES) {
    const low = BigInt.asUintN(each * 8, value);
    expect(spansOf(number, each).some(([from, to]) => from <= low && low <= to)).toBe(true);
  }
}

const OPERATORS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b) => a << b,
  shr: (a, b) => a >> b,
  sar: (a, b, width) => BigInt.asIntN(width, a) >> b,
  ror: (a, b, width) => (a >> b) | (a << (BigInt(width) - b)),
};

test("operations, and extensions of their results", () => {
  const operator = fc.constantFrom(...Object.keys(OPERATORS));
  check(
    fc.property(operator, sample, sample, size, size, fc.boolean(), (name, left, other, bytes, from, signed) => {
      const width = bytes * 8;
      const count = other.value % BigInt(width);
      const right = /^(sh|sar|ror)/.test(name) ? { value: count, known: exactly(count) } : other;
      const [a, b] = [left, right].map(({ value }) => BigInt.asUintN(width, value));
      const result = BigInt.asUintN(width, OPERATORS[name](a, b, width));
      const known = calculate(name, left.known, right.known, bytes);
      expectToHold(known, result);
      const narrowed = (signed ? BigInt.asIntN : BigInt.asUintN)(from * 8, result);
      expectToHold(extended(known, from, signed), BigInt.asUintN(64, narrowed));
    }),
  );
});

test("a comparison allows the flags that any of its numbers would set, and puts each in a part that says so", () => {
  const origin = { id: 1, size: 8 };
  check(
    fc.property(
      fc.constantFrom("add", "sub", "complement"),
      sample,
      edge,
      size,
      fc.boolean(),
      (how, one, other, bytes, swap) => {
        const run = (number) => {
          const operands = [{ number, origin }, { number: exactly(other) }];
          return compare(how, ...(swap ? operands.reverse() : operands), bytes);
        };
        const [actual, { states, subject }] = [run(exactly(one.value)).states, run(one.known)];
        expect(states & actual).toBe(actual);
        const low = BigInt.asUintN(bytes * 8, one.value);
        if (subject) expect(subject.parts.find(({ span }) => span[0] <= low && low <= span[1]).states).toBe(actual);
      },
    ),
  );
});

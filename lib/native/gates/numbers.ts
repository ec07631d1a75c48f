/**
 * What is known of a 64-bit number: some of its bits, and the spans in which its low bytes lie.
 * Arithmetic is exact on constants and gives up on anything else, so a loop's counter is unknown after one turn.
 */
import type { Operator, Size } from "./ir.ts";

/** Unsigned, with both ends included. */
export type Span = readonly [bigint, bigint];

export interface Bits {
  readonly known: bigint;
  /** Zero where not known. */
  readonly bits: bigint;
  /** How many low bytes `spans` speaks of. */
  readonly size: Size;
  /** Ascending, and apart. */
  readonly spans: readonly Span[] | undefined;
}

export const MASKS: Record<Size, bigint> = { 1: 0xffn, 2: 0xffffn, 4: 0xffffffffn, 8: 0xffffffffffffffffn };
const ALL = MASKS[8];
const MAX_SPANS = 4;

const partly = (known: bigint, bits: bigint): Bits => ({ known, bits: bits & known, size: 8, spans: undefined });

export const ANY = partly(0n, 0n);
export const exactly = (value: bigint): Bits => partly(ALL, BigInt.asUintN(64, value));
export const nonZero = (size: Size): Bits => confined(ANY, size, [[1n, MASKS[size]]]);

export function constantOf({ known, bits }: Bits, size: Size = 8): bigint | undefined {
  return (known & MASKS[size]) === MASKS[size] ? bits & MASKS[size] : undefined;
}

export const ascending = (a: bigint, b: bigint): number => (a < b ? -1 : 1);

export function intersect(some: readonly Span[], others: readonly Span[]): Span[] {
  const common: Span[] = [];
  for (const one of some) {
    for (const other of others) {
      if (other[0] > one[1] || one[0] > other[1]) continue;
      common.push([(one[0] > other[0] ? one : other)[0], (one[1] < other[1] ? one : other)[1]]);
    }
  }
  return common;
}

/** Where the `size` low bytes may lie. Never empty. */
export function spansOf(number: Bits, size: Size): readonly Span[] {
  const mask = MASKS[size];
  const outline: Span = [number.bits & mask, (number.bits | ~number.known) & mask];
  const { spans } = number;
  if (!spans || (size < number.size && spans.at(-1)![1] > mask)) return [outline];
  const hasMoreAbove = size > number.size && outline[1] > MASKS[number.size];
  const both = intersect(hasMoreAbove ? [[spans[0]![0], mask]] : spans, [outline]);
  return both.length > 0 ? both : [outline];
}

export const highestOf = (number: Bits, size: Size): bigint => spansOf(number, size).at(-1)![1];

function merged(spans: readonly Span[]): Span[] {
  const result: [bigint, bigint][] = [];
  for (const [low, high] of spans.toSorted(([a], [b]) => ascending(a, b))) {
    const last = result.at(-1);
    if (!last || (low > last[1] + 1n && result.length < MAX_SPANS)) result.push([low, high]);
    else if (high > last[1]) last[1] = high;
  }
  return result;
}

/** The number, given that its `size` low bytes lie in `allowed`. */
export function confined(number: Bits, size: Size, allowed: readonly Span[]): Bits {
  const spans = merged(intersect(spansOf(number, size), allowed));
  if (spans.length === 0) return number;
  const [low, high] = [spans[0]![0], spans.at(-1)![1]];
  const varying = low === high ? 0n : (1n << BigInt((low ^ high).toString(2).length)) - 1n;
  const learnt = MASKS[size] & ~varying;
  return { known: number.known | learnt, bits: (number.bits & ~learnt) | (low & learnt), size, spans };
}

export function extended(number: Bits, size: Size, signed = false): Bits {
  if (size === 8) return number;
  const mask = MASKS[size];
  const sign = signed ? mask ^ (mask >> 1n) : 0n;
  const above = ALL ^ mask;
  return {
    known: (number.known & mask) | ((number.known & sign) === sign ? above : 0n),
    bits: (number.bits & mask) | (number.bits & sign ? above : 0n),
    size: number.size < size ? number.size : size,
    spans: number.spans && (number.size <= size ? number.spans : spansOf(number, size)),
  };
}

export function calculate(operator: Operator, left: Bits, right: Bits, size: Size): Bits {
  return extended(untruncated(operator, left, right, size), size);
}

function untruncated(operator: Operator, left: Bits, right: Bits, size: Size): Bits {
  const [a, b] = [constantOf(left, size), constantOf(right, size)];
  switch (operator) {
    case "add":
    case "sub":
    case "mul":
      if (operator === "mul" && (a === 0n || b === 0n)) return exactly(0n);
      if (a === undefined || b === undefined) return operator === "mul" ? multipleOf(a ?? b) : ANY;
      return exactly(operator === "add" ? a + b : operator === "sub" ? a - b : a * b);
    case "and":
      return partly((left.known & right.known) | zerosOf(left) | zerosOf(right), left.bits & right.bits);
    case "or": {
      const either = partly((left.known & right.known) | left.bits | right.bits, left.bits | right.bits);
      const isSet = [left, right].some((each) => each.spans && spansOf(each, size)[0]![0] > 0n);
      return isSet ? confined(either, size, [[1n, MASKS[size]]]) : either;
    }
    case "xor":
      return partly(left.known & right.known, left.bits ^ right.bits);
    default:
      return b === undefined || b >= size * 8 ? ANY : shifted(operator, left, b, size);
  }
}

/** It ends in as many zeros as its factor. */
const multipleOf = (factor = 1n): Bits => partly((factor & -factor) - 1n, 0n);

const zerosOf = ({ known, bits }: Bits): bigint => known ^ bits;

function shifted(operator: Operator, number: Bits, count: bigint, size: Size): Bits {
  const { known, bits } = extended(number, size, operator === "sar");
  if (operator === "shr") return partly((known >> count) | (ALL ^ (ALL >> count)), bits >> count);
  if (operator === "sar") return partly((BigInt.asIntN(64, known) >> count) & ALL, BigInt.asIntN(64, bits) >> count);
  const mask = MASKS[size];
  if (operator === "ror") {
    const rotated = (value: bigint): bigint =>
      (((value & mask) >> count) | (value << (BigInt(size * 8) - count))) & mask;
    return partly(rotated(known), rotated(bits));
  }
  const moved = partly(((known << count) | ((1n << count) - 1n)) & ALL, bits << count);
  const highest = highestOf(number, size) << count;
  return number.spans && highest <= mask ? confined(moved, size, [[0n, highest]]) : moved;
}

/** What holds of both. Gives `first` itself if that says no more than `second`. */
export function joinBits(first: Bits, second: Bits): Bits {
  if (first === second || (first.known === 0n && !first.spans)) return first;
  const known = first.known & second.known & ~(first.bits ^ second.bits);
  if (known === first.known && !first.spans) return first;
  // Two constants are kept as two spans. Otherwise the first to arrive settles what the spans speak of.
  const size = first.spans ? first.size : second.spans ? second.size : 8;
  const keepsSpans = first.spans !== undefined || first.known === ALL;
  const spans = keepsSpans ? merged([...spansOf(first, size), ...spansOf(second, size)]) : undefined;
  if (known === first.known && Bun.deepEquals(spans, spansOf(first, size))) return first;
  const saysNothing = spans?.length === 1 && spans[0]![0] === 0n && spans[0]![1] === MASKS[size];
  return { known, bits: first.bits & known, size, spans: saysNothing ? undefined : spans };
}

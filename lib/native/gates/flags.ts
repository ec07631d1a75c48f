/** Which states a comparison can leave the flags in, and what each state says of the number that was compared. */
import { ALL_STATES, type Comparison, Flag, type FlagStates, type Size, States } from "./ir.ts";
import { ascending, constantOf, intersect, MASKS, type Span, spansOf } from "./numbers.ts";
import type { Pair } from "./orders.ts";
import { areCopies, type Source, type Value } from "./values.ts";

export interface Flags {
  readonly states: FlagStates;
  /** The operand that was no constant, in parts that each give one set of states. */
  readonly subject?: { origin: NonNullable<Value["origin"]>; size: Size; parts: Part[] } | undefined;
  /** The operands, if neither was a constant. */
  readonly pair?: Pair | undefined;
  readonly source?: Source | undefined;
}

interface Part {
  span: Span;
  states: FlagStates;
}

export const UNKNOWN_FLAGS: Flags = { states: ALL_STATES };

function stateAfter(how: Comparison["how"], left: bigint, right: bigint, size: Size): number {
  const signed = (value: bigint): bigint => BigInt.asIntN(size * 8, value);
  const apply = (a: bigint, b: bigint): bigint => (how === "test" ? a : how === "add" ? a + b : a - b);
  const whole = apply(left, right);
  const result = whole & MASKS[size];
  return (
    (signed(result) < 0n ? Flag.negative : 0) |
    (result === 0n ? Flag.zero : 0) |
    ((whole !== result) !== (how === "complement") ? Flag.carry : 0) |
    (apply(signed(left), signed(right)) !== signed(result) ? Flag.overflow : 0)
  );
}

/** The states that differ from `state` only in the `loose` flags. */
function statesLike(state: number, loose: number): FlagStates {
  let states = 0;
  for (let other = 0; other < 16; other++) if ((other | loose) === (state | loose)) states |= 1 << other;
  return states;
}

export function compare(how: Comparison["how"], left: Value, right: Value, size: Size, loose = 0): Flags {
  const source = left.source ?? right.source;
  const [a, b] = [constantOf(left.number, size), constantOf(right.number, size)];
  if (a !== undefined && b !== undefined) return { states: statesLike(stateAfter(how, a, b, size), loose), source };
  const fixed = b ?? a;
  if (fixed === undefined) {
    if (how !== "add" && areCopies(left, right, size))
      return { states: statesLike(stateAfter(how, 0n, 0n, size), loose) };
    const isOrdered = how !== "add" && loose === 0;
    const areApart = isOrdered && intersect(spansOf(left.number, size), spansOf(right.number, size)).length === 0;
    return areApart ? { states: ALL_STATES ^ States.zero, source } : UNKNOWN_FLAGS;
  }

  // Against a constant, the flags change only where the operand or the result passes zero or changes its sign.
  const mask = MASKS[size];
  const half = (mask >> 1n) + 1n;
  const turns = [0n, how === "add" ? -fixed : fixed].flatMap((at) => [at, at + 1n, at + half, at + half + 1n]);
  const starts = [...new Set(turns.map((turn) => turn & mask))].sort(ascending);
  const { number, origin } = b === undefined ? right : left;
  const stretches = starts.map((start, index): Span => [start, (starts[index + 1] ?? mask + 1n) - 1n]);
  const parts = intersect(spansOf(number, size), stretches).map((span) => ({
    span,
    states: statesLike(stateAfter(how, a ?? span[0], b ?? span[0], size), loose),
  }));
  const states = parts.reduce((all, part) => all | part.states, 0);
  return { states, subject: origin && { origin, size, parts }, source };
}

/** What holds of both. Gives `first` itself if that says no more than `second`. */
export function joinFlags(first: Flags, second: Flags): Flags {
  const states = first.states | second.states;
  const subject = first.subject && Bun.deepEquals(first.subject, second.subject) ? first.subject : undefined;
  const pair = first.pair && Bun.deepEquals(first.pair, second.pair) ? first.pair : undefined;
  const isSame = states === first.states && subject === first.subject && pair === first.pair;
  return isSame ? first : { states, subject, pair, source: first.source };
}

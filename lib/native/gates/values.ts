/** What a register or a word of memory holds: a number, which may also mean a place. */
import type { SourceKind } from "../../facts/gates.ts";
import type { Size } from "./ir.ts";
import { ANY, type Bits, exactly, joinBits } from "./numbers.ts";

/** A recognised check. */
export interface Source {
  kind: SourceKind;
  /** Such as `geteuid` or `getenv("DEBUG")`. */
  name: string;
}

/** `reach` is the furthest that the index leads from `base`, if that is known. */
export interface Table {
  base: number;
  reach: number | undefined;
}

export type Meaning =
  /** Measured from the stack pointer at the function's entry. */
  | { is: "frame"; offset: number }
  | { is: "address"; address: number }
  /** What the loader binds the slot to. */
  | { is: "import"; slot: number }
  | ({ is: "within" } & Table)
  /** Any entry of a table, extended from `size` bytes, shifted left and added to `plus`. */
  | ({ is: "entry"; size: Size; signed: boolean; shift: number; plus: number } & Table)
  /** A password's hash, which matches no other string. */
  | { is: "hash" };

export interface Value {
  readonly number: Bits;
  readonly meaning?: Meaning | undefined;
  /** Values of one origin have their `size` low bytes in common, so a test of one is a test of all. */
  readonly origin?: { id: number; size: Size } | undefined;
  /** The failed check that it comes from. */
  readonly source?: Source | undefined;
}

export const UNKNOWN: Value = { number: ANY };

export const constant = (value: bigint | number): Value => ({ number: exactly(BigInt(value)) });
export const inFrame = (offset: number): Value => ({ number: ANY, meaning: { is: "frame", offset } });

export function frameOffset({ meaning }: Value): number | undefined {
  return meaning?.is === "frame" ? meaning.offset : undefined;
}

/** No convention passes more arguments in registers. */
const RANKS = 8;
/** It is negative, and tells where the function was entered. */
export const argumentOrigin = (entrance: number, rank: number): number => -(entrance * RANKS + rank);

export function argumentOf({ origin }: Value): { entrance: number; rank: number } | undefined {
  return origin && origin.id < 0 ? { entrance: Math.floor(-origin.id / RANKS), rank: -origin.id % RANKS } : undefined;
}

/** Whether their `size` low bytes are the same. */
export function areCopies({ origin: one }: Value, { origin: other }: Value, size: Size): boolean {
  return one !== undefined && one.id === other?.id && Math.min(one.size, other.size) >= size;
}

/** What holds of both. Gives `first` itself if that says no more than `second`. */
export function joinValues(first: Value, second: Value): Value {
  if (first === second) return first;
  const number = joinBits(first.number, second.number);
  const meaning = first.meaning && Bun.deepEquals(first.meaning, second.meaning) ? first.meaning : undefined;
  const origin =
    first.origin?.id === second.origin?.id && first.origin?.size === second.origin?.size ? first.origin : undefined;
  if (number === first.number && meaning === first.meaning && origin === first.origin) return first;
  return { number, meaning, origin, source: first.source && second.source && first.source };
}

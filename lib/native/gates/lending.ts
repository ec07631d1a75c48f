/**
 * What a call does to the variables whose addresses it is lent. The program's own function is run with a stand-in for
 * each address in its caller's frame, far above its own. This serves gates alone: a proof gives such a frame up.
 */
import type { Findings } from "./findings.ts";
import { frameOffset, inFrame, type Source, UNKNOWN, type Value } from "./values.ts";

/** How far a structure is taken to extend from an address that is passed on. */
export const STRUCTURE_SIZE = 256;
const SPACING = 2 ** 28;

/** By offset in the caller's frame. */
export interface SlotWrite {
  offset: number;
  size: number;
  value: Value;
}

export const standIn = (rank: number): Value => inFrame((rank + 1) * SPACING);
export const isLent = (offset: number): boolean => offset >= SPACING / 2;

/** Everything that may be written, and then what is there on every return. */
export function writesOf(findings: Findings, values: Value[], source: Source | undefined): SlotWrite[] {
  const possible = [...findings.lentWrites].map(([offset, size]) => ({ offset, size, value: UNKNOWN }));
  const certain = [...(findings.left ?? [])].flatMap(([offset, { size, value }]) =>
    source && findings.lentWrites.has(offset) ? { offset, size, value: { number: value.number, source } } : [],
  );
  return [...possible, ...certain].flatMap((write) => {
    const rank = Math.round(write.offset / SPACING) - 1;
    const base = frameOffset(values[rank] ?? UNKNOWN);
    return base === undefined ? [] : { ...write, offset: base + write.offset - (rank + 1) * SPACING };
  });
}

/** For a callee that cannot be run. */
export function anyWrites(values: Value[]): SlotWrite[] {
  return values.flatMap((value) => {
    const offset = frameOffset(value);
    return offset === undefined ? [] : { offset, size: STRUCTURE_SIZE, value: UNKNOWN };
  });
}

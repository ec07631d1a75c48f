/** What one run of a function found. */
import type { Callee } from "./callees.ts";
import type { Watcher } from "./evaluate.ts";
import type { Cells } from "./state.ts";
import type { Source, Table, Value } from "./values.ts";

/** A way on that the run did not take: one arm of a branch, some cases of a `switch`, or the return from a call. */
export interface Refusal {
  site: number;
  to: number[];
  source: Source | undefined;
}

export interface Write {
  address: number;
  size: number;
  value: Value;
}

export type GlobalReader = Watcher["reads"];

/** Each map is by site, and holds what the last visit saw, which covers every earlier one. */
export class Findings {
  /** False if control went somewhere unknown, or the work ran out. Nothing else here then means anything. */
  isComplete = true;
  readonly reached = new Set<number>();
  readonly refusals = new Map<number, Refusal>();
  /** Undefined if it never returns. */
  result: Value | undefined;
  traps = false;
  /** The checks that failed. */
  readonly sources = new Map<number, Source>();
  /** The targets of calls and jumps that lead neither to an import nor to known code. */
  readonly computed = new Map<number, Value>();
  /** The targets of calls and jumps through a pointer whose value is known. */
  readonly pointedTo = new Set<number>();
  /** To variables. */
  readonly writes = new Map<number, Write>();
  /** The addresses of the variables that it reads or writes, and of those that it passes on. */
  readonly used = new Set<number>();
  readonly given = new Set<number>();
  /** Stores to an element of an array, with the element's size. */
  readonly indexed: (Table & { size: number })[] = [];
  readonly calls = new Map<number, { callee: Callee; values: Value[] }>();
  /** The sizes of what it writes through the addresses that its caller lent it, and what is there on every return. */
  readonly lentWrites = new Map<number, number>();
  left: Cells | undefined;
}

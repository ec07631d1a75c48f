/**
 * What an instruction does to the integer registers, the flags and memory, whatever the architecture.
 * A lifter may always say less than it knows, with `unknown` or `FORGET`, and never more.
 */
import type { Binary } from "../binary.ts";

/** In bytes. */
export type Size = 1 | 2 | 4 | 8;
export type Operator = "add" | "sub" | "mul" | "and" | "or" | "xor" | "shl" | "shr" | "sar" | "ror";

/** Loads and operations give their `size` low bytes, and zeros above. */
export type Expression =
  | { is: "number"; value: bigint }
  | { is: "address"; value: number }
  | { is: "register"; index: number }
  | { is: "load"; from: Expression; size: Size }
  | { is: "operation"; operator: Operator; left: Expression; right: Expression; size: Size }
  | { is: "extension"; of: Expression; size: Size; signed: boolean }
  | { is: "choice"; when: Condition; yes: Expression; no: Expression }
  | { is: "unknown"; of: Expression[] };

/** `sub` sets the carry on a borrow, as x86 does, and `complement` clears it, as Arm does. `test` reads only `left`. */
export interface Comparison {
  how: "add" | "sub" | "complement" | "test";
  left: Expression;
  right: Expression;
  size: Size;
}

export const Flag = { overflow: 1, carry: 2, zero: 4, negative: 8 } as const;

/** A set of the sixteen states of the four flags, with one bit for each. */
export type FlagStates = number;
export const ALL_STATES: FlagStates = 0xffff;

/** It reads the flags, unless it makes a comparison of its own. */
export interface Condition {
  holds: FlagStates;
  of?: Comparison;
}

export type Effect =
  | { does: "set"; index: number; value: Expression }
  | { does: "store"; to: Expression; size: number; value: Expression }
  /** The flags in `loose` are left unknown. If `only` fails, the flags take the state `otherwise`. */
  | { does: "compare"; comparison: Comparison; loose?: number; only?: { when: Condition; otherwise: number } }
  | { does: "forget-flags" }
  | { does: "forget" };

export type Control =
  | { goes: "jump"; to: Expression; when?: Condition }
  | { goes: "call"; to: Expression }
  | { goes: "return" | "halt" | "kernel" };

/** The effects come in order, and before the control. */
export interface Instruction {
  address: number;
  next: number;
  effects: Effect[];
  control?: Control;
}

export interface Convention {
  arguments: readonly number[];
  result: number;
  stack: number;
  frame: number;
  preserved: readonly number[];
  /** The bytes of the return address, where a call pushes it. */
  pushed: number;
  /** Whether a callee may take its arguments off the stack. */
  mayPop: boolean;
  /** Where a system call's number goes. */
  systemCall: number;
}

export interface Lifter {
  convention: Convention;
  /** Undefined if the bytes are no instruction, or run past `end`. */
  lift(address: number, end: number): Instruction | undefined;
}
export type LifterFactory = (file: Binary) => Lifter;

/** No architecture has a register of this number. */
export const SCRATCH = 32;
export const REGISTER_COUNT = SCRATCH + 1;

export const FORGET: Effect = { does: "forget" };
export const FORGET_FLAGS: Effect = { does: "forget-flags" };

export const number = (value: number | bigint): Expression => ({
  is: "number",
  value: BigInt.asUintN(64, BigInt(value)),
});
export const address = (value: number): Expression => ({ is: "address", value });
export const register = (index: number): Expression => ({ is: "register", index });
export const load = (from: Expression, size: Size): Expression => ({ is: "load", from, size });
export const unknown = (...of: Expression[]): Expression => ({ is: "unknown", of });
export const set = (index: number, value: Expression): Effect => ({ does: "set", index, value });

export function operation(operator: Operator, left: Expression, right: Expression, size: Size = 8): Expression {
  return { is: "operation", operator, left, right, size };
}

export function extension(of: Expression, size: Size, signed = false): Expression {
  return size === 8 ? of : { is: "extension", of, size, signed };
}

export function choice(when: Condition, yes: Expression = number(1), no: Expression = number(0)): Expression {
  return { is: "choice", when, yes, no };
}

export function store(to: Expression, size: number, value: Expression = unknown()): Effect {
  return { does: "store", to, size, value };
}

export function comparison(how: Comparison["how"], left: Expression, size: Size, right = number(0)): Comparison {
  return { how, left, right, size };
}

function statesWhere(holds: (flags: Record<keyof typeof Flag, boolean>) => boolean): FlagStates {
  let states = 0;
  for (let state = 0; state < 16; state++) {
    const has = (flag: number): boolean => (state & flag) !== 0;
    const flags = {
      overflow: has(Flag.overflow),
      carry: has(Flag.carry),
      zero: has(Flag.zero),
      negative: has(Flag.negative),
    };
    if (holds(flags)) states |= 1 << state;
  }
  return states;
}

/** The conditions that every architecture has. */
export const States = {
  zero: statesWhere(({ zero }) => zero),
  carry: statesWhere(({ carry }) => carry),
  negative: statesWhere(({ negative }) => negative),
  overflow: statesWhere(({ overflow }) => overflow),
  less: statesWhere(({ negative, overflow }) => negative !== overflow),
} as const;

export const opposite = (states: FlagStates): FlagStates => states ^ ALL_STATES;

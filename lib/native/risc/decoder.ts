/**
 * What the decoders of load-store processors say of an instruction. No instruction of theirs holds a whole address, so
 * they describe the few operations that build one, and of all others only the register that they overwrite.
 */
import { Flow, type InstructionDecoder } from "../instruction.ts";
import type { Stretch } from "../machine.ts";

export const Op = {
  /** Writes `rd`, if there is one, and no other general register. */
  plain: 0,
  /** May write any register. */
  unknown: 1,
  /** `rd` is the high half of an address, relative to the program counter. */
  high: 2,
  /** `rd` is a whole address, relative to the program counter. */
  near: 3,
  /** `rd` is loaded from such an address. */
  literal: 4,
  /** `rd` is a number that may be the high half of a fixed address. */
  upper: 5,
  /** `rd` is `immediate`, shifted left by `shift`. */
  number: 6,
  /** Puts `immediate` into the sixteen bits of `rd` that start at `shift`. */
  insert: 7,
  /** `rd` is `rn` plus `immediate`. */
  add: 8,
  /** `rd` is `rn` or `rm`, plus something unknown. */
  index: 9,
  /** `rd` is `rn` or `rm`. */
  move: 10,
  /** `rd` and then `rd2`, each of `size` bytes, at `rn` plus `immediate`. */
  load: 11,
  store: 12,
} as const;
export type Op = (typeof Op)[keyof typeof Op];

/** General registers are numbered from 0, and floating-point ones from `FLOAT`. */
export const FLOAT = 32;
export const NO_REGISTER = -1;
export const WORD = 8;

/** The roles that the calling convention gives to registers. */
export interface Convention {
  stack: number;
  frame: number;
  /** The base that linkers make addresses relative to, if there is one. */
  global: number;
  /** The first also holds a result. */
  arguments: readonly number[];
  /** Whether every call preserves the register. */
  isSaved(register: number): boolean;
}

export abstract class RiscDecoder implements InstructionDecoder {
  flow: Flow = Flow.next;
  displacement = 0;
  dispatches = false;
  op: Op = Op.plain;
  rd = NO_REGISTER;
  rd2 = NO_REGISTER;
  /** Also the register that an indirect call or jump goes through. */
  rn = NO_REGISTER;
  rm = NO_REGISTER;
  immediate = 0;
  shift = 0;
  size = 0;
  /** What a load or store adds to `rn`. */
  step = 0;

  abstract readonly convention: Convention;
  abstract readonly alignment: number;

  abstract decode(bytes: Uint8Array, offset: number, end: number): number;

  /**
   * Marks instructions from an offset on, and returns the offset of the first that a sweep must decode, marked too.
   * It may pass over any that starts no address and stays in the stretch, unless the targets of its `jumps` are wanted.
   * A target that may lie inside another instruction goes to `labels`.
   */
  abstract skim(view: DataView, offset: number, stretch: Stretch, jumps: boolean, labels: number[]): number;

  /** What `high`, `near` or `literal` names, when the instruction lies at `site`. */
  abstract addressAt(site: number): number;

  /**
   * Whether the indirect call just decoded, at an offset, may ask for thread-local storage. That keeps all registers.
   */
  abstract callsDescriptor(bytes: Uint8Array, offset: number): boolean;

  get stackChange(): number {
    const { stack } = this.convention;
    if (this.rn !== stack) return 0;
    return this.op === Op.add && this.rd === stack ? this.immediate : this.step;
  }

  overwrites(register: number): boolean {
    return (
      (this.op !== Op.store && (this.rd === register || this.rd2 === register)) ||
      (this.step !== 0 && this.rn === register)
    );
  }

  /** What `insert` makes of a value. With zero, what `number` gives. */
  inserted(value: number): number {
    const unit = 2 ** this.shift;
    return value + (this.immediate - (Math.floor(value / unit) % 0x10000)) * unit;
  }

  protected reset(): void {
    this.flow = Flow.next;
    this.dispatches = false;
    this.op = Op.plain;
    this.rd = NO_REGISTER;
    this.rd2 = NO_REGISTER;
    this.rn = NO_REGISTER;
    this.rm = NO_REGISTER;
    this.step = 0;
  }

  protected set(op: Op, rd: number, rn: number, immediate: number): void {
    this.op = op;
    this.rd = rd;
    this.rn = rn;
    this.immediate = immediate;
  }
}

/** What a call, or a system call, gives and leaves behind. */
import { GATE_FACTS } from "../../facts/gates.ts";
import type { Body } from "./body.ts";
import { type Callee, listed } from "./callees.ts";
import { FAILURES, helperResult, type Names, sourceOf } from "./checks.ts";
import { type Evaluator, forgetEscaped } from "./evaluate.ts";
import { UNKNOWN_FLAGS } from "./flags.ts";
import { anyWrites, isLent, type SlotWrite } from "./lending.ts";
import type { Mode } from "./mode.ts";
import { constantOf } from "./numbers.ts";
import { operate } from "./places.ts";
import type { State } from "./state.ts";
import { constant, frameOffset, inFrame, type Source, UNKNOWN, type Value } from "./values.ts";

/** As many as any check or helper reads. */
export const STACK_ARGUMENTS = 4;

export interface Return {
  /** Undefined if the call does not return. */
  value: Value | undefined;
  /** The check that failed on the way. */
  source?: Source | undefined;
  writes?: SlotWrite[];
}

export interface Outside {
  /** Runs a callee, if it is small enough to be worth it. `isWatched` if its writes to the caller's frame matter. */
  descend(callee: Callee, values: Value[], isWatched: boolean): Return | undefined;
  names: Names;
}

/** Undefined unless the function writes a constant count of bytes, which may be the product of two arguments. */
function filledBy(name: string, values: Value[]): { to: Value; size: number } | undefined {
  const [to, ...factors] = GATE_FACTS.fills.get(name)?.map((rank) => values[rank] ?? UNKNOWN) ?? [];
  const size = factors.reduce((product, { number }) => product * Number(constantOf(number, 4) ?? 0), 1);
  return to && size > 0 ? { to, size } : undefined;
}

export class Calls {
  constructor(
    private readonly body: Body,
    private readonly mode: Mode,
    private readonly evaluator: Evaluator,
    private readonly outside: Outside,
  ) {}

  /** After a jump, the return address lies below those that are on the stack. */
  argumentsOf(state: State, isJump: boolean): Value[] {
    const { arguments: registers, stack, pushed } = this.body.convention;
    if (registers.length > 0) return registers.map((index) => state.registers[index]!);
    const first = (frameOffset(state.registers[stack]!) ?? Number.NaN) + (isJump ? pushed : 0);
    return Array.from(
      { length: STACK_ARGUMENTS },
      (_, rank) => state.slots.get(first + rank * pushed)?.value ?? UNKNOWN,
    );
  }

  /** Leaves the state as it is after the call, but for the result. */
  call(state: State, callee: Callee, values: Value[]): Return {
    const { name = "" } = callee;
    const isBounded = GATE_FACTS.sparesNumbers.test(name) || filledBy(name, values) !== undefined;
    this.clobber(state, values, isBounded && !this.mode.isProof);
    if (callee.borrows.frame) {
      state.escaped = -Infinity;
      state.slots.clear();
    }
    for (const index of callee.borrows.registers) {
      state.release(state.registers[index]!);
      state.registers[index] = UNKNOWN;
    }
    const { file } = this.body.image;
    if (this.mode.isProof) return { value: this.outside.descend(callee, values, false)?.value ?? UNKNOWN };
    if (callee.check) return this.check(state, callee, values);
    if (callee.helper === "system-call") return this.numbered(state, values[0]!);
    if (callee.helper) return { value: helperResult(file, callee.helper, values) };
    if (!callee.mayReturn()) return { value: undefined };
    if (callee.isImport && !callee.code) {
      this.fill(state, name, values);
      return { value: UNKNOWN };
    }
    const offsets = values.flatMap((value) => frameOffset(value) ?? []);
    const isWatched = offsets.some(
      (offset) => isLent(offset) || state.slots.entries().some(([at, { value }]) => at > offset && value.source),
    );
    const returned = this.outside.descend(callee, values, isWatched);
    for (const { offset, size, value } of returned?.writes ?? (isWatched ? anyWrites(values) : []))
      this.evaluator.store(state, inFrame(offset), size, value);
    return returned ?? { value: UNKNOWN };
  }

  /** What a function of the system writes: as much as it is told to, or else the start of what it is lent. */
  private fill(state: State, name: string, values: Value[]): void {
    for (const value of values) if (isLent(frameOffset(value) ?? 0)) this.evaluator.store(state, value, 1, UNKNOWN);
    const filled = filledBy(name, values);
    if (filled) this.evaluator.store(state, filled.to, filled.size, UNKNOWN);
  }

  system(state: State): Return {
    // `clone` and `vfork` return on another stack, or twice.
    if (this.mode.isProof) this.evaluator.forget(state);
    const call = state.registers[this.body.convention.systemCall]!;
    this.clobber(state, [], false);
    return this.numbered(state, call);
  }

  private numbered(state: State, { number }: Value): Return {
    const { format, architecture } = this.body.image.file;
    const name = format === "elf" ? GATE_FACTS.systemCalls[architecture]?.[`${constantOf(number, 4)}`] : undefined;
    return name === undefined ? { value: UNKNOWN } : this.check(state, listed(name), []);
  }

  private check(state: State, { name = "", check }: Pick<Callee, "name" | "check">, values: Value[]): Return {
    const { file } = this.body.image;
    const fails = check && this.mode.failing.includes(check.kind);
    const source = fails ? sourceOf(file, name, check, values, this.outside.names) : undefined;
    if (!check || !source) return { value: UNKNOWN };
    for (const { argument, offset, value } of check.writes) {
      const to = operate(file, "add", values[argument] ?? UNKNOWN, constant(offset), file.wordSize);
      this.evaluator.store(state, to, 4, { ...FAILURES[value], source });
    }
    return { value: check.gives ? { ...FAILURES[check.gives], source } : UNKNOWN, source };
  }

  /** A proof trusts the callee to keep only the stack pointer, the frame pointer and the caller's own slots. */
  private clobber(state: State, values: Value[], isText: boolean): void {
    const { stack, frame, preserved, mayPop, pushed } = this.body.convention;
    const top = frameOffset(state.registers[stack]!) ?? -Infinity;
    const given = values.map(frameOffset);
    state.slots.keep((at) => at >= top && !given.includes(at));
    forgetEscaped(state, isText);
    state.globals.clear();
    state.flags = UNKNOWN_FLAGS;
    if (!this.mode.isProof) {
      state.forgetRegisters([stack, ...preserved]);
      return;
    }
    const base = frameOffset(state.registers[frame]!);
    // Once the stack pointer is lost, a register that only points at some variable would miss what is written from it.
    const hasFramePointer = mayPop ? base === -pushed : base !== undefined;
    state.forgetRegisters([...(mayPop ? [] : [stack]), ...(hasFramePointer ? [frame] : [])]);
    if (mayPop && !hasFramePointer) state.escaped = -Infinity;
  }
}

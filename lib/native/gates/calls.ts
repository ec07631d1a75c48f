/** What a call, or a system call, gives and leaves behind. */
import { GATE_FACTS } from "../../facts/gates.ts";
import type { Body } from "./body.ts";
import { type Callee, listed } from "./callees.ts";
import { FAILURES, helperResult, sourceOf } from "./checks.ts";
import { type Evaluator, forgetEscaped } from "./evaluate.ts";
import { UNKNOWN_FLAGS } from "./flags.ts";
import type { Mode } from "./mode.ts";
import { constantOf } from "./numbers.ts";
import { operate } from "./places.ts";
import type { State } from "./state.ts";
import { constant, frameOffset, type Source, UNKNOWN, type Value } from "./values.ts";

/** As many as any check or helper reads. */
const STACK_ARGUMENTS = 4;

export interface Return {
  /** Undefined if the call does not return. */
  value: Value | undefined;
  /** The check that failed on the way. */
  source?: Source | undefined;
}

/** Runs a callee, if it is small enough to be worth it. */
export type Descend = (callee: Callee, values: Value[]) => Return | undefined;

export class Calls {
  constructor(
    private readonly body: Body,
    private readonly mode: Mode,
    private readonly evaluator: Evaluator,
    private readonly descend: Descend,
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
    this.clobber(state, values);
    if (callee.borrows.frame) {
      state.escaped = -Infinity;
      state.slots.clear();
    }
    for (const index of callee.borrows.registers) {
      state.release(state.registers[index]!);
      state.registers[index] = UNKNOWN;
    }
    const { file } = this.body.image;
    if (this.mode.isProof) return { value: this.descend(callee, values)?.value ?? UNKNOWN };
    if (callee.check) return this.check(state, callee, values);
    if (callee.helper) return { value: helperResult(file, callee.helper, values) };
    return callee.mayReturn() ? (this.descend(callee, values) ?? { value: UNKNOWN }) : { value: undefined };
  }

  system(state: State): Return {
    const { image, convention } = this.body;
    // `clone` and `vfork` return on another stack, or twice.
    if (this.mode.isProof) this.evaluator.forget(state);
    const number = constantOf(state.registers[convention.systemCall]!.number, 4);
    const name =
      image.file.format === "elf" ? GATE_FACTS.systemCalls[image.file.architecture]?.[`${number}`] : undefined;
    this.clobber(state, []);
    return name === undefined ? { value: UNKNOWN } : this.check(state, listed(name), []);
  }

  private check(state: State, { name = "", check }: Pick<Callee, "name" | "check">, values: Value[]): Return {
    const { file } = this.body.image;
    const source = check && this.mode.failing.includes(check.kind) ? sourceOf(file, name, check, values) : undefined;
    if (!check || !source) return { value: UNKNOWN };
    for (const { argument, offset, value } of check.writes) {
      const to = operate(file, "add", values[argument] ?? UNKNOWN, constant(offset), file.wordSize);
      this.evaluator.store(state, to, 4, { ...FAILURES[value], source });
    }
    return { value: check.gives ? { ...FAILURES[check.gives], source } : UNKNOWN, source };
  }

  /** A proof trusts the callee to keep only the stack pointer, the frame pointer and the caller's own slots. */
  private clobber(state: State, values: Value[]): void {
    const { stack, frame, preserved, mayPop, pushed } = this.body.convention;
    const top = frameOffset(state.registers[stack]!) ?? -Infinity;
    const given = values.map(frameOffset);
    state.slots.keep((at) => at >= top && !given.includes(at));
    forgetEscaped(state);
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

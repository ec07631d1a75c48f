/**
 * Runs a function on what is known of its values, until nothing changes. A branch is followed both ways unless its
 * condition is decided, so what the run does not reach cannot happen on the mode's terms.
 *
 * A proof also starts, knowing nothing, wherever control could arrive unseen: at landing pads, at labels whose address
 * is held and at code that nothing leads to. It gives up at a jump whose targets it cannot list.
 */
import type { Body } from "./body.ts";
import type { Callee } from "./callees.ts";
import { Calls, type Outside, type Return, STACK_ARGUMENTS } from "./calls.ts";
import { casesOf } from "./constants.ts";
import { Evaluator } from "./evaluate.ts";
import { Findings, type GlobalReader } from "./findings.ts";
import { type Control, type Instruction, opposite } from "./ir.ts";
import { isLent } from "./lending.ts";
import type { Mode } from "./mode.ts";
import { addressOf } from "./places.ts";
import { SecondReturns } from "./second-returns.ts";
import { Cells, State } from "./state.ts";
import { argumentOrigin, frameOffset, inFrame, joinValues, type Source, UNKNOWN, type Value } from "./values.ts";

/** How often each instruction may be run, on average, and how often the whole may start again. */
const MAX_VISITS = 48;
const MAX_PASSES = 12;

export interface Surroundings extends Outside {
  calleeOf(target: Value): Callee;
  readGlobal: GlobalReader;
}

/** One call of the function, in place of all the ways into it. */
export interface Activation {
  address: number;
  values: Value[];
}

export function run(body: Body, mode: Mode, surroundings: Surroundings, activation?: Activation): Findings {
  const secondReturns = new SecondReturns();
  for (let pass = 1; ; pass++) {
    const leaders = body.leaders.size;
    const findings = new Pass(body, mode, surroundings, secondReturns).run(activation);
    const isSettled = !secondReturns.takeNews() && body.leaders.size === leaders;
    findings.isComplete &&= isSettled || pass < MAX_PASSES;
    if (isSettled || !findings.isComplete) return findings;
  }
}

class Pass {
  private readonly findings = new Findings();
  private readonly states = new Map<number, State>();
  private readonly waiting = new Set<number>();
  private readonly evaluator: Evaluator;
  private readonly calls: Calls;
  private work: number;
  private keepsReturnAddress = true;

  constructor(
    private readonly body: Body,
    private readonly mode: Mode,
    private readonly surroundings: Surroundings,
    private readonly secondReturns: SecondReturns,
  ) {
    const { findings } = this;
    this.evaluator = new Evaluator(body.image, body.convention, mode, {
      reads(address, size) {
        findings.used.add(address);
        return surroundings.readGlobal(address, size);
      },
      writes(site, address, size, value) {
        findings.used.add(address);
        findings.writes.set(site, { address, size, value });
      },
      writesSlot: (offset, size, value) => {
        if (offset < body.convention.pushed && offset + size > 0) this.keepsReturnAddress = false;
        if (mode.isProof) secondReturns.noteWrite(offset, size, value);
        else if (isLent(offset)) findings.lentWrites.set(offset, Math.max(size, findings.lentWrites.get(offset) ?? 0));
      },
      gives: (value, size) => {
        this.give(value);
        if (size && value.meaning?.is === "within") findings.indexed.push({ ...value.meaning, size });
      },
    });
    this.calls = new Calls(body, mode, this.evaluator, surroundings);
    this.work = body.instructions.size * MAX_VISITS;
  }

  run(activation: Activation | undefined): Findings {
    const { body, mode, findings } = this;
    const { pads, guarded, labels } = body;
    for (const address of activation ? [activation.address] : body.entrances) this.enter(address, activation?.values);
    const strayPads = mode.throws ? [...pads].filter((address) => !guarded.some(({ pad }) => pad === address)) : [];
    for (const address of mode.isProof ? [...pads, ...labels] : strayPads) this.flow(address, unknownState());
    this.settle();
    for (const orphan of mode.isProof ? body.orphans : []) {
      if (findings.reached.has(orphan)) continue;
      this.flow(orphan, unknownState());
      this.settle();
    }
    // To return a second time, with another result, a function must have put its stack pointer away.
    if (mode.isProof && this.secondReturns.escapes) findings.result = UNKNOWN;
    return findings;
  }

  private enter(address: number, values: Value[] | undefined): void {
    const { continuations, convention } = this.body;
    const { stack, pushed, arguments: registers } = convention;
    const state = this.mode.isProof && !values && continuations.has(address) ? unknownState() : new State();
    state.registers[stack] = inFrame(0);
    const unknowns = (): Value[] =>
      Array.from({ length: registers.length || STACK_ARGUMENTS }, (_, rank) =>
        this.evaluator.withOrigin(UNKNOWN, argumentOrigin(address, rank), this.body.image.file.wordSize),
      );
    for (const [rank, value] of (values ?? (this.mode.isProof ? [] : unknowns())).entries()) {
      if (registers.length > 0) state.registers[registers[rank]!] = value;
      else state.slots.set(pushed * (rank + 1), { size: 4, value });
    }
    this.flow(address, state);
  }

  /** In the order of their addresses, which is nearly that in which they run. */
  private settle(): void {
    while (this.waiting.size > 0 && this.findings.isComplete) {
      for (const leader of [...this.body.leaders].sort((a, b) => a - b))
        if (this.waiting.delete(leader)) this.walk(leader, this.states.get(leader)!.copy());
    }
  }

  /** Takes the state over. */
  private flow(address: number, state: State): void {
    const known = this.states.get(address);
    if (!known) this.states.set(address, state);
    if (!known || known.join(state)) this.waiting.add(address);
    this.body.leaders.add(address);
  }

  private walk(leader: number, state: State): void {
    const { body, findings } = this;
    for (let instruction = body.instructions.get(leader); instruction && findings.isComplete; ) {
      findings.isComplete = this.work-- > 0;
      findings.reached.add(instruction.address);
      this.evaluator.execute(state, instruction);
      const { control, next }: Instruction = instruction;
      if (state.escaped !== Infinity && this.mode.isProof) this.secondReturns.noteEscape(state);
      const following: Instruction | undefined =
        control || body.leaders.has(next) ? undefined : body.instructions.get(next);
      if (control) this.transfer(instruction, control, state);
      else if (!following) this.goOn(next, state);
      instruction = following;
    }
  }

  private goOn(next: number, state: State): void {
    if (this.body.instructions.has(next)) this.flow(next, state);
    else this.leave(UNKNOWN);
  }

  private transfer(instruction: Instruction, control: Control, state: State): void {
    const { address: site, next } = instruction;
    const { findings, evaluator } = this;
    const { result } = this.body.convention;
    findings.refusals.delete(site);
    if ("to" in control && control.to.is !== "address" && !this.mode.isProof) {
      const target = addressOf(this.body.image.file, evaluator.value(state, control.to));
      if (target !== undefined) findings.pointedTo.add(target);
    }
    if (control.goes === "halt") findings.traps = true;
    else if (control.goes === "return") this.leave(state.registers[result]!, state);
    else if (control.goes === "jump") this.branch(instruction, control, state);
    else {
      const returned =
        control.goes === "call" ? this.call(site, evaluator.value(state, control.to), state) : this.calls.system(state);
      if (returned.source) findings.sources.set(site, returned.source);
      if (!returned.value) findings.refusals.set(site, { site, to: [next], source: returned.source });
      else {
        state.registers[result] = returned.value;
        // A compiler ends a function only with a call that does not return.
        if (this.mode.isProof || this.body.instructions.has(next)) this.goOn(next, state);
      }
    }
  }

  private branch({ address: site, next }: Instruction, { to, when }: Extract<Control, { goes: "jump" }>, state: State) {
    const target = this.evaluator.value(state, to);
    if (!when) {
      const taken = this.jump(site, target, state);
      const others = to.is === "address" || taken.length === 0 ? [] : [...this.body.tabled.difference(new Set(taken))];
      if (others.length > 0) this.findings.refusals.set(site, { site, to: others, source: target.source });
      return;
    }
    const flags = this.evaluator.flagsFor(state, when);
    const refuse = (address: number, source: Source | undefined): unknown =>
      this.findings.refusals.set(site, { site, to: [address], source });
    for (const isTaken of [true, false]) {
      const states = flags.states & (isTaken ? when.holds : opposite(when.holds));
      if (states === 0) {
        refuse(isTaken ? addressOf(this.body.image.file, target)! : next, flags.source);
        continue;
      }
      const arm = isTaken ? state.copy() : state;
      arm.learn(flags, states);
      if (!when.of) arm.flags = { ...flags, states };
      if (isTaken) this.jump(site, target, arm);
      else this.goOn(next, arm);
    }
  }

  /** Gives its targets inside the body. */
  private jump(site: number, target: Value, state: State): number[] {
    const { body, mode, findings } = this;
    const { meaning } = target;
    const address = addressOf(body.image.file, target);
    const cases = meaning?.is === "entry" ? casesOf(body.image, meaning, mode.isProof) : undefined;
    const inside = (cases ?? (address === undefined ? [] : [address])).filter((each) => body.instructions.has(each));
    for (const each of new Set(inside)) {
      this.flow(each, state.copy());
    }
    if (inside.length > 0) {
      if (mode.isProof && inside.length < (cases?.length ?? 0)) this.leave(UNKNOWN);
      return inside;
    }
    if (address === undefined && meaning?.is !== "import") {
      // With its frame gone, a function that jumps through a pointer is making a call.
      const isCall = !mode.isProof && frameOffset(state.registers[body.convention.stack]!) === 0;
      findings.isComplete &&= isCall;
      for (const label of [...body.labels, ...body.tabled]) this.flow(label, state.copy());
    }
    const { value, source } = this.call(site, target, state, true);
    if (source) findings.sources.set(site, source);
    if (value) this.leave(value, state);
    return [];
  }

  private call(site: number, target: Value, state: State, isJump = false): Return {
    const { body, mode, findings } = this;
    const callee = this.surroundings.calleeOf(target);
    const values = this.calls.argumentsOf(state, isJump);
    if (!callee.code && !callee.isImport) findings.computed.set(site, target);
    if (!callee.check) for (const value of values) this.give(value);
    if (!mode.isProof) findings.calls.set(site, { callee, values });
    const returned = this.calls.call(state, callee, values);
    if (mode.isProof && callee.mayReturnTwice) this.secondReturns.apply(state);
    for (const pad of mode.throws && !mode.isProof ? body.padsAt(site) : [])
      if (body.instructions.has(pad)) this.flow(pad, state.copy());
    return returned;
  }

  private give(value: Value): void {
    const address = value.meaning?.is === "within" ? value.meaning.base : addressOf(this.body.image.file, value);
    if (address !== undefined) this.findings.given.add(address);
  }

  /** A proof believes a result only if the function goes back to where it was called from. */
  private leave(value: Value, state?: State): void {
    const { findings, body } = this;
    const goesBack = state && this.keepsReturnAddress && frameOffset(state.registers[body.convention.stack]!) === 0;
    const meaning = value.meaning?.is === "address" || value.meaning?.is === "hash" ? value.meaning : undefined;
    const result = this.mode.isProof && !goesBack ? UNKNOWN : { number: value.number, meaning };
    findings.result = findings.result ? joinValues(findings.result, result) : result;
    const left = state?.slots.copy() ?? new Cells();
    left.keep(isLent);
    if (findings.left) findings.left.join(left);
    else findings.left = left;
    // A register that served to reach a variable may still point there when nothing is returned.
    if (!findings.used.has(addressOf(body.image.file, value) ?? 0)) this.give(value);
  }
}

function unknownState(): State {
  const state = new State();
  state.escaped = -Infinity;
  return state;
}

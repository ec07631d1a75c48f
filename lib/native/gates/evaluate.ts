/**
 * Applies one instruction's effects to a state.
 *
 * A slot of the stack is followed only while no other code can know where it is. In a proof, one address of the
 * frame in another register or in memory ends that for the whole frame, since nothing tells where a variable ends.
 */
import { Fill } from "../elf/relocations.ts";
import { ALONE } from "../layout/data-map.ts";
import type { Image } from "../references/image.ts";
import { constantAt } from "./constants.ts";
import { compare, type Flags, joinFlags, UNKNOWN_FLAGS } from "./flags.ts";
import type { Comparison, Condition, Convention, Effect, Expression, Instruction, Size } from "./ir.ts";
import type { Mode } from "./mode.ts";
import { ANY, constantOf, extended, nonZero } from "./numbers.ts";
import { pairOf, possibleStates } from "./orders.ts";
import { addressOf, atAddress, extend, operate } from "./places.ts";
import type { State } from "./state.ts";
import { constant, frameOffset, joinValues, UNKNOWN, type Value } from "./values.ts";

/** What a run wants to hear of, and may know better. */
export interface Watcher {
  /** A writable variable is read. */
  reads(address: number, size: Size): Value | undefined;
  writes(site: number, address: number, size: number, value: Value): void;
  writesSlot(offset: number, size: number, value: Value): void;
  /** The value is passed on to code or memory that is not followed. */
  gives(value: Value, storedSize?: number): void;
}

/** Origins are numbered by instruction, and then by register or by effect. */
const ORIGINS_PER_SITE = 64;
const FIRST_EFFECT = 40;

export class Evaluator {
  private site = 0;
  private effect = 0;

  constructor(
    private readonly image: Image,
    private readonly convention: Convention,
    private readonly mode: Mode,
    private readonly watcher: Watcher,
  ) {}

  execute(state: State, { address, effects }: Instruction): void {
    this.site = address;
    this.effect = 0;
    for (const effect of effects) {
      this.apply(state, effect);
      this.effect++;
    }
  }

  flagsFor(state: State, { of }: Condition): Flags {
    return of ? this.compare(state, of) : state.flags;
  }

  value(state: State, expression: Expression): Value {
    const { file } = this.image;
    switch (expression.is) {
      case "number":
        return constant(expression.value);
      case "address":
        return atAddress(file, expression.value);
      case "register": {
        const { index } = expression;
        state.registers[index] = this.identified(state.registers[index]!, index, 8);
        return state.registers[index];
      }
      case "load":
        return this.load(state, this.value(state, expression.from), expression.size);
      case "extension": {
        const of = this.value(state, expression.of);
        return derived(state, extend(file, of, expression.size, expression.signed), of);
      }
      case "operation": {
        const [left, right] = [this.value(state, expression.left), this.value(state, expression.right)];
        return derived(state, operate(file, expression.operator, left, right, expression.size), left, right);
      }
      case "choice": {
        const { states, source } = this.flagsFor(state, expression.when);
        const [yes, no] = [this.value(state, expression.yes), this.value(state, expression.no)];
        const holds = states & expression.when.holds;
        if (holds !== 0 && holds !== states) return derived(state, joinValues(yes, no), yes, no);
        const chosen = holds ? yes : no;
        return source ? { ...chosen, source } : chosen;
      }
      case "unknown":
        return derived(state, UNKNOWN, ...expression.of.map((each) => this.value(state, each)));
    }
  }

  store(state: State, to: Value, size: number, value: Value): void {
    state.release(value);
    this.watcher.gives(value);
    const kept = frameOffset(value);
    // Where arguments go on the stack, an address that is put there is only being passed.
    const isPassed = this.convention.arguments.length === 0 && frameOffset(to) !== undefined;
    if (kept !== undefined && !isPassed && !this.mode.isProof && !state.stored.has(kept))
      state.stored = new Set(state.stored).add(kept);
    const offset = frameOffset(to);
    const address = addressOf(this.image.file, to);
    if (offset !== undefined) {
      state.slots.erase(offset, size);
      if (isSize(size) && this.follows(state, offset, size)) state.slots.set(offset, { size, value });
      this.watcher.writesSlot(offset, size, value);
    } else if (address !== undefined) {
      state.globals.erase(address, size);
      if (isSize(size) && value.source) state.globals.set(address, { size, value: { ...value, origin: undefined } });
      this.watcher.writes(this.site, address, size, value);
    } else {
      this.watcher.gives(to, size);
      forgetEscaped(state, size === 1 && !this.mode.isProof);
    }
  }

  private apply(state: State, effect: Effect): void {
    const { stack, frame } = this.convention;
    switch (effect.does) {
      case "set": {
        const value = this.value(state, effect.value);
        if (effect.index !== stack && effect.index !== frame) state.release(value);
        state.registers[effect.index] = value;
        return;
      }
      case "store":
        this.store(state, this.value(state, effect.to), effect.size, this.value(state, effect.value));
        return;
      case "compare": {
        const flags = this.compare(state, effect.comparison, effect.loose);
        const { states, source } = state.flags;
        const holds = effect.only ? states & effect.only.when.holds : states;
        const otherwise = { states: 1 << (effect.only?.otherwise ?? 0), source };
        state.flags = holds === states ? flags : holds === 0 ? otherwise : joinFlags(otherwise, flags);
        return;
      }
      case "forget-flags":
        state.flags = UNKNOWN_FLAGS;
        return;
      case "forget":
        this.forget(state);
    }
  }

  forget(state: State): void {
    const { stack, frame } = this.convention;
    state.flags = UNKNOWN_FLAGS;
    if (this.mode.isProof) state.escaped = -Infinity;
    state.forgetRegisters(this.mode.isProof ? [] : [stack, frame]);
    forgetEscaped(state);
  }

  private compare(state: State, { how, left, right, size }: Comparison, loose = 0): Flags {
    const [a, b] = [this.value(state, left), this.value(state, right)];
    // A weak symbol's address may be null after all, so no proof rests on this.
    const plain = (value: Value): Value =>
      value.meaning?.is === "address" && !this.mode.isProof ? { ...value, number: nonZero(size) } : value;
    if (!this.mode.isProof && a.meaning?.is === "address" && b.meaning?.is === "address")
      return compare(how, constant(a.meaning.address), constant(b.meaning.address), size, loose);
    const flags = compare(how, plain(a), plain(b), size, loose);
    const pair = flags.subject || loose ? undefined : pairOf(how, a, b, size);
    return pair ? { ...flags, pair, states: flags.states & possibleStates(state.orders, pair) || flags.states } : flags;
  }

  private load(state: State, from: Value, size: Size): Value {
    const { image, mode } = this;
    const { meaning } = from;
    const anything = { number: extended(ANY, size) };
    if (meaning?.is === "frame") return this.loadSlot(state, meaning.offset, size) ?? anything;
    if (meaning?.is === "within")
      return { ...anything, meaning: { ...meaning, is: "entry", size, signed: false, shift: 0, plus: 0 } };
    const address = addressOf(image.file, from);
    if (address === undefined) return anything;
    const { data, file } = image;
    const slot = size === file.wordSize ? data.slotAt(address) : -1;
    if (slot >= 0 && data.holders[slot] === ALONE) {
      const isOwn = !mode.isProof && data.symbols[slot] === 0 && data.fills[slot] !== Fill.resolved;
      return isOwn ? atAddress(file, data.values[slot]!) : { number: ANY, meaning: { is: "import", slot } };
    }
    const fixed = constantAt(image, address, size, mode.isProof);
    if (fixed !== undefined) return { ...constant(fixed), source: from.source };
    const cell = state.globals.get(address);
    const known = this.watcher.reads(address, size);
    if (cell?.size === size) return extend(file, cell.value, size);
    if (!known) return anything;
    const value = this.identified(known, FIRST_EFFECT + this.effect, size);
    state.globals.erase(address, size);
    state.globals.set(address, { size, value });
    return value;
  }

  private loadSlot(state: State, offset: number, size: Size): Value | undefined {
    if (!this.follows(state, offset, size)) return undefined;
    let cell = state.slots.get(offset);
    // What is read a byte at a time was text, and no number that `forgetEscaped` could spare.
    const wasText = cell && cell.size > size && offset >= state.escaped && !cell.value.source;
    if (!cell || cell.size < size || wasText) {
      state.slots.erase(offset, size);
      cell = { size, value: UNKNOWN };
    }
    const value = this.identified(cell.value, FIRST_EFFECT + this.effect, cell.size);
    state.slots.set(offset, { size: cell.size, value });
    return extend(this.image.file, value, size);
  }

  /** What lies above the entry's stack pointer is the caller's, who may have given its address away. */
  private follows({ escaped }: State, offset: number, size: number): boolean {
    return !this.mode.isProof || (escaped === Infinity && offset + size <= 0);
  }

  /**
   * Gives a value an origin when it is first read. In a loop no older value can still have that origin, since the
   * first arrival at this instruction had none, and a state keeps only what holds on every arrival.
   */
  private identified(value: Value, place: number, size: Size): Value {
    if (value.origin || value.meaning?.is === "frame" || constantOf(value.number) !== undefined) return value;
    return this.withOrigin(value, this.site * ORIGINS_PER_SITE + place, size);
  }

  withOrigin(value: Value, id: number, size: Size): Value {
    const { forced } = this.mode;
    return forced?.origin === id ? atAddress(this.image.file, forced.address) : { ...value, origin: { id, size } };
  }
}

const isSize = (size: number): size is Size => size === 1 || size === 2 || size === 4 || size === 8;

/** An address in the frame that a result is made from, and no longer shows, has escaped. */
function derived(state: State, result: Value, ...operands: Value[]): Value {
  if (result.meaning?.is !== "frame") for (const operand of operands) state.release(operand);
  return result;
}

/**
 * Other code has run, or memory was written through a pointer. Unless its own address is in memory, a check's answer is
 * taken to stay where it was put, and so is any `int` if only text was written.
 */
export function forgetEscaped({ escaped, stored, slots }: State, isText = false): void {
  if (escaped === Infinity) return;
  slots.keep((at, { size, value }) => at < escaped || (!stored.has(at) && (!!value.source || (isText && size === 4))));
}

/** What is known at one point of a function: its registers, its flags and some words of memory. */
import { type Flags, joinFlags, UNKNOWN_FLAGS } from "./flags.ts";
import { type FlagStates, REGISTER_COUNT, type Size } from "./ir.ts";
import { confined, MASKS, type Span } from "./numbers.ts";
import { joinOrders, narrowOrders, type Orders } from "./orders.ts";
import { frameOffset, joinValues, UNKNOWN, type Value } from "./values.ts";

/** Only the `size` low bytes of the value are there. */
export interface Cell {
  size: Size;
  value: Value;
}

/** By the place of their first byte. No two overlap. */
export class Cells extends Map<number, Cell> {
  copy(): Cells {
    const copy = new Cells();
    if (this.size > 0) for (const [at, cell] of this) copy.set(at, cell);
    return copy;
  }

  /** Forgets those that overlap `size` bytes at `start`. */
  erase(start: number, size: number): void {
    this.keep((at, cell) => at >= start + size || at + cell.size <= start);
  }

  keep(wanted: (at: number, cell: Cell) => boolean): void {
    for (const [at, cell] of this) if (!wanted(at, cell)) this.delete(at);
  }

  /** Whether anything was lost. */
  join(other: Cells): boolean {
    let isChanged = false;
    for (const [at, { size, value }] of this) {
      const cell = other.get(at);
      const joined = cell?.size === size ? joinValues(value, cell.value) : undefined;
      if (joined === value) continue;
      if (joined) this.set(at, { size, value: joined });
      else this.delete(at);
      isChanged = true;
    }
    return isChanged;
  }
}

export class State {
  constructor(
    readonly registers: Value[] = new Array<Value>(REGISTER_COUNT).fill(UNKNOWN),
    public flags: Flags = UNKNOWN_FLAGS,
    /** By offset in the frame. */
    readonly slots = new Cells(),
    /** By address: what a check's answer was just written to. */
    readonly globals = new Cells(),
    /** The lowest offset in the frame whose address other code may hold. */
    public escaped = Infinity,
    /** The offsets whose addresses were put in memory. */
    public stored: ReadonlySet<number> = new Set(),
    public orders: Orders = new Map(),
  ) {}

  copy(): State {
    const { registers, flags, slots, globals, escaped, stored, orders } = this;
    return new State(registers.slice(), flags, slots.copy(), globals.copy(), escaped, stored, orders);
  }

  /** Notes that the value, if it is an address in the frame, is no longer followed. */
  release(value: Value): void {
    this.escaped = Math.min(this.escaped, frameOffset(value) ?? Infinity);
  }

  forgetRegisters(kept: readonly number[]): void {
    for (let index = 0; index < REGISTER_COUNT; index++) if (!kept.includes(index)) this.registers[index] = UNKNOWN;
  }

  /** Keeps what also holds in `other`. Whether anything was lost. */
  join(other: State): boolean {
    const { registers, flags, escaped, orders } = this;
    let isChanged = other.stored !== this.stored && !other.stored.isSubsetOf(this.stored);
    if (isChanged) this.stored = this.stored.union(other.stored);
    this.escaped = Math.min(escaped, other.escaped);
    for (let index = 0; index < REGISTER_COUNT; index++) {
      const own = registers[index]!;
      const theirs = other.registers[index]!;
      if (own === theirs) continue;
      const joined = joinValues(own, theirs);
      if (!joined.meaning) for (const value of [own, theirs]) this.release(value);
      registers[index] = joined;
      isChanged ||= joined !== own;
    }
    this.flags = joinFlags(flags, other.flags);
    this.orders = joinOrders(orders, other.orders);
    const lost = [this.slots.join(other.slots), this.globals.join(other.globals), this.orders !== orders];
    return isChanged || lost.includes(true) || this.flags !== flags || this.escaped !== escaped;
  }

  /** Narrows every copy of what was compared, given that the comparison ended in one of `states`. */
  learn({ subject, pair }: Flags, states: FlagStates): void {
    if (pair) this.orders = narrowOrders(this.orders, pair, states);
    if (!subject) return;
    const spans = subject.parts.flatMap((part): Span[] => (part.states & states ? [part.span] : []));
    const narrowed = (value: Value): Value => {
      const size = Math.min(subject.size, subject.origin.size, value.origin!.size) as Size;
      const fits = spans.every(([, high]) => high <= MASKS[size]);
      return fits ? { ...value, number: confined(value.number, size, spans) } : value;
    };
    const { registers, slots, globals } = this;
    const { id } = subject.origin;
    for (let index = 0; index < REGISTER_COUNT; index++)
      if (registers[index]!.origin?.id === id) registers[index] = narrowed(registers[index]!);
    for (const cells of [slots, globals]) {
      for (const [at, { size, value }] of cells)
        if (value.origin?.id === id) cells.set(at, { size, value: narrowed(value) });
    }
  }
}

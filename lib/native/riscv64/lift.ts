/** Lifts RV64GC. Of other extensions' arithmetic it says only what they overwrite; anything else forgets the state. */
import type { Binary } from "../binary.ts";
import { BitFields } from "../gates/bit-fields.ts";
import * as ir from "../gates/ir.ts";
import { type Effect, type Expression, FORGET, type Size } from "../gates/ir.ts";

const [RA, SP, T0] = [1, 2, 5];
const CONVENTION: ir.Convention = {
  arguments: [10, 11, 12, 13, 14, 15, 16, 17],
  result: 10,
  stack: SP,
  frame: 8,
  preserved: [8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27],
  pushed: 0,
  mayPop: false,
  systemCall: 17,
};

type Lifted = Effect[] | ir.Control | undefined;

const { zero, carry, less } = ir.States;
const OPERATORS = ["add", "shl", less, carry, "xor", "shr", "or", "and"] as const;
const BRANCHES = [zero, undefined, less, carry];

const read = (index: number): Expression => (index === 0 ? ir.number(0) : ir.register(index));
const write = (index: number, value: Expression): Effect[] => [ir.set(index === 0 ? ir.SCRATCH : index, value)];
const plus = (index: number, distance: number): Expression => ir.operation("add", read(index), ir.number(distance));
const narrow = (value: Expression): Expression => ir.extension(value, 4, true);

export function riscv64Lifter(file: Binary): ir.Lifter {
  return {
    convention: CONVENTION,
    lift(address, end) {
      const offset = file.offsetOf(address, end - address, "code");
      const isShort = (file.u8(offset) & 3) !== 3;
      const next = address + (isShort ? 2 : 4);
      if (next > end || (file.u8(offset) & 0x1f) === 0x1f) return undefined;
      const x = new BitFields(isShort ? file.u16(offset) : file.u32(offset), address);
      const lifted = (isShort ? liftCompressed(x) : liftFull(x)) ?? [FORGET];
      if (Array.isArray(lifted)) return { address, next, effects: lifted };
      // A call that links another register than `ra` is to code that saves registers, and moves the stack.
      const isMillicode = !isShort && lifted.goes === "call" && x.field(7, 5) !== RA;
      return { address, next, effects: isMillicode ? [FORGET] : [], control: lifted };
    },
  };
}

/** The number whose bits, from the highest, are in these places of the instruction. */
function gather(x: BitFields, signed: boolean, zeros: number, ...places: number[]): number {
  const bits = places.reduce((value, place) => value * 2 + x.field(place, 1), 0);
  return (bits - (signed && x.bit(places[0]!) ? 2 ** places.length : 0)) * 2 ** zeros;
}

const down = (from: number, to: number): number[] => Array.from({ length: from - to + 1 }, (_, rank) => from - rank);

function branch(to: number, holds: ir.FlagStates, isNegated: boolean, left: number, right: number): ir.Control {
  const of = ir.comparison("sub", read(left), 8, read(right));
  return { goes: "jump", to: ir.address(to), when: { holds: isNegated ? ir.opposite(holds) : holds, of } };
}

function transfer(link: number, base: number, distance: number): ir.Control {
  if (link === 0 && distance === 0 && (base === RA || base === T0)) return { goes: "return" };
  return { goes: link === 0 ? "jump" : "call", to: plus(base, distance) };
}

function loadInto(index: number, from: Expression, size: Size, signed = true): Effect[] {
  return write(index, ir.extension(ir.load(from, size), size, signed));
}

function calculation(kind: number, isAlternate: boolean, left: Expression, right: Expression, size: Size): Expression {
  const operator = OPERATORS[kind]!;
  if (typeof operator === "number") return ir.choice({ holds: operator, of: ir.comparison("sub", left, 8, right) });
  const isShift = operator === "shl" || operator === "shr";
  const amount = isShift ? ir.operation("and", right, ir.number(size * 8 - 1)) : right;
  const result = ir.operation(!isAlternate ? operator : isShift ? "sar" : "sub", left, amount, size);
  return size === 4 ? narrow(result) : result;
}

function liftFull(x: BitFields): Lifted {
  const [into, kind, first, second] = [x.field(7, 5), x.field(12, 3), x.field(15, 5), x.field(20, 5)];
  const immediate = x.signed(20, 12);
  const stored = (): Expression => plus(first, (x.signed(25, 7) << 5) | into);
  const size = x.bit(3) ? 4 : 8;
  const other = (): Effect[] => write(into, ir.unknown(read(first), read(second)));
  switch (x.field(0, 7)) {
    case 0x37:
      return write(into, ir.number(x.signed(12, 20) * 4096));
    case 0x17:
      return write(into, ir.address(x.address + x.signed(12, 20) * 4096));
    case 0x6f: {
      const to = ir.address(x.address + gather(x, true, 1, 31, ...down(19, 12), 20, ...down(30, 21)));
      return { goes: into === 0 ? "jump" : "call", to };
    }
    case 0x67:
      return transfer(into, first, immediate);
    case 0x63: {
      const holds = BRANCHES[kind >> 1];
      const to = x.address + gather(x, true, 1, 31, 7, ...down(30, 25), ...down(11, 8));
      return holds === undefined ? undefined : branch(to, holds, x.bit(12), first, second);
    }
    case 0x03:
      return loadInto(into, plus(first, immediate), (1 << (kind & 3)) as Size, kind < 4);
    case 0x23:
      return [ir.store(stored(), 1 << kind, read(second))];
    case 0x13:
    case 0x1b: {
      const isShift = (kind & 3) === 1;
      const isBase = isShift ? x.is(kind === 1 ? 0xfc000000 : 0xbc000000, 0) : size === 8 || kind === 0;
      if (!isBase) return write(into, ir.unknown(read(first)));
      return write(into, calculation(kind, isShift && x.bit(30), read(first), ir.number(immediate), size));
    }
    case 0x33:
    case 0x3b: {
      const group = x.field(25, 7);
      const product = ir.operation("mul", read(first), read(second), size);
      if (group === 1 && kind === 0) return write(into, size === 4 ? narrow(product) : product);
      const isBase = group === 0 || (group === 0x20 && (kind === 0 || kind === 5));
      return isBase ? write(into, calculation(kind, group !== 0, read(first), read(second), size)) : other();
    }
    case 0x2f:
      return x.field(27, 5) === 5 ? undefined : [ir.store(read(first), 8, ir.unknown(read(second))), ...other()];
    case 0x07:
      return kind >= 1 && kind <= 4 ? [] : undefined;
    case 0x27:
      return kind >= 1 && kind <= 4 ? [ir.store(stored(), 1 << kind)] : undefined;
    case 0x0f:
      return kind < 2 ? [] : undefined;
    case 0x43:
    case 0x47:
    case 0x4b:
    case 0x4f:
      return [];
    case 0x53:
      // Comparisons, conversions and moves are the operations from 0x14 up.
      if (x.field(27, 5) < 0x14) return [];
      return x.bit(28) ? write(0, ir.unknown(read(first))) : write(into, ir.unknown());
    case 0x73:
      return x.is(-1, 0x73) ? { goes: "kernel" } : kind === 0 ? undefined : other();
  }
  return undefined;
}

function liftCompressed(x: BitFields): Lifted {
  const [whole, second] = [x.field(7, 5), x.field(2, 5)];
  const [upper, lower] = [8 + x.field(7, 3), 8 + x.field(2, 3)];
  const small = gather(x, true, 0, 12, ...down(6, 2));
  const word = (): Expression => plus(upper, gather(x, false, 2, 5, 12, 11, 10, 6));
  const double = (): Expression => plus(upper, gather(x, false, 3, 6, 5, 12, 11, 10));
  const stacked = (): Expression => plus(SP, gather(x, false, 3, 9, 8, 7, 12, 11, 10));
  // In octal, the quadrant and then the function.
  switch (x.field(0, 2) * 8 + x.field(13, 3)) {
    case 0o00:
      return x.is(0xffff, 0)
        ? { goes: "halt" }
        : write(lower, plus(SP, gather(x, false, 2, 10, 9, 8, 7, 12, 11, 5, 6)));
    case 0o01:
    case 0o21:
      return [];
    case 0o02:
      return loadInto(lower, word(), 4);
    case 0o03:
      return loadInto(lower, double(), 8);
    case 0o05:
      return [ir.store(double(), 8)];
    case 0o06:
      return [ir.store(word(), 4, read(lower))];
    case 0o07:
      return [ir.store(double(), 8, read(lower))];
    case 0o10:
      return write(whole, plus(whole, small));
    case 0o11:
      return write(whole, calculation(0, false, read(whole), ir.number(small), 4));
    case 0o12:
      return write(whole, ir.number(small));
    case 0o13:
      if (whole === SP) return write(SP, plus(SP, gather(x, true, 4, 12, 4, 3, 5, 2, 6)));
      return small === 0 ? undefined : write(whole, ir.number(small * 4096));
    case 0o14: {
      const [form, kind] = [x.field(10, 2), x.field(5, 2)];
      if (form < 3) return write(upper, calculation(form === 2 ? 7 : 5, form === 1, read(upper), ir.number(small), 8));
      if (x.bit(12))
        return kind < 2 ? write(upper, calculation(0, kind === 0, read(upper), read(lower), 4)) : undefined;
      return write(upper, calculation([0, 4, 6, 7][kind]!, kind === 0, read(upper), read(lower), 8));
    }
    case 0o15:
      return { goes: "jump", to: ir.address(x.address + gather(x, true, 1, 12, 8, 10, 9, 6, 7, 2, 11, 5, 4, 3)) };
    case 0o16:
    case 0o17:
      return branch(x.address + gather(x, true, 1, 12, 6, 5, 2, 11, 10, 4, 3), zero, x.bit(13), upper, 0);
    case 0o20:
      return write(whole, calculation(1, false, read(whole), ir.number(small), 8));
    case 0o22:
      return loadInto(whole, plus(SP, gather(x, false, 2, 3, 2, 12, 6, 5, 4)), 4);
    case 0o23:
      return loadInto(whole, plus(SP, gather(x, false, 3, 4, 3, 2, 12, 6, 5)), 8);
    case 0o24:
      if (second !== 0) return write(whole, x.bit(12) ? ir.operation("add", read(whole), read(second)) : read(second));
      return whole === 0 ? undefined : transfer(x.bit(12) ? RA : 0, whole, 0);
    case 0o25:
      return [ir.store(stacked(), 8)];
    case 0o26:
      return [ir.store(plus(SP, gather(x, false, 2, 8, 7, 12, 11, 10, 9)), 4, read(second))];
    case 0o27:
      return [ir.store(stacked(), 8, read(second))];
  }
  return undefined;
}

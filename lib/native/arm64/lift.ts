/** Lifts A64: branches and integer arithmetic here, and memory beside. Anything else forgets the whole state. */
import type { Binary } from "../binary.ts";
import * as ir from "../gates/ir.ts";
import { type Effect, type Expression, FORGET, FORGET_FLAGS, type Size } from "../gates/ir.ts";
import { extendedRegister, Fields, read, readOrStack, write, writeOrStack } from "./lift-fields.ts";
import { liftMemory } from "./lift-memory.ts";

const CONVENTION: ir.Convention = {
  arguments: [0, 1, 2, 3, 4, 5, 6, 7],
  result: 0,
  stack: 31,
  frame: 29,
  preserved: [19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29],
  pushed: 0,
  mayPop: false,
  systemCall: 8,
};

const { zero, carry, negative, overflow, less } = ir.States;
/** By half the condition's code. */
const CONDITIONS = [zero, carry, negative, overflow, carry & ~zero, ir.opposite(less), ir.opposite(less | zero)];
const SHIFTS = ["shl", "shr", "sar", "ror"] as const;
const LOGIC = ["and", "or", "xor", "and"] as const;

function condition(code: number): ir.Condition {
  const states = CONDITIONS[code >> 1];
  return { holds: states === undefined ? ir.ALL_STATES : code & 1 ? ir.opposite(states) : states };
}

export function arm64Lifter(file: Binary): ir.Lifter {
  return {
    convention: CONVENTION,
    lift(address, end) {
      if (address + 4 > end) return undefined;
      const x = new Fields(file.u32(file.offsetOf(address, 4, "code")), address);
      const control = liftControl(x);
      return {
        address,
        next: address + 4,
        ...(control ? { effects: [], control } : { effects: liftPlain(x) ?? [FORGET] }),
      };
    },
  };
}

function liftControl(x: Fields): ir.Control | undefined {
  const near = (width: number): Expression => ir.address(x.address + x.signed(5, width) * 4);
  if (x.is(0x7c000000, 0x14000000))
    return { goes: x.bit(31) ? "call" : "jump", to: ir.address(x.address + x.signed(0, 26) * 4) };
  if (x.is(0xff000000, 0x54000000)) return { goes: "jump", to: near(19), when: condition(x.field(0, 4)) };
  if (x.is(0x7c000000, 0x34000000)) {
    const holds = x.bit(24) ? ir.opposite(zero) : zero;
    if (!x.bit(25))
      return { goes: "jump", to: near(19), when: { holds, of: ir.comparison("test", read(x.d), x.size) } };
    const place = (x.field(31, 1) << 5) | x.field(19, 5);
    if (place % 32 === 31) {
      const sign = {
        holds: x.bit(24) ? negative : ir.opposite(negative),
        of: ir.comparison("test", read(x.d), x.size),
      };
      return { goes: "jump", to: near(14), when: sign };
    }
    const bit = ir.operation("and", read(x.d), ir.number(1n << BigInt(place)));
    return { goes: "jump", to: near(14), when: { holds, of: ir.comparison("test", bit, 8) } };
  }
  if (x.is(0xfe000000, 0xd6000000)) {
    const kind = x.field(21, 3);
    return kind < 2 ? { goes: kind ? "call" : "jump", to: read(x.n) } : { goes: "return" };
  }
  if (x.is(0xffe0001f, 0xd4000001)) return { goes: "kernel" };
  // A handler for SIGTRAP may step over a `brk`, but only a CFI check's and `__builtin_trap`'s are taken to end.
  if (x.is(0xffff0000, 0) || (x.is(0xffe0001f, 0xd4200000) && x.field(5, 16) !== 0 && x.field(5, 16) !== 0xf000))
    return { goes: "halt" };
  return undefined;
}

function liftPlain(x: Fields): Effect[] | undefined {
  if (x.is(0x1c000000, 0x10000000)) return liftImmediate(x);
  if (x.is(0x0a000000, 0x08000000)) return liftMemory(x);
  if (x.is(0x0e000000, 0x0a000000)) return x.bit(28) ? liftSelecting(x) : liftRegisters(x);
  if (x.is(0x0e000000, 0x0e000000)) return liftVector(x);
  // `nop`, other hints, of which some sign or strip x17 or x30, and barriers.
  if (x.is(-1, 0xd503201f)) return [];
  if (x.is(0xfffff01f, 0xd503201f))
    return x.field(8, 4) === 1 ? [ir.set(17, ir.unknown())] : [ir.set(30, ir.unknown())];
  if (x.is(0xfffff01f, 0xd503301f)) return [];
  return x.is(0xfff00000, 0xd5300000) ? [write(x.d, ir.unknown())] : undefined;
}

/** `into` is where the result goes unless the flags are set, when 31 is the zero register. */
function addOrSubtract(x: Fields, left: Expression, right: Expression, into: typeof write): Effect[] {
  const result = ir.operation(x.bit(30) ? "sub" : "add", left, right, x.size);
  if (!x.bit(29)) return [into(x.d, result)];
  const comparison = ir.comparison(x.bit(30) ? "complement" : "add", left, x.size, right);
  return [{ does: "compare", comparison }, write(x.d, result)];
}

function logic(x: Fields, right: Expression, into: typeof write): Effect[] {
  const kind = x.field(29, 2);
  const result = ir.operation(LOGIC[kind]!, read(x.n), right, x.size);
  if (kind < 3) return [into(x.d, result)];
  return [{ does: "compare", comparison: ir.comparison("test", result, x.size) }, write(x.d, result)];
}

function liftImmediate(x: Fields): Effect[] | undefined {
  const { size } = x;
  switch (x.field(23, 3)) {
    case 0:
    case 1: {
      const distance = x.signed(5, 19) * 4 + x.field(29, 2);
      const page = x.address - (x.address % 4096);
      return [write(x.d, ir.address(x.bit(31) ? page + distance * 4096 : x.address + distance))];
    }
    case 2:
      return addOrSubtract(x, readOrStack(x.n), ir.number(x.field(10, 12) << (x.bit(22) ? 12 : 0)), writeOrStack);
    case 4: {
      const mask = bitMask(x);
      return mask === undefined ? undefined : logic(x, ir.number(mask), writeOrStack);
    }
    case 5: {
      const shift = BigInt(x.field(21, 2) * 16);
      const part = BigInt(x.field(5, 16)) << shift;
      if (x.field(29, 2) < 3) return [write(x.d, ir.extension(ir.number(x.bit(30) ? part : ~part), size))];
      const rest = ir.operation("and", read(x.d), ir.number(~(0xffffn << shift)));
      return [write(x.d, ir.operation("or", rest, ir.number(part), size))];
    }
    case 6:
      return [write(x.d, bitField(x, size))];
    case 7: {
      const rotated = ir.operation("ror", read(x.n), ir.number(x.field(10, 6)), size);
      return [write(x.d, x.n === x.m ? rotated : ir.unknown(read(x.n), read(x.m)))];
    }
  }
  return undefined;
}

/** A run of ones, rotated within an element that repeats. */
function bitMask(x: Fields): bigint | undefined {
  const element = 1 << (31 - Math.clz32((x.field(22, 1) << 6) | (x.field(10, 6) ^ 63)));
  if (element < 2) return undefined;
  const ones = (1n << BigInt((x.field(10, 6) % element) + 1)) - 1n;
  const rotation = BigInt(x.field(16, 6) % element);
  const pattern = BigInt.asUintN(element, (ones >> rotation) | (ones << (BigInt(element) - rotation)));
  return (pattern * ((1n << 64n) - 1n)) / ((1n << BigInt(element)) - 1n);
}

function bitField(x: Fields, size: Size): Expression {
  const [rotation, top, width] = [x.field(16, 6), x.field(10, 6), size * 8];
  if (x.field(29, 2) === 1 || top >= width) return ir.unknown(read(x.n), read(x.d));
  const signed = !x.bit(30);
  const bytes = (top + 1) / 8;
  const isWhole = bytes === 1 || bytes === 2 || bytes === 4 || bytes === 8;
  const spare = ir.number(63 - top);
  const low = isWhole
    ? ir.extension(read(x.n), bytes, signed)
    : ir.operation(signed ? "sar" : "shr", ir.operation("shl", read(x.n), spare), spare);
  if (top < rotation) return ir.operation("shl", low, ir.number(width - rotation), size);
  return ir.extension(ir.operation(signed ? "sar" : "shr", low, ir.number(rotation)), size);
}

function liftRegisters(x: Fields): Effect[] {
  if (x.bit(24) && x.bit(21)) {
    const right = extendedRegister(x.m, x.field(13, 3), x.field(10, 3));
    return addOrSubtract(x, readOrStack(x.n), right, writeOrStack);
  }
  const right = ir.operation(SHIFTS[x.field(22, 2)]!, read(x.m), ir.number(x.field(10, 6)), x.size);
  if (x.bit(24)) return addOrSubtract(x, read(x.n), right, write);
  return logic(x, x.bit(21) ? ir.operation("xor", right, ir.number(-1)) : right, write);
}

function liftSelecting(x: Fields): Effect[] {
  const [left, right, size] = [read(x.n), read(x.m), x.size];
  const when = condition(x.field(12, 4));
  if (x.is(0x3fe00410, 0x3a400000)) {
    const comparison = ir.comparison(x.bit(30) ? "complement" : "add", left, size, x.bit(11) ? ir.number(x.m) : right);
    return [{ does: "compare", comparison, only: { when, otherwise: x.field(0, 4) } }];
  }
  if (x.is(0x3fe00800, 0x1a800000)) {
    const inverted = x.bit(30) ? ir.operation("xor", right, ir.number(-1)) : right;
    const other = ir.operation("add", inverted, ir.number(x.field(10, 1)));
    return [write(x.d, ir.extension(ir.choice(when, left, other), size))];
  }
  if (x.is(0x7fe0f000, 0x1ac02000)) {
    const count = ir.operation("and", right, ir.number(size * 8 - 1));
    return [write(x.d, ir.operation(SHIFTS[x.field(10, 2)]!, left, count, size))];
  }
  if (x.is(0x7fe00000, 0x1b000000)) {
    const product = ir.operation("mul", left, right, size);
    return [write(x.d, ir.operation(x.bit(15) ? "sub" : "add", read(x.field(10, 5)), product, size))];
  }
  // What is left writes one register, or with bit 29 the flags too. Only the tagging instructions can write sp.
  if (x.is(0xffe0fc00, 0x9ac01000)) return [FORGET];
  const third = x.bit(24) ? [read(x.field(10, 5))] : [];
  return [write(x.d, ir.unknown(left, right, ...third)), ...(x.bit(29) ? [FORGET_FLAGS] : [])];
}

/** Only conversions and moves pass between the vector and the integer registers, and only comparisons set flags. */
function liftVector(x: Fields): Effect[] {
  const fromInteger = [ir.set(ir.SCRATCH, ir.unknown(read(x.n)))];
  if (x.is(0x5f000000, 0x1e000000)) {
    if (x.bit(21) && x.field(10, 6) !== 0) return x.field(10, 2) === 1 || x.field(10, 4) === 8 ? [FORGET_FLAGS] : [];
    const isToInteger = ![2, 3, 7].includes(x.field(16, 3));
    // `fjcvtzs` sets the flags too.
    return isToInteger ? [write(x.d, ir.unknown()), ...(x.field(16, 8) === 0x7e ? [FORGET_FLAGS] : [])] : fromInteger;
  }
  if (!x.is(0xbfe08400, 0x0e000400)) return [];
  const kind = x.field(11, 4);
  return kind === 5 || kind === 7 ? [write(x.d, ir.unknown())] : kind === 0 ? [] : fromInteger;
}

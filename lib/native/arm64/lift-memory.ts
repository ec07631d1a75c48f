/** Lifts A64's loads and stores. */

import type { Effect, Expression, Size } from "../gates/ir.ts";
import * as ir from "../gates/ir.ts";
import { extendedRegister, type Fields, read, readOrStack, write, writeOrStack } from "./lift-fields.ts";

/** Four vectors. */
const LARGEST_STORE = 64;

const plus = (base: Expression, distance: number): Expression => ir.operation("add", base, ir.number(distance));

export function liftMemory(x: Fields): Effect[] | undefined {
  const base = readOrStack(x.n);
  const isVector = x.bit(26);
  if (x.is(0x3b000000, 0x18000000)) {
    const kind = x.field(30, 2);
    if (isVector || kind === 3) return [];
    const value = ir.load(ir.address(x.address + x.signed(5, 19) * 4), kind === 1 ? 8 : 4);
    return [write(x.d, kind === 2 ? ir.extension(value, 4, true) : value)];
  }
  if (x.is(0x38000000, 0x28000000)) return liftPair(x, base, isVector);
  if (x.is(0x38000000, 0x38000000)) return liftSingle(x, base, isVector);
  if (x.is(0xbe000000, 0x0c000000)) {
    const moved = x.bit(23) ? [writeOrStack(x.n, ir.unknown(base))] : [];
    return [...(x.bit(22) ? [] : [ir.store(base, LARGEST_STORE)]), ...moved];
  }
  // Ordered accesses.
  if (x.is(0x3fa00000, 0x08800000)) return [access(x.d, base, 1 << x.field(30, 2), x.field(22, 1))];
  return undefined;
}

/** `kind` is 0 for a store, 1 for a load, and 2 or 3 for one that extends the sign to eight or four bytes. */
function access(index: number, at: Expression, size: number, kind: number): Effect {
  if (kind === 0) return ir.store(at, size, read(index));
  const value = ir.extension(ir.load(at, size as Size), size as Size, kind > 1);
  return write(index, kind === 3 ? ir.extension(value, 4) : value);
}

function liftPair(x: Fields, base: Expression, isVector: boolean): Effect[] | undefined {
  const [form, isLoad, mode] = [x.field(30, 2), x.bit(22), x.field(23, 2)];
  if (form === 3 || (form === 1 && !isVector && !isLoad)) return undefined;
  const size = isVector ? 4 << form : form === 2 ? 8 : 4;
  const distance = x.signed(15, 7) * size;
  const start = mode === 1 ? 0 : distance;
  const moved = mode & 1 ? [writeOrStack(x.n, plus(base, distance))] : [];
  if (isVector) return [...(isLoad ? [] : [ir.store(plus(base, start), size * 2)]), ...moved];
  const kind = !isLoad ? 0 : form === 1 ? 2 : 1;
  const both = [x.d, x.field(10, 5)].map((index, rank) => access(index, plus(base, start + rank * size), size, kind));
  return [...(x.d === x.n ? both.reverse() : both), ...moved];
}

function liftSingle(x: Fields, base: Expression, isVector: boolean): Effect[] | undefined {
  const kind = x.field(22, 2);
  const scale = isVector && kind > 1 ? 4 : x.field(30, 2);
  const at = (address: Expression): Effect[] => {
    if (isVector) return kind & 1 ? [] : [ir.store(address, 1 << scale)];
    const isPrefetch = scale === 3 && kind === 2;
    return isPrefetch ? [] : [access(x.d, address, 1 << scale, kind)];
  };
  if (x.bit(24)) return at(plus(base, x.field(10, 12) << scale));
  const mode = x.field(10, 2);
  if (x.bit(21)) {
    if (mode !== 2) return undefined;
    return at(ir.operation("add", base, extendedRegister(x.m, x.field(13, 3), x.bit(12) ? scale : 0)));
  }
  const moved = plus(base, x.signed(12, 9));
  return [...at(mode === 1 ? base : moved), ...(mode & 1 ? [writeOrStack(x.n, moved)] : [])];
}

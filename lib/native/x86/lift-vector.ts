/** What x87, SSE and AVX instructions of the first map do to memory, the flags and the integer registers. */

import type { Effect } from "../gates/ir.ts";
import * as ir from "../gates/ir.ts";
import type { Operands } from "./lift-operands.ts";

/** `fnsave` writes the most. */
const LARGEST_X87_STORE = 108;

const OPCODES: [number, number][] = [
  [0x10, 0x17],
  [0x28, 0x2f],
  [0x50, 0x77],
  [0x7c, 0x7f],
  [0xc2, 0xc2],
  [0xc4, 0xc6],
  [0xd0, 0xf6],
  [0xf8, 0xfe],
];
const WRITE_REGISTER = [0x2c, 0x2d, 0x50, 0xc5, 0xd7];
const READ_REGISTER = [0x2a, 0x6e, 0xc4];
const SET_FLAGS = [0x2e, 0x2f];
const STORE_WHOLE = [0x29, 0x2b, 0x7f, 0xe7];
const STORE_HALF = [0x13, 0x17, 0xd6];
const [STORE_SCALAR, STORE_INTEGER] = [0x11, 0x7e];

export function liftVector(x: Operands): Effect[] | undefined {
  const opcode = x.opcode & 0xff;
  if (!OPCODES.some(([first, last]) => opcode >= first && opcode <= last)) return undefined;
  if (WRITE_REGISTER.includes(opcode)) return [x.main(x.word).write(ir.unknown())];
  if (READ_REGISTER.includes(opcode)) return [ir.set(ir.SCRATCH, ir.unknown(x.other(x.word).value))];
  if (SET_FLAGS.includes(opcode)) return [ir.FORGET_FLAGS];
  if (opcode === STORE_INTEGER && x.variant !== 0xf3) {
    return [
      x.isMemory ? ir.store(x.address(), x.size === 8 || x.isVector ? 8 : 4) : x.other(x.word).write(ir.unknown()),
    ];
  }
  const size = storedSize(x, opcode);
  return size > 0 && x.isMemory ? [ir.store(x.address(), size)] : [];
}

function storedSize({ variant, vectorSize }: Operands, opcode: number): number {
  if (opcode === STORE_SCALAR) return variant === 0xf3 ? 4 : variant === 0xf2 ? 8 : vectorSize;
  return STORE_WHOLE.includes(opcode) ? vectorSize : STORE_HALF.includes(opcode) ? 8 : 0;
}

export function liftFloating(x: Operands): Effect[] {
  // Among the forms without memory are `fcomi` and `fnstsw %ax`.
  if (!x.isMemory) return [ir.FORGET_FLAGS, ...(x.opcode === 0xdf && x.byte === 0xe0 ? [ir.set(0, ir.unknown())] : [])];
  const onlyReads = (x.opcode & 1) === 0 || x.extension === 0;
  return onlyReads ? [] : [ir.store(x.address(), x.extension < 4 ? 8 : LARGEST_X87_STORE)];
}

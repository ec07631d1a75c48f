/** The lengths, branch targets and plain stack effects of JVM instructions (JVMS 6.5). */

import { Damage } from "../../damage.ts";
import type { ConstantPool } from "./constant-pool.ts";

export const Op = {
  ldc: 18,
  ldcLong: 20,
  aload: 25,
  aload0: 42,
  aaload: 50,
  astore: 58,
  astore0: 75,
  aastore: 83,
  dup: 89,
  swap: 95,
  iinc: 132,
  goto: 167,
  jsr: 168,
  ret: 169,
  tableswitch: 170,
  lookupswitch: 171,
  areturn: 176,
  getstatic: 178,
  getfield: 180,
  putfield: 181,
  invokevirtual: 182,
  invokespecial: 183,
  invokestatic: 184,
  invokeinterface: 185,
  invokedynamic: 186,
  new: 187,
  anewarray: 189,
  athrow: 191,
  checkcast: 192,
  instanceof: 193,
  wide: 196,
  multianewarray: 197,
  gotoWide: 200,
  jsrWide: 201,
} as const;

/** By opcode: the slots popped, the slots pushed and the length. Where references move, the interpreter decides. */
const TABLE = [
  "001 011 011 011 011 011 011 011 011 021 021 011 011 011 021 021 012 013 012 013 023", // constants
  "012 022 012 022 012 011 011 011 011 021 021 021 021 011 011 011 011 021 021 021 021 011 011 011 011", // loads
  "211 221 211 221 211 211 211 211", // from arrays
  "102 202 102 202 102 101 101 101 101 201 201 201 201 101 101 101 101 201 201 201 201 101 101 101 101", // stores
  "301 401 301 401 301 301 301 301", // to arrays
  "101 201 001 001 001 001 001 001 001", // the stack
  "211 421 211 421 211 421 211 421 211 421 211 421 211 421 211 421 211 421 211 421 111 221 111 221", // arithmetic
  "211 321 211 321 211 321 211 421 211 421 211 421 003", // bits, iinc
  "121 111 121 211 211 221 111 121 121 211 221 211 111 111 111", // conversions
  "411 211 211 411 411 103 103 103 103 103 103 203 203 203 203 203 203 203 203", // comparisons
  "003 013 002 100 100 101 201 101 201 101 001", // control
  "003 003 003 003 003 003 003 005 005 013 112 113 111 101 113 113 101 101", // references
  "000 004 103 103 005 015", // extended
]
  .join(" ")
  .split(" ");
const column = (index: number): Uint8Array => Uint8Array.from(TABLE, (row) => Number(row[index]));
export const [POPS, PUSHES, LENGTHS] = [column(0), column(1), column(2)];

const NOWHERE: readonly number[] = [];

export const endsBlock = (op: number): boolean =>
  op === Op.goto || (op >= Op.ret && op <= 177) || op === Op.athrow || op === Op.gotoWide;

export class Code {
  readonly start: number;
  readonly length: number;
  readonly handlers: number[] = [];
  /** The constants that name what the handlers catch. */
  readonly caught: number[] = [];

  constructor(
    private readonly pool: ConstantPool,
    content: number,
  ) {
    this.start = content + 8;
    this.length = pool.u4(content + 4);
    if (this.length === 0 || this.length > 0xffff) throw new Damage("a method's code has an impossible length");
    const table = this.start + this.length;
    for (let row = 0; row < pool.u2(table); row++) {
      this.handlers.push(pool.u2(table + 6 + 8 * row));
      if (pool.u2(table + 8 + 8 * row) !== 0) this.caught.push(pool.u2(table + 8 + 8 * row));
    }
  }

  /** The offset of the instruction after this one. */
  after(offset: number): number {
    const op = this.pool.u1(this.start + offset);
    const length = LENGTHS[op];
    if (length === undefined) throw new Damage(`${op} is no instruction`);
    if (length > 0) return offset + length;
    if (op === Op.wide) return offset + (this.pool.u1(this.start + offset + 1) === Op.iinc ? 6 : 4);
    const { first, count, stride } = this.cases(op, offset);
    return first + (count - 1) * stride + 4;
  }

  /** Where it may branch to. */
  targets(op: number, offset: number): readonly number[] {
    if ((op >= 153 && op <= Op.jsr) || op === 198 || op === 199)
      return [offset + ((this.pool.u2(this.start + offset + 1) << 16) >> 16)];
    if (op === Op.gotoWide || op === Op.jsrWide) return [offset + this.integer(offset + 1)];
    if (op !== Op.tableswitch && op !== Op.lookupswitch) return NOWHERE;
    const { first, count, stride } = this.cases(op, offset);
    const targets = [offset + this.integer(first - 12)];
    for (let index = 0; index < count; index++) targets.push(offset + this.integer(first + index * stride));
    return targets;
  }

  private cases(op: number, offset: number): { first: number; count: number; stride: number } {
    const base = (offset + 4) & ~3;
    const isTable = op === Op.tableswitch;
    const count = isTable ? this.integer(base + 8) - this.integer(base + 4) + 1 : this.integer(base + 4);
    if (count < 0 || count > this.length) throw new Damage("a switch has an impossible size");
    return { first: base + 12, count, stride: isTable ? 4 : 8 };
  }

  private integer(offset: number): number {
    return this.pool.u4(this.start + offset) | 0;
  }
}

/**
 * Decodes an RV64 instruction, compressed or not, by the opcode maps of the unprivileged specification. Standard major
 * opcodes are accepted whole. A vendor's opcodes and encodings of over 32 bits are undecodable, since they may branch.
 *
 * `jalr` directly after the `auipc` that sets its base is one direct call or jump, as assemblers write it.
 */

import { int32 } from "../../reader.ts";
import { Flow } from "../instruction.ts";
import type { Stretch } from "../machine.ts";
import { type Convention, FLOAT, NO_REGISTER, Op, RiscDecoder } from "../risc/decoder.ts";

const [RA, SP, GP, T1] = [1, 2, 3, 6];
const AUIPC = 0x17;
const NOP = 0x13;
const EBREAK = 0x100073;
const UNIMP = 0xc0001073 | 0;
/** `ld` and its funct3. */
const LOAD_WORD = 0x3003;
/** `ld t0, 8(t0)`, with which the first stub ends before it jumps to the loader. */
const LOADS_LINK_MAP = 0x82b283;

const CONVENTION: Convention = {
  stack: SP,
  frame: 8,
  global: GP,
  arguments: [10, 11, 12, 13, 14, 15, 16, 17],
  isSaved: (register) => ((0x0ffc0300 >>> (register & 31)) & 1) === 1,
};

/** Bits `high` down to `low` of an instruction, moved to start at bit `to`. */
function bits(word: number, high: number, low: number, to: number): number {
  return ((word >>> low) & ((2 << (high - low)) - 1)) << to;
}

/** From a branch, or a jump that links no register, to its target. Zero for any other instruction. */
function jumpDistance(word: number): number {
  const sign = (word & 3) === 3 ? word >> 31 : (word << 19) >> 31;
  if ((word & 0xc003) === 0xc001)
    return (sign << 8) | ((word << 1) & 0xc0) | ((word << 3) & 0x20) | ((word >> 7) & 0x18) | ((word >> 2) & 6);
  if ((word & 0x7f) === 0x63 && (word & 0x6000) !== 0x2000)
    return (sign << 12) | ((word << 4) & 0x800) | ((word >> 20) & 0x7e0) | ((word >> 7) & 0x1e);
  if ((word & 0xfff) === 0x6f) return (sign << 20) | (word & 0xff000) | ((word >> 9) & 0x800) | ((word >> 20) & 0x7fe);
  if ((word & 0xe003) !== 0xa001) return 0;
  const high = (sign << 11) | ((word << 2) & 0x400) | ((word >> 1) & 0x340) | ((word << 1) & 0x80);
  return high | ((word << 3) & 0x20) | ((word >> 7) & 0x10) | ((word >> 2) & 0xe);
}

/** A bit for each major opcode that neither changes the flow nor starts an address, by its upper five bits. */
const PLAIN = [0x03, 0x07, 0x0f, 0x13, 0x1b, 0x23, 0x27, 0x2f, 0x33, 0x3b, 0x43, 0x47, 0x4b, 0x4f, 0x53, 0x57].reduce(
  (mask, opcode) => mask | (1 << (opcode >> 2)),
  0,
);
/** The same for compressed instructions, by their quadrant and then their funct3. */
const PLAIN_COMPRESSED = 0xfe | (0x17 << 8) | (0xef << 16);

export class Riscv64Decoder extends RiscDecoder {
  readonly convention = CONVENTION;
  readonly alignment = 2;

  addressAt(site: number): number {
    return site + this.immediate;
  }

  /** It links through t0. */
  callsDescriptor(): boolean {
    return this.rd !== RA;
  }

  skim(view: DataView, offset: number, stretch: Stretch, jumps: boolean, labels: number[]): number {
    const { marks } = stretch;
    const first = stretch.first | 0;
    const limit = stretch.limit | 0;
    const firstBit = stretch.firstBit | 0;
    let at = offset | 0;
    while (at < limit) {
      const bit = (at + firstBit) | 0;
      marks[bit >>> 3]! |= 1 << (bit & 7);
      if (((at + 4) | 0) > limit) break;
      const word = view.getInt32(at, true);
      const isFull = (word & 3) === 3;
      const isPlain = isFull
        ? ((PLAIN >> ((word >> 2) & 31)) & 1) === 1 && ((word >> 15) & 31) !== GP
        : ((PLAIN_COMPRESSED >> (((word & 3) << 3) | ((word >> 13) & 7))) & 1) === 1 ||
          ((word & 0xe003) === 0x8002 && (word & 0x7c) !== 0);
      if (!isPlain) {
        const distance = jumps ? 0 : jumpDistance(word);
        const target = (at + distance) | 0;
        const targetBit = (target + firstBit) | 0;
        if (distance === 0 || target < first || target >= limit) break;
        // Whether a later target starts an instruction is known only once the sweep is over.
        if (distance > 0) labels.push(target + stretch.bias);
        else if (((marks[targetBit >>> 3]! >> (targetBit & 7)) & 1) === 0) break;
      }
      at = (at + (isFull ? 4 : 2)) | 0;
    }
    return at;
  }

  decode(bytes: Uint8Array, start: number, end: number): number {
    const offset = start | 0;
    if (offset + 2 > end) return 0;
    const half = bytes[offset]! | (bytes[offset + 1]! << 8);
    this.reset();
    if ((half & 3) === 3) return offset + 4 <= end && this.full(int32(bytes, offset), bytes, offset) ? 4 : 0;
    if ((half & 3) === 0) return this.quadrant0(half) ? 2 : 0;
    if ((half & 3) === 1) this.quadrant1(half);
    else this.quadrant2(half);
    return 2;
  }

  private full(word: number, bytes: Uint8Array, offset: number): boolean {
    const rd = (word >>> 7) & 31;
    const rn = (word >>> 15) & 31;
    const rm = (word >>> 20) & 31;
    const funct3 = (word >>> 12) & 7;
    switch (word & 0x7f) {
      case 0x03:
        this.access(Op.load, rd, rn, word >> 20, funct3 & 3);
        return true;
      case 0x23:
        this.access(Op.store, rm, rn, ((word >> 25) << 5) | rd, funct3 & 3);
        return true;
      // Widths 0 and 5 to 7 are vectors, which have no offset.
      case 0x07:
        if (funct3 > 0 && funct3 < 5) this.access(Op.load, FLOAT + rd, rn, word >> 20, funct3);
        return true;
      case 0x27:
        if (funct3 > 0 && funct3 < 5) this.access(Op.store, FLOAT + rm, rn, ((word >> 25) << 5) | rd, funct3);
        return true;
      case 0x13:
        if (word === NOP) this.flow = Flow.padding;
        else if (funct3 !== 0) this.rd = rd;
        else if (rn === 0) this.number(rd, word >> 20);
        else this.set(Op.add, rd, rn, word >> 20);
        return true;
      case AUIPC:
        // Into the zero register, it marks a landing pad.
        if (rd !== 0) this.set(Op.high, rd, NO_REGISTER, word & ~0xfff);
        return true;
      case 0x37:
        this.set(Op.upper, rd, NO_REGISTER, word & ~0xfff);
        return true;
      case 0x33:
      case 0x3b:
        this.arithmetic(word, rd, rn, rm, funct3);
        return true;
      case 0x1b:
      case 0x2f:
        this.rd = rd;
        return true;
      case 0x53:
        if ((word & 0xfff07000) === (0xf2000000 | 0)) this.set(Op.move, FLOAT + rd, rn, 0);
        else if ((word & 0xfff07000) === (0xe2000000 | 0)) this.set(Op.move, rd, FLOAT + rn, 0);
        else if ((word & 0xfe007000) === 0x22000000 && rn === rm) this.set(Op.move, FLOAT + rd, FLOAT + rn, 0);
        else this.op = Op.unknown;
        return true;
      case 0x0f:
      case 0x43:
      case 0x47:
      case 0x4b:
      case 0x4f:
      case 0x77:
        return true;
      case 0x57:
      case 0x73:
        if (word === EBREAK || word === UNIMP) this.flow = Flow.halt;
        else this.op = Op.unknown;
        return true;
      case 0x63:
        this.flow = Flow.branch;
        this.displacement = jumpDistance(word) - 4;
        return (funct3 & 6) !== 2;
      case 0x6f:
        this.direct(rd, jumpDistance(word & ~0xf80) - 4);
        return true;
      case 0x67:
        this.linked(rd, rn, word >> 20, bytes, offset);
        return funct3 === 0;
      default:
        return false;
    }
  }

  /** Additions, with or without a shift, and the conditional moves of Zicond. */
  private arithmetic(word: number, rd: number, rn: number, rm: number, funct3: number): void {
    const funct7 = word >>> 25;
    const isWide = (word & 8) === 0;
    this.rd = rd;
    if (funct7 === 0x10 || (funct3 === 0 && funct7 === (isWide ? 0 : 4))) {
      this.set(Op.index, rd, rn, 0);
      this.rm = rm;
    } else if (isWide && funct7 === 0x20 && funct3 === 0) this.set(Op.index, rd, rn, 0);
    else if (isWide && ((funct7 === 7 && funct3 > 4) || (funct7 === 0 && funct3 === 6))) {
      this.set(Op.move, rd, rn, 0);
      if (funct7 === 0) this.rm = rm;
    }
  }

  private linked(rd: number, rn: number, distance: number, bytes: Uint8Array, offset: number): void {
    const before = offset >= 4 ? int32(bytes, offset - 4) : 0;
    if ((before & 0xfff) === ((rn << 7) | AUIPC)) {
      this.direct(rd, (before & ~0xfff) + distance - 8);
      this.rd2 = rn;
      return;
    }
    const isStub =
      offset >= 8 &&
      (before & 0x7fff) === ((rn << 7) | LOAD_WORD) &&
      (int32(bytes, offset - 8) & 0xfff) === (bits(before, 19, 15, 7) | AUIPC);
    // A stub links through t1 only to tell the loader which one it is.
    this.indirect(isStub && rd === T1 ? 0 : rd, rn, distance);
    // Linkers turn a call to a weak function that nothing defines into one through the zero register.
    if (rn === 0 && (before & 0x7f) === AUIPC) this.rd2 = bits(before, 11, 7, 0);
    if (isStub || rn === 0 || before === LOADS_LINK_MAP) this.dispatches = false;
  }

  private quadrant0(half: number): boolean {
    const rd = 8 + bits(half, 4, 2, 0);
    const rn = 8 + bits(half, 9, 7, 0);
    const funct3 = half >>> 13;
    const op = funct3 < 4 ? Op.load : Op.store;
    if (half === 0) this.flow = Flow.halt;
    else if (funct3 === 0) {
      this.set(
        Op.add,
        rd,
        SP,
        bits(half, 12, 11, 4) | bits(half, 10, 7, 6) | bits(half, 6, 6, 2) | bits(half, 5, 5, 3),
      );
      return this.immediate !== 0;
    } else if (funct3 === 4) this.op = Op.unknown;
    else if (funct3 & 1)
      this.access(op, funct3 & 2 ? rd : FLOAT + rd, rn, bits(half, 12, 10, 3) | bits(half, 6, 5, 6), 3);
    else this.access(op, rd, rn, bits(half, 12, 10, 3) | bits(half, 6, 6, 2) | bits(half, 5, 5, 6), 2);
    return true;
  }

  private quadrant1(half: number): void {
    const rd = (half >>> 7) & 31;
    const sign = (half << 19) >> 31;
    const small = (sign << 5) | bits(half, 6, 2, 0);
    const funct3 = half >>> 13;
    if (half === 1) this.flow = Flow.padding;
    else if (funct3 === 0) this.set(Op.add, rd, rd, small);
    else if (funct3 === 1) this.rd = rd;
    else if (funct3 === 2) this.number(rd, small);
    else if (funct3 === 3 && rd === SP) {
      const low = bits(half, 6, 6, 4) | bits(half, 5, 5, 6) | bits(half, 4, 3, 7) | bits(half, 2, 2, 5);
      this.set(Op.add, SP, SP, (sign << 9) | low);
    } else if (funct3 === 3) {
      // With no immediate it is one of the operations that do nothing.
      if (small !== 0) this.set(Op.upper, rd, NO_REGISTER, small << 12);
    } else if (funct3 === 4) {
      this.rd = 8 + (rd & 7);
      if ((half & 0x1c60) === 0x0c00) this.set(Op.index, this.rd, this.rd, 0);
      else if ((half & 0x1c60) === 0x0c40) {
        this.set(Op.move, this.rd, this.rd, 0);
        this.rm = 8 + bits(half, 4, 2, 0);
      }
    } else if (funct3 === 5) this.direct(0, jumpDistance(half) - 2);
    else {
      this.flow = Flow.branch;
      this.displacement = jumpDistance(half) - 2;
    }
  }

  private quadrant2(half: number): void {
    const rd = (half >>> 7) & 31;
    const rm = (half >>> 2) & 31;
    const funct3 = half >>> 13;
    const bank = funct3 & 2 ? 0 : FLOAT;
    const isSet = (half & 0x1000) !== 0;
    if (funct3 === 0) this.rd = rd;
    else if (funct3 === 2)
      this.access(Op.load, rd, SP, bits(half, 12, 12, 5) | bits(half, 6, 4, 2) | bits(half, 3, 2, 6), 2);
    else if (funct3 < 4)
      this.access(Op.load, bank + rd, SP, bits(half, 12, 12, 5) | bits(half, 6, 5, 3) | bits(half, 4, 2, 6), 3);
    else if (funct3 === 6) this.access(Op.store, rm, SP, bits(half, 12, 9, 2) | bits(half, 8, 7, 6), 2);
    else if (funct3 > 4) this.access(Op.store, bank + rm, SP, bits(half, 12, 10, 3) | bits(half, 9, 7, 6), 3);
    else if (rm !== 0) {
      this.set(isSet ? Op.index : Op.move, rd, rm, 0);
      if (isSet) this.rm = rd;
    } else if (rd === 0) this.flow = Flow.halt;
    else this.indirect(isSet ? RA : 0, rd, 0);
  }

  private access(op: Op, rd: number, rn: number, offset: number, scale: number): void {
    this.set(op, rd, rn, offset);
    this.size = 1 << scale;
  }

  private number(rd: number, value: number): void {
    this.set(Op.number, rd, NO_REGISTER, value);
    this.shift = 0;
  }

  private direct(link: number, displacement: number): void {
    this.flow = link === 0 ? Flow.jump : Flow.call;
    this.displacement = displacement;
    this.rd = link;
  }

  private indirect(link: number, rn: number, distance: number): void {
    this.flow = link !== 0 ? Flow.callIndirect : rn === RA && distance === 0 ? Flow.return : Flow.jumpIndirect;
    this.dispatches = this.flow === Flow.jumpIndirect;
    this.set(Op.plain, link, rn, distance);
  }
}

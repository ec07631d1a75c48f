/**
 * Decodes an A64 instruction, by the encoding index of the Arm Architecture Reference Manual (C4.1). Branches are known
 * one by one, and an unallocated one is undecodable. Other classes are accepted whole, since none can change the flow.
 */

import { int32 } from "../../reader.ts";
import { Flow } from "../instruction.ts";
import type { Stretch } from "../machine.ts";
import { type Convention, FLOAT, NO_REGISTER, Op, RiscDecoder } from "../risc/decoder.ts";

const LENGTH = 4;
const PAGE = 4096;
/** The stack pointer or the zero register, by the instruction. */
const SP = 31;
const LINK = 30;
const NOP = 0xd503201f | 0;
/** `brk` with the number that a debugger steps over. */
const DEBUG_TRAP = 0xd43e0000 | 0;
/** `autia1716` and `autib1716`, which stubs put before their jump. */
const AUTHENTICATE = { mask: ~0x40, bits: 0xd503219f | 0 };

const CONVENTION: Convention = {
  stack: SP,
  frame: 29,
  global: NO_REGISTER,
  arguments: [0, 1, 2, 3, 4, 5, 6, 7],
  isSaved: (register) => (register >= 19 && register <= 29) || (register >= FLOAT + 8 && register <= FLOAT + 15),
};

/** By an instruction's top byte: 0 to pass over it, `STOP`, or for a jump how many bits lie above its distance. */
const STOP = 32;
const SKIMS = Uint8Array.from({ length: 256 }, (_, top) => {
  if ((top & 0xfc) === 0x14) return 6;
  if ((top & 0x7e) === 0x34 || top === 0x54) return 8;
  if ((top & 0x7e) === 0x36) return 13;
  const group = (top >> 1) & 15;
  const startsAddress = (top & 0x1f) === 0x10 || (top & 0x3b) === 0x18 || top === 0xf2;
  return startsAddress || group < 4 || ((group & 14) === 10 && top !== 0xd5) ? STOP : 0;
});

export class Arm64Decoder extends RiscDecoder {
  readonly convention = CONVENTION;
  readonly alignment = LENGTH;

  addressAt(site: number): number {
    return this.op === Op.high ? site - (site % PAGE) + this.immediate * PAGE : site + this.immediate;
  }

  /** Compilers emit it as one sequence, in which `add x0, x0, …` comes just before the call. */
  callsDescriptor(bytes: Uint8Array, offset: number): boolean {
    return (int32(bytes, offset - LENGTH) & 0xffc003ff) === (0x91000000 | 0);
  }

  skim(view: DataView, offset: number, stretch: Stretch, jumps: boolean): number {
    const { marks } = stretch;
    const first = stretch.first | 0;
    const limit = stretch.limit | 0;
    const firstBit = stretch.firstBit | 0;
    const skims = SKIMS;
    let at = offset | 0;
    for (; at < limit; at = (at + 4) | 0) {
      const bit = (at + firstBit) | 0;
      marks[bit >>> 3]! |= 1 << (bit & 7);
      if (((at + 4) | 0) > limit) break;
      const word = view.getInt32(at, true);
      const above = skims[word >>> 24]!;
      if (above === 0) continue;
      if (above === STOP || jumps) break;
      const target = (at + (((word << above) >> (above === 6 ? 6 : above + 5)) << 2)) | 0;
      if (target < first || target >= limit) break;
    }
    return at;
  }

  decode(bytes: Uint8Array, start: number, end: number): number {
    const offset = start | 0;
    if (offset + LENGTH > end) return 0;
    const word = int32(bytes, offset);
    const group = (word >>> 25) & 15;
    this.reset();
    if ((group & 5) === 4) this.transfer(word);
    else if ((group & 14) === 8) this.withImmediate(word);
    else if ((group & 14) === 10) return this.control(word, bytes, offset) ? LENGTH : 0;
    else if ((group & 7) === 5) this.withRegisters(word);
    else if ((group & 7) === 7) this.vector(word);
    else if (word >>> 16 === 0) this.flow = Flow.halt;
    // SVE and SME.
    else if (group === 2 || (group === 0 && word < 0)) this.op = Op.unknown;
    else return 0;
    return LENGTH;
  }

  private withImmediate(word: number): void {
    const rd = word & 31;
    const kind = (word >>> 23) & 7;
    const operation = (word >>> 29) & 3;
    this.rd = rd;
    if (kind < 2) this.set(word < 0 ? Op.high : Op.near, rd, NO_REGISTER, (((word << 8) >> 13) << 2) | operation);
    else if (kind === 2 && word < 0) {
      const amount = ((word >>> 10) & 0xfff) << (word & 0x400000 ? 12 : 0);
      // With the flags set, register 31 is the zero register, and the instruction a comparison.
      if (operation & 1 && rd === SP) this.rd = NO_REGISTER;
      else this.set(Op.add, rd, (word >>> 5) & 31, operation & 2 ? 0 - amount : amount);
    } else if (kind === 5) {
      const half = (word >>> 5) & 0xffff;
      this.shift = ((word >>> 21) & 3) * 16;
      if (operation === 2) this.set(Op.number, rd, NO_REGISTER, half);
      else if (operation === 3 && word < 0) this.set(Op.insert, rd, rd, half);
      else if (operation === 0 && word < 0 && this.shift === 0) this.set(Op.number, rd, NO_REGISTER, ~half);
    }
  }

  private withRegisters(word: number): void {
    const rd = word & 31;
    const rn = (word >>> 5) & 31;
    const rm = (word >>> 16) & 31;
    // Conditional comparisons, and operations on the flags, keep something else where `rd` would be.
    if ((word & 0x1fe00000) === 0x1a400000 || ((word & 0x1fe00000) === 0x1a000000 && (word & 0xfc00) !== 0)) return;
    this.rd = rd;
    if ((word & 0x7fffffe0) === 0x2a1f03e0) {
      this.set(Op.number, rd, NO_REGISTER, 0);
      this.shift = 0;
    } else if (word >= 0) return;
    else if ((word & 0x7fe0ffe0) === 0x2a0003e0) this.set(Op.move, rd, rm, 0);
    else if ((word & 0x3f000000) === 0x0b000000) {
      this.set(Op.index, rd, rn, 0);
      if ((word & 0x40000000) === 0) this.rm = rm;
    } else if ((word & 0x7fe00800) === 0x1a800000) {
      this.set(Op.move, rd, rn, 0);
      if ((word & 0x400) === 0) this.rm = rm;
    } else if ((word & 0x7f400000) === 0x1b000000) this.set(Op.index, rd, (word >>> 10) & 31, 0);
  }

  /** Compilers park general registers in floating-point ones. */
  private vector(word: number): void {
    const rd = word & 31;
    const rn = (word >>> 5) & 31;
    const form = word >>> 10;
    if (form === 0x9e670000 >>> 10 || form === 0x4e081c00 >>> 10) this.set(Op.move, FLOAT + rd, rn, 0);
    else if (form === 0x9e660000 >>> 10 || form === 0x4e083c00 >>> 10) this.set(Op.move, rd, FLOAT + rn, 0);
    else if (form === 0x1e604000 >>> 10 || (form & ~0x100000) === (0x0ea01c00 | (rn << 16)) >>> 10)
      this.set(Op.move, FLOAT + rd, FLOAT + rn, 0);
    // Conversions and moves of one element, some of which go to a general register.
    else if ((word & 0x5f200000) === 0x1e000000 || (word & 0x5f20fc00) === 0x1e200000) this.op = Op.unknown;
    else if ((word & 0x9fe0ec00) === 0x0e002c00) this.op = Op.unknown;
  }

  private transfer(word: number): void {
    const isVector = (word & 0x4000000) !== 0;
    const bank = isVector ? FLOAT : 0;
    const rt = bank + (word & 31);
    const rn = (word >>> 5) & 31;
    const width = word >>> 30;
    const kind = (word >>> 27) & 7;
    if (kind === 7) {
      const operation = (word >>> 22) & 3;
      const scale = isVector && operation & 2 ? 4 : width;
      const op = (isVector ? operation & 1 : operation) === 0 ? Op.store : Op.load;
      const rd = !isVector && width === 3 && operation === 2 ? NO_REGISTER : rt;
      this.size = 1 << scale;
      if (word & 0x1000000) this.set(op, rd, rn, ((word >>> 10) & 0xfff) << scale);
      else if ((word & 0x200000) === 0) this.indexed(op, rd, rn, (word << 11) >> 23, (word >>> 10) & 3);
      else if ((word & 0xc00) !== 0x800) this.op = Op.unknown;
      else if (op === Op.load) this.rd = rd;
    } else if (kind === 5) {
      const scale = 2 + (isVector ? width : width >> 1);
      this.size = 1 << scale;
      this.indexed(word & 0x400000 ? Op.load : Op.store, rt, rn, ((word << 10) >> 25) << scale, (word >>> 23) & 3);
      this.rd2 = bank + ((word >>> 10) & 31);
    } else if (kind === 3 && (word & 0x1000000) === 0) {
      this.size = isVector ? 4 << width : width === 1 ? 8 : 4;
      if (width < 3) this.set(Op.literal, rt, NO_REGISTER, ((word << 8) >> 13) << 2);
    } else if ((word & 0x3f600000) === 0x08400000) {
      this.size = 1 << width;
      this.set(Op.load, rt, rn, 0);
    } else this.op = Op.unknown;
  }

  /** Mode 1 adds the offset to the base after the access, and mode 3 before it. */
  private indexed(op: Op, rd: number, rn: number, offset: number, mode: number): void {
    this.set(op, rd, rn, mode === 1 ? 0 : offset);
    if (mode & 1) this.step = offset;
  }

  private control(word: number, bytes: Uint8Array, offset: number): boolean {
    const top = word >>> 24;
    if ((top & 0x7c) === 0x14) this.direct(word < 0 ? Flow.call : Flow.jump, (word << 6) >> 6);
    else if ((top & 0x7e) === 0x34 || top === 0x54) this.direct(Flow.branch, (word << 8) >> 13);
    else if ((top & 0x7e) === 0x36) this.direct(Flow.branch, (word << 13) >> 18);
    // Comparing two operands and branching.
    else if ((top & 0x7e) === 0x74) this.direct(Flow.branch, (word << 18) >> 23);
    // Returning, with the address authenticated against a label.
    else if (top === 0x55) this.flow = Flow.return;
    else if (top === 0xd4) {
      const kind = (word >>> 21) & 7;
      if ((kind === 1 || kind === 2) && word !== DEBUG_TRAP) this.flow = Flow.halt;
      else this.op = Op.unknown;
    } else if (top === 0xd5) {
      if (word === NOP) this.flow = Flow.padding;
      else if (word & 0x400000) this.op = Op.unknown;
      else if (word & 0x200000) this.rd = word & 31;
    } else return (top & 0xfe) === 0xd6 && this.indirect(word, bytes, offset);
    return true;
  }

  private direct(flow: Flow, instructions: number): void {
    this.flow = flow;
    this.displacement = (instructions - 1) * LENGTH;
    if (flow === Flow.call) this.rd = LINK;
  }

  /** With or without pointer authentication. */
  private indirect(word: number, bytes: Uint8Array, offset: number): boolean {
    const kind = (word >>> 21) & 7;
    const rn = (word >>> 5) & 31;
    if (((word >>> 16) & 31) !== 31 || kind === 3 || kind > 5) return false;
    if (kind > 3 || (kind === 2 && rn >= LINK)) {
      this.flow = Flow.return;
      return true;
    }
    this.set(Op.plain, kind === 1 ? LINK : NO_REGISTER, rn, 0);
    this.flow = kind === 1 ? Flow.callIndirect : Flow.jumpIndirect;
    this.dispatches = kind !== 1 && !endsStub(bytes, offset, rn);
    return true;
  }
}

/** Whether a jump through x16 or x17 follows instructions that set it from one address, as linkers write them. */
function endsStub(bytes: Uint8Array, offset: number, register: number): boolean {
  if ((register | 1) !== 17) return false;
  let isLoaded = false;
  for (let at = offset - LENGTH; at >= Math.max(0, offset - 4 * LENGTH); at -= LENGTH) {
    const word = int32(bytes, at);
    if ((word & 0x1f00001e) === 0x10000010) return word < 0 || isLoaded;
    if ((word & 0xff00001f) === (0x58000000 | register)) return true;
    const onScratch = word & 0xffc003de;
    if (onScratch === (0xf9400210 | 0)) isLoaded = true;
    else if (onScratch !== (0x91000210 | 0) && word !== NOP && (word & AUTHENTICATE.mask) !== AUTHENTICATE.bits) break;
  }
  return false;
}

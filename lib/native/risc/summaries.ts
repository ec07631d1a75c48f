/** What a search for one register needs to know of instructions and callees, kept so that it seldom decodes one. */
import type { Binary } from "../binary.ts";
import { Flow } from "../instruction.ts";
import { FLOAT, NO_REGISTER, Op, type RiscDecoder } from "./decoder.ts";

/**
 * An entry describes a run of instructions, up to one that changes the flow. It holds the run's offset, a bit for each
 * register and stack slot that it names, the offsets of its last instruction and after that, and where that one leads.
 */
export const Field = { offset: 0, registers: 1, slots: 2, last: 3, next: 4, flow: 5, target: 6 } as const;

const ENTRIES = 1 << 14;
const RECENT = 1 << 12;
const LONGEST_RUN = 32;
const CALL_DEPTH = 3;
/** The longest run of instructions that is taken for one that an outliner made into a function. */
export const CALLEE_STEPS = 64;

/** Of general registers, by their bits. */
export interface Callee {
  /** Those that it uses before its first branch. */
  reads: number;
  /** Those that no caller can expect it to preserve. */
  clobbers: number;
  /** The offsets of the high halves that it may return with: none unless it is one straight line, and no stub. */
  leftovers: readonly number[];
}

const UNKNOWN: Callee = { reads: 0, clobbers: 0, leftovers: [] };

/** Floating-point registers share the bits of general ones. */
export function bitOf(register: number): number {
  return register === NO_REGISTER ? 0 : 1 << (register & 31);
}

/** Slots share bits too. */
export function slotBitOf(offset: number): number {
  return 1 << ((offset >> 3) & 31);
}

export class Summaries {
  readonly entries = new Int32Array(ENTRIES * 8).fill(-1);
  private readonly callees = new Map<number, Callee>();
  /** The last callee asked for at each hash of an offset. */
  private readonly recentOffsets = new Int32Array(RECENT).fill(-1);
  private readonly recent = new Array<Callee>(RECENT).fill(UNKNOWN);
  /** A bit for each two bytes, set at callees that leave no half. */
  private readonly branching: Uint8Array;
  private readonly scratch: number;

  constructor(
    private readonly file: Binary,
    private readonly decoder: RiscDecoder,
  ) {
    let scratch = 0;
    for (let register = 0; register < FLOAT; register++)
      if (!decoder.convention.isSaved(register)) scratch |= bitOf(register);
    this.scratch = scratch;
    this.branching = new Uint8Array((file.bytes.length >>> 4) + 1);
  }

  /** The index in `entries` of the run at an offset. It lasts until the next call. */
  runAt(at: number): number {
    const entry = ((at >> 1) & (ENTRIES - 1)) << 3;
    if (this.entries[entry] !== at) this.fill(entry, at);
    return entry;
  }

  /** Whether a callee reaches its end without a branch, having made a high half. Nearly none does. */
  mayLeaveHalf(start: number, floor: number, ceiling: number): boolean {
    if (start < floor || start >= ceiling) return false;
    const { decoder, file, branching } = this;
    const index = start | 0;
    if ((branching[index >>> 4]! >> ((index >> 1) & 7)) & 1) return false;
    if (this.recentOffsets[(index >> 2) & (RECENT - 1)] === index) return true;
    let hasHalf = false;
    for (let at = index, step = 0; step < CALLEE_STEPS; step++) {
      const length = decoder.decode(file.bytes, at, ceiling);
      if (length === 0 || decoder.flow === Flow.branch) break;
      if (decoder.flow >= Flow.jump && hasHalf && (decoder.flow !== Flow.jumpIndirect || decoder.dispatches))
        return true;
      if (decoder.flow >= Flow.jump) break;
      hasHalf ||= decoder.op === Op.high || decoder.op === Op.upper;
      at += length;
    }
    branching[index >>> 4]! |= 1 << ((index >> 1) & 7);
    return false;
  }

  /** `floor` and `ceiling` are the offsets between which the caller's segment lies. */
  calleeAt(at: number, floor: number, ceiling: number): Callee {
    if (at < floor || at >= ceiling) return UNKNOWN;
    const hash = (at >> 2) & (RECENT - 1);
    if (this.recentOffsets[hash] === at) return this.recent[hash]!;
    let callee = this.callees.get(at | 0);
    if (!callee) {
      callee = this.readCallee(at | 0, floor, ceiling, CALL_DEPTH);
      this.callees.set(at | 0, callee);
    }
    this.recentOffsets[hash] = at;
    this.recent[hash] = callee;
    return callee;
  }

  private fill(entry: number, start: number): void {
    const { decoder, entries } = this;
    const { bytes } = this.file;
    const { stack, frame } = decoder.convention;
    let registers = 0;
    let slots = 0;
    let last = start;
    let next = start | 0;
    let flow: Flow = Flow.next;
    for (let count = 0; count < LONGEST_RUN && flow <= Flow.padding; count++) {
      last = next;
      next = (last + decoder.decode(bytes, last, bytes.length)) | 0;
      flow = next === last ? Flow.halt : decoder.flow;
      const { rd, rd2, rn } = decoder;
      registers |= bitOf(rd) | bitOf(rd2) | bitOf(rn) | bitOf(decoder.rm);
      if (rd === stack || rd === frame || rd2 === frame || (rn === stack && decoder.step !== 0)) slots = -1;
      else if (decoder.op >= Op.load && (rn === stack || rn === frame))
        slots |= slotBitOf(decoder.immediate) | (rd2 === NO_REGISTER ? 0 : slotBitOf(decoder.immediate + decoder.size));
    }
    entries[entry + Field.offset] = start;
    entries[entry + Field.registers] = registers;
    entries[entry + Field.slots] = slots;
    entries[entry + Field.last] = last;
    entries[entry + Field.next] = next;
    entries[entry + Field.flow] = flow;
    entries[entry + Field.target] = next + decoder.displacement;
  }

  /**
   * Compilers keep values in any register that they know a callee to leave alone. So it counts as clobbered only when
   * the callee is seen to overwrite it without saving it, on any one path, or to call code that no compiler knew.
   */
  private readCallee(start: number, floor: number, ceiling: number, depth: number): Callee {
    const { decoder, file } = this;
    let inner = -1;
    let leftovers = UNKNOWN.leftovers;
    let reads = 0;
    let written = 0;
    let saved = 0;
    let clobbers = 0;
    let isStraight = true;
    let hasEnded = false;
    let hasLoaded = false;
    for (let at = start, step = 0; step < CALLEE_STEPS && at >= floor; step++) {
      const next = at + decoder.decode(file.bytes, at, ceiling);
      if (next === at) break;
      const { op, flow, rd, rd2, rn } = decoder;
      const named = (rd < FLOAT ? bitOf(rd) : 0) | (rd2 < FLOAT ? bitOf(rd2) : 0);
      if (isStraight) reads |= (bitOf(rn) | bitOf(decoder.rm)) & ~written;
      if (op !== Op.store) written |= named;
      else if (rn === decoder.convention.stack) saved |= named;
      clobbers |= written & ~saved;
      hasLoaded ||= op === Op.load || op === Op.literal;
      if (isStraight && !hasEnded && (op === Op.high || (op === Op.upper && file.fixed)))
        leftovers = [...leftovers, at];
      if (flow === Flow.jumpIndirect && hasLoaded && !decoder.dispatches) clobbers = -1;
      else if (flow >= Flow.jump) hasEnded ||= isStraight;
      if (flow === Flow.callIndirect && !decoder.callsDescriptor(file.bytes, at)) clobbers |= ~saved;
      else if (flow === Flow.call && inner < 0) inner = next + decoder.displacement;
      if (flow === Flow.branch) isStraight = false;
      else if (flow > Flow.jump) break;
      at = flow === Flow.jump ? next + decoder.displacement : next;
    }
    if (depth > 0 && inner >= floor && inner < ceiling && (clobbers & this.scratch) !== this.scratch)
      clobbers |= (this.callees.get(inner) ?? this.readCallee(inner, floor, ceiling, depth - 1)).clobbers & ~saved;
    return { reads, clobbers: clobbers & this.scratch, leftovers: hasEnded ? leftovers : UNKNOWN.leftovers };
  }
}

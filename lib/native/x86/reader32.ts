/**
 * The references in 32-bit x86 code. It cannot address data relative to itself, so position-independent code learns its
 * own address from a call, adds the distance to the global offset table, and names everything from there.
 *
 * That base may be in any register, spilled, or set in another part of the function. So every 32-bit displacement is
 * tried as a distance from the table, unless its base is the stack or frame pointer; so is every addition. An address
 * learnt for any other purpose, as hand-written code does, is tried as a base throughout its range.
 */

import { int32 } from "../../reader.ts";
import type { Binary } from "../binary.ts";
import { frameRuleAt } from "../elf/call-frame.ts";
import { Flow, LOWEST_ADDRESS, Note, Operand } from "../instruction.ts";
import type { CodeReader, Constant, Ranges, Stretch } from "../machine.ts";
import { references, type Scan, Use } from "../references/scan.ts";
import { ceilingIndex, floorIndex } from "../sorted.ts";
import { Decoder } from "./decoder.ts";
import { distanceOf, dropInnerJumps, possibleJumps } from "./jumps.ts";
import { Skimmer } from "./skim.ts";
import { stackArguments } from "./stack.ts";

const [EBX, ESP, EBP] = [3, 4, 5];
/** `mov (%esp), REGISTER; ret`, without the register. */
const THUNK = { mask: ~0x3800, bits: 0xc324048b | 0 };
/** `add $…, %ebx`. */
const ADD_TO_EBX = Buffer.from([0x81, 0xc3]);
const CALL_LENGTH = 5;
/** How many instructions after a call the addition is looked for. */
const LOOK_AHEAD = 8;
/** The reach of a one-byte displacement. */
const SHORT_REACH = 128;
/** An immediate that is not added counts as a distance only if it is too negative to be a common number. */
const COMMON_NUMBERS = 4096;
const MAX_BASES = 64;

const skimmer = new Skimmer(4);

export class X86Reader32 implements CodeReader {
  readonly decoder = new Decoder(4);
  private readonly ahead = new Decoder(4);
  private readonly table: number | undefined;
  /** Those besides the table that the range under the sweep has. */
  private readonly bases = new Set<number>();
  /** The addition that was last seen to yield the table's address. */
  private completed = -1;
  /** Recent callees that are no thunks. Looking at a callee costs a trip to memory. */
  private readonly ordinary = new Int32Array(1 << 12).fill(-1);

  constructor(
    private readonly file: Binary,
    private readonly code: Ranges,
    offsetTable: number | undefined,
  ) {
    this.table = offsetTable ?? this.findTable();
  }

  sweep(scan: Scan, stretch: Stretch, allLabels: boolean): number {
    const { first, limit, bias, marks, firstBit } = stretch;
    const { bytes, view, fixed, span } = this.file;
    const stop = skimmer.skim(this.file, first, limit, marks, firstBit);
    const { notes } = skimmer;
    const noteWords = dropInnerJumps(scan, skimmer, stretch, view, allLabels);
    for (let word = 0; word < noteWords; word += 3) {
      const note = notes[word]!;
      const at = notes[word + 1]!;
      const next = notes[word + 2]!;
      if (note <= Note.call) {
        const target = next + distanceOf(view, note, next);
        if (target < first || target >= limit)
          references.push(note === Note.call ? Use.call : Use.jump, at + bias, target + bias);
        if (note === Note.call) this.readCall(at + bias, next + bias, target + bias, bias);
        continue;
      }
      const value = note === Note.other ? 0 : view.getInt32(next - 4, true);
      if (note === Note.read) {
        if (fixed) references.push(Use.read, at + bias, value >>> 0);
        // An address is too large to be a distance as well, unless the program lies very low.
      } else if (
        note === Note.immediate &&
        fixed &&
        value >= span.start &&
        value <= span.end &&
        value > span.end - span.start
      )
        references.push(Use.number, at + bias, value);
      else if (note === Note.other || this.mayRefer(note, bytes[at]!, value)) {
        this.decoder.decode(bytes, at, limit);
        this.read(scan, at + bias, next + bias, first + bias, limit + bias);
      }
    }
    if (this.bases.size > 0) this.tryBases(scan, first, limit, bias);
    return stop;
  }

  record(scan: Scan, site: number, next: number, start: number, end: number): void {
    const { flow, displacement } = this.decoder;
    const bias = start - this.file.offsetOf(start, 1, "code");
    this.read(scan, site, next, start, end);
    if (flow === Flow.call) this.readCall(site, next, next + displacement, bias);
    if (this.bases.size > 0) this.tryBases(scan, start - bias, end - bias, bias);
  }

  possibleTargets(stretch: Stretch): number[] {
    const { file } = this;
    const { first, limit, bias } = stretch;
    const targets = possibleJumps(file, stretch);
    const bases = new Set(this.table === undefined ? [] : [this.table]);
    for (let at = first; at + 4 <= limit; at++) {
      const value = file.i32(at);
      if (file.bytes[at - 1] === 0xe8 && bases.size < MAX_BASES && this.learnsAddress(at + 4, at + 4 + value))
        bases.add(at + 4 + bias);
      for (const base of bases) if (this.isInside(base + value)) targets.push(base + value);
    }
    return targets;
  }

  constantArguments(start: number, site: number, bias: number): (Constant | undefined)[] {
    return stackArguments(this.file.bytes, start, site, (at, base) =>
      base === EBP && this.frameRegisterAt(at + bias) !== ESP ? undefined : this.table,
    );
  }

  /** Most of the numbers that end an instruction can be told from addresses without decoding it. */
  private mayRefer(note: number, opcode: number, value: number): boolean {
    const { table, file } = this;
    if (value < -COMMON_NUMBERS || value >= LOWEST_ADDRESS) return true;
    if (note === Note.immediate) return opcode === 0x05 || opcode === 0x81;
    return table !== undefined && (!file.fixed || this.isInside(table + value));
  }

  private read(scan: Scan, site: number, next: number, start: number, end: number): void {
    const { decoder, table } = this;
    const { flow, operand, displacement } = decoder;
    const { fixed } = this.file;
    if (flow === Flow.jump || flow === Flow.branch || flow === Flow.call) {
      const target = next + displacement;
      if (target >= start && target < end) scan.labels.push(target);
      else references.push(flow === Flow.call ? Use.call : Use.jump, site, target);
      return;
    }
    if (flow === Flow.return) scan.returns = true;
    else if (decoder.dispatches) {
      scan.dispatches = true;
      scan.origin = table;
    }
    if (operand === Operand.absolute && fixed) references.push(this.useOfWord(), site, displacement >>> 0);
    else if (operand === Operand.indexed) {
      const { base } = decoder;
      const address = this.isInside(displacement >>> 0) ? displacement >>> 0 : displacement;
      const distant = table === undefined ? -1 : table + displacement;
      const isPlausible = this.isInside(distant) || (table !== undefined && base >= 0 && decoder.hasIndex && !fixed);
      if (base !== ESP && isPlausible && (base !== EBP || this.frameRegisterAt(site) !== EBP))
        this.readDistance(site, distant);
      if (fixed && (Math.abs(address) >= LOWEST_ADDRESS || (base < 0 && !decoder.takesAddress)))
        references.push(Use.indexed, site, address);
    }
    if (decoder.immediateSize === 0) return;
    const { immediate } = decoder;
    if (fixed && this.isInside(immediate)) references.push(Use.number, site, immediate);
    if (table === undefined || !this.isInside(table + (immediate | 0)) || this.completed === site) return;
    if (isAddition(decoder) || (decoder.isMove && (immediate | 0) < -COMMON_NUMBERS))
      references.push(Use.tableAddress, site, table + (immediate | 0));
  }

  private readDistance(site: number, target: number): void {
    const { decoder } = this;
    if (decoder.hasIndex && decoder.base >= 0) references.push(Use.tableIndexed, site, target);
    else if (decoder.takesAddress || decoder.hasIndex) references.push(Use.tableAddress, site, target);
    // Only a stub jumps through ebx, which a function would have restored by then.
    else if (decoder.flow === Flow.jumpIndirect && decoder.base === EBX) references.push(Use.jumpThrough, site, target);
    else references.push(decoder.flow === Flow.callIndirect ? Use.tableCall : Use.tableRead, site, target);
  }

  private useOfWord(): Use {
    const { flow, takesAddress } = this.decoder;
    if (flow === Flow.callIndirect) return Use.callThrough;
    return flow === Flow.jumpIndirect ? Use.jumpThrough : takesAddress ? Use.address : Use.read;
  }

  private readCall(site: number, next: number, target: number, bias: number): void {
    const { ahead, code } = this;
    const { bytes } = this.file;
    if (!this.learnsAddress(next - bias, target - bias)) return;
    const sums: number[] = [];
    for (let at = (next - bias) | 0, count = 0; count < LOOK_AHEAD; count++) {
      const length = ahead.decode(bytes, at, bytes.length);
      if (length === 0 || ahead.flow > Flow.branch) break;
      const sum = ahead.immediateSize !== 0 && isAddition(ahead) ? next + (ahead.immediate | 0) : undefined;
      if (sum !== undefined && sum === this.table) {
        this.completed = at + bias;
        return;
      }
      if (sum !== undefined) sums.push(sum);
      at += length;
    }
    for (const base of [next, ...sums]) {
      this.bases.add(base);
      for (let range = ceilingIndex(code.starts, base - SHORT_REACH); code.starts[range]! < base + SHORT_REACH; range++)
        references.push(Use.number, site, code.starts[range]!);
    }
  }

  /** Whether a call, which returns to offset `next`, only serves to put that address into a register. */
  private learnsAddress(next: number, target: number): boolean {
    const { ordinary } = this;
    const hash = (target >> 4) & (ordinary.length - 1);
    if (target === next) return true;
    if (ordinary[hash] === target) return false;
    const isThunk = (int32(this.file.bytes, target | 0) & THUNK.mask) === THUNK.bits;
    if (!isThunk) ordinary[hash] = target;
    return isThunk;
  }

  private tryBases(scan: Scan, first: number, limit: number, bias: number): void {
    const { ahead, bases } = this;
    if (bases.size > MAX_BASES * MAX_BASES) scan.hasUnknownBase = true;
    for (let at = first, length = 1; at < limit && !scan.hasUnknownBase; at += length || 1) {
      length = ahead.decode(this.file.bytes, at, limit);
      if (length === 0) continue;
      if (ahead.operand === Operand.indexed && ahead.base !== ESP) this.tryDistance(at + bias, ahead.displacement);
      if (ahead.immediateSize !== 0 && isAddition(ahead)) this.tryDistance(at + bias, ahead.immediate | 0);
    }
    bases.clear();
  }

  private tryDistance(site: number, distance: number): void {
    for (const base of this.bases)
      if (this.isInside(base + distance)) references.push(Use.number, site, base + distance);
  }

  private isInside(address: number): boolean {
    return address >= this.file.span.start && address <= this.file.span.end;
  }

  /** The register from which the unwind table finds the caller's frame, if it says. */
  private frameRegisterAt(site: number): number | undefined {
    const { code } = this;
    const frames = code.framesOf?.(floorIndex(code.starts, site));
    const frame = frames?.find(({ start, end }) => site >= start && site < end);
    return frame && frameRuleAt(this.file, frame, site)?.register;
  }

  /** Where no header names the table, the C runtime's start-up code still computes its address. */
  private findTable(): number | undefined {
    for (const { start, end, offset } of this.file.loads.filter((load) => load.executable)) {
      const bytes = this.file.bytes.subarray(offset, offset + end - start);
      for (let at = bytes.indexOf(ADD_TO_EBX, CALL_LENGTH); at >= 0; at = bytes.indexOf(ADD_TO_EBX, at + 1)) {
        const table = start + at + int32(bytes, at + ADD_TO_EBX.length);
        const next = offset + at;
        const isLearnt = bytes[at - CALL_LENGTH] === 0xe8 && this.learnsAddress(next, next + int32(bytes, at - 4));
        if (isLearnt && this.isInside(table) && this.file.loadAt(table)?.writable !== false) return table;
      }
    }
    return undefined;
  }
}

function isAddition({ opcode, modrm }: Decoder): boolean {
  return opcode === 0x05 || (opcode === 0x81 && (modrm & 0x38) === 0 && modrm !== (0xc0 | ESP));
}

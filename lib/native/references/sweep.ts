/**
 * Reads the references out of a range of code.
 *
 * A range is swept from start to end, so every instruction in it counts, whatever its branch
 * conditions. Where that meets bytes that do not decode, the range may hold data, and is followed
 * along its control flow instead.
 */
import type { ElfFile } from "../elf/file.ts";
import { endsFlow, Flow, LOWEST_ADDRESS, Note, Operand } from "../instruction.ts";
import type { CodeMap } from "../layout/code-map.ts";
import { Decoder } from "../x86/decoder.ts";
import { Skimmer } from "../x86/skim.ts";

export const Use = {
  call: 0,
  jump: 1,
  /** The target is the word that holds the destination. */
  callThrough: 2,
  jumpThrough: 3,
  read: 4,
  address: 5,
  /** An immediate in a fixed-address program, which may be an address by chance. */
  number: 6,
  /** A base that registers are added to, in a fixed-address program. */
  indexed: 7,
  /** A distance from the global offset table, in the medium and large code models. */
  tableOffset: 8,
} as const;
export type Use = (typeof Use)[keyof typeof Use];

export const REFERENCE_WORDS = 3;

const NO_REFERENCES = new Float64Array(0);

/** Gathers one scan's references, so that each scan allocates once. */
class ReferenceList {
  private words = new Float64Array(REFERENCE_WORDS << 12);
  private length = 0;

  push(use: Use, site: number, target: number): void {
    if (this.length === this.words.length) this.grow();
    const { words, length } = this;
    words[length] = use;
    words[length + 1] = site;
    words[length + 2] = target;
    this.length = length + REFERENCE_WORDS;
  }

  /** Those pushed since the last call. */
  take(): Float64Array<ArrayBuffer> {
    // For a few words, `slice` costs more than the copying.
    const taken = new Float64Array(this.length);
    for (let index = 0; index < taken.length; index++) taken[index] = this.words[index]!;
    this.length = 0;
    return taken;
  }

  private grow(): void {
    const words = new Float64Array(this.length * 2);
    words.set(this.words);
    this.words = words;
  }
}

export class Scan {
  /** For each reference: its use, the instruction's address and the target. */
  references = NO_REFERENCES;
  /** Targets of jumps that stay inside the range. Unless asked for all, a sweep may leave out those that it decoded anyway. */
  readonly labels: number[] = [];
  returns = false;
  /** Whether it jumps to an address that it computes. */
  dispatches = false;
  /** The last instruction before the range's end, padding apart, if control gets that far. */
  lastFlow: Flow = Flow.halt;
  lastSite = 0;
  /** The address of the first bytes that did not decode. */
  undecodable: number | undefined;
}

const State = { unread: 0, clean: 1, dirty: 2 } as const;
const MAX_INT = 2 ** 31 - 1;

/** Shared, since each scan is finished before the next begins. */
const skimmer = new Skimmer();
const references = new ReferenceList();

export class Sweeper {
  private readonly decoder = new Decoder();
  private readonly states: Uint8Array;
  /** One bit for each byte of code, set where the sweep found an instruction. */
  private readonly boundaries: Uint8Array;
  private readonly peeked = new Map<number, Scan>();
  private readonly followed = new Set<number>();

  constructor(
    private readonly file: ElfFile,
    private readonly code: Pick<CodeMap, "count" | "hull" | "starts" | "ends">,
  ) {
    this.states = new Uint8Array(code.count);
    this.boundaries = new Uint8Array(Math.floor((code.hull.end - code.hull.start) / 8) + 1);
  }

  /** An address in the range, minus its file offset. */
  biasOf(range: number): number {
    const start = this.code.starts[range]!;
    return start - this.file.offsetOf(start, this.code.ends[range]! - start, "code");
  }

  /** A sweep made before the range is known to be live. It is kept for when it is. */
  peek(range: number): Scan {
    return this.peeked.getOrInsertComputed(range, () => this.sweep(range));
  }

  /** The sweep of a live range. */
  take(range: number): Scan {
    const scan = this.states[range] === State.unread ? undefined : this.peeked.get(range);
    return scan && this.peeked.delete(range) ? scan : this.sweep(range);
  }

  sweep(range: number, allLabels = false): Scan {
    const start = this.code.starts[range]!;
    const end = this.code.ends[range]!;
    const bias = this.biasOf(range);
    const first = (start - bias) | 0;
    const limit = (end - bias) | 0;
    const stop = skimmer.skim(this.file, first, limit, this.boundaries, (bias - this.code.hull.start) | 0);
    this.states[range] = stop < limit ? State.dirty : State.clean;
    const scan = new Scan();
    if (stop < limit) scan.undecodable = stop + bias;
    else this.findLast(scan, range, bias);
    this.readNotes(scan, first, limit, bias, allLabels);
    scan.references = references.take();
    return scan;
  }

  private readNotes(scan: Scan, first: number, limit: number, bias: number, allLabels: boolean): void {
    const { boundaries } = this;
    const { bytes, view, fixed, span } = this.file;
    const { notes, noteWords } = skimmer;
    const firstBit = (bias - this.code.hull.start) | 0;
    for (let word = 0; word < noteWords; word += 3) {
      const note = notes[word]!;
      const at = notes[word + 1]!;
      const next = notes[word + 2]!;
      if (note <= Note.call) {
        const distance = note === Note.shortJump ? view.getInt8(next - 1) : view.getInt32(next - 4, true);
        const target = (next + distance) | 0;
        const bit = (target + firstBit) | 0;
        if (target < first || target >= limit) {
          references.push(note === Note.call ? Use.call : Use.jump, at + bias, next + bias + distance);
        } else if (allLabels || ((boundaries[bit >>> 3]! >> (bit & 7)) & 1) === 0) scan.labels.push(target + bias);
        continue;
      }
      if (note === Note.other) {
        this.decoder.decode(bytes, at, limit);
        this.record(scan, at + bias, next + bias, first + bias, limit + bias);
        continue;
      }
      const value = view.getInt32(next - 4, true);
      if (note === Note.read) references.push(Use.read, at + bias, next + bias + value);
      else if (!fixed) continue;
      else if (note === Note.displacement) {
        if (Math.abs(value) >= LOWEST_ADDRESS) references.push(Use.indexed, at + bias, value);
      } else if (value >>> 0 >= span.start && value >>> 0 <= span.end)
        references.push(Use.number, at + bias, value >>> 0);
    }
  }

  /** Walks back over any padding to the range's last instruction. */
  private findLast(scan: Scan, range: number, bias: number): void {
    const start = this.code.starts[range]!;
    const end = this.code.ends[range]!;
    scan.lastFlow = Flow.next;
    for (let address = end - 1; address >= start; address--) {
      if (!this.isSwept(range, address)) continue;
      this.decoder.decode(this.file.bytes, (address - bias) | 0, (end - bias) | 0);
      scan.lastSite = address;
      if (this.decoder.flow === Flow.padding) continue;
      scan.lastFlow = this.decoder.flow;
      return;
    }
  }

  /** Follows control flow from `entry`, through instructions that neither the sweep nor an earlier call has read. */
  follow(range: number, entry: number): Scan {
    const [start, end, bias] = [this.code.starts[range]!, this.code.ends[range]!, this.biasOf(range)];
    const scan = new Scan();
    scan.labels.push(entry);
    while (scan.labels.length > 0) {
      let address = scan.labels.pop()!;
      while (!this.followed.has(address) && !this.isSwept(range, address)) {
        this.followed.add(address);
        const length = this.decoder.decode(this.file.bytes, address - bias, this.file.bytes.length);
        if (length === 0) {
          scan.undecodable ??= address;
          break;
        }
        const [site, next] = [address, address + length];
        this.record(scan, site, next, start, end);
        if (endsFlow(this.decoder.flow)) break;
        if (next > end) references.push(Use.jump, site, next);
        else if (next === end) [scan.lastFlow, scan.lastSite] = [this.decoder.flow, site];
        if (next >= end) break;
        address = next;
      }
    }
    scan.references = references.take();
    return scan;
  }

  /** Whether a clean sweep of the range has already read an instruction here. */
  isSwept(range: number, address: number): boolean {
    const bit = address - this.code.hull.start;
    return this.states[range] === State.clean && ((this.boundaries[bit >>> 3]! >> (bit & 7)) & 1) === 1;
  }

  /** Whether an instruction of the range may start here. Sweeps it, if nothing has. */
  mayStartInstruction(range: number, address: number): boolean {
    if (address === this.code.starts[range]) return true;
    if (this.states[range] === State.unread) this.peek(range);
    return this.states[range] === State.dirty || this.isSwept(range, address);
  }

  private record(scan: Scan, site: number, next: number, start: number, end: number): void {
    const { decoder } = this;
    const { flow, operand } = decoder;
    const { fixed, span } = this.file;
    const target = operand === Operand.relative ? next + decoder.displacement : decoder.displacement;
    if (flow === Flow.jump || flow === Flow.branch || flow === Flow.call) {
      if (target >= start && target < end) scan.labels.push(target);
      else references.push(flow === Flow.call ? Use.call : Use.jump, site, target);
      return;
    }
    if (flow === Flow.return) scan.returns = true;
    if (operand === Operand.relative || (operand === Operand.absolute && fixed)) {
      const plain = decoder.takesAddress ? Use.address : Use.read;
      references.push(
        flow === Flow.callIndirect ? Use.callThrough : flow === Flow.jumpIndirect ? Use.jumpThrough : plain,
        site,
        target,
      );
    } else {
      if (flow === Flow.jumpIndirect) scan.dispatches = true;
      if (operand === Operand.indexed && fixed) references.push(Use.indexed, site, target);
    }
    if (decoder.immediateSize === 0) return;
    const { immediate } = decoder;
    if (fixed && immediate >= span.start && immediate <= span.end) references.push(Use.number, site, immediate);
    // A compiler would have encoded a mere number this small in four bytes.
    if (decoder.immediateSize === 8 && Math.abs(immediate) <= MAX_INT)
      references.push(Use.tableOffset, site, immediate);
  }
}

/**
 * Divides an object's code into ranges: functions that a symbol or an unwind entry declares, and
 * pieces of the gaps between them. Every byte of code but padding lies in exactly one range.
 */
import type { ElfFile } from "../elf/file.ts";
import { STB, STT, type SymbolTable } from "../elf/symbols.ts";
import { type Frame, readFrames } from "../elf/unwind.ts";
import { ceilingIndex, floorIndex, joinOverlaps, type Range, sortedOrder, within } from "../sorted.ts";
import { cutGap } from "./gaps.ts";

export const RangeKind = { declared: 0, gap: 1, stub: 2 } as const;
export type RangeKind = (typeof RangeKind)[keyof typeof RangeKind];

const STUB_SECTION = /^\.i?plt(\.|$)/;
const PAGE_BITS = 8;
const SMALLEST_STUB_TABLE = 16;
/** `push` or `jmp` through a slot, after an optional `endbr64` and `bnd`. */
const STUB_OPENING = /^(f30f1efa)?(f2)?ff[23]5/;

export class CodeMap {
  readonly starts: number[] = [];
  readonly ends: number[] = [];
  readonly kinds: RangeKind[] = [];
  /** Where the object holds code, in ascending order. */
  readonly regions: Range[];
  /** From the first byte of code to the last. */
  readonly hull: Range;
  /** For each page of code, how many ranges start before it. It narrows the search for an address. */
  private readonly pages: Int32Array;
  private readonly frames: Frame[];
  private readonly frameStarts: number[];

  /** `knownEntries` are addresses that the loader calls. */
  constructor(
    private readonly file: ElfFile,
    tables: readonly SymbolTable[],
    knownEntries: readonly number[],
  ) {
    const sections = file.sections.filter((section) => section.mapped && section.executable);
    this.regions = (sections.length > 0 ? sections : file.loads.filter((load) => load.executable)).toSorted(
      (a, b) => a.start - b.start,
    );
    this.hull = { start: this.regions[0]?.start ?? 0, end: this.regions.at(-1)?.end ?? 0 };
    if (this.regions.some((region, index) => index > 0 && region.start < this.regions[index - 1]!.end)) {
      throw file.damaged("its regions of code overlap");
    }
    const stubTables: Range[] = sections.filter((section) => STUB_SECTION.test(section.name));

    const frames: Frame[] = [];
    for (const frame of readFrames(file)) {
      if (sections.length === 0 && this.opensLikeStubs(frame)) stubTables.push(frame);
      else if (this.holds(frame.start) && !within(stubTables, frame.start)) frames.push(frame);
    }
    const frameStarts = frames.map((frame) => frame.start);
    this.frames = Array.from(sortedOrder(frameStarts, file.span.start), (index) => frames[index]!);
    this.frameStarts = this.frames.map((frame) => frame.start);

    const [starts, ends, cuts] = [frameStarts, frames.map((frame) => frame.end), [...knownEntries]];
    for (const table of tables) {
      for (let symbol = 1; symbol < table.count; symbol++) {
        const isFunction = table.isFunction(symbol);
        const isLabel =
          table.type(symbol) === STT.NOTYPE && table.binding(symbol) !== STB.LOCAL && table.hasAddress(symbol);
        const start = table.value(symbol);
        if ((!isFunction && !isLabel) || !this.holds(start)) continue;
        if (isLabel || table.size(symbol) === 0) cuts.push(start);
        else if (!within(stubTables, start)) {
          starts.push(start);
          ends.push(start + table.size(symbol));
        }
      }
    }
    cuts.push(...stubTables.flatMap((table) => [table.start, table.end]));
    this.fill(joinOverlaps(starts, ends, file.span.start), Float64Array.from(cuts).sort(), stubTables);
    this.pages = new Int32Array(((this.hull.end - this.hull.start) >>> PAGE_BITS) + 2);
    for (let page = 0, range = 0; page < this.pages.length; page++) {
      while (range < this.count && this.starts[range]! < this.hull.start + page * 2 ** PAGE_BITS) range++;
      this.pages[page] = range;
    }
  }

  get count(): number {
    return this.starts.length;
  }

  holds(address: number): boolean {
    return address >= this.hull.start && address < this.hull.end && within(this.regions, address);
  }

  /** The range that holds the address, or -1. */
  rangeAt(address: number): number {
    if (address < this.hull.start || address >= this.hull.end) return -1;
    const page = (address - this.hull.start) >>> PAGE_BITS;
    const index = floorIndex(this.starts, address, this.pages[page], this.pages[page + 1]);
    return index >= 0 && address < this.ends[index]! ? index : -1;
  }

  /** The range in which execution from this address arrives, after any padding; or -1. */
  rangeFrom(address: number): number {
    const index = this.rangeAt(address);
    if (index >= 0 || !this.holds(address)) return index;
    const next = ceilingIndex(this.starts, address);
    return next < this.count ? next : -1;
  }

  framesOf(range: number): Frame[] {
    return this.frames.slice(
      ceilingIndex(this.frameStarts, this.starts[range]!),
      ceilingIndex(this.frameStarts, this.ends[range]!),
    );
  }

  /** One unwind entry covers a whole table of stubs, but each stub must be a range of its own. */
  private opensLikeStubs({ start, end }: Range): boolean {
    if (end - start < SMALLEST_STUB_TABLE || !this.holds(start)) return false;
    const at = this.file.offsetOf(start, 1, "code");
    return STUB_OPENING.test(this.file.bytes.toString("hex", at, at + 7));
  }

  private fill(declared: { starts: number[]; ends: number[] }, cuts: Float64Array, stubTables: Range[]): void {
    let next = 0;
    for (const region of this.regions) {
      let covered = region.start;
      for (; next < declared.starts.length && declared.starts[next]! < region.end; next++) {
        this.addGap(covered, declared.starts[next]!, cuts, stubTables);
        covered = Math.min(declared.ends[next]!, region.end);
        this.add(declared.starts[next]!, covered, RangeKind.declared);
      }
      this.addGap(covered, region.end, cuts, stubTables);
    }
  }

  private addGap(start: number, end: number, cuts: Float64Array, stubTables: Range[]): void {
    for (let from = start; from < end; ) {
      const to = Math.min(cuts[ceilingIndex(cuts, from + 1)] ?? end, end);
      for (const piece of cutGap(this.file, from, to)) {
        this.add(piece.start, piece.end, within(stubTables, from) ? RangeKind.stub : RangeKind.gap);
      }
      from = to;
    }
  }

  private add(start: number, end: number, kind: RangeKind): void {
    this.starts.push(start);
    this.ends.push(end);
    this.kinds.push(kind);
  }
}

/**
 * Divides an object's code into ranges: functions that a symbol or an unwind entry declares, and
 * pieces of the gaps between them. Every byte of code but padding lies in exactly one range.
 */
import type { ElfFile } from "../elf/file.ts";
import { STB, STT, type SymbolTable } from "../elf/symbols.ts";
import { type Frame, readFrames } from "../elf/unwind.ts";
import {
  ceilingIndex,
  countBelow,
  floorIndex,
  joinOverlaps,
  type Range,
  type Spans,
  sortedOrder,
  within,
} from "../sorted.ts";
import { cutGap } from "./gaps.ts";

export const RangeKind = { declared: 0, gap: 1, stub: 2 } as const;
export type RangeKind = (typeof RangeKind)[keyof typeof RangeKind];

const STUB_SECTION = /^\.i?plt(\.|$)/;
const PAGE_BITS = 8;
const SMALLEST_STUB_TABLE = 16;
/** `push` or `jmp` through a slot, after an optional `endbr64` and `bnd`. */
const STUB_OPENING = /^(f30f1efa)?(f2)?ff[23]5/;

export class CodeMap {
  readonly starts: Float64Array;
  readonly ends: Float64Array;
  readonly kinds: Uint8Array;
  /** Where the object holds code, in ascending order. */
  readonly regions: Range[];
  /** From the first byte of code to the last. */
  readonly hull: Range;
  /** For each page of code, how many ranges start before it. It narrows the search for an address. */
  private readonly pages: Int32Array;
  private readonly frames: Frame[];
  /** For each range, and one past the last, how many unwind entries start before it. */
  private readonly firstFrames: Int32Array;

  /** `knownEntries` are addresses that the loader calls. */
  constructor(
    private readonly file: ElfFile,
    tables: readonly SymbolTable[],
    knownEntries: readonly number[],
  ) {
    const sections = file.sections.filter((section) => section.mapped && section.executable);
    this.regions = (sections.length > 0 ? sections : file.loads.filter((load) => load.executable))
      .map(({ start, end }) => ({ start, end }))
      .sort((a, b) => a.start - b.start);
    this.hull = { start: this.regions[0]?.start ?? 0, end: this.regions.at(-1)?.end ?? 0 };
    if (this.regions.some((region, index) => index > 0 && region.start < this.regions[index - 1]!.end)) {
      throw file.damaged("its regions of code overlap");
    }
    const stubTables: Range[] = sections
      .filter((section) => STUB_SECTION.test(section.name))
      .map(({ start, end }) => ({ start, end }));

    const frames: Frame[] = [];
    for (const frame of readFrames(file)) {
      if (sections.length === 0 && this.opensLikeStubs(frame)) stubTables.push(frame);
      else if (this.holds(frame.start) && !within(stubTables, frame.start)) frames.push(frame);
    }
    const frameStarts = frames.map((frame) => frame.start);
    const order = sortedOrder(frameStarts, file.span.start);
    this.frames = frames.map((_, rank) => frames[order[rank]!]!);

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
    const ranges = coverRegions(
      file,
      this.regions,
      joinOverlaps(starts, ends, file.span.start),
      new Float64Array(cuts).sort(),
      stubTables,
    );
    this.starts = new Float64Array(ranges.starts);
    this.ends = new Float64Array(ranges.ends);
    this.kinds = new Uint8Array(ranges.kinds);
    const pageCount = ((this.hull.end - this.hull.start) >>> PAGE_BITS) + 2;
    const pageStarts = new Float64Array(pageCount);
    for (let page = 0; page < pageCount; page++) pageStarts[page] = this.hull.start + page * (1 << PAGE_BITS);
    this.pages = countBelow(this.starts, pageStarts);
    const sortedStarts = new Float64Array(this.frames.map((frame) => frame.start));
    this.firstFrames = countBelow(sortedStarts, new Float64Array(ranges.starts.concat(Infinity)));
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
    return this.frames.slice(this.firstFrames[range], this.firstFrames[range + 1]);
  }

  /** One unwind entry covers a whole table of stubs, but each stub must be a range of its own. */
  private opensLikeStubs({ start, end }: Range): boolean {
    if (end - start < SMALLEST_STUB_TABLE || !this.holds(start)) return false;
    const at = this.file.offsetOf(start, 1, "code");
    return STUB_OPENING.test(this.file.bytes.toString("hex", at, at + 7));
  }
}

/** The declared ranges, clipped to their regions, with the pieces of each gap between them. */
function coverRegions(
  file: ElfFile,
  regions: Range[],
  declared: Spans,
  cuts: Float64Array,
  stubTables: Range[],
): Spans & { kinds: RangeKind[] } {
  const ranges = { starts: [] as number[], ends: [] as number[], kinds: [] as RangeKind[] };
  const add = (start: number, end: number, kind: RangeKind): void => {
    ranges.starts.push(start);
    ranges.ends.push(end);
    ranges.kinds.push(kind);
  };
  const addGap = (start: number, end: number): void => {
    for (let from = start; from < end; ) {
      const cut = ceilingIndex(cuts, from + 1);
      const to = cut < cuts.length ? Math.min(cuts[cut]!, end) : end;
      for (const piece of cutGap(file, from, to))
        add(piece.start, piece.end, within(stubTables, from) ? RangeKind.stub : RangeKind.gap);
      from = to;
    }
  };
  let next = 0;
  for (const region of regions) {
    let covered = region.start;
    for (; next < declared.starts.length && declared.starts[next]! < region.end; next++) {
      addGap(covered, declared.starts[next]!);
      covered = Math.min(declared.ends[next]!, region.end);
      add(declared.starts[next]!, covered, RangeKind.declared);
    }
    addGap(covered, region.end);
  }
  return ranges;
}

/**
 * Divides an object's code into ranges: functions that a symbol or an unwind entry declares, and
 * pieces of the gaps between them. Every byte of code but padding and declared data lies in exactly one range.
 */
import type { Binary } from "../binary.ts";
import { STB, STT } from "../elf/symbols.ts";
import type { Frame } from "../elf/unwind.ts";
import type { Outline, Switch, Symbols } from "../linkable.ts";
import {
  AddressIndex,
  ceilingIndex,
  countBelow,
  joinOverlaps,
  type Range,
  SpanSet,
  type Spans,
  sortedOrder,
  within,
} from "../sorted.ts";
import { cutGap } from "./gaps.ts";
import { RangeKind } from "./range-kind.ts";
import { codeRegions } from "./regions.ts";

export { RangeKind };

export class CodeMap {
  readonly starts: Float64Array;
  readonly ends: Float64Array;
  readonly kinds: Uint8Array;
  /** Where the object holds code, in ascending order. */
  readonly regions: Range[];
  /** From the first byte of code to the last. */
  readonly hull: Range;
  private readonly index: AddressIndex;
  private readonly frames: Frame[];
  /** For each range, and one past the last, how many unwind entries start before it. */
  private readonly firstFrames: Int32Array;

  private readonly data: SpanSet;
  private readonly switches = new Map<number, Switch[]>();

  /** `knownEntries` are addresses that the loader calls. */
  constructor(file: Binary, outline: Outline, tables: readonly Symbols[], knownEntries: readonly number[]) {
    this.regions = codeRegions(file);
    this.hull = { start: this.regions[0]?.start ?? 0, end: this.regions.at(-1)?.end ?? 0 };
    if (this.regions.some((region, index) => index > 0 && region.start < this.regions[index - 1]!.end)) {
      throw file.damaged("its regions of code overlap");
    }
    const stubs = new SpanSet(outline.stubs, file.span.start);
    this.data = new SpanSet(outline.data ?? [], file.span.start);

    const frames = outline.frames.filter((frame) => this.holds(frame.start));
    const frameStarts = frames.map((frame) => frame.start);
    const order = sortedOrder(frameStarts, file.span.start);
    this.frames = frames.map((_, rank) => frames[order[rank]!]!);

    const [starts, ends, cuts] = [frameStarts, frames.map((frame) => frame.end), [...knownEntries]];
    for (const { start, end } of outline.functions ?? []) {
      if (!this.holds(start) || stubs.holds(start)) continue;
      starts.push(start);
      ends.push(end);
    }
    for (const table of tables) {
      for (let symbol = 1; symbol < table.count; symbol++) {
        const isFunction = table.isFunction(symbol);
        const isLabel =
          table.type(symbol) === STT.NOTYPE && table.binding(symbol) !== STB.LOCAL && table.hasAddress(symbol);
        const start = table.value(symbol);
        if ((!isFunction && !isLabel) || !this.holds(start)) continue;
        if (isLabel || table.size(symbol) === 0) cuts.push(start);
        else if (!stubs.holds(start)) {
          starts.push(start);
          ends.push(start + table.size(symbol));
        }
      }
    }
    for (const { start, end } of [...outline.stubs, ...(outline.data ?? [])]) cuts.push(start, end);
    const ranges = coverRegions(
      file,
      this.regions,
      joinOverlaps(starts, ends, file.span.start),
      new Float64Array(cuts).sort(),
      stubs,
      this.data,
    );
    this.starts = new Float64Array(ranges.starts);
    this.ends = new Float64Array(ranges.ends);
    this.kinds = new Uint8Array(ranges.kinds);
    this.index = new AddressIndex(this.starts);
    const sortedStarts = new Float64Array(this.frames.map((frame) => frame.start));
    this.firstFrames = countBelow(sortedStarts, new Float64Array(ranges.starts.concat(Infinity)));
    for (const each of outline.switches ?? [])
      this.switches.getOrInsertComputed(this.rangeAt(each.site), () => []).push(each);
  }

  get hasSwitches(): boolean {
    return this.switches.size > 0;
  }

  switchesIn(range: number): readonly Switch[] {
    return this.switches.get(range) ?? [];
  }

  get count(): number {
    return this.starts.length;
  }

  holds(address: number): boolean {
    return (
      address >= this.hull.start &&
      address < this.hull.end &&
      within(this.regions, address) &&
      !this.data.holds(address)
    );
  }

  /** The range that holds the address, or -1. */
  rangeAt(address: number): number {
    const index = this.index.floor(address);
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
}

/** The declared ranges, clipped to their regions, with the pieces of each gap between them. */
function coverRegions(
  file: Binary,
  regions: Range[],
  declared: Spans,
  cuts: Float64Array,
  stubs: SpanSet,
  data: SpanSet,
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
      const pieces = data.holds(from) ? [] : cutGap(file, from, to, stubs.holds(from));
      // On arm64 an entry may open with `nop`, where a build with branch protection has its marker.
      if (pieces[0] && cut > 0 && cuts[cut - 1] === from && file.architecture === "arm64") pieces[0].start = from;
      for (const piece of pieces) add(piece.start, piece.end, stubs.holds(from) ? RangeKind.stub : RangeKind.gap);
      from = to;
    }
  };
  let next = 0;
  for (const region of regions) {
    let covered = region.start;
    for (; next < declared.starts.length && declared.starts[next]! < region.end; next++) {
      addGap(covered, declared.starts[next]!);
      covered = Math.min(declared.ends[next]!, region.end);
      let from = declared.starts[next]!;
      for (const hole of data.between(from, covered)) {
        if (hole.start > from) add(from, hole.start, RangeKind.declared);
        from = hole.end;
      }
      if (from < covered) add(from, covered, RangeKind.declared);
    }
    addGap(covered, region.end);
  }
  return ranges;
}

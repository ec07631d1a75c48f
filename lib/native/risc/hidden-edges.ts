/** The ways through a function that no instruction names: to the cases of a computed jump, and to landing pads. */
import type { Binary } from "../binary.ts";
import { readExceptionTable } from "../elf/exception-table.ts";
import { endsFlow, Flow, isCall } from "../instruction.ts";
import { RangeKind } from "../layout/range-kind.ts";
import type { Ranges } from "../machine.ts";
import { floorIndex } from "../sorted.ts";
import type { RiscDecoder } from "./decoder.ts";

/** Where a computed jump may lead, leaving out what the instruction before surely leads to as well. */
export interface Cases {
  /** Whatever follows the end of the flow, or a call, which may never return. */
  possible: number[];
  /** Those that nothing else leads to. */
  likely: number[];
}

interface Guards {
  starts: Float64Array;
  guarded: { end: number; pad: number }[];
}

const NO_CASES: Cases = { possible: [], likely: [] };
const UNGUARDED: Guards = { starts: new Float64Array(0), guarded: [] };

export class HiddenEdges {
  private readonly cases = new Map<number, Cases>();
  /** Those of the range that was last asked about. */
  private guards = UNGUARDED;
  private range = -1;
  private start = 0;
  private end = 0;

  constructor(
    private readonly file: Binary,
    private readonly code: Ranges,
    private readonly decoder: RiscDecoder,
  ) {}

  /** Those of the computed jump at `site`. */
  casesOf(site: number): Cases {
    const range = this.rangeAt(site);
    return range < 0 ? NO_CASES : this.cases.getOrInsertComputed(range, () => this.findCases(range));
  }

  landingPadOf(site: number): number | undefined {
    if (site < this.start || site >= this.end) this.readGuards(this.rangeAt(site));
    if (this.guards === UNGUARDED) return undefined;
    const guard = this.guards.guarded[floorIndex(this.guards.starts, site)];
    return guard && site < guard.end ? guard.pad : undefined;
  }

  /** Whether a call is the last instruction of a function that is declared, or comes just before one. */
  endsFunction(site: number, next: number): boolean {
    if (site < this.start || site >= this.end) this.readGuards(this.rangeAt(site));
    const { kinds } = this.code;
    return (
      next === this.end &&
      (kinds?.[this.range] === RangeKind.declared || kinds?.[this.range + 1] === RangeKind.declared)
    );
  }

  private rangeAt(address: number): number {
    const range = floorIndex(this.code.starts, address, 0, this.code.count);
    return range >= 0 && address < this.code.ends[range]! ? range : -1;
  }

  private findCases(range: number): Cases {
    const { file, decoder } = this;
    const [start, end] = [this.code.starts[range]!, this.code.ends[range]!];
    const bias = start - file.offsetOf(start, end - start, "code");
    const cases: Cases = { possible: [], likely: [] };
    const labels = new Set<number>();
    let last: Flow = Flow.next;
    for (let address = start; address < end; ) {
      const length = decoder.decode(file.bytes, (address - bias) | 0, (end - bias) | 0);
      if (endsFlow(last) || isCall(last)) cases.possible.push(address);
      if (endsFlow(last)) cases.likely.push(address);
      last = length === 0 ? Flow.halt : decoder.flow;
      address += length || decoder.alignment;
      if (last === Flow.jump || last === Flow.branch) labels.add(address + decoder.displacement);
    }
    return { ...cases, likely: cases.likely.filter((address) => !labels.has(address)) };
  }

  private readGuards(range: number): void {
    const frames = (range < 0 ? undefined : this.code.framesOf?.(range)) ?? [];
    this.range = range;
    this.start = this.code.starts[range] ?? 0;
    this.end = this.code.ends[range] ?? 0;
    this.guards = UNGUARDED;
    if (frames.every((frame) => frame.exceptionTable === 0)) return;
    const guarded = frames.flatMap((frame) => readExceptionTable(this.file, frame).guarded);
    guarded.sort((a, b) => a.start - b.start);
    this.guards = { starts: Float64Array.from(guarded, ({ start }) => start), guarded };
  }
}

/** What lies around an address, and so how far a value that points there must be followed. */
import type { Binary } from "../binary.ts";
import { ALONE } from "../layout/data-map.ts";
import type { Ranges, Tables } from "../machine.ts";
import { ceilingIndex, floorIndex } from "../sorted.ts";

/** Flags. With none, there are only variables without pointers, which cannot make code live. */
export const Holds = {
  /** Constants, or pointers that are presumed to be used anyway. */
  plainData: 1,
  /** Code, or slots that are live only when something uses them. */
  entries: 2,
  /** Objects that hold pointers, which code may reach from a section anchor. */
  tables: 4,
} as const;

const KNOWN = 8;
/** No pointer opens with this many printable characters. */
const LITERAL = 5;
export const PAGE = 4096;

export class Pages {
  private readonly known: Uint8Array;
  private readonly start: number;

  constructor(
    private readonly file: Binary,
    private readonly code: Ranges,
    private readonly tables: Tables | undefined,
  ) {
    this.start = file.span.start - PAGE;
    this.known = new Uint8Array(Math.min((file.span.end - file.span.start) / PAGE, 2 ** 20) + 3);
  }

  isNear(address: number): boolean {
    return address > this.start && address < this.file.span.end + PAGE;
  }

  isCode(address: number): boolean {
    return address >= this.code.hull.start && address < this.code.hull.end;
  }

  /** The most that a low half, or an offset from an anchor, could reach from here. */
  around(address: number): number {
    const page = (address - this.start) >>> 12;
    if (!this.isNear(address) || page >= this.known.length) return Holds.plainData;
    this.known[page] ||= KNOWN | this.find(this.start + page * PAGE);
    return this.known[page]! & ~KNOWN;
  }

  /** Whether the program may write there. */
  isVariable(address: number): boolean {
    return this.isNear(address) && this.file.loadAt(address)?.writable !== false;
  }

  /** Whether a table that does not start at the address lies within reach of it. */
  hasTableBeside(address: number): boolean {
    const { tables } = this;
    if (!tables || (this.around(address) & Holds.tables) === 0) return !tables;
    const last = floorIndex(tables.objectStarts, address + 2 * PAGE);
    const table = last >= 0 && tables.objectStarts[last] === address ? last - 1 : last;
    return table >= 0 && tables.objectEnds[table]! > address - PAGE;
  }

  /**
   * Whether it is that of a string literal in a fixed-address program, which makes a blind spot of the tables around.
   */
  isLiteral(address: number): boolean {
    const { file } = this;
    const load = file.fixed && this.tables?.symbolStarts.has(address) === false ? file.loadAt(address) : undefined;
    if (!load || load.writable) return false;
    const start = (address - load.start + load.offset) | 0;
    for (let at = start; at < start + LITERAL; at++)
      if (!(file.bytes[at]! >= 0x20 && file.bytes[at]! < 0x7f)) return false;
    return true;
  }

  private find(page: number): number {
    const { file, code, tables } = this;
    const [start, end] = [page - PAGE, page + 3 * PAGE];
    if (!tables) return Holds.tables | Holds.entries;
    const table = floorIndex(tables.objectStarts, end);
    const holders = tables.holders.subarray(ceilingIndex(tables.addresses, start), ceilingIndex(tables.addresses, end));
    const hasConstants = file.loads.some((load) => !load.writable && load.start < end && load.end > start);
    return (
      (table >= 0 && tables.objectEnds[table]! > start ? Holds.tables : 0) |
      ((start < code.hull.end && end > code.hull.start) || holders.includes(ALONE) ? Holds.entries : 0) |
      (hasConstants || holders.length > 0 ? Holds.plainData : 0)
    );
  }
}

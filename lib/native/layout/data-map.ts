/**
 * Divides an object's pointers ("slots") by what keeps them alive.
 *
 * A slot in the global offset table stands alone. One inside a sized symbol belongs to that data
 * object. Any other is loose, and is presumed to be used: cutting data at the addresses that code
 * takes would be unsound, because of member addresses, `container_of` and end pointers.
 */
import type { Binary } from "../binary.ts";
import { Fill, type Relocations } from "../elf/relocations.ts";
import { STT } from "../elf/symbols.ts";
import type { Symbols } from "../linkable.ts";
import { AddressIndex, joinOverlaps, type Spans, sortedOrder, within } from "../sorted.ts";

/** What `holders` says of a slot that is in no data object. */
export const LOOSE = -1;
export const ALONE = -2;

/** Elsewhere the linker collects objects into arrays that code walks from end to end. */
const ORDINARY_DATA = [".data", ".data.rel.ro", ".rodata", ".bss", ".bss.rel.ro"];
const OFFSET_TABLES = [".got", ".got.plt"];
/** Vtables, tables of them, and type descriptions: the compiler's own, and never indexed from outside. */
const TYPE_DATA = /^_ZT[VTCI]/;

export class DataMap {
  /** The slots, in ascending order. */
  readonly addresses: Float64Array;
  readonly fills: Uint8Array;
  readonly symbols: Uint32Array;
  readonly values: Float64Array;
  readonly holders: Int32Array;
  /** The data objects that hold a slot, in ascending order. */
  readonly objectStarts: Float64Array;
  readonly objectEnds: Float64Array;
  /** The addresses at which some data symbol starts, and those among them that only mark a place. */
  readonly symbolStarts = new Set<number>();
  readonly labels: Float64Array;
  private readonly slotIndex: AddressIndex;
  private readonly objectIndex: AddressIndex;
  private readonly typeData: boolean[];
  private readonly namedAt = new Map<number, () => string>();

  constructor(file: Binary, tables: readonly Symbols[], relocations: Relocations) {
    const order = sortedOrder(relocations.addresses, file.span.start);
    this.addresses = new Float64Array(order.length);
    this.fills = new Uint8Array(order.length);
    this.symbols = new Uint32Array(order.length);
    this.values = new Float64Array(order.length);
    this.holders = new Int32Array(order.length);
    const offsetTables = file.sections.filter((section) => OFFSET_TABLES.includes(section.name));
    for (let slot = 0; slot < order.length; slot++) {
      const index = order[slot]!;
      const fill = relocations.fills[index]!;
      const address = relocations.addresses[index]!;
      this.addresses[slot] = address;
      this.fills[slot] = fill;
      this.symbols[slot] = relocations.symbols[index]!;
      this.values[slot] = relocations.values[index]!;
      this.holders[slot] =
        fill === Fill.call || fill === Fill.offsetTable || within(offsetTables, address) ? ALONE : LOOSE;
    }
    this.slotIndex = new AddressIndex(this.addresses);
    const { objects, labels } = this.readSymbols(file, tables);
    this.objectStarts = new Float64Array(objects.starts);
    this.objectEnds = new Float64Array(objects.ends);
    this.objectIndex = new AddressIndex(this.objectStarts);
    this.labels = new Float64Array(labels).sort();
    this.typeData = objects.starts.map((_, object) => TYPE_DATA.test(this.symbolOf(object)));
    for (const [object, start] of objects.starts.entries()) {
      this.holders.fill(object, this.slotFrom(start), this.slotFrom(objects.ends[object]!));
    }
  }

  get slotCount(): number {
    return this.addresses.length;
  }

  get objectCount(): number {
    return this.objectStarts.length;
  }

  /** The first slot at or after the address; `slotCount` if there is none. */
  slotFrom(address: number): number {
    return this.slotIndex.floor(address - 1) + 1;
  }

  /** The slot that starts at the address, or -1. */
  slotAt(address: number): number {
    const slot = this.slotFrom(address);
    return slot < this.slotCount && this.addresses[slot] === address ? slot : -1;
  }

  /** The first data object that starts after the address; `objectCount` if there is none. */
  objectAfter(address: number): number {
    return this.objectIndex.floor(address) + 1;
  }

  /** The data object that holds the address, or -1. */
  objectAt(address: number): number {
    const object = this.objectIndex.floor(address);
    return object >= 0 && address < this.objectEnds[object]! ? object : -1;
  }

  symbolOf(object: number): string {
    return this.namedAt.get(this.objectStarts[object]!)!();
  }

  isTypeData(object: number): boolean {
    return this.typeData[object]!;
  }

  private readSymbols(file: Binary, tables: readonly Symbols[]): { objects: Spans; labels: number[] } {
    const ordinary = file.sections.filter((section) => ORDINARY_DATA.includes(section.name));
    const [starts, ends, labels]: [number[], number[], number[]] = [[], [], []];
    for (const table of tables) {
      for (let symbol = 1; symbol < table.count; symbol++) {
        const type = table.type(symbol);
        if ((type !== STT.OBJECT && type !== STT.NOTYPE) || !table.hasAddress(symbol)) continue;
        const start = table.value(symbol);
        const size = table.size(symbol);
        this.symbolStarts.add(start);
        if (!within(ordinary, start)) continue;
        if (type === STT.NOTYPE) labels.push(start);
        else if (size > 0 && this.addresses[this.slotFrom(start)]! < start + size) {
          starts.push(start);
          ends.push(start + size);
          this.namedAt.set(start, () => table.name(symbol));
        }
      }
    }
    return { objects: joinOverlaps(starts, ends, file.span.start), labels };
  }
}

/** The addresses that an entry claims. Those of code that the linker discarded are among them, and point at no code. */
import { Cursor } from "../elf/dwarf-cursor.ts";
import type { Range } from "../sorted.ts";
import { AT, FORM, RLE } from "./constants.ts";
import { readOffset } from "./forms.ts";
import type { Entry, Unit } from "./units.ts";

/** The largest address, as near as a number holds it. */
const BASE_MARK = 2 ** 64;

/** Undefined for an entry that claims none. */
export function spansOf(entry: Entry): Range[] | undefined {
  const { unit } = entry;
  const list = entry.number(AT.ranges);
  if (list === undefined) {
    const start = entry.address(AT.low_pc);
    if (start === undefined) return undefined;
    return [{ start, end: entry.address(AT.high_pc) ?? start + (entry.number(AT.high_pc) ?? 0) }];
  }
  const base = unit.root.address(AT.low_pc) ?? 0;
  const cursor = new Cursor(unit.dwarf.file.debug(unit.version < 5 ? "ranges" : "rnglists"), list);
  if (entry.form(AT.ranges) === FORM.rnglistx) {
    const table = unit.root.number(AT.rnglists_base) ?? 0;
    cursor.offset = table + readOffset(new Cursor(cursor.file, table + list * unit.offsetSize), unit.offsetSize);
  }
  const first = cursor.offset;
  const spans = unit.version < 5 ? readPairs(cursor, base, unit) : readList(cursor, base, unit);
  unit.dwarf.file.spend(cursor.offset - first);
  return spans;
}

function readPairs(cursor: Cursor, base: number, { addressSize }: Unit): Range[] {
  const address = (): number => readOffset(cursor, addressSize);
  const spans: Range[] = [];
  for (let start = address(), end = address(); start !== 0 || end !== 0; start = address(), end = address()) {
    if (start === 2 ** (addressSize * 8) - 1) base = end;
    else spans.push({ start: base + start, end: base + end });
  }
  return spans;
}

function readList(cursor: Cursor, base: number, unit: Unit): Range[] {
  const spans: Range[] = [];
  const address = (): number => readOffset(cursor, unit.addressSize);
  const indexed = (): number => unit.indexedAddress(cursor.uleb());
  const sized = (start: number): number => spans.push({ start, end: start + cursor.uleb() });
  // A linker leaves zero for discarded code, and offsets from that must not be taken for addresses.
  const live = (start: number): number => start || BASE_MARK;
  for (let kind = cursor.u8(); kind !== RLE.end_of_list; kind = cursor.u8()) {
    if (kind === RLE.base_addressx) base = live(indexed());
    else if (kind === RLE.base_address) base = live(address());
    else if (kind === RLE.offset_pair) spans.push({ start: base + cursor.uleb(), end: base + cursor.uleb() });
    else if (kind === RLE.startx_endx) spans.push({ start: indexed(), end: indexed() });
    else if (kind === RLE.start_end) spans.push({ start: address(), end: address() });
    else if (kind === RLE.startx_length) sized(indexed());
    else if (kind === RLE.start_length) sized(address());
    else throw cursor.file.damaged(`a list of ranges has an entry of the unknown kind ${kind}`);
  }
  return spans;
}

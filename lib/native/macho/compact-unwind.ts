/** `__unwind_info`, by `<mach-o/compact_unwind_encoding.h>`. One entry covers a run of functions that unwind alike. */
import { Reader } from "../../reader.ts";
import type { MachFile } from "./file.ts";

const INDEX_ENTRY_SIZE = 12;
const [REGULAR_PAGE, COMPRESSED_PAGE] = [2, 3];
/** The mode that leaves a function to `__eh_frame`. */
const DWARF_MODE = { "x86-64": 4, arm64: 3 };

export interface CompactEntry {
  start: number;
  /** False where there is no information, or only `__eh_frame` has it. */
  isDescribed: boolean;
  /** The word that points to the personality routine. Zero for none, as for the exception table. */
  personality: number;
  exceptionTable: number;
}

/** In ascending order. The last one only ends the others. */
export function readCompactUnwind(file: MachFile): CompactEntry[] {
  const section = file.section("__unwind_info");
  if (!section?.mapped) return [];
  const { offset, start, end } = section;
  const table = new Reader(`the unwind table of ${file.name}`, file.bytes.subarray(offset, offset + end - start));
  if (table.u32(0) !== 1) throw table.damaged("it is of an unknown version");
  const [index, count] = [table.u32(20), table.u32(24)];
  if (count === 0) return [];
  const last = table.need(index, count * INDEX_ENTRY_SIZE, "its index") + (count - 1) * INDEX_ENTRY_SIZE;
  const exceptionTables = new Map<number, number>();
  for (let at = table.u32(index + 8); at < table.u32(last + 8); at += 8)
    exceptionTables.set(table.u32(at), file.base + table.u32(at + 4));

  const entries: CompactEntry[] = [];
  const add = (distance: number, encoding: number): void => {
    if (entries.length > table.bytes.length) throw table.damaged("its pages overlap");
    const [mode, personality] = [(encoding >>> 24) & 15, (encoding >>> 28) & 3];
    entries.push({
      start: file.base + distance,
      isDescribed: mode !== 0 && mode !== DWARF_MODE[file.architecture],
      personality: personality && file.base + table.u32(table.u32(12) + (personality - 1) * 4),
      exceptionTable: exceptionTables.get(distance) ?? 0,
    });
  };
  for (let at = index; at < last; at += INDEX_ENTRY_SIZE) readPage(table, table.u32(at + 4), table.u32(at), add);
  add(table.u32(last), 0);
  return entries.sort((a, b) => a.start - b.start);
}

function readPage(table: Reader, page: number, base: number, add: (distance: number, encoding: number) => void): void {
  const [kind, first, count] = [table.u32(page), page + table.u16(page + 4), table.u16(page + 6)];
  if (kind !== REGULAR_PAGE && kind !== COMPRESSED_PAGE) throw table.damaged("it has a page of an unknown kind");
  const commonCount = table.u32(8);
  for (let rank = 0; rank < count; rank++) {
    if (kind === REGULAR_PAGE) {
      add(table.u32(first + rank * 8), table.u32(first + rank * 8 + 4));
      continue;
    }
    const entry = table.u32(first + rank * 4);
    const number = entry >>> 24;
    const at =
      number < commonCount ? table.u32(4) + number * 4 : page + table.u16(page + 8) + (number - commonCount) * 4;
    add(base + (entry & 0xffffff), table.u32(at));
  }
}

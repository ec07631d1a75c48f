/** Searches of the bytes of code, for what no table lists. */
import type { Binary } from "../binary.ts";
import type { Range } from "../sorted.ts";

const TAKE_ADDRESS = Buffer.from([0x8d]);
const LONGEST_FUNCTION = 2 ** 20;
/** LLVM makes no table for fewer cases. */
const FIRST_ENTRIES = [0, 4, 8];

/** Visits each place in code where `size` bytes begin with the pattern, by file offset and by address. */
export function eachInCode(
  file: Binary,
  pattern: Buffer,
  size: number,
  visit: (at: number, address: number) => void,
): void {
  for (const { start, end, offset, executable } of file.sections) {
    const bytes = file.bytes.subarray(offset, executable ? offset + end - start : offset);
    for (let at = bytes.indexOf(pattern); at >= 0 && at + size <= bytes.length; at = bytes.indexOf(pattern, at + 1))
      visit(offset + at, start + at);
  }
}

/**
 * The `switch` tables that LLVM puts after an x86-64 function for Windows and macOS: `lea REGISTER, [TABLE]`, and there
 * small distances back from it. No run of instructions looks like that.
 */
export function findDistanceTables(file: Binary): Range[] {
  const code = file.sections.filter(({ executable }) => executable);
  const leadsBack = (table: number, entry: number): boolean => {
    const section = code.find(({ start, end }) => table >= start && entry + 4 <= end);
    const distance = section ? file.i32(entry - section.start + section.offset) : 1;
    return distance <= (entry === table ? -1 : 0) && distance > -LONGEST_FUNCTION && table + distance >= section!.start;
  };
  const starts = new Set<number>();
  eachInCode(file, TAKE_ADDRESS, 6, (at, address) => {
    if ((file.bytes[at + 1]! & 0xc7) !== 0x05 || (file.bytes[at - 1]! & 0xfb) !== 0x48) return;
    const table = address + 6 + file.i32(at + 2);
    if (table > address && table % 4 === 0 && FIRST_ENTRIES.every((entry) => leadsBack(table, table + entry)))
      starts.add(table);
  });
  return [...starts].map((start) => {
    let end = start + 4;
    while (!starts.has(end) && leadsBack(start, end)) end += 4;
    return { start, end };
  });
}

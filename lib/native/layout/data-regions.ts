/**
 * Where a program's own data lies. The loader never reads section headers, so they may be wrong in a program that runs:
 * they only rule out what they call code, or a table of the loader's or the unwinder's.
 */
import type { Binary, Section } from "../binary.ts";
import { ElfFile, SHT } from "../elf/file.ts";
import type { Range } from "../sorted.ts";

const PROGRAM_DATA: readonly number[] = [SHT.PROGBITS, SHT.INIT_ARRAY, SHT.FINI_ARRAY, SHT.PREINIT_ARRAY];
/** These describe code without being a way to it. */
const UNWIND_DATA = [".eh_frame", ".eh_frame_hdr", ".gcc_except_table"];
const LOADER_TABLE = /^\.(?:dyn|rel|gnu|hash|note|sframe)/;

export function dataRegions(file: Binary): Range[] {
  const sections = file.sections.filter(({ mapped }) => mapped);
  if (sections.length === 0) return file.loads.filter(({ executable }) => !executable);
  const isTable = ({ name, type }: Section): boolean =>
    UNWIND_DATA.includes(name) || (file.format === "elf" && !PROGRAM_DATA.includes(type) && LOADER_TABLE.test(name));
  const data = sections.filter((section) => !section.executable && !isTable(section));
  return file instanceof ElfFile ? [...data, ...undescribed(file, sections)] : data;
}

/** What is loaded and lies in no section or header: as a rule, only padding. */
function undescribed({ loads, headers }: ElfFile, sections: Section[]): Range[] {
  const inFile = sections.map(({ offset, start, end }) => ({ start: offset, end: offset + end - start }));
  const described = [...headers, ...inFile, { start: Infinity, end: Infinity }].sort((a, b) => a.start - b.start);
  return loads.flatMap((load) => {
    const bias = load.start - load.offset;
    const gaps: Range[] = [];
    let from = load.start;
    for (const { start, end } of described) {
      const to = Math.min(start + bias, load.end);
      if (from < to) gaps.push({ start: from, end: to });
      from = Math.max(from, end + bias);
    }
    return gaps;
  });
}

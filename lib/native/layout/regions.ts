/**
 * Where an object's code and its own data lie. The loader never reads ELF's section headers, so they may be wrong in a
 * program that runs. What is loaded and left out of them counts all the same.
 */
import type { Binary, Section } from "../binary.ts";
import { ElfFile, SHT } from "../elf/file.ts";
import type { Range } from "../sorted.ts";

const PROGRAM_DATA: readonly number[] = [SHT.PROGBITS, SHT.INIT_ARRAY, SHT.FINI_ARRAY, SHT.PREINIT_ARRAY];
/** These describe code without being a way to it. */
const UNWIND_DATA = [".eh_frame", ".eh_frame_hdr", ".gcc_except_table"];
const FILLING = 4;
const LOADER_TABLE = /^\.(?:dyn|rel|gnu|hash|note|sframe)/;

/** In ascending order. */
export function codeRegions(file: Binary): Range[] {
  const sections = mappedSections(file).filter(({ executable }) => executable);
  return (sections.length > 0 ? sections : file.loads.filter(({ executable }) => executable))
    .map(({ start, end }) => ({ start, end }))
    .sort((a, b) => a.start - b.start);
}

export function dataRegions(file: Binary): Range[] {
  const sections = mappedSections(file);
  if (sections.length === 0) return file.loads.filter(({ executable }) => !executable);
  const isTable = ({ name, type }: Section): boolean =>
    UNWIND_DATA.includes(name) || (file.format === "elf" && !PROGRAM_DATA.includes(type) && LOADER_TABLE.test(name));
  const data = sections.filter((section) => !section.executable && !isTable(section));
  return file instanceof ElfFile ? [...data, ...undescribed(file, sections)] : data;
}

/** A section of code takes in what follows it, unless that is a filling of one repeated word. */
function mappedSections(file: Binary): Section[] {
  const sections = file.sections.filter(({ mapped }) => mapped);
  if (!(file instanceof ElfFile)) return sections;
  const ends = new Map(undescribed(file, sections).map(({ start, end }) => [start, end]));
  return sections.map((section) => {
    const { executable, offset, start } = section;
    const end = executable && file.loadAt(start) === file.loadAt(section.end) ? ends.get(section.end) : undefined;
    if (end === undefined) return section;
    const rest = file.bytes.subarray(offset + section.end - start, offset + end - start);
    const period = rest.length > 2 * FILLING ? FILLING : 1;
    return rest.subarray(period).equals(rest.subarray(0, -period)) ? section : { ...section, end };
  });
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

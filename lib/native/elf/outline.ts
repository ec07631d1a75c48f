/** Where an ELF object's functions and stubs lie, by its unwind table and the names of its sections. */
import type { Outline } from "../linkable.ts";
import { type Range, within } from "../sorted.ts";
import { DT, type Dynamic } from "./dynamic.ts";
import type { ElfFile } from "./file.ts";
import { type Frame, readFrames } from "./unwind.ts";

const STUB_SECTION = /^\.i?plt(\.|$)/;
const SIZED_TABLES = [
  [DT.STRTAB, DT.STRSZ],
  [DT.RELA, DT.RELASZ],
  [DT.REL, DT.RELSZ],
  [DT.JMPREL, DT.PLTRELSZ],
] as const;
const SMALLEST_STUB_TABLE = 16;
/** `push` or `jmp` through a slot, after an optional `endbr` and `bnd`. Only on x86 do linkers describe stubs. */
const STUB_OPENING = /^(f30f1ef[ab])?(f2)?ff([23]5|[ab]3)/;

export function readOutline(file: ElfFile, dynamic: Dynamic): Outline {
  const sections = file.sections.filter((section) => section.mapped && section.executable);
  const stubs: Range[] = sections
    .filter(({ name }) => STUB_SECTION.test(name))
    .map(({ start, end }) => ({ start, end }));
  const frames: Frame[] = [];
  for (const frame of readFrames(file)) {
    if (sections.length === 0 && opensLikeStubs(file, frame)) stubs.push(frame);
    else if (!within(stubs, frame.start)) frames.push(frame);
  }
  return { frames, stubs, data: sections.length === 0 ? tablesAmongCode(file, dynamic, frames) : undefined };
}

/** Without sections, a segment of code may open with the headers and the loader's tables, as most do on arm64. */
function tablesAmongCode(file: ElfFile, dynamic: Dynamic, frames: Frame[]): Range[] {
  const load = file.loadAt(dynamic.value(DT.SYMTAB) ?? -1);
  if (!load?.executable) return [];
  const ends = SIZED_TABLES.map(([tag, sizeTag]) => (dynamic.value(tag) ?? 0) + (dynamic.value(sizeTag) ?? 0));
  const end = Math.max(load.start, ...ends.filter((each) => each <= load.end));
  const entries = [file.entry, dynamic.value(DT.INIT) ?? 0, ...frames.map(({ start }) => start)];
  return entries.some((entry) => entry > load.start && entry < end) ? [] : [{ start: load.start, end }];
}

/** One unwind entry covers a whole table of stubs, but each stub must be a range of its own. */
function opensLikeStubs(file: ElfFile, { start, end }: Range): boolean {
  if (!file.architecture.startsWith("x86")) return false;
  if (end - start < SMALLEST_STUB_TABLE || !file.loadAt(start)?.executable) return false;
  const at = file.offsetOf(start, 1, "code");
  return STUB_OPENING.test(file.bytes.toString("hex", at, at + 7));
}

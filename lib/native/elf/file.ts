/**
 * The headers of a 64-bit little-endian ELF file. Segments are the truth, since the loader reads
 * nothing else; sections only refine them, and may be absent.
 */
import { type Architecture, Binary, type Section, type Segment } from "../binary.ts";
import type { Reader } from "../reader.ts";
import type { Range } from "../sorted.ts";

const HEADER_SIZE = 64;
const PROGRAM_HEADER_SIZE = 56;
const SECTION_HEADER_SIZE = 64;
const ET_EXEC = 2;
const ET_DYN = 3;
const SHN_XINDEX = 0xffff;
const SHF_ALLOC = 2;
const SHF_EXECINSTR = 4;
const SHF_TLS = 0x400;
const SHF_COMPRESSED = 0x800;
export const MAX_SPAN = 2 ** 32;

export const PT = { LOAD: 1, DYNAMIC: 2, INTERP: 3, TLS: 7, GNU_EH_FRAME: 0x6474e550 } as const;
export const SHT = {
  PROGBITS: 1,
  SYMTAB: 2,
  RELA: 4,
  NOBITS: 8,
  INIT_ARRAY: 14,
  FINI_ARRAY: 15,
  PREINIT_ARRAY: 16,
} as const;

export class ElfFile extends Binary {
  readonly format = "elf";
  readonly architecture: Architecture = "x86-64";
  readonly wordSize: 4 | 8 = 8;
  readonly fixed: boolean;
  readonly entry: number;
  readonly segments: Segment[];
  readonly loads: Segment[];
  readonly sections: Section[];

  readonly span: Range;
  readonly interpreter: string | undefined;

  constructor(name: string, bytes: Uint8Array) {
    super(name, bytes);
    this.need(0, HEADER_SIZE, "the ELF header");
    const type = this.u16(16);
    if (this.u8(4) !== 2 || this.u8(5) !== 1 || (type !== ET_EXEC && type !== ET_DYN)) {
      throw this.damaged("its ELF header has an unknown class, byte order or type");
    }
    this.fixed = type === ET_EXEC;
    this.entry = this.u64(24);
    this.segments = this.readSegments();
    this.loads = this.segments.filter((segment) => segment.type === PT.LOAD);
    if (this.loads.length === 0) throw this.damaged("it has no loadable segment");
    this.span = {
      start: Math.min(...this.loads.map((load) => load.start)),
      end: Math.max(...this.loads.map((load) => load.memoryEnd)),
    };
    if (this.loads.some((load) => load.end - this.span.start >= MAX_SPAN) || !Number.isSafeInteger(this.span.end)) {
      throw this.damaged("its segments span more than 4 GiB, or lie outside user space");
    }
    if (this.loads.some((load) => load.executable && load.end === load.start && load.memoryEnd > load.start)) {
      throw this.damaged("its code is missing, as in a file of debug information");
    }
    this.sections = readSections(this);
    for (const { name, start, end, offset, mapped } of this.sections) {
      if (mapped && this.offsetOf(start, end - start, `section ${name}`) !== offset)
        throw this.damaged(`section ${name} and its segment disagree on where it lies`);
    }
    const interpreter = this.segment(PT.INTERP);
    this.interpreter = interpreter && this.string(interpreter.offset);
  }

  segment(type: number): Segment | undefined {
    return this.segments.find((segment) => segment.type === type);
  }

  private readSegments(): Segment[] {
    const count = this.u16(56);
    if (count > 0 && this.u16(54) !== PROGRAM_HEADER_SIZE)
      throw this.damaged("its program headers have the wrong size");
    const table = this.need(this.u64(32), count * PROGRAM_HEADER_SIZE, "the program header table");
    return Array.from({ length: count }, (_, index) => {
      const at = table + index * PROGRAM_HEADER_SIZE;
      const [flags, offset, start, size] = [this.u32(at + 4), this.u64(at + 8), this.u64(at + 16), this.u64(at + 32)];
      if (size > 0) this.need(offset, size, `segment ${index}`);
      const memoryEnd = start + Math.max(size, this.u64(at + 40));
      return {
        type: this.u32(at),
        offset,
        start,
        end: start + size,
        memoryEnd,
        writable: (flags & 2) !== 0,
        executable: (flags & 1) !== 0,
      };
    });
  }
}

/** The section table alone, which is all that a file of debug information has to be read by. */
export function readSections(file: Reader): Section[] {
  const table = file.u64(40);
  if (table === 0 || file.u16(58) === 0) return [];
  if (file.u16(58) !== SECTION_HEADER_SIZE) throw file.damaged("its section headers have the wrong size");
  file.need(table, SECTION_HEADER_SIZE, "the section header table");
  // Counts too large for the ELF header are kept in section 0.
  const count = file.u16(60) || file.u64(table + 32);
  if (count === 0) return [];
  const namesIndex = file.u16(62) === SHN_XINDEX ? file.u32(table + 40) : file.u16(62);
  file.need(table, count * SECTION_HEADER_SIZE, "the section header table");
  if (namesIndex >= count) throw file.damaged("its section names are in a section that does not exist");
  const names = file.u64(table + namesIndex * SECTION_HEADER_SIZE + 24);
  return Array.from({ length: count }, (_, index) => {
    const at = table + index * SECTION_HEADER_SIZE;
    const [type, flags, start, offset] = [file.u32(at + 4), file.u32(at + 8), file.u64(at + 16), file.u64(at + 24)];
    const size = index === 0 ? 0 : file.u64(at + 32);
    const name = namesIndex === 0 ? "" : file.string(names + file.u32(at));
    const stored = type !== SHT.NOBITS && size > 0;
    const mapped = stored && (flags & SHF_ALLOC) !== 0;
    if (stored) file.need(offset, size, `section ${name}`);
    const [executable, threadLocal] = [(flags & SHF_EXECINSTR) !== 0, (flags & SHF_TLS) !== 0];
    const [link, compressed] = [file.u32(at + 40), (flags & SHF_COMPRESSED) !== 0];
    return { name, type, start, end: start + size, offset, link, mapped, executable, threadLocal, compressed };
  });
}

/**
 * The headers of a little-endian ELF file of either class. Segments are the truth, since the loader reads
 * nothing else; sections only refine them, and may be absent.
 */

import type { Reader } from "../../reader.ts";
import { type Architecture, Binary, type Section, type Segment } from "../binary.ts";
import type { Range } from "../sorted.ts";

/** By `e_machine`, with the class that its ABI has. */
const ARCHITECTURES = new Map<number, { architecture: Architecture; wordSize: number }>([
  [3, { architecture: "x86", wordSize: 4 }],
  [62, { architecture: "x86-64", wordSize: 8 }],
  [183, { architecture: "arm64", wordSize: 8 }],
  [243, { architecture: "riscv64", wordSize: 8 }],
]);

/** Where the fields lie in each class. */
const LAYOUTS = {
  4: {
    header: { size: 52, phoff: 28, shoff: 32, phentsize: 42, phnum: 44, shentsize: 46, shnum: 48, shstrndx: 50 },
    segment: { size: 32, flags: 24, offset: 4, vaddr: 8, filesz: 16, memsz: 20 },
    section: { size: 40, addr: 12, offset: 16, length: 20, link: 24 },
  },
  8: {
    header: { size: 64, phoff: 32, shoff: 40, phentsize: 54, phnum: 56, shentsize: 58, shnum: 60, shstrndx: 62 },
    segment: { size: 56, flags: 4, offset: 8, vaddr: 16, filesz: 32, memsz: 40 },
    section: { size: 64, addr: 16, offset: 24, length: 32, link: 40 },
  },
} as const;
const ET_EXEC = 2;
const ET_DYN = 3;
const SHN_XINDEX = 0xffff;
const SHF_ALLOC = 2;
const SHF_EXECINSTR = 4;
const SHF_TLS = 0x400;
const SHF_COMPRESSED = 0x800;
/** Linux starts no 64-bit program with more. */
const MAX_SEGMENTS = 1170;
export const MAX_SPAN = 2 ** 32;

export const PT = { LOAD: 1, DYNAMIC: 2, INTERP: 3, TLS: 7, GNU_EH_FRAME: 0x6474e550 } as const;
export const SHT = {
  PROGBITS: 1,
  SYMTAB: 2,
  RELA: 4,
  NOBITS: 8,
  REL: 9,
  INIT_ARRAY: 14,
  FINI_ARRAY: 15,
  PREINIT_ARRAY: 16,
} as const;

export function wordSizeOf(bytes: Uint8Array): 4 | 8 {
  return bytes[4] === 1 ? 4 : 8;
}

/** Undefined for a header that names one which is not analysed. */
export function architectureOf(bytes: Uint8Array): Architecture | undefined {
  const known = bytes[5] === 1 ? ARCHITECTURES.get(bytes[18]! | (bytes[19]! << 8)) : undefined;
  return known?.wordSize === bytes[4]! * 4 ? known.architecture : undefined;
}

/** Whether a loader for the architecture would pass over the file. One that is too damaged to tell is not foreign. */
export function isForeign(bytes: Uint8Array, architecture: Architecture): boolean {
  return bytes.length >= 20 && (architectureOf(bytes) ?? architecture) !== architecture;
}

export class ElfFile extends Binary {
  readonly format = "elf";
  readonly architecture: Architecture;
  readonly wordSize: 4 | 8;
  readonly fixed: boolean;
  readonly entry: number;
  readonly segments: Segment[];
  readonly loads: Segment[];
  readonly sections: Section[];
  /** Where its three kinds of header lie in the file. */
  readonly headers: Range[] = [];
  readonly span: Range;
  readonly interpreter: string | undefined;

  constructor(name: string, bytes: Uint8Array) {
    super(name, bytes);
    this.wordSize = wordSizeOf(bytes);
    this.need(0, LAYOUTS[this.wordSize].header.size, "the ELF header");
    const type = this.u16(16);
    const architecture = architectureOf(bytes);
    if (!architecture || (type !== ET_EXEC && type !== ET_DYN)) {
      throw this.damaged("its ELF header has an unknown class, byte order or type");
    }
    this.architecture = architecture;
    this.fixed = type === ET_EXEC;
    this.entry = this.word(24);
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
    const { header, section } = LAYOUTS[this.wordSize];
    this.headers.push({
      start: this.word(header.shoff),
      end: this.word(header.shoff) + this.sections.length * section.size,
    });
    for (const { name, start, end, offset, mapped, executable } of this.sections) {
      if (mapped && this.offsetOf(start, end - start, `section ${name}`) !== offset)
        throw this.damaged(`section ${name} and its segment disagree on where it lies`);
      if (mapped && executable && !this.loadAt(start)?.executable)
        throw this.damaged(`section ${name} and its segment disagree on whether it is code`);
    }
    const interpreter = this.segment(PT.INTERP);
    this.interpreter = interpreter && this.string(interpreter.offset);
  }

  segment(type: number): Segment | undefined {
    return this.segments.find((segment) => segment.type === type);
  }

  private readSegments(): Segment[] {
    const { header, segment } = LAYOUTS[this.wordSize];
    const count = this.u16(header.phnum);
    if (count > MAX_SEGMENTS) throw this.damaged(`it has more than ${MAX_SEGMENTS} segments`);
    if (count > 0 && this.u16(header.phentsize) !== segment.size)
      throw this.damaged("its program headers have the wrong size");
    const table = this.need(this.word(header.phoff), count * segment.size, "the program header table");
    this.headers.push({ start: 0, end: header.size }, { start: table, end: table + count * segment.size });
    return Array.from({ length: count }, (_, index) => {
      const at = table + index * segment.size;
      const [flags, offset] = [this.u32(at + segment.flags), this.word(at + segment.offset)];
      const [start, size] = [this.word(at + segment.vaddr), this.word(at + segment.filesz)];
      if (size > 0) this.need(offset, size, `segment ${index}`);
      const memoryEnd = start + Math.max(size, this.word(at + segment.memsz));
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
  const wordSize = wordSizeOf(file.bytes);
  const { header, section } = LAYOUTS[wordSize];
  const word = (offset: number): number => file.unsigned(offset, wordSize);
  const table = word(header.shoff);
  if (table === 0 || file.u16(header.shentsize) === 0) return [];
  if (file.u16(header.shentsize) !== section.size) throw file.damaged("its section headers have the wrong size");
  file.need(table, section.size, "the section header table");
  // Counts too large for the ELF header are kept in section 0.
  const count = file.u16(header.shnum) || word(table + section.length);
  if (count === 0) return [];
  const namesIndex =
    file.u16(header.shstrndx) === SHN_XINDEX ? file.u32(table + section.link) : file.u16(header.shstrndx);
  file.need(table, count * section.size, "the section header table");
  if (namesIndex >= count) throw file.damaged("its section names are in a section that does not exist");
  const names = word(table + namesIndex * section.size + section.offset);
  return Array.from({ length: count }, (_, index) => {
    const at = table + index * section.size;
    const [type, flags] = [file.u32(at + 4), file.u32(at + 8)];
    const [start, offset] = [word(at + section.addr), word(at + section.offset)];
    const size = index === 0 ? 0 : word(at + section.length);
    const name = namesIndex === 0 ? "" : file.string(names + file.u32(at));
    const stored = type !== SHT.NOBITS && size > 0;
    const mapped = stored && (flags & SHF_ALLOC) !== 0;
    if (stored) file.need(offset, size, `section ${name}`);
    const [executable, threadLocal] = [(flags & SHF_EXECINSTR) !== 0, (flags & SHF_TLS) !== 0];
    const [link, compressed] = [file.u32(at + section.link), (flags & SHF_COMPRESSED) !== 0];
    return { name, type, start, end: start + size, offset, link, mapped, executable, threadLocal, compressed };
  });
}

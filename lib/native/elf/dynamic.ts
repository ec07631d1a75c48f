/** The dynamic section: what an object asks of the loader, and where its tables are. */
import { type ElfFile, PT } from "./file.ts";

export const DT = {
  NEEDED: 1,
  PLTRELSZ: 2,
  PLTGOT: 3,
  HASH: 4,
  STRTAB: 5,
  SYMTAB: 6,
  RELA: 7,
  RELASZ: 8,
  STRSZ: 10,
  INIT: 12,
  FINI: 13,
  SONAME: 14,
  RPATH: 15,
  SYMBOLIC: 16,
  REL: 17,
  RELSZ: 18,
  PLTREL: 20,
  JMPREL: 23,
  INIT_ARRAY: 25,
  FINI_ARRAY: 26,
  INIT_ARRAYSZ: 27,
  FINI_ARRAYSZ: 28,
  RUNPATH: 29,
  FLAGS: 30,
  PREINIT_ARRAY: 32,
  PREINIT_ARRAYSZ: 33,
  RELRSZ: 35,
  RELR: 36,
  ANDROID_REL: 0x6000000f,
  ANDROID_RELA: 0x60000011,
  ANDROID_RELR: 0x6fffe000,
  GNU_HASH: 0x6ffffef5,
  DEPAUDIT: 0x6ffffefb,
  AUDIT: 0x6ffffefc,
  VERSYM: 0x6ffffff0,
  FLAGS_1: 0x6ffffffb,
  VERDEF: 0x6ffffffc,
  VERNEED: 0x6ffffffe,
  AARCH64_AUTH_RELR: 0x70000012,
  AUXILIARY: 0x7ffffffd,
  FILTER: 0x7fffffff,
} as const;

const DF_SYMBOLIC = 2;
const DF_1_NODEFLIB = 0x800;
const DF_1_PIE = 0x08000000;

/** Empty for a static program. */
export class Dynamic {
  private readonly values = new Map<number, number[]>();
  /** The file offset of the dynamic string table. */
  readonly strings: number;

  constructor(private readonly file: ElfFile) {
    const segment = file.segment(PT.DYNAMIC);
    if (segment) this.read(segment.start);
    else if (file.interpreter !== undefined) throw file.damaged("it names a loader but has no dynamic section");
    const strings = this.value(DT.STRTAB);
    if (segment && (strings === undefined || !this.values.has(DT.SYMTAB))) {
      throw file.damaged("its dynamic section names no string or symbol table");
    }
    this.strings =
      strings === undefined ? 0 : file.offsetOf(strings, this.value(DT.STRSZ) ?? 0, "the dynamic string table");
  }

  /** As in the loader, the last of several entries counts. */
  value(tag: number): number | undefined {
    return this.values.get(tag)?.at(-1);
  }

  /** The string of each entry with this tag. */
  names(tag: number): string[] {
    return (this.values.get(tag) ?? []).map((offset) => this.file.string(this.strings + offset));
  }

  /** The file offset of a table that the tag points to. */
  table(tag: number, what: string, size = 1): number | undefined {
    const address = this.value(tag);
    return address === undefined || size === 0 ? undefined : this.file.offsetOf(address, size, what);
  }

  get soname(): string | undefined {
    return this.names(DT.SONAME).at(-1);
  }

  /** Looks in itself before the global scope. */
  get symbolic(): boolean {
    return this.values.has(DT.SYMBOLIC) || this.flag(DT.FLAGS, DF_SYMBOLIC);
  }

  get skipsDefaultFolders(): boolean {
    return this.flag(DT.FLAGS_1, DF_1_NODEFLIB);
  }

  /** Some libraries can also be run, so an interpreter alone does not make a program. */
  get isProgram(): boolean {
    if (this.file.fixed || this.flag(DT.FLAGS_1, DF_1_PIE)) return true;
    // Without symbols to export, as after packing, it can only be started.
    if (this.value(DT.SYMTAB) === undefined && this.file.entry !== 0) return true;
    return this.file.interpreter !== undefined && this.soname === undefined;
  }

  private flag(tag: number, mask: number): boolean {
    return ((this.value(tag) ?? 0) & mask) !== 0;
  }

  private read(start: number): void {
    const { wordSize } = this.file;
    for (let address = start; ; address += 2 * wordSize) {
      const at = this.file.offsetOf(address, 2 * wordSize, "the dynamic section");
      const tag = this.file.word(at);
      if (tag === 0) return;
      const value = this.file.word(at + wordSize);
      const earlier = this.values.get(tag);
      if (earlier) earlier.push(value);
      else this.values.set(tag, [value]);
    }
  }
}

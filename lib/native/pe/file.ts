/** The headers of a PE32+ image. Addresses are those at its preferred base, as `objdump` shows them. */

import type { Reader } from "../../reader.ts";
import { Binary, type Section, type Segment } from "../binary.ts";
import { MAX_SPAN, SHT } from "../elf/file.ts";
import type { Range } from "../sorted.ts";

export const Directory = {
  exports: 0,
  imports: 1,
  resources: 2,
  exceptions: 3,
  relocations: 5,
  debug: 6,
  threadLocal: 9,
  loadConfiguration: 10,
  delayImports: 13,
  runtime: 14,
} as const;

export const SYMBOL_SIZE = 18;
export const MANAGED = "a .NET assembly";
const SIGNATURE = 0x4550;
const PE32_PLUS = 0x20b;
const AMD64 = 0x8664;
const SECTION_HEADER_SIZE = 40;
const SECTOR = 512;
const PAGE = 4096;
const [RELOCATIONS_STRIPPED, DLL, DYNAMIC_BASE] = [1, 0x2000, 0x40];
const [EXECUTE, WRITE] = [0x20000000, 0x80000000];
/** These hold the loader's and the unwinder's tables, and none of the program's data. */
const TABLES = [".pdata", ".xdata", ".reloc", ".rsrc"];
const MACHINES: Record<number, string> = { 332: "32-bit x86", 452: "32-bit Arm", 512: "Itanium", 43620: "arm64" };

/** What a file that begins with `MZ` is, unless it is for x86-64 or too damaged to tell. */
export function otherKindOfPe(file: Reader): string | undefined {
  const size = file.bytes.length;
  const header = size < 64 ? size : file.u32(0x3c);
  if (header + 26 > size) return undefined;
  if (file.u32(header) !== SIGNATURE) return "a DOS or 16-bit Windows program";
  const [machine, isWide] = [file.u16(header + 4), file.u16(header + 24) === PE32_PLUS];
  const directories = header + 24 + (isWide ? 112 : 96);
  const runtime = directories + Directory.runtime * 8;
  if (runtime + 8 <= size && file.u32(directories - 4) > Directory.runtime && file.u32(runtime) !== 0) return MANAGED;
  if (machine === AMD64) return undefined;
  return `a Windows (PE32${isWide ? "+" : ""}) program for ${MACHINES[machine] ?? `machine ${machine}`}`;
}

export class PeFile extends Binary {
  readonly format = "pe";
  readonly architecture = "x86-64";
  readonly wordSize = 8;
  readonly fixed: boolean;
  /** Zero for a library that has none. */
  readonly entry: number;
  readonly loads: Segment[] = [];
  readonly sections: Section[] = [];
  readonly span: Range;
  readonly base: number;
  readonly isLibrary: boolean;
  /** The file offset and the length of the COFF symbol table. */
  readonly symbolTable: { offset: number; count: number };
  private readonly optional: number;

  constructor(name: string, bytes: Uint8Array) {
    super(name, bytes);
    const header = this.need(this.u32(0x3c), 24 + 112, "the PE header");
    const optional = header + 24;
    if (this.u32(header) !== SIGNATURE || this.u16(optional) !== PE32_PLUS)
      throw this.damaged("its PE header has an unknown signature or kind");
    this.optional = optional;
    this.base = this.u64(optional + 24);
    this.isLibrary = (this.u16(header + 22) & DLL) !== 0;
    this.entry = this.u32(optional + 16) && this.addressAt(optional + 16);
    this.symbolTable = { offset: this.u32(header + 12), count: this.u32(header + 12) && this.u32(header + 16) };
    this.readSections(optional + this.u16(header + 20), this.u16(header + 6));
    this.span = { start: this.base, end: this.loads.at(-1)!.memoryEnd };
    if (this.span.end - this.base >= MAX_SPAN || !Number.isSafeInteger(this.span.end))
      throw this.damaged("its sections span more than 4 GiB, or lie outside user space");
    this.fixed =
      (this.u16(header + 22) & RELOCATIONS_STRIPPED) !== 0 ||
      (this.u16(optional + 70) & DYNAMIC_BASE) === 0 ||
      !this.directory(Directory.relocations);
  }

  directory(index: number): Range | undefined {
    const at = this.optional + 112 + index * 8;
    if (index >= this.u32(this.optional + 108) || this.u32(at) === 0) return undefined;
    return { start: this.addressAt(at), end: this.addressAt(at) + this.u32(at + 4) };
  }

  /** The address that the image-relative pointer at a file offset means. */
  addressAt(offset: number): number {
    return this.base + this.u32(offset);
  }

  /** The file offset of `size` bytes at an address, or -1 if the file does not hold them. */
  find(address: number, size: number): number {
    const load = this.loadAt(address);
    return load && address + size <= load.end ? address - load.start + load.offset : -1;
  }

  isCode(address: number): boolean {
    return this.loadAt(address)?.executable ?? false;
  }

  stringAt(address: number, what: string): string {
    return this.string(this.offsetOf(address, 1, what));
  }

  /** A name in the table that follows the COFF symbols. */
  longName(index: number): string {
    return this.string(this.symbolTable.offset + this.symbolTable.count * SYMBOL_SIZE + index);
  }

  private readSections(table: number, count: number): void {
    const { base } = this;
    const alignment = Math.max(1, this.u32(this.optional + 32));
    this.need(table, count * SECTION_HEADER_SIZE, "the section table");
    const headers = Math.min(this.u32(this.optional + 60), count > 0 ? this.u32(table + 12) : Infinity);
    this.need(0, headers, "the headers");
    const end = base + headers;
    this.loads.push({ type: 1, offset: 0, start: base, end, memoryEnd: end, writable: false, executable: false });
    for (let at = table; at < table + count * SECTION_HEADER_SIZE; at += SECTION_HEADER_SIZE) {
      const short = this.fixedString(at, 8);
      const name = /^\/\d+$/.test(short) && this.symbolTable.offset ? this.longName(Number(short.slice(1))) : short;
      const [start, flags] = [this.addressAt(at + 12), this.u32(at + 36)];
      const size = this.u32(at + 8) || this.u32(at + 16);
      const room = Math.ceil(size / alignment) * alignment;
      // The loader reads whole sectors, and fills the last page with whatever the file holds there.
      const offset = this.u32(at + 20) - (alignment >= PAGE ? this.u32(at + 20) % SECTOR : 0);
      const stored = this.u32(at + 20) === 0 ? 0 : Math.min(this.u32(at + 16), room);
      if (stored > 0) this.need(offset, stored, `section ${name}`);
      if (start < this.loads.at(-1)!.memoryEnd) throw this.damaged(`section ${name} overlaps what lies before it`);
      const [executable, writable] = [(flags & EXECUTE) !== 0, (flags & WRITE) !== 0];
      const memoryEnd = start + Math.max(size, stored);
      this.loads.push({ type: 1, offset, start, end: start + stored, memoryEnd, writable, executable });
      this.sections.push({
        name,
        type: TABLES.includes(name) ? 0 : SHT.PROGBITS,
        start,
        end: start + Math.min(size, stored),
        offset,
        link: 0,
        mapped: stored > 0 && (executable || !name.startsWith(".debug_")),
        executable,
        threadLocal: false,
        compressed: false,
      });
    }
  }
}

/** The header and the load commands of one 64-bit Mach-O slice. */

import { Reader } from "../../reader.ts";
import { Binary, type Section, type Segment } from "../binary.ts";
import { MAX_SPAN, SHT } from "../elf/file.ts";
import type { Range } from "../sorted.ts";
import { MAGIC_64, slice } from "./slices.ts";

/** Without the bit that says whether the loader must understand the command. */
export const LC = {
  SYMTAB: 0x2,
  UNIXTHREAD: 0x5,
  DYSYMTAB: 0xb,
  LOAD_DYLIB: 0xc,
  ID_DYLIB: 0xd,
  LOAD_WEAK_DYLIB: 0x18,
  SEGMENT_64: 0x19,
  ROUTINES_64: 0x1a,
  RPATH: 0x1c,
  REEXPORT_DYLIB: 0x1f,
  LAZY_LOAD_DYLIB: 0x20,
  DYLD_INFO: 0x22,
  LOAD_UPWARD_DYLIB: 0x23,
  FUNCTION_STARTS: 0x26,
  DYLD_ENVIRONMENT: 0x27,
  MAIN: 0x28,
  DATA_IN_CODE: 0x29,
  ENCRYPTION_INFO_64: 0x2c,
  DYLD_EXPORTS_TRIE: 0x33,
  DYLD_CHAINED_FIXUPS: 0x34,
} as const;

/** The types of sections. */
export const S = {
  NON_LAZY_POINTERS: 0x6,
  LAZY_POINTERS: 0x7,
  STUBS: 0x8,
  INITIALISERS: 0x9,
  FINALISERS: 0xa,
  THREAD_INITIALISERS: 0x15,
  INITIALISER_OFFSETS: 0x16,
} as const;

export const FILE_TYPES = { program: 2, library: 6, loader: 7, bundle: 8 } as const;
const HEADER_SIZE = 32;
const [SEGMENT_SIZE, SECTION_SIZE] = [72, 80];
const ZERO_FILLED = [0x1, 0xc, 0x12];
const INSTRUCTIONS = 0x80000400;
const [TWO_LEVEL, PIE] = [0x80, 0x200000];
const [WRITE, EXECUTE] = [2, 4];
/** These describe code without being a way to it. */
const UNWIND_DATA = ["__eh_frame", "__unwind_info", "__gcc_except_tab"];
/** Where a thread's state keeps the program counter. */
const PROGRAM_COUNTER = { "x86-64": 16 + 16 * 8, arm64: 16 + 32 * 8 };

export interface MachSection extends Section {
  /** Mach-O's own type. */
  kind: number;
  stubSize: number;
}

export class MachFile extends Binary {
  readonly format = "macho";
  readonly architecture: "x86-64" | "arm64";
  readonly wordSize = 8;
  readonly fixed: boolean;
  /** Zero for a library. */
  readonly entry: number;
  /** All of them, as fixups number them. */
  readonly segments: Segment[] = [];
  readonly loads: Segment[];
  readonly sections: MachSection[] = [];
  readonly span: Range;
  /** The address of the header, from which tables measure. */
  readonly base: number;
  readonly label: string;
  readonly isProgram: boolean;
  /** Whether an import names its library. */
  readonly isTwoLevel: boolean;
  private readonly all: { type: number; fields: Reader }[] = [];

  constructor(name: string, bytes: Uint8Array) {
    super(name, bytes);
    this.need(0, HEADER_SIZE, "the Mach-O header");
    const { label, architecture } = slice(this.u32(4), this.u32(8), bytes);
    if (this.u32(0) !== MAGIC_64 || !architecture || !Object.values<number>(FILE_TYPES).includes(this.u32(12)))
      throw this.damaged("its Mach-O header has an unknown magic number, processor or type");
    [this.label, this.architecture] = [label, architecture];
    this.isProgram = this.u32(12) === FILE_TYPES.program;
    this.isTwoLevel = (this.u32(24) & TWO_LEVEL) !== 0;
    this.fixed = this.isProgram && (this.u32(24) & PIE) === 0;
    for (let index = 0, at = HEADER_SIZE; index < this.u32(16); index++, at += this.u32(at + 4)) {
      const size = this.u32(at + 4);
      if (size < 8) throw this.damaged(`load command ${index} is too short`);
      const fields = this.bytes.subarray(this.need(at, size, `load command ${index}`), at + size);
      this.all.push({
        type: this.u32(at) & 0x7fffffff,
        fields: new Reader(`load command ${index} of ${name}`, fields),
      });
    }
    this.loads = this.commands(LC.SEGMENT_64).flatMap((command) => this.readSegment(command));
    const text = this.loads.find(({ offset, start, end }) => offset === 0 && end > start);
    if (!text) throw this.damaged("no segment holds its header");
    this.base = text.start;
    const ordered = this.loads.toSorted((a, b) => a.start - b.start);
    if (ordered.some(({ start }, index) => index > 0 && start < ordered[index - 1]!.memoryEnd))
      throw this.damaged("its segments overlap");
    this.span = { start: ordered[0]!.start, end: ordered.at(-1)!.memoryEnd };
    if (this.span.end - this.span.start >= MAX_SPAN || !Number.isSafeInteger(this.span.end))
      throw this.damaged("its segments span more than 4 GiB, or lie outside user space");
    for (const { name, start, end, offset, mapped } of this.sections) {
      if (mapped && this.offsetOf(start, end - start, `section ${name}`) !== offset)
        throw this.damaged(`section ${name} and its segment disagree on where it lies`);
    }
    const [[main], [thread]] = [this.commands(LC.MAIN), this.commands(LC.UNIXTHREAD)];
    this.entry = main ? this.base + main.u64(8) : (thread?.u64(PROGRAM_COUNTER[architecture]) ?? 0);
  }

  /** The load commands of these types, in order. */
  commands(...types: number[]): Reader[] {
    return this.all.filter(({ type }) => types.includes(type)).map(({ fields }) => fields);
  }

  /** The string that each command of these types begins with. */
  names(...types: number[]): string[] {
    return this.commands(...types).map((command) => command.string(command.u32(8)));
  }

  /** The table whose file offset and size a command holds at `field`. Undefined without such a command. */
  table(type: number, what: string, field = 8): Reader | undefined {
    const [command] = this.commands(type);
    if (!command) return undefined;
    const [offset, size] = [command.u32(field), command.u32(field + 4)];
    return new Reader(`${what} of ${this.name}`, this.bytes.subarray(this.need(offset, size, what), offset + size));
  }

  sectionsOfKind(...kinds: number[]): MachSection[] {
    return this.sections.filter(({ kind, mapped }) => mapped && kinds.includes(kind));
  }

  isCode(address: number): boolean {
    return this.sections.some(({ executable, start, end }) => executable && address >= start && address < end);
  }

  /** Nothing for a segment that only keeps addresses free, as `__PAGEZERO` does. */
  private readSegment(command: Reader): Segment[] {
    const [start, offset, size, protection] = [command.u64(24), command.u64(40), command.u64(48), command.u32(60)];
    if (size > 0) this.need(offset, size, `segment ${command.fixedString(8, 16)}`);
    const memoryEnd = start + Math.max(size, command.u64(32));
    const [writable, executable] = [(protection & WRITE) !== 0, (protection & EXECUTE) !== 0];
    const segment = { type: 1, offset, start, end: start + size, memoryEnd, writable, executable };
    this.segments.push(segment);
    for (let index = 0; index < command.u32(64); index++) {
      const at = command.need(SEGMENT_SIZE + index * SECTION_SIZE, SECTION_SIZE, "a section");
      const [name, first, flags] = [command.fixedString(at, 16), command.u64(at + 32), command.u32(at + 64)];
      const end = first + command.u64(at + 40);
      const mapped = end > first && protection !== 0 && !ZERO_FILLED.includes(flags & 0xff);
      this.sections.push({
        name,
        type: UNWIND_DATA.includes(name) ? 0 : SHT.PROGBITS,
        kind: flags & 0xff,
        stubSize: command.u32(at + 72),
        start: first,
        end,
        offset: command.u32(at + 48),
        link: 0,
        mapped,
        executable: mapped && executable && (flags & INSTRUCTIONS) !== 0,
        threadLocal: false,
        compressed: false,
      });
    }
    return memoryEnd > start && protection !== 0 ? [segment] : [];
  }
}

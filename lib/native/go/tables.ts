/**
 * The function table (pclntab) of Go 1.18 to 1.26, as `runtime/symtab.go` reads it. The runtime needs it for stack
 * traces, so stripping leaves it. It is found through the module data, since external linkers give it no section.
 * What a name's absence proves depends on the table being whole, so whatever does not add up is damage.
 */
import type { ElfFile } from "../elf/file.ts";
import { hex } from "../reader.ts";
import { floorIndex, type Range } from "../sorted.ts";
import { alignUp, WORD } from "./memory.ts";

/** What differs between the formats: offsets into `_func` and `inlinedCall`, and the word of `moduledata.types`. */
const FORMATS = new Map([
  [0xfffffff0, { functionSize: 40, callSize: 20, callName: 12, callParent: 16, typesWord: 35, startLines: false }],
  [0xfffffff1, { functionSize: 44, callSize: 16, callName: 4, callParent: 8, typesWord: 37, startLines: true }],
]);
type Format = NonNullable<ReturnType<typeof FORMATS.get>>;

/** Words of `moduledata`. Each table is a slice, of three words. */
const MODULE = { names: 1, units: 4, files: 7, values: 10, records: 13, index: 16, maxPc: 21, text: 22 } as const;
const MODULE_WORDS = 41;
const HEADER = { size: 72, count: 8, namesOffset: 32 } as const;
const FUNCTION = { name: 4, files: 20, lines: 24, tableCount: 28, unit: 32, startLine: 36 } as const;
const PCDATA_INLINE_INDEX = 2;
const FUNCDATA_INLINE_TREE = 3;
const MISSING = 0xffffffff;
const PAGE = 256;
const MAX_NESTING = 1000;

export interface Position {
  file: string;
  line: number;
}

/** A function's own code, or one call that was inlined into it. */
export interface Copy {
  host: number;
  /** The index in the host's inlining tree, or `OWN`. */
  call: number;
}
export const OWN = -1;

/** From `starts[i]`, an offset in the function, up to the next, the value is `values[i]`. */
interface Runs {
  starts: number[];
  values: number[];
}

export class FunctionTable {
  readonly count: number;
  /** Where each function starts, and then where the last one ends. */
  readonly starts: Float64Array;
  readonly text: Range;
  readonly types: Range;
  /** The addresses that the table itself occupies. */
  readonly extent: Range;
  /** Every name, by its offset. */
  readonly names = new Map<number, string>();
  private readonly tables: Record<"names" | "units" | "files" | "values" | "records" | "index", Range>;
  private readonly functionData: number;
  /** The function that holds the first byte of each page of the text. */
  private readonly pages: Int32Array;

  /** Undefined if the file holds no table of a known format. */
  static find(file: ElfFile): FunctionTable | undefined {
    for (const { start, end, offset } of file.loads.filter((load) => load.writable).reverse()) {
      for (let address = alignUp(start); address + MODULE_WORDS * WORD <= end; address += WORD) {
        const module = address - start + offset;
        const header = file.u64(module);
        const distance = file.u64(module + WORD) - header;
        if (distance < HEADER.size || distance > PAGE || file.wordAt(header + HEADER.namesOffset) !== distance) continue;
        const format = FORMATS.get(file.u32(file.offsetOf(header, HEADER.size, "the Go function table")));
        if (format) return new FunctionTable(file, module, format);
      }
    }
    return undefined;
  }

  private constructor(
    private readonly file: ElfFile,
    module: number,
    private readonly format: Format,
  ) {
    const word = (index: number): number => file.u64(module + index * WORD);
    const slice = (index: number, size = 1): Range => {
      const start = file.offsetOf(word(index), word(index + 1) * size, "a Go table");
      return { start, end: start + word(index + 1) * size };
    };
    this.tables = {
      names: slice(MODULE.names),
      units: slice(MODULE.units, 4),
      files: slice(MODULE.files),
      values: slice(MODULE.values),
      records: slice(MODULE.records),
      index: slice(MODULE.index, 8),
    };
    this.extent = { start: word(0), end: word(MODULE.records) + word(MODULE.records + 1) };
    this.types = { start: word(format.typesWord), end: word(format.typesWord + 1) };
    this.functionData = word(format.typesWord + 3);
    this.count = word(MODULE.index + 1) - 1;
    if (this.count < 1 || this.count !== file.wordAt(word(0) + HEADER.count)) throw this.damaged("its counts differ");

    this.starts = new Float64Array(this.count + 1);
    for (let index = 0; index <= this.count; index++) {
      const offset = file.u32(this.tables.index.start + index * 8);
      this.starts[index] = word(MODULE.text) + offset;
      if (index > 0 && this.starts[index]! < this.starts[index - 1]!) throw this.damaged("it is out of order");
      if (index < this.count && file.u32(this.record(index)) !== offset) throw this.damaged("its index is wrong");
    }
    this.text = { start: word(MODULE.text), end: this.starts[this.count]! };
    if (this.text.end !== word(MODULE.maxPc)) throw this.damaged("it ends elsewhere than the code");
    file.offsetOf(this.text.start, this.text.end - this.text.start, "the Go code");
    this.pages = Int32Array.from({ length: Math.ceil((this.text.end - this.text.start) / PAGE) }, (_, page) =>
      floorIndex(this.starts, this.text.start + page * PAGE),
    );
    for (const [offset, name] of this.strings(this.tables.names)) this.names.set(offset, name);
  }

  damaged(cause: string): Error {
    return this.file.damaged(`its Go function table cannot be trusted: ${cause}`);
  }

  /** The function that holds an address, or -1. */
  functionAt(address: number): number {
    if (address < this.text.start || address >= this.text.end) return -1;
    let index = this.pages[((address - this.text.start) / PAGE) | 0]!;
    while (this.starts[index + 1]! <= address) index++;
    return index;
  }

  /** The function that starts at an address, or -1. */
  functionStartingAt(address: number): number {
    const index = this.functionAt(address);
    return index >= 0 && this.starts[index] === address ? index : -1;
  }

  nameOffset({ host, call }: Copy): number {
    const field = call === OWN ? this.record(host) + FUNCTION.name : this.inlined(host, call) + this.format.callName;
    return this.file.i32(field);
  }

  name(copy: Copy): string {
    const name = this.names.get(this.nameOffset(copy));
    if (name === undefined) throw this.damaged(`the function at ${hex(this.starts[copy.host]!)} has no name`);
    return name;
  }

  /** The linker lists a call after the one that it was inlined into, so the last call always has code. */
  inlinedCount(host: number): number {
    return this.inlineRuns(host).values.reduce((most, call) => Math.max(most, call + 1), 0);
  }

  /** The innermost copy that an instruction belongs to. */
  copyAt(host: number, address: number): Copy {
    return { host, call: valueAt(this.inlineRuns(host), address - this.starts[host]!) };
  }

  /** The inlined calls that lead from a copy's host to it, outermost first, each with the address of its call site. */
  nesting(copy: Copy): { copy: Copy; site: number }[] {
    const chain: { copy: Copy; site: number }[] = [];
    for (let inner = copy; inner.call !== OWN; inner = this.copyAt(copy.host, chain[0]!.site)) {
      if (chain.length > MAX_NESTING) throw this.damaged("an inlining tree has a cycle");
      const site = this.starts[copy.host]! + this.file.i32(this.inlined(copy.host, inner.call) + this.format.callParent);
      chain.unshift({ copy: inner, site });
    }
    return chain;
  }

  /** Where an instruction was written. Undefined for code of other languages. */
  positionAt(host: number, address: number): Position | undefined {
    const record = this.record(host);
    const [file, line] = [FUNCTION.files, FUNCTION.lines].map((field) =>
      valueAt(this.runs(host, this.file.u32(record + field)), address - this.starts[host]!),
    ) as [number, number];
    if (file < 0 || line < 1) return undefined;
    const name = this.file.u32(this.inside("units", (this.file.u32(record + FUNCTION.unit) + file) * 4, 4));
    return name === MISSING ? undefined : { file: this.file.string(this.inside("files", name, 1)), line };
  }

  /** Where a copy's function is declared. Before Go 1.20, an inlined one gives the line of its first instruction. */
  declaration(copy: Copy): Position | undefined {
    const { host, call } = copy;
    const runs = this.inlineRuns(host);
    const position = this.positionAt(host, this.starts[host]! + (runs.starts[runs.values.indexOf(call)] ?? 0));
    if (!position || !this.format.startLines) return position;
    const line = this.file.i32(call === OWN ? this.record(host) + FUNCTION.startLine : this.inlined(host, call) + 12);
    return line > 0 ? { file: position.file, line } : position;
  }

  /** The addresses in a function at which the line becomes this one. */
  addressesOfLine(host: number, line: number): number[] {
    const { starts, values } = this.runs(host, this.file.u32(this.record(host) + FUNCTION.lines));
    return starts.filter((_, run) => values[run] === line).map((offset) => this.starts[host]! + offset);
  }

  /** The source files that have code in the program. */
  files(): string[] {
    return Array.from(this.strings(this.tables.files), ([, name]) => name);
  }

  private *strings({ start, end }: Range): Iterable<[offset: number, text: string]> {
    const { bytes } = this.file;
    for (let at = start; at < end; ) {
      const stop = bytes.indexOf(0, at);
      if (stop < 0 || stop >= end) throw this.damaged("a name has no end");
      yield [at - start, bytes.toString("utf8", at, stop)];
      at = stop + 1;
    }
  }

  private inside(table: keyof FunctionTable["tables"], offset: number, size: number): number {
    const { start, end } = this.tables[table];
    if (start + offset + size > end) throw this.damaged(`the offset ${hex(offset)} lies outside its ${table}`);
    return start + offset;
  }

  private record(index: number): number {
    return this.inside("records", this.file.u32(this.tables.index.start + index * 8 + 4), this.format.functionSize);
  }

  private inlineRuns(host: number): Runs {
    const record = this.record(host);
    const present = this.file.u32(record + FUNCTION.tableCount) > PCDATA_INLINE_INDEX;
    return this.runs(host, present ? this.file.u32(record + this.format.functionSize + PCDATA_INLINE_INDEX * 4) : 0);
  }

  /** The file offset of an `inlinedCall`. */
  private inlined(host: number, call: number): number {
    const { file, format } = this;
    const record = this.record(host);
    const data = record + format.functionSize + file.u32(record + FUNCTION.tableCount) * 4;
    const present = file.u8(record + format.functionSize - 1) > FUNCDATA_INLINE_TREE;
    const tree = present ? file.u32(data + FUNCDATA_INLINE_TREE * 4) : MISSING;
    if (tree === MISSING || call < 0) throw this.damaged("an inlining tree is missing");
    return file.offsetOf(this.functionData + tree + call * format.callSize, format.callSize, "an inlining tree");
  }

  /** Pairs of varints: a zigzag change of the value, then for how many bytes it holds. */
  private runs(host: number, offset: number): Runs {
    const runs: Runs = { starts: [], values: [] };
    if (offset === 0) return runs;
    const { bytes } = this.file;
    const { end } = this.tables.values;
    const size = this.starts[host + 1]! - this.starts[host]!;
    let at = this.inside("values", offset, 1);
    const next = (): number => {
      for (let value = 0, shift = 0; at < end && shift < 32; shift += 7) {
        value |= (bytes[at]! & 0x7f) << shift;
        if (bytes[at++]! < 0x80) return value >>> 0;
      }
      throw this.damaged("a number has no end");
    };
    for (let value = -1, position = 0; ; ) {
      const change = next();
      if (change === 0 && position > 0) return runs;
      value += (change >>> 1) ^ -(change & 1);
      runs.starts.push(position);
      runs.values.push(value);
      const length = next();
      position += length;
      if (position > size || runs.starts.length > size + 1) throw this.damaged("a table outruns its function");
      if (size === 0) return runs;
    }
  }
}

function valueAt({ starts, values }: Runs, offset: number): number {
  return values[starts.findLastIndex((start) => start <= offset)] ?? -1;
}

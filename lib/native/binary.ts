/** A little-endian program or library as it lies in memory, whatever its format. */
import { hex, Reader } from "../reader.ts";
import type { Range } from "./sorted.ts";

const MAX_WIDE_STRING = 4096;

export type Format = "elf" | "pe" | "macho";
export type Architecture = "x86-64" | "x86" | "arm64" | "riscv64";

/** `start` to `end` is the part that the file backs; zeros follow up to `memoryEnd`. */
export interface Segment extends Range {
  type: number;
  offset: number;
  memoryEnd: number;
  writable: boolean;
  executable: boolean;
}

export interface Section extends Range {
  name: string;
  type: number;
  offset: number;
  link: number;
  /** Whether its bytes are in the running program, at its address. */
  mapped: boolean;
  executable: boolean;
  threadLocal: boolean;
  compressed: boolean;
}

export abstract class Binary extends Reader {
  abstract readonly format: Format;
  abstract readonly architecture: Architecture;
  /** The size of a pointer. */
  abstract readonly wordSize: 4 | 8;
  /** Linked for one address, so that pointers need no relocation and look like any other number. */
  abstract readonly fixed: boolean;
  abstract readonly entry: number;
  abstract readonly loads: Segment[];
  abstract readonly sections: Section[];
  /** The lowest and highest addresses that it occupies. */
  abstract readonly span: Range;

  section(name: string): Section | undefined {
    return this.sections.find((section) => section.name === name);
  }

  /** The loaded segment whose file bytes hold this address. */
  loadAt(address: number): Segment | undefined {
    const { loads } = this;
    for (let index = 0; index < loads.length; index++) {
      if (address >= loads[index]!.start && address < loads[index]!.end) return loads[index];
    }
    return undefined;
  }

  /** The file offset of `size` bytes that the headers place at `address`. */
  offsetOf(address: number, size: number, what: string): number {
    const load = this.loadAt(address);
    if (load && address + size <= load.end) return address - load.start + load.offset;
    throw this.damaged(`${what} at ${hex(address)} lies outside its segments`);
  }

  /** The word that the file holds for an address; zero where it holds none. */
  wordAt(address: number): number {
    const load = this.loadAt(address);
    return load && address + this.wordSize <= load.end ? this.word(address - load.start + load.offset) : 0;
  }

  /** The string at an address that the program cannot write to. */
  constantString(address: number): string | undefined {
    const load = this.loadAt(address);
    return load && !load.writable ? this.string(address - load.start + load.offset) : undefined;
  }

  /** In UTF-16, as Windows has it. */
  constantWideString(address: number): string | undefined {
    const load = this.loadAt(address);
    if (!load || load.writable) return undefined;
    const first = address - load.start + load.offset;
    const text = this.bytes.toString("utf16le", first, first + Math.min(load.end - address, MAX_WIDE_STRING));
    return text.includes("\0") ? text.slice(0, text.indexOf("\0")) : undefined;
  }

  word(offset: number): number {
    return this.unsigned(offset, this.wordSize);
  }
}

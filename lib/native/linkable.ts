/**
 * What the engine needs from a program or library, whatever its format. Symbols are typed and bound by ELF's numbers,
 * and named as C names them, without the underscore that Mach-O adds.
 */
import type { Reason } from "../trace/vocabulary.ts";
import type { Binary } from "./binary.ts";
import type { ExceptionTable } from "./elf/exception-table.ts";
import type { Routines } from "./elf/initialisers.ts";
import type { Relocations } from "./elf/relocations.ts";
import type { Frame } from "./elf/unwind.ts";
import type { CodeMap } from "./layout/code-map.ts";
import type { Range } from "./sorted.ts";

/** Symbol 0 stands for none. */
export interface Symbols {
  readonly count: number;
  name(symbol: number): string;
  /** The first byte of its name, which is far cheaper to have than the name. */
  initial(symbol: number): number;
  type(symbol: number): number;
  binding(symbol: number): number;
  value(symbol: number): number;
  /** Zero where the format does not say. */
  size(symbol: number): number;
  isDefined(symbol: number): boolean;
  hasAddress(symbol: number): boolean;
  isFunction(symbol: number): boolean;
}

/** The imports and exports: the symbols that the loader reads. */
export interface LinkedSymbols {
  readonly table: Symbols;
  /** Only ELF has them. */
  readonly versions?: { name(symbol: number): string | undefined; isHidden(symbol: number): boolean };
  isExport(symbol: number): boolean;
  /** The file name of the library that an import is expected from. */
  provider(symbol: number): string | undefined;
}

/** A computed jump whose cases the instructions' operands do not lead to. */
export interface Switch {
  /** The instruction that reads its table. */
  site: number;
  cases: number[];
}

/** What an object says of its own code, besides its symbols. */
export interface Outline {
  /** Each bounds a function, or a part of one. */
  frames: Frame[];
  /** Further bounds of functions. */
  functions?: Range[];
  /** Code that only passes a call on to an import. */
  stubs: Range[];
  /** Data that lies among the code. */
  data?: Range[];
  switches?: Switch[];
}

export interface Contents {
  /** The table that `strip` removes. */
  fullSymbols: Symbols | undefined;
  relocations: Relocations;
  initialisers: Routines;
  finalisers: Routines;
  outline: Outline;
  /** Adds the pointers that have no relocation, and can be told from numbers only once functions are bounded. */
  findPointers?(code: CodeMap): void;
  /** Why any of its code may run in ways that were not read. */
  unread?: Reason[];
  /** Routines of its own that finish the loader's work. What they open and look up is among its imports. */
  loaderRoutines?: number[];
}

export interface Linkable {
  /** The file name under which it was asked for. Traces use this, and never `path`. */
  readonly name: string;
  /** Its real path on this machine. */
  readonly path: string;
  readonly file: Binary;
  readonly symbols: LinkedSymbols;
  readonly isProgram: boolean;
  /** Whether it can be started at its entry point, as a few ELF libraries can. */
  readonly isStartable: boolean;
  /** The name that a library gives itself. */
  readonly soname: string | undefined;
  /** The base of distances in the medium and large code models. */
  readonly offsetTable?: number | undefined;
  /** The costly part, which is read once for an object that is analysed. */
  read(): Contents;
  exceptionTable(frame: Frame): ExceptionTable;
}

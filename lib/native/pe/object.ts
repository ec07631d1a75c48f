/** A Windows program or DLL. */
import type { ExceptionTable } from "../elf/exception-table.ts";
import type { Frame } from "../elf/unwind.ts";
import { findDistanceTables } from "../layout/code-patterns.ts";
import type { Contents } from "../linkable.ts";
import { ListedSymbols } from "../listed-symbols.ts";
import type { TwoLevelObject } from "../loader/two-level.ts";
import { SpanSet } from "../sorted.ts";
import { descriptiveTables, foreignCode, readThreadCallbacks } from "./directories.ts";
import { PeFile } from "./file.ts";
import { Handlers } from "./handlers.ts";
import { Imports } from "./imports.ts";
import { findRoutineLists, findStubs, findSwitches } from "./patterns.ts";
import { findRelativePointers, readRelocations } from "./pointers.ts";
import { readCoffSymbols, readExports } from "./symbols.ts";
import { readUnwinding, type Unwinding } from "./unwind.ts";

export class PeObject implements TwoLevelObject {
  readonly file: PeFile;
  readonly symbols = new ListedSymbols();
  readonly needs: string[];
  readonly reexports = [];
  readonly soname = undefined;
  readonly isProgram: boolean;
  readonly isStartable: boolean;
  private readonly imports: Imports;
  private readonly unwinding: Unwinding;
  private readonly handlers: Handlers;

  constructor(
    readonly name: string,
    readonly path: string,
    bytes: Uint8Array,
  ) {
    this.file = new PeFile(name, bytes);
    this.isProgram = this.isStartable = !this.file.isLibrary;
    this.imports = new Imports(this.file, this.symbols);
    this.needs = [...this.imports.libraries, ...readExports(this.file, this.symbols)];
    this.unwinding = readUnwinding(this.file);
    this.handlers = new Handlers(this.file, this.unwinding);
  }

  read(): Contents {
    const { file, imports } = this;
    const { frames, functions, records } = this.unwinding;
    const declared = new SpanSet(functions, file.base);
    const stubs = findStubs(file, imports.slots, declared);
    const { switches, tables } = findSwitches(file, declared);
    const lists = findRoutineLists(file, declared);
    const [constructors = [], ...destructors] = lists.map(({ routines }) => routines);
    const relocations = readRelocations(file, imports);
    const described = [...records, ...this.handlers.understood, ...tables, ...descriptiveTables(file)];
    const data = [...described, ...lists, ...findDistanceTables(file), ...imports.descriptors.values()].filter(
      ({ start }) => file.isCode(start),
    );
    const main = file.isLibrary && file.entry !== 0 ? [file.entry] : [];
    return {
      fullSymbols: readCoffSymbols(file, new Set(stubs.map(({ start }) => start))),
      relocations,
      initialisers: { functions: [...readThreadCallbacks(file), ...main, ...constructors], arrays: [] },
      finalisers: { functions: destructors.flat(), arrays: [] },
      outline: { frames, functions, stubs, data, switches },
      findPointers: (code) => findRelativePointers(file, code, new SpanSet(described, file.base), relocations),
      unread: foreignCode(file),
      loaderRoutines: [...imports.helpers],
    };
  }

  exceptionTable(frame: Frame): ExceptionTable {
    return this.handlers.tableOf(frame);
  }
}

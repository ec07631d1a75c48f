/** A program or shared library, read as far as the loader needs to place it and to bind to it. */

import type { Contents, Linkable } from "../linkable.ts";
import { DT, Dynamic } from "./dynamic.ts";
import { type ExceptionTable, readExceptionTable } from "./exception-table.ts";
import { DynamicSymbols } from "./exports.ts";
import { ElfFile } from "./file.ts";
import { readFinalisers, readInitialisers } from "./initialisers.ts";
import { readOutline } from "./outline.ts";
import { readRelocations } from "./relocations.ts";
import { readFullSymbols } from "./symbols.ts";
import type { Frame } from "./unwind.ts";

export class ElfObject implements Linkable {
  readonly file: ElfFile;
  readonly dynamic: Dynamic;
  readonly symbols: DynamicSymbols;

  constructor(
    /** The file name under which it was asked for. Traces use this, and never `path`. */
    readonly name: string,
    /** Its real path on this machine. */
    readonly path: string,
    bytes: Uint8Array,
  ) {
    this.file = new ElfFile(name, bytes);
    this.dynamic = new Dynamic(this.file);
    this.symbols = new DynamicSymbols(this.file, this.dynamic);
  }

  get isProgram(): boolean {
    return this.dynamic.isProgram;
  }

  get isStartable(): boolean {
    return this.isProgram || this.file.interpreter !== undefined;
  }

  get soname(): string | undefined {
    return this.dynamic.soname;
  }

  get offsetTable(): number | undefined {
    return this.dynamic.value(DT.PLTGOT) ?? (this.file.section(".got.plt") ?? this.file.section(".got"))?.start;
  }

  read(): Contents {
    const { file, dynamic } = this;
    return {
      fullSymbols: readFullSymbols(file),
      relocations: readRelocations(file, dynamic),
      initialisers: readInitialisers(file, dynamic),
      finalisers: readFinalisers(file, dynamic),
      outline: readOutline(file, dynamic),
    };
  }

  exceptionTable(frame: Frame): ExceptionTable {
    return readExceptionTable(this.file, frame);
  }
}

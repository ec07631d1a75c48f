/** A program or shared library, read as far as the loader needs to place it and to bind to it. */
import { Dynamic } from "./dynamic.ts";
import { DynamicSymbols } from "./exports.ts";
import { ElfFile } from "./file.ts";

export class ElfObject {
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
}

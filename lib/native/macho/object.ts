/** One slice of a macOS program, library or bundle. */
import { posix } from "node:path";
import type { Reason } from "../../trace/vocabulary.ts";
import type { Section } from "../binary.ts";
import { type ExceptionTable, readExceptionTable } from "../elf/exception-table.ts";
import { Fill, type Relocations } from "../elf/relocations.ts";
import type { Frame } from "../elf/unwind.ts";
import type { CodeMap } from "../layout/code-map.ts";
import type { Contents } from "../linkable.ts";
import { ListedSymbols } from "../listed-symbols.ts";
import type { TwoLevelObject } from "../loader/two-level.ts";
import { readChains } from "./chains.ts";
import { LC, MachFile, S } from "./file.ts";
import { Fixups } from "./fixups.ts";
import { readOpcodes } from "./opcodes.ts";
import { readOutline } from "./outline.ts";
import { readExports, readSymbols } from "./symbols.ts";

const NEEDS = [LC.LOAD_DYLIB, LC.LOAD_WEAK_DYLIB, LC.REEXPORT_DYLIB, LC.LAZY_LOAD_DYLIB, LC.LOAD_UPWARD_DYLIB];
/**
 * A library that is named in the newer form has this in place of a time, and flags. One says that it is re-exported.
 */
const [NEWER_FORM, REEXPORTED] = [0x1a741800, 2];

export class MachObject implements TwoLevelObject {
  readonly file: MachFile;
  readonly symbols = new ListedSymbols();
  readonly needs: string[];
  readonly reexports: string[];
  readonly installName: string | undefined;
  readonly soname: string | undefined;
  readonly isProgram: boolean;
  readonly isStartable: boolean;
  private readonly fixups: Fixups;

  constructor(
    readonly name: string,
    readonly path: string,
    bytes: Uint8Array,
  ) {
    const file = new MachFile(name, bytes);
    this.file = file;
    this.isProgram = this.isStartable = file.isProgram;
    this.needs = file.names(...NEEDS);
    const flagged = file.commands(...NEEDS).map((each) => each.u32(12) === NEWER_FORM && each.u32(24) & REEXPORTED);
    this.reexports = [...file.names(LC.REEXPORT_DYLIB), ...this.needs.filter((_, index) => flagged[index])];
    [this.installName] = file.names(LC.ID_DYLIB);
    this.soname = this.installName && posix.basename(this.installName);
    this.fixups = new Fixups(file, this.symbols, this.needs);
    readOpcodes(this.fixups);
    readChains(this.fixups);
    readExports(file, this.symbols, this.needs);
  }

  read(): Contents {
    const { file } = this;
    const relocations = this.fixups.relocations();
    const functions = [
      ...file.commands(LC.ROUTINES_64).map((command) => command.u64(8)),
      ...file
        .sectionsOfKind(S.INITIALISER_OFFSETS)
        .flatMap((section) => wordsOf(section).map((at) => file.base + file.u32(at))),
    ];
    return {
      fullSymbols: readSymbols(file),
      relocations,
      initialisers: { functions, arrays: file.sectionsOfKind(S.INITIALISERS, S.THREAD_INITIALISERS) },
      finalisers: { functions: [], arrays: file.sectionsOfKind(S.FINALISERS) },
      outline: readOutline(file, relocations),
      findPointers: (code) => findMethods(file, code, relocations),
      unread: encryption(file),
    };
  }

  exceptionTable(frame: Frame): ExceptionTable {
    return readExceptionTable(this.file, frame);
  }
}

/** The file offsets of a section's 32-bit words. */
function wordsOf({ offset, start, end }: Section): number[] {
  return Array.from({ length: Math.floor((end - start) / 4) }, (_, index) => offset + index * 4);
}

/** Objective-C's newer lists of methods hold distances in place of pointers. Any method may be sent its message. */
function findMethods(file: MachFile, code: CodeMap, relocations: Relocations): void {
  for (const section of file.sections.filter(({ name, mapped }) => mapped && name === "__objc_methlist")) {
    for (const at of wordsOf(section)) {
      const address = section.start + at - section.offset;
      if (code.holds(address + file.i32(at))) relocations.add(address, Fill.guess, 0, address + file.i32(at));
    }
  }
}

function encryption(file: MachFile): Reason[] {
  const isEncrypted = file.commands(LC.ENCRYPTION_INFO_64).some((command) => command.u32(16) !== 0);
  return isEncrypted ? [{ code: "unknown-code", message: `the code of ${file.name} is encrypted` }] : [];
}

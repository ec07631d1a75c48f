/** A Go executable's own account of itself: its build information, and its tables of functions and types. */
import { AssayError } from "../../error.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import type { ElfObject } from "../elf/object.ts";
import { type BuildInfo, readBuildInfo, releaseOf } from "./build-info.ts";
import { Memory } from "./memory.ts";
import { FunctionTable } from "./tables.ts";
import { TypeTable } from "./types.ts";

/** The minor releases whose tables are known. A later one may name or share code in ways that these do not. */
const [OLDEST, NEWEST] = [18, 26];

export interface GoProgram {
  elf: ElfObject;
  info: BuildInfo;
  /** 22 for Go 1.22. */
  minor: number;
  memory: Memory;
  functions: FunctionTable;
  types: TypeTable;
}

/** What is left to say of a Go executable whose tables cannot be used. */
export interface Unread {
  info: BuildInfo | undefined;
  reason: Reason;
}

/** Damage that `use` meets counts as well, since the tables are read on demand. */
export function withProgram<Result>(elf: ElfObject, use: (program: GoProgram) => Result): Result | Unread {
  let info: BuildInfo | undefined;
  const unread = (message: string): Unread => ({ info, reason: { code: "go-tables-unread", message } });
  try {
    info = readBuildInfo(elf.file);
    const minor = info && releaseOf(info.toolchain)?.minor;
    if (!info || minor === undefined || minor < OLDEST || minor > NEWEST) {
      const found = info ? `was built by ${info.toolchain}` : "has no build information in a known format";
      return unread(`${elf.name} ${found}; only the tables of Go 1.${OLDEST} to 1.${NEWEST} are read`);
    }
    if (elf.file.architecture !== "x86-64")
      return unread(`${elf.name} is for ${elf.file.architecture}; Go's tables are read only on x86-64`);
    const memory = new Memory(elf);
    const functions = FunctionTable.find(memory.file);
    if (!functions)
      return unread(`${elf.name} has no Go function table in a known format; it may be obfuscated or packed`);
    return use({ elf, info, minor, memory, functions, types: new TypeTable(memory.file, functions, minor) });
  } catch (error) {
    if (error instanceof AssayError) return unread(error.message);
    throw error;
  }
}

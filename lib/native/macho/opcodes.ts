/** Rebases and binds as `LC_DYLD_INFO` has them: programs for a small machine, by `<mach-o/loader.h>`. */

import { hex, type Reader } from "../../reader.ts";
import { Cursor } from "../elf/dwarf-cursor.ts";
import { LC, type MachFile } from "./file.ts";
import type { Fixups } from "./fixups.ts";

const WORD = 8;
const WEAK_IMPORT = 1;
const ANY_DEFINITION = -3;

export function readOpcodes(fixups: Fixups): void {
  const program = (what: string, field: number): Program | undefined => {
    const table = fixups.file.table(LC.DYLD_INFO, what, field);
    return table && new Program(table, fixups.file);
  };
  const rebases = program("the rebases", 8);
  if (!rebases) return;
  runRebases(rebases, fixups);
  runBinds(program("the binds", 16)!, fixups, "plain");
  runBinds(program("the lazy binds", 32)!, fixups, "lazy");
  runBinds(program("the weak binds", 24)!, fixups, "weak");
}

class Program extends Cursor {
  address = Number.NaN;

  constructor(
    table: Reader,
    private readonly image: MachFile,
  ) {
    super(table, 0);
  }

  get isDone(): boolean {
    return this.offset >= this.file.bytes.length;
  }

  enter(segment: number): void {
    this.address = (this.image.segments[segment]?.start ?? Number.NaN) + this.distance();
  }

  /** An unsigned number that wraps around at 64 bits, which is how linkers step backwards. */
  distance(): number {
    let value = 0n;
    for (let shift = 0n; shift < 70n; shift += 7n) {
      const byte = this.u8();
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return Number(BigInt.asIntN(64, value));
    }
    throw this.file.damaged(`the number before offset ${hex(this.offset)} is too long`);
  }

  repeat(count: number, skip: number, fix: () => void): void {
    for (let index = 0; index < count; index++) {
      fix();
      this.address += WORD + skip;
    }
  }

  unknown(byte: number): Error {
    return this.file.damaged(`the opcode ${hex(byte)} is unknown`);
  }
}

function runRebases(program: Program, fixups: Fixups): void {
  const rebase = (): void => fixups.rebase(program.address, fixups.file.wordAt(program.address));
  while (!program.isDone) {
    const byte = program.u8();
    const [opcode, immediate] = [byte >> 4, byte & 15];
    if (opcode === 0) return;
    if (opcode === 2) program.enter(immediate);
    else if (opcode === 3) program.address += program.distance();
    else if (opcode === 4) program.address += immediate * WORD;
    else if (opcode === 5) program.repeat(immediate, 0, rebase);
    else if (opcode === 6) program.repeat(program.uleb(), 0, rebase);
    else if (opcode === 7) program.repeat(1, program.distance(), rebase);
    else if (opcode === 8) program.repeat(program.uleb(), program.distance(), rebase);
    else if (opcode !== 1) throw program.unknown(byte);
  }
}

/** In the lazy table, each bind ends as a whole program would. */
function runBinds(program: Program, fixups: Fixups, kind: "plain" | "lazy" | "weak"): void {
  let [ordinal, name, flags, addend] = [kind === "weak" ? ANY_DEFINITION : 0, "", 0, 0];
  const bind = (): void => {
    const symbol = fixups.importFrom(ordinal, name, kind === "weak" || (flags & WEAK_IMPORT) !== 0);
    fixups.bind(program.address, symbol, addend, kind === "lazy");
  };
  while (!program.isDone) {
    const byte = program.u8();
    const [opcode, immediate] = [byte >> 4, byte & 15];
    if (opcode === 0 && kind !== "lazy") return;
    if (opcode === 1) ordinal = immediate;
    else if (opcode === 2) ordinal = program.uleb();
    else if (opcode === 3) ordinal = immediate && immediate - 16;
    else if (opcode === 4) [name, flags] = [program.string(), immediate];
    else if (opcode === 6) addend = program.sleb();
    else if (opcode === 7) program.enter(immediate);
    else if (opcode === 8) program.address += program.distance();
    else if (opcode === 9) program.repeat(1, 0, bind);
    else if (opcode === 10) program.repeat(1, program.distance(), bind);
    else if (opcode === 11) program.repeat(1, immediate * WORD, bind);
    else if (opcode === 12) program.repeat(program.uleb(), program.distance(), bind);
    else if (opcode === 13) throw fixups.unsupported("threaded binds");
    else if (opcode > 13) throw program.unknown(byte);
  }
}

/** 64-bit RISC-V. */
import type { Binary } from "../binary.ts";
import type { Machine } from "../machine.ts";
import { Op } from "../risc/decoder.ts";
import { RiscReader } from "../risc/reader.ts";
import { Riscv64Decoder } from "./decoder.ts";

/** The low half of `addi gp, gp, …`. */
const COMPLETES_GLOBAL = Buffer.from([0x93, 0x81]);

export const RISCV64: Machine = {
  decoder: new Riscv64Decoder(),
  emptyFrame: { register: 2, offset: 0 },
  describesEpilogues: false,
  hasReadableTables: true,
  reader: (file, code, _, tables) => new RiscReader(file, code, tables, Riscv64Decoder, () => findGlobalBases(file)),
};

/** Linkers turn pairs into offsets from gp. Its symbol may be stripped, but the start-up code must still set it. */
function findGlobalBases(file: Binary): number[] {
  const [high, low] = [new Riscv64Decoder(), new Riscv64Decoder()];
  const { global } = low.convention;
  const bases = new Set<number>();
  for (const { start, end, offset } of file.loads.filter((load) => load.executable)) {
    const bytes = file.bytes.subarray(offset, offset + end - start);
    for (let at = bytes.indexOf(COMPLETES_GLOBAL, 4); at >= 0; at = bytes.indexOf(COMPLETES_GLOBAL, at + 1)) {
      if (low.decode(bytes, at, bytes.length) === 0 || low.op !== Op.add || low.rn !== global) continue;
      if (high.decode(bytes, at - 4, at) !== 4 || high.rd !== global) continue;
      if (high.op === Op.high) bases.add(high.addressAt(start + at - 4) + low.immediate);
      else if (high.op === Op.upper) bases.add(high.immediate + low.immediate);
    }
  }
  return [...bases];
}

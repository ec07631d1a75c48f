/** 64-bit Arm. */
import type { Machine } from "../machine.ts";
import { RiscReader } from "../risc/reader.ts";
import { Arm64Decoder } from "./decoder.ts";

export const ARM64: Machine = {
  decoder: new Arm64Decoder(),
  emptyFrame: { register: 31, offset: 0 },
  describesEpilogues: false,
  hasReadableTables: false,
  reader: (file, code, _, tables) => new RiscReader(file, code, tables, Arm64Decoder),
};

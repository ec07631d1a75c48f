/** The x86 processors. */
import type { Machine } from "../machine.ts";
import { Decoder } from "./decoder.ts";
import { X86Reader } from "./reader.ts";
import { X86Reader32 } from "./reader32.ts";

export const X86_64: Machine = {
  decoder: new Decoder(),
  emptyFrame: { register: 7, offset: 8 },
  describesEpilogues: true,
  hasReadableTables: false,
  reader: (file) => new X86Reader(file),
};

export const X86_32: Machine = {
  decoder: new Decoder(4),
  emptyFrame: { register: 4, offset: 4 },
  describesEpilogues: true,
  hasReadableTables: false,
  reader: (file, code, offsetTable) => new X86Reader32(file, code, offsetTable),
};

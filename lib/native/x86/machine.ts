/** The x86 processors. */
import type { Machine } from "../machine.ts";
import { Decoder } from "./decoder.ts";
import { X86Reader } from "./reader.ts";

export const X86_64: Machine = {
  decoder: new Decoder(),
  emptyFrame: { register: 7, offset: 8 },
  reader: (file) => new X86Reader(file),
};

/**
 * Since 3.2, Cython runs a module's strings together and usually compresses them, so its bytes name nothing plainly.
 */
import { inflateSync } from "node:zlib";

const PACKED = /CYTHON_COMPRESS_STRINGS|_cython_(?:3_(?:[2-9]|\d\d)|[4-9]_)/;
const COMPRESSED = /CYTHON_COMPRESS_STRINGS|string data decompression/;
/** The header of a zlib stream at the best level, which is the one that Cython uses. */
const ZLIB_HEADER = /x\xda/g;
const MAX_TABLE_BYTES = 1 << 24;

/** `text` is the extension's bytes as Latin-1. */
export const packsStrings = (text: string): boolean => PACKED.test(text) || COMPRESSED.test(text);

/** Text that holds every string of such a module. Undefined when they are compressed by anything but zlib. */
export function unpackedStrings(bytes: Uint8Array, text: string): string | undefined {
  if (!COMPRESSED.test(text)) return text;
  for (const { index } of text.matchAll(ZLIB_HEADER)) {
    try {
      const table = inflateSync(bytes.subarray(index), { maxOutputLength: MAX_TABLE_BYTES }).toString("latin1");
      if (table.includes("__name__")) return table;
    } catch {
      // Those two bytes were something else.
    }
  }
  return undefined;
}

/** A table of NUL-terminated strings. It is decoded once, since cutting text is far cheaper than decoding each. */
import { isAscii } from "node:buffer";
import type { Reader } from "../../reader.ts";

const MAX_DECODED = 2 ** 26;

export class StringTable {
  /** Empty unless each byte is one character. */
  private text: string | undefined;

  /** The loader ignores `size`, so a string beyond it is read all the same. */
  constructor(
    private readonly file: Reader,
    readonly offset: number,
    private readonly size: number,
  ) {}

  at(index: number): string {
    this.text ??= this.decode();
    const end = this.text.indexOf("\0", index);
    return end >= 0 ? this.text.slice(index, end) : this.file.string(this.offset + index);
  }

  private decode(): string {
    const bytes = this.file.bytes.subarray(this.offset, this.offset + Math.min(this.size, MAX_DECODED));
    return isAscii(bytes) ? bytes.toString("latin1") : "";
  }
}

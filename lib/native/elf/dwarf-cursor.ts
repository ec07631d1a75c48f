/** Sequential reads of the variable-length numbers and encoded pointers in unwind and debug data. */

import { hex, type Reader } from "../../reader.ts";
import type { Binary } from "../binary.ts";

export const OMITTED = 0xff;
const PC_RELATIVE = 0x10;

/** The size of each fixed-width pointer format, by an encoding's low four bits. Format 0 is a word. */
const WIDTHS: Record<number, number> = { 2: 2, 3: 4, 4: 8, 10: 2, 11: 4, 12: 8 };

export class Cursor<File extends Reader = Reader> {
  constructor(
    readonly file: File,
    public offset: number,
  ) {}

  /** Steps over `size` bytes, and returns where they start. */
  take(size: number): number {
    this.offset += size;
    return this.offset - size;
  }

  u8(): number {
    return this.file.u8(this.take(1));
  }

  u16(): number {
    return this.file.u16(this.take(2));
  }

  u32(): number {
    return this.file.u32(this.take(4));
  }

  u64(): number {
    return this.file.u64(this.take(8));
  }

  uleb(): number {
    return this.leb(false);
  }

  sleb(): number {
    return this.leb(true);
  }

  /** Steps over a NUL-terminated string, and returns where it starts. */
  takeString(): number {
    const start = this.offset;
    while (this.u8() !== 0);
    return start;
  }

  string(): string {
    return this.file.string(this.takeString());
  }

  protected leb(signed: boolean): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.u8();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return signed && byte & 0x40 ? value - scale * 128 : value;
    }
  }
}

/** Over the bytes at an address. */
export class DwarfCursor extends Cursor<Binary> {
  /** Address minus file offset, in this segment. */
  private readonly bias: number;
  /** The file offset at which the segment ends. */
  readonly limit: number;

  constructor(
    file: Binary,
    address: number,
    private readonly what: string,
  ) {
    super(file, file.offsetOf(address, 1, what));
    this.bias = address - this.offset;
    this.limit = file.loadAt(address)!.end - this.bias;
  }

  get address(): number {
    return this.offset + this.bias;
  }

  width(encoding: number): number {
    const width = (encoding & 15) === 0 ? this.file.wordSize : WIDTHS[encoding & 15];
    if (width === undefined) throw this.unknown(encoding);
    return width;
  }

  /** A number in the format that an encoding's low four bits name. */
  number(encoding: number): number {
    const format = encoding & 15;
    if (format === 1 || format === 9) return this.leb(format === 9);
    const width = this.width(encoding);
    const at = this.take(width);
    if (width === 8) return this.file.i64(at);
    if (width === 4) return format === 0 || format === 3 ? this.file.u32(at) : this.file.i32(at);
    return format === 2 ? this.file.u16(at) : (this.file.u16(at) << 16) >> 16;
  }

  /** Zero stays null. An indirect pointer gives the address of the word that holds it. */
  pointer(encoding: number): number {
    const application = encoding & 0x70;
    if (application > PC_RELATIVE) throw this.unknown(encoding);
    const base = application === PC_RELATIVE ? this.address : 0;
    const value = this.number(encoding);
    return value === 0 ? 0 : base + value;
  }

  private unknown(encoding: number): Error {
    return this.file.damaged(
      `${this.what} has the unknown pointer encoding ${hex(encoding)} near ${hex(this.address)}`,
    );
  }
}

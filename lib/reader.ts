/** Little-endian reads from a file's bytes. Reading past the end is damage, and names the offset. */
import { AssayError } from "./error.ts";

const TWO_32 = 2 ** 32;

export function hex(value: number): string {
  // An integer is formatted many times faster than the same value held as a float.
  return `0x${(value === (value | 0) ? value | 0 : value).toString(16)}`;
}

/** The same memory, without a copy. */
export const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** With no check: a byte past the end counts as zero. */
export function int32(bytes: Uint8Array, offset: number): number {
  const at = offset | 0;
  return bytes[at]! | (bytes[(at + 1) | 0]! << 8) | (bytes[(at + 2) | 0]! << 16) | (bytes[(at + 3) | 0]! << 24);
}

export class Reader {
  readonly bytes: Buffer;
  readonly view: DataView;

  constructor(
    readonly name: string,
    bytes: Uint8Array,
  ) {
    this.bytes = bufferOf(bytes);
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  damaged(cause: string): AssayError {
    return new AssayError("damaged-file", {
      message: `${this.name} is damaged: ${cause}`,
      hint: "Copy or install the file again, and compare its checksum with the publisher's.",
    });
  }

  /** Checks that `size` bytes lie at `offset`, and returns `offset` as the integer that fast reads need. */
  need(offset: number, size: number, what = "a field"): number {
    if (offset >= 0 && offset + size <= this.bytes.length) return offset | 0;
    throw this.damaged(`${what} at offset ${hex(offset)} runs past the end of its ${this.bytes.length} bytes`);
  }

  u8(offset: number): number {
    return this.bytes[this.need(offset, 1)]!;
  }

  u16(offset: number): number {
    return this.view.getUint16(this.need(offset, 2), true);
  }

  u32(offset: number): number {
    return this.view.getUint32(this.need(offset, 4), true);
  }

  i32(offset: number): number {
    return this.view.getInt32(this.need(offset, 4), true);
  }

  /** Exact below 2^53, which covers every user-space address. */
  u64(offset: number): number {
    const at = this.need(offset, 8);
    const low = this.view.getUint32(at, true);
    const high = this.view.getUint32(at + 4, true);
    // Without the multiplication a small value stays an integer, which keeps its users fast.
    return high === 0 ? low : low + high * TWO_32;
  }

  unsigned(offset: number, size: number): number {
    return size === 8 ? this.u64(offset) : this.u32(offset);
  }

  i64(offset: number): number {
    const high = this.i32(offset + 4);
    return high === this.i32(offset) >> 31 ? this.i32(offset) : this.u32(offset) + high * TWO_32;
  }

  /** Text in a field of `size` bytes, which it may fill. */
  fixedString(offset: number, size: number): string {
    return this.bytes.toString("utf8", this.need(offset, size), offset + size).replace(/\0.*$/s, "");
  }

  /** NUL-terminated UTF-8. */
  string(offset: number): string {
    const end = this.bytes.indexOf(0, this.need(offset, 1, "a string"));
    if (end < 0) throw this.damaged(`the string at offset ${hex(offset)} has no end`);
    return this.bytes.toString("utf8", offset, end);
  }
}

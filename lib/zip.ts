/**
 * Reads a zip archive by its central directory, as the JVM does, and inflates an entry only when asked.
 * Takes Zip64, and data in front such as a launch script. Every entry that is read is held to its checksum.
 */

import { crc32, inflateRawSync } from "node:zlib";
import { Damage } from "./damage.ts";
import { bufferOf } from "./reader.ts";

const [LOCAL, CENTRAL, END, END_64, LOCATOR_64] = [0x04034b50, 0x02014b50, 0x06054b50, 0x06064b50, 0x07064b50];
const [STORED, DEFLATED] = [0, 8];
const IN_ZIP_64 = 0xffffffff;
/** The most that deflate can expand a byte to. */
const MAX_RATIO = 1032;
const MAX_ENTRY_BYTES = 2 ** 28;

export interface Entry {
  name: string;
  read(): Uint8Array;
}

/** What the archives that share it may expand to. */
export class Budget {
  private spent = 0;

  constructor(private readonly gibibytes = 2) {}

  spend(bytes: number): void {
    if (bytes > MAX_ENTRY_BYTES) throw new Damage(`it expands to more than ${MAX_ENTRY_BYTES >> 20} MiB`);
    this.spent += bytes;
    this.require(0);
  }

  require(bytes: number): void {
    if (this.spent + bytes > this.gibibytes * 2 ** 30)
      throw new Damage(`the archives expand to more than ${this.gibibytes} GiB`);
  }
}

/** Where the central directory lies, and by how much data in front has moved every offset. */
function findDirectory(file: Buffer): { start: number; end: number; shift: number } {
  for (let at = file.length - 22; at >= Math.max(0, file.length - 22 - 0xffff); at--) {
    if (file.readUInt32LE(at) !== END) continue;
    let [end, size, offset] = [at, file.readUInt32LE(at + 12), file.readUInt32LE(at + 16)];
    if (at >= 76 && file.readUInt32LE(at - 20) === LOCATOR_64 && file.readUInt32LE(at - 76) === END_64) {
      end = at - 76;
      [size, offset] = [Number(file.readBigUInt64LE(end + 40)), Number(file.readBigUInt64LE(end + 48))];
    }
    const start = end - size;
    // A truncated archive may end in one that was stored in it.
    const isWhole = start === offset || !file.subarray(0, start - offset).includes("PK\x03\x04");
    if (start >= offset && isWhole && (size === 0 ? offset === 0 : file.readUInt32LE(start) === CENTRAL))
      return { start, end, shift: start - offset };
  }
  throw new Damage("it has no central directory");
}

/** The size, compressed size and offset, of which the Zip64 field holds those that did not fit. */
function widen(extra: Buffer, narrow: number[]): number[] {
  for (let at = 0; at + 4 <= extra.length; at += 4 + extra.readUInt16LE(at + 2)) {
    if (extra.readUInt16LE(at) !== 1) continue;
    let taken = 0;
    return narrow.map((value) => (value === IN_ZIP_64 ? Number(extra.readBigUInt64LE(at + 4 + 8 * taken++)) : value));
  }
  return narrow;
}

function inflate(data: Buffer, size: number): Uint8Array {
  try {
    return inflateRawSync(data, { maxOutputLength: size + 1, chunkSize: Math.min(size, data.length * MAX_RATIO) + 64 });
  } catch {
    throw new Damage("its compressed data is damaged");
  }
}

export function readZip(bytes: Uint8Array, budget: Budget): (Entry & { size: number })[] {
  const file = bufferOf(bytes);
  const { start, end, shift } = findDirectory(file);
  const entries = [];
  for (let at = start; at < end; ) {
    if (file.readUInt32LE(at) !== CENTRAL) throw new Damage("its central directory is damaged");
    const [method, checksum] = [file.readUInt16LE(at + 10), file.readUInt32LE(at + 16)];
    const extra = at + 46 + file.readUInt16LE(at + 28);
    const comment = extra + file.readUInt16LE(at + 30);
    const name = file.toString("utf8", at + 46, extra);
    const narrow = [file.readUInt32LE(at + 24), file.readUInt32LE(at + 20), file.readUInt32LE(at + 42)];
    const [size = 0, packed = 0, offset = 0] = narrow.includes(IN_ZIP_64)
      ? widen(file.subarray(extra, comment), narrow)
      : narrow;
    const header = offset + shift;
    const nameEnd = header + 30 + file.readUInt16LE(header + 26);
    if (file.readUInt32LE(header) !== LOCAL || file.toString("utf8", header + 30, nameEnd) !== name)
      throw new Damage("its central directory disagrees with its entries");
    at = comment + file.readUInt16LE(at + 32);
    if (at > end) throw new Damage("its central directory is damaged");
    if (name.endsWith("/")) continue;
    const read = (): Uint8Array => {
      if (method !== STORED && method !== DEFLATED) throw new Damage(`it is compressed by method ${method}`);
      budget.spend(size);
      const from = nameEnd + file.readUInt16LE(header + 28);
      const data = file.subarray(from, from + packed);
      const content = method === STORED ? data : inflate(data, size);
      if (content.length !== size || crc32(content) !== checksum) throw new Damage("its checksum is wrong");
      return content;
    };
    entries.push({ name, size, read });
  }
  return entries;
}

/** A Go program's data as it is once loaded, so that fixed-address and position-independent programs read alike. */
import { ElfFile } from "../elf/file.ts";
import type { ElfObject } from "../elf/object.ts";
import { Fill, readRelocations } from "../elf/relocations.ts";
import { type Range, within } from "../sorted.ts";

export const WORD = 8;
const MAX_VARINT = 5;

export class Memory {
  /** With its relocations applied, for a load address of zero. */
  readonly file: ElfFile;
  private readonly relocated: number[] = [];

  constructor({ file, dynamic, symbols }: ElfObject) {
    const { addresses, fills, symbols: indexes, values } = readRelocations(file, dynamic);
    let patched: DataView | undefined;
    for (let index = 0; index < addresses.length; index++) {
      const address = addresses[index]!;
      const symbol = indexes[index]!;
      if (fills[index] === Fill.copy || (symbol !== 0 && !symbols.table.isDefined(symbol))) continue;
      const value = values[index]! + (symbol === 0 ? 0 : symbols.table.value(symbol));
      this.relocated.push(address);
      // Some linkers write the value as well, and then the file need not be copied.
      if (value < 0 || file.wordAt(address) === value) continue;
      patched ??= new DataView(new Uint8Array(file.bytes).buffer);
      const offset = file.offsetOf(address, WORD, "a relocated word");
      patched.setUint32(offset, value % 2 ** 32, true);
      patched.setUint32(offset + 4, Math.floor(value / 2 ** 32), true);
    }
    this.file = patched ? new ElfFile(file.name, new Uint8Array(patched.buffer)) : file;
  }

  /** The addresses of words that hold an address, ascending. At a fixed address, any aligned word may, outside `skip`. */
  pointers(skip: readonly Range[]): Float64Array {
    const { file } = this;
    if (!file.fixed) return Float64Array.from(this.relocated).sort();
    const found: number[] = [];
    const { start: lowest, end: highest } = file.span;
    for (const { start, end, offset } of file.loads) {
      for (let address = alignUp(start); address + WORD <= end; address += WORD) {
        const value = file.u64(address - start + offset);
        if (value >= lowest && value < highest && !within(skip, address)) found.push(address);
      }
    }
    return Float64Array.from(found).sort();
  }
}

export function alignUp(address: number): number {
  return Math.ceil(address / WORD) * WORD;
}

/** A length: seven bits a byte, the lowest first. */
export function readVarint(file: ElfFile, offset: number): { value: number; end: number } {
  for (let value = 0, index = 0; index < MAX_VARINT; index++) {
    const byte = file.u8(offset + index);
    value += (byte & 0x7f) * 2 ** (7 * index);
    if (byte < 0x80) return { value, end: offset + index + 1 };
  }
  throw file.damaged("a length in its Go tables has no end");
}

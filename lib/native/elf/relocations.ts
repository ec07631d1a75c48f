/** The words that the loader fills with addresses, from RELA and RELR tables. */
import { AssayError } from "../../error.ts";
import { hex } from "../reader.ts";
import { DT, type Dynamic } from "./dynamic.ts";
import { type ElfFile, MAX_SPAN, SHT } from "./file.ts";

export const Fill = {
  /** An address: the symbol's plus `value`, or `value` itself when there is no symbol. */
  pointer: 0,
  /** The same, in a slot that code uses one at a time. */
  offsetTable: 1,
  /** A call's target, which may be bound lazily. */
  call: 2,
  /** Whatever the resolver at `value` returns. */
  resolved: 3,
  /** The symbol's bytes, copied from a library. */
  copy: 4,
  /** No relocation: a number in a fixed-address program that equals an address. */
  guess: 5,
} as const;
export type Fill = (typeof Fill)[keyof typeof Fill];

/** Parallel arrays, since large programs have millions. */
export class Relocations {
  readonly addresses: number[] = [];
  readonly fills: Fill[] = [];
  readonly symbols: number[] = [];
  readonly values: number[] = [];

  add(address: number, fill: Fill, symbol: number, value: number): void {
    this.addresses.push(address);
    this.fills.push(fill);
    this.symbols.push(symbol);
    this.values.push(value);
  }
}

const RELA_SIZE = 24;

/** By the x86-64 psABI's numbers. Null yields no address: thread-local offsets and sizes. */
const TYPES = new Map<number, { fill: Fill; addend: boolean } | null>([
  [1, { fill: Fill.pointer, addend: true }], // 64
  [2, { fill: Fill.pointer, addend: false }], // PC32, whose addend corrects for the instruction's length
  [5, { fill: Fill.copy, addend: false }],
  [6, { fill: Fill.offsetTable, addend: false }], // GLOB_DAT
  [7, { fill: Fill.call, addend: false }], // JUMP_SLOT
  [8, { fill: Fill.pointer, addend: true }], // RELATIVE
  [10, { fill: Fill.pointer, addend: true }], // 32
  [11, { fill: Fill.pointer, addend: true }], // 32S
  [24, { fill: Fill.pointer, addend: false }], // PC64
  [37, { fill: Fill.resolved, addend: true }], // IRELATIVE
  [38, { fill: Fill.pointer, addend: true }], // RELATIVE64
  ...[0, 16, 17, 18, 23, 32, 33, 36].map((type): [number, null] => [type, null]),
]);

export function readRelocations(file: ElfFile, dynamic: Dynamic): Relocations {
  if ([DT.REL, DT.ANDROID_RELA, DT.ANDROID_RELR].some((tag) => dynamic.value(tag) !== undefined)) {
    throw new AssayError("unsupported-relocations", {
      message: `${file.name} has REL or Android-packed relocations, which Assay does not read`,
      hint: "Link it with RELA or RELR relocations.",
    });
  }
  const relocations = new Relocations();
  for (const [tag, sizeTag, read] of [
    [DT.RELA, DT.RELASZ, readRela],
    [DT.JMPREL, DT.PLTRELSZ, readRela],
    [DT.RELR, DT.RELRSZ, readRelr],
  ] as const) {
    const size = dynamic.value(sizeTag);
    if ((size === undefined) !== (dynamic.value(tag) === undefined)) {
      throw file.damaged("a relocation table lacks its address or its size");
    }
    const offset = dynamic.table(tag, "a relocation table", size);
    if (offset !== undefined) read(file, offset, size!, relocations);
  }
  // A static program's start-up code applies its own.
  if (dynamic.value(DT.SYMTAB) === undefined) {
    for (const { type, mapped, offset, start, end } of file.sections) {
      if (type === SHT.RELA && mapped) readRela(file, offset, end - start, relocations);
    }
  }
  const end = Math.min(file.span.end, file.span.start + MAX_SPAN);
  const stray = relocations.addresses.find((address) => address < file.span.start || address >= end);
  if (stray !== undefined) throw file.damaged(`the relocation at ${hex(stray)} lies outside its segments`);
  return relocations;
}

function readRela(file: ElfFile, offset: number, size: number, relocations: Relocations): void {
  for (let at = offset; at + RELA_SIZE <= offset + size; at += RELA_SIZE) {
    const number = file.u32(at + 8);
    const type = TYPES.get(number);
    if (type === undefined) throw file.damaged(`the relocation at offset ${hex(at)} has the unknown type ${number}`);
    if (type) relocations.add(file.u64(at), type.fill, file.u32(at + 12), type.addend ? file.i64(at + 16) : 0);
  }
}

/** An even word is an address. An odd one is a bitmap of the 63 words that follow the last. */
function readRelr(file: ElfFile, offset: number, size: number, relocations: Relocations): void {
  const add = (address: number): void => relocations.add(address, Fill.pointer, 0, file.wordAt(address));
  let next = 0;
  for (let at = offset; at + 8 <= offset + size; at += 8) {
    if ((file.u8(at) & 1) === 0) {
      add(file.u64(at));
      next = file.u64(at) + 8;
      continue;
    }
    for (let bit = 1; bit < 64; bit++, next += 8) if ((file.u8(at + (bit >> 3)) >> (bit & 7)) & 1) add(next);
  }
}

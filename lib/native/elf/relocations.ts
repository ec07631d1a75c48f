/** The words that the loader fills with addresses, from REL, RELA and RELR tables. */
import { AssayError } from "../../error.ts";
import { hex } from "../../reader.ts";
import type { Architecture } from "../binary.ts";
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

/** Null yields no address: thread-local offsets, descriptors and sizes. */
type Types = Map<number, { fill: Fill; addend: boolean } | null>;

/** The addend of a `distance` only corrects for the length of its instruction. */
function types(
  numbers: Record<"pointer" | "distance" | "other", number[]> &
    Record<"copy" | "call" | "resolved", number> & { offsetTable?: number },
): Types {
  const table: Types = new Map(numbers.other.map((number) => [number, null]));
  for (const number of numbers.pointer) table.set(number, { fill: Fill.pointer, addend: true });
  for (const number of numbers.distance) table.set(number, { fill: Fill.pointer, addend: false });
  if (numbers.offsetTable) table.set(numbers.offsetTable, { fill: Fill.offsetTable, addend: true });
  table.set(numbers.copy, { fill: Fill.copy, addend: false });
  table.set(numbers.call, { fill: Fill.call, addend: false });
  return table.set(numbers.resolved, { fill: Fill.resolved, addend: true });
}

/** By the numbers of each psABI. */
const TYPES: Record<Architecture, Types> = {
  "x86-64": types({
    pointer: [1, 8, 10, 11, 38],
    distance: [2, 24],
    copy: 5,
    offsetTable: 6,
    call: 7,
    resolved: 37,
    other: [0, 16, 17, 18, 23, 32, 33, 36],
  }),
  x86: types({
    pointer: [1, 8],
    distance: [2],
    copy: 5,
    offsetTable: 6,
    call: 7,
    resolved: 42,
    other: [0, 14, 35, 36, 37, 38, 41],
  }),
  arm64: types({
    pointer: [257, 258, 1027],
    distance: [],
    copy: 1024,
    offsetTable: 1025,
    call: 1026,
    resolved: 1032,
    other: [0, 256, 1028, 1029, 1030, 1031],
  }),
  riscv64: types({
    pointer: [1, 2, 3],
    distance: [],
    copy: 4,
    call: 5,
    resolved: 58,
    other: [0, 6, 7, 8, 9, 10, 11, 12],
  }),
};

export function readRelocations(file: ElfFile, dynamic: Dynamic): Relocations {
  const packed = [DT.ANDROID_REL, DT.ANDROID_RELA, DT.ANDROID_RELR, DT.AARCH64_AUTH_RELR];
  // On 64-bit processors, loaders differ on whether they apply REL.
  if ([...packed, ...(file.wordSize === 8 ? [DT.REL] : [])].some((tag) => dynamic.value(tag) !== undefined)) {
    throw new AssayError("unsupported-relocations", {
      message: `${file.name} has 64-bit REL, Android-packed or signed relocations, which Assay does not read`,
      hint: "Link it with RELA or RELR relocations.",
    });
  }
  const relocations = new Relocations();
  for (const [tag, sizeTag, read] of [
    [DT.RELA, DT.RELASZ, readRela],
    [DT.REL, DT.RELSZ, readRel],
    [DT.JMPREL, DT.PLTRELSZ, dynamic.value(DT.PLTREL) === DT.REL ? readRel : readRela],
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
      if (mapped && (type === SHT.RELA || type === SHT.REL))
        readEntries(file, offset, end - start, relocations, type === SHT.RELA);
    }
  }
  const end = Math.min(file.span.end, file.span.start + MAX_SPAN);
  const stray = relocations.addresses.find((address) => address < file.span.start || address >= end);
  if (stray !== undefined) throw file.damaged(`the relocation at ${hex(stray)} lies outside its segments`);
  return relocations;
}

function readRela(file: ElfFile, offset: number, size: number, relocations: Relocations): void {
  readEntries(file, offset, size, relocations, true);
}

function readRel(file: ElfFile, offset: number, size: number, relocations: Relocations): void {
  readEntries(file, offset, size, relocations, false);
}

/** An entry without an addend finds it in the word that it fills, unless that is in the global offset table. */
function readEntries(file: ElfFile, offset: number, size: number, relocations: Relocations, hasAddend: boolean): void {
  const known = TYPES[file.architecture];
  const isWide = file.wordSize === 8;
  const stride = file.wordSize * (hasAddend ? 3 : 2);
  for (let at = offset; at + stride <= offset + size; at += stride) {
    const number = isWide ? file.u32(at + 8) : file.u8(at + 4);
    const type = known.get(number);
    if (type === undefined) throw file.damaged(`the relocation at offset ${hex(at)} has the unknown type ${number}`);
    if (!type) continue;
    const address = file.word(at);
    const symbol = isWide ? file.u32(at + 12) : file.u32(at + 4) >>> 8;
    let addend = 0;
    if (type.addend && hasAddend) addend = isWide ? file.i64(at + 16) : file.u32(at + 8);
    else if (type.addend && type.fill !== Fill.offsetTable) addend = file.wordAt(address);
    relocations.add(address, type.fill, symbol, isWide || symbol === 0 ? addend : addend | 0);
  }
}

/** An even word is an address. An odd one is a bitmap of the words that follow the last. */
function readRelr(file: ElfFile, offset: number, size: number, relocations: Relocations): void {
  const { wordSize } = file;
  const add = (address: number): void => relocations.add(address, Fill.pointer, 0, file.wordAt(address));
  let next = 0;
  for (let at = offset; at + wordSize <= offset + size; at += wordSize) {
    if ((file.u8(at) & 1) === 0) {
      add(file.word(at));
      next = file.word(at) + wordSize;
      continue;
    }
    for (let bit = 1; bit < wordSize * 8; bit++, next += wordSize)
      if ((file.u8(at + (bit >> 3)) >> (bit & 7)) & 1) add(next);
  }
}

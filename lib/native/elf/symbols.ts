/** A symbol table, read in place: a name becomes a string only when someone asks for it. */

import type { Reader } from "../../reader.ts";
import type { Section } from "../binary.ts";
import { SHT, wordSizeOf } from "./file.ts";
import { StringTable } from "./string-table.ts";

/** By the size of a word: that of a symbol, and where its `st_info` lies. The value and the size are words. */
const LAYOUTS = { 4: { size: 16, info: 12, value: 4 }, 8: { size: 24, info: 4, value: 8 } } as const;
export const STT = { NOTYPE: 0, OBJECT: 1, FUNC: 2, FILE: 4, COMMON: 5, TLS: 6, GNU_IFUNC: 10 } as const;
export const STB = { LOCAL: 0, GLOBAL: 1, WEAK: 2 } as const;
export const STV = { DEFAULT: 0, PROTECTED: 3 } as const;
const SHN_UNDEF = 0;
const SHN_ABS = 0xfff1;
/** `$x` and `$d` only tell a disassembler where instructions and data start. */
const MAPPING = 0x24;

export class SymbolTable {
  private names: (string | undefined)[] | undefined;
  private readonly wordSize: number;
  private readonly stride: number;
  private readonly infoField: number;
  private readonly valueField: number;

  constructor(
    readonly file: Reader,
    private readonly offset: number,
    readonly count: number,
    private readonly strings: StringTable,
  ) {
    const wordSize = wordSizeOf(file.bytes);
    this.wordSize = wordSize;
    ({ size: this.stride, info: this.infoField, value: this.valueField } = LAYOUTS[wordSize]);
    file.need(offset, count * this.stride, "a symbol table");
  }

  /** The file offset of the symbol's name. */
  nameOffset(index: number): number {
    return this.strings.offset + this.file.u32(this.at(index));
  }

  name(index: number): string {
    this.names ??= new Array(this.count);
    this.names[index] ??= this.strings.at(this.file.u32(this.at(index)));
    return this.names[index];
  }

  initial(index: number): number {
    return this.file.u8(this.nameOffset(index));
  }

  type(index: number): number {
    return this.file.u8(this.at(index) + this.infoField) & 15;
  }

  binding(index: number): number {
    return this.file.u8(this.at(index) + this.infoField) >> 4;
  }

  visibility(index: number): number {
    return this.file.u8(this.at(index) + this.infoField + 1) & 3;
  }

  value(index: number): number {
    return this.file.unsigned(this.at(index) + this.valueField, this.wordSize);
  }

  size(index: number): number {
    return this.file.unsigned(this.at(index) + this.valueField + this.wordSize, this.wordSize);
  }

  isDefined(index: number): boolean {
    return this.file.u16(this.at(index) + this.infoField + 2) !== SHN_UNDEF;
  }

  /** Whether its value is an address in this object, and not a constant or an offset into thread-local storage. */
  hasAddress(index: number): boolean {
    const section = this.file.u16(this.at(index) + this.infoField + 2);
    const type = this.type(index);
    const isMapping = type === STT.NOTYPE && this.binding(index) === STB.LOCAL && this.initial(index) === MAPPING;
    return section !== SHN_UNDEF && section !== SHN_ABS && type !== STT.TLS && !isMapping;
  }

  isFunction(index: number): boolean {
    const type = this.type(index);
    return (type === STT.FUNC || type === STT.GNU_IFUNC) && this.hasAddress(index);
  }

  private at(index: number): number {
    return this.offset + index * this.stride;
  }
}

/** The table that `strip` removes. */
export function readFullSymbols(file: Reader & { sections: Section[] }): SymbolTable | undefined {
  const table = file.sections.find((section) => section.type === SHT.SYMTAB);
  if (!table) return undefined;
  const strings = file.sections[table.link];
  if (!strings) throw file.damaged("its symbol table has no string table");
  const names = new StringTable(file, strings.offset, strings.end - strings.start);
  return new SymbolTable(
    file,
    table.offset,
    Math.floor((table.end - table.start) / LAYOUTS[wordSizeOf(file.bytes)].size),
    names,
  );
}

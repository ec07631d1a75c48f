/** The units of `.debug_info`, versions 2 to 5, and their entries. Only a unit's first entry is read until more is asked. */

import { hex, type Reader } from "../../reader.ts";
import { Cursor } from "../elf/dwarf-cursor.ts";
import { floorIndex } from "../sorted.ts";
import { AT, FORM, UT } from "./constants.ts";
import type { DebugFile } from "./debug-file.ts";
import { type Abbreviation, type Format, readAbbreviations, readExtent, readOffset, readValue } from "./forms.ts";

const SIGNATURE_SIZE = 8;

/** Where an entry lies. */
export interface Reference {
  unit: Unit;
  offset: number;
}

export class Dwarf {
  readonly info: Reader;
  readonly units: Unit[] = [];
  private readonly starts: Float64Array;
  private readonly abbreviations = new Map<number, Map<number, Abbreviation>>();

  /** `shared` holds what dwz moved out of it. */
  constructor(
    readonly file: DebugFile,
    readonly shared?: Dwarf,
  ) {
    this.info = file.debug("info");
    for (let offset = 0; offset < this.info.bytes.length; offset = this.units.at(-1)!.end)
      this.units.push(new Unit(this, offset));
    this.starts = Float64Array.from(this.units, (unit) => unit.offset);
  }

  referenceTo(offset: number): Reference {
    const unit = this.units[floorIndex(this.starts, offset)];
    if (unit && offset < unit.end) return { unit, offset };
    throw this.info.damaged(`an entry refers to offset ${hex(offset)}, which is in no unit`);
  }

  abbreviationsAt(offset: number): Map<number, Abbreviation> {
    return this.abbreviations.getOrInsertComputed(offset, () => readAbbreviations(this.file, offset));
  }

  needShared(): Dwarf {
    if (this.shared) return this.shared;
    throw this.info.damaged("it refers to a shared file, and names none");
  }
}

export class Unit implements Format {
  readonly end: number;
  readonly version: number;
  readonly offsetSize: number;
  readonly addressSize: number;
  readonly firstEntry: number;
  readonly root: Entry;
  private readonly abbreviations: Map<number, Abbreviation>;

  constructor(
    readonly dwarf: Dwarf,
    readonly offset: number,
  ) {
    const { info } = dwarf;
    const cursor = new Cursor(info, offset);
    ({ end: this.end, offsetSize: this.offsetSize } = readExtent(cursor));
    this.version = cursor.u16();
    if (this.version < 2 || this.version > 5)
      throw info.damaged(`the unit at offset ${hex(offset)} is of the unknown version ${this.version}`);
    const type = this.version === 5 ? cursor.u8() : UT.compile;
    const early = this.version === 5 ? cursor.u8() : undefined;
    this.abbreviations = dwarf.abbreviationsAt(readOffset(cursor, this.offsetSize));
    this.addressSize = early ?? cursor.u8();
    if (this.addressSize !== 4 && this.addressSize !== 8)
      throw info.damaged(`the unit at offset ${hex(offset)} has addresses of ${this.addressSize} bytes`);
    if (type !== UT.compile && type !== UT.partial) cursor.take(SIGNATURE_SIZE);
    if (type === UT.type || type === UT.split_type) cursor.take(this.offsetSize);
    this.firstEntry = cursor.offset;
    this.root = this.entryAt(this.firstEntry);
  }

  /** Of the entry at the cursor. Undefined for the mark that ends a list of children. */
  readAbbreviation(cursor: Cursor): Abbreviation | undefined {
    const code = cursor.uleb();
    const abbreviation = this.abbreviations.get(code);
    if (abbreviation || code === 0) return abbreviation;
    throw cursor.file.damaged(`the entry before offset ${hex(cursor.offset)} has an unknown abbreviation`);
  }

  readEntry(cursor: Cursor, abbreviation: Abbreviation): Entry {
    const { forms, constants } = abbreviation;
    const values = forms.map((form, index) =>
      form === FORM.implicit_const ? constants[index]! : readValue(cursor, form, this),
    );
    return new Entry(this, abbreviation, values);
  }

  skipEntry(cursor: Cursor, { forms }: Abbreviation): void {
    for (let index = 0; index < forms.length; index++) {
      if (forms[index] !== FORM.implicit_const) readValue(cursor, forms[index]!, this);
    }
  }

  entryAt(offset: number): Entry {
    const cursor = new Cursor(this.dwarf.info, offset);
    const abbreviation = this.readAbbreviation(cursor);
    if (abbreviation) return this.readEntry(cursor, abbreviation);
    throw cursor.file.damaged(`there is no entry at offset ${hex(offset)}`);
  }

  /** `from` is the section that the value was read from. */
  string(form: number, value: number, from: Reader): string {
    const { file } = this.dwarf;
    if (form === FORM.string) return from.string(value);
    if (form === FORM.strp) return file.debug("str").string(value);
    if (form === FORM.line_strp) return file.debug("line_str").string(value);
    if (form === FORM.GNU_strp_alt || form === FORM.strp_sup)
      return this.dwarf.needShared().file.debug("str").string(value);
    if (form !== FORM.strx && (form < FORM.strx1 || form > FORM.strx4))
      throw from.damaged(`a name has the form ${hex(form)}`);
    const at = (this.root.number(AT.str_offsets_base) ?? 0) + value * this.offsetSize;
    return file.debug("str").string(readOffset(new Cursor(file.debug("str_offsets"), at), this.offsetSize));
  }

  indexedAddress(index: number): number {
    return this.dwarf.file
      .debug("addr")
      .unsigned((this.root.number(AT.addr_base) ?? 0) + index * this.addressSize, this.addressSize);
  }
}

/** Each reader gives undefined for an attribute that the entry lacks. */
export class Entry {
  constructor(
    readonly unit: Unit,
    private readonly abbreviation: Abbreviation,
    private readonly values: number[],
  ) {}

  get tag(): number {
    return this.abbreviation.tag;
  }

  form(attribute: number): number | undefined {
    const index = this.abbreviation.attributes.indexOf(attribute);
    return index < 0 ? undefined : this.abbreviation.forms[index];
  }

  number(attribute: number): number | undefined {
    const index = this.abbreviation.attributes.indexOf(attribute);
    return index < 0 ? undefined : this.values[index];
  }

  string(attribute: number): string | undefined {
    const value = this.number(attribute);
    return value === undefined ? undefined : this.unit.string(this.form(attribute)!, value, this.unit.dwarf.info);
  }

  /** Also undefined for a constant, which `high_pc` may be. */
  address(attribute: number): number | undefined {
    const form = this.form(attribute) ?? 0;
    if (form === FORM.addr) return this.number(attribute);
    const isIndexed = form === FORM.addrx || (form >= FORM.addrx1 && form <= FORM.addrx4);
    return isIndexed ? this.unit.indexedAddress(this.number(attribute)!) : undefined;
  }

  /** Also undefined for a type that is named by its signature. */
  reference(attribute: number): Reference | undefined {
    const [form, value] = [this.form(attribute), this.number(attribute)];
    if (value === undefined || form === FORM.ref_sig8) return undefined;
    const { dwarf, offset } = this.unit;
    if (form === FORM.GNU_ref_alt || form === FORM.ref_sup4 || form === FORM.ref_sup8)
      return dwarf.needShared().referenceTo(value);
    return dwarf.referenceTo(form === FORM.ref_addr ? value : offset + value);
  }
}

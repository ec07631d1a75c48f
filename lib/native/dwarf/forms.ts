/** The encodings of attribute values, and the abbreviations that say which an entry has. */

import { hex } from "../../reader.ts";
import { Cursor } from "../elf/dwarf-cursor.ts";
import { FORM } from "./constants.ts";
import type { DebugFile } from "./debug-file.ts";

const MAX_ATTRIBUTES = 128;
const LONG_FORMAT = 0xffffffff;

export interface Abbreviation {
  tag: number;
  hasChildren: boolean;
  attributes: number[];
  forms: number[];
  /** The values of the attributes that are `implicit_const`. */
  constants: number[];
}

export interface Format {
  version: number;
  offsetSize: number;
  addressSize: number;
}

/** Reads the length that opens a unit or a line table. */
export function readExtent(cursor: Cursor): { end: number; offsetSize: number } {
  const short = cursor.u32();
  const length = short === LONG_FORMAT ? cursor.u64() : short;
  const end = cursor.file.need(cursor.offset, length, "a unit") + length;
  return { end, offsetSize: short === LONG_FORMAT ? 8 : 4 };
}

export function readOffset(cursor: Cursor, offsetSize: number): number {
  return offsetSize === 4 ? cursor.u32() : cursor.u64();
}

export function readAbbreviations(file: DebugFile, offset: number): Map<number, Abbreviation> {
  const table = new Map<number, Abbreviation>();
  const cursor = new Cursor(file.debug("abbrev"), offset);
  for (let code = cursor.uleb(); code !== 0; code = cursor.uleb()) {
    const [tag, hasChildren] = [cursor.uleb(), cursor.u8() !== 0];
    const abbreviation: Abbreviation = { tag, hasChildren, attributes: [], forms: [], constants: [] };
    for (
      let attribute = cursor.uleb(), form = cursor.uleb();
      form !== 0;
      attribute = cursor.uleb(), form = cursor.uleb()
    ) {
      abbreviation.attributes.push(attribute);
      abbreviation.constants.push(form === FORM.implicit_const ? cursor.sleb() : 0);
      if (abbreviation.forms.push(form) > MAX_ATTRIBUTES)
        throw cursor.file.damaged(`the abbreviation ${code} has no end`);
    }
    table.set(code, abbreviation);
  }
  file.spend(cursor.offset - offset);
  return table;
}

/** A value as a number. For a string or a block, that is where its bytes start. */
export function readValue(cursor: Cursor, form: number, format: Format): number {
  switch (form) {
    case FORM.data1:
    case FORM.ref1:
    case FORM.flag:
    case FORM.strx1:
    case FORM.addrx1:
      return cursor.u8();
    case FORM.data2:
    case FORM.ref2:
    case FORM.strx2:
    case FORM.addrx2:
      return cursor.u16();
    case FORM.strx3:
    case FORM.addrx3:
      return cursor.u16() + (cursor.u8() << 16);
    case FORM.data4:
    case FORM.ref4:
    case FORM.ref_sup4:
    case FORM.strx4:
    case FORM.addrx4:
      return cursor.u32();
    case FORM.addr:
      return readOffset(cursor, format.addressSize);
    case FORM.data8:
    case FORM.ref8:
    case FORM.ref_sig8:
    case FORM.ref_sup8:
      return cursor.u64();
    case FORM.strp:
    case FORM.line_strp:
    case FORM.sec_offset:
    case FORM.strp_sup:
    case FORM.GNU_ref_alt:
    case FORM.GNU_strp_alt:
      return readOffset(cursor, format.offsetSize);
    case FORM.ref_addr:
      return readOffset(cursor, format.version === 2 ? format.addressSize : format.offsetSize);
    case FORM.udata:
    case FORM.ref_udata:
    case FORM.strx:
    case FORM.addrx:
    case FORM.loclistx:
    case FORM.rnglistx:
    case FORM.GNU_addr_index:
    case FORM.GNU_str_index:
      return cursor.uleb();
    case FORM.sdata:
      return cursor.sleb();
    case FORM.flag_present:
      return 1;
    case FORM.string:
      return cursor.takeString();
    case FORM.data16:
      return cursor.take(16);
    case FORM.block1:
      return cursor.take(cursor.u8());
    case FORM.block2:
      return cursor.take(cursor.u16());
    case FORM.block4:
      return cursor.take(cursor.u32());
    case FORM.block:
    case FORM.exprloc:
      return cursor.take(cursor.uleb());
    default:
      throw cursor.file.damaged(`the value at offset ${hex(cursor.offset)} has the unknown form ${hex(form)}`);
  }
}

/**
 * `.eh_frame`: the bounds of functions, which survive `strip`, and what the unwinder runs for each.
 * Code without an entry is not lost: it becomes a gap in the code map.
 */

import { hex } from "../../reader.ts";
import type { Binary } from "../binary.ts";
import type { Range } from "../sorted.ts";
import { DwarfCursor, OMITTED } from "./dwarf-cursor.ts";
import { type ElfFile, PT } from "./file.ts";

const WHAT = "the unwind table";

/** A common information entry. */
export interface Common {
  codeAlignment: number;
  dataAlignment: number;
  augmented: boolean;
  pointerEncoding: number;
  exceptionTableEncoding: number;
  /** The personality routine, or the word that points to it; zero for none. */
  personality: number;
  /** The addresses of its call frame instructions. */
  program: number;
  programEnd: number;
}

/** A frame description entry. */
export interface Frame {
  start: number;
  end: number;
  common: Common;
  /** Zero for none. */
  exceptionTable: number;
  program: number;
  programEnd: number;
  /** Set where no call frame instructions say it: whether a call at its very end is known not to return. */
  isClosed?: boolean;
}

const NO_COMMON: Common = {
  codeAlignment: 1,
  dataAlignment: 1,
  augmented: false,
  pointerEncoding: 0,
  exceptionTableEncoding: OMITTED,
  personality: 0,
  program: 0,
  programEnd: 0,
};

/** An entry of an unwind table that is not DWARF's. */
export function plainFrame(
  { start, end }: Range,
  personality: number,
  exceptionTable: number,
  isClosed: boolean,
): Frame {
  const common = personality === 0 ? NO_COMMON : { ...NO_COMMON, personality };
  return { start, end, common, exceptionTable, program: 0, programEnd: 0, isClosed };
}

export function readFrames(file: ElfFile): Frame[] {
  const table = locate(file);
  return table ? readFrameTable(file, table) : [];
}

/** The entries at `start`, up to `size` bytes or `count` entries. Either may be infinite. */
export function readFrameTable(file: Binary, table: { start: number; size: number; count: number }): Frame[] {
  const cursor = new DwarfCursor(file, table.start, WHAT);
  const limit = Math.min(cursor.limit, cursor.offset + table.size);
  const commons = new Map<number, Common>();
  const frames: Frame[] = [];
  for (let seen = 0; seen < table.count && cursor.offset + 4 <= limit; ) {
    const start = cursor.offset;
    const length = cursor.u32();
    if (length === 0) {
      if (table.size === Infinity) break;
      continue;
    }
    const next = cursor.offset + length;
    const end = cursor.address + length;
    if (next > limit) throw file.damaged(`an entry of ${WHAT} at ${hex(cursor.address)} runs past its end`);
    const back = cursor.u32();
    if (back === 0) commons.set(start, readCommon(cursor, end));
    else {
      const common = commons.get(start + 4 - back);
      if (!common) throw file.damaged(`an entry of ${WHAT} at ${hex(cursor.address)} has no common part`);
      const frame = readFrame(cursor, common, end);
      if (frame.end > frame.start) frames.push(frame);
      seen++;
    }
    cursor.offset = next;
  }
  return frames;
}

/** By its section, or else through the search table that the unwinder itself uses. */
function locate(file: ElfFile): { start: number; size: number; count: number } | undefined {
  const section = file.section(".eh_frame");
  if (section?.mapped) return { start: section.start, size: section.end - section.start, count: Infinity };
  const header = file.segment(PT.GNU_EH_FRAME);
  if (!header || header.end === header.start) return undefined;
  const cursor = new DwarfCursor(file, header.start + 1, WHAT);
  const [pointerEncoding, countEncoding] = [cursor.u8(), cursor.u8()];
  cursor.take(1);
  const start = cursor.pointer(pointerEncoding);
  return { start, size: Infinity, count: countEncoding === OMITTED ? Infinity : cursor.number(countEncoding) };
}

function readCommon(cursor: DwarfCursor, programEnd: number): Common {
  const version = cursor.u8();
  const augmentation = cursor.file.string(cursor.offset);
  if (!/^(z[PLRSBG]*)?$/.test(augmentation) || (version !== 1 && version !== 3)) {
    throw cursor.file.damaged(`an entry of ${WHAT} at ${hex(cursor.address)} is of an unknown kind`);
  }
  cursor.take(augmentation.length + 1);
  const [codeAlignment, dataAlignment] = [cursor.uleb(), cursor.sleb()];
  if (version === 1) cursor.u8();
  else cursor.uleb();
  const augmented = augmentation !== "";
  const dataSize = augmented ? cursor.uleb() : 0;
  const program = cursor.address + dataSize;
  let [pointerEncoding, exceptionTableEncoding, personality] = [0, OMITTED, 0];
  for (const letter of augmentation) {
    if (letter === "P") personality = cursor.pointer(cursor.u8());
    else if (letter === "L") exceptionTableEncoding = cursor.u8();
    else if (letter === "R") pointerEncoding = cursor.u8();
  }
  return {
    codeAlignment,
    dataAlignment,
    augmented,
    pointerEncoding,
    exceptionTableEncoding,
    personality,
    program,
    programEnd,
  };
}

function readFrame(cursor: DwarfCursor, common: Common, programEnd: number): Frame {
  const start = cursor.pointer(common.pointerEncoding);
  const end = start + cursor.number(common.pointerEncoding);
  const dataSize = common.augmented ? cursor.uleb() : 0;
  const program = cursor.address + dataSize;
  const exceptionTable = common.exceptionTableEncoding === OMITTED ? 0 : cursor.pointer(common.exceptionTableEncoding);
  return { start, end, common, exceptionTable, program, programEnd };
}

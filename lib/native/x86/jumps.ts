/** Direct calls and jumps, which are encoded alike in 32-bit and 64-bit x86. */

import type { Reader } from "../../reader.ts";
import { Note } from "../instruction.ts";
import type { Stretch } from "../machine.ts";
import type { Scan } from "../references/scan.ts";
import type { Skimmer } from "./skim.ts";

const SHORT_JUMP_REACH = 128;

/**
 * Takes the jumps that stay inside the stretch out of a skim's notes, and gives the scan their labels and those of such calls. Returns how many
 * words of notes are left.
 */
export function dropInnerJumps(
  scan: Scan,
  skimmer: Skimmer,
  stretch: Stretch,
  view: DataView,
  allLabels: boolean,
): number {
  const { notes, noteWords } = skimmer;
  const { marks } = stretch;
  const first = stretch.first | 0;
  const limit = stretch.limit | 0;
  const firstBit = stretch.firstBit | 0;
  let kept = 0;
  for (let word = 0; word < noteWords; word = (word + 3) | 0) {
    const note = notes[word]!;
    const next = notes[(word + 2) | 0]!;
    if (note <= Note.call) {
      const target = (next + (note === Note.shortJump ? view.getInt8(next - 1) : view.getInt32(next - 4, true))) | 0;
      if (target >= first && target < limit) {
        const bit = (target + firstBit) | 0;
        if (allLabels || ((marks[bit >>> 3]! >> (bit & 7)) & 1) === 0) scan.labels.push(target + stretch.bias);
        if (note !== Note.call) continue;
      }
    }
    notes[kept] = note;
    notes[(kept + 1) | 0] = notes[(word + 1) | 0]!;
    notes[(kept + 2) | 0] = next;
    kept = (kept + 3) | 0;
  }
  return kept;
}

/** The distance of a noted call or jump that ends at offset `next`. */
export function distanceOf(view: DataView, note: number, next: number): number {
  return note === Note.shortJump ? view.getInt8(next - 1) : view.getInt32(next - 4, true);
}

/** The targets of whatever bytes could be one. */
export function possibleJumps(file: Reader, { first, limit, bias }: Stretch): number[] {
  const targets: number[] = [];
  for (let at = first; at + 4 <= limit; at++) {
    if (isNearJump(file.bytes[at - 1] ?? 0, file.bytes[at - 2] ?? 0)) targets.push(at + bias + 4 + file.i32(at));
  }
  for (let at = first; at + 2 <= limit; at++) {
    if (at - first > SHORT_JUMP_REACH && limit - at > SHORT_JUMP_REACH + 2) continue;
    if (isShortJump(file.u8(at))) targets.push(at + bias + 2 + file.bytes.readInt8(at + 1));
  }
  return targets;
}

function isShortJump(opcode: number): boolean {
  return (opcode & 0xf0) === 0x70 || (opcode & 0xfc) === 0xe0 || opcode === 0xeb;
}

function isNearJump(opcode: number, escapeByte: number): boolean {
  return (
    opcode === 0xe8 ||
    opcode === 0xe9 ||
    (escapeByte === 0x0f && (opcode & 0xf0) === 0x80) ||
    (escapeByte === 0xc7 && opcode === 0xf8)
  );
}

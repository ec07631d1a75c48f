/** Direct calls and jumps, which are encoded alike in 32-bit and 64-bit x86. */
import { Note } from "../instruction.ts";
import type { Stretch } from "../machine.ts";
import type { Reader } from "../reader.ts";
import { references, type Scan, Use } from "../references/scan.ts";

const SHORT_JUMP_REACH = 128;

/** Reads one that a skim noted between two offsets, and returns the offset of its target. */
export function readJump(
  scan: Scan,
  { first, limit, bias, marks, firstBit }: Stretch,
  view: DataView,
  note: number,
  at: number,
  next: number,
  allLabels: boolean,
): number {
  const distance = note === Note.shortJump ? view.getInt8(next - 1) : view.getInt32(next - 4, true);
  const target = (next + distance) | 0;
  const bit = (target + firstBit) | 0;
  if (target < first || target >= limit) {
    references.push(note === Note.call ? Use.call : Use.jump, at + bias, next + bias + distance);
  } else if (allLabels || ((marks[bit >>> 3]! >> (bit & 7)) & 1) === 0) scan.labels.push(target + bias);
  return target;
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

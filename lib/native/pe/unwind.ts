/**
 * `.pdata` and the unwind information that it points to: the bounds of functions, and their exception handlers.
 * A function that calls nothing and keeps the stack as it is has no entry, and becomes a gap in the code map.
 */
import { type Frame, plainFrame } from "../elf/unwind.ts";
import type { Range } from "../sorted.ts";
import { Directory, type PeFile } from "./file.ts";

const WHAT = "the unwind table";
const ENTRY_SIZE = 12;
const [HAS_HANDLER, CHAINED] = [3, 4];
const LONGEST_CHAIN = 32;

interface Entry extends Range {
  /** The start of the function that it is a part of. */
  owner: number;
  hasFrame: boolean;
  /** Whether it begins with a frame that other code has built. */
  isContinuation: boolean;
  handler: number;
  handlerData: number;
}

export interface Unwinding {
  frames: Frame[];
  /** Functions whose parts lie in a row, each as one. */
  functions: Range[];
  /** The unwind information itself, without its handlers' data. */
  records: Range[];
}

export function readUnwinding(file: PeFile): Unwinding {
  const { start = 0, end = 0 } = file.directory(Directory.exceptions) ?? {};
  // A packer may leave the table's address, and none of its bytes.
  const table = file.find(start, end - start);
  const records = new Map<number, Range>();
  const entries: Entry[] = [];
  for (let at = table; table >= 0 && at + ENTRY_SIZE <= table + end - start; at += ENTRY_SIZE) {
    if (file.u32(at + 4) > file.u32(at) && file.isCode(file.addressAt(at))) entries.push(readEntry(file, at, records));
  }
  entries.sort((a, b) => a.start - b.start);

  const functions: Range[] = [];
  const frames = entries.map((entry, index) => {
    const [previous, next] = [entries[index - 1], entries[index + 1]];
    if (previous?.owner === entry.owner && previous.end === entry.start) functions.at(-1)!.end = entry.end;
    else functions.push({ start: entry.start, end: entry.end });
    return plainFrame(entry, entry.handler, entry.handlerData, entry.hasFrame && !next?.isContinuation);
  });
  return { frames, functions, records: [...records.values()] };
}

function readEntry(file: PeFile, first: number, records: Map<number, Range>): Entry {
  const bounds = { start: file.addressAt(first), end: file.addressAt(first + 4) };
  let [at, hasFrame] = [first, false];
  for (let depth = 0; depth < LONGEST_CHAIN; depth++) {
    const address = file.addressAt(at + 8);
    // An odd address is that of another entry, whose information this one shares.
    if (address % 2 === 1) {
      at = file.offsetOf(address - 1, ENTRY_SIZE, WHAT);
      continue;
    }
    const info = file.offsetOf(address, 4, WHAT);
    const [flags, prologue, codes] = [file.u8(info) >> 3, file.u8(info + 1), file.u8(info + 2)];
    const size = 4 + (codes + (codes & 1)) * 2;
    const tail = flags & CHAINED ? ENTRY_SIZE : flags & HAS_HANDLER ? 4 : 0;
    records.set(address, { start: address, end: address + size + tail });
    hasFrame ||= codes > 0;
    if (flags & CHAINED) {
      at = file.offsetOf(address + size, ENTRY_SIZE, WHAT);
      continue;
    }
    return {
      ...bounds,
      owner: file.addressAt(at),
      hasFrame,
      isContinuation: depth > 0 || (prologue === 0 && codes > 0),
      handler: tail && file.addressAt(file.offsetOf(address + size, 4, WHAT)),
      handlerData: tail && address + size + tail,
    };
  }
  throw file.damaged(`${WHAT} has a chain of entries without an end`);
}

/**
 * Finds the pointers of a fixed-address program, which have no relocations: any word that
 * equals one of its addresses. Packed structures make alignment no guide. Four aligned bytes count
 * when they equal the start of a function.
 */
import type { Binary } from "../binary.ts";
import { MAX_SPAN } from "../elf/file.ts";
import { Fill, type Relocations } from "../elf/relocations.ts";
import { machineOf } from "../machine.ts";
import type { Range } from "../sorted.ts";
import { type CodeMap, RangeKind } from "./code-map.ts";
import { dataRegions } from "./regions.ts";

export function scanPointers(file: Binary, code: CodeMap, relocations: Relocations): void {
  const { span, wordSize } = file;
  // Where no instruction can hold an address, compilers may put the addresses of data between functions.
  const hasPools = machineOf(file).decoder.alignment > 1;
  const relocated = new Set(relocations.addresses);
  // Only relocations point to these, and without section headers those are scanned too.
  const callSlots = new Set(relocations.addresses.filter((_, index) => relocations.fills[index] === Fill.call));
  const rangeStarts = new Uint8Array(((code.hull.end - span.start) >>> 3) + 1);
  for (let range = 0; range < code.count; range++) {
    const bit = code.starts[range]! - span.start;
    rangeStarts[bit >>> 3]! |= 1 << (bit & 7);
  }

  const data = dataRegions(file).map(({ start, end }) => ({ start, end, executable: false }));
  for (const { start, end, executable } of [...data, ...gapsIn(code)]) {
    if (end - start < 4) continue;
    const offset = file.offsetOf(start, end - start, "data");
    const bytes = file.bytes.subarray(offset, offset + end - start);
    let lastLabel = -9;
    let hostStart = 0;
    let hostEnd = 0;
    const found = (at: number): void => {
      const address = start + at;
      const wide = at + wordSize <= bytes.length ? file.word(offset + at) : 0;
      const isWide = wide >= span.start && wide <= span.end;
      const value = isWide ? wide : file.u32(offset + at);
      // The entries of a `switch` table all lead into one function, so the first stands for those after it.
      if (isWide && at === lastLabel + wordSize && value > hostStart && value < hostEnd) {
        lastLabel = at;
        return;
      }
      const range = code.rangeAt(value);
      if (
        isWide &&
        range >= 0 &&
        address % wordSize === 0 &&
        code.kinds[range] === RangeKind.declared &&
        value !== code.starts[range]
      ) {
        lastLabel = at;
        hostStart = code.starts[range]!;
        hostEnd = code.ends[range]!;
      }
      const plausible = executable
        ? isWide && (range >= 0 || (hasPools && address % wordSize === 0)) && !isOperand(file, bytes, at)
        : (isWide && (range < 0 || address % wordSize === 0)) || (range >= 0 && code.starts[range] === value);
      if (plausible && !relocated.has(address) && !callSlots.has(value)) relocations.add(address, Fill.guess, 0, value);
    };
    const [low, size] = [span.start | 0, Math.min(span.end - span.start, 2 ** 32 - 1) >>> 0];
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    if (wordSize === 4) {
      eachShortCandidate(view, low, size, found);
      continue;
    }
    for (
      let high = Math.floor(span.start / 2 ** 32);
      high <= Math.min(span.end, span.start + MAX_SPAN) / 2 ** 32;
      high++
    ) {
      eachWideCandidate(view, high, low, size, found);
    }
    // In code, four-byte operands are the decoder's to find.
    if (!executable && span.end < 2 ** 32) eachNarrowCandidate(view, -start & 3, low, rangeStarts, found);
  }
}

/** The stretches between declared functions that hold more than padding. A table inside a function is read when it is used. */
function gapsIn(code: CodeMap): (Range & { executable: true })[] {
  const gaps: Range[] = [];
  for (let range = 0; range < code.count; range++) {
    if (code.kinds[range] === RangeKind.declared) continue;
    const start = code.ends[range - 1] ?? code.hull.start;
    while (range < code.count && code.kinds[range] !== RangeKind.declared) range++;
    gaps.push({ start, end: code.starts[range] ?? code.hull.end });
  }
  return gaps.flatMap(({ start, end }) =>
    code.regions.map((region) => ({
      start: Math.max(start, region.start),
      end: Math.min(end, region.end),
      executable: true,
    })),
  );
}

/** Visits the offsets of four bytes that are within `size` above `low`. */
function eachShortCandidate(view: DataView, low: number, size: number, visit: (at: number) => void): void {
  // Four offsets at a time, by the bits that the top bytes of all such values share.
  const differing = 0xff >>> Math.clz32(((low ^ (low + size)) >>> 24) << 24);
  const mask = Math.imul(~differing & 0xff, 0x01010101);
  const pattern = Math.imul(low >>> 24, 0x01010101);
  const last = (view.byteLength - 4) | 0;
  for (let first = 0; first <= last; first = (first + 4) | 0) {
    const others = first + 3 <= last ? (view.getInt32(first + 3, true) ^ pattern) & mask : 0;
    if (((others - 0x01010101) & ~others & 0x80808080) === 0) continue;
    for (let at = first; at < first + 4 && at <= last; at++)
      if ((view.getInt32(at, true) - low) >>> 0 <= size) visit(at);
  }
}

/** Visits the offsets of eight bytes whose high half is `high`, and whose low half is within `size` above `low`. */
function eachWideCandidate(view: DataView, high: number, low: number, size: number, visit: (at: number) => void): void {
  const last = view.byteLength - 8;
  for (let first = 0; first <= last; first += 4) {
    // Four offsets at a time, with one branch that is seldom taken.
    const a = view.getInt32(first + 4, true);
    const b =
      first + 4 <= last ? view.getInt32(first + 8, true) : view.getInt32(last + 4, true) >>> ((first + 4 - last) * 8);
    const matches =
      +(a === high) |
      +(((a >>> 8) | (b << 24)) === high) |
      +(((a >>> 16) | (b << 16)) === high) |
      +(((a >>> 24) | (b << 8)) === high);
    if (matches === 0) continue;
    for (let at = first; at < first + 4 && at <= last; at++) {
      if (view.getInt32(at + 4, true) === high && (view.getInt32(at, true) - low) >>> 0 <= size) visit(at);
    }
  }
}

/** Visits the aligned offsets of four bytes that equal a marked address and are not the low half of a wide one. */
function eachNarrowCandidate(
  view: DataView,
  first: number,
  low: number,
  marks: Uint8Array,
  visit: (at: number) => void,
): void {
  const limit = marks.length;
  for (let at = first, last = view.byteLength - 4; at <= last; at += 4) {
    const distance = (view.getInt32(at, true) - low) | 0;
    if (distance >>> 3 >= limit || ((marks[distance >>> 3]! >> (distance & 7)) & 1) === 0) continue;
    if (at + 4 > last || view.getInt32(at + 4, true) !== 0) visit(at);
  }
}

/** Whether a word in code is the immediate of a `mov` or `push`. */
function isOperand({ architecture }: Binary, bytes: Uint8Array, at: number): boolean {
  const opcode = bytes[at - 1]!;
  if (architecture === "x86") return opcode === 0x68 || (opcode & 0xf8) === 0xb8;
  return architecture === "x86-64" && (bytes[at - 2]! & 0xfe) === 0x48 && (opcode & 0xf8) === 0xb8;
}

/** The pointers in a PE image: those that are relocated, and the image-relative ones, which never are. */

import { hex } from "../../reader.ts";
import { Fill, Relocations } from "../elf/relocations.ts";
import { Flow } from "../instruction.ts";
import { type CodeMap, RangeKind } from "../layout/code-map.ts";
import { machineOf } from "../machine.ts";
import type { SpanSet } from "../sorted.ts";
import { Directory, type PeFile } from "./file.ts";
import type { Imports } from "./imports.ts";

const [PADDING, HIGHLOW, DIR64] = [0, 3, 10];
/** Two zeros, and version 2 as the number 1. */
const PSEUDO_HEADER = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0]);
const PSEUDO_SIZE = 12;
const PSEUDO_WIDTHS = [8, 16, 32, 64];

export function readRelocations(file: PeFile, { slots }: Imports): Relocations {
  const relocations = new Relocations();
  for (const [address, { symbol, fill }] of slots) relocations.add(address, fill, symbol, 0);
  const taken = new Set(slots.keys());
  for (const { slot, place, width } of pseudoRelocations(file, slots)) {
    // In code it is the distance to the slot, and the slot is then used like any other.
    if (width < 64 && file.isCode(place) && place + 4 + file.i32(file.offsetOf(place, 4, "code")) === slot) continue;
    relocations.add(place, Fill.pointer, slots.get(slot)!.symbol, width === 64 ? file.wordAt(place) - slot : 0);
    taken.add(place);
  }
  const { start = 0, end = 0 } = file.directory(Directory.relocations) ?? {};
  for (let block = start; block + 8 <= end; ) {
    const at = file.offsetOf(block, 8, "the relocation table");
    const size = file.u32(at + 4);
    if (size === 0) break;
    if (size < 8) throw file.damaged(`the block of relocations at ${hex(block)} is too short`);
    file.offsetOf(block, size, "a block of relocations");
    for (let entry = at + 8; entry + 2 <= at + size; entry += 2) {
      const [type, address] = [file.u16(entry) >> 12, file.addressAt(at) + (file.u16(entry) & 0xfff)];
      if (type === PADDING || taken.has(address)) continue;
      if (type !== DIR64 && type !== HIGHLOW) throw file.damaged(`it has a relocation of the unknown type ${type}`);
      if (address >= file.span.end) throw file.damaged(`the relocation at ${hex(address)} lies outside its sections`);
      const word = file.find(address, type === DIR64 ? 8 : 4);
      if (word >= 0) relocations.add(address, Fill.pointer, 0, type === DIR64 ? file.u64(word) : file.u32(word));
    }
    block += size;
  }
  return relocations;
}

/** What mingw's start-up code adds an import's address to, for imports that were used as if they were local. */
function* pseudoRelocations(file: PeFile, slots: Imports["slots"]) {
  for (const { start, end, offset, mapped, executable } of file.sections) {
    const bytes = file.bytes.subarray(offset, mapped && !executable ? offset + end - start : offset);
    for (let at = bytes.indexOf(PSEUDO_HEADER); at >= 0; at = bytes.indexOf(PSEUDO_HEADER, at + 1)) {
      for (let entry = offset + at + PSEUDO_SIZE; entry + PSEUDO_SIZE <= offset + bytes.length; entry += PSEUDO_SIZE) {
        const [slot, place, width] = [file.addressAt(entry), file.addressAt(entry + 4), file.u32(entry + 8)];
        if (!slots.has(slot) || !PSEUDO_WIDTHS.includes(width) || file.find(place, width / 8) < 0) break;
        yield { slot, place, width };
      }
    }
  }
}

/**
 * Four aligned bytes outside every function count as a pointer if they lead to the start of a function. So the
 * destructor and the copy constructor of a thrown object are found, and whatever a table that was not `understood`
 * names.
 */
export function findRelativePointers(file: PeFile, code: CodeMap, understood: SpanSet, relocations: Relocations): void {
  const [low, high] = [code.hull.start - file.base, code.hull.end - file.base];
  const relocated = new Set(relocations.addresses);
  const gaps = new Map<number, Set<number> | undefined>();
  for (const { start, end, offset, mapped, executable } of file.sections) {
    if (!mapped) continue;
    for (let at = 0; at + 4 <= end - start; at += 4) {
      const distance = file.view.getUint32(offset + at, true);
      if (distance < low || distance >= high || !mayStartFunction(file, code, file.base + distance, gaps)) continue;
      const address = start + at;
      if (executable && code.kinds[code.rangeAt(address)] === RangeKind.declared) continue;
      if (!understood.holds(address) && !relocated.has(address) && !relocated.has(address - 4))
        relocations.add(address, Fill.guess, 0, file.base + distance);
    }
  }
}

/** A gap may hold several functions that have no unwind entry. `known` keeps what each gap was found to hold. */
function mayStartFunction(
  file: PeFile,
  code: CodeMap,
  address: number,
  known: Map<number, Set<number> | undefined>,
): boolean {
  const range = code.rangeAt(address);
  if (range < 0 || code.starts[range] === address) return range >= 0;
  if (code.kinds[range] !== RangeKind.gap) return false;
  const starts = known.getOrInsertComputed(range, () => afterFlowEnds(file, code.starts[range]!, code.ends[range]!));
  return starts?.has(address) ?? true;
}

/** The instructions that the one before them need not run into. Undefined if some bytes do not decode. */
function afterFlowEnds(file: PeFile, start: number, end: number): Set<number> | undefined {
  const { decoder } = machineOf(file);
  const bias = start - file.offsetOf(start, end - start, "code");
  const found = new Set<number>();
  for (let address = start; address < end; ) {
    const length = decoder.decode(file.bytes, address - bias, end - bias);
    if (length === 0) return undefined;
    address += length;
    if (decoder.flow !== Flow.next && decoder.flow !== Flow.branch) found.add(address);
  }
  return found;
}

/**
 * Finds the pointers of a fixed-address program, which have no relocations: any eight bytes that
 * equal one of its addresses. Packed structures make alignment no guide. Four bytes count when they
 * equal the start of a function.
 */
import { type ElfFile, SHT } from "../elf/file.ts";
import { Fill, type Relocations } from "../elf/relocations.ts";
import type { Range } from "../sorted.ts";
import type { CodeMap } from "./code-map.ts";

const PROGRAM_DATA: readonly number[] = [SHT.PROGBITS, SHT.INIT_ARRAY, SHT.FINI_ARRAY, SHT.PREINIT_ARRAY];
/** These describe code without being a way to it. */
const UNWIND_DATA = [".eh_frame", ".eh_frame_hdr", ".gcc_except_table"];

export function scanPointers(file: ElfFile, code: CodeMap, relocations: Relocations): void {
  const relocated = new Set(relocations.addresses);
  const regions: (Range & { executable: boolean })[] = file.sections.some((section) => section.mapped)
    ? file.sections.filter(
        ({ mapped, type, name }) => mapped && PROGRAM_DATA.includes(type) && !UNWIND_DATA.includes(name),
      )
    : file.loads;
  for (const { start, end, executable } of regions) {
    if (end - start < 4) continue;
    const offset = file.offsetOf(start, end - start, "data");
    const bytes = file.bytes.subarray(offset, offset + end - start);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const scan = executable ? nextInCode : nextInData;
    for (let at = scan(view, 0, file.span); at >= 0; at = scan(view, at + 1, file.span)) {
      const address = start + at;
      const wide = at + 8 <= bytes.length ? file.u64(offset + at) : 0;
      const isWide = wide >= file.span.start && wide <= file.span.end;
      const value = isWide ? wide : view.getUint32(at, true);
      const range = code.rangeAt(value);
      const startsRange = range >= 0 && code.starts[range] === value;
      const plausible = executable
        ? isWide && range >= 0 && !followsMovabs(bytes, at)
        : startsRange || (isWide && (range < 0 || address % 8 === 0));
      if (plausible && !relocated.has(address)) relocations.add(address, Fill.guess, 0, value);
    }
  }
}

/** The next offset whose four bytes are the low half of an address in `span`, or -1. */
function nextInData(view: DataView, from: number, span: Range): number {
  const [low, size] = [span.start | 0, span.end - span.start];
  for (let at = from, last = view.byteLength - 4; at <= last; at++) {
    if ((view.getInt32(at, true) - low) >>> 0 <= size) return at;
  }
  return -1;
}

/** In code, four-byte operands are the decoder's to find, so the high half must match too. */
function nextInCode(view: DataView, from: number, span: Range): number {
  const [low, size, high] = [span.start | 0, span.end - span.start, Math.floor(span.start / 2 ** 32)];
  for (let at = from, last = view.byteLength - 8; at <= last; at++) {
    if ((view.getInt32(at + 4, true) - high) >>> 0 <= 1 && (view.getInt32(at, true) - low) >>> 0 <= size) return at;
  }
  return -1;
}

function followsMovabs(bytes: Uint8Array, at: number): boolean {
  return (bytes[at - 2]! & 0xfe) === 0x48 && (bytes[at - 1]! & 0xf8) === 0xb8;
}

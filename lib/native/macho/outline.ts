/**
 * Where a Mach-O object's functions, stubs and tables lie. `LC_FUNCTION_STARTS` survives `strip`, and gives no ends:
 * a function lasts until the next one, less the zeros between them.
 */
import { Cursor } from "../elf/dwarf-cursor.ts";
import type { Relocations } from "../elf/relocations.ts";
import { type Frame, plainFrame, readFrameTable } from "../elf/unwind.ts";
import { findDistanceTables } from "../layout/code-patterns.ts";
import { cutGap } from "../layout/gaps.ts";
import type { Outline, Switch } from "../linkable.ts";
import { machineOf } from "../machine.ts";
import { floorIndex, type Range, SpanSet, within } from "../sorted.ts";
import { type CompactEntry, readCompactUnwind } from "./compact-unwind.ts";
import { LC, type MachFile, S } from "./file.ts";

export function readOutline(file: MachFile, relocations: Relocations): Outline {
  // Apple's newer linker lists no data in code.
  const tables = [...readDataInCode(file), ...(file.architecture === "x86-64" ? findDistanceTables(file) : [])];
  const entries = readCompactUnwind(file);
  const listed = readFunctionStarts(file);
  const handled = entries.filter(({ personality, exceptionTable }) => personality !== 0 || exceptionTable !== 0);
  const starts = Float64Array.from(new Set([...listed, ...handled.map(({ start }) => start)])).sort();
  const entryStarts = Float64Array.from(entries, ({ start }) => start);
  const entryAt = (address: number): CompactEntry | undefined => entries[floorIndex(entryStarts, address)];

  // The unwinder turns to `__eh_frame` only where the compact table does not describe a function.
  // Its rules leave epilogues out, so they do not show where a frame is open.
  const frames: Frame[] = readDwarfFrames(file)
    .filter(({ start }) => !entryAt(start)?.isDescribed)
    .map((frame) => ({ ...frame, isClosed: frame.exceptionTable !== 0 }));
  const holes = new SpanSet(tables, file.span.start);
  const [functions, switches]: [Range[], Switch[]] = [[], []];
  for (const [index, start] of starts.entries()) {
    const section = file.sections.find((each) => each.executable && start >= each.start && start < each.end);
    if (!section) continue;
    const next = listed.length > 0 ? starts[index + 1] : entryStarts[floorIndex(entryStarts, start) + 1];
    const limit = Math.min(next ?? Infinity, section.end);
    const inside = holes.between(start, limit);
    const end = endOfCode(file, start, limit, inside);
    if (end === start) continue;
    functions.push({ start, end });
    // A computed jump may pass over a table that lies inside its function.
    const resumptions = inside.flatMap((hole) => (hole.end < end ? hole.end : []));
    if (resumptions.length > 0) switches.push({ site: start, cases: resumptions });
    const [entry, following] = [entryAt(start), entryAt(limit)];
    if (!entry || (!entry.isDescribed && entry.exceptionTable === 0)) continue;
    const exceptionTable = entry.start === start ? entry.exceptionTable : 0;
    const isFresh = following?.start === limit && following.isDescribed;
    const isClosed = isFresh || (exceptionTable !== 0 && following?.start === limit);
    frames.push(plainFrame({ start, end }, entry.personality, exceptionTable, isClosed));
  }

  const helpers = file.sections.filter(({ name, executable }) => executable && name === "__stub_helper");
  const isUsed = relocations.values.some((value, index) => relocations.symbols[index] === 0 && within(helpers, value));
  return { frames, functions, switches, stubs: readStubs(file), data: isUsed ? tables : [...tables, ...helpers] };
}

function readFunctionStarts(file: MachFile): number[] {
  const table = file.table(LC.FUNCTION_STARTS, "the function starts");
  const starts: number[] = [];
  if (!table) return starts;
  const cursor = new Cursor(table, 0);
  for (let address = file.base; cursor.offset < table.bytes.length && table.u8(cursor.offset) !== 0; ) {
    address += cursor.uleb();
    starts.push(address);
  }
  return starts;
}

function readDataInCode(file: MachFile): Range[] {
  const table = file.table(LC.DATA_IN_CODE, "the list of data in code");
  const ranges: Range[] = [];
  for (let at = 0; table && at + 8 <= table.bytes.length; at += 8) {
    const start = file.base + table.u32(at);
    if (file.isCode(start) && table.u16(at + 4) > 0) ranges.push({ start, end: start + table.u16(at + 4) });
  }
  return ranges;
}

function readDwarfFrames(file: MachFile): Frame[] {
  const section = file.section("__eh_frame");
  if (!section?.mapped) return [];
  return readFrameTable(file, { start: section.start, size: section.end - section.start, count: Infinity });
}

function readStubs(file: MachFile): Range[] {
  return file.sectionsOfKind(S.STUBS).flatMap(({ start, end, stubSize }) => {
    const size = stubSize || end - start;
    return Array.from({ length: Math.floor((end - start) / size) }, (_, index) => ({
      start: start + index * size,
      end: start + (index + 1) * size,
    }));
  });
}

/** Before the tables and the zeros that follow the function. What is cut off becomes a gap, and is not lost. */
function endOfCode(file: MachFile, start: number, limit: number, tables: readonly Range[]): number {
  const bias = start - file.offsetOf(start, limit - start, "code");
  let [end, from] = [limit, start];
  for (const table of tables.toReversed()) {
    if (table.end < end && cutGap(file, table.end, end).length > 0) {
      from = table.end;
      break;
    }
    end = table.start;
  }
  let zeros = end;
  while (zeros > from && file.bytes[zeros - 1 - bias] === 0) zeros--;
  if (zeros === end) return end;
  if (file.architecture === "arm64") return Math.min(end, zeros + (-(zeros - from) & 3));
  // An instruction may end in zeros of its own.
  const { decoder } = machineOf(file);
  for (let length = 1; from < zeros; from += length) {
    length = decoder.decode(file.bytes, from - bias, end - bias);
    if (length === 0) return end;
  }
  return from;
}

/** What linkers and compilers put among a PE image's code, and no table lists. It is recognised by its bytes. */
import type { Switch } from "../linkable.ts";
import type { Range, SpanSet } from "../sorted.ts";
import type { PeFile } from "./file.ts";

const JUMP_THROUGH = Buffer.from([0xff, 0x25]);
const STUB_SIZE = 6;
/** `lea rax, [SLOT]`, and a jump to the code that binds it. */
const BINDING_STUB = /^488d05.{8}e9/;
const BINDING_STUB_SIZE = 12;
const REX_W = 0x48;
const LIST_HEAD = Buffer.alloc(8, 0xff);
const LOAD = Buffer.from([0x8b]);
const TAKE_ADDRESS = Buffer.from([0x8d]);
const LONGEST_FUNCTION = 2 ** 20;
const LOAD_BYTE = Buffer.from([0x0f, 0xb6]);
/** How far from its `switch` the first case of a table may lie, unless the table is among the code. */
const FUNCTION_REACH = 2 ** 16;

/** Visits each place in code where `size` bytes begin with the pattern, by file offset and by address. */
export function eachInCode(file: PeFile, pattern: Buffer, size: number, visit: (at: number, address: number) => void) {
  for (const { start, end, offset, executable } of file.sections) {
    const bytes = file.bytes.subarray(offset, executable ? offset + end - start : offset);
    for (let at = bytes.indexOf(pattern); at >= 0 && at + size <= bytes.length; at = bytes.indexOf(pattern, at + 1))
      visit(offset + at, start + at);
  }
}

/**
 * `jmp [SLOT]`, outside every function: a compiler's own tail call has a prefix. Until a delay import is bound, its slot
 * leads to a second stub.
 */
export function findStubs(file: PeFile, slots: ReadonlyMap<number, unknown>, functions: SpanSet): Range[] {
  const stubs: Range[] = [];
  eachInCode(file, JUMP_THROUGH, STUB_SIZE, (at, start) => {
    const end = start + STUB_SIZE;
    if (slots.has(end + file.i32(at + 2)) && file.u8(at - 1) !== REX_W && !functions.holds(start))
      stubs.push({ start, end });
  });
  for (const slot of slots.keys()) {
    const start = file.wordAt(slot);
    const at = file.isCode(start) && !functions.holds(start) ? file.find(start, BINDING_STUB_SIZE) : -1;
    if (at >= 0 && BINDING_STUB.test(file.bytes.toString("hex", at, at + BINDING_STUB_SIZE)))
      stubs.push({ start, end: start + BINDING_STUB_SIZE });
  }
  return stubs;
}

/** GNU's lists of constructors and of destructors, in that order: minus one, the pointers, and zero. */
export function findRoutineLists(file: PeFile, functions: SpanSet): (Range & { routines: number[] })[] {
  const lists: (Range & { routines: number[] })[] = [];
  eachInCode(file, LIST_HEAD, 16, (_, start) => {
    if (start % 8 !== 0 || functions.holds(start)) return;
    const routines: number[] = [];
    let address = start + 8;
    for (; file.isCode(file.wordAt(address)); address += 8) routines.push(file.wordAt(address));
    if (file.wordAt(address) === 0) lists.push({ start, end: address + 8, routines });
  });
  return lists;
}

/**
 * Microsoft's `switch` tables, whose entries are image-relative: `mov REGISTER, [BASE + INDEX * 4 + TABLE]`. They
 * follow their function, and so may a table of bytes that chooses the entry.
 */
export function findSwitches(file: PeFile, functions: SpanSet): { switches: Switch[]; tables: Range[] } {
  const entries = indexedLoads(file, LOAD, 2).filter(({ site, table }) => {
    const at = file.find(table, 4);
    if (at < 0 || !file.isCode(file.addressAt(at))) return false;
    return file.isCode(table) ? table > site : Math.abs(file.addressAt(at) - site) < FUNCTION_REACH;
  });
  if (entries.length === 0) return { switches: [], tables: [] };
  const choosers = new Set(indexedLoads(file, LOAD_BYTE, 0).map(({ table }) => table));
  const bases = new Set([...choosers, ...entries.map(({ table }) => table)]);
  const tables: Range[] = [];
  const casesOf = new Map<number, number[]>();
  const read = (table: number): number[] => {
    const cases: number[] = [];
    let end = table;
    for (; file.find(end, 4) >= 0 && (end === table || !bases.has(end)); end += 4) {
      const target = file.addressAt(file.find(end, 4));
      if (!file.isCode(target)) break;
      cases.push(target);
    }
    // Nothing tells where such bytes end, unless the function's bounds hold them.
    if (choosers.has(end)) {
      const limit = functions.endOf(end);
      while (end < limit && !bases.has(end + 1) && file.bytes[file.find(end, 1)]! < cases.length) end++;
      if (end < limit && bases.has(end + 1)) end++;
    }
    tables.push({ start: table, end });
    return [...new Set(cases)];
  };
  const switches = entries.map(({ site, table }) => ({ site, cases: casesOf.getOrInsertComputed(table, read) }));
  return { switches, tables };
}

/**
 * The `switch` tables that LLVM puts after their function: `lea REGISTER, [TABLE]`, and then distances back from it.
 * Instructions do not look like that, since `ff ff` is none.
 */
export function findDistanceTables(file: PeFile): Range[] {
  const starts = new Set<number>();
  const leadsBack = (table: number, entry: number): boolean => {
    const at = file.find(entry, 4);
    return at >= 0 && file.i32(at) <= 0 && file.i32(at) > -LONGEST_FUNCTION && file.isCode(table + file.i32(at));
  };
  eachInCode(file, TAKE_ADDRESS, 6, (at, address) => {
    if ((file.bytes[at + 1]! & 0xc7) !== 0x05 || (file.bytes[at - 1]! & 0xfb) !== REX_W) return;
    const table = address + 6 + file.i32(at + 2);
    if (table <= address || table % 4 !== 0 || !file.isCode(table)) return;
    if ([0, 4, 8].every((entry) => leadsBack(table, table + entry)) && file.i32(file.find(table, 4)) < 0)
      starts.add(table);
  });
  return [...starts].map((start) => {
    let end = start + 4;
    while (!starts.has(end) && leadsBack(start, end)) end += 4;
    return { start, end };
  });
}

/** The instructions with this opcode whose operand has a base, an index of that scale and a 32-bit displacement. */
function indexedLoads(file: PeFile, opcode: Buffer, scale: number): { site: number; table: number }[] {
  const found: { site: number; table: number }[] = [];
  const { bytes } = file;
  eachInCode(file, opcode, opcode.length + 6, (at, address) => {
    const operand = at + opcode.length;
    if ((bytes[operand]! & 0xc7) !== 0x84 || bytes[operand + 1]! >> 6 !== scale) return;
    // The byte before is taken for a prefix if it could be one.
    const site = (bytes[at - 1]! & 0xf8) === 0x40 ? address - 1 : address;
    found.push({ site, table: file.addressAt(operand + 2) });
  });
  return found;
}

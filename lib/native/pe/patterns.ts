/** What linkers and compilers put among a PE image's code, and no table lists. It is recognised by its bytes. */
import { eachInCode } from "../layout/code-patterns.ts";
import type { Switch } from "../linkable.ts";
import type { Range, SpanSet } from "../sorted.ts";
import type { PeFile } from "./file.ts";

const JUMP_THROUGH = Buffer.from([0xff, 0x25]);
const STUB_SIZE = 6;
/** `lea rax, [SLOT]`, and a jump to the code that binds it. */
const BINDING_STUB = /^488d05.{8}e9/;
const BINDING_STUB_SIZE = 12;
const [RETURN, TRAP] = [0xc3, 0xcc];
const REX_W = 0x48;
const LIST_HEAD = Buffer.alloc(8, 0xff);
const LOAD = Buffer.from([0x8b]);
const LOAD_BYTE = Buffer.from([0x0f, 0xb6]);
/** How far from its `switch` the first case of a table may lie, unless the table is among the code. */
const FUNCTION_REACH = 2 ** 16;

/**
 * `jmp [SLOT]`, outside every function: a compiler's own tail call has a prefix. Until a delay import is bound, its
 * slot leads to a second stub.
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
    if (choosers.has(end)) end = endOfChoosers(file, end, cases.length, bases, functions);
    tables.push({ start: table, end });
    return [...new Set(cases)];
  };
  const switches = entries.map(({ site, table }) => ({ site, cases: casesOf.getOrInsertComputed(table, read) }));
  // What aligns one table after another is no function.
  tables.sort((a, b) => a.start - b.start);
  for (const [index, { start }] of tables.entries()) {
    const previous = tables[index - 1];
    if (previous && start - previous.end < 4) previous.end = Math.max(previous.end, start);
  }
  return { switches, tables };
}

/**
 * Each byte is the number of an entry. Outside a function's bounds, only padding or a table shows that no code is
 * among them.
 */
function endOfChoosers(
  file: PeFile,
  start: number,
  count: number,
  bases: ReadonlySet<number>,
  functions: SpanSet,
): number {
  const isBounded = functions.holds(start);
  const limit = isBounded ? functions.endOf(start) : Infinity;
  const byteAt = (address: number): number => file.bytes[file.find(address, 1)] ?? Infinity;
  let end = start;
  while (end < limit && byteAt(end) < count && (end === start || !bases.has(end))) end++;
  const isDelimited = byteAt(end) === TRAP || bases.has(end) || functions.holds(end);
  return isBounded || (isDelimited && count < RETURN) ? end : start;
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

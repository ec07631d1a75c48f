/**
 * Jump tables. Nothing states their length, so entries are read for as long as they make sense.
 * Reading too many only costs precision.
 */
import type { Segment } from "../binary.ts";
import { RangeKind } from "../layout/range-kind.ts";
import { machineOf } from "../machine.ts";
import type { Image } from "./image.ts";
import { REFERENCE_WORDS, type Scan, Use } from "./sweep.ts";

const NOTHING: readonly number[] = [];
/** After this many entries in a row that lead to no pointers, a table of distances is taken for one of numbers. */
const MAX_MISSES = 64;
/** How many of the labels that a function takes near a table are tried as its origin. */
const NEAREST_LABELS = 4;

/**
 * Where a table of 32-bit distances at `base` leads, if there is one. They are measured from the base
 * or, in some hand-written code, from each entry. `user` is the range that refers to it, if code does.
 */
export function offsetTableTargets(image: Image, base: number, user: number, guess = false): readonly number[] {
  const { file, data } = image;
  const load = file.loadAt(base);
  if (!load || base + 4 > load.end) return NOTHING;
  const first = file.i32(base - load.start + load.offset);
  if (first === 0) return NOTHING;
  if (!touchesCode(image, base + first))
    return data.objectCount > 0 && !load.writable && !guess ? offsetDataTargets(image, base, load) : NOTHING;

  return offsetCodeTargets(image, base, load, user);
}

/**
 * The cases of tables whose distances are measured from elsewhere: from the global offset table in 32-bit x86, and on
 * load-store processors from a label that the function takes. Unless `all` are asked for, only those outside the range.
 */
export function distantCases(image: Image, range: number, scan: Scan, all = false): { site: number; target: number }[] {
  const { file, code } = image;
  if (file.architecture === "x86-64") return [];
  const { references } = scan;
  const labels: [address: number, site: number][] = [];
  const bases = new Map<number, number>();
  for (let at = 0; at < references.length; at += REFERENCE_WORDS) {
    const use = references[at]!;
    const target = references[at + 2]!;
    if (scan.origin === undefined ? use < Use.read || use > Use.number : use < Use.tableAddress) continue;
    if (target >= code.starts[range]! && target < code.ends[range]!) labels.push([target, references[at + 1]!]);
    else bases.set(target, references[at + 1]!);
  }
  const cases: { site: number; target: number }[] = [];
  for (const [base, site] of scan.origin === undefined && labels.length === 0 ? [] : bases) {
    const load = file.loadAt(base);
    if (!load || load.writable || base + 4 > load.end) continue;
    // Text, which most bases are, reads as a distance of more than 500 MB.
    if (Math.abs(file.i32(base - load.start + load.offset)) > file.span.end - file.span.start) continue;
    const nearest = labels.toSorted(([, a], [, b]) => Math.abs(a - site) - Math.abs(b - site)).slice(0, NEAREST_LABELS);
    for (const origin of scan.origin === undefined ? nearest.map(([address]) => address) : [scan.origin]) {
      for (const target of offsetCodeTargets(image, base, load, range, origin))
        if (all || code.rangeAt(target) !== range) cases.push({ site, target });
    }
  }
  return cases;
}

function offsetCodeTargets(image: Image, base: number, load: Segment, user: number, origin = base): number[] {
  const { file, code } = image;
  const distanceAt = (address: number): number => file.i32(address - load.start + load.offset);
  const first = distanceAt(base);
  const targets: number[] = [];
  // The large code model's entries are 64 bits wide.
  const stride = file.wordSize === 8 && base + 8 <= load.end && first < 0 && distanceAt(base + 4) === -1 ? 8 : 4;
  let checked = base + stride;
  let zeros = 0;
  for (let entry = base; entry + 4 <= load.end; entry += stride) {
    // A label may be a case itself.
    if (distanceAt(entry) === 0 && (origin === base || ++zeros > MAX_MISSES)) break;
    const target = origin + distanceAt(entry);
    const range = code.rangeAt(target);
    if (range < 0) {
      // A case that cannot happen points just past its function.
      if (touchesCode(image, target)) continue;
      break;
    }
    // From a label, another function's table seems to lead into whatever lies near. A block placed apart starts a
    // range.
    const isInterior = range !== user && code.kinds[range] === RangeKind.declared && code.starts[range] !== target;
    if (isInterior && origin !== base && code.holds(origin)) break;
    if (!image.sweeper.mayStartInstruction(range, target)) break;
    if (range !== user) {
      while (
        checked <= entry &&
        !startsTable(image, checked, (origin === base ? checked : origin) + distanceAt(checked))
      )
        checked += stride;
      if (checked <= entry) break;
    }
    targets.push(target);
  }
  for (let entry = base + 4; origin === base && entry + 4 <= load.end && startsRange(image, base + first); entry += 4) {
    const target = entry + distanceAt(entry);
    if (!startsRange(image, target)) break;
    targets.push(target);
  }
  return targets;
}

/**
 * In position-independent code, LLVM turns a table of pointers to constants into distances too. They may hold pointers.
 */
function offsetDataTargets({ file, data }: Image, base: number, load: Segment): readonly number[] {
  let targets = NOTHING;
  for (let entry = base, misses = 0; entry + 4 <= load.end && misses < MAX_MISSES; entry += 4) {
    const distance = file.i32(entry - load.start + load.offset);
    const target = base + distance;
    if (distance === 0 || target < file.span.start || target >= file.span.end) break;
    // Whatever holds a relocated pointer lies in another segment than this read-only table.
    if (target >= load.end && data.objectAt(target) >= 0) {
      targets = [...targets, target];
      misses = 0;
    } else misses++;
  }
  return targets;
}

function touchesCode({ code }: Image, address: number): boolean {
  return code.holds(address) || code.holds(address - 1);
}

function startsRange({ code }: Image, address: number): boolean {
  return code.starts[code.rangeAt(address)] === address;
}

const takenAddresses = new WeakMap<Image, Map<number, Set<number>>>();

/** Whether the function that holds `target` itself takes `entry` as the base of a table. */
function startsTable(image: Image, entry: number, target: number): boolean {
  const range = image.code.rangeAt(target);
  if (range < 0) return false;
  const taken = takenAddresses
    .getOrInsertComputed(image, () => new Map())
    .getOrInsertComputed(range, () => new Set(tableBases(image.sweeper.peek(range))));
  return taken.has(entry);
}

function tableBases(scan: Scan): number[] {
  const uses =
    scan.origin !== undefined ? [Use.address, Use.tableAddress, Use.tableRead, Use.tableIndexed] : [Use.address];
  return uses.flatMap((use) => possibleBases(scan, use));
}

/** What a function that makes computed jumps refers to in this way. */
function possibleBases({ references, dispatches, undecodable }: Scan, use: Use): number[] {
  const targets: number[] = [];
  for (let at = 0; at < references.length && dispatches && undecodable === undefined; at += REFERENCE_WORDS) {
    if (references[at] === use) targets.push(references[at + 2]!);
  }
  return targets;
}

export interface SwitchTable {
  length: number;
  /** The cases that a sweep of the function does not cover. */
  elsewhere: number[];
}

/**
 * A function's `switch` tables in a fixed-address program, by their bases. Each holds pointers into
 * the middle of the function, and among them pointers into at most one other range, its cold part.
 */
export function switchTables(image: Image, range: number, scan: Scan): Map<number, SwitchTable> {
  const bases = new Float64Array(possibleBases(scan, Use.indexed).concat(possibleBases(scan, Use.number))).sort();
  const tables = new Map<number, SwitchTable>();
  for (let index = 0; index < bases.length; index++) {
    const next = index + 1 < bases.length ? bases[index + 1]! : Infinity;
    const table = next === bases[index] ? undefined : readSwitchTable(image, range, bases[index]!, next);
    if (table) tables.set(bases[index]!, table);
  }
  return tables;
}

function readSwitchTable(image: Image, range: number, base: number, nextBase: number): SwitchTable | undefined {
  const { file, code, sweeper } = image;
  const load = file.loadAt(base);
  if (!load) return undefined;
  const { wordSize } = file;
  const start = code.starts[range]!;
  const end = code.ends[range]!;
  const offset = (base - load.start + load.offset) | 0;
  const most = ((Math.min(load.end, (nextBase - base) % wordSize === 0 ? nextBase : Infinity) - base) / wordSize) | 0;
  const elsewhere: number[] = [];
  let length = 0;
  let kept = 0;
  let cold = -1;
  for (let index = 0; index < most; index++) {
    const target = file.word(offset + index * wordSize);
    if (target > start && target < end) {
      if (!sweeper.isSwept(range, target)) elsewhere.push(target);
      length = index + 1;
      kept = elsewhere.length;
    } else if (!touchesCode(image, target)) break;
    else if (target !== end && code.rangeAt(target) >= 0) {
      if (cold >= 0 && cold !== code.rangeAt(target)) break;
      cold = code.rangeAt(target);
      elsewhere.push(target);
    }
  }
  return length > 0 ? { length, elsewhere: elsewhere.slice(0, kept) } : undefined;
}

/** Pointers that a fixed-address program keeps inside a function, from `address` to that function's end. */
export function pointersInCode({ file, code }: Image, range: number, address: number): number[] {
  const { alignment } = machineOf(file).decoder;
  const pointers: number[] = [];
  for (let at = address; at + file.wordSize <= code.ends[range]!; at += alignment) {
    const word = file.wordAt(at);
    if (word >= file.span.start && word < file.span.end) pointers.push(word);
  }
  return pointers;
}

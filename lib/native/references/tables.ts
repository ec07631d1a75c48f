/**
 * Jump tables. Nothing states their length, so entries are read for as long as they make sense.
 * Reading too many only costs precision.
 */
import { RangeKind } from "../layout/code-map.ts";
import type { Image } from "./image.ts";
import { REFERENCE_WORDS, Use } from "./sweep.ts";

const NOTHING: readonly number[] = [];

/**
 * Where a table of 32-bit distances at `base` leads, if there is one. They are measured from the base
 * or, in some hand-written code, from each entry. `user` is the range that refers to it, if code does.
 */
export function offsetTableTargets(image: Image, base: number, user: number): readonly number[] {
  const { file, code, data } = image;
  const load = file.loadAt(base);
  if (!load || base + 4 > load.end) return NOTHING;
  const distanceAt = (address: number): number => file.i32(address - load.start + load.offset);
  const first = distanceAt(base);
  if (first === 0 || !(touchesCode(image, base + first) || (data.objectCount > 0 && file.loadAt(base + first))))
    return NOTHING;

  const targets: number[] = [];
  // The large code model's entries are 64 bits wide.
  const stride = base + 8 <= load.end && first < 0 && distanceAt(base + 4) === -1 ? 8 : 4;
  let checked = base + stride;
  for (let entry = base; entry + 4 <= load.end && distanceAt(entry) !== 0; entry += stride) {
    const target = base + distanceAt(entry);
    const range = code.rangeAt(target);
    if (range < 0) {
      // A case that cannot happen points just past its function. A table of data may point to more tables.
      if (data.objectAt(target) >= 0) targets.push(target);
      else if (!touchesCode(image, target) && !file.loadAt(target)) break;
      continue;
    }
    if (!image.sweeper.mayStartInstruction(range, target)) break;
    if (range !== user) {
      while (checked <= entry && !startsTable(image, checked, checked + distanceAt(checked))) checked += stride;
      if (checked <= entry) break;
      if (target === code.ends[user] && code.kinds[user] === RangeKind.declared && code.framesOf(user).length > 0)
        continue;
    }
    targets.push(target);
  }
  for (let entry = base + 4; entry + 4 <= load.end && startsRange(image, base + first); entry += 4) {
    const target = entry + distanceAt(entry);
    if (!startsRange(image, target)) break;
    targets.push(target);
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
    .getOrInsertComputed(range, () => new Set(targetsOf(image, range, Use.address)));
  return taken.has(entry);
}

/** What a function that makes computed jumps refers to in this way. */
function targetsOf(image: Image, range: number, use: Use): number[] {
  const { references, dispatches, undecodable } = image.sweeper.sweep(range);
  const targets: number[] = [];
  for (let at = 0; at < references.length && dispatches && undecodable === undefined; at += REFERENCE_WORDS) {
    if (references[at] === use) targets.push(references[at + 2]!);
  }
  return targets;
}

/**
 * The entries of a fixed-address program's `switch` table at `base`: pointers into the middle of the
 * function, and among them pointers into at most one other range, its cold part. Empty for any other table.
 */
export function switchTable(image: Image, range: number, base: number): number[] {
  const { file, code } = image;
  const entries: number[] = [];
  let length = 0;
  let cold: number | undefined;
  for (let entry = base; ; entry += 8) {
    const target = file.wordAt(entry);
    if (!touchesCode(image, target)) break;
    entries.push(target);
    if (target > code.starts[range]! && target < code.ends[range]!) length = entries.length;
    else if (target !== code.ends[range] && code.rangeAt(target) >= 0) {
      cold ??= code.rangeAt(target);
      if (cold !== code.rangeAt(target)) break;
    }
  }
  return entries.slice(0, length);
}

/** The addresses of the entries of a function's own `switch` tables, which nothing else can use. */
export function* switchEntries(image: Image, range: number): Generator<number> {
  for (const base of targetsOf(image, range, Use.indexed)) {
    for (const index of switchTable(image, range, base).keys()) yield base + index * 8;
  }
}

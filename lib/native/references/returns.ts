/**
 * Whether control can run off the end of a range into the next. That is in doubt only after a call,
 * and is ruled out only by the unwind table or by a callee that has no way to return.
 */
import { frameRuleAt } from "../elf/call-frame.ts";
import { Fill } from "../elf/relocations.ts";
import { endsFlow, isCall } from "../instruction.ts";
import { ALONE } from "../layout/data-map.ts";
import { machineOf } from "../machine.ts";
import type { ReferenceGraph } from "./graph.ts";
import type { Image } from "./image.ts";
import { REFERENCE_WORDS, type Scan, Use } from "./sweep.ts";

/** Past this many nested calls, a callee is taken to return. */
const MAX_DEPTH = 16;

export function fallsThrough(graph: ReferenceGraph, image: Image, range: number, scan: Scan, depth = 0): boolean {
  if (!isCall(scan.lastFlow)) return !endsFlow(scan.lastFlow);
  return lastCallReturns(graph, image, scan, depth) && !abandonsFrame(image, range, scan.lastSite, true);
}

const verdicts = new WeakMap<Image, Map<number, boolean>>();

function lastCallReturns(graph: ReferenceGraph, image: Image, { references, lastSite }: Scan, depth: number): boolean {
  for (let at = references.length - REFERENCE_WORDS; at >= 0 && depth < MAX_DEPTH; at -= REFERENCE_WORDS) {
    if (references[at + 1] !== lastSite) continue;
    const use = references[at] as Use;
    if (use !== Use.call && use !== Use.callThrough) return true;
    return callReturns(graph, image, use, references[at + 2]!, depth);
  }
  return true;
}

/** Whether a call to `target`, or through it, may return. */
export function callReturns(graph: ReferenceGraph, image: Image, use: Use, target: number, depth = 0): boolean {
  return verdicts
    .getOrInsertComputed(image, () => new Map())
    .getOrInsertComputed(target, () => leadsToReturn(graph, image, use, target, new Set(), depth + 1));
}

/**
 * Whether the function's frame is open at `site`, and the next unwind entry does not carry it on. Control then cannot
 * pass from there to the function's end, although compilers put the label of an impossible case at that address.
 */
export function abandonsFrame(image: Image, range: number, site: number, isLastCall = false): boolean {
  const { code, file } = image;
  if (!isLastCall && !machineOf(file).describesEpilogues && !onlyFollowsCall(image, range, site)) return false;
  const frame = code.framesOf(range).at(-1);
  if (frame?.isClosed !== undefined) return frame.isClosed && isLastCall && frame.end > site;
  const before = frame && frame.end > site ? frameRuleAt(file, frame, site) : undefined;
  if (!before || Bun.deepEquals(before, machineOf(file).emptyFrame)) return false;
  // Only a compiler writes exception tables, and it ends a function with no call that returns.
  if (isLastCall && frame!.exceptionTable !== 0) return true;
  const next = range + 1 < code.count ? code.framesOf(range + 1)[0] : undefined;
  const after = next && next.start === code.starts[range + 1] ? frameRuleAt(file, next, next.start) : undefined;
  return after !== undefined && !Bun.deepEquals(before, after);
}

/** Whether the one way to `site` is from a call just before it, so that no epilogue has run. */
function onlyFollowsCall({ file, code, sweeper }: Image, range: number, site: number): boolean {
  const { decoder } = machineOf(file);
  const { labels, dispatches } = sweeper.sweep(range, true);
  if (dispatches || labels.includes(site)) return false;
  let before = site - decoder.alignment;
  while (before >= code.starts[range]! && !sweeper.isSwept(range, before)) before -= decoder.alignment;
  const bias = sweeper.biasOf(range);
  return (
    before >= code.starts[range]! && decoder.decode(file.bytes, before - bias, site - bias) > 0 && isCall(decoder.flow)
  );
}

function leadsToReturn(
  graph: ReferenceGraph,
  image: Image,
  use: Use,
  target: number,
  seen: Set<number>,
  depth: number,
): boolean {
  if (use === Use.call || use === Use.jump) return mayReturn(graph, image, target, seen, depth);
  if (use !== Use.callThrough && use !== Use.jumpThrough) return true;
  const { data } = image;
  const slot = data.slotAt(target);
  if (slot < 0 || data.holders[slot] !== ALONE || data.fills[slot] === Fill.resolved) return true;
  const name = image.symbolName(slot);
  if (name === undefined) return mayReturn(graph, image, data.values[slot]!, seen, depth);
  const { neverReturn, neverReturnPattern } = graph.process.conventions;
  const isListed = neverReturn.has(name) || neverReturnPattern.test(name);
  if (isListed && isStandard(graph, image, slot, name)) return false;
  const definitions = image.definitions(slot);
  return (
    definitions.length === 0 ||
    image.loaded.isLate ||
    definitions.some(({ object, symbol }) =>
      mayReturn(graph, graph.imageOf(object), object.linkable.symbols.table.value(symbol), seen, depth),
    )
  );
}

/** Whether an import is the system's function of that name. Any library may define its own `err`, but no reserved name. */
function isStandard({ process }: ReferenceGraph, image: Image, slot: number, name: string): boolean {
  if (name.startsWith("_")) return true;
  const definers = image.definitions(slot).map(({ object }) => object.linkable.name);
  if (definers.length > 0) return definers.every((each) => process.isSystemLibrary(each));
  return process.isSystemLibrary(image.loaded.linkable.symbols.provider(image.data.symbols[slot]!) ?? "");
}

/** `seen` holds the ranges that this search has entered by jumps: going round again finds nothing new. */
function mayReturn(graph: ReferenceGraph, image: Image, address: number, seen: Set<number>, depth: number): boolean {
  const { code, sweeper } = image;
  const range = code.rangeAt(address);
  if (range < 0) return true;
  if (seen.has(image.firstRange + range)) return !sweeper.isSwept(range, address);
  seen.add(image.firstRange + range);
  const scan = sweeper.peek(range);
  if (scan.returns || scan.dispatches || ![address, ...scan.labels].every((label) => sweeper.isSwept(range, label)))
    return true;
  // A handler in another range may return on this one's behalf.
  const pads = image.exceptionTables(range).flatMap(({ landingPads }) => [...landingPads]);
  if (pads.some((pad) => code.rangeAt(pad) !== range)) return true;
  const { references } = scan;
  for (let at = 0; at < references.length; at += REFERENCE_WORDS) {
    const use = references[at] as Use;
    if (
      (use === Use.jump || use === Use.jumpThrough) &&
      leadsToReturn(graph, image, use, references[at + 2]!, seen, depth)
    )
      return true;
  }
  return fallsThrough(graph, image, range, scan, depth);
}

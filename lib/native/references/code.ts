/** What a range of code references: through its instructions, past its end, and through the unwinder. */
import { NONE } from "../../graph/solver.ts";
import { Fill } from "../elf/relocations.ts";
import { isCall } from "../instruction.ts";
import { RangeKind } from "../layout/code-map.ts";
import { ALONE } from "../layout/data-map.ts";
import { keepAnchored, keepIndexed, keepNeighbours } from "./bounds.ts";
import { toWord } from "./data.ts";
import type { ReferenceGraph } from "./graph.ts";
import { toHandlers } from "./handlers.ts";
import type { Image } from "./image.ts";
import { abandonsFrame, fallsThrough } from "./returns.ts";
import { Steps } from "./steps.ts";
import { REFERENCE_WORDS, type Scan, Use } from "./sweep.ts";
import { distantCases, pointersInCode, type SwitchTable, switchTables } from "./tables.ts";
import { toAddress, toCode, toControl, toHolder } from "./targets.ts";
import { unknownBase, unknownBytes, unknownHalf, unknownInstruction } from "./undecodable.ts";

export function expandRange(graph: ReferenceGraph, image: Image, range: number): void {
  const node = image.firstRange + range;
  const scan = image.sweeper.take(range);
  if (scan.undecodable === undefined) {
    report(graph, image, node, range, scan);
    // A jump past a prefix, or into the middle of an instruction, starts code that the sweep did not see.
    for (const label of scan.labels) toCode(graph, image, { node, step: Steps.link, site: NONE }, label);
  } else {
    unknownBytes(graph, image, node, range);
    const start = image.code.starts[range]!;
    const undecodable = follow(graph, image, node, range, start);
    if (undecodable !== undefined && image.code.kinds[range] === RangeKind.declared)
      unknownInstruction(graph, image, node, undecodable);
  }
  toHandlers(graph, image, range);
}

/** A way into the middle of a range makes all of it live, and may start instructions of its own. */
export function expandEntry(graph: ReferenceGraph, image: Image, node: number, range: number, address: number): void {
  graph.solver.edge(node, image.firstRange + range, Steps.link);
  if (address % image.sweeper.alignment !== 0) return;
  if (image.sweeper.mayStartInstruction(range, address) && image.sweeper.isSwept(range, address)) return;
  if (follow(graph, image, node, range, address) !== undefined) unknownBytes(graph, image, node, range);
}

/** Returns where decoding failed, if it did. What came before may then be data too, unless the range is a function. */
function follow(graph: ReferenceGraph, image: Image, node: number, range: number, address: number): number | undefined {
  const scan = image.sweeper.follow(range, address);
  const isFunction = image.code.kinds[range] === RangeKind.declared && address === image.code.starts[range];
  if (scan.undecodable === undefined || isFunction) report(graph, image, node, range, scan);
  return scan.undecodable;
}

function report(graph: ReferenceGraph, image: Image, node: number, range: number, scan: Scan): void {
  const { references } = scan;
  const tables = scan.dispatches && image.file.fixed ? switchTables(image, range, scan) : undefined;
  const isStub = image.code.kinds[range] === RangeKind.stub;
  const jump = isStub ? Steps.link : Steps.jump;
  const { recent, watchedAddresses } = image;
  const skipsRepeats = !graph.record && !isStub;
  recent.keepFor(graph.solver.current);
  for (let at = 0; at < references.length; at += REFERENCE_WORDS) {
    const use = references[at] as Use;
    const site = references[at + 1]!;
    const target = references[at + 2]!;
    if (use === Use.jump && target === image.code.ends[range] && abandonsFrame(image, range, site)) continue;
    const table = use === Use.indexed ? tables?.get(target) : undefined;
    if (skipsRepeats && !table && recent.repeats(use, target) && !isAmong(watchedAddresses, target)) continue;
    if (use > Use.jump && image.file.fixed) toTableInCode(graph, image, node, site, use, target);
    switch (use) {
      case Use.call:
        toControl(graph, image, { node, step: Steps.call, site }, target);
        break;
      case Use.jump:
        toControl(graph, image, { node, step: jump, site }, target);
        break;
      case Use.callThrough:
        toWord(graph, image, node, site, target, Steps.call);
        break;
      case Use.jumpThrough:
        toWord(graph, image, node, site, target, jump);
        break;
      case Use.read:
        toWord(graph, image, node, site, target);
        break;
      case Use.address:
        toAddress(graph, image, { node, step: Steps.addressTaken, site }, target);
        break;
      case Use.number:
        toAddress(graph, image, { node, step: Steps.addressTaken, site }, target, true);
        break;
      case Use.tableOffset:
        if (image.offsetTable === undefined) break;
        toAddress(graph, image, { node, step: Steps.addressTaken, site }, image.offsetTable + target, true);
        break;
      case Use.indexed:
        toIndexed(graph, image, node, site, target, table);
        break;
      case Use.tableAddress:
      case Use.tableRead:
      case Use.tableCall:
      case Use.tableIndexed:
        toDistant(graph, image, node, site, use, target);
        break;
      case Use.anchor:
        keepAnchored(graph, image, node, target);
        break;
      case Use.page:
        unknownHalf(graph, image, node, site, target);
        break;
    }
  }
  if (scan.hasUnknownBase) unknownBase(graph, image, node);
  if (scan.dispatches) {
    for (const { site, target } of distantCases(image, range, scan))
      toCode(graph, image, { node, step: Steps.jumpTable, site }, target);
  }
  if (fallsThrough(graph, image, range, scan)) {
    const step = isCall(scan.lastFlow) ? Steps.afterCall : Steps.fallThrough;
    toCode(graph, image, { node, step, site: scan.lastSite }, image.code.ends[range]!);
  }
}

/** For a handful of numbers, this is several times as fast as `includes`. */
function isAmong(addresses: readonly number[], address: number): boolean {
  for (let index = 0; index < addresses.length; index++) if (addresses[index] === address) return true;
  return false;
}

/** The displacement may as well be that of a field, or have had an index added to its base. */
function toDistant(graph: ReferenceGraph, image: Image, node: number, site: number, use: Use, target: number): void {
  const { data } = image;
  const slot = data.slotAt(target);
  if (use === Use.tableIndexed && !data.symbolStarts.has(target)) keepIndexed(graph, image, node, site, target);
  // Only its stub uses a call's slot.
  if (slot >= 0 && data.fills[slot] === Fill.call) return;
  const isAlone = slot >= 0 && data.holders[slot] === ALONE;
  if (use === Use.tableAddress || use === Use.tableIndexed) {
    toAddress(graph, image, { node, step: Steps.addressTaken, site }, target, true);
    return;
  }
  toWord(graph, image, node, site, target, use === Use.tableCall ? Steps.call : undefined);
  if (!isAlone && data.objectCount > 0 && !data.symbolStarts.has(target))
    keepNeighbours(graph, image, node, Steps.neighbour, site, target);
}

function toIndexed(
  graph: ReferenceGraph,
  image: Image,
  node: number,
  site: number,
  base: number,
  table?: SwitchTable,
): void {
  if (table) {
    toHolder(graph, image, { node, step: Steps.dataReference, site }, base);
    for (const target of table.elsewhere) toCode(graph, image, { node, step: Steps.jumpTable, site }, target);
    return;
  }
  toAddress(graph, image, { node, step: Steps.addressTaken, site }, base, true);
  keepIndexed(graph, image, node, site, base);
}

/**
 * Hand-written code may keep a table inside a function, where it is not scanned for pointers. A number that merely
 * lands in another function is no sign of one, unless a pointer lies right there.
 */
function toTableInCode(
  graph: ReferenceGraph,
  image: Image,
  node: number,
  site: number,
  use: Use,
  address: number,
): void {
  const { code, file } = image;
  const range = code.rangeAt(address);
  if (range < 0 || code.kinds[range] !== RangeKind.declared || address === code.starts[range]) return;
  // Load-store processors take a label for each jump table, and halves that meet by chance make more.
  const isChance = image.sweeper.alignment > 1 || (use >= Use.number && range !== code.rangeAt(site));
  const word = file.wordAt(address);
  if (isChance && (word < file.span.start || word >= file.span.end)) return;
  for (const pointer of pointersInCode(image, range, address))
    toAddress(graph, image, { node, step: Steps.pointer, site }, pointer, true);
}

/**
 * Which data objects an address may be meant for, besides the one that it lies in.
 *
 * An end pointer keeps the object before it. A label keeps what the linker collected after it. A
 * compiler may also fold an index into the base, as in `table[i - 1]`, so that the address lies outside
 * its object. So unless an address is plainly the start of a table, it is presumed to mean the objects
 * right beside it too, and the others near it are a blind spot.
 */
import type { Step } from "../../graph/solver.ts";
import { ceilingIndex, floorIndex } from "../sorted.ts";
import type { ReferenceGraph } from "./graph.ts";
import type { Image } from "./image.ts";
import { Steps } from "./steps.ts";

/** How far from its object a base is looked for, and how far when it is also the start of another symbol. */
export const FAR = 4096;
const NEAR = 64;
/** Far searches start from multiples of this, so that many addresses share one. */
const GRAIN = 512;

export function keepNeighbours(
  graph: ReferenceGraph,
  image: Image,
  from: number,
  step: Step,
  site: number,
  address: number,
): void {
  const { data, file } = image;
  const { solver } = graph;
  const next = data.objectAfter(address);
  const isFar =
    (next === 0 || address - data.objectEnds[next - 1]! > FAR + GRAIN) &&
    (next === data.objectCount || data.objectStarts[next]! - address > FAR + GRAIN);
  if (isFar && data.labels[floorIndex(data.labels, address)] !== address) return;
  const startsSymbol = data.symbolStarts.has(address);
  const before = data.objectAt(address - 1);
  if (before >= 0 && data.objectEnds[before] === address && !data.isTypeData(before)) {
    // An address that also starts a symbol is more likely meant for that one, so it makes a weaker witness.
    solver.edge(from, image.firstObject + before, startsSymbol ? Steps.neighbour : step, site);
  }
  if (startsSymbol && data.labels[floorIndex(data.labels, address)] === address) {
    const end = data.labels[ceilingIndex(data.labels, address + 1)] ?? Infinity;
    for (let object = ceilingIndex(data.objectStarts, address); data.objectStarts[object]! < end; object++) {
      solver.edge(from, image.firstObject + object, step, site);
    }
  }

  const holder = data.objectAt(address);
  if (holder >= 0 && data.isTypeData(holder)) return;
  if (holder >= 0 && data.objectStarts[holder] === address && data.objectEnds[holder]! - address > file.wordSize)
    return;
  // Position-independent code keeps its pointers in writable segments, pages away from its strings.
  const isAmongStrings = file.loadAt(address)?.writable === false;
  if (startsSymbol) {
    presume(graph, image, from, site, address, address + file.wordSize + 1);
    suspect(graph, image, from, address, address + NEAR + 1);
  } else if (file.fixed || !isAmongStrings) {
    const grain = address - (address % GRAIN);
    presume(graph, image, from, site, address, address + (isAmongStrings ? file.wordSize : NEAR) + 1);
    suspect(graph, image, from, grain - FAR, grain + GRAIN + FAR);
  }
}

/** In a fixed-address program, an indexed operand's base may lie any distance from its table. */
export function keepIndexed(graph: ReferenceGraph, image: Image, from: number, site: number, base: number): void {
  if (image.data.objectCount === 0) return;
  if (!image.data.symbolStarts.has(base)) presume(graph, image, from, site, base - FAR, base + FAR);
  keepAnyTable(graph, image, from);
}

/** A section anchor also serves the vtables of classes that are local to its unit. */
export function keepAnchored(graph: ReferenceGraph, image: Image, from: number, anchor: number): void {
  const { objectStarts, objectEnds } = image.data;
  const grain = anchor - (anchor % GRAIN);
  const [first, end] = [ceilingIndex(objectEnds, grain - FAR + 1), ceilingIndex(objectStarts, grain + GRAIN + 2 * FAR)];
  if (first >= end) return;
  const spread = (node: number): void => {
    for (let object = first; object < end; object++) graph.solver.edge(node, image.firstObject + object, Steps.link);
  };
  const reason = { code: "data-bounds", message: `${image.name} may reach a table of pointers from a section anchor` };
  const spot = graph.special({ kind: "blind-spot", reason, spread }, `${image.firstObject} anchor ${first} ${end}`);
  graph.solver.edge(from, spot, Steps.blind);
}

export function keepAnyTable(graph: ReferenceGraph, image: Image, from: number): void {
  suspectObjects(graph, image, from, 0, image.data.objectCount);
}

/** Edges to the objects that start between two addresses. */
function presume(graph: ReferenceGraph, image: Image, from: number, site: number, start: number, end: number): void {
  const { data } = image;
  for (let object = ceilingIndex(data.objectStarts, start); object < data.objectCount; object++) {
    if (data.objectStarts[object]! >= end) return;
    if (!data.isTypeData(object)) graph.solver.edge(from, image.firstObject + object, Steps.neighbour, site);
  }
}

function suspect(graph: ReferenceGraph, image: Image, from: number, start: number, end: number): void {
  const { objectStarts, objectEnds } = image.data;
  suspectObjects(graph, image, from, ceilingIndex(objectEnds, start + 1), ceilingIndex(objectStarts, end));
}

function suspectObjects(graph: ReferenceGraph, image: Image, from: number, first: number, end: number): void {
  if (first >= end) return;
  const key = first * (image.data.objectCount + 1) + end;
  const spot = image.neighbourhoods.get(key) ?? addNeighbourhood(graph, image, key, first, end);
  graph.solver.edge(from, spot, Steps.blind);
}

function addNeighbourhood(graph: ReferenceGraph, image: Image, key: number, first: number, end: number): number {
  const message = `${image.name} may index a table of pointers from a base outside that table`;
  const spread = (node: number): void => {
    for (let object = first; object < end; object++) {
      if (!image.data.isTypeData(object)) graph.solver.edge(node, image.firstObject + object, Steps.link);
    }
  };
  const spot = graph.special(
    { kind: "blind-spot", reason: { code: "data-bounds", message }, spread },
    `${image.firstObject} ${key}`,
  );
  image.neighbourhoods.set(key, spot);
  return spot;
}

/** Code that cannot be read may use anything in its own object, imports included. */
export function keepEverything(graph: ReferenceGraph, image: Image, from: number): void {
  for (let node = image.firstRange; node < image.end; node++) graph.solver.edge(from, node, Steps.link);
  for (const [node, fact] of image.watched) {
    if (fact.does !== "protect") graph.solver.edge(from, graph.useOf(image, node, fact, from), Steps.link);
  }
}

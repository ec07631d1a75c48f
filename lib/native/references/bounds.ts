/**
 * Which data objects an address may be meant for, besides the one that it lies in.
 *
 * An end pointer keeps the object before it. A label keeps what the linker collected after it. A
 * compiler may also fold an index into the base, as in `table[i - 1]`, so that the address lies outside
 * its object: unless it is plainly the start of a table, the objects near it are a blind spot.
 */
import type { Step } from "../../graph/solver.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { ceilingIndex, floorIndex } from "../sorted.ts";
import type { ReferenceGraph } from "./graph.ts";
import type { Image } from "./image.ts";
import { Steps } from "./steps.ts";

/** How far from its object a base is looked for, and how far when it is also the start of another symbol. */
export const FAR = 4096;
const NEAR = 64;
/** Far searches start from multiples of this, so that many addresses share one. */
const GRAIN = 512;
const POINTER_SIZE = 8;

function outsideBounds(image: Image): Reason {
  return { code: "data-bounds", message: `${image.name} may index a table of pointers from a base outside that table` };
}

export function keepNeighbours(
  graph: ReferenceGraph,
  image: Image,
  source: { node: number; step: Step; site: number },
  address: number,
): void {
  const { data, file } = image;
  const keep = (object: number): void =>
    graph.solver.edge(source.node, image.firstObject + object, source.step, source.site);

  const before = data.objectAt(address - 1);
  if (before >= 0 && data.objectEnds[before] === address && !data.isTypeData(before)) {
    // An address that is also the start of a symbol is more likely meant for that one.
    if (data.symbolStarts.has(address)) suspect(graph, image, source.node, address - 1, address);
    else keep(before);
  }
  const label = floorIndex(data.labels, address);
  if (data.labels[label] === address) {
    const end = data.labels[label + 1] ?? Infinity;
    for (let object = ceilingIndex(data.objectStarts, address); data.objectStarts[object]! < end; object++)
      keep(object);
  }

  const holder = data.objectAt(address);
  if (holder >= 0 && data.isTypeData(holder)) return;
  if (holder >= 0 && data.objectStarts[holder] === address && data.objectEnds[holder]! - address > POINTER_SIZE) return;
  if (data.symbolStarts.has(address)) suspect(graph, image, source.node, address, address + NEAR + 1);
  // Position-independent code keeps its pointers in writable segments, pages away from its strings.
  else if (file.fixed || file.loadAt(address)?.writable !== false) {
    const grain = Math.floor(address / GRAIN) * GRAIN;
    suspect(graph, image, source.node, grain - FAR, grain + GRAIN + FAR);
  }
}

/** In a fixed-address program, an indexed operand's base may lie any distance from its table. */
export function keepAnyTable(graph: ReferenceGraph, image: Image, from: number): void {
  suspect(graph, image, from, image.file.span.start, image.file.span.end);
}

function suspect(graph: ReferenceGraph, image: Image, from: number, start: number, end: number): void {
  const { data } = image;
  const [first, last] = [ceilingIndex(data.objectEnds, start + 1), ceilingIndex(data.objectStarts, end)];
  if (first >= last) return;
  const spread = (node: number): void => {
    for (let object = first; object < last; object++) {
      if (!data.isTypeData(object)) graph.solver.edge(node, image.firstObject + object, Steps.link);
    }
  };
  graph.blindSpot(from, outsideBounds(image), spread, `${image.firstObject + first} ${last}`);
}

/** Code that cannot be read may use anything in its own object, imports included. */
export function keepEverything(graph: ReferenceGraph, image: Image, from: number): void {
  for (let node = image.firstRange; node < image.end; node++) graph.solver.edge(from, node, Steps.link);
  for (const [node, fact] of image.watched) {
    graph.solver.edge(
      from,
      graph.special({ kind: "loading", image, fact, site: undefined }, `use ${node}`),
      Steps.link,
    );
  }
}

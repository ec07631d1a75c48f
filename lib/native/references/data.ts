/** What slots and data objects reference. */
import { NONE, type Step } from "../../graph/solver.ts";
import { Fill } from "../elf/relocations.ts";
import { STB, STT } from "../elf/symbols.ts";
import { ALONE, LOOSE } from "../layout/data-map.ts";
import type { Definition } from "../loader/process.ts";
import { floorIndex } from "../sorted.ts";
import type { ReferenceGraph } from "./graph.ts";
import type { Image } from "./image.ts";
import { noteStarter } from "./starts.ts";
import { Steps } from "./steps.ts";
import { switchTables } from "./tables.ts";
import {
  continuesTable,
  isLabelSlot,
  noteTrigger,
  RECORD_SIZE,
  type Source,
  toAddress,
  toCode,
  toHolder,
  toNode,
} from "./targets.ts";

/** `mov rax, [SLOT]`, and then `call rax`. */
const LOAD_AND_CALL = /^488b05.{8}ffd0$/;
const LOAD_SIZE = 7;

/** Code reads the word at the address. If it only jumps through a slot that stands alone, `exact` is that step. */
export function toWord(
  graph: ReferenceGraph,
  image: Image,
  node: number,
  site: number,
  address: number,
  exact?: Step,
): void {
  const source = { node, step: Steps.dataReference, site };
  noteTrigger(graph, image, source, address);
  if (image.data.objectCount > 0 && toHolder(graph, image, source, address)) return;
  const slot = image.data.slotAt(address);
  if (slot < 0) return;
  if (image.data.holders[slot] === ALONE) {
    const use = isCalledAtOnce(image, site)
      ? { node, step: Steps.call, site: site + LOAD_SIZE }
      : { node, step: exact ?? Steps.addressTaken, site };
    toNode(graph, image, use, image.firstSlot + slot);
  } else toContents(graph, image, { node, step: Steps.pointer, site }, slot);
}

/** As gcc calls an import on Windows when it does not optimise. */
function isCalledAtOnce({ file }: Image, site: number): boolean {
  const load = file.format === "pe" ? file.loadAt(site) : undefined;
  const at = load ? site - load.start + load.offset : -1;
  return at >= 0 && LOAD_AND_CALL.test(file.bytes.toString("hex", at, at + LOAD_SIZE + 2));
}

export function expandSlot(graph: ReferenceGraph, image: Image, slot: number): void {
  const { data } = image;
  const node = image.firstSlot + slot;
  const holder = data.holders[slot];
  toContents(graph, image, { node, step: holder === ALONE ? Steps.link : Steps.pointer, site: NONE }, slot);
  if (slot + 1 === data.slotCount) return;
  const address = data.addresses[slot]!;
  const next = data.addresses[slot + 1]!;
  // Two relocations of one word.
  if (next === address) graph.solver.edge(node, node + 1, Steps.link);
  // A slot that points to itself is `__dso_handle`, and no part of a table.
  if (
    holder !== LOOSE ||
    next - address > RECORD_SIZE ||
    data.values[slot] === address ||
    !continuesTable(image, slot + 1)
  )
    return;
  if (floorIndex(image.sectionStarts, address) === floorIndex(image.sectionStarts, next)) {
    graph.solver.edge(node, node + 1, Steps.nextSlot);
  }
}

export function expandObject(graph: ReferenceGraph, image: Image, object: number): void {
  const { data } = image;
  for (let slot = data.slotFrom(data.objectStarts[object]!); data.holders[slot] === object; slot++) {
    toContents(
      graph,
      image,
      { node: image.firstObject + object, step: Steps.pointer, site: data.addresses[slot]! },
      slot,
    );
  }
}

/** Every loose slot is presumed used, except in `switch` tables: they lead only where their function already does. */
export function expandLooseData(graph: ReferenceGraph, image: Image, node: number): void {
  const { code, data } = image;
  const { solver } = graph;
  const unused = new Uint8Array(data.slotCount);
  const hosts = new Set<number>();
  for (let slot = 0; slot < data.slotCount && image.file.fixed; slot++) {
    if (!isLabelSlot(image, slot)) continue;
    const host = code.rangeAt(data.values[slot]!);
    if (solver.strengthOf(image.firstRange + host) === undefined) hosts.add(host);
    else if (image.sweeper.isSwept(host, data.values[slot]!)) unused[slot] = 1;
  }
  for (const host of hosts) {
    for (const [base, { length }] of switchTables(image, host, image.sweeper.peek(host))) {
      unused.fill(1, data.slotFrom(base), data.slotFrom(base + length * image.file.wordSize));
    }
  }
  for (let slot = 0; slot < data.slotCount; slot++) {
    const isLoose = data.holders[slot] === LOOSE && !unused[slot];
    if (isLoose || data.fills[slot] === Fill.copy) solver.edge(node, image.firstSlot + slot, Steps.link);
  }
}

/** Edges to whatever the loader puts in a slot. */
export function toContents(graph: ReferenceGraph, image: Image, source: Source, slot: number): void {
  const { data } = image;
  const value = data.values[slot]!;
  if (data.symbols[slot] === 0) toAddress(graph, image, source, value, data.fills[slot] === Fill.guess);
  else toSymbol(graph, image, source, slot, value);
}

function toSymbol(graph: ReferenceGraph, image: Image, source: Source, slot: number, addend: number): void {
  const { data, file } = image;
  if (image.watched.has(image.firstSlot + slot) && data.holders[slot] !== ALONE) {
    toNode(graph, image, { ...source, step: Steps.pointer }, image.firstSlot + slot);
  }
  // Until it is bound, a lazy slot leads back into its stub.
  if (data.fills[slot] === Fill.call)
    toCode(graph, image, { ...source, step: Steps.link }, file.wordAt(data.addresses[slot]!));
  const definitions = image.definitions(slot);
  for (const definition of definitions) toDefinition(graph, source, definition, addend);
  if (definitions.length === 0) toImport(graph, image, source, slot);
  if (definitions.length === 0 || image.loaded.isLate) {
    graph.eachLaterImage((later) => {
      for (const definition of image.definitions(slot))
        if (definition.object === later.loaded) toDefinition(graph, source, definition, addend);
    });
  }
}

export function toDefinition(graph: ReferenceGraph, source: Source, { object, symbol }: Definition, addend = 0): void {
  const { table } = object.linkable.symbols;
  if (table.isDefined(symbol) && !table.hasAddress(symbol)) return;
  const image = graph.imageOf(object);
  const address = table.value(symbol);
  toAddress(graph, image, source, address);
  if (graph.process.surroundings && graph.specials.has(source.node))
    noteStarter(graph, source.node, { object, symbol });
  if (addend !== 0 && table.type(symbol) !== STT.GNU_IFUNC) toAddress(graph, image, source, address + addend);
}

/** Code that was not analysed can call any export, by name or by importing it. */
export function toExports(
  graph: ReferenceGraph,
  image: Image,
  node: number,
  step: Step = Steps.link,
  wanted?: (name: string) => boolean,
): void {
  const source = { node, step, site: NONE };
  for (const definition of graph.process.exportsOf(image.loaded, wanted)) toDefinition(graph, source, definition);
}

export function toAllExports(graph: ReferenceGraph, node: number): void {
  graph.eachImage((image) => toExports(graph, image, node));
}

function toImport(graph: ReferenceGraph, image: Image, source: Source, slot: number): void {
  const { table } = image.loaded.linkable.symbols;
  const symbol = image.data.symbols[slot]!;
  const { name, library } = graph.process.importOf(image.loaded, symbol);
  const { boundary, objects } = graph.process;
  const isExplained = boundary.size > 0 || objects.some((object) => object.unavailable.length > 0);
  if (isExplained) {
    const node = graph.special(
      { kind: "import", name, library },
      image.file.format === "elf" ? name : `${library} ${name}`,
    );
    graph.solver.edge(source.node, node, source.step, source.site);
  } else if (table.binding(symbol) !== STB.WEAK) {
    const message = `${image.name} uses ${name}, which no loaded object defines`;
    graph.blindSpot(source.node, { code: "unresolved-symbol", message }, (node) => toAllExports(graph, node));
  }
}

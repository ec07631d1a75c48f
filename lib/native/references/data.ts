/** What slots and data objects reference. */
import { NONE, type Step } from "../../graph/solver.ts";
import { Fill } from "../elf/relocations.ts";
import { STB, STT } from "../elf/symbols.ts";
import { ALONE, LOOSE } from "../layout/data-map.ts";
import type { Definition } from "../loader/binding.ts";
import { within } from "../sorted.ts";
import type { ReferenceGraph } from "./graph.ts";
import type { Image } from "./image.ts";
import { Steps } from "./steps.ts";
import { switchEntries } from "./tables.ts";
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
    toNode(graph, image, { node, step: exact ?? Steps.addressTaken, site }, image.firstSlot + slot);
  } else toContents(graph, image, { node, step: Steps.pointer, site }, slot);
}

export function expandSlot(graph: ReferenceGraph, image: Image, slot: number): void {
  const { data, file } = image;
  const node = image.firstSlot + slot;
  const holder = data.holders[slot];
  toContents(graph, image, { node, step: holder === ALONE ? Steps.link : Steps.pointer, site: NONE }, slot);
  const [address, next] = [data.addresses[slot]!, data.addresses[slot + 1]!];
  // Two relocations of one word.
  if (next === address) graph.solver.edge(node, node + 1, Steps.link);
  // A slot that points to itself is `__dso_handle`, and no part of a table.
  if (
    holder !== LOOSE ||
    !(next - address <= RECORD_SIZE) ||
    data.values[slot] === address ||
    !continuesTable(image, slot + 1)
  )
    return;
  if (!file.sections.some((section) => section.mapped && section.start > address && section.start <= next)) {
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

/** Every loose slot is presumed used, except in the `switch` tables of functions that nothing has reached. */
export function expandLooseData(graph: ReferenceGraph, image: Image, node: number): void {
  const { code, data } = image;
  const owned = new Set<number>();
  const hosts = new Set<number>();
  for (let slot = 0; slot < data.slotCount && image.file.fixed; slot++) {
    if (isLabelSlot(image, slot)) hosts.add(code.rangeAt(data.values[slot]!));
  }
  for (const host of hosts) {
    if (graph.solver.strengthOf(image.firstRange + host) === undefined)
      for (const entry of switchEntries(image, host)) owned.add(entry);
  }
  for (let slot = 0; slot < data.slotCount; slot++) {
    const isLoose = data.holders[slot] === LOOSE && !owned.has(data.addresses[slot]!);
    if (isLoose || data.fills[slot] === Fill.copy) graph.solver.edge(node, image.firstSlot + slot, Steps.link);
  }
}

/** Edges to whatever the loader puts in a slot. */
export function toContents(graph: ReferenceGraph, image: Image, source: Source, slot: number): void {
  const { data, file } = image;
  const [address, fill, value] = [data.addresses[slot]!, data.fills[slot], data.values[slot]!];
  if (data.symbols[slot] === 0) {
    toAddress(graph, image, source, value, fill === Fill.guess);
    return;
  }
  if (image.watched.has(image.firstSlot + slot) && data.holders[slot] !== ALONE) {
    toNode(graph, image, { ...source, step: Steps.pointer }, image.firstSlot + slot);
  }
  // Until it is bound, a lazy slot leads back into its stub.
  if (fill === Fill.call && within(image.code.regions, file.wordAt(address))) {
    toCode(graph, image, { ...source, step: Steps.link }, file.wordAt(address));
  }
  const definitions = image.definitions(slot);
  for (const definition of definitions) toDefinition(graph, source, definition, value);
  if (definitions.length === 0) toImport(graph, image, source, slot);
  if (definitions.length === 0 || image.loaded.isLate) {
    graph.eachLaterImage((later) => {
      for (const definition of image.definitions(slot))
        if (definition.object === later.loaded) toDefinition(graph, source, definition, value);
    });
  }
}

export function toDefinition(graph: ReferenceGraph, source: Source, { object, symbol }: Definition, addend = 0): void {
  const { table } = object.elf.symbols;
  if (table.isDefined(symbol) && !table.hasAddress(symbol)) return;
  const image = graph.imageOf(object);
  const address = table.value(symbol);
  toAddress(graph, image, source, address);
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
  const { symbols } = image.loaded.elf;
  for (const symbol of symbols.exports()) {
    if (!wanted || wanted(symbols.table.name(symbol)))
      toDefinition(graph, { node, step, site: NONE }, { object: image.loaded, symbol });
  }
}

export function toAllExports(graph: ReferenceGraph, node: number): void {
  graph.eachImage((image) => toExports(graph, image, node));
}

function toImport(graph: ReferenceGraph, image: Image, source: Source, slot: number): void {
  const { table, versions } = image.loaded.elf.symbols;
  const symbol = image.data.symbols[slot]!;
  const name = table.name(symbol);
  const { boundary, objects } = graph.process;
  const isExplained = boundary.size > 0 || objects.some((object) => object.unavailable.length > 0);
  if (isExplained) {
    const node = graph.special({ kind: "import", name, library: versions.provider(symbol) }, name);
    graph.solver.edge(source.node, node, source.step, source.site);
  } else if (table.binding(symbol) !== STB.WEAK) {
    const message = `${image.name} uses ${name}, which no loaded object defines`;
    graph.blindSpot(source.node, { code: "unresolved-symbol", message }, (node) => toAllExports(graph, node));
  }
}

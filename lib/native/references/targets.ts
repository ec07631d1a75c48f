/** Turns an address, and the way in which it is used, into edges. */
import { NONE, type Step } from "../../graph/solver.ts";
import { hex } from "../../reader.ts";
import { RangeKind } from "../layout/code-map.ts";
import { LOOSE } from "../layout/data-map.ts";
import { keepEverything, keepNeighbours } from "./bounds.ts";
import type { ReferenceGraph } from "./graph.ts";
import type { Image } from "./image.ts";
import { Steps } from "./steps.ts";
import { offsetTableTargets } from "./tables.ts";

/** How far after a taken address a loose slot is still shown as part of what was meant. It affects witnesses only. */
export const RECORD_SIZE = 64;

/** A program may keep a tag in the low bits of a function's address. */
const TAGS = 8;

/** Who refers, and how. */
export interface Source {
  node: number;
  step: Step;
  site: number;
}

/** An edge to a node of the image, noting on the way any use of `dlopen` or its kin. */
export function toNode(graph: ReferenceGraph, image: Image, { node, step, site }: Source, to: number): void {
  graph.solver.edge(node, to, step, site);
  const fact = image.watched.size > 0 && step !== Steps.link ? image.watched.get(to) : undefined;
  if (!fact || image.loaderRoutines.has(node)) return;
  const isCall = step === Steps.call || step === Steps.jump;
  graph.solver.edge(node, graph.useOf(image, to, fact, node, site, isCall), Steps.link, site);
}

/** An edge to the code at an address. False if there is none. */
export function toCode(graph: ReferenceGraph, image: Image, source: Source, address: number): boolean {
  const range = image.code.rangeFrom(address);
  if (range < 0) return false;
  if (address > image.code.starts[range]!) graph.record?.enter(image.firstRange + range, address, source);
  const isKnown = address <= image.code.starts[range]! || image.sweeper.isSwept(range, address);
  toNode(
    graph,
    image,
    source,
    isKnown ? image.firstRange + range : graph.special({ kind: "entry", image, range, address }, address),
  );
  return true;
}

/** Control passes to the address. If it is executable but outside the known code, anything may follow. */
export function toControl(graph: ReferenceGraph, image: Image, source: Source, address: number): void {
  if (toCode(graph, image, source, address) || image.code.holds(address)) return;
  // A call to a weak function that was never defined goes to address zero.
  if (address === 0 || (source.site !== NONE && !image.file.loadAt(address)?.executable)) return;
  const message = `${image.name} runs code at ${hex(address)}, outside its sections of code`;
  graph.blindSpot(source.node, { code: "unknown-code", message }, (node) => keepEverything(graph, image, node));
}

/**
 * The address is in the hands of live code, which may call it or read anything that it is a base for.
 * A `guess` may be an address by chance, so it counts as code only where an instruction starts.
 */
export function toAddress(graph: ReferenceGraph, image: Image, source: Source, address: number, guess = false): void {
  const { code, data } = image;
  const range = code.rangeAt(address);
  const isCode = range >= 0 || (!guess && code.holds(address));
  if (isCode) {
    const kind = range < 0 ? RangeKind.gap : code.kinds[range];
    if (guess && kind !== RangeKind.gap && !image.sweeper.mayStartInstruction(range, address)) {
      if (address - code.starts[range]! < TAGS) toCode(graph, image, source, code.starts[range]!);
      return;
    }
    // Only on x86 can data in a gap keep a sweep out of step with the instructions for long.
    const isMidway =
      guess && range >= 0 && image.sweeper.alignment > 1 && !image.sweeper.mayStartInstruction(range, address);
    if (!isMidway) toCode(graph, image, source, address);
    else if (address - code.starts[range]! < TAGS) toCode(graph, image, source, code.starts[range]!);
    if (kind !== RangeKind.gap && (guess || code.starts[range] === address)) return;
  }

  const { node, site } = source;
  const reference = source.step === Steps.addressTaken ? { node, step: Steps.dataReference, site } : source;
  const targets = offsetTableTargets(image, address, node - image.firstRange, guess);
  for (let index = 0; index < targets.length; index++) {
    const target = targets[index]!;
    if (!toCode(graph, image, { node, step: Steps.jumpTable, site }, target)) toHolder(graph, image, reference, target);
  }
  noteTrigger(graph, image, source, address);
  if (isCode) return;
  if (data.objectCount > 0) keepNeighbours(graph, image, node, reference.step, site, address);
  if (toHolder(graph, image, reference, address)) return;
  const slot = data.slotFrom(address);
  if (slot === data.slotCount) return;
  const distance = data.addresses[slot]! - address;
  if (distance === 0 ? !isLabelSlot(image, slot) : distance < RECORD_SIZE && continuesTable(image, slot)) {
    toNode(graph, image, reference, image.firstSlot + slot);
  }
}

/** An edge to the data object that holds the address. False if there is none. */
export function toHolder(graph: ReferenceGraph, image: Image, source: Source, address: number): boolean {
  const object = image.data.objectAt(address);
  if (object >= 0) graph.solver.edge(source.node, image.firstObject + object, source.step, source.site);
  return object >= 0;
}

export function noteTrigger(graph: ReferenceGraph, image: Image, { node, site }: Source, address: number): void {
  const module = image.triggers.size > 0 ? image.triggers.get(address) : undefined;
  if (module)
    graph.solver.edge(node, graph.special({ kind: "glibc-module", image, module }, module.kind), Steps.link, site);
}

/** Whether a slot points into the middle of a function, as the entries of a `switch` table do. */
export function isLabelSlot({ code, data }: Image, slot: number): boolean {
  const value = data.values[slot]!;
  const range = data.symbols[slot] === 0 ? code.rangeAt(value) : -1;
  return range >= 0 && code.kinds[range] === RangeKind.declared && code.starts[range] !== value;
}

/** Whether a slot can pass for the next entry of a table that began before it. */
export function continuesTable(image: Image, slot: number): boolean {
  return image.data.holders[slot] === LOOSE && !isLabelSlot(image, slot);
}

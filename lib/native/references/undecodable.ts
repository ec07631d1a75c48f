/**
 * Bytes in live code that do not decode: data, or an instruction that Assay does not know.
 *
 * If control in a declared function runs into them, they could do anything in their object.
 * Otherwise every run of bytes in the range that could be an operand is tried as one, which
 * covers whatever the range would reference under any decoding.
 */
import { NONE } from "../../graph/solver.ts";
import { hex } from "../../reader.ts";
import { keepAnyTable, keepEverything } from "./bounds.ts";
import { toWord } from "./data.ts";
import type { ReferenceGraph } from "./graph.ts";
import type { Image } from "./image.ts";
import { Steps } from "./steps.ts";
import { toAddress, toCode } from "./targets.ts";

const LOW_HALF = { start: -2048, end: 4096 };

export function unknownInstruction(graph: ReferenceGraph, image: Image, from: number, address: number): void {
  const message = `${image.name} has an undecodable instruction at ${hex(address)}`;
  graph.blindSpot(from, { code: "undecodable-instruction", message }, (node) => keepEverything(graph, image, node));
}

/** The low half may be any that an instruction can hold. */
export function unknownHalf(graph: ReferenceGraph, image: Image, from: number, site: number, half: number): void {
  const message = `${image.name} starts an address at ${hex(site)}, and nothing was found to complete it`;
  graph.blindSpot(from, { code: "incomplete-address", message }, (node) => {
    const source = { node, step: Steps.addressTaken, site: NONE };
    const end = Math.min(half + LOW_HALF.end, image.file.span.end);
    for (let address = Math.max(half + LOW_HALF.start, image.file.span.start); address < end; address++)
      toAddress(graph, image, source, address, true);
  });
}

export function unknownBase(graph: ReferenceGraph, image: Image, from: number): void {
  const message = `${image.name} makes addresses from a global pointer whose value was not found`;
  graph.blindSpot(from, { code: "incomplete-address", message }, (node) => keepEverything(graph, image, node));
}

export function unknownBytes(graph: ReferenceGraph, image: Image, from: number, range: number): void {
  const [start, end] = [image.code.starts[range]!, image.code.ends[range]!];
  const message = `${image.name} has data or undecodable instructions in its code between ${hex(start)} and ${hex(end)}`;
  graph.blindSpot(from, { code: "undecodable-instruction", message }, (node) => {
    const { file } = image;
    const source = { node, step: Steps.addressTaken, site: NONE };
    const bias = image.sweeper.biasOf(range);
    const attempt = (target: number): void => {
      if ((target >= start && target < end) || target < file.span.start || target > file.span.end) return;
      toAddress(graph, image, source, target, true);
      toWord(graph, image, node, NONE, target);
    };
    for (const target of image.sweeper.possibleTargets(range)) attempt(target);
    for (let address = start; address + 4 <= end && file.fixed; address++) attempt(file.u32(address - bias));
    toCode(graph, image, source, end);
    if (file.fixed) keepAnyTable(graph, image, node);
  });
}

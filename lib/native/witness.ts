/**
 * A solver's path as people read it: functions and data, without the stubs and slots between them.
 * With debug information it has source lines, and a hop for each function that was inlined on the way.
 */
import type { Path } from "../graph/answer.ts";
import { type Link, NONE } from "../graph/solver.ts";
import { hex } from "../reader.ts";
import type { Hop } from "../trace/trace.ts";
import type { Reason } from "../trace/vocabulary.ts";
import type { SourceLine } from "./dwarf/debug-info.ts";
import { type Frame, framesOf } from "./dwarf/frames.ts";
import { RangeKind } from "./layout/code-map.ts";
import { ALONE } from "./layout/data-map.ts";
import { demangle } from "./names/demangle.ts";
import { described } from "./names/described.ts";
import { functionNames } from "./names/functions.ts";
import type { Place } from "./names/locate.ts";
import type { ReferenceGraph } from "./references/graph.ts";
import type { Image } from "./references/image.ts";
import { Steps } from "./references/steps.ts";

type Named = Pick<Extract<Hop, { object: string }>, "function" | "symbol" | "object" | "address" | "data">;

const TARGETS = ["complete", "incomplete", "incomplete", "unresolved"] as const;

const EXPORTED: Reason = {
  code: "system-boundary",
  message: "no path is known, but an export leads there, and the system libraries that were left out may call it",
};

/** `place` is what was asked for in the last node: one of its names, a copy that is inlined there, or a line. */
export function describePath(
  graph: ReferenceGraph,
  witness: Link[],
  place?: Place,
): { path: Path; blindSpots: Reason[] } {
  const sink = witness.at(-1)!.node;
  const hops: Hop[] = [];
  const blindSpots: Reason[] = [];
  let pending: Link[] = [];
  let first: Named | undefined;
  let previous = NONE;
  for (const [index, link] of witness.entries()) {
    const special = graph.specials.get(link.node);
    if (special?.kind === "blind-spot") blindSpots.push(special.reason);
    if (link.step === Steps.boundary) blindSpots.push(EXPORTED);
    // A run of slots is shown as the place where it was entered.
    if (link.step === Steps.nextSlot) continue;
    pending.push(link);
    const where = describe(graph, link.node, link.node === sink, place?.copy?.host ? undefined : place?.symbol);
    if (!where || isCfiSlot(graph, where, witness[index + 1])) continue;
    const { step } = pending.reduce((weakest, each) =>
      each.step.strength > weakest.step.strength || weakest.step === Steps.link ? each : weakest,
    );
    const { site } = pending[0]!;
    const from = hops.length > 0 && site !== NONE ? leave(graph, previous, site) : undefined;
    hops.push(...(from?.inlined ?? []), {
      ...where,
      ...declaration(graph, link.node, link.node === sink ? place : undefined),
      target: TARGETS[step.strength],
      via: step.name,
      ...(from && { site: from.site }),
    });
    first ??= where;
    previous = link.node;
    pending = [];
  }
  if (place) arrive(graph, hops, place);
  const entry = { kind: hops[0]!.via, function: first!.function, object: first!.object, address: first!.address };
  if (hops[0]!.target === "complete") hops[0]!.via = "entry";
  return { path: { entry, hops }, blindSpots };
}

export function describeRange(image: Image, range: number, symbol = functionNames(image).namesOf(range)[0]): Named {
  return named(symbol, image.name, image.code.starts[range]!);
}

function named(symbol: string, object: string, address: number): Named {
  const readable = demangle(symbol);
  return { function: readable, ...(readable === symbol ? {} : { symbol }), object, address: hex(address) };
}

/** Under clang's CFI, `f` names a stub that only jumps to the body, `f.cfi`. */
function isCfiSlot(graph: ReferenceGraph, where: Named, next: Link | undefined): boolean {
  const body = next?.step === Steps.jump ? describe(graph, next.node, false, undefined) : undefined;
  return body !== undefined && (body.symbol ?? body.function) === `${where.symbol ?? where.function}.cfi`;
}

/** Undefined for plumbing. */
function describe(graph: ReferenceGraph, node: number, isSink: boolean, symbol: string | undefined): Named | undefined {
  const image = graph.owner(node);
  if (!image) {
    const special = graph.specials.get(node);
    return special?.kind === "import" ? named(special.name, special.library ?? "(not analysed)", 0) : undefined;
  }
  const { code, data, name } = image;
  if (node < image.firstSlot) {
    const range = node - image.firstRange;
    if (!isSink && code.kinds[range] === RangeKind.stub) return undefined;
    return describeRange(
      image,
      range,
      (isSink ? symbol : undefined) ?? described(image, graph.process.root).nameOf(range),
    );
  }
  if (node >= image.firstObject) {
    const object = node - image.firstObject;
    return { ...named(data.symbolOf(object), name, data.objectStarts[object]!), data: true };
  }
  const address = data.addresses[node - image.firstSlot]!;
  return data.holders[node - image.firstSlot] === ALONE
    ? undefined
    : { ...named(`data_${address.toString(16)}`, name, address), data: true };
}

function position(source: SourceLine | undefined): { file: string; line: number } | undefined {
  return source && { file: source.file.shown, line: source.line };
}

function spell({ file, line }: SourceLine): string {
  return `${file.shown}:${line}`;
}

/** Where the function of a node is declared. Of several that share its code, the one that was asked for. */
function declaration(graph: ReferenceGraph, node: number, place: Place | undefined): ReturnType<typeof position> {
  const image = graph.owner(node);
  if (!image || node >= image.firstSlot) return undefined;
  return described(image, graph.process.root).debug.attempt((info) => {
    const copy = place?.copy ?? info.copiesAt(image.code.starts[node - image.firstRange]!)[0];
    return position(framesOf(info, copy?.host ?? copy)[0]?.declared);
  }).value;
}

/** How a path leaves a node at `site`: through the functions that are inlined there, and from which line. */
function leave(graph: ReferenceGraph, node: number, site: number): { inlined: Hop[]; site: string } {
  const image = graph.owner(node);
  const plain = { inlined: [], site: hex(site) };
  if (!image || image.code.rangeAt(site) !== node - image.firstRange) return plain;
  const { value } = described(image, graph.process.root).debug.attempt((info) => {
    const source = info.lineAt(site);
    return {
      inlined: inlinedHops(image, framesOf(info, info.copiesAt(site)[0]), site),
      site: source ? spell(source) : plain.site,
    };
  });
  return value ?? plain;
}

/** Carries a path on from the function that holds a sink to the copy or the line that was asked for. */
function arrive(graph: ReferenceGraph, hops: Hop[], { image, copy, address, source }: Place): void {
  const frames = described(image, graph.process.root).debug.attempt((info) => framesOf(info, copy)).value ?? [];
  hops.push(...inlinedHops(image, frames, address));
  Object.assign(hops.at(-1)!, position(source));
}

function inlinedHops(image: Image, frames: Frame[], near: number): Hop[] {
  return frames.slice(1).map(({ name, address = near, declared, called }) => ({
    ...named(name, image.name, address),
    ...position(declared),
    target: "complete",
    via: "inlined",
    ...(called && { site: spell(called) }),
  }));
}

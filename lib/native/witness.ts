/** A solver's path as people read it: functions and data, without the stubs and slots between them. */
import type { Path } from "../graph/answer.ts";
import { type Link, NONE } from "../graph/solver.ts";
import type { Hop } from "../trace/trace.ts";
import type { Reason } from "../trace/vocabulary.ts";
import { RangeKind } from "./layout/code-map.ts";
import { ALONE } from "./layout/data-map.ts";
import { demangle } from "./names/demangle.ts";
import { functionNames } from "./names/functions.ts";
import { hex } from "./reader.ts";
import type { ReferenceGraph } from "./references/graph.ts";
import type { Image } from "./references/image.ts";
import { Steps } from "./references/steps.ts";

type Described = Pick<Extract<Hop, { object: string }>, "function" | "symbol" | "object" | "address" | "data">;

const TARGETS = ["complete", "incomplete", "incomplete", "unresolved"] as const;

const EXPORTED: Reason = {
  code: "system-boundary",
  message: "no path is known, but an export leads there, and the system libraries that were left out may call it",
};

/** `symbol` is the name by which the last node was asked for, where it has several. */
export function describePath(
  graph: ReferenceGraph,
  sink: number,
  symbol?: string,
): { path: Path; blindSpots: Reason[] } {
  const hops: Hop[] = [];
  const blindSpots: Reason[] = [];
  let pending: Link[] = [];
  let first: Described | undefined;
  for (const link of graph.solver.witness(sink)) {
    const special = graph.specials.get(link.node);
    if (special?.kind === "blind-spot") blindSpots.push(special.reason);
    if (link.step === Steps.boundary) blindSpots.push(EXPORTED);
    // A run of slots is shown as the place where it was entered.
    if (link.step === Steps.nextSlot) continue;
    pending.push(link);
    const described = describe(graph, link.node, link.node === sink, symbol);
    if (!described) continue;
    const { step } = pending.reduce((weakest, each) =>
      each.step.strength > weakest.step.strength || weakest.step === Steps.link ? each : weakest,
    );
    const site = hops.length > 0 && pending[0]!.site !== NONE ? { site: hex(pending[0]!.site) } : {};
    hops.push({ ...described, target: TARGETS[step.strength], via: step.name, ...site });
    first ??= described;
    pending = [];
  }
  const entry = { kind: hops[0]!.via, function: first!.function, object: first!.object, address: first!.address };
  if (hops[0]!.target === "complete") hops[0]!.via = "entry";
  return { path: { entry, hops }, blindSpots };
}

export function describeRange(image: Image, range: number, symbol = functionNames(image).namesOf(range)[0]): Described {
  return named(symbol, image.name, image.code.starts[range]!);
}

function named(symbol: string, object: string, address: number): Described {
  const readable = demangle(symbol);
  return { function: readable, ...(readable === symbol ? {} : { symbol }), object, address: hex(address) };
}

/** Undefined for plumbing. */
function describe(
  graph: ReferenceGraph,
  node: number,
  isSink: boolean,
  symbol: string | undefined,
): Described | undefined {
  const image = graph.owner(node);
  if (!image) {
    const special = graph.specials.get(node);
    return special?.kind === "import" ? named(special.name, special.library ?? "(not analysed)", 0) : undefined;
  }
  const { code, data, name } = image;
  if (node < image.firstSlot) {
    const range = node - image.firstRange;
    if (isSink) return describeRange(image, range, symbol);
    return code.kinds[range] === RangeKind.stub ? undefined : describeRange(image, range);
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

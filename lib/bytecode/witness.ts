/** A solver's path as people read it: its methods, or in `imports` mode the types that name each other. */
import type { Path } from "../graph/answer.ts";
import { NONE, type Step } from "../graph/solver.ts";
import type { Entry, Hop } from "../trace/trace.ts";
import type { Reason } from "../trace/vocabulary.ts";
import type { Container, Method, Type } from "./front-end.ts";
import { BlindSpot, type Node, Steps, type Trail } from "./graph.ts";
import { nameOf } from "./sinks.ts";

const TARGETS = ["complete", "incomplete", "incomplete", "unresolved"] as const;

export const isMethod = (node: Node): node is Method => node.kind === "method";
const isType = (node: Node): node is Type => node.kind === "type";

export function placeOf(node: Method | Type | Container): Omit<Extract<Entry, { object: string }>, "kind"> {
  if (node.kind === "container") return { function: node.name, object: node.name, address: "0x0" };
  if (node.kind === "type") return { function: node.name, object: node.container.name, address: "0x0" };
  const { type, address, source } = node;
  return { function: nameOf(node), object: type.container.name, address: `0x${address.toString(16)}`, ...source };
}

export function describePath(
  trails: readonly Trail[],
  showsTypes: boolean,
  kindOf: (node: Node) => string | undefined,
): { path: Path; blindSpots: Reason[] } {
  const hops: Hop[] = [];
  let [step, line]: [Step, number] = [Steps.link, NONE];
  let previous: Node | undefined;
  for (const [index, trail] of trails.entries()) {
    const { node } = trail;
    if (trail.step.strength > step.strength || step === Steps.link) step = trail.step;
    if (line === NONE) line = trail.line;
    if (!isMethod(node) && !(showsTypes && isType(node)) && index < trails.length - 1) continue;
    const file = previous && isMethod(previous) ? previous.source?.file : undefined;
    hops.push({
      ...placeOf(node as Method | Type | Container),
      target: TARGETS[step.strength],
      via: step.name,
      ...(file !== undefined && line > 0 && { site: `${file}:${line}` }),
    });
    [step, line, previous] = [Steps.link, NONE, node];
  }
  const [first] = hops as [Extract<Hop, { object: string }>];
  const kind = trails.map(({ node }) => kindOf(node)).find(Boolean) ?? first.via;
  const entry = { kind, function: first.function, object: first.object, address: first.address };
  return {
    path: { entry, hops },
    blindSpots: trails.flatMap(({ node }) => (node instanceof BlindSpot ? node.reason : [])),
  };
}

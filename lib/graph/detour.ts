/**
 * Looks for a path that avoids barred edges, in a graph that has been solved. Telling whether an edge is barred may be
 * costly, so the search goes backwards from the sinks, led by the solver's distances, and asks only about edges of
 * the best path that is still possible. If it meets no root, every path has a barred edge.
 */
import { type Link, NONE, type Solver, type Step } from "./solver.ts";

export interface Edge {
  from: number;
  to: number;
  step: Step;
  site: number;
}

export interface Terrain {
  /** Every edge into a node. */
  arriving(node: number): Edge[];
  isBarred(edge: Edge): boolean;
  /** Whether a node counts as reached, whatever is barred. */
  isAssured(node: number): boolean;
}

/** `barred` holds the last barred edge of every path. */
export type Detour = { witness: Link[] } | { barred: Edge[] };

/** The part of a path from one edge to the sink. */
interface Tail {
  edge: Edge;
  strength: number;
  cost: number;
  rest: Tail | undefined;
}

/** More than any path costs. */
const STRENGTH_RANK = 2 ** 32;

export function edgesOf(witness: readonly Link[]): Edge[] {
  return witness.map(({ node, step, site }, index) => ({
    from: witness[index - 1]?.node ?? NONE,
    to: node,
    step,
    site,
  }));
}

/** `witness` is a path to one of the sinks, and is kept if nothing bars it. */
export function findDetour(solver: Solver, sinks: readonly number[], witness: Link[], terrain: Terrain): Detour {
  if (!edgesOf(witness).some((edge) => terrain.isBarred(edge))) return { witness };
  const waiting = new Map<number, Tail[]>();
  const opened = new Set<number>();
  const open = (node: number, rest: Tail | undefined): void => {
    opened.add(node);
    for (const edge of terrain.arriving(node).reverse()) {
      const before = edge.from === NONE ? 0 : solver.strengthOf(edge.from);
      if (before === undefined || opened.has(edge.from)) continue;
      const strength = Math.max(edge.step.strength, rest?.strength ?? 0);
      const cost = edge.step.cost + (rest?.cost ?? 0);
      const rank = Math.max(before, strength) * STRENGTH_RANK + cost + solver.distanceOf(edge.from);
      waiting.getOrInsertComputed(rank, () => []).push({ edge, strength, cost, rest });
    }
  };
  for (const sink of sinks) open(sink, undefined);

  const barred: Edge[] = [];
  while (waiting.size > 0) {
    const rank = waiting.keys().reduce((least, each) => Math.min(least, each));
    const tail = waiting.get(rank)!.pop()!;
    if (waiting.get(rank)!.length === 0) waiting.delete(rank);
    const { from } = tail.edge;
    if (opened.has(from)) continue;
    if (terrain.isBarred(tail.edge)) barred.push(tail.edge);
    else if (from === NONE || terrain.isAssured(from)) return { witness: [...solver.witness(from), ...linksOf(tail)] };
    else open(from, tail);
  }
  return { barred };
}

function linksOf(tail: Tail): Link[] {
  const links: Link[] = [];
  for (let at: Tail | undefined = tail; at; at = at.rest)
    links.push({ node: at.edge.to, step: at.edge.step, site: at.edge.site });
  return links;
}

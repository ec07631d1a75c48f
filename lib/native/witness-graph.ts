/** Every function of a process, and for each one that can run, the step by which its best witness enters it. */
import { NONE } from "../graph/solver.ts";
import { hex } from "../reader.ts";
import { RangeKind } from "./layout/code-map.ts";
import type { ReferenceGraph } from "./references/graph.ts";

export interface WitnessEdge {
  from: string;
  to: string;
  via: string;
}

/** `OBJECT:ADDRESS`. Undefined for data, stubs and plumbing. */
function functionAt(graph: ReferenceGraph, node: number): string | undefined {
  const image = graph.owner(node);
  if (!image || node >= image.firstSlot || image.code.kinds[node - image.firstRange] === RangeKind.stub)
    return undefined;
  return `${image.name}:${hex(image.code.starts[node - image.firstRange] ?? 0)}`;
}

/** A function that no other leads to, such as an entry point, has no edge. */
export function witnessEdges(graph: ReferenceGraph): WitnessEdge[] {
  const edges: WitnessEdge[] = [];
  for (const image of graph.images) {
    for (let node = image.firstRange; node < image.firstSlot; node++) {
      const to = functionAt(graph, node);
      if (to === undefined || graph.solver.strengthOf(node) === undefined) continue;
      let { from, step: weakest } = graph.solver.cameFrom(node);
      while (from !== NONE && functionAt(graph, from) === undefined) {
        const earlier = graph.solver.cameFrom(from);
        if (earlier.step.strength >= weakest.strength && earlier.step.cost > 0) weakest = earlier.step;
        from = earlier.from;
      }
      if (from !== NONE) edges.push({ from: functionAt(graph, from) as string, to, via: weakest.name });
    }
  }
  return edges;
}

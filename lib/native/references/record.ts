/** Every reference that one search met. It is complete only if nothing skips a reference that other code also makes. */
import type { Edge } from "../../graph/detour.ts";
import { type EdgeListener, NONE, type Step } from "../../graph/solver.ts";

/** A way into the middle of a range. */
export interface Way {
  address: number;
  node: number;
  step: Step;
  site: number;
}

/** Edges are numbered, and chained by both of their ends. Parallel arrays, since large programs have millions. */
export class ReferenceRecord implements EdgeListener {
  private readonly froms: number[] = [];
  private readonly tos: number[] = [];
  private readonly steps: Step[] = [];
  private readonly sites: number[] = [];
  private readonly ways = new Map<number, Way[]>();
  private chains: { leaving: Chains; arriving: Chains } | undefined;

  add(from: number, to: number, step: Step, site: number): void {
    this.froms.push(from);
    this.tos.push(to);
    this.steps.push(step);
    this.sites.push(site);
  }

  enter(range: number, address: number, source: Omit<Way, "address">): void {
    this.ways.getOrInsertComputed(range, () => []).push({ ...source, address });
  }

  waysInto(range: number): readonly Way[] {
    return this.ways.get(range) ?? [];
  }

  /** In the order in which they were met. Those of `NONE` are the roots. */
  leaving(node: number): Edge[] {
    return this.follow(this.chained().leaving, node);
  }

  arriving(node: number): Edge[] {
    return this.follow(this.chained().arriving, node);
  }

  private chained(): { leaving: Chains; arriving: Chains } {
    this.chains ??= { leaving: chain(this.froms), arriving: chain(this.tos) };
    return this.chains;
  }

  private follow({ first, next }: Chains, node: number): Edge[] {
    const edges: Edge[] = [];
    for (let at = first[node - NONE] ?? END; at !== END; at = next[at]!)
      edges.push({ from: this.froms[at]!, to: this.tos[at]!, step: this.steps[at]!, site: this.sites[at]! });
    return edges;
  }
}

const END = -1;

interface Chains {
  first: Int32Array;
  next: Int32Array;
}

function chain(nodes: readonly number[]): Chains {
  const first = new Int32Array(nodes.reduce((most, node) => Math.max(most, node), NONE) - NONE + 1).fill(END);
  const next = new Int32Array(nodes.length);
  for (let at = nodes.length - 1; at >= 0; at--) {
    next[at] = first[nodes[at]! - NONE]!;
    first[nodes[at]! - NONE] = at;
  }
  return { first, next };
}

/**
 * The one reachability solver. Nodes are integers that a front end gives meaning to; it is asked
 * what a node references only once that node is reached, so dead code is never read.
 *
 * A path is as strong as its weakest step. Every node gets the strongest path there is, and the
 * cheapest among those: the search is Dial's algorithm, run to exhaustion for each strength in turn.
 * A blind spot is a node behind a `blind` step, so it taints exactly what its own edges lead to.
 * The result is sound only if the front end reports every reference.
 */

export const Strength = {
  /** Control passes there. */
  exact: 0,
  /** Its address is in the hands of live code. */
  indirect: 1,
  /** Nothing live was seen to use it, but nothing rules that out. */
  presumed: 2,
  /** Only something that could not be analysed leads there. */
  blind: 3,
} as const;
export type Strength = (typeof Strength)[keyof typeof Strength];

/** A kind of edge. */
export interface Step {
  readonly name: string;
  readonly strength: Strength;
  /** What the step adds to a witness's length: a small whole number, or zero for plumbing. */
  readonly cost: number;
}

/** One node of a witness, with the step that led to it and the place in its predecessor. */
export interface Link {
  node: number;
  step: Step;
  site: number;
}

/** The `from` of a root, and the `site` of a step that has no place. */
export const NONE = -1;

const UNSEEN = 0xff;

/** Is told of every edge, whether or not it gives a better witness. */
export interface EdgeListener {
  add(from: number, to: number, step: Step, site: number): void;
}

export class Solver {
  private parent = new Int32Array(0);
  private site = new Float64Array(0);
  private distance = new Uint32Array(0);
  private strength = new Uint8Array(0);
  private settled = new Uint8Array(0);
  /** An index into `steps`, of which a front end has few. */
  private step = new Uint8Array(0);
  private readonly steps: Step[] = [];
  private count = 0;
  /** Waiting nodes, by strength and then by distance. */
  private readonly waiting = Object.values(Strength).map((): (number[] | undefined)[] => []);
  /** The strength of the nodes that are being expanded. */
  current: Strength = Strength.exact;
  private cursor = 0;

  constructor(private readonly listener?: EdgeListener) {}

  /** Makes `count` consecutive nodes and returns the first. Allowed at any time. */
  allocate(count: number): number {
    const first = this.count;
    this.count += count;
    if (this.count > this.parent.length) this.grow(Math.ceil(this.count * 1.25));
    return first;
  }

  /** Records that `from`, which is reached or `NONE`, references `to`. Edges may be found late. */
  edge(from: number, to: number, step: Step, site: number = NONE): void {
    this.listener?.add(from, to, step, site);
    if (this.settled[to]) return;
    const strength = Math.max(step.strength, this.current);
    let distance = (from === NONE ? 0 : this.distance[from]!) + step.cost;
    if (strength === this.current && distance < this.cursor) distance = this.cursor;
    const known = this.strength[to]!;
    if (known < strength || (known === strength && this.distance[to]! <= distance)) return;
    this.parent[to] = from;
    const index = this.steps.indexOf(step);
    this.step[to] = index >= 0 ? index : this.steps.push(step) - 1;
    this.site[to] = site;
    this.strength[to] = strength;
    this.distance[to] = distance;
    const buckets = this.waiting[strength]!;
    const bucket = buckets[distance];
    if (bucket) bucket.push(to);
    else buckets[distance] = [to];
  }

  /** Calls `expand` once for each node that the roots lead to. It reports references through `edge`. */
  solve(expand: (node: number) => void): void {
    for (const strength of Object.values(Strength)) {
      this.current = strength;
      const buckets = this.waiting[strength]!;
      for (this.cursor = 0; this.cursor < buckets.length; this.cursor++) {
        const bucket = buckets[this.cursor];
        if (!bucket) continue;
        for (let index = 0; index < bucket.length; index++) {
          const node = bucket[index]!;
          if (this.settled[node]) continue;
          this.settled[node] = 1;
          expand(node);
        }
        buckets[this.cursor] = undefined;
      }
    }
  }

  /** Undefined when nothing reaches the node. */
  strengthOf(node: number): Strength | undefined {
    return this.settled[node] ? (this.strength[node] as Strength) : undefined;
  }

  /** The cost of a reached node's witness. */
  distanceOf(node: number): number {
    return node === NONE ? 0 : this.distance[node]!;
  }

  /** Of these nodes, the one with the best witness. */
  best(nodes: readonly number[]): number | undefined {
    return nodes
      .filter((node) => this.settled[node])
      .sort((a, b) => this.strength[a]! - this.strength[b]! || this.distance[a]! - this.distance[b]! || a - b)[0];
  }

  /** The last step of a reached node's witness. */
  cameFrom(node: number): { from: number; step: Step } {
    return { from: this.parent[node]!, step: this.steps[this.step[node]!]! };
  }

  /** The `site` of that last step. */
  siteOf(node: number): number {
    return this.site[node]!;
  }

  /** The path from a root to a reached node. */
  witness(node: number): Link[] {
    const links: Link[] = [];
    for (let at = node; at !== NONE; at = this.parent[at]!) {
      links.push({ node: at, step: this.steps[this.step[at]!]!, site: this.site[at]! });
    }
    return links.reverse();
  }

  private grow(capacity: number): void {
    this.parent = copyInto(new Int32Array(capacity), this.parent);
    this.site = copyInto(new Float64Array(capacity), this.site);
    this.distance = copyInto(new Uint32Array(capacity), this.distance);
    this.strength = copyInto(new Uint8Array(capacity).fill(UNSEEN), this.strength);
    this.settled = copyInto(new Uint8Array(capacity), this.settled);
    this.step = copyInto(new Uint8Array(capacity), this.step);
  }
}

function copyInto<Target extends { set(values: ArrayLike<number>): void }>(
  target: Target,
  values: ArrayLike<number>,
): Target {
  target.set(values);
  return target;
}

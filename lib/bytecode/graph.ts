/** The solver over methods, types and containers. Any other object may be a node too, and no witness shows it. */
import { NONE, Solver, type Step, Strength } from "../graph/solver.ts";
import { distinctReasons, type Reason } from "../trace/vocabulary.ts";
import type { Container, Method, Type } from "./front-end.ts";

const step = (name: string, strength: Strength, cost = 1): Step => ({ name, strength, cost });

export const Steps = {
  /** From nowhere to an entry point. */
  entry: step("entry", Strength.exact, 0),
  /** Through a node that only groups others. */
  link: step("link", Strength.exact, 0),
  /** Its one possible target. */
  call: step("call", Strength.exact),
  /** The platform runs it unasked, as it does an initialiser. In `imports` mode, a loaded type defines it. */
  implicit: step("implicit-call", Strength.exact),
  /** A type or an assembly is named. */
  import: step("import", Strength.exact),
  /** One of the targets of a virtual call. */
  dispatch: step("dispatch", Strength.indirect),
  /** The platform or a framework may call it. */
  callback: step("callback", Strength.indirect),
  /** A lambda, a method reference or a delegate is made of it. */
  reference: step("reference", Strength.indirect),
  /** Reflection with constant names finds it. */
  reflection: step("reflection", Strength.indirect),
  /** A list of services or of components names it. */
  load: step("load", Strength.indirect),
  blind: step("blind-spot", Strength.blind),
} as const;

/** A front end's own nodes have any other `kind`. */
export type Node = Method | Type | Container | { kind: string };

export class BlindSpot {
  readonly kind = "blind-spot";

  constructor(
    readonly reason: Reason,
    readonly spread: ((spot: BlindSpot) => void) | undefined,
  ) {}
}

export interface Trail {
  node: Node;
  step: Step;
  /** The line in the method before it, or `NONE`. */
  line: number;
}

export class MethodGraph {
  private readonly solver = new Solver();
  private readonly nodes: Node[] = [];
  private readonly numbers = new Map<Node, number>();
  private readonly spots = new Map<string, BlindSpot>();
  private expanding = NONE;

  /** The strength of the nodes that are being expanded. It only ever weakens. */
  get current(): Strength {
    return this.solver.current;
  }

  /** `from` has been reached, or is undefined for a root. Edges may be found late. */
  edge(from: Node | undefined, to: Node, kind: Step, line: number = NONE): void {
    const source = from ? this.numberOf(from) : NONE;
    // An edge that is found only because of a blind spot must have that spot in its witness.
    const isOwed =
      this.current === Strength.blind &&
      kind !== Steps.blind &&
      (source === NONE || this.solver.strengthOf(source) !== Strength.blind);
    this.solver.edge(isOwed ? this.expanding : source, this.numberOf(to), kind, isOwed ? NONE : line);
  }

  /**
   * `from` meets something that cannot be analysed. `spread` adds edges from the spot to what that could reach.
   * Without it, that is anything. Spots with the same message are one.
   */
  blindSpot(from: Node | undefined, reason: Reason, spread?: (spot: BlindSpot) => void, line?: number): void {
    const spot = this.spots.getOrInsertComputed(reason.message, () => new BlindSpot(reason, spread));
    this.edge(from, spot, Steps.blind, line);
  }

  /** Calls `expand` once for each node that is reached. */
  solve(expand: (node: Node) => void): void {
    this.solver.solve((number) => {
      const node = this.nodes[number] as Node;
      this.expanding = number;
      if (node instanceof BlindSpot) node.spread?.(node);
      else expand(node);
    });
  }

  strengthOf(node: Node): Strength | undefined {
    const number = this.numbers.get(node);
    return number === undefined ? undefined : this.solver.strengthOf(number);
  }

  /** Of these, the one with the best witness. */
  best(nodes: readonly Node[]): Node | undefined {
    const best = this.solver.best(nodes.flatMap((node) => this.numbers.get(node) ?? []));
    return best === undefined ? undefined : this.nodes[best];
  }

  witness(node: Node): Trail[] {
    return this.solver
      .witness(this.numberOf(node))
      .map((link) => ({ node: this.nodes[link.node] as Node, step: link.step, line: link.site }));
  }

  reached(): Node[] {
    return this.nodes.filter((_, number) => this.solver.strengthOf(number) !== undefined);
  }

  blindSpots(): Reason[] {
    return distinctReasons(Array.from(this.spots.values(), ({ reason }) => reason));
  }

  /** The blind spots that could reach anything. */
  unbounded(): Reason[] {
    return distinctReasons([...this.spots.values()].flatMap(({ reason, spread }) => (spread ? [] : reason)));
  }

  private numberOf(node: Node): number {
    let number = this.numbers.get(node);
    if (number === undefined) {
      number = this.solver.allocate(1);
      this.nodes.push(node);
      this.numbers.set(node, number);
    }
    return number;
  }
}

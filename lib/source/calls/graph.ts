/**
 * Source functions on the one solver. A front end reports an edge when it finds one, and may put work off until the
 * search turns to weaker paths. Whatever that work then finds is no stronger, and remembers the blind spot behind it.
 */
import { NONE, Solver, type Step, Strength } from "../../graph/solver.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import type { Routine } from "../ir.ts";
import { Steps } from "./steps.ts";

/** A place in live code. */
export interface Site {
  routine: Routine;
  line: number;
}

export interface BlindSpot {
  code: string;
  site: Site;
  /** Follows the place in a message: "evaluates text as code". */
  what: string;
}

/** One step of a witness. */
export interface Arrival {
  routine: Routine;
  step: Step;
  /** Undefined for an entry. */
  site: Site | undefined;
  /** That of the whole path so far. */
  strength: Strength;
  /** Whether the call may also go elsewhere. */
  isAmbiguous: boolean;
  cause: BlindSpot | undefined;
}

interface Edge {
  site: Site | undefined;
  cause: BlindSpot | undefined;
  /** Counted by the front end as it goes, so it is read last. */
  call: { targets: number } | undefined;
}

const LATER: Step = { name: "later", strength: Strength.indirect, cost: 0 };

export const placeOf = ({ routine, line }: Site): string => `${routine.module.name}:${line}`;

export const reasonOf = ({ code, site, what }: BlindSpot): Reason => ({ code, message: `${placeOf(site)} ${what}` });

export class CallGraph {
  /** Set when a blind spot could reach any function at all, so that nothing is proven. */
  everything: BlindSpot | undefined;
  /** Set when one could load any module. Those that are not live were not read, so nothing in them is proven. */
  unloaded: BlindSpot | undefined;
  private readonly solver = new Solver();
  private readonly nodes = new Map<Routine, number>();
  private readonly meanings: (Routine | (() => void))[] = [];
  private readonly edges: Edge[] = [];
  private readonly spots = new Set<BlindSpot>();
  private cause: BlindSpot | undefined;

  /** Records that code at a site, or the outside world, may run a function. */
  reach(routine: Routine, step: Step, site?: Site, call?: { targets: number }): void {
    const node = this.nodes.get(routine) ?? this.add(routine);
    if (this.solver.strengthOf(node) !== undefined) return;
    if (this.cause) this.spots.add(this.cause);
    this.solver.edge(this.nodeAt(site), node, step, this.edges.push({ site, cause: this.cause, call }) - 1);
  }

  /** Does something once every exact path is known. */
  later(site: Site, action: () => void): void {
    if (this.solver.current >= Strength.indirect) action();
    else this.solver.edge(this.nodeAt(site), this.add(action), LATER);
  }

  /** A blind spot that is always reported. `action` runs once every other path is known, and reports what it could reach. */
  blind(spot: BlindSpot, action: () => void): void {
    this.spots.add(spot);
    this.minorBlind(spot, action);
  }

  /** One of a kind that is too common to list, unless it does reach a function. */
  minorBlind(spot: BlindSpot, action: () => void): void {
    const node = this.add(() => {
      this.cause = spot;
      action();
    });
    this.solver.edge(this.nodeAt(spot.site), node, Steps.blind);
  }

  /** Calls `expand` once for each function that becomes live, and `settle` after each piece of work. It may be resumed. */
  solve(expand: (routine: Routine) => void, settle: () => void = () => {}): void {
    settle();
    this.solver.solve((node) => {
      const meaning = this.meanings[node] as Routine | (() => void);
      if (typeof meaning === "function") meaning();
      else {
        this.cause = this.edges[this.solver.siteOf(node)]?.cause;
        expand(meaning);
      }
      settle();
    });
  }

  /** Undefined when nothing reaches it, `everything` apart. */
  strengthOf(routine: Routine): Strength | undefined {
    const node = this.nodes.get(routine);
    return node === undefined ? undefined : this.solver.strengthOf(node);
  }

  /** Every live function, in the order found. */
  live(): Routine[] {
    return [...this.nodes.keys()].filter((routine) => this.strengthOf(routine) !== undefined);
  }

  blindSpots(): BlindSpot[] {
    return [...this.spots, ...(this.everything ? [this.everything] : [])];
  }

  /** How a live function was reached. */
  lastStep(routine: Routine): { site: Site | undefined; step: Step } {
    const node = this.nodes.get(routine) as number;
    return { site: this.edges[this.solver.siteOf(node)]?.site, step: this.solver.cameFrom(node).step };
  }

  /** The best path to any of these. Undefined when none is live. */
  witness(routines: readonly Routine[]): Arrival[] | undefined {
    const best = this.solver.best(routines.flatMap((routine) => this.nodes.get(routine) ?? []));
    if (best === undefined) return undefined;
    return this.solver.witness(best).map(({ node, step, site: index }) => {
      const { site, cause, call } = this.edges[index] as Edge;
      const strength = this.solver.strengthOf(node) as Strength;
      const isAmbiguous = (call?.targets ?? 1) > 1;
      return { routine: this.meanings[node] as Routine, step, site, strength, isAmbiguous, cause };
    });
  }

  private add(meaning: Routine | (() => void)): number {
    const node = this.solver.allocate(1);
    this.meanings.push(meaning);
    if (typeof meaning !== "function") this.nodes.set(meaning, node);
    return node;
  }

  private nodeAt(site: Site | undefined): number {
    return site ? (this.nodes.get(site.routine) ?? NONE) : NONE;
  }
}

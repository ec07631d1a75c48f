/** Asks whether a reached sink still is without the references that are dead, and then without those that are gated. */
import { type Detour, type Edge, edgesOf, findDetour } from "../../graph/detour.ts";
import { type Link, NONE, Strength } from "../../graph/solver.ts";
import type { ReferenceGraph } from "../references/graph.ts";
import type { ReferenceRecord } from "../references/record.ts";
import { Steps } from "../references/steps.ts";
import type { DeclaredChecks } from "./callees.ts";
import { type Decision, type Gate, Sites } from "./sites.ts";

/** How many functions one question may look into. Past that, no reference is taken to be dead or gated. */
const MAX_FUNCTIONS = 256;

/** With no gates, the witness avoids them all. */
export type Refined = { dead: Decision[] } | { witness: Link[]; gates: Gate[] };

const isBlind = (witness: Link[]): boolean => witness.some(({ step }) => step.strength === Strength.blind);

export class Refiner {
  private readonly sites: Sites;

  constructor(
    private readonly graph: ReferenceGraph,
    private readonly record: ReferenceRecord,
    declared: DeclaredChecks,
  ) {
    this.sites = new Sites(graph, record, declared);
  }

  /** `inlinedAt` gives where a node's copies of the sink start, unless the node is the sink itself. */
  refine(sinks: readonly number[], witness: Link[], inlinedAt: (node: number) => number[]): Refined {
    if (isBlind(witness)) return { witness, gates: [] };
    const seen = new Set<number>();
    const isAffordable = ({ from, site }: Edge): boolean =>
      site === NONE || seen.has(from) || (seen.size < MAX_FUNCTIONS && Boolean(seen.add(from)));
    const dead = (edge: Edge): Decision[] => (isAffordable(edge) ? this.sites.deadBranches(edge) : []);
    const gates = (edge: Edge): Gate[] => (isAffordable(edge) ? this.sites.gates(edge) : []);

    const live = this.search(sinks, witness, true, (edge) => dead(edge).length > 0);
    if ("barred" in live) return { dead: live.barred.flatMap(dead) };
    if (isBlind(live.witness)) return { ...live, gates: [] };
    const { solver } = this.graph;
    const within = (node: number): Gate[] => {
      const each = inlinedAt(node).map((site) => gates({ from: node, to: node, step: Steps.link, site }));
      return each.every(({ length }) => length > 0) ? each.flat() : [];
    };
    const [last, reached] = [live.witness.at(-1)!.node, sinks.filter((node) => solver.strengthOf(node) !== undefined)];
    const exposed = reached.filter((node) => within(node).length === 0);
    const first = exposed.includes(last) ? live.witness : solver.witness(solver.best(exposed) ?? NONE);
    const isBarred = (edge: Edge): boolean => dead(edge).length + gates(edge).length > 0;
    const open = exposed.length > 0 ? this.search(exposed, first, false, isBarred) : { barred: [] };
    if ("witness" in open) return { witness: isBlind(open.witness) ? live.witness : open.witness, gates: [] };
    const passed = [...edgesOf(live.witness), ...open.barred.filter((edge) => dead(edge).length === 0)];
    return { ...live, gates: [...passed.flatMap(gates), ...reached.flatMap(within)] };
  }

  /**
   * The first search follows a library or a module only once, however many places load it. So a blind spot that it met
   * stays met, and in a proof so does every other node that loads code.
   */
  private search(
    sinks: readonly number[],
    witness: Link[],
    isProof: boolean,
    isBarred: (edge: Edge) => boolean,
  ): Detour {
    const { solver, specials } = this.graph;
    return findDetour(solver, sinks, witness, {
      isBarred,
      isAssured: (node) => {
        const kind = specials.get(node)?.kind;
        return kind === "blind-spot" || (isProof && kind !== undefined && kind !== "entry" && kind !== "import");
      },
      arriving: (node) => {
        const special = specials.get(node);
        const edges = this.record.arriving(node);
        if (special?.kind !== "entry") return edges;
        // Code that a way into a range's middle reveals is read once, so any other way in may run it too.
        return [...edges, { from: special.image.firstRange + special.range, to: node, step: Steps.link, site: NONE }];
      },
    });
  }
}

/**
 * What depends on what, as far as a change. The planners add steps as they explore from each unit; the solver then
 * searches back from the changes, so each unit gets its strongest and shortest reason to run.
 */
import { NONE, Solver, type Step, Strength } from "../../graph/solver.ts";
import type { Reason } from "../../trace/vocabulary.ts";

const step = (name: string, strength: Strength): Step => ({ name, strength, cost: 1 });

export const Steps = {
  /** A package or a test holds the file. */
  source: step("source", Strength.exact),
  import: step("import", Strength.exact),
  /** An import looks where a file has come or gone. */
  lookup: step("lookup", Strength.exact),
  embed: step("embed", Strength.exact),
  include: step("include", Strength.exact),
  read: step("read", Strength.exact),
  start: step("start", Strength.exact),
  settings: step("settings", Strength.exact),
  /** A runner finds it by its name, as it does test data, snapshots and mocks. */
  convention: step("convention", Strength.indirect),
  computed: step("computed-path", Strength.indirect),
  built: step("built-from", Strength.indirect),
  declared: step("declared", Strength.indirect),
  blind: step("blind-spot", Strength.blind),
} as const;

/** Where a step is made. */
export interface Site {
  file: string;
  line: number;
}

interface Edge extends Site {
  from: number;
  step: Step;
  reason?: Reason;
}

export interface PathStep extends Site {
  /** What makes the step: a unit, a package or a file. */
  name: string;
  step: Step;
  reason?: Reason;
}

export class Dependencies {
  private readonly names: string[] = [];
  private readonly ids = new Map<string, number>();
  private readonly edges: Edge[] = [];
  /** For each node, the positions of the edges that lead to it. */
  private readonly incoming: number[][] = [];
  private readonly changes = new Set<number>();

  /** Nodes of one kind and path are one. */
  node(kind: string, path: string): number {
    return this.ids.getOrInsertComputed(`${kind} ${path}`, () => {
      this.incoming.push([]);
      return this.names.push(path) - 1;
    });
  }

  add(from: number, to: number, step: Step, site: Site, reason?: Reason): void {
    this.incoming[to]?.push(this.edges.push({ from, step, file: site.file, line: site.line, reason }) - 1);
  }

  /** A step to a changed path, if there is one. */
  touch(from: number, changed: string | undefined, step: Step, site: Site, reason?: Reason): void {
    if (changed === undefined) return;
    this.changes.add(this.node("change", changed));
    this.add(from, this.node("change", changed), step, site, reason);
  }

  /** Searches back from `targets`, by default the changes, along the steps that pass. */
  search(
    passes: (step: Step) => boolean = () => true,
    targets: Iterable<number> = this.changes,
  ): { reaches(node: number): boolean; path(node: number): { steps: PathStep[]; end: string } } {
    const solver = new Solver();
    solver.allocate(this.names.length);
    for (const target of targets) solver.edge(NONE, target, Steps.source);
    solver.solve((node) => {
      for (const position of this.incoming[node] ?? []) {
        const edge = this.edges[position] as Edge;
        if (passes(edge.step)) solver.edge(node, edge.from, edge.step, position);
      }
    });
    return {
      reaches: (node) => solver.strengthOf(node) !== undefined,
      path: (node) => {
        const [end, ...links] = solver.witness(node);
        const steps = links
          .reverse()
          .map(({ node: from, site }) => ({ ...(this.edges[site] as Edge), name: this.names[from] as string }));
        return { steps, end: this.names[end?.node ?? node] as string };
      },
    };
  }
}

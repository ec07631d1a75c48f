/** A path through a Go executable as people read it: with source lines, and with each inlined call as a hop of its own. */
import type { Path } from "../../graph/answer.ts";
import { type Link, NONE, type Step } from "../../graph/solver.ts";
import { hex } from "../../reader.ts";
import type { Entry, Hop } from "../../trace/trace.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { Steps } from "../references/steps.ts";
import type { WitnessEdge } from "../witness-graph.ts";
import { type GoGraph, GoSteps } from "./graph.ts";
import { unescapePath } from "./names.ts";
import type { GoProgram } from "./program.ts";
import { type Copy, GENERATED, OWN } from "./tables.ts";

const TARGETS = ["complete", "incomplete", "incomplete", "unresolved"] as const;

const BLIND_STEPS = new Map<Step, Reason>([
  [
    GoSteps.reflection,
    { code: "reflection", message: "no interface has a method on the path, but reflection may call it by name" },
  ],
  [GoSteps.callback, { code: "cgo", message: "a function on the path is exported to C code, which may call it" }],
]);

export class Witnesses {
  /** Paths share their beginnings, so each step is described once. */
  private readonly steps = new Map<number, Hop[]>();

  constructor(
    private readonly program: GoProgram,
    private readonly graph: GoGraph,
  ) {}

  /** The copy's host must have been reached. */
  pathTo(copy: Copy): { path: Path; blindSpots: Reason[] } {
    const links = this.graph.solver.witness(copy.host);
    const hops = links.flatMap((link, index) =>
      this.steps.getOrInsertComputed(link.node, () => this.describeStep(links, index)),
    );
    const entry = this.entryAt(links[0]!.node, links[0]!.step);
    const blindSpots = [...new Set(links.flatMap(({ step }) => BLIND_STEPS.get(step) ?? []))];
    return { path: { entry, hops: [...hops, ...this.inlinedHops(copy)] }, blindSpots };
  }

  entryAt(host: number, { name: kind }: Step): Entry {
    const { function: name, object, address } = this.describe({ host, call: OWN });
    return { kind, function: name, object, address };
  }

  /** For each function that another leads to, the step by which its best witness enters it. */
  edges(): WitnessEdge[] {
    const { solver } = this.graph;
    const { functions, elf } = this.program;
    const id = (host: number): string => `${elf.name}:${hex(functions.starts[host]!)}`;
    const edges: WitnessEdge[] = [];
    for (let host = 0; host < functions.count; host++) {
      if (solver.strengthOf(host) === undefined) continue;
      let { from, step } = solver.cameFrom(host);
      while (from >= functions.count) from = solver.cameFrom(from).from;
      if (from !== NONE) edges.push({ from: id(from), to: id(host), via: step.name });
    }
    return edges;
  }

  /** Data shows only where it is a type or a table of methods. Through other data, a function is just held. */
  private describeStep(links: Link[], index: number): Hop[] {
    const { functions, elf } = this.program;
    const { node, step } = links[index]!;
    const isCode = node < functions.count;
    const label = isCode ? undefined : this.labelOf(node);
    if (!isCode && label === undefined) return [];
    const shown = links.findLastIndex(
      (link, at) => at < index && (link.node < functions.count || this.labelOf(link.node)),
    );
    const { site } = links[shown + 1]!;
    const host = site === NONE ? undefined : links[shown]!.node;
    const via =
      shown < 0 && step.strength === 0 ? "entry" : step === Steps.pointer ? Steps.addressTaken.name : step.name;
    const how = { target: TARGETS[step.strength], via, ...(host !== undefined && { site: this.siteAt(host, site) }) };
    const address = hex(this.graph.addressOf(node));
    return [
      ...(host === undefined ? [] : this.inlinedHops(functions.copyAt(host, site))),
      label === undefined
        ? { ...this.describe({ host: node, call: OWN }), ...how }
        : { function: label, object: elf.name, address, data: true, ...how },
    ];
  }

  private describe(copy: Copy): { function: string; object: string; address: string } {
    const { functions, elf } = this.program;
    const position = functions.declaration(copy);
    const start = (copy.call === OWN ? undefined : functions.startOf(copy)) ?? functions.starts[copy.host]!;
    return {
      function: unescapePath(functions.name(copy)),
      object: elf.name,
      address: hex(start),
      ...(position?.file !== GENERATED && position),
    };
  }

  private labelOf(node: number): string | undefined {
    const { types } = this.program;
    const address = this.graph.addressOf(node);
    if (types.byAddress.has(address)) return `type ${types.label(address)}`;
    const conversion = this.graph.conversionAt(address);
    return conversion && `${types.label(conversion.from.address)} as ${types.label(conversion.to.address)}`;
  }

  private inlinedHops(innermost: Copy): Hop[] {
    return this.program.functions.nesting(innermost).map(({ copy, site }) => ({
      ...this.describe(copy),
      target: "complete",
      via: "inlined",
      site: this.siteAt(copy.host, site),
    }));
  }

  private siteAt(host: number, address: number): string {
    const position = this.program.functions.positionAt(host, address);
    return position && position.file !== GENERATED ? `${position.file}:${position.line}` : hex(address);
  }
}

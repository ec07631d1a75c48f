/**
 * Whole-program reachability for the JVM and .NET, from compiled code alone. Branch conditions are ignored.
 * What a front end cannot follow is a blind spot, and what that could reach is never called unreached.
 */
import type { Answer } from "../graph/answer.ts";
import { Strength } from "../graph/solver.ts";
import { nearMatches } from "../near-matches.ts";
import type { Entry } from "../trace/trace.ts";
import type { Assumption, Outcome, Reason } from "../trace/vocabulary.ts";
import type { Container, EntryPoint, Method, Program, Workspace } from "./front-end.ts";
import { MethodGraph, type Node } from "./graph.ts";
import { Locator, nameOf } from "./sinks.ts";
import { describePath, isMethod, placeOf } from "./witness.ts";

export interface ListedMethod {
  name: string;
  parameters: string[];
  outcome: Outcome;
  object: string;
}

export class BytecodeAnalysis {
  readonly graph = new MethodGraph();
  readonly assumptions: Assumption[];
  private readonly entryPoints: EntryPoint[];
  private readonly unbounded: Reason[];
  private readonly locator: Locator;

  constructor(
    readonly language: string,
    readonly program: Program,
    private readonly mode: Workspace["mode"],
  ) {
    this.entryPoints = program.solve(this.graph);
    this.assumptions = program.assumptions();
    this.unbounded = this.graph.unbounded();
    this.locator = new Locator(program);
  }

  entries(): Entry[] {
    return this.entryPoints.map(({ kind, method }) => ({ kind, ...placeOf(method) }));
  }

  /** Every method that has code. A type that cannot be read has none. */
  functions(): ListedMethod[] {
    return [...this.program.types()].flatMap((type) => {
      const methods = this.program.methodsOf(type);
      return "code" in methods ? [] : methods.map((method) => this.listed(method));
    });
  }

  listed(method: Method): ListedMethod {
    const strength = this.graph.strengthOf(method);
    const isOpen = strength === Strength.blind || this.unbounded.length > 0;
    const isLive = strength !== undefined && strength !== Strength.blind;
    return {
      name: nameOf(method),
      parameters: [...method.parameters],
      outcome: isLive ? "reachable" : isOpen ? "conditionally_reachable" : "present_unreached",
      object: method.type.container.name,
    };
  }

  /** The last step of each live method's witness. */
  witnessEdges(): { from: Method; to: Method; via: string }[] {
    return this.graph
      .reached()
      .filter(isMethod)
      .flatMap((to) => {
        const trails = this.graph.witness(to);
        const from = trails
          .slice(0, -1)
          .map(({ node }) => node)
          .findLast(isMethod);
        return from ? { from, to, via: trails.at(-1)?.step.name ?? "" } : [];
      });
  }

  /** `within` narrows the search to those containers. */
  answer(sink: string, within?: readonly Container[]): Answer {
    const { nodes, doubt, nearby } = this.locator.locate(sink, within);
    const best = this.graph.best(nodes);
    if (best) {
      const kindOf = (node: Node): string | undefined => this.entryPoints.find(({ method }) => method === node)?.kind;
      const { path, blindSpots } = describePath(this.graph.witness(best), this.mode === "imports", kindOf);
      return blindSpots.length > 0
        ? { outcome: "conditionally_reachable", reasons: blindSpots, path }
        : { outcome: "reachable", path };
    }
    if (nodes.length === 0) {
      const message = `${sink} names no method of the target or its libraries, and live code calls none of that name`;
      const reasons = [doubt ?? { code: "not-located", message }];
      return { outcome: "no_analysis", reasons, suggestions: nearMatches(sink, nearby) };
    }
    const doubts = [...this.unbounded, ...(doubt ? [doubt] : [])];
    if (doubts.length > 0) return { outcome: "conditionally_reachable", reasons: doubts };
    const containerOf = (node: (typeof nodes)[number]): Container =>
      node.kind === "container" ? node : (node.kind === "type" ? node : node.type).container;
    const containers = [...new Set(nodes.map(containerOf))];
    const names = containers.map(({ name }) => name).join(", ");
    const reason = containers.some((container) => this.graph.strengthOf(container) !== undefined)
      ? {
          code: "no-live-reference",
          message: `no live code can ${this.mode === "imports" ? "load" : "call"} it in ${names}`,
        }
      : { code: "never-loaded", message: `no live code uses ${names}` };
    return { outcome: "present_unreached", reasons: [reason], assumptions: this.assumptions };
  }
}

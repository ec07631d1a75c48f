/**
 * Whole-program reachability for ELF, PE and Mach-O, from the bytes alone.
 *
 * A function is live if live code calls it, jumps or falls into it, or holds its address, directly or
 * through data. Over-approximates: any address that is taken may be called, and branch conditions count only on the
 * way to a sink that is asked for. What cannot be read is a blind spot, and what that could reach is never unreached.
 */
import { AssayError } from "../error.ts";
import type { Answer } from "../graph/answer.ts";
import { NONE, Strength } from "../graph/solver.ts";
import { hex } from "../reader.ts";
import type { Entry } from "../trace/trace.ts";
import { type Assumption, distinctReasons, type Outcome, type Reason } from "../trace/vocabulary.ts";
import { listAssumptions } from "./assumptions.ts";
import { Unreached } from "./copies/unreached.ts";
import { parseGate } from "./gates/declared.ts";
import { CALLING_CONVENTION, explainDead, explainGates } from "./gates/explain.ts";
import { Refiner } from "./gates/refine.ts";
import { RangeKind } from "./layout/code-map.ts";
import type { Process } from "./loader/process.ts";
import { type Described, described } from "./names/described.ts";
import { functionNames } from "./names/functions.ts";
import { isFileName, type Location, locate, type Place, parseQuery, type Query } from "./names/locate.ts";
import { nameMatcher } from "./names/matching.ts";
import { toExports } from "./references/data.ts";
import { ReferenceGraph } from "./references/graph.ts";
import { ReferenceRecord } from "./references/record.ts";
import { root } from "./references/roots.ts";
import { solve } from "./references/solve.ts";
import { Steps } from "./references/steps.ts";
import { describePath, describeRange } from "./witness.ts";
import { type WitnessEdge, witnessEdges } from "./witness-graph.ts";

export interface NativeOptions {
  /** In place of the target's own entry points. */
  entries: readonly string[];
  assumeNoInlinedCopies: boolean;
  /** Given to have dead branches and gates looked for, which keeps every reference. It lists the user's own checks. */
  gates?: readonly string[] | undefined;
}

export interface NativeFunction {
  name: string;
  aliases?: string[];
  outcome: Outcome;
  object: string;
  slice?: string;
  start: string;
  end: string;
}

export class NativeAnalysis {
  readonly entries: Entry[];
  readonly assumptions: Assumption[];
  readonly graph: ReferenceGraph;
  private readonly unreached: Unreached;
  private readonly refiner: Refiner | undefined;
  private imports: { node: number; name: string; library: string | undefined }[] | undefined;

  constructor(
    process: Process,
    private readonly options: NativeOptions,
  ) {
    const declared = options.gates?.map(parseGate);
    const record = declared && new ReferenceRecord();
    this.graph = new ReferenceGraph(process, record);
    const { entries, description } = this.addEntries();
    this.entries = entries;
    this.assumptions = listAssumptions(this.graph, solve(this.graph), description);
    this.unreached = new Unreached(this.graph, this.assumptions, options.assumeNoInlinedCopies);
    // Debug files are found now, so that the input's digest is the same whatever is asked.
    this.objects();
    const checks = new Map(
      declared?.flatMap((gate) => this.locateCheck(gate.name).map((node) => [node, gate] as const)),
    );
    this.refiner = record && !this.graph.hiddenCode ? new Refiner(this.graph, record, checks) : undefined;
  }

  /** Those that live code meets, each once. */
  blindSpots(): Reason[] {
    const { specials, solver } = this.graph;
    const met = specials
      .entries()
      .flatMap(([node, special]) =>
        special.kind === "blind-spot" && solver.strengthOf(node) !== undefined ? [special.reason] : [],
      );
    return distinctReasons([...met]);
  }

  /** Every range of code but the stubs. The outcomes speak of these bytes, not of source functions. */
  functions(): NativeFunction[] {
    const functions: NativeFunction[] = [];
    for (const image of this.graph.images) {
      const { code } = image;
      const names = functionNames(image);
      for (let range = 0; range < code.count; range++) {
        if (code.kinds[range] === RangeKind.stub) continue;
        const known = names.namesOf(range);
        const strength = this.graph.solver.strengthOf(image.firstRange + range);
        functions.push({
          name: known[0],
          aliases: known.length > 1 ? known.slice(1) : undefined,
          outcome:
            strength === undefined
              ? "present_unreached"
              : strength === Strength.blind
                ? "conditionally_reachable"
                : "reachable",
          object: image.loaded.linkable.path,
          start: hex(code.starts[range]!),
          end: hex(code.ends[range]!),
        });
      }
    }
    return functions;
  }

  witnessEdges(): WitnessEdge[] {
    return witnessEdges(this.graph);
  }

  /** The real paths of the plug-ins and modules that the process may load, with what they need. None is analysed. */
  possibleModules(): ReadonlySet<string> {
    return this.graph.modules;
  }

  /** `within` narrows the search to the objects with those real paths. */
  answer(sink: string, within?: ReadonlySet<string>): Answer {
    const query = parseQuery(sink);
    const objects = this.objects().filter(({ image }) => within?.has(image.loaded.linkable.path) ?? true);
    const location = locate(objects, query);
    const places = placesIn(location);
    const nodes = places.map(({ image, range }) => image.firstRange + range);
    const sinks = [...nodes, ...(within ? [] : this.importsNamed(query))];
    const best = this.graph.solver.best(sinks);
    const isNarrowed = within !== undefined;
    if (best === undefined) return this.withoutWitness(location, isNarrowed);

    const first = this.graph.solver.witness(best);
    const inlinedAt = (node: number): number[] => {
      const own = places.filter((_, index) => nodes[index] === node);
      return own.every(({ copy, source }) => copy?.host && !source) ? own.map(({ address }) => address) : [];
    };
    const refined = this.refiner?.refine(sinks, first, inlinedAt) ?? { witness: first, gates: [] };
    if ("dead" in refined) {
      const answer = this.withoutWitness(location, isNarrowed);
      const reasons = explainDead(this.graph, refined.dead);
      return "assumptions" in answer
        ? { outcome: "present_unreached", reasons, assumptions: [...answer.assumptions, CALLING_CONVENTION] }
        : { ...answer, reasons: [...answer.reasons, ...reasons] };
    }
    const { witness, gates } = refined;
    const { path, blindSpots } = describePath(this.graph, witness, places[nodes.indexOf(witness.at(-1)!.node)]);
    if (blindSpots.length > 0) return { outcome: "conditionally_reachable", reasons: blindSpots, path };
    if (gates.length === 0) return { outcome: "reachable", path };
    const mayHideCopies = this.withoutWitness(location, isNarrowed).outcome === "conditionally_reachable";
    return { outcome: "conditionally_reachable", path, ...explainGates(this.graph, gates, mayHideCopies) };
  }

  private withoutWitness(location: Location, isNarrowed: boolean): Exclude<Answer, { outcome: "reachable" }> {
    if ("holdings" in location) return this.unreached.explain(location, isNarrowed || location.isNarrowed);
    const { reasons, suggestions } = location;
    const elsewhere = ["not-located", "object-not-loaded"].includes(reasons[0].code) ? this.unanalysed() : [];
    return { outcome: "no_analysis", reasons: [...reasons, ...elsewhere], suggestions };
  }

  private objects(): Described[] {
    return this.graph.images.map((image) => described(image, this.graph.process.root));
  }

  /** Live imports of this name from libraries that were not analysed. */
  private importsNamed({ object, what }: Query): number[] {
    const matches = nameMatcher(what);
    this.imports ??= [...this.graph.specials].flatMap(([node, special]) =>
      special.kind === "import" ? { node, ...special } : [],
    );
    return this.imports
      .filter(({ library, name }) => (object === undefined || isFileName(library, object)) && matches(name)?.exact)
      .map(({ node }) => node);
  }

  /** Where else a sink that was not located could be. */
  private unanalysed(): Reason[] {
    const { boundary, objects } = this.graph.process;
    const message = `it may lie in a system library, and those were left out: ${[...boundary].sort().join(", ")}`;
    return [
      ...(this.graph.hiddenCode ? [this.graph.hiddenCode] : []),
      ...objects.flatMap((object) => object.unavailable),
      ...(boundary.size > 0 ? [{ code: "system-boundary", message }] : []),
    ];
  }

  private addEntries(): { entries: Entry[]; description: string } {
    const { graph } = this;
    const target = graph.imageOf(graph.process.target);
    const entry = (kind: string, { image, range, symbol }: Omit<Place, "address">): Entry => {
      const { function: name, object, address } = describeRange(image, range, symbol);
      return { kind, function: name, object, address };
    };
    graph.solver.edge(NONE, graph.special({ kind: "load", image: target }), Steps.link);

    if (this.options.entries.length > 0) {
      const places = this.options.entries.flatMap((text) => this.locateFunction("entry", text));
      for (const { image, address } of places) root(graph, image, address, Steps.declared);
      const entries = [
        ...new Map(places.map((place) => [place.image.firstRange + place.range, entry("declared", place)])).values(),
      ];
      return { entries, description: this.options.entries.join(", ") };
    }
    const { file, code, loaded } = target;
    const entries: Entry[] = [];
    const { isProgram, isStartable, soname } = loaded.linkable;
    if (isStartable) {
      if (!file.loadAt(file.entry)?.executable)
        throw file.damaged(`its entry point ${hex(file.entry)} is not in its code`);
      root(graph, target, file.entry, Steps.program);
      const range = code.rangeFrom(file.entry);
      if (range >= 0) entries.push(entry("program", { image: target, range }));
    }
    if (isProgram) return { entries, description: `the entry point of ${target.name}` };
    toExports(graph, target, NONE, Steps.export);
    const exported = functionNames(target).symbols.filter((symbol) => symbol.exported);
    entries.push(...exported.map(({ range, name }) => entry("export", { image: target, range, symbol: name })));
    return { entries, description: `the exports of ${soname ?? target.name}` };
  }

  private locateCheck(text: string): number[] {
    const imports = this.importsNamed(parseQuery(text));
    if (imports.length > 0) return imports;
    return this.locateFunction("gate", text).map(({ image, range }) => image.firstRange + range);
  }

  private locateFunction(role: "entry" | "gate", text: string): Place[] {
    const query = parseQuery(text);
    // It is the target's own function, if the target has one of that name.
    const objects = this.objects();
    const own = locate(objects.slice(0, 1), query);
    const location = "holdings" in own ? own : locate(objects, query);
    const places = placesIn(location).filter(({ copy, source }) => !copy?.host && !source);
    if (places.length > 0) return places;
    const { reasons, suggestions } = "reasons" in location ? location : { reasons: undefined, suggestions: [] };
    throw new AssayError(`unknown-${role}`, {
      message: `the ${role} ${text} was not found: ${reasons?.[0].message ?? "no function of its own starts there"}`,
      hint: suggestions.length > 0 ? `Did you mean ${suggestions.join(", ")}?` : "List the functions with --all.",
    });
  }
}

function placesIn(location: Location): Place[] {
  return "holdings" in location ? location.holdings.flatMap(({ places }) => places) : [];
}

/**
 * Reachability for a Go executable, from the tables that its runtime needs and that stripping therefore leaves.
 *
 * A function that is there is `reachable` or `conditionally_reachable`, and never unreached: the linker kept it because
 * something may use it. The one proof is `absent`, for a function that is known to exist in the linked version.
 * C code is not followed here.
 */
import type { Answer } from "../../graph/answer.ts";
import { Strength } from "../../graph/solver.ts";
import { hex } from "../../reader.ts";
import type { Entry } from "../../trace/trace.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import type { NativeFunction } from "../analysis.ts";
import { DT } from "../elf/dynamic.ts";
import { Steps } from "../references/steps.ts";
import type { WitnessEdge } from "../witness-graph.ts";
import { Absence } from "./absence.ts";
import { Catalogue, type Linked } from "./catalogue.ts";
import { Folders } from "./folders.ts";
import { GoGraph, type GoRoot, GoSteps } from "./graph.ts";
import { type Located, Locator } from "./locate.ts";
import { isDistributed, plainSymbol, unescapePath } from "./names.ts";
import type { GoProgram } from "./program.ts";
import { type Copy, OWN } from "./tables.ts";
import { Witnesses } from "./witness.ts";

const KEPT: Reason = {
  code: "kept-by-linker",
  message: "no path is known, but the Go linker kept the function, which it does only if something may use it",
};
const CLOSURE: Reason = {
  code: "inlined-closure",
  message:
    "a closure that was written in the function is in the program, so the function may be inlined where it is made",
};
const STANDARD_COPY: Reason = {
  code: "vendored-copy",
  message: "the Go distribution's own copy of the function is in the program, in a version that is not recorded",
};

/** A function of a module, as triage asks about it. `*` is any function of the package. */
export interface Wanted {
  importPath: string;
  symbol: string;
  isStandard: boolean;
  /** Why it is not known to exist in the linked version, if it is not. */
  unproven?: Reason;
}

export class GoAnalysis {
  readonly entries: Entry[];
  /** The entries that were asked for and name no Go code. */
  readonly otherEntries: string[];
  readonly blindSpots: Reason[];
  /** Whether C code is linked in, or shared libraries are needed. */
  readonly hasC: boolean;
  readonly catalogue: Catalogue;
  readonly locator: Locator;
  private readonly folders: Folders;
  private readonly absence: Absence;
  private readonly graph: GoGraph;
  private readonly witnesses: Witnesses;

  constructor(
    readonly program: GoProgram,
    entries: readonly string[],
  ) {
    this.catalogue = new Catalogue(program);
    this.folders = new Folders(program, this.catalogue);
    this.absence = new Absence(program, this.catalogue, this.folders);
    this.locator = new Locator(program, this.catalogue, (importPath, symbol) => this.closuresIn(importPath, symbol));

    // An inlined function starts nowhere but in its hosts.
    const declared = entries.map((entry) => this.locator.locate(entry).copies);
    this.otherEntries = entries.filter((_, index) => declared[index]!.length === 0);
    const hosts = [...new Set(declared.flat().map(({ host }) => host))];
    const starts = entries.length > 0 ? hosts.map((host) => ({ host, step: Steps.declared })) : this.ownEntries();
    this.graph = new GoGraph(program, [...starts, ...this.otherRoots()]);
    this.witnesses = new Witnesses(program, this.graph);
    this.entries = starts.map(({ host, step }) => this.witnesses.entryAt(host, step));

    const { file, dynamic, name } = program.elf;
    const libraries = dynamic.names(DT.NEEDED);
    this.hasC =
      libraries.length > 0 ||
      this.catalogue.packages.has("runtime/cgo") ||
      program.functions.functionAt(file.entry) < 0;
    const needs = libraries.length > 0 ? ` and needs ${libraries.join(", ")}` : "";
    const message = `${name} holds C code${needs}; any of that code may run, and may call whatever it imports and any Go function that is exported to it`;
    this.blindSpots = [...(this.hasC ? [{ code: "cgo", message }] : []), ...this.absence.blindSpots];
  }

  /** For what a user typed. Undefined if it names no Go code. */
  answer(sink: string): Answer | undefined {
    return this.answerFor(this.locator.locate(sink));
  }

  answerFunction({ importPath, symbol: written, isStandard, unproven }: Wanted): Answer {
    const { catalogue } = this;
    const symbol = written === "*" ? written : plainSymbol(written);
    const all = symbol === "*" ? this.functionsOf([catalogue.keyOf(importPath)]) : catalogue.find(importPath, symbol);
    const isOwn = (linked: Linked): boolean => isStandard || !isDistributed(linked.importPath);
    const found = this.answerFor({ copies: copiesOf(all.filter(isOwn)), traces: this.closuresIn(importPath, symbol) });
    if (found) return found;
    if (all.length > 0) return { outcome: "conditionally_reachable", reasons: [STANDARD_COPY] };
    if (unproven) return { outcome: "no_analysis", reasons: [unproven] };
    const doubts = this.absence.doubtsAbout(importPath, symbol);
    if (doubts.length > 0) return { outcome: "conditionally_reachable", reasons: doubts };
    const what = symbol === "*" ? `any code of ${importPath}` : `${importPath}.${symbol}, compiled or inlined`;
    const message = `the function and inlining tables of ${this.program.elf.name} do not hold ${what}`;
    return { outcome: "absent", reasons: [{ code: "not-linked", message }], assumptions: this.absence.assumptions };
  }

  /** For any function of these packages, given by the catalogue's keys. Undefined if they have none. */
  answerPackages(keys: readonly string[]): Answer | undefined {
    return this.answerFor({ copies: copiesOf(this.functionsOf(keys)), traces: [] });
  }

  functions(): NativeFunction[] {
    const { functions, elf } = this.program;
    return this.catalogue.hosts.map(({ name }, host) => ({
      name: unescapePath(name),
      outcome:
        (this.graph.solver.strengthOf(host) ?? Strength.blind) === Strength.blind
          ? "conditionally_reachable"
          : "reachable",
      object: elf.path,
      start: hex(functions.starts[host]!),
      end: hex(functions.starts[host + 1]!),
    }));
  }

  witnessEdges(): WitnessEdge[] {
    return this.witnesses.edges();
  }

  private functionsOf(keys: readonly string[]): Linked[] {
    return keys.flatMap((key) => [...(this.catalogue.packages.get(key)?.functions.values() ?? [])].flat());
  }

  private answerFor({ copies, traces }: Located): Answer | undefined {
    const candidates = copies.length > 0 ? copies : traces;
    if (candidates.length === 0) return undefined;
    const best = this.graph.solver.best(candidates.map(({ host }) => host));
    const weak = copies.length > 0 ? [] : [CLOSURE];
    if (best === undefined) return { outcome: "conditionally_reachable", reasons: [...weak, KEPT] };
    const { path, blindSpots } = this.witnesses.pathTo(candidates.find(({ host }) => host === best)!);
    const reasons = [...weak, ...blindSpots];
    return reasons.length > 0 ? { outcome: "conditionally_reachable", reasons, path } : { outcome: "reachable", path };
  }

  /** A closure's name gives the package of its outermost function only. Its file gives the package of the innermost. */
  private closuresIn(importPath: string, symbol: string): Copy[] {
    const key = this.catalogue.keyOf(importPath);
    return (this.catalogue.closures.get(symbol) ?? []).flatMap(({ importPath: outer, copies }) =>
      this.catalogue.keyOf(outer) === key ? copies : copies.filter((copy) => this.folders.isIn(copy, key)),
    );
  }

  private ownEntries(): GoRoot[] {
    const { functions, elf, info } = this.program;
    const isArchive = info.settings.get("-buildmode") === "c-archive";
    const main = isArchive ? [] : copiesOf(this.catalogue.find("main", "main")).filter(({ call }) => call === OWN);
    // Under an external linker, the C start-up code calls the runtime's `main`.
    const start = functions.functionAt(elf.file.entry);
    const runtime = start >= 0 ? [start] : copiesOf(this.catalogue.find("", "main")).map(({ host }) => host);
    return [...main.map(({ host }) => host), ...runtime].map((host) => ({ host, step: Steps.program }));
  }

  private otherRoots(): GoRoot[] {
    return this.catalogue.hosts.flatMap(({ name, symbol, importPath }, host): GoRoot[] => {
      if (name.startsWith("_cgoexp_")) return [{ host, step: GoSteps.callback }];
      return symbol === "init" && importPath !== "" ? [{ host, step: Steps.initialiser }] : [];
    });
  }
}

function copiesOf(names: readonly Linked[]): Copy[] {
  return names.flatMap(({ copies }) => copies);
}

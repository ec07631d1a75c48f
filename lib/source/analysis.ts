/**
 * Whole-application reachability in one language's source, which is never run. The front end solves the call graph;
 * this turns it into answers. In `imports` mode a function has the answer of its module.
 */

import type { Answer } from "../graph/answer.ts";
import { Strength } from "../graph/solver.ts";
import { nearMatches } from "../near-matches.ts";
import type { Entry } from "../trace/trace.ts";
import type { Assumption, Outcome, Reason } from "../trace/vocabulary.ts";
import { type BlindSpot, CallGraph, reasonOf } from "./calls/graph.ts";
import { Steps } from "./calls/steps.ts";
import { answerFrom, entryOf } from "./calls/witness.ts";
import type { Project, Workspace } from "./front-end.ts";
import type { Routine } from "./ir.ts";
import { type Located, locate } from "./sinks.ts";

const SHOWN_PLACES = 3;

export class SourceAnalysis {
  readonly graph = new CallGraph();
  readonly assumptions: Assumption[];
  private readonly located = new Map<string, Located>();

  constructor(
    readonly language: string,
    readonly project: Project,
    private readonly workspace: Workspace,
  ) {
    if (project.entries.length > 0) project.solve(this.graph);
    this.assumptions = project.entries.length > 0 ? project.assumptions() : [];
  }

  entries(): Entry[] {
    return this.project.entries.map(({ kind, routine }) => entryOf(kind, routine));
  }

  blindSpots(): Reason[] {
    return this.graph.blindSpots().map(reasonOf);
  }

  /** Every function of every file, loaded or not. */
  *functions(): Generator<{ routine: Routine; outcome: Outcome }> {
    const loaded = this.graph.live().map(({ module }) => module.path);
    for (const path of [...new Set([...this.project.files(), ...loaded])].sort())
      for (const routine of this.project.module(path, true).functions)
        if (!routine.isImplicit) yield { routine, outcome: this.outcomeOf(routine) };
  }

  /** Undefined when the sink names nothing in this language. `version` narrows it to those copies of a package. */
  answer(sink: string, version?: string): Answer | undefined {
    const found = this.locate(sink, version);
    const { routines, files, doubt, isWhole } = found;
    if (routines.length === 0 && !doubt && !isWhole) return undefined;
    if (this.project.entries.length === 0) {
      const message = `nothing says where the ${this.language} code starts; name a file with --entry`;
      return { outcome: "no_analysis", reasons: [{ code: "no-entry", message }] };
    }
    const inPackage = new Set(files);
    const tops = this.graph.live().filter((each) => each === each.module.top && inPackage.has(each.module.path));
    const byModule = isWhole || (this.workspace.mode === "imports" && files && doubt);
    const arrivals = this.graph.witness(byModule ? tops : routines.map((routine) => this.subjectOf(routine)));
    if (arrivals) return answerFrom(arrivals, (routine) => this.kindOf(routine));

    const everything = this.taintOf(byModule || routines.length === 0 ? undefined : routines);
    if (doubt && (!files || tops.length > 0))
      return { outcome: routines.length > 0 ? "conditionally_reachable" : "no_analysis", reasons: [doubt] };
    if (everything) return { outcome: "conditionally_reachable", reasons: [reasonOf(everything)] };
    return {
      outcome: "present_unreached",
      reasons: [this.whyUnreached(sink, found, tops)],
      assumptions: this.assumptions,
    };
  }

  /** What a sink that names nothing may have meant, best first. */
  suggest(sink: string): string[] {
    const cut = Math.max(sink.lastIndexOf(":"), sink.lastIndexOf(".")) + 1;

    const live = sink.includes(":") ? [] : this.graph.live().filter((each) => each === each.module.top);
    const names = [
      ...this.locate(sink).nearby,
      ...live.flatMap(({ module }) => module.functions.map(({ name }) => name.slice(name.lastIndexOf(".") + 1))),
    ];
    return nearMatches(sink.slice(cut), names).map((name) => sink.slice(0, sink.lastIndexOf(":") + 1) + name);
  }

  private locate(sink: string, version?: string): Located {
    const { tree, root } = this.workspace;
    return this.located.getOrInsertComputed(`${sink}\0${version}`, () =>
      locate(sink, this.project, tree, root, version),
    );
  }

  private subjectOf(routine: Routine): Routine {
    return this.workspace.mode === "imports" ? routine.module.top : routine;
  }

  outcomeOf(routine: Routine): Outcome {
    if (this.project.entries.length === 0) return "no_analysis";
    const strength = this.graph.strengthOf(this.subjectOf(routine));
    if (strength === undefined) return this.taintOf([routine]) ? "conditionally_reachable" : "present_unreached";
    return strength === Strength.blind ? "conditionally_reachable" : "reachable";
  }

  /** The blind spot that stands in the way of a proof, though the graph has no edge for it. */
  private taintOf(routines: readonly Routine[] | undefined): BlindSpot | undefined {
    const { graph } = this;
    const isUnread = routines?.some(({ module }) => graph.strengthOf(module.top) === undefined) ?? true;
    return graph.everything ?? (isUnread ? graph.unloaded : undefined);
  }

  private kindOf(routine: Routine): string | undefined {
    const kind = this.project.entries.find((entry) => entry.routine === routine)?.kind;
    return kind === Steps.export.name && routine === routine.module.top ? "library" : kind;
  }

  private whyUnreached(sink: string, { routines, files }: Located, loaded: readonly Routine[]): Reason {
    if (files && loaded.length === 0)
      return { code: "never-loaded", message: `no file of ${sink.slice(0, sink.lastIndexOf(":"))} is ever loaded` };
    const list = (items: string[]): string =>
      items.slice(0, SHOWN_PLACES).join(", ") +
      (items.length > SHOWN_PLACES ? ` or ${items.length - SHOWN_PLACES} more` : "");
    if (routines.every(({ module }) => this.graph.strengthOf(module.top) === undefined))
      return {
        code: "never-loaded",
        message: `nothing loads ${list([...new Set(routines.map(({ module }) => module.name))])}`,
      };
    const places = routines.map(({ name, module, line }) => `${name} at ${module.name}:${line}`);
    return { code: "no-live-reference", message: `no live code can call ${list(places)}` };
  }
}

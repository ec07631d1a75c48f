/** Reads and writes of one file's variables. One that other functions may change stands for all that it is ever given. */
import { type Module, type Node, partsOf, type Routine, type Variable } from "../../source/ir.ts";
import type { State } from "./state.ts";
import { commonFacts, type Fn, NONE, type Option, type Term, type TermOf } from "./terms.ts";

interface Usage {
  writes: number;
  /** How many of its owner's assignments have not been read yet. */
  ahead: number;
  /** A function other than its owner assigns to it. */
  isShared: boolean;
  /** All that it is given. */
  any: TermOf<"choice">;
  /** What those other functions give it. */
  foreign: TermOf<"choice">;
  /** Where its one assignment stands. */
  region?: Region | undefined;
  /** Its one value, with the facts of a place that not every reader has passed. */
  chosen?: Term;
}

/** The body of a loop, or a part of a `try`. */
export interface Region {
  outer: Region | undefined;
  isLoop: boolean;
  /** The place that is being read may be reached without having run it to its end. */
  mayBeSkipped: boolean;
}

export function someRegion(inner: Region | undefined, holds: (region: Region) => boolean): boolean {
  return inner !== undefined && (holds(inner) || someRegion(inner.outer, holds));
}

export function eachNode(body: Node, visit: (node: Node) => void): void {
  const pending = [body];
  for (let node = pending.pop(); node; node = pending.pop()) {
    visit(node);
    for (const part of partsOf(node)) pending.push(part);
  }
}

export const writtenBy = (node: Node): Variable | undefined =>
  node.op === "assign" ? node.variable : node.op === "loop" ? node.each?.variable : undefined;

const volatile = (options: Option[]): Term => ({ kind: "choice", options, isPartial: true, isVolatile: true });

export class Variables {
  private readonly usages = new Map<Variable, Usage>();
  /** How many statements of the file set a member of each name. */
  readonly setCounts = new Map<string, number>();

  constructor({ top, functions }: Module) {
    for (const routine of [top, ...functions]) {
      for (const { variable } of routine.parameters) this.note(variable, routine);
      if (routine.receiver) this.note(routine.receiver, routine);
      eachNode(routine.body, (node) => {
        const variable = writtenBy(node);
        if (variable) this.note(variable, routine);
        if (node.op === "set" && node.key.op === "constant")
          this.setCounts.set(`${node.key.value}`, (this.setCounts.get(`${node.key.value}`) ?? 0) + 1);
      });
    }
  }

  write(variable: Variable, term: Term, state: State, fn: Fn, region: Region | undefined): void {
    const usage = this.usageOf(variable);
    let keeper = fn;
    while (keeper.routine !== variable.owner && keeper.parent) keeper = keeper.parent;
    const option = { term, facts: state.facts, keeper };
    usage.any.options.push(option);
    usage.region = region;
    if (keeper === fn) usage.ahead--;
    else usage.foreign.options.push(option);
    if (usage.writes > 1) state.values.set(variable, term);
    if (usage.isShared && term !== NONE) term.isKept = true;
  }

  /** For an assignment that is taken for something else. */
  pass(variable: Variable): void {
    this.usageOf(variable).ahead--;
  }

  read(variable: Variable, state: State, { routine }: Fn): Term {
    const usage = this.usageOf(variable);
    const { writes, any, isShared } = usage;
    if (writes === 0) return NONE;
    if (writes === 1) return any.options[0] ? this.only(usage, any.options[0], state, variable.owner === routine) : any;
    const known = state.values.get(variable);
    if (!known || known === any || !isShared || (known.kind === "choice" && known.isPartial)) return known ?? any;
    const partial = volatile([{ term: known, facts: undefined }]);
    state.values.set(variable, partial);
    return partial;
  }

  /** What a closure starts with: the values of those variables that their owner does not assign again. */
  captured({ values }: State): State["values"] {
    const kept: State["values"] = new Map();
    for (const [place, term] of values) {
      if ("kind" in place) continue;
      const { ahead, isShared, foreign } = this.usageOf(place);
      const options = [term, foreign].map((each) => ({ term: each, facts: undefined }));
      if (ahead === 0) kept.set(place, isShared ? volatile(options) : term);
    }
    return kept;
  }

  /** What a variable holds on a path that has not assigned it. */
  unassigned(variable: Variable, { routine }: Fn): Term | undefined {
    const { any, isShared } = this.usageOf(variable);
    return isShared || variable.owner !== routine ? any : undefined;
  }

  /** All that a variable is ever given. */
  all(variable: Variable): Term {
    const { any, writes } = this.usageOf(variable);
    return (writes === 1 && any.options[0]?.term) || any;
  }

  isReassigned(variable: Variable): boolean {
    return this.usageOf(variable).writes > 1;
  }

  private only(usage: Usage, { term, facts, keeper }: Option, state: State, isOwner: boolean): Term {
    if (term.kind === "function" || term.kind === "class") return term;
    if (usage.isShared) return usage.any;
    const shared = commonFacts(facts, state.facts);
    let test = facts;
    while (test && test !== shared && test.kind !== "test") test = test.before;
    const isSure = test === shared && !(isOwner && someRegion(usage.region, ({ mayBeSkipped }) => mayBeSkipped));
    const isInLoop = someRegion(usage.region, ({ isLoop }) => isLoop);
    if (isSure || (term.kind === "object" && !isInLoop)) return term;
    const option = { term, facts, keeper: isInLoop ? keeper : undefined };
    usage.chosen ??= { kind: "choice", options: [option], mayBeUnset: true };
    return usage.chosen;
  }

  private note(variable: Variable, routine: Routine): void {
    const usage = this.usageOf(variable);
    usage.writes++;
    if (variable.owner === routine) usage.ahead++;
    else {
      usage.isShared = true;
      usage.any.isVolatile = true;
    }
  }

  private usageOf(variable: Variable): Usage {
    return this.usages.getOrInsertComputed(variable, () => ({
      writes: 0,
      ahead: 0,
      isShared: false,
      any: { kind: "choice", options: [], mayBeUnset: true },
      foreign: { kind: "choice", options: [] },
    }));
  }
}

/** Reads and writes of one file's variables. One that other functions may change stands for all that it is ever given. */
import { type Module, type Node, partsOf, type Routine, type Variable } from "../../source/ir.ts";
import type { State } from "./state.ts";
import { commonFacts, type Fn, NONE, type Option, type Term, type TermOf } from "./terms.ts";

interface Usage {
  writes: number;
  lastLine: number;
  /** A function other than its owner assigns to it. */
  isShared: boolean;
  /** All that it is given. */
  any: TermOf<"choice">;
  /** What those other functions give it. */
  foreign: TermOf<"choice">;
  /** Its one value, with the facts of a place that not every reader has passed. */
  chosen?: Term;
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

export class Variables {
  private readonly usages = new Map<Variable, Usage>();
  /** How many statements of the file set a member of each name. */
  readonly setCounts = new Map<string, number>();

  constructor({ top, functions }: Module) {
    for (const routine of [top, ...functions]) {
      for (const { variable } of routine.parameters) this.note(variable, routine, routine.line);
      if (routine.receiver) this.note(routine.receiver, routine, routine.line);
      eachNode(routine.body, (node) => {
        const variable = writtenBy(node);
        if (variable && "line" in node) this.note(variable, routine, node.line);
        if (node.op === "set" && node.key.op === "constant")
          this.setCounts.set(`${node.key.value}`, (this.setCounts.get(`${node.key.value}`) ?? 0) + 1);
      });
    }
  }

  write(variable: Variable, term: Term, state: State, { routine }: Fn): void {
    const usage = this.usageOf(variable);
    usage.any.options.push({ term, facts: state.facts });
    if (variable.owner !== routine) usage.foreign.options.push({ term, facts: state.facts });
    if (usage.writes > 1) state.values.set(variable, term);
    if (usage.isShared && term !== NONE) term.isKept = true;
  }

  read(variable: Variable, state: State): Term {
    const usage = this.usageOf(variable);
    const { writes, any, isShared } = usage;
    if (writes === 0) return NONE;
    if (writes === 1) return any.options[0] ? this.only(usage, any.options[0], state) : any;
    const known = state.values.get(variable);
    if (!known || known === any || !isShared || (known.kind === "choice" && known.isPartial)) return known ?? any;
    const partial: Term = { kind: "choice", options: [{ term: known, facts: undefined }], isPartial: true };
    state.values.set(variable, partial);
    return partial;
  }

  /** What a closure on a line starts with: the values of those variables that their owner does not assign again. */
  captured({ values }: State, line: number): State["values"] {
    const kept: State["values"] = new Map();
    for (const [place, term] of values) {
      if ("kind" in place) continue;
      const { lastLine, isShared, foreign } = this.usageOf(place);
      const options = [term, foreign].map((each) => ({ term: each, facts: undefined }));
      if (lastLine <= line) kept.set(place, isShared ? { kind: "choice", options, isPartial: true } : term);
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
    const { any } = this.usageOf(variable);
    return any.options.length === 1 ? (any.options[0] as Option).term : any;
  }

  private only(usage: Usage, { term, facts }: Option, state: State): Term {
    const isPlain = term.kind === "function" || term.kind === "class" || term.kind === "object";
    const shared = commonFacts(facts, state.facts);
    let test = facts;
    while (test && test !== shared && test.kind !== "test") test = test.before;
    if (isPlain || test === shared) return term;
    usage.chosen ??= { kind: "choice", options: [{ term, facts }] };
    return usage.chosen;
  }

  private note(variable: Variable, routine: Routine, line: number): void {
    const usage = this.usageOf(variable);
    usage.writes++;
    if (variable.owner === routine) usage.lastLine = Math.max(usage.lastLine, line);
    usage.isShared ||= variable.owner !== routine;
  }

  private usageOf(variable: Variable): Usage {
    return this.usages.getOrInsertComputed(variable, () => ({
      writes: 0,
      lastLine: 0,
      isShared: false,
      any: { kind: "choice", options: [] },
      foreign: { kind: "choice", options: [] },
    }));
  }
}

/**
 * Follows one function's control flow once, keeping the tests that every path to a place has passed. An arm that
 * leaves adds its test to the other; arms that meet again give a choice of values, each with its own facts.
 */
import type { Node, NodeOf, Variable } from "../../source/ir.ts";
import type { Guard } from "../../trace/trace.ts";
import { adding, fork, merge, type State } from "./state.ts";
import { type Fact, type Fn, NONE, operator, type Term, type TermOf } from "./terms.ts";
import { eachNode, type Variables, writtenBy } from "./variables.ts";

interface Target {
  isLoop: boolean;
  breaks: State[];
  continues: State[];
}

const isUnknown = (node: Node | undefined): boolean => node?.op === "primitive" && node.name === "unknown";

export abstract class Control {
  /** False once the current path has left. What follows is still read, since a function may be declared there. */
  protected isLive = true;
  protected howLeft: Guard["effect"] = "returns";
  protected loops = 0;
  private readonly targets: Target[] = [];
  /** For each `try` around the place: the values that its body has assigned. */
  private readonly attempts: [Variable, Term][][] = [];

  constructor(
    protected readonly fn: Fn,
    protected readonly variables: Variables,
    protected state: State,
  ) {}

  protected abstract evaluate(node: Node): Term;

  protected write(variable: Variable, term: Term): void {
    this.variables.write(variable, term, this.state, this.fn);
    for (const assigned of this.attempts) assigned.push([variable, term]);
  }

  protected leave(kind: NodeOf<"exit">["kind"], term: Term, line: number): void {
    if (!this.isLive) return;
    this.isLive = false;
    this.howLeft = kind === "throw" ? "throws" : kind === "return" ? "returns" : "branches";
    if (kind === "return") this.fn.returns.push({ term, facts: this.state.facts, line });
    if (kind === "return" || kind === "throw") return;
    const around = this.targets.filter(({ isLoop }) => isLoop || kind === "break");
    // A label may name any of them.
    for (const target of term === NONE ? around.slice(-1) : around)
      target[kind === "break" ? "breaks" : "continues"].push(fork(this.state));
  }

  protected branch(node: NodeOf<"branch">): Term {
    const { fn } = this;
    const { line } = node;
    const test = this.test(node.test);
    const [start, wasLive] = [this.state, this.isLive];
    const arms = [node.whenTrue, node.whenFalse].map((body, at) => {
      const fact = adding(start.facts, { kind: "test", test, holds: at === 0, effect: "branches", fn, line });
      this.state = { values: new Map(start.values), facts: fact };
      this.isLive = wasLive && (test.kind !== "constant" || test === NONE || Boolean(test.value) === (at === 0));
      const term = this.evaluate(body);
      return { term, fact: fact as Fact & { kind: "test" }, end: this.end(), howLeft: this.howLeft };
    });
    for (const [at, { end, howLeft }] of arms.entries())
      if (!end) (arms[1 - at] as (typeof arms)[0]).fact.effect = howLeft;
    this.join(
      arms.map(({ end }) => end),
      line,
    );
    const options = arms.flatMap(({ term, end }) => (end ? [{ term, facts: end.facts }] : []));
    return options.every(({ term }) => term === NONE) ? NONE : { kind: "choice", options };
  }

  protected loop({ body, each, line }: NodeOf<"loop">): void {
    const over = each && this.evaluate(each.over);
    const heads = new Map<Variable, TermOf<"choice">>();
    eachNode(body, (node) => {
      const variable = writtenBy(node);
      const term = variable && (this.state.values.get(variable) ?? this.variables.unassigned(variable, this.fn));
      if (variable && term && !heads.has(variable))
        heads.set(variable, { kind: "choice", options: [{ term, facts: this.state.facts }] });
    });
    for (const [variable, head] of heads) this.state.values.set(variable, head);
    const start = this.end() && fork(this.state);
    if (each && over) this.write(each.variable, over);
    this.loops++;
    const { breaks, continues } = this.within(true, body);
    this.loops--;
    const turned = this.merge([this.end(), ...continues], line);
    for (const [variable, head] of turned ? heads : [])
      head.options.push({ term: turned?.values.get(variable) ?? head, facts: turned?.facts });
    // A loop over values may check each of them.
    const done = each && start && this.merge([start, turned], line);
    if (done && turned) done.facts = adding(start.facts, { kind: "weak", facts: turned.facts, fn: this.fn, line });
    this.join([done, ...breaks], line);
  }

  /** The last case of a `switch` is taken for sure if it is the default. */
  protected block({ body }: NodeOf<"block">): void {
    const steps = body.op === "sequence" ? body.steps : [body];
    const last = steps.at(-1);
    const tests = last?.op === "branch" ? (last.test.op === "sequence" ? last.test.steps : [last.test]) : [undefined];
    const isDefault = last?.op === "branch" && tests.every(isUnknown);
    const { breaks } = this.within(
      false,
      isDefault ? { op: "sequence", steps: [...steps.slice(0, -1), last.whenTrue] } : body,
    );
    this.join([this.end(), ...breaks], this.fn.routine.line);
  }

  /** A handler knows nothing that the body found out, and may see any value that it assigned. */
  protected attempt(node: NodeOf<"try">): void {
    const { line } = this.fn.routine;
    const [start, wasLive] = [fork(this.state), this.isLive];
    const assigned: [Variable, Term][] = [];
    this.attempts.push(assigned);
    this.evaluate(node.body);
    this.attempts.pop();
    const ends = [this.end()];
    for (const [variable, term] of assigned) {
      const earlier = start.values.get(variable) ?? this.variables.unassigned(variable, this.fn);
      const options = [term, earlier ?? NONE].map((each) => ({ term: each, facts: undefined }));
      if (earlier || this.state.values.has(variable)) start.values.set(variable, { kind: "choice", options });
    }
    if (node.handler) {
      [this.state, this.isLive] = [fork(start), wasLive];
      this.evaluate(node.handler);
      ends.push(this.end());
    }
    const after = this.merge(ends, line);
    if (node.finally) {
      const before = this.merge([start, after], line) as State;
      [this.state, this.isLive] = [fork(before), wasLive];
      this.evaluate(node.finally);
      for (const [place, term] of this.state.values)
        if (before.values.get(place) !== term) after?.values.set(place, term);
    }
    this.join([after], line);
  }

  /** A case that the one before may fall into has a test of which nothing is sure. */
  private test(node: Node): Term {
    if (node.op !== "sequence" || !isUnknown(node.steps.at(-1))) return this.evaluate(node);
    return operator("unknown", ...node.steps.map((step) => this.evaluate(step)));
  }

  private within(isLoop: boolean, body: Node): Target {
    this.targets.push({ isLoop, breaks: [], continues: [] });
    this.evaluate(body);
    return this.targets.pop() as Target;
  }

  private merge(ends: readonly (State | undefined)[], line: number): State | undefined {
    return merge(ends, this.fn, line, (variable) => this.variables.unassigned(variable, this.fn));
  }

  private end(): State | undefined {
    return this.isLive ? this.state : undefined;
  }

  private join(ends: readonly (State | undefined)[], line: number): void {
    const merged = this.merge(ends, line);
    this.isLive = merged !== undefined;
    this.state = merged ?? fork(this.state);
  }
}

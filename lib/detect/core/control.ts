/**
 * Follows one function's control flow once, keeping the tests that every path to a place has passed. An arm that
 * leaves adds its test to the other; arms that meet again give a choice of values, each with its own facts.
 */
import type { Node, NodeOf, Variable } from "../../source/ir.ts";
import type { Guard } from "../../trace/trace.ts";
import { adding, fork, merge, type State } from "./state.ts";
import { type Fact, type Fn, NONE, nameOf, type Term, type TermOf } from "./terms.ts";
import { eachNode, type Region, someRegion, type Variables, writtenBy } from "./variables.ts";

interface Target {
  /** A `break` without a label passes over a `label`. */
  kind: "loop" | "switch" | "label";
  breaks: State[];
  continues: State[];
}

const isUnknown = (node: Node | undefined): boolean => node?.op === "primitive" && node.name === "unknown";

/** Names of Python's context managers that go on after an exception. */
const SWALLOWS = /suppress|ignor|swallow|silen|quiet|raises/i;

type Case = NodeOf<"branch">;

const stepsOf = (node: Node): Node[] => (node.op === "sequence" ? node.steps : [node]);

/** A case's test, followed by an unknown one if the case before may fall into it. The default's is unknown too. */
const isCase = (node: Node): node is Case =>
  node.op === "branch" &&
  node.whenFalse.op === "constant" &&
  stepsOf(node.test).every((test) => isUnknown(test) || (test.op === "primitive" && test.name === "==="));

export abstract class Control {
  /** False once the current path has left. What follows is still read, since a function may be declared there. */
  protected isLive = true;
  protected howLeft: Guard["effect"] = "returns";
  private region: Region | undefined;
  private readonly targets: Target[] = [];
  /** For each `try` around the place: the values that its body has assigned. */
  private readonly attempts: [Variable, Term][][] = [];

  constructor(
    protected readonly fn: Fn,
    protected readonly variables: Variables,
    protected state: State,
  ) {}

  protected abstract evaluate(node: Node): Term;

  protected get isPython(): boolean {
    return this.fn.summary.language === "python";
  }

  protected get isInLoop(): boolean {
    return someRegion(this.region, ({ isLoop }) => isLoop);
  }

  protected write(variable: Variable, term: Term): void {
    this.variables.write(variable, term, this.state, this.fn, this.region);
    for (const assigned of this.attempts) assigned.push([variable, term]);
  }

  protected leave(kind: NodeOf<"exit">["kind"], term: Term, line: number): void {
    if (!this.isLive) return;
    this.isLive = false;
    this.howLeft = kind === "throw" ? "throws" : kind === "return" ? "returns" : "branches";
    if (kind === "return") this.fn.returns.push({ term, facts: this.state.facts, line });
    if (kind === "return" || kind === "throw") return;
    const around = this.targets.filter(
      (target) => target.kind === "loop" || (kind === "break" && (target.kind === "switch" || term !== NONE)),
    );
    // A label may name any of them.
    for (const target of term === NONE ? around.slice(-1) : around)
      target[kind === "break" ? "breaks" : "continues"].push(fork(this.state));
  }

  protected branch(node: NodeOf<"branch">): Term {
    const { fn } = this;
    const { line } = node;
    const test = this.evaluate(node.test);
    const literal = node.test.op === "constant" ? node.test.value : null;
    const [start, wasLive] = [this.state, this.isLive];
    const arms = [node.whenTrue, node.whenFalse].map((body, at) => {
      const fact = adding(start.facts, { kind: "test", test, holds: at === 0, effect: "branches", fn, line });
      this.state = { values: new Map(start.values), facts: fact };
      this.isLive = wasLive && (literal === null || Boolean(literal) === (at === 0));
      const term = this.evaluate(body);
      return { term, fact: fact as Fact & { kind: "test" }, end: this.end(), howLeft: this.howLeft };
    });
    for (const [at, { end, howLeft }] of arms.entries())
      if (!end) (arms[1 - at] as (typeof arms)[0]).fact.effect = howLeft;
    this.join(
      arms.map(({ end }) => end),
      line,
    );
    if (this.isAssertion(node))
      this.state.facts = adding(start.facts, { kind: "weak", facts: this.state.facts, fn, line });
    const options = arms.flatMap(({ term, end }) => (end ? [{ term, facts: end.facts }] : []));
    return options.every(({ term }) => term === NONE) ? NONE : { kind: "choice", options };
  }

  /** `otherwise` is Python's `else`, which a `break` passes over. */
  protected loop({ body, each, line }: NodeOf<"loop">, otherwise?: Node): void {
    const { fn } = this;
    const over = each && this.evaluate(each.over);
    const heads = this.headsOf(body);
    const start = this.end() && fork(this.state);
    const target: Target = { kind: "loop", breaks: [], continues: [] };
    this.targets.push(target);
    const region = this.inRegion(true, () => {
      if (each && over) this.write(each.variable, over);
      this.turn(body, target, line, !each);
    });
    region.mayBeSkipped = true;
    this.targets.pop();
    const turned = this.merge([this.end(), ...target.continues], line);
    for (const [variable, head] of turned ? heads : [])
      head.options.push({ term: turned?.values.get(variable) ?? head, facts: turned?.facts, keeper: fn });
    // A loop over values may check each of them.
    const done = each && start && this.merge([start, turned], line);
    if (done && turned) done.facts = adding(start.facts, { kind: "weak", facts: turned.facts, fn, line });
    // A `while` ends by a `break` of its own, which comes last.
    const ended = each ? done : this.isPython && otherwise ? target.breaks.pop() : undefined;
    this.join([ended], line);
    if (otherwise) this.evaluate(otherwise);
    this.join([this.end(), ...target.breaks], line);
  }

  protected block({ body }: NodeOf<"block">): void {
    const steps = stepsOf(body);
    const cases = steps.every(isCase) ? steps : undefined;
    const target: Target = { kind: cases ? "switch" : "label", breaks: [], continues: [] };
    this.targets.push(target);
    if (cases) this.cases(cases);
    else this.evaluate(body);
    this.targets.pop();
    this.join([this.end(), ...target.breaks], this.fn.routine.line);
  }

  /** A handler knows nothing that the body found out, and may see any value that it assigned. */
  protected attempt(node: NodeOf<"try">): void {
    const { line } = this.fn.routine;
    const [start, wasLive] = [fork(this.state), this.isLive];
    const jumps = (): State[] => this.targets.flatMap(({ breaks, continues }) => [...breaks, ...continues]);
    const earlierJumps = new Set(node.finally ? jumps() : []);
    const assigned: [Variable, Term][] = [];
    this.attempts.push(assigned);
    const body = this.inRegion(false, () => this.evaluate(node.body));
    const ends = [this.end()];
    this.interrupt(start, assigned);
    body.mayBeSkipped = true;
    const { handler } = node;
    if (handler) {
      [this.state, this.isLive] = [fork(start), wasLive];
      this.inRegion(false, () => this.evaluate(handler)).mayBeSkipped = true;
      ends.push(this.end());
      this.interrupt(start, assigned);
    } else if (wasLive && this.swallows(node)) ends.push(fork(start));
    this.attempts.pop();
    const after = this.merge(ends, line);
    if (node.finally) {
      const before = this.merge([start, after], line) as State;
      const leaving = [after, ...jumps().filter((each) => !earlierJumps.has(each))];
      [this.state, this.isLive] = [fork(before), wasLive];
      this.evaluate(node.finally);
      for (const [place, term] of this.state.values)
        if (before.values.get(place) !== term) for (const each of leaving) each?.values.set(place, term);
    }
    body.mayBeSkipped = ends[1] !== undefined;
    this.join([after], line);
  }

  /** Makes a state that of any moment at which these assignments may be cut short. */
  private interrupt(start: State, assigned: [Variable, Term][]): void {
    for (const [variable, term] of assigned.splice(0)) {
      if (!this.variables.isReassigned(variable)) continue;
      const earlier = start.values.get(variable) ?? this.variables.unassigned(variable, this.fn);
      const options = [term, earlier ?? NONE].map((each) => ({ term: each, facts: undefined }));
      start.values.set(variable, { kind: "choice", options });
    }
  }

  /** Whether it is a `with` whose manager may go on after an exception: one of this file's, or one named so. */
  private swallows(node: NodeOf<"try">): boolean {
    return (this.isPython && node.finally ? stepsOf(node.finally) : []).some((step) => {
      const [held] = step.op === "primitive" && step.name.endsWith("exit") ? step.operands : [];
      const manager = held && this.evaluate(held);
      if (manager?.kind !== "call") return false;
      const { callee } = manager;
      const catches = (term: Term): boolean => term.kind === "function" && hasHandler(term.fn.routine.body);
      return SWALLOWS.test(nameOf(callee)) || catches(callee) || exitsOf(callee).some(returnsValue);
    });
  }

  /** Python leaves `assert` out when it optimises, so it proves nothing. */
  private isAssertion({ whenTrue, whenFalse }: NodeOf<"branch">): boolean {
    const thrown = whenFalse.op === "exit" && whenFalse.kind === "throw" ? whenFalse.value : undefined;
    const isRaise = thrown?.op === "primitive" && thrown.name === "exception";
    return this.isPython && whenTrue.op === "constant" && thrown !== undefined && !isRaise;
  }

  /** What the variables that a loop assigns hold at the start of a turn. The later turns' values are added after it. */
  private headsOf(body: Node): Map<Variable, TermOf<"choice">> {
    const heads = new Map<Variable, TermOf<"choice">>();
    const { values, facts } = this.state;
    eachNode(body, (node) => {
      const variable = writtenBy(node);
      if (!variable || heads.has(variable) || !this.variables.isReassigned(variable)) return;
      const term = values.get(variable) ?? this.variables.unassigned(variable, this.fn);
      const start = term ? { options: [{ term, facts }] } : { options: [], mayBeUnset: true as const };
      heads.set(variable, { kind: "choice", ...start });
    });
    for (const [variable, head] of heads) values.set(variable, head);
    return heads;
  }

  /** `continue` leads to a counted loop's last step: the update of a `for`, or the test of a `do`. */
  private turn(body: Node, target: Target, line: number, isCounted: boolean): void {
    const steps = isCounted && !this.isPython ? stepsOf(body) : [body];
    for (const [at, step] of steps.entries()) {
      if (at > 0 && at === steps.length - 1) this.join([this.end(), ...target.continues.splice(0)], line);
      this.evaluate(step);
    }
  }

  /** A case is entered by its test, or from the one before. A default that comes last takes all that is left. */
  private cases(cases: readonly Case[]): void {
    const { fn } = this;
    let [unmatched, fallen]: (State | undefined)[] = [this.end(), undefined];
    for (const [at, { test: written, whenTrue, line }] of cases.entries()) {
      const [own = written, marker] = stepsOf(written);
      if (!marker) [unmatched, fallen] = [this.merge([unmatched, fallen], line), undefined];
      this.join([unmatched], line);
      const test = isUnknown(own) ? undefined : this.evaluate(own);
      const knowing = (holds: boolean): State | undefined => {
        const state = unmatched && fork(unmatched);
        if (state && test)
          state.facts = adding(state.facts, { kind: "test", test, holds, effect: "branches", fn, line });
        return state;
      };
      const matched = knowing(true);
      unmatched = test || at < cases.length - 1 ? knowing(false) : undefined;
      this.join([matched, fallen], line);
      this.evaluate(whenTrue);
      fallen = this.end();
    }
    this.join([unmatched, fallen], fn.routine.line);
  }

  private inRegion(isLoop: boolean, read: () => void): Region {
    const region = { outer: this.region, isLoop, mayBeSkipped: false };
    this.region = region;
    read();
    this.region = region.outer;
    return region;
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

function someNode(body: Node, holds: (node: Node) => boolean): boolean {
  let isFound = false;
  eachNode(body, (node) => {
    isFound ||= holds(node);
  });
  return isFound;
}

const hasHandler = (body: Node): boolean => someNode(body, (node) => node.op === "try" && node.handler !== undefined);

const returnsValue = (body: Node): boolean =>
  someNode(body, (node) => node.op === "exit" && (node.value.op !== "constant" || Boolean(node.value.value)));

/** The bodies of the methods by which a class leaves a `with`. */
const exitsOf = ({ instance }: Term): Node[] =>
  (instance?.stores ?? []).flatMap(({ name, term }) =>
    /^__a?exit__$/.test(name) && term.kind === "function" ? [term.fn.routine.body] : [],
  );

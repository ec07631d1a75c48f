/** What is known at one place in a function, and how two paths' knowledge is joined. */
import type { Variable } from "../../source/ir.ts";
import { commonFacts, type Fact, type Fn, type Term } from "./terms.ts";

export interface State {
  /** Of the variables that are assigned more than once, and of the members that were just written. */
  values: Map<Variable | Term, Term>;
  facts: Fact | undefined;
}

type Statement<Each = Fact> = Each extends Fact ? Omit<Each, "before" | "depth" | "serial"> : never;

let made = 0;

export const adding = (before: Fact | undefined, fact: Statement): Fact =>
  Object.assign(fact, { before, depth: (before?.depth ?? 0) + 1, serial: ++made });

const weakenings = new WeakMap<Fact, Fact>();

/** The same facts, as a reason for doubt alone. */
export function weakened(facts: Fact | undefined): Fact | undefined {
  if (!facts || (facts.kind === "weak" && !facts.before)) return facts;
  const { fn, line } = facts;
  return weakenings.getOrInsertComputed(facts, () => adding(undefined, { kind: "weak", facts, fn, line }));
}

export const fork = ({ values, facts }: State): State => ({ values: new Map(values), facts });

/** What holds after any one of these lists. */
export function eitherOf(arms: readonly (Fact | undefined)[], fn: Fn, line: number): Fact | undefined {
  const shared = arms.length > 0 ? arms.reduce(commonFacts) : undefined;
  return arms.includes(shared) || arms.length === 0
    ? shared
    : adding(shared, { kind: "either", arms: [...arms], fn, line });
}

/** Undefined stands for a place that no path reaches. */
export function merge(
  paths: readonly (State | undefined)[],
  fn: Fn,
  line: number,
  unassigned: (variable: Variable) => Term | undefined,
): State | undefined {
  const states = paths.filter((state) => state !== undefined);
  if (states.length < 2) return states[0];
  const values = new Map<Variable | Term, Term>();
  for (const state of states) {
    for (const [place, term] of state.values) {
      if (values.has(place)) continue;
      if (states.every((other) => other.values.get(place) === term)) values.set(place, term);
      else {
        // A member that one path did not write has its own value there.
        const options = states.flatMap(({ values: own, facts }) => {
          const value = own.get(place) ?? ("kind" in place ? place : unassigned(place));
          return value ? [{ term: value, facts }] : [];
        });
        values.set(place, { kind: "choice", options, ...(options.length < states.length && { mayBeUnset: true }) });
      }
    }
  }
  const arms = states.map(({ facts }) => facts);
  return { values, facts: eitherOf(arms, fn, line) };
}

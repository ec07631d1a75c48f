/** What the repository's own functions check of a value that they are given. */

import type { Guards } from "./guards.ts";
import { argumentFor } from "./links.ts";
import type { Call, Fn } from "./terms.ts";
import { type At, both, doubt, doubted, either, OPEN, type Verdict } from "./verdict.ts";

const MAX_HELPERS = 3;

/** What is known of a helper's call: that it has returned, that its result is true or false, or that a part of that is tested. */
export type Outcome = "returned" | boolean | "examined";

/** Undefined for a call of anything else. */
export function inHelpers(guards: Guards, call: Call, outcome: Outcome, at: At): Verdict | undefined {
  const { program, touch } = guards.setting;
  const helpers = program.resolver.functions(call.callee);
  if (helpers.length === 0) return undefined;
  if (guards.depth >= MAX_HELPERS) return OPEN;
  const verdicts = helpers.map((helper) => {
    touch(helper);
    return helper.parameters.reduce((verdict, parameter) => {
      const given = argumentFor(call, parameter);
      const path = guards.isIt(given) ? [] : guards.holders.get(given);
      if (!path && !guards.isAboutIt(given)) return verdict;
      const made = given === guards.exact ? (guards.given ?? given) : undefined;
      const found = ask(guards.within(parameter, path ?? [], made), helper, outcome, at);
      // A check of something made from the value is not one of the value.
      return both(verdict, path || found === OPEN ? found : doubt(at));
    }, OPEN);
  });
  const verdict = either(verdicts);
  const isUnawaited = helpers.some(({ routine }) => routine.isGenerator || (routine.isAsync && !call.isAwaited));
  return verdict.isSafe && (isUnawaited || !program.links.isExact(call)) ? doubted(verdict) : verdict;
}

function ask(inner: Guards, { left, returns }: Fn, outcome: Outcome, at: At): Verdict {
  if (outcome === "returned") return inner.judge(left);
  if (outcome === "examined") return returns.some(({ facts }) => inner.judge(facts) !== OPEN) ? doubt(at) : OPEN;
  return inner.anyOf(returns, outcome, at, (facts) => inner.judge(facts));
}

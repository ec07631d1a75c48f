/** A path through the call graph as a trace's hops, and as the answer that it supports. */
import type { Answer } from "../../graph/answer.ts";
import { Strength } from "../../graph/solver.ts";
import type { Entry, Hop } from "../../trace/trace.ts";
import type { Routine } from "../ir.ts";
import { type Arrival, placeOf, reasonOf } from "./graph.ts";
import { Steps } from "./steps.ts";

export const entryOf = (kind: string, { name, module, line }: Routine): Entry => ({
  kind,
  function: name,
  file: module.name,
  line,
});

/** An exact step counts as weaker if it was found only once weaker paths were being followed. */
function hopOf({ routine, step, site, strength, isAmbiguous }: Arrival, before: Arrival | undefined): Hop {
  const own = strength > (before?.strength ?? Strength.exact) ? strength : step.strength;
  return {
    function: routine.name,
    target: own === Strength.blind ? "unresolved" : own > Strength.exact || isAmbiguous ? "incomplete" : "complete",
    via: own === Strength.blind ? Steps.blind.name : step.name,
    ...(site && { site: placeOf(site) }),
    file: routine.module.name,
    line: routine.line,
  };
}

/** `kindOf` says why an entry point runs. */
export function answerFrom(arrivals: readonly Arrival[], kindOf: (routine: Routine) => string | undefined): Answer {
  const [first, last] = [arrivals[0], arrivals.at(-1)] as [Arrival, Arrival];
  const path = {
    entry: entryOf(kindOf(first.routine) ?? first.step.name, first.routine),
    hops: arrivals.map((arrival, at) => hopOf(arrival, arrivals[at - 1])),
  };
  if (last.strength !== Strength.blind) return { outcome: "reachable", path };
  const causes = new Set(arrivals.flatMap(({ cause }) => cause ?? []));
  return { outcome: "conditionally_reachable", reasons: [...causes].map(reasonOf), path };
}

/** Steps that the walks through results share. */
import type { Call, Fn, Term } from "./terms.ts";
import { type Frame, stepping, type Trail } from "./trail.ts";
import type { Walk } from "./walk.ts";

const MAX_FRAMES = 8;

export const frameOf = (fn: Fn, call: Call, { facts, frame }: Trail): Frame => ({ fn, call, facts, outer: frame });

/** Without a call, its parameters are whatever its callers give. */
export function fromReturns(walk: Walk, fn: Fn, trail: Trail, call?: Call): undefined {
  let depth = 0;
  for (let frame = trail.frame; frame; frame = frame.outer) depth += frame.call === call ? MAX_FRAMES : 1;
  // What a generator yields is not followed. What it returns is the result when it is run as a coroutine.
  if (depth >= MAX_FRAMES || fn.routine.isGenerator)
    walk.unknown("analysis-limit", `comes from ${fn.routine.name}, which is not followed further`, trail);
  if (depth >= MAX_FRAMES) return;
  const frame = call ? frameOf(fn, call, trail) : trail.frame;
  walk.touched.add(fn);
  for (const { term, facts, line } of fn.returns)
    walk.follow(term, {
      ...trail,
      frame,
      facts: call ? [facts] : [...trail.facts, facts],
      step: stepping(trail, fn, line, "return"),
    });
}

/** The trail for text that the value is made from. */
export const asText = (trail: Trail, isAltered: boolean): Trail => ({
  ...trail,
  path: [],
  isDeep: false,
  isText: true,
  isAltered: trail.isAltered || isAltered,
});

/** The same, when only some of that text may be used. */
export const asPiece = (trail: Trail): Trail => ({ ...asText(trail, true), isCut: true });

export function followText(walk: Walk, term: Term, trail: Trail): undefined {
  if (trail.isObject) walk.constrained(trail, "text", true);
  else walk.follow(term, trail);
}

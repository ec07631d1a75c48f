/** Where the result of a call comes from: a function's returns, or what the facts say of a built-in or a library. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { probesWhere } from "./family.ts";
import { fromLibrary } from "./library-results.ts";
import { fromMethod } from "./method-results.ts";
import { frameOf, fromReturns } from "./returns.ts";
import { type Call, instanceOf, namedOf, nameOf } from "./terms.ts";
import { stepping, type Trail } from "./trail.ts";
import type { Walk } from "./walk.ts";

export function fromCall(walk: Walk, call: Call, given: Trail): undefined {
  const { resolver, spelling, links } = walk.program;
  const trail = { ...given, calls: [...given.calls, call] };
  const meanings = resolver.meanings(call.callee);
  for (const callee of [...meanings, ...links.injected(call.callee)]) {
    const [own] = resolver.functions(callee);
    if (callee.kind === "class" && !own) fromRecord(walk, call, trail);
    if (callee.kind === "class" || (own && call.isNew))
      walk.follow(instanceOf(callee), { ...trail, frame: own ? frameOf(own, call, trail) : trail.frame });
    else if (own) fromReturns(walk, own, trail, call);
  }
  if (meanings.length > 0 && meanings.every(({ kind }) => kind === "function" || kind === "class")) {
    if (!links.isExact(call))
      walk.unknown(
        "unresolved-value",
        `comes from ${nameOf(call)}, which a decorator or a subclass may replace`,
        trail,
      );
    return;
  }
  const paths = resolver.paths(call.callee);
  const step = call.fn === trail.step.fn ? trail.step : stepping(trail, call.fn, call.line, "call");
  const left = sanitised(walk, call, paths, { ...trail, step });
  if (!left) return;
  const parts = spelling.partsOf(call);
  if (parts) walk.parts(parts, paths.some((path) => FRAMEWORKS.restarts.test(path)) ? { ...left, isCut: true } : left);
  else if (!fromLibrary(walk, call, paths, left) && !fromMethod(walk, call, left)) {
    const known = paths.find((path) => !path.startsWith("?"));
    walk.outside(known ? `${known}()` : `?${nameOf(call)}`, left);
  }
}

/** A class with no constructor of its own, such as a dataclass, keeps each named argument as a field. */
function fromRecord(walk: Walk, call: Call, trail: Trail): undefined {
  const [field = "", ...path] = trail.path;
  const value = namedOf(call, field);
  const isPlain = walk.program.resolver.meanings(call.callee).every((each) => each.kind === "class" && !each.bases[0]);
  if (value && isPlain) walk.follow(value, { ...trail, path });
}

/** The trail after the first of the family's sanitisers that fits the call. */
function sanitised(walk: Walk, call: Call, paths: string[], trail: Trail): Trail | undefined {
  const { family, program } = walk;
  const rule = family.sanitisers.find(
    ({ calls, member, onlyAfter, when }) =>
      paths.length > 0 &&
      paths.every((path) => calls.test(path)) &&
      (!member || (member === trail.path[0] && !trail.isDecoded)) &&
      (!onlyAfter || (onlyAfter.test(trail.before) && !trail.isDecoded)) &&
      (!when || program.meets(call, when)),
  );
  if (!rule) return trail;
  const { stops, unlessBefore, unlessAfter, isPartial } = rule;
  const name = paths[0] as string;
  if (stops) return walk.constrained(trail, name, false, ~probesWhere(family, ({ text }) => stops.test(text)));
  const isMisplaced =
    [unlessBefore, family.wordSuffices].some((each) => each?.test(trail.before)) || unlessAfter?.test(trail.after);
  return walk.constrained(trail, name, !isPartial && !isMisplaced);
}

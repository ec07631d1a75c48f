/** Where a parameter's value comes from: outside input, the calls of its function, or whatever calls that back. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { fromCallback } from "./callbacks.ts";
import { Guards } from "./guards.ts";
import type { Entry, Input } from "./inputs.ts";
import { argumentFor } from "./links.ts";
import { isFreeField } from "./models.ts";
import { fromRequest, reachInput } from "./reaching.ts";
import { type Fn, methodOf, NONE, nameOf, type Term, type TermOf } from "./terms.ts";
import { plainName, stepping, type Trail } from "./trail.ts";
import { doubted, OPEN } from "./verdict.ts";
import type { Walk } from "./walk.ts";

type Parameter = TermOf<"parameter">;

export function fromParameter(walk: Walk, parameter: Parameter, trail: Trail): undefined {
  const { links, entries } = walk.program;
  const { fn } = parameter;
  for (let frame = trail.frame; frame; frame = frame.outer) {
    if (frame.fn !== fn) continue;
    const { call, facts, outer } = frame;
    const step = stepping(trail, call.fn, call.line, "call");
    return walk.follow(argumentFor(call, parameter), { ...trail, frame: outer, facts: [...facts, call.facts], step });
  }
  if (fn.parameters.some(({ declared, stores }) => declared.kind === "all" && stores))
    walk.unknown("changed-elsewhere", "may be changed through arguments", trail);
  const entry = entries.of(fn);
  const input = entry?.inputs.get(parameter);
  const callers = links.callers(fn);
  // A function that merely looks like a handler has the request of those that call it, and their checks.
  const isHelper = entry?.kind === "handler" && callers.length > 0 && links.handings(fn).length === 0;
  if (entry && input && !isHelper) fromEntry(walk, parameter, entry, input, trail);
  if (entry?.trust === "request-input" && input && !isHelper) return;
  const known = walk.endings.length;
  for (const call of callers) {
    const step = stepping(trail, call.fn, call.line, "call");
    walk.follow(argumentFor(call, parameter), {
      ...trail,
      frame: undefined,
      facts: [call.facts],
      calls: [...trail.calls, call],
      step,
    });
  }
  if (isHelper && input && !walk.endings.slice(known).some(({ kind }) => kind !== "unknown"))
    fromEntry(walk, parameter, entry, input, trail);
  const handings = links.handings(fn).filter(({ call }) => links.bucketOf(call) !== "own");
  for (const handing of handings) fromCallback(walk, parameter, handing, trail);
  const isSeen = callers.length + handings.length > 0;
  if (!input && (!isSeen || !links.isClosed(fn)))
    walk.unknown(
      isSeen ? "other-callers" : "no-known-caller",
      `is given to ${fn.routine.name}, which ${isSeen ? "other code may call too" : "nothing is seen to call"}`,
      trail,
    );
}

function fromEntry(walk: Walk, parameter: Parameter, entry: Entry, input: Input, given: Trail): undefined {
  const { fn } = parameter;
  const isValidated =
    entry.earlier.length > 0 &&
    entry.earlier.every((terms) => terms.some((term) => validates(walk, term, input, given)));
  const isNarrowed = input.model && !isFreeField(walk.program.resolver, input.model, plainName(given.path[0] ?? ""));
  const trail =
    isValidated || isNarrowed ? walk.constrained(given, isValidated ? "middleware" : "model", false) : given;
  if (!trail) return;
  if (input.as) fromRequest(walk, trail, fn, entry.kind, nameOf(parameter), input);
  else reachInput(walk, trail, input, fn, entry.kind, nameOf(parameter));
}

/** Whether something that runs before a handler may check this part of the request. */
function validates(walk: Walk, term: Term, input: Input, trail: Trail): boolean {
  const { links, resolver } = walk.program;
  const own = links
    .functionsIn(term)
    .filter(({ summary, parameters }) => summary.language === "javascript" && parameters.length > 1);
  const checks = (fn: Fn): boolean => {
    const [request = NONE] = fn.parameters;
    const guards = new Guards(walk.setting(trail), request, [...(input.as ?? []), ...trail.path.map(plainName)]);
    walk.touched.add(fn);
    return (fn.parameters.at(-1)?.invoked ?? []).some(
      ({ facts, given }) => given.length === 0 && doubted(guards.judge(facts)) !== OPEN,
    );
  };
  if (own.some(checks)) return true;
  if (term.kind === "object")
    return (term.stores ?? []).some(({ name, term: inner }) =>
      /^(?:schema|body|query|params)$/.test(name) ? narrows(inner) : validates(walk, inner, input, trail),
    );
  const names = [nameOf(term), ...resolver.paths(term)];
  const isAbout = (name: string): boolean =>
    FRAMEWORKS.names.validators.test(name) && !FRAMEWORKS.names.access.test(name);
  return names.some(isAbout);
}

const PLAIN_SCHEMA = /^(?:object|string|array|optional|files?|any|unknown)$/i;

/** Whether a schema says more than that some fields are text. One that is not written in place may. */
function narrows(schema: Term): boolean {
  if (schema.kind === "constant") return /^(?:number|integer|boolean)$/.test(`${schema.value}`);
  if (schema.kind === "call")
    return !PLAIN_SCHEMA.test(methodOf(schema) ?? "") || schema.given.some(({ term }) => narrows(term));
  if (schema.kind !== "object") return true;
  return (
    schema.spreads.length > 0 ||
    (schema.stores ?? []).some(({ name, term }) => /^(?:pattern|format|enum|const|\$ref)$/.test(name) || narrows(term))
  );
}

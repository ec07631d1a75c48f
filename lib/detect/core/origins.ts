/** Where a parameter's value comes from: outside input, the calls of its function, or whatever calls that back. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { Guards } from "./guards.ts";
import { type Entry, type Input, REQUEST } from "./inputs.ts";
import { argumentFor, type Handing } from "./links.ts";
import {
  ELEMENT,
  type Fn,
  methodOf,
  NONE,
  nameOf,
  positionalOf,
  receiverOf,
  type Term,
  type TermOf,
  textIn,
} from "./terms.ts";
import { BY_METHOD, plainName, stepping, type Trail } from "./trail.ts";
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

function fromCallback(walk: Walk, parameter: Parameter, { call, at }: Handing, given: Trail): undefined {
  const { resolver } = walk.program;
  const [method = "", receiver = NONE, [first = NONE]] = [methodOf(call), receiverOf(call), positionalOf(call)];
  const position = parameter.fn.parameters.indexOf(parameter);
  const trail = {
    ...given,
    facts: [...given.facts, call.facts],
    calls: [...given.calls, call],
    step: stepping(given, call.fn, call.line, "callback"),
  };
  const inside = (term: Term, name: string): void => walk.follow(term, { ...trail, path: [name, ...trail.path] });
  const isDirect = resolver.functions(call.given[at]?.term ?? NONE).includes(parameter.fn);
  const isIterator = resolver.paths(call.callee).some((path) => FRAMEWORKS.iterators.test(path));
  if (isDirect && position === 0 && isIterator && at > 0) inside(first, ELEMENT);
  else if (isDirect && position === 0 && at === 0 && FRAMEWORKS.iterating.has(method)) inside(receiver, ELEMENT);
  else if (isDirect && position === 0 && at === 0 && FRAMEWORKS.settling.has(method)) walk.follow(receiver, trail);
  else if (isDirect && position === 0 && /^(?:on|once|addListener)$/.test(method) && textIn(first) === "data")
    inside(receiver, `${BY_METHOD}data`);
  else if (isDirect && method === "action" && resolver.paths(call.callee).some((path) => path.startsWith("commander")))
    reachInput(walk, trail, { provenance: "command-line" }, parameter.fn, "command", nameOf(parameter));
  else walk.unknown("callback-value", `is what ${nameOf(call.callee)} passes to a callback`, trail);
}

function fromEntry(walk: Walk, parameter: Parameter, entry: Entry, input: Input, given: Trail): undefined {
  const { fn } = parameter;
  const isValidated =
    entry.earlier.length > 0 &&
    entry.earlier.every((terms) => terms.some((term) => validates(walk, term, input, given)));
  const trail = isValidated ? walk.constrained(given, "middleware", false) : given;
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
    FRAMEWORKS.names.validators.test(name) && !/auth|user|token|perm|session|login|role|guard|csrf/i.test(name);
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

/** A request, of which the trail's path says what is read. */
export function fromRequest(walk: Walk, trail: Trail, fn: Fn, kind: string, name: string, input = REQUEST): undefined {
  const { language } = fn.summary;
  const path = [...(input.as ?? []), ...trail.path];
  const way = path.join(".");
  const label = [name, ...trail.path.map(plainName)].join(".").replace(/^argument \d+\./, "");
  const isInput = FRAMEWORKS.requests[language].test(way) && (!input.within || path[0] === input.within);
  if (!isInput || (walk.rule.objectsFrom && trail.isObject && !walk.rule.objectsFrom.test(way))) {
    const isIdentity = FRAMEWORKS.requests.identity.test(way);
    if (isInput) return void walk.constrained(trail, "text", true);
    return walk.unknown(
      isIdentity ? "authenticated-context" : "unknown-field",
      `is ${label}, which other code sets`,
      trail,
      isIdentity ? "authenticated-context" : "unknown",
    );
  }
  const isUnsure = !trail.isDecoded && walk.family.unsureInputs?.test(`${language}:${way}`);
  const next = isUnsure ? walk.constrained(trail, "kind-of-input", false) : trail;
  if (next) reachInput(walk, next, input, fn, kind, label);
}

export function reachInput(
  walk: Walk,
  given: Trail,
  { provenance, limit }: Input,
  fn: Fn,
  kind: string,
  label: string,
): undefined {
  const { family, rule } = walk;
  const bits = (holds: (probe: (typeof family.probes)[number]) => boolean): number =>
    family.probes.reduce((all, probe, bit) => (holds(probe) ? all | (1 << bit) : all), 0);
  const narrow = limit === "segment" ? ~bits(({ text }) => text.includes("/")) : 0;
  const trail =
    limit && narrow !== -1
      ? walk.constrained({ ...given, isAltered: false }, "route", limit === "number", narrow)
      : given;
  if (!trail) return;
  const placed = trail.isObject ? -1 : bits(({ before }) => before?.test(trail.before) ?? true);
  const use = family.inputs[provenance];
  const at = ({ fn: { summary }, line }: Trail["checks"][number]): string => `${summary.file}:${line}`;
  const check = trail.checks.find((each) => each.kind === "unrecognised-check") ?? trail.checks[0];
  let doubt: Reason | undefined;
  if (!use)
    doubt = {
      code: "trusted-input",
      message: `${label} is ${provenance}, which this family does not take to be hostile`,
    };
  else if ((use === "built" || rule.onlyBuilt) && !trail.isBuilt)
    doubt = { code: "whole-input", message: `${label} is used whole, which may be what its sender is meant to decide` };
  else if (placed === 0)
    doubt = { code: "unknown-position", message: `where ${label} stands in the text is not known to be harmful` };
  else if ((trail.passing & placed) === 0 && check)
    doubt = {
      code: "unproven-check",
      message: `${label} passes a check that is not shown to be enough (${check.kind} at ${at(check)})`,
    };
  if (placed === 0) walk.notePosition();
  const { step } = trail;
  const first = { fn: step.fn, line: step.readAt ?? step.line, via: "input", next: step };
  walk.endings.push({
    kind: "input",
    provenance,
    label,
    entry: { kind, fn },
    doubt,
    step: first,
    checks: trail.checks,
  });
}

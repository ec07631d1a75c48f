/** Where the result of a call comes from: a function's returns, or what the facts say of a built-in or a library. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { avoids, compile, findsEach, takesAnything } from "./expressions.ts";
import { fixed, HOLE } from "./spelling.ts";
import {
  type Call,
  ELEMENT,
  type Fn,
  instanceOf,
  methodOf,
  NONE,
  namedOf,
  nameOf,
  positionalOf,
  receiverOf,
  type Term,
} from "./terms.ts";
import { BY_METHOD, type Frame, KEYED, KEYS, stepping, type Trail } from "./trail.ts";
import type { Walk } from "./walk.ts";

const MAX_FRAMES = 8;

export function fromCall(walk: Walk, call: Call, given: Trail): undefined {
  const { resolver, spelling } = walk.program;
  const trail = { ...given, calls: [...given.calls, call] };
  const meanings = resolver.meanings(call.callee);
  for (const callee of meanings) {
    const [own] = resolver.functions(callee);
    if (callee.kind === "class" || (own && call.isNew))
      walk.follow(instanceOf(callee), { ...trail, frame: own ? frameOf(own, call, trail) : trail.frame });
    else if (own) fromReturns(walk, own, trail, call);
  }
  const paths = resolver.paths(call.callee);
  if (
    paths.length === 0 &&
    meanings.length > 0 &&
    meanings.every((each) => each.kind === "function" || each.kind === "class")
  )
    return;
  const left = sanitised(walk, paths, {
    ...trail,
    step: call.fn === trail.step.fn ? trail.step : stepping(trail, call.fn, call.line, "call"),
  });
  const parts = spelling.partsOf(call);
  if (left && parts) walk.parts(parts, left);
  else if (left && !fromFunction(walk, call, paths, left) && !fromMethod(walk, call, left)) {
    const known = paths.find((path) => !path.startsWith("?"));
    walk.outside(known ? `${known}()` : `?${nameOf(call)}`, left);
  }
}

const frameOf = (fn: Fn, call: Call, { facts, frame }: Trail): Frame => ({ fn, call, facts, outer: frame });

/** Without a call, its parameters are whatever its callers give. */
function fromReturns(walk: Walk, fn: Fn, trail: Trail, call?: Call): undefined {
  let depth = 0;
  for (let frame = trail.frame; frame; frame = frame.outer) depth += frame.call === call ? MAX_FRAMES : 1;
  if (depth >= MAX_FRAMES || fn.routine.isGenerator)
    return walk.unknown("analysis-limit", `comes from ${fn.routine.name}, which is not followed further`, trail);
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

function sanitised(walk: Walk, paths: string[], trail: Trail): Trail | undefined {
  const fits = (rule: Walk["family"]["sanitisers"][number]): boolean =>
    paths.length > 0 &&
    paths.every((path) => rule.calls.test(path)) &&
    (!rule.member || (rule.member === trail.path[0] && !trail.isDecoded));
  const rule = walk.family.sanitisers.find(fits);
  if (!rule) return trail;
  const isMisplaced = rule.unlessBefore?.test(trail.before) || rule.unlessAfter?.test(trail.after);
  return walk.constrained(trail, paths[0] as string, !rule.isPartial && !isMisplaced);
}

/** The trail for text that the value is made from. */
const asText = (trail: Trail, isAltered: boolean): Trail => ({
  ...trail,
  path: [],
  isDeep: false,
  isAltered: trail.isAltered || isAltered,
});

function followText(walk: Walk, term: Term, trail: Trail): undefined {
  if (trail.isObject) walk.constrained(trail, "text", true);
  else walk.follow(term, trail);
}

function fromFunction(walk: Walk, call: Call, paths: string[], trail: Trail): boolean {
  const given = positionalOf(call);
  const [first = NONE, second] = given;
  const is = (pattern: RegExp): boolean => paths.some((path) => pattern.test(path));
  const [, ...deeper] = trail.path;
  if (is(FRAMEWORKS.harmless)) walk.constrained({ ...trail, isAltered: false }, nameOf(call.callee), true);
  else if (is(FRAMEWORKS.keeps) || is(FRAMEWORKS.wrappers)) for (const { term } of call.given) walk.follow(term, trail);
  else if (is(FRAMEWORKS.merges)) for (const term of given) walk.follow(term, trail);
  else if (is(FRAMEWORKS.keys)) walk.follow(first, { ...trail, path: [KEYS] });
  else if (is(FRAMEWORKS.values)) walk.follow(first, { ...trail, path: [ELEMENT, ...deeper] });
  else if (is(FRAMEWORKS.entries))
    for (const head of [KEYS, ELEMENT])
      walk.follow(first, { ...trail, path: [head, ...(head === KEYS ? [] : deeper.slice(1))] });
  else if (is(FRAMEWORKS.decodes)) walk.follow(first, { ...asText(trail, true), isDecoded: true });
  else if (is(FRAMEWORKS.converts)) {
    const isPlain = is(/^(?:String|str|.*\.(?:normalize|normpath|abspath|realpath\w*))$/);
    const isQuery = trail.path[0] === "searchParams";
    followText(walk, first, {
      ...asText(trail, !isPlain),
      isDeep: is(/stringify$|dumps$/),
      isDecoded: trail.isDecoded || isQuery,
    });
    // A base is no part of an address's query, and decides its host only if that has none.
    const base = second && is(/URL$/) && !isQuery && walk.constrained(asText(trail, true), "base-address", false);
    if (base) walk.follow(second, base);
  } else if (is(/^(?:Promise|bluebird|.*\.Promise)$/) && call.isNew) fromExecutor(walk, first, trail);
  else return false;
  return true;
}

function fromExecutor(walk: Walk, executor: Term, trail: Trail): undefined {
  const resolve = executor.kind === "function" ? executor.fn.parameters[0] : undefined;
  if (!resolve || resolve.passed || resolve.isKept)
    walk.unknown("unresolved-value", "is what other code resolves a promise with", trail);
  for (const call of resolve?.invoked ?? [])
    walk.follow(positionalOf(call)[0] ?? NONE, {
      ...trail,
      facts: [...trail.facts, call.facts],
      step: stepping(trail, call.fn, call.line, "promise"),
    });
}

function fromMethod(walk: Walk, call: Call, trail: Trail): boolean {
  const { resolver, spelling, expressions } = walk.program;
  const [method = "", receiver, given] = [methodOf(call), receiverOf(call), positionalOf(call)];
  const [first = NONE, second = NONE] = given;
  const isLibrary =
    receiver &&
    resolver.meanings(receiver).some((each) => each.kind === "outside" && !/^\?|\(\)|\.|^__/.test(each.path));
  const match = expressions.matchIn(call);
  if (match && !match.replacement) {
    const inner = asText(trail, true);
    const isNarrow = !trail.isAltered && avoids(match, walk.family.special) && trail.path[0] !== "input";
    const next = takesAnything(match) ? inner : walk.constrained(trail, "pattern", isNarrow);
    if (next) followText(walk, match.subject, asText(next, true));
    return true;
  }
  if (match || /^replace(?:All)?$/.test(method)) return fromReplacement(walk, call, trail);
  if (!receiver || isLibrary) return false;
  const callbacks = resolver.functions(first);
  const [head, ...deeper] = trail.path;
  if (FRAMEWORKS.same.has(method)) followText(walk, receiver, asText(trail, false));
  else if (method === "join" && call.fn.summary.language === "python")
    followText(walk, first, { ...asText(trail, false), path: [ELEMENT], before: trail.before + HOLE });
  else if (method === "join") {
    const items = receiver.kind === "object" && receiver.spreads.length === 0 ? (receiver.stores ?? []) : [];
    const separator: Term = { kind: "constant", value: first === NONE ? "," : spelling.of(first) };
    if (items.length > 0 && items.every(({ isInitial }) => isInitial))
      walk.parts(items.flatMap(({ term }) => [separator, term]).slice(1), trail);
    else followText(walk, receiver, { ...asText(trail, false), path: [ELEMENT], isBuilt: true });
    walk.follow(first, asText(trail, false));
  } else if (FRAMEWORKS.converting.has(method))
    followText(walk, receiver, asText(trail, !/^(?:encode|decode|resolve|absolute|as_posix)$/.test(method)));
  else if (FRAMEWORKS.keeping.has(method)) {
    const path = head !== undefined && /^\d+$/.test(head) ? [ELEMENT, ...deeper] : trail.path;
    const isFiltered =
      method === "filter" && callbacks.some(({ returns }) => returns.some(({ term }) => term.kind !== "parameter"));
    const next = isFiltered
      ? walk.constrained({ ...trail, path }, "filter", false)
      : { ...trail, path, isAltered: trail.isAltered || method === "slice" };
    for (const term of next ? [receiver, ...(method === "concat" ? given : [])] : []) walk.follow(term, next as Trail);
    if (method === "catch") for (const fn of callbacks) fromReturns(walk, fn, trail);
  } else if (FRAMEWORKS.finding.has(method) && callbacks.length > 0)
    walk.follow(receiver, { ...trail, path: [ELEMENT, ...trail.path] });
  else if ((method === "map" || method === "flatMap" || FRAMEWORKS.settling.has(method)) && callbacks.length > 0)
    for (const fn of [...callbacks, ...(method === "then" ? resolver.functions(second) : [])])
      fromReturns(walk, fn, method.endsWith("ap") ? { ...trail, path: deeper } : trail);
  else if (/^(?:values|items|keys)$/.test(method) && given.length === 0) {
    const isKey = method === "keys" || (method === "items" && deeper[0] !== "1");
    if (isKey) walk.follow(receiver, { ...trail, path: [KEYS] });
    if (method === "values" || deeper[0] !== "0")
      walk.follow(receiver, { ...trail, path: [ELEMENT, ...deeper.slice(method === "items" ? 1 : 0)] });
  } else if (FRAMEWORKS.readers.has(method)) {
    const key = fixed(spelling, given[0]);
    const isWhole = given.length === 0 && !/^(?:pop|shift)$/.test(method);
    const name =
      isWhole || key === undefined
        ? isWhole
          ? BY_METHOD + method
          : given.length > 0
            ? KEYED
            : ELEMENT
        : BY_METHOD + key;
    const isCopy = /^(?:dict|to_dict|read|getvalue)$/.test(method) && isWhole && receiver.kind !== "parameter";
    const isTyped = call.given.some(
      (each) => each.name === "type" && resolver.paths(each.term).some((path) => FRAMEWORKS.numberTypes.test(path)),
    );
    if (isTyped) walk.constrained(trail, "type", true);
    else
      walk.follow(receiver, {
        ...trail,
        path: isCopy ? trail.path : [name, ...trail.path],
        step: { ...trail.step, readAt: call.line },
      });
    const fallback = call.fn.summary.language === "python" ? (given[1] ?? namedOf(call, "default")) : undefined;
    if (fallback) walk.follow(fallback, trail);
  } else return false;
  return true;
}

/** A replacement leaves the probes that are still dangerous after it. One that removes every special character is a guard. */
function fromReplacement(walk: Walk, call: Call, trail: Trail): boolean {
  const { family, program } = walk;
  const match = program.expressions.matchIn(call);
  const [first, second = NONE] = positionalOf(call);
  const [subject = NONE, replacement = second] = [match?.subject ?? receiverOf(call), match?.replacement];
  const [part, text] = [fixed(program.spelling, first), fixed(program.spelling, replacement)];
  const isAll = methodOf(call) === "replaceAll" || call.fn.summary.language === "python";
  const pattern = match
    ? compile(match)
    : part === undefined
      ? undefined
      : new RegExp(RegExp.escape(part), isAll ? "g" : "");
  const isPlain = text !== undefined && ![...text].some((each) => family.special.includes(each));
  const isSound = match !== undefined && isPlain && match.flags.includes("g") && findsEach(match, family.special);
  const failing = family.probes.reduce((bits, probe, bit) => {
    const after = pattern && probe.text.replace(pattern, text ?? "");
    const survives =
      after === probe.text ||
      (after !== undefined && text !== undefined && !text.includes("\\") && family.dangerous?.test(after));
    return survives ? bits : bits | (1 << bit);
  }, 0);
  const next = failing === 0 && !isSound ? trail : walk.constrained(trail, "replacement", isSound, ~failing);
  if (next) followText(walk, subject, asText(next, true));
  const isFunction = replacement.kind === "function";
  if (isFunction) fromReturns(walk, replacement.fn, asText(trail, true));
  else if (text === undefined)
    followText(walk, replacement, {
      ...asText(trail, false),
      before: trail.before + (program.spelling.of(subject).split(part ?? HOLE)[0] ?? ""),
      isBuilt: true,
    });
  return true;
}

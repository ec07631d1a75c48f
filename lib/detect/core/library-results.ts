/** What the functions of the platform and of libraries give, by the lists in frameworks.json. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { fromMapping } from "./method-results.ts";
import { asText, followText, fromReturns } from "./returns.ts";
import { HOLE } from "./spelling.ts";
import { type Call, ELEMENT, NONE, nameOf, optionsOf, positionalOf, type Term, textIn } from "./terms.ts";
import { BY_METHOD, KEYED, KEYS, stepping, type Trail } from "./trail.ts";
import type { Walk } from "./walk.ts";

/** False for a function of which nothing is known. */
export function fromLibrary(walk: Walk, call: Call, paths: string[], trail: Trail): boolean {
  const given = positionalOf(call);
  const [first = NONE, second = NONE] = given;
  const is = (pattern: RegExp): boolean => paths.some((path) => pattern.test(path));
  const inside = (...path: string[]): undefined => walk.follow(first, { ...trail, path });
  const [, ...deeper] = trail.path;
  if (is(FRAMEWORKS.harmless) && paths.every((path) => FRAMEWORKS.harmless.test(path)))
    walk.constrained({ ...trail, isAltered: false }, nameOf(call.callee), true);
  else if (is(FRAMEWORKS.keeps) || is(FRAMEWORKS.wrappers)) for (const { term } of call.given) walk.follow(term, trail);
  else if (is(FRAMEWORKS.merges)) for (const term of given) walk.follow(term, trail);
  else if (is(FRAMEWORKS.keys)) inside(KEYS);
  else if (is(FRAMEWORKS.values)) inside(ELEMENT, ...deeper);
  else if (is(FRAMEWORKS.entries)) {
    inside(KEYS);
    inside(ELEMENT, ...deeper.slice(1));
  } else if (paths.includes("enumerate")) {
    if (deeper[0] === "0") walk.follow(NONE, trail);
    else inside(ELEMENT, ...deeper.slice(1));
  } else if (paths.includes("map") && given.length === 2) fromMapping(walk, call, second, first, trail);
  else if (is(FRAMEWORKS.mappers) && second.kind !== "constant") fromMapping(walk, call, first, second, trail);
  else if (is(FRAMEWORKS.getters)) {
    inside(...(textIn(second)?.split(".") ?? [KEYED]), ...trail.path);
    walk.follow(given[2] ?? NONE, trail);
  } else if (is(FRAMEWORKS.bodyReaders)) inside(`${BY_METHOD}body`, ...trail.path);
  else if (is(FRAMEWORKS.addressReaders)) walk.follow(first, { ...parsed(trail, false), path: ["url"] });
  else if (is(FRAMEWORKS.decodes)) walk.follow(first, parsed(trail, is(FRAMEWORKS.queries)));
  else if (is(FRAMEWORKS.converts)) fromConversion(walk, given, is, trail);
  else if (is(FRAMEWORKS.resolvers)) fromAddress(walk, second, first, asText(trail, true));
  else if (is(FRAMEWORKS.spellers)) walk.follow(first, { ...asText(trail, true), path: [ELEMENT] });
  else if (is(FRAMEWORKS.promises) && call.isNew) fromExecutor(walk, first, trail);
  else if (optionsOf(call.callee).some((each) => FRAMEWORKS.coroutines.test(nameOf(each)))) {
    for (const fn of walk.program.resolver.functions(given.at(-1) ?? NONE)) fromReturns(walk, fn, trail);
    return false;
  } else {
    if (is(FRAMEWORKS.templates)) fromTemplate(walk, call, trail);
    return false;
  }
  return true;
}

const readsQuery = ({ path }: Trail): boolean => path[0] === "query" || path[0] === "searchParams";

const readsPart = ({ path: [name] }: Trail): boolean => name !== undefined && !FRAMEWORKS.names.hosts.test(name);

const parsed = (trail: Trail, isQuery: boolean): Trail => ({
  ...asText(trail, true),
  isCut: trail.isCut || isQuery || readsPart(trail),
  isDecoded: true,
  isExcerpt: trail.isExcerpt || isQuery || readsQuery(trail),
});

function fromConversion(walk: Walk, given: Term[], is: (pattern: RegExp) => boolean, trail: Trail): undefined {
  const [first = NONE, second] = given;
  const inner = readsQuery(trail)
    ? parsed(trail, true)
    : {
        ...asText(trail, !is(FRAMEWORKS.lossless)),
        isDeep: is(FRAMEWORKS.serialisers),
        isCut: trail.isCut || readsPart(trail),
      };
  // A base is no part of an address's query.
  if (second && is(FRAMEWORKS.addresses) && !readsQuery(trail)) fromAddress(walk, first, second, inner);
  else for (const term of is(FRAMEWORKS.convertsAll) ? given : [first]) followText(walk, term, inner);
}

/** A base decides an address's host only if that has none. */
function fromAddress(walk: Walk, address: Term, base: Term, trail: Trail): undefined {
  followText(walk, address, trail);
  const next = walk.constrained(trail, "base-address", false);
  if (next) walk.follow(base, next);
}

/** A template puts its values somewhere in text that is not followed. */
function fromTemplate(walk: Walk, { given }: Call, trail: Trail): undefined {
  const inner = { ...asText(trail, true), before: trail.before + HOLE, after: HOLE + trail.after, isBuilt: true };
  for (const { term, name } of given) followText(walk, term, { ...inner, path: name ? [] : [ELEMENT] });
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

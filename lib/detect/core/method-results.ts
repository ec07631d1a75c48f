/** What the methods of text, lists, mappings and promises give. They are known by name, whatever their receiver. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { avoids, type Match, takesAnything } from "./expressions.ts";
import { probesWhere } from "./family.ts";
import { fromReplacement, replacementIn } from "./replacements.ts";
import { asPiece, asText, followText, fromReturns } from "./returns.ts";
import { fixed, HOLE } from "./spelling.ts";
import {
  type Call,
  ELEMENT,
  type Fn,
  isIndex,
  methodOf,
  NONE,
  namedOf,
  positionalOf,
  receiverOf,
  type Term,
  textIn,
} from "./terms.ts";
import { BY_METHOD, KEYED, KEYS, type Trail } from "./trail.ts";
import type { Walk } from "./walk.ts";

/** A call of a method, taken apart. */
interface Use {
  call: Call;
  method: string;
  receiver: Term;
  given: Term[];
}

const isPython = ({ fn }: Call): boolean => fn.summary.language === "python";

/** False for a method of which nothing is known. */
export function fromMethod(walk: Walk, call: Call, trail: Trail): boolean {
  const { resolver, expressions } = walk.program;
  const match = expressions.matchIn(call);
  const replacement = replacementIn(walk.program, call, match);
  if (replacement) fromReplacement(walk, replacement, trail);
  else if (match) fromMatch(walk, match, trail);
  if (replacement || match) return true;

  const receiver = receiverOf(call);
  const isModule = (path: string): boolean => !/^\?|\(\)|\.|^__/.test(path);
  if (!receiver || resolver.paths(receiver).some(isModule)) return false;
  const use = { call, method: methodOf(call) ?? "", receiver, given: positionalOf(call) };
  return fromText(walk, use, trail) || fromList(walk, use, trail) || fromMapLike(walk, use, trail);
}

function fromMatch(walk: Walk, match: Match, trail: Trail): undefined {
  const isNarrow =
    !trail.isAltered && avoids(match, walk.family.special) && !/^(?:input|string)$/.test(trail.path[0] ?? "");
  const next = takesAnything(match) ? trail : walk.constrained(trail, "pattern", isNarrow);
  if (next) followText(walk, match.subject, { ...asPiece(next), isExcerpt: true });
}

function fromText(walk: Walk, use: Use, trail: Trail): boolean {
  const { call, method, receiver, given } = use;
  const [first = NONE] = given;
  if (method === "toString" && FRAMEWORKS.encodings.has(textIn(first) ?? "")) {
    const next = walk.constrained(trail, "encoding", false);
    if (next) followText(walk, receiver, asText(next, true));
  } else if (FRAMEWORKS.same.has(method))
    followText(walk, receiver, given.length > 0 ? asPiece(trail) : asText(trail, false));
  else if (method === "join" && isPython(call))
    followText(walk, first, { ...asText(trail, false), path: [ELEMENT], before: trail.before + HOLE });
  else if (method === "join") fromJoin(walk, receiver, first, trail);
  else if (/^r?split$/.test(method)) fromSplit(walk, use, trail);
  else if (FRAMEWORKS.converting.has(method)) {
    followText(walk, receiver, FRAMEWORKS.losslessMethods.has(method) ? asText(trail, false) : asPiece(trail));
    if (FRAMEWORKS.padding.has(method)) followText(walk, given.at(-1) ?? NONE, asPiece(trail));
  } else return false;
  return true;
}

function fromJoin(walk: Walk, list: Term, separator: Term, trail: Trail): undefined {
  const items = list.kind === "object" && list.spreads.length === 0 ? (list.stores ?? []) : [];
  const between = { kind: "constant" as const, value: separator === NONE ? "," : walk.program.spelling.of(separator) };
  const isInOrder =
    items[0]?.isInitial && !list.isReordered && !walk.program.writers.isChangedAsAnother(list, ELEMENT, trail.calls);
  const start = isInOrder && !items.some(({ key }) => key) ? textIn(items[0]?.term) : undefined;
  const before = start === undefined ? trail.before : `${trail.before}${start}${between.value}${HOLE}${between.value}`;
  if (isInOrder && items.every(({ isInitial }) => isInitial))
    walk.parts(items.flatMap(({ term }) => [between, term]).slice(1), trail);
  else followText(walk, list, { ...asText(trail, false), path: [ELEMENT], isBuilt: true, before });
  walk.follow(separator, asText(trail, false));
}

/** One piece does not hold the separator. All of them may be joined again. */
function fromSplit(walk: Walk, { call, receiver, given }: Use, trail: Trail): undefined {
  const separator = textIn(given[0]);
  const taker = trail.calls.at(-2);
  const isTaken = taker !== undefined && receiverOf(taker) === call && /^(?:pop|shift|at)$/.test(methodOf(taker) ?? "");
  const isOnePiece = given.length === 1 && !trail.isDecoded && (isTaken || isIndex(trail.path[0]));
  const failing = separator && isOnePiece ? probesWhere(walk.family, ({ text }) => text.includes(separator)) : 0;
  const next = failing === 0 ? trail : walk.constrained(trail, "split", false, ~failing);
  if (next) followText(walk, receiver, asPiece(next));
}

function fromList(walk: Walk, use: Use, trail: Trail): boolean {
  const { resolver } = walk.program;
  const { call, method, receiver, given } = use;
  const [first = NONE, second = NONE] = given;
  const callbacks = resolver.functions(first);
  if (FRAMEWORKS.keeping.has(method)) fromKept(walk, use, callbacks, trail);
  else if (FRAMEWORKS.finding.has(method) && (callbacks.length > 0 || isNeutral(walk, first)))
    walk.follow(receiver, { ...trail, path: [ELEMENT, ...trail.path] });
  else if (method === "map" || method === "flatMap") fromMapping(walk, call, receiver, first, trail);
  else if (callbacks.length === 0) return false;
  else if (method === "reduce") {
    for (const fn of callbacks) fromReturns(walk, fn, trail);
    if (given.length > 1) walk.follow(second, trail);
    else walk.follow(receiver, { ...trail, path: [ELEMENT, ...trail.path] });
  } else if (FRAMEWORKS.settling.has(method))
    for (const fn of [...callbacks, ...(method === "then" ? resolver.functions(second) : [])])
      fromReturns(walk, fn, trail);
  else return false;
  return true;
}

/** The list of what a function gives for each element of another. */
export function fromMapping(walk: Walk, call: Call, list: Term, mapper: Term, trail: Trail): undefined {
  const inner = { ...trail, path: trail.path.slice(1) };
  const { resolver } = walk.program;
  const own = resolver.functions(mapper);
  if (own.length > 0 && !isPython(call) && resolver.paths(mapper).length === 0) {
    for (const fn of own) fromReturns(walk, fn, inner);
    return;
  }
  const element: Term = { kind: "member", object: list, name: ELEMENT };
  const { fn, line, facts } = call;
  walk.follow({ kind: "call", callee: mapper, given: [{ term: element }], isNew: false, fn, line, facts }, inner);
}

const isNeutral = ({ program }: Walk, callee: Term): boolean =>
  program.resolver.paths(callee).some((path) => FRAMEWORKS.neutral.test(path));

/** Whether a filter asks no more than that an element is there. */
function keepsAnyText(walk: Walk, { returns }: Fn): boolean {
  const isPresence = (term: Term): boolean =>
    term.kind === "call"
      ? isNeutral(walk, term.callee)
      : term.kind === "operator" && /^(?:!|typeof|!==?)$/.test(term.name)
        ? term.operands.every(isPresence)
        : term.kind === "parameter" || (term.kind === "constant" && !term.value);
  return returns.every(({ term }) => isPresence(term));
}

function fromKept(walk: Walk, { method, receiver, given }: Use, callbacks: Fn[], trail: Trail): undefined {
  const [head, ...deeper] = trail.path;
  const path = isIndex(head) ? [ELEMENT, ...deeper] : trail.path;
  const next =
    method === "filter" && !callbacks.every((fn) => keepsAnyText(walk, fn))
      ? walk.constrained({ ...trail, path }, "filter", false)
      : { ...trail, path, ...(method === "slice" && { isAltered: true, isCut: true }) };
  if (!next) return;
  walk.follow(receiver, next);
  for (const term of method === "concat" ? given : []) {
    walk.follow(term, next);
    // What is no list is added as an element.
    if (path[0] === ELEMENT && term.kind !== "object") walk.follow(term, { ...next, path: deeper });
  }
  if (method === "catch") for (const fn of callbacks) fromReturns(walk, fn, trail);
}

function fromMapLike(walk: Walk, use: Use, trail: Trail): boolean {
  const { method, receiver, given } = use;
  const [, ...deeper] = trail.path;
  if (/^(?:values|items|iteritems|entries|keys)$/.test(method) && given.length === 0) {
    const isPair = method !== "keys" && method !== "values";
    if (method === "keys" || (isPair && deeper[0] !== "1")) walk.follow(receiver, { ...trail, path: [KEYS] });
    if (method === "values" || (isPair && deeper[0] !== "0"))
      walk.follow(receiver, { ...trail, path: [ELEMENT, ...deeper.slice(isPair ? 1 : 0)] });
  } else if (FRAMEWORKS.readers.has(method)) fromReader(walk, use, trail);
  else return false;
  return true;
}

/** A method that gives a part of its receiver, as `args.get("name")` and `request.json()` do. */
function fromReader(walk: Walk, use: Use, trail: Trail): undefined {
  const { call, method, receiver, given } = use;
  const { resolver } = walk.program;
  const type = namedOf(call, "type");
  const isCopy = /^(?:dict|to_dict|read|getvalue)$/.test(method) && given.length === 0 && receiver.kind !== "parameter";
  const path = isCopy ? trail.path : [nameReadBy(walk, use), ...trail.path];
  if (type && resolver.paths(type).some((each) => FRAMEWORKS.numberTypes.test(each)))
    walk.constrained(trail, "type", true);
  else walk.follow(receiver, { ...trail, path, step: { ...trail.step, readAt: call.line } });
  const fallback = isPython(call) ? (given[1] ?? namedOf(call, "default")) : undefined;
  if (fallback) walk.follow(fallback, trail);
}

function nameReadBy({ program }: Walk, { method, given }: Use): string {
  if (given.length === 0) return /^(?:pop|shift)$/.test(method) ? ELEMENT : BY_METHOD + method;
  const key = fixed(program.spelling, given[0]);
  return key === undefined ? KEYED : BY_METHOD + key;
}

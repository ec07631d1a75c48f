/** What one call says of a value, by its result or by having returned. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { avoids, findsEach, isAnchored, isWhole, listsWords, type Match, takesAnything } from "./expressions.ts";
import type { Family } from "./family.ts";
import type { Guards, Setting } from "./guards.ts";
import { inHelpers } from "./helpers.ts";
import { fixed } from "./spelling.ts";
import {
  type Call,
  ELEMENT,
  methodOf,
  NONE,
  nameOf,
  optionsOf,
  positionalOf,
  receiverOf,
  STRICT_NULL,
  type Term,
} from "./terms.ts";
import { type At, doubt, OPEN, safe, type Verdict } from "./verdict.ts";

const PREDICATE = /^(?:test|includes|has|hasOwn\w*|[sS]tarts[wW]ith|is\w+)$/;

/** For a call that has not thrown. */
export function judgeReturn(guards: Guards, call: Call, at: At): Verdict {
  const { resolver } = guards.setting.program;
  const own = inHelpers(guards, call, "returned", at);
  if (own) return own;
  const [first = NONE] = positionalOf(call);
  const paths = resolver.paths(call.callee);
  if (isDeclared(guards, call, at, true)) return safe(lastName(call), at);
  if (paths.some((path) => FRAMEWORKS.assertions.test(path))) return guards.holds(first, true, at);
  if (first.kind === "operator" && first.name === "typeof") return OPEN;
  const [element] =
    first.kind === "function" && FRAMEWORKS.iterating.has(methodOf(call) ?? "") ? first.fn.parameters : [];
  const checksEach = element && guards.within(element, []).judge(element.fn.left) !== OPEN;
  return checksEach || FRAMEWORKS.names.assertions.test(nameOf(call.callee)) ? doubt(at) : OPEN;
}

/** For a call whose result is tested. */
export function judgeCall(guards: Guards, call: Call, isTrue: boolean, at: At): Verdict {
  const { setting, isIt } = guards;
  const { program, wantsObject } = setting;
  const [method = "", receiver = NONE] = [methodOf(call), receiverOf(call)];
  const [first = NONE, second = NONE] = positionalOf(call);
  if (!guards.isAbout(call) && first !== guards.exact) return OPEN;
  const paths = program.resolver.paths(call.callee);
  if (paths.includes("isinstance") && isIt(first) && isTrue)
    return program.resolver.paths(second).some((path) => FRAMEWORKS.numberTypes.test(path)) ? safe("type", at) : OPEN;
  if (/^(?:some|every)$/.test(method) || paths.some((path) => /^(?:any|all)$/.test(path))) return doubt(at);
  if (!guards.isAbout(call)) return OPEN;
  const own = inHelpers(guards, call, isTrue, at);
  if (own) return own;
  if (guards.isConversion(call)) return OPEN;
  if (isTrue && isDeclared(guards, call, at, false)) return safe(lastName(call), at);
  const isNumber = paths.some((path) => FRAMEWORKS.numberTests.test(path)) && isIt(first);
  if (isNumber || (FRAMEWORKS.characterTests.has(method) && isIt(receiver)))
    return isTrue ? safe("characters", at) : OPEN;
  if (/^(?:includes|has|hasOwnProperty)$/.test(method) && guards.decides(first))
    return among(setting, receiver, isTrue, at);
  if (paths.includes("Object.hasOwn") && guards.decides(second)) return among(setting, first, isTrue, at);
  const match = program.expressions.matchIn(call);
  const isIndex = method === "search" && call.fn.summary.language !== "python";
  const matched =
    match && isIt(match.subject) && !wantsObject && !isIndex ? judgeMatch(setting, match, isTrue, at) : undefined;
  const started = /^starts[wW]ith$/.test(method) && isTrue && isIt(receiver) ? startsWith(guards, call, at) : undefined;
  if (!isTrue && FRAMEWORKS.names.lookups.test(method) && !match) return OPEN;
  const isCheck = guards.isAboutIt(call) || match || FRAMEWORKS.names.validators.test(nameOf(call.callee));
  return matched ?? started ?? guards.probed(call, isTrue, at) ?? (isCheck ? doubt(at) : OPEN);
}

/** For a result of which only a part is tested. */
export function judgePart(guards: Guards, call: Call, at: At): Verdict {
  const isCheck = (): boolean => guards.isAboutIt(call) || FRAMEWORKS.names.validators.test(nameOf(call.callee));
  return inHelpers(guards, call, "examined", at) ?? (isCheck() ? doubt(at) : OPEN);
}

const lastName = ({ callee }: Call): string => nameOf(callee).replace(/.*\./, "");

/** As it was received, and not as a call has resolved it. */
const isRaw = ({ kind }: Term): boolean => kind === "member" || kind === "parameter";

function judgeMatch({ family }: Setting, match: Match, isTrue: boolean, at: At): Verdict | undefined {
  const isSound = isTrue ? isWhole(match) && avoids(match, family.special) : findsEach(match, family.special);
  if (isSound && !/[gy]/.test(match.flags)) return safe(isTrue && listsWords(match) ? "allow-list" : "pattern", at);
  const isLoose = takesAnything(match) && (family.anywhere || !match.source.startsWith("^"));
  const isPrefix = family.anywhere && isRaw(match.subject) && !/\$|\(\?[!=]/.test(match.source);
  return isTrue && (isLoose || isPrefix || !isAnchored(match)) ? OPEN : undefined;
}

/** A fixed start is no obstacle where harm may stand anywhere, and a guard where nothing after it can do any. */
export function startsWith({ setting }: Guards, call: Call, at: At): Verdict | undefined {
  const { program, family, before } = setting;
  const [first = NONE, second] = positionalOf(call);
  const start = second ? undefined : fixed(program.spelling, first);
  if (start !== undefined && family.safeAfter?.test(before + start)) return safe("prefix", at);
  return family.anywhere && first.kind === "constant" && receiverOf(call)?.kind === "member" ? OPEN : undefined;
}

/** Whether it is one of the family's own guards, on this very value. */
function isDeclared(guards: Guards, call: Call, at: At, throws: boolean): boolean {
  const { program, family, sourceOf } = guards.setting;
  const calls = ({ callee }: Call, pattern: RegExp): boolean =>
    program.resolver.paths(callee).some((path) => pattern.test(path));
  const fits = ({ argument, madeBy, against, when }: Family["guards"][number]): boolean => {
    const isMade = (term: Term): boolean =>
      !madeBy || optionsOf(term).every((each) => each.kind === "call" && calls(each, madeBy));
    const isOnIt = program
      .select(call, argument)
      .some(({ term }) => term === guards.exact && isMade(guards.given ?? term));
    if (!isOnIt || (when && !program.meets(call, when))) return false;
    return !against || !program.select(call, against).some(({ term }) => sourceOf(term, at) === "input");
  };
  return family.guards.some((rule) => (rule.throws ?? false) === throws && calls(call, rule.calls) && fits(rule));
}

export function among(setting: Setting, collection: Term, isMember: boolean, at: At): Verdict {
  if (!isMember) return OPEN;
  const { resolver, writers } = setting.program;
  const isUnchanged = (term: Term): boolean =>
    !writers.isChangedAsAnother(term, ELEMENT, term.passed?.filter(({ line }) => line === at.line) ?? []);
  let made = resolver.origin(collection);
  const isWrapper = (path: string): boolean => /^(?:Set|set|frozenset|Object\.(?:keys|freeze))$/.test(path);
  if (made.kind === "call" && resolver.paths(made.callee).some(isWrapper))
    made = made.stores || !isUnchanged(made) ? NONE : resolver.origin(positionalOf(made)[0] ?? NONE);
  const { isList = false, spreads = [NONE], stores = [] } = made.kind === "object" ? made : {};
  const isConstant = stores.every(
    ({ isInitial, key, term }) => isInitial && !key && (!isList || isFixed(setting, term)),
  );
  return spreads.length === 0 && isConstant && isUnchanged(made) ? safe("allow-list", at) : doubt(at);
}

const isFixed = ({ program }: Setting, term: Term): boolean => program.resolver.origin(term).kind === "constant";

/** Whether a constant is the only true, or the only false, value that a term can have under a comparison. */
export function isOnly(setting: Setting, term: Term, constant: Term, comparison: string, depth = 0): boolean {
  if (constant.kind !== "constant" || depth > 3) return false;
  const { resolver, expressions } = setting.program;
  const isTruth = typeof constant.value === "boolean";
  return optionsOf(term).every((each) => {
    if (each.kind === "constant") return isTruth ? typeof each.value === "boolean" : Boolean(each.value);
    if (each.kind !== "call") return isTruth && each.kind === "operator";
    const results = resolver.functions(each.callee).flatMap(({ returns }) => returns);
    if (results.length > 0)
      return results.every((result) => isOnly(setting, result.term, constant, comparison, depth + 1));
    if (PREDICATE.test(methodOf(each) ?? "")) return isTruth;
    const meansNull = constant === STRICT_NULL || (!isTruth && comparison !== "===" && comparison !== "!==");
    return meansNull && expressions.matchIn(each) !== undefined;
  });
}

/** A replacement leaves the probes that are still dangerous after it. One that removes every special character is a guard. */
import { compile, findsEach, type Match } from "./expressions.ts";
import { probesWhere } from "./family.ts";
import type { Program } from "./program.ts";
import { asPiece, asText, followText, fromReturns } from "./returns.ts";
import { fixed, HOLE } from "./spelling.ts";
import { type Call, methodOf, NONE, positionalOf, receiverOf, type Term } from "./terms.ts";
import type { Trail } from "./trail.ts";
import type { Walk } from "./walk.ts";

interface Replacement {
  subject: Term;
  by: Term;
  /** What is replaced: a regular expression, or fixed text. With neither it is not known. */
  match?: Match | undefined;
  part?: string | undefined;
  isAll?: boolean;
}

/** `split(a).join(b)` is one too. */
export function replacementIn(
  { spelling, resolver }: Program,
  call: Call,
  match: Match | undefined,
): Replacement | undefined {
  if (match) return match.replacement && { subject: match.subject, by: match.replacement, match };
  const [method, receiver = NONE, [first, second = NONE]] = [methodOf(call), receiverOf(call), positionalOf(call)];
  if (method === "replace" || method === "replaceAll") {
    const isAll = method === "replaceAll" || call.fn.summary.language === "python";
    // A setting, or a pattern that is made without flags, takes out one place at most.
    const made = resolver.origin(first ?? NONE);
    const isSetting = resolver.meanings(made).some((each) => each.kind === "outside" && each.root);
    const isOnce =
      !isAll && (isSetting || made.kind === "text" || (made.kind === "call" && made.isNew && !made.given[1]));
    return { subject: receiver, by: second, part: fixed(spelling, first) ?? (isOnce ? HOLE : undefined), isAll };
  }
  const isRejoined = method === "join" && receiver.kind === "call" && methodOf(receiver) === "split";
  if (!isRejoined || receiver.stores || receiver.given.length !== 1 || !first) return undefined;
  const part = fixed(spelling, positionalOf(receiver)[0]);
  return part ? { subject: receiverOf(receiver) ?? NONE, by: first, part, isAll: true } : undefined;
}

function patternOf({ match, part, isAll }: Replacement): RegExp | undefined {
  if (match) return compile(match);
  return part === undefined ? undefined : new RegExp(RegExp.escape(part), isAll ? "g" : "");
}

export function fromReplacement(walk: Walk, replacement: Replacement, trail: Trail): undefined {
  const { family, program } = walk;
  const { subject, by, match, part } = replacement;
  const [pattern, text] = [patternOf(replacement), fixed(program.spelling, by)];
  const isPlain = text !== undefined && ![...text].some((each) => family.special.includes(each));
  const isSound =
    match !== undefined && isPlain && /^[^y]*g[^y]*$/.test(match.flags) && findsEach(match, family.special);
  const survives = (probe: string): boolean => {
    const after = pattern && probe.replace(pattern, text ?? "");
    if (after === probe) return true;
    return after !== undefined && text !== undefined && !text.includes("\\") && family.dangerous?.test(after) === true;
  };
  const failing = probesWhere(family, (probe) => !survives(probe.text));
  const next = failing === 0 && !isSound ? trail : walk.constrained(trail, "replacement", isSound, ~failing);
  if (next) followText(walk, subject, asPiece(next));
  if (by.kind === "function") fromReturns(walk, by.fn, asText(trail, true));
  else if (text === undefined) {
    const before = trail.before + (program.spelling.of(subject).split(part ?? HOLE)[0] ?? "");
    followText(walk, by, { ...asText(trail, false), before, isBuilt: true });
  }
}

/** Runs a test on one concrete text, where it is made of constants and the plainest operations on text. */
import { compile } from "./expressions.ts";
import type { Program } from "./program.ts";
import { fixed } from "./spelling.ts";
import { type Call, methodOf, NONE, positionalOf, receiverOf, type Term } from "./terms.ts";

type Value = string | number | boolean | null;
type Method = (text: string, first: Value, second: Value) => Value | undefined;

const onText =
  (run: (text: string, part: string) => Value): Method =>
  (text, part, more) =>
    typeof part === "string" && more === null ? run(text, part) : undefined;

const cut: Method = (text, from, to) =>
  typeof from === "number" && (to === null || from === 0)
    ? text.slice(from, typeof to === "number" ? to : undefined)
    : undefined;

const METHODS = new Map<string, Method>(
  Object.entries({
    "includes contains": onText((text, part) => text.includes(part)),
    "indexOf find": onText((text, part) => text.indexOf(part)),
    "lastIndexOf rfind": onText((text, part) => text.lastIndexOf(part)),
    "startsWith startswith": onText((text, part) => text.startsWith(part)),
    "endsWith endswith": onText((text, part) => text.endsWith(part)),
    "slice substr substring": cut,
    charAt: (text: string, at: Value) => (typeof at === "number" ? text.charAt(at) : undefined),
  }).flatMap(([names, run]) => names.split(" ").map((name) => [name, run] as const)),
);

const OPERATORS = new Map<string, (left: Value, right: Value) => Value>(
  Object.entries({
    "=== == is": (left: Value, right: Value) => left === right,
    "!== !=": (left: Value, right: Value) => left !== right,
    "<": (left: Value, right: Value) => Number(left) < Number(right),
    "<=": (left: Value, right: Value) => Number(left) <= Number(right),
    ">": (left: Value, right: Value) => Number(left) > Number(right),
    ">=": (left: Value, right: Value) => Number(left) >= Number(right),
    "!": (left: Value) => !left,
    "~": (left: Value) => ~Number(left),
    "- unary-": (left: Value, right: Value) => (right === null ? -Number(left) : Number(left) - Number(right)),
    in: (left: Value, right: Value) => `${right}`.includes(`${left}`),
  }).flatMap(([names, run]) => names.split(" ").map((name) => [name, run] as const)),
);

/** Undefined when the test holds anything else. */
export function probe(
  program: Program,
  test: Term,
  isSubject: (term: Term) => boolean,
  text: string | number,
): Value | undefined {
  const run = (term: Term): Value | undefined => {
    if (isSubject(term)) return text;
    if (term.kind === "constant") return term.value;
    if (term.kind === "call") return call(term);
    if (term.kind === "member" && term.name === "0" && isSubject(term.object)) return `${text}`[0];
    if (term.kind === "member" && term.name === "length" && isSubject(term.object)) return `${text}`.length;
    if (term.kind !== "operator") return fixed(program.spelling, term);
    const [left, right] = [run(term.operands[0] ?? NONE), run(term.operands[1] ?? NONE)];
    if (left === undefined || right === undefined) return undefined;
    return term.name === "not in" ? !OPERATORS.get("in")?.(left, right) : OPERATORS.get(term.name)?.(left, right);
  };
  const call = (term: Call): Value | undefined => {
    const match = program.expressions.matchIn(term);
    const subject = run(match?.subject ?? receiverOf(term) ?? NONE);
    if (typeof subject !== "string" || match?.replacement) return undefined;
    const isIndex = methodOf(term) === "search" && term.fn.summary.language === "javascript";
    const expression = match && compile(match);
    if (match) return expression && (isIndex ? subject.search(expression) : expression.test(subject));
    const [first = null, second = null] = positionalOf(term).map((each) => run(each) ?? Number.NaN);
    return Number.isNaN(first) || Number.isNaN(second)
      ? undefined
      : METHODS.get(methodOf(term) ?? "")?.(subject, first, second);
  };
  return run(test);
}

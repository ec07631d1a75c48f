/** What is known of a value as text. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import type { Resolver } from "./resolver.ts";
import { type Call, methodOf, positionalOf, receiverOf, type Term, textIn } from "./terms.ts";

/** Stands for text that is not known. */
export const HOLE = "\0";

const MAX_DEPTH = 6;
const PLACEHOLDER = /%(?:\([^)]*\))?[-#+ \d.]*[a-zA-Z]|\{[^{}]*\}/;

export class Spelling {
  private readonly known = new Map<Term, string>();

  constructor(private readonly resolver: Resolver) {}

  /** Of several texts that it may be, this gives what they start and end with alike. */
  of(term: Term, depth = 0): string {
    if (term.kind === "constant") return `${term.value ?? ""}`;
    if (depth > MAX_DEPTH) return HOLE;
    const known = this.known.get(term);
    if (known !== undefined) return known;
    this.known.set(term, HOLE);
    const parts = this.partsOf(term);
    const options = parts
      ? []
      : term.kind === "choice"
        ? term.options.map((each) => each.term)
        : this.resolver.meanings(term);
    const spelt = options.map((each) => (each.kind === "outside" ? separatorAt(each.path) : this.of(each, depth + 1)));
    const text =
      parts?.map((part) => this.of(part, depth + 1)).join("") ?? (spelt.length > 0 ? spelt.reduce(alike) : HOLE);
    this.known.set(term, text);
    return text;
  }

  /** The parts, in order, of text that is built by joining or formatting. */
  partsOf(term: Term): Term[] | undefined {
    if (term.kind === "text") return term.parts;
    if (term.kind === "operator" && term.name === "/") return between(term.operands, "/");
    if (term.kind === "operator" && term.name === "%") {
      const [template, values] = term.operands as [Term, Term];
      return this.formatted(
        template,
        values.kind === "object" ? (values.stores ?? []).map((each) => each.term) : [values],
      );
    }
    return term.kind === "call" ? this.builtBy(term) : undefined;
  }

  private builtBy(call: Call): Term[] | undefined {
    const [paths, given] = [this.resolver.paths(call.callee), positionalOf(call)];
    const [method, receiver] = [methodOf(call), receiverOf(call)];
    if (paths.some((path) => FRAMEWORKS.pathJoins.test(path))) return between(given, "/");
    if (paths.some((path) => FRAMEWORKS.formats.test(path)))
      return given[0] && this.formatted(given[0], given.slice(1));
    if (!receiver || call.fn.summary.language !== "python") return undefined;
    if (method === "joinpath") return between([receiver, ...given], "/");
    const isText = method === "format" && this.resolver.functions(call.callee).length === 0;
    return isText
      ? this.formatted(
          receiver,
          call.given.map(({ term }) => term),
        )
      : undefined;
  }

  private formatted(template: Term, values: Term[]): Term[] {
    const text = this.of(template);
    if (text.includes(HOLE)) return [template, ...values];
    const pieces = text.split(PLACEHOLDER).map(constant);
    return [...pieces.flatMap((piece, at) => [piece, ...values.slice(at, at + 1)]), ...values.slice(pieces.length)];
  }
}

const constant = (value: string): Term => ({ kind: "constant", value });

const between = (parts: Term[], separator: string): Term[] =>
  parts.flatMap((part, at) => (at > 0 ? [constant(separator), part] : [part]));

const separatorAt = (path: string): string => (FRAMEWORKS.separators.test(path) ? "/" : HOLE);

function alike(left: string, right: string): string {
  if (left === right) return left;
  let [start, end] = [0, 0];
  const shortest = Math.min(left.length, right.length);
  while (start < shortest && left[start] === right[start]) start++;
  while (start + end < shortest && left.at(-1 - end) === right.at(-1 - end)) end++;
  return left.slice(0, start) + HOLE + left.slice(left.length - end);
}

/** The text of a constant, or undefined. */
export function fixed(spelling: Spelling, term: Term | undefined): string | undefined {
  const text = textIn(term) ?? (term && spelling.of(term));
  return text?.includes(HOLE) ? undefined : text;
}

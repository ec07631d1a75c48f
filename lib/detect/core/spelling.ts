/** What is known of a value as text. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import type { Resolver } from "./resolver.ts";
import {
  type Call,
  ELEMENT,
  memberOf,
  methodOf,
  NONE,
  namedOf,
  positionalOf,
  receiverOf,
  type Term,
  textIn,
} from "./terms.ts";

/** Stands for text that is not known. */
export const HOLE = "\0";

const MAX_DEPTH = 6;
const PLACEHOLDER = /%(?:\(([^)]*)\))?[-#+ \d.]*[a-zA-Z]|\{(?:(\w+)(?:[!:][^{}]*)?|[^{}]*)\}/g;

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
      const listed =
        values.kind === "object" && values.isList ? (values.stores ?? []).map(({ term }) => term) : [values];
      return this.formatted(template, listed, (name) => (/^\d/.test(name) ? undefined : memberOf(values, name)));
    }
    return term.kind === "call" ? this.builtBy(term) : undefined;
  }

  private builtBy(call: Call): Term[] | undefined {
    const [paths, given] = [this.resolver.paths(call.callee), positionalOf(call)];
    const [method, receiver] = [methodOf(call), receiverOf(call)];
    if (paths.some((path) => FRAMEWORKS.pathJoins.test(path))) return between(given, "/");
    if (paths.some((path) => FRAMEWORKS.formats.test(path)))
      return given[0] && this.formatted(given[0], given.slice(1));
    const isText = (term: Term): boolean => textIn(term) !== undefined || this.partsOf(term) !== undefined;
    if (method === "concat" && receiver && isText(receiver)) return [receiver, ...given];
    if (!receiver || call.fn.summary.language !== "python") return undefined;
    if (method === "joinpath") return between([receiver, ...given], "/");
    if (method !== "format" || this.resolver.functions(call.callee).length > 0) return undefined;
    const values = call.given.map(({ term, spread }) => (spread ? memberOf(term, ELEMENT) : term));
    return this.formatted(receiver, values, (name) => fieldIn(call, name));
  }

  /** `named` is what a field's name or number means, where that is known. */
  private formatted(template: Term, values: Term[], named?: (name: string) => Term | undefined): Term[] {
    const text = this.of(template);
    if (text.includes(HOLE)) return [template, ...values];
    const parts: Term[] = [];
    let [from, next] = [0, 0];
    for (const { 0: field, 1: inParentheses, 2: inBraces, index } of text.matchAll(PLACEHOLDER)) {
      const name = inParentheses ?? inBraces;
      parts.push(constant(text.slice(from, index)), (name ? named?.(name) : undefined) ?? values[next++] ?? NONE);
      from = index + field.length;
    }
    const isNamed = named && next === 0 && from > 0;
    const unused = values.slice(next).filter((each) => !parts.includes(each) && !(isNamed && each.kind === "object"));
    return [...parts, constant(text.slice(from)), ...unused];
  }
}

/** What `format` is given under a field's name or number. */
function fieldIn(call: Call, name: string): Term | undefined {
  const mapping = call.given.find(({ spread }) => spread === "named")?.term;
  if (/^\d+$/.test(name)) return positionalOf(call)[Number(name)];
  return namedOf(call, name) ?? (mapping && memberOf(mapping, name));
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

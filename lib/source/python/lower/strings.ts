/**
 * String literals, and the ways of building text from one: f-strings, `%`, `format` and `join`. All become `concat`.
 */
import { constant, type Node, primitive } from "../../ir.ts";
import type { Expressions } from "./expressions.ts";
import { child, has, operandsOf, type Syntax } from "./syntax.ts";

const ESCAPE = /\\(?:x([\da-f]{2})|u([\da-f]{4})|U([\da-f]{8})|([0-7]{1,3})|(.))/gis;
const LETTERS: Record<string, string> = {
  n: "\n",
  t: "\t",
  r: "\r",
  a: "\x07",
  b: "\b",
  f: "\f",
  v: "\v",
  "\n": "",
  "\\": "\\",
  "'": "'",
  '"': '"',
};
const PERCENT = /(%(?:\([^)]*\))?[-#+ \d.*]*[a-zA-Z%])/;
const BRACES = /(\{\{|\}\}|\{[^{}]*\})/;

function unescaped(text: string): string {
  return text.replace(ESCAPE, (whole, byte, short, long, octal, letter) => {
    if (letter) return LETTERS[letter] ?? whole;
    const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(byte ?? short ?? long, 16);
    return code <= 0x10ffff ? String.fromCodePoint(code) : whole;
  });
}

export const textOf = (node: Node | undefined): string | undefined =>
  node?.op === "constant" && typeof node.value === "string" ? node.value : undefined;

function concat(parts: Node[], line: number): Node {
  const merged: Node[] = [];
  for (const part of parts) {
    const [before, text] = [textOf(merged.at(-1)), textOf(part)];
    if (before !== undefined && text !== undefined) merged[merged.length - 1] = constant(before + text);
    else if (text !== "") merged.push(part);
  }
  if (merged.length < 2 && merged.every(({ op }) => op === "constant")) return merged[0] ?? constant("");
  return primitive("concat", merged, line);
}

/** `str` is a value as `str()` writes it, and `format` as it is written in any other way. */
const written = (value: Node, isPlain: boolean, line: number, extra: Node[] = []): Node =>
  primitive(isPlain ? "str" : "format", [value, ...extra], line);

export function lowerString(lower: Expressions, node: Syntax): Node {
  const pieces = node.type === "string" ? [node] : node.children;
  const field = (part: Syntax): Node => {
    const nested = operandsOf(child(part, "format_specifier")).map(field);
    const isPlain = part.children.length === 1 && !/=\s*\}$/.test(lower.source(part));
    return written(lower.expression(child(part, "expression")), isPlain, part.line, nested);
  };
  const parts = pieces.flatMap(({ children: [opening, ...contents] }) => {
    const prefix = lower.source(opening).toLowerCase();
    return contents.map((part) => {
      if (part.type === "interpolation") return field(part);
      const text = /[ft]/.test(prefix) ? lower.source(part).replace(/([{}])\1/g, "$1") : lower.source(part);
      return constant(prefix.includes("r") ? text : unescaped(text));
    });
  });
  return concat(parts, node.line);
}

/** `"…" % values`, where it is plain which value goes where. */
export function lowerPercent(lower: Expressions, template: string, right: Syntax): Node | undefined {
  const pieces = template.split(PERCENT);
  const values = right.type === "tuple" ? operandsOf(right) : [right];
  const slots = pieces.filter((piece, at) => at % 2 === 1 && piece !== "%%");
  if (slots.length !== values.length || has(right, "list_splat") || slots.some((slot) => /[(*]/.test(slot)))
    return undefined;
  const parts = pieces.map((piece, at) => {
    if (at % 2 === 0 || piece === "%%") return constant(at % 2 === 0 ? piece : "%");
    return written(lower.expression(values.shift()), piece === "%s", right.line);
  });
  return concat(parts, right.line);
}

/** `"…".format(…)` and `"…".join([…])`, where it is plain which value goes where. */
export function lowerTextMethod(lower: Expressions, template: string, method: string, list: Syntax): Node | undefined {
  const given = list.type === "argument_list" ? operandsOf(list) : [];
  const [only] = given;
  if (
    method === "join" &&
    given.length === 1 &&
    only &&
    /^(?:list|tuple)$/.test(only.type) &&
    !has(only, "list_splat")
  ) {
    const parts = operandsOf(only).flatMap((each) => [
      constant(template),
      written(lower.expression(each), true, each.line),
    ]);
    return concat(parts.slice(1), list.line);
  }
  if (method !== "format" || given.length === 0 || given.some(({ type }) => type.endsWith("_splat"))) return undefined;
  const pieces = template.split(BRACES);
  if (pieces.some((piece, at) => (at % 2 === 0 ? /[{}]/.test(piece) : /^\{[^:!]*[.[]/.test(piece)))) return undefined;
  const steps: Node[] = [];
  const values = new Map(
    given.map((each, at) => {
      const isNamed = each.type === "keyword_argument";
      const value = lower.hold(lower.expression(isNamed ? child(each, "value") : each), steps, each.line);
      return [isNamed ? lower.source(child(each, "name")) : String(at), value];
    }),
  );
  let next = 0;
  const parts = pieces.map((piece, at) => {
    if (at % 2 === 0 || piece === "{{" || piece === "}}") return constant(at % 2 === 0 ? piece : piece.slice(1));
    const name = /^\{([^:!}]*)/.exec(piece)?.[1] || String(next++);
    return written(values.get(name) ?? constant(""), !/[:!]/.test(piece), list.line);
  });
  const text = concat(parts, list.line);
  return steps.length > 0 ? { op: "sequence", steps: [...steps, text] } : text;
}

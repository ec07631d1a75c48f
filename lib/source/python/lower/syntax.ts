/**
 * Python source as a plain tree. tree-sitter's own tree is read once and deleted, and the few constructs that its
 * grammar attaches to the wrong node are put right. Punctuation and comments are left out.
 */
import type { Parser, TreeCursor } from "web-tree-sitter";
import { isGarbled, Lines, oversize } from "../../text.ts";

export interface Syntax {
  type: string;
  /** Its role in its parent. */
  field: string | undefined;
  start: number;
  end: number;
  line: number;
  children: Syntax[];
}

/** Lowering and analysis recurse. CPython itself refuses far less, except in chains of operators. */
const MAX_DEPTH = 700;
const SKIPPED = new Set(["comment", "line_continuation", "string_end"]);
const KEPT_WORDS = new Set(["async", "from", ","]);
const CODING = /^(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)/;
/** The grammar takes `type(x).y = 1` for a type alias. */
const TYPE_CALL = /\btype(?=[ \t]*[([])/g;

/**
 * At each comment the grammar looks past all that follow it, so those that can be spared are blanked. Such a line may
 * also be part of a string, where it neither ends that nor holds an expression.
 */
const COMMENT_LINE = /(?<=(?:^|[^\\])\n[ \t]*)#(?![^\n]*(?:"""|'''|[{}]|\\\n))[^\n]*/g;
const blank = ({ length }: string): string => " ".repeat(length);

export const child = (node: Syntax | undefined, field: string): Syntax | undefined =>
  node?.children.find((each) => each.field === field);

export const childrenAs = (node: Syntax, field: string): Syntax[] =>
  node.children.filter((each) => each.field === field);

export const has = (node: Syntax, type: string): boolean => node.children.some((each) => each.type === type);

/** Its children, without the words that only mark it. */
export const operandsOf = (node: Syntax | undefined): Syntax[] =>
  node?.children.filter(({ type }) => !KEPT_WORDS.has(type)) ?? [];

/** A file's text with plain line ends. Undefined when it declares an encoding that is not known. */
export function decode(bytes: Uint8Array): string | undefined {
  const head = Buffer.from(bytes.subarray(0, 2000)).toString("latin1").replace(/\r\n?/g, "\n");
  const declared = CODING.exec(head)?.[1]?.toLowerCase().replaceAll("_", "-") ?? "utf-8";
  const label = declared.replace(/^utf-?8.*/, "utf-8").replace(/^latin-1.*/, "latin1");
  try {
    return new TextDecoder(label as "utf-8").decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    return undefined;
  }
}

/** The tree, or why there is none. */
export function parseSyntax(parser: Parser, text: string): Syntax | string {
  const fault = oversize(text) ?? (isGarbled(text) ? "holds a zero byte, as UTF-16 does" : undefined);
  if (fault) return fault;
  const tree = parser.parse(text.replace(TYPE_CALL, "typ_").replace(COMMENT_LINE, blank));
  if (!tree) return "does not parse";
  const cursor = tree.walk();
  try {
    if (!tree.rootNode.hasError) return convert(cursor, text);
    let node = tree.rootNode;
    for (let next: typeof node | undefined = node; next; next = next.children.find((each) => each.hasError))
      node = next;
    return `does not parse at line ${node.startPosition.row + 1}`;
  } finally {
    cursor.delete();
    tree.delete();
  }
}

const named = new Map<number, boolean>();

function convert(cursor: TreeCursor, text: string): Syntax | string {
  const lineOf = new Lines(text).lineAt;
  const root: Syntax = { type: "module", field: undefined, start: 0, end: text.length, line: 1, children: [] };
  const open = [root];
  if (!cursor.gotoFirstChild()) return root;
  for (;;) {
    const parent = open.at(-1) as Syntax;
    const type = cursor.nodeType;
    const isNamed = named.getOrInsertComputed(cursor.nodeTypeId, () => cursor.nodeIsNamed);
    if (
      isNamed
        ? !SKIPPED.has(type)
        : KEPT_WORDS.has(type) || parent.type.endsWith("_operator") || parent.type === "augmented_assignment"
    ) {
      const start = cursor.startIndex;
      const field = cursor.currentFieldName ?? undefined;
      const node: Syntax = { type, field, start, end: cursor.endIndex, line: lineOf(start), children: [] };
      if (parent.children.push(node) > MAX_DEPTH && parent.type === "dotted_name") return "is nested too deeply";
      if (isNamed && type !== "identifier" && type !== "string_content" && cursor.gotoFirstChild()) {
        if (open.push(node) > MAX_DEPTH) return "is nested too deeply";
        continue;
      }
    }
    while (!cursor.gotoNextSibling()) {
      const done = open.pop() as Syntax;
      if (done === root) return root;
      mend(done);
      cursor.gotoParent();
    }
  }
}

const CHAINS = new Set([
  "attribute",
  "call",
  "subscript",
  "binary_operator",
  "boolean_operator",
  "comparison_operator",
  "conditional_expression",
]);
const STARRED = new Set(["list_splat", "dictionary_splat"]);
const OPEN_ENDED = new Set(["conditional_expression", "boolean_operator", "not_operator", "lambda"]);

/** `*a.b`, `x := a if b else c` and `a or b as c` can come out with the outer operator on the inside. */
function mend(node: Syntax): void {
  const [first, last] = [node.children[0], node.children.at(-1)];
  if (first && CHAINS.has(node.type) && (STARRED.has(first.type) || first.type === "named_expression"))
    hoist(node, first, first.children.length - 1);
  else if (last?.type === "as_pattern" && OPEN_ENDED.has(node.type)) hoist(node, last, 0);
}

function hoist(node: Syntax, inner: Syntax, at: number): void {
  const operand = inner.children[at] as Syntax;
  const children = node.children.map((each) => (each === inner ? { ...operand, field: inner.field } : each));
  node.children = inner.children.with(at, { ...node, field: operand.field, children });
  node.type = inner.type;
}

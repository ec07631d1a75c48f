/**
 * A Go file's syntax as plain objects, copied out of tree-sitter in one pass without recursion.
 * A file with any syntax error gives no tree at all, since recovery may drop code unseen.
 */
import type { Parser, Tree } from "web-tree-sitter";
import { rankOf } from "../../text.ts";
import { argumentsAt, type Token, tokensOf } from "../tokens.ts";

export interface Syntax {
  type: string;
  /** Its role in its parent. */
  field: string | null;
  start: number;
  end: number;
  children: Syntax[];
}

const MAX_ARGUMENT_TOKENS = 400;
const NO_CHILDREN: Syntax[] = [];
const LEAVES = new Set(["interpreted_string_literal", "raw_string_literal", "identifier", "int_literal"]);

export const child = (node: Syntax, field: string): Syntax | undefined =>
  node.children.find((each) => each.field === field);

export const children = (node: Syntax, field: string): Syntax[] => node.children.filter((each) => each.field === field);

/** The tree, or the offset of the first error. */
export function parseGo(parser: Parser, text: string): Syntax | number {
  const found = parseExactly(parser, `${text}\n`);
  return typeof found === "number" ? parseMended(parser, text) : found;
}

/**
 * The grammar refuses two things that Go allows: a value as the argument of `new` or `make`, and a `var` or `const`
 * group whose last line ends at its parenthesis. This hides the first and adds the semicolon, then takes the offsets
 * back.
 */
function parseMended(parser: Parser, text: string): Syntax | number {
  const [parts, added, isGroup]: [string[], number[], boolean[]] = [[], [], []];
  let [copied, previous] = [0, ""];
  const tokens = [...tokensOf(text)];
  for (const [at, { text: token, start, first }] of tokens.entries()) {
    if (token === "(") isGroup.push(previous === "var" || previous === "const");
    const endsGroup = token === ")" && isGroup.pop() && !first && previous !== ";" && previous !== "(";
    previous = token;
    const isBuiltin = (token === "new" || token === "make") && tokens[at + 1]?.text === "(";
    if (
      !endsGroup &&
      !(isBuiltin && mayBeValue(argumentsAt(tokens.slice(at + 1, at + MAX_ARGUMENT_TOKENS), 0)[0] ?? []))
    )
      continue;
    parts.push(text.slice(copied, start), endsGroup ? ";)" : token.toUpperCase());
    if (endsGroup) added.push(start + added.length);
    copied = start + token.length;
  }
  const found = parseExactly(parser, `${parts.join("")}${text.slice(copied)}\n`);
  const original = (offset: number): number => offset - rankOf(offset, added);
  if (typeof found === "number") return original(found);
  const pending = added.length > 0 ? [found] : [];
  for (const node of pending) {
    [node.start, node.end] = [original(node.start), original(node.end)];
    for (const each of node.children) pending.push(each);
  }
  return found;
}

/**
 * A type that starts with a name also parses as a value. Any other is one only with a literal's braces, or as a
 * conversion.
 */
function mayBeValue(tokens: readonly Token[]): boolean {
  const words = tokens.map(({ text }) => text);
  const start = words.find((word) => !/^[*(<-]$/.test(word)) ?? "";
  if (!/^(\[|map|chan|func|struct|interface)$/.test(start)) return true;
  const hasLiteral = words.some(
    (word, at) => word === "{" && words[at - 1] !== "struct" && words[at - 1] !== "interface",
  );
  return hasLiteral || (words.at(-1) === ")" && words[0] !== "(" && !words.includes("func"));
}

function parseExactly(parser: Parser, text: string): Syntax | number {
  const tree = parser.parse(text);
  if (!tree) return 0;
  try {
    let node = tree.rootNode;
    if (!node.hasError) return copy(tree);
    for (let inner: typeof node | undefined = node; inner; inner = inner.children.find((each) => each.hasError))
      node = inner;
    return node.startIndex;
  } finally {
    tree.delete();
  }
}

/** Punctuation, keywords and comments are left out. Operators stay. */
function copy(tree: Tree): Syntax {
  const { types, fields } = tree.language;
  const cursor = tree.walk();
  const named: boolean[] = [];
  const root: Syntax = { type: "source_file", field: null, start: 0, end: cursor.endIndex, children: [] };
  const parents: Syntax[] = [];
  let [parent, hasNode] = [root, cursor.gotoFirstChild()];
  while (hasNode) {
    const id = cursor.nodeTypeId;
    named[id] ??= cursor.nodeIsNamed;
    const type = types[id] ?? cursor.nodeType;
    const field = named[id] || type.length <= 3 ? (fields[cursor.currentFieldId] ?? null) : null;
    if (named[id] ? type !== "comment" : field === "operator") {
      const node = { type, field, start: cursor.startIndex, end: cursor.endIndex, children: NO_CHILDREN };
      parent.children.push(node);
      if (named[id] && !LEAVES.has(type) && cursor.gotoFirstChild()) {
        node.children = [];
        parents.push(parent);
        parent = node;
        continue;
      }
    }
    for (hasNode = cursor.gotoNextSibling(); !hasNode && parents.length > 0; hasNode = cursor.gotoNextSibling()) {
      cursor.gotoParent();
      parent = parents.pop() as Syntax;
    }
  }
  cursor.delete();
  return root;
}

/**
 * A Go file's syntax as plain objects, copied out of tree-sitter in one pass without recursion.
 * A file with any syntax error gives no tree at all, since recovery may drop code unseen.
 */
import type { Parser, Tree } from "web-tree-sitter";

export interface Syntax {
  type: string;
  /** Its role in its parent. */
  field: string | null;
  start: number;
  end: number;
  children: Syntax[];
}

const NO_CHILDREN: Syntax[] = [];
const LEAVES = new Set(["interpreted_string_literal", "raw_string_literal", "identifier", "int_literal"]);

export const child = (node: Syntax, field: string): Syntax | undefined =>
  node.children.find((each) => each.field === field);

export const children = (node: Syntax, field: string): Syntax[] => node.children.filter((each) => each.field === field);

/** The tree, or the offset of the first error. */
export function parseGo(parser: Parser, text: string): Syntax | number {
  const found = parseExactly(parser, `${text}\n`);
  // The grammar takes the argument of `new` or `make` for a type, but it may be a value. Names are read from `text`.
  if (typeof found !== "number" || !/\b(new|make)\s*\(/.test(text)) return found;
  return parseExactly(parser, `${text.replace(/\b(new|make)\b/g, (word) => word.toUpperCase())}\n`);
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

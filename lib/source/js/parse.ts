/** JavaScript and TypeScript, parsed by oxc. */
import { type Node, type ParseResult, type ParserOptions, parseSync, visitorKeys } from "oxc-parser";
import { isGarbled, oversize } from "../text.ts";
import { isTooDeep } from "./depth.ts";

export { SCRIPT_FILE } from "./file-kinds.ts";

/**
 * Node takes any other name for CommonJS, and many tools allow JSX in plain JavaScript.
 * Throws a `RangeError` for a text that is too large or nested too deeply.
 */
export function parseScript(path: string, text: string): ParseResult {
  if (oversize(text) || isTooDeep(text)) throw new RangeError("too large or too deep");
  const lang: ParserOptions["lang"] = /\.d\.[cm]?ts$/.test(path)
    ? "dts"
    : /\.[cm]?ts$/.test(path)
      ? "ts"
      : path.endsWith(".tsx")
        ? "tsx"
        : "jsx";
  const result = parseSync(path, text, { lang, sourceType: "unambiguous", preserveParens: false });
  if (result.errors.length === 0) return result;
  const script = parseSync(path, text, { lang, sourceType: "commonjs", preserveParens: false });
  return script.errors.length === 0 ? script : result;
}

const SCANNERS = {
  ts: new Bun.Transpiler({ loader: "ts", trimUnusedImports: false }),
  tsx: new Bun.Transpiler({ loader: "tsx", trimUnusedImports: false }),
};
const QUOTED_SOURCE = /\b(?:from|import)\s*["']([^"'\n]+)["']/g;
/** Bun's scanner leaves out an import that names only types. */
const TYPES_ONLY = /^[^\S\r\n]*(?:import|export)\s+(?:type\b|\{\s*type\b)[^;"']*\bfrom\s*["']([^"'\n]+)["']/gm;

/** The specifiers of a file's import and export statements, without a tree. Undefined where that is in any doubt. */
export function staticImports(path: string, text: string): string[] | undefined {
  if (oversize(text) || isGarbled(text)) return undefined;
  try {
    const scanned = SCANNERS[/\.[cm]?ts$/.test(path) ? "ts" : "tsx"]
      .scanImports(text)
      .filter(({ kind }) => kind === "import-statement");
    const found = new Set([
      ...scanned.map((each) => each.path),
      ...[...text.matchAll(TYPES_ONLY)].map(([, specifier = ""]) => specifier),
    ]);
    return text.matchAll(QUOTED_SOURCE).every(([, specifier = ""]) => found.has(specifier)) ? [...found] : undefined;
  } catch {
    return undefined;
  }
}

/** Whatever looks like the specifier of an import or a `require`, even in a comment. */
export const quotedSpecifiers = (text: string): string[] =>
  [...text.matchAll(/\b(?:require\s*\(|import\s*\(?|from)\s*["'`]([^"'`\n]+)["'`]/g)].map(
    ([, specifier = ""]) => specifier,
  );

/** Visits a node and then its descendants, unless `visit` returns false. */
export function walk(
  node: Node,
  visit: (node: Node, parent: Node | undefined) => boolean | undefined,
  parent?: Node,
): void {
  if (visit(node, parent) === false) return;
  for (const key of visitorKeys[node.type] ?? []) {
    const child = (node as unknown as Record<string, Node | (Node | null)[] | null | undefined>)[key];
    if (!Array.isArray(child)) child && walk(child, visit, node);
    else for (const each of child) each && walk(each, visit, node);
  }
}

/** The expression inside `await`, a type assertion or an optional chain. */
export function unwrap(node: Node): Node {
  switch (node.type) {
    case "AwaitExpression":
      return unwrap(node.argument);
    case "ChainExpression":
    case "TSAsExpression":
    case "TSSatisfiesExpression":
    case "TSNonNullExpression":
    case "TSTypeAssertion":
      return unwrap(node.expression);
    default:
      return node;
  }
}

/** The name of a property or of a member, when it is written out. */
export function keyOf(key: Node, computed: boolean): string | undefined {
  if (key.type === "Literal") return `${key.value}`;
  return key.type === "Identifier" && !computed ? key.name : undefined;
}

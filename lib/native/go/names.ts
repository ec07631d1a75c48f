/** From the linker's name for a function to the declaration that it was compiled from. */

/** What the compiler appends for code that it splits off: closures, range bodies, and wrappers of `go` and `defer`. */
const SPLIT_OFF = /^(?:(?:func|gowrap|deferwrap)?\d+|jump\d+|abi0|abiinternal)$/;
/** Method values, range bodies, local types and the old wrappers. */
const SUFFIXES = /-fm$|-range\d+|·dwrap·\d+|·\d+/g;

export interface GoName {
  /** Empty for what belongs to no package: C functions, and those that the compiler makes for types. */
  importPath: string;
  /** As advisories write it: `Parse`, or `Tokenizer.Next` for either receiver. */
  symbol: string;
  /**
   * For a closure, all the names before its number. Since Go 1.21 they include the functions that were inlined on the
   * way to it, without their packages: `main.main.Handler.func1`.
   */
  enclosing?: string[];
}

export function parseName(linked: string): GoName {
  const plain = withoutTypeArguments(linked);
  const dot = plain.indexOf(".", plain.lastIndexOf("/") + 1);
  if (dot < 0 || /^(?:type|go)(?::|\.\.|\.(?:struct|interface|\(|\*))/.test(plain)) {
    return { importPath: "", symbol: plain };
  }
  const importPath = unescapePath(plain.slice(0, dot));
  const parts = withoutReceiverMarks(plain.slice(dot + 1).replace(SUFFIXES, "")).split(".");
  const cut = parts.findIndex((part, index) => index > 0 && SPLIT_OFF.test(part));
  if (cut < 0) return { importPath, symbol: parts.join(".") };
  const symbol = parts.slice(0, cut).join(".");
  return { importPath, symbol, enclosing: parts.filter((part, index) => index === 0 || !SPLIT_OFF.test(part)) };
}

/** `(*T[K]).M` and `*T.M` are `T.M`. */
export function plainSymbol(typed: string): string {
  return withoutReceiverMarks(withoutTypeArguments(typed.trim()));
}

/** The linker writes a dot after the last slash, and some other bytes, as `%2e`. */
export function unescapePath(path: string): string {
  return path.includes("%") ? path.replace(/(?:%[0-9a-f]{2})+/gi, fromHex) : path;
}

/** The import path of a vendored package, as its source writes it. */
export function withoutVendor(importPath: string): string {
  return importPath.replace(/^(?:.*\/)?vendor\//, "");
}

/** The standard library's paths have no dot in their first element. A module's may have none either. */
export function looksStandard(importPath: string): boolean {
  return importPath !== "main" && /^[^./]+(?:\/|$)/.test(importPath);
}

export function isUnder(importPath: string, prefix: string): boolean {
  return importPath === prefix || importPath.startsWith(`${prefix}/`);
}

function fromHex(escaped: string): string {
  return Buffer.from(escaped.replaceAll("%", ""), "hex").toString();
}

function withoutReceiverMarks(name: string): string {
  return name.replace(/[(*)]/g, "");
}

/** Type arguments nest, and may hold a struct's quoted tags. */
function withoutTypeArguments(name: string): string {
  if (!name.includes("[")) return name;
  let plain = "";
  let depth = 0;
  for (const [token] of name.matchAll(/"(?:[^"\\]|\\.)*"|[^[\]"]+|./gs)) {
    if (token === "[") depth++;
    else if (token === "]" && depth > 0) depth--;
    else if (depth === 0) plain += token;
  }
  return plain;
}

/** From the linker's name for a function to the declaration that it was compiled from. */

/** What the compiler appends for code that it splits off: closures, and wrappers of `go` and `defer`. */
const SPLIT_OFF = /^(?:func|gowrap|deferwrap)?\d+$/;
/** Method values, range bodies, local types and the old wrappers. */
const SUFFIXES = /-fm$|-range\d+|·dwrap·\d+|·\d+/g;
const OF_NO_PACKAGE = /^(?:type|go)(?::|\.(?:[.(*]|(?:struct|interface) \{|(?:builtin|shape)\.))/;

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
  // A method that is promoted from another package may carry that package's path, after its receiver.
  const receiver = plain.indexOf("(");
  const dot = plain.indexOf(".", plain.lastIndexOf("/", receiver < 0 ? Infinity : receiver) + 1);
  if (dot < 0 || OF_NO_PACKAGE.test(plain)) return { importPath: "", symbol: plain };
  const importPath = unescapePath(plain.slice(0, dot));
  const parts = withoutReceiverMarks(plain.slice(dot + 1).replace(SUFFIXES, "")).split(".");
  const symbol = parts.join(".");
  if (parts[0] === "init" && /^init\.\d+$/.test(symbol)) return { importPath, symbol: "init" };
  const enclosing = parts.filter((part, index) => index === 0 || !SPLIT_OFF.test(part));
  const isSplitOff = enclosing.length < parts.length || /-range\d/.test(plain);
  return isSplitOff ? { importPath, symbol, enclosing } : { importPath, symbol };
}

/** `(*T[K]).M` and `*T.M` are `T.M`. */
export function plainSymbol(typed: string): string {
  return withoutReceiverMarks(withoutTypeArguments(typed.trim()));
}

/** The linker writes a dot after the last slash, and some other bytes, as `%2e`. */
export function unescapePath(path: string): string {
  return path.includes("%") ? path.replace(/(?:%[0-9a-f]{2})+/gi, fromHex) : path;
}

/** The import path of a vendored package, or of one in a frozen FIPS 140 module, as its source writes it. */
export function withoutVendor(importPath: string): string {
  return importPath.replace(/^(?:.*\/)?vendor\//, "").replace(/^(crypto\/internal\/fips140)\/v\d[^/]*/, "$1");
}

/** Whether it is a copy that comes with Go, of a package from elsewhere. */
export function isDistributed(importPath: string): boolean {
  return /^(?:cmd\/)?vendor\//.test(importPath);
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

/**
 * Go's tokens, without comments. Planning reads every package on each run, and this is many times faster than a parse.
 */

export interface Token {
  text: string;
  start: number;
  /** Whether a line ends before it. */
  first: boolean;
}

const TOKEN =
  /((?:\s|\/\/.*|\/\*[\s\S]*?\*\/)*)([\w\u0080-\uffff]+|"(?:[^"\\\n]|\\.)*"|`[^`]*`|'(?:[^'\\\n]|\\.)+'|[-+*/%&|^<>=!:]=|\.\.\.|\S|$)/y;

export function* tokensOf(text: string): Generator<Token, undefined> {
  for (let at = 0; ; ) {
    TOKEN.lastIndex = at;
    const [whole = "", gap = "", token = ""] = TOKEN.exec(text) ?? [];
    if (token === "") return;
    yield { text: token, start: at + gap.length, first: at === 0 || gap.includes("\n") };
    at += whole.length;
  }
}

export const isName = (text = ""): boolean => /^[A-Za-z_\u0080-\uffff]/.test(text);

/** JSON lacks Go's escapes of one byte. Those past ASCII are parts of a character, and are left. */
const ESCAPE = /\\(?:x([0-7][\da-f])|([01][0-7]{2})|.)/gi;
const asJson = (written: string, hexadecimal?: string, octal?: string): string =>
  hexadecimal || octal
    ? `\\u${(hexadecimal ?? Number.parseInt(octal ?? "", 8).toString(16)).padStart(4, "0")}`
    : written;

/** The value of a string literal. Undefined for any other token, and for other escapes that JSON lacks. */
export function stringValue(text = ""): string | undefined {
  try {
    if (text.startsWith("`")) return text.slice(1, -1);
    return text.startsWith('"') ? JSON.parse(text.replace(ESCAPE, asJson)) : undefined;
  } catch {
    return undefined;
  }
}

/** How a token changes the depth of brackets. */
export const nesting = (text: string): number =>
  text === "(" || text === "[" || text === "{" ? 1 : text === ")" || text === "]" || text === "}" ? -1 : 0;

/** The position of the bracket that closes the one at `open`. */
export function closing(tokens: readonly Token[], open: number): number {
  let at = open;
  for (let depth = 0; at < tokens.length; at++) {
    depth += nesting((tokens[at] as Token).text);
    if (depth === 0) break;
  }
  return at;
}

/** The parts between separators that no bracket holds. An empty last part is left out. */
export function split(tokens: readonly Token[], separator: string): Token[][] {
  const parts: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += nesting(token.text);
    if (depth === 0 && token.text === separator) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.at(-1)?.length ? parts : parts.slice(0, -1);
}

/** The arguments of the call whose parenthesis is at `open`. */
export const argumentsAt = (tokens: readonly Token[], open: number): Token[][] =>
  split(tokens.slice(open + 1, closing(tokens, open)), ",");

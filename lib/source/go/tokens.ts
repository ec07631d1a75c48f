/**
 * Go's tokens, without comments. Planning reads every package on each run, and this is many times faster than a parse.
 */

import { Lines } from "../text.ts";

export interface Token {
  text: string;
  start: number;
  /** Whether a line ends before it. */
  first: boolean;
}

/** Of a string or a comment, only the start: the engine gives up without a word on a group that repeats millions of times. */
const TOKEN = /\s*([\w\u0080-\uffff]+|\/[/*]|`[^`]*`|'(?:[^'\\\n]|\\.){1,10}'|[-+*/%&|^<>=!:]=|\.\.\.|\S)/y;
const [QUOTE, BACKSLASH, NEWLINE] = [0x22, 0x5c, 0x0a];

/** A carriage return ends no line. */
export const linesOf = (text: string): Lines => new Lines(text, /\n/g);

/** Past the closing quote. A string that has none ends with its line. */
function afterString(text: string, from: number): number {
  for (let at = from; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) return at + 1;
    if (code === NEWLINE) return at;
    if (code === BACKSLASH) at++;
  }
  return text.length;
}

export function* tokensOf(text: string): Generator<Token, undefined> {
  let [at, first, isClosable] = [0, true, true];
  for (;;) {
    TOKEN.lastIndex = at;
    const [whole, token = ""] = TOKEN.exec(text) ?? [];
    if (whole === undefined) return;
    const start = at + whole.length - token.length;
    first ||= start > at && whole.lastIndexOf("\n", start - at - 1) >= 0;
    at = token === '"' ? afterString(text, start + 1) : start + token.length;
    if (token === "//") {
      at = text.indexOf("\n", at);
      if (at < 0) return;
      continue;
    }
    // A comment that is never closed hides nothing.
    const end: number = token === "/*" && isClosable ? text.indexOf("*/", at) : -1;
    if (token === "/*") isClosable = end >= 0;
    if (end >= 0) {
      first ||= text.slice(at, end).includes("\n");
      at = end + 2;
    } else {
      yield { text: token === '"' ? text.slice(start, at) : token, start, first };
      first = false;
    }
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

/**
 * Whether a symbol is what someone typed. A C++ name may leave out its outer scopes, its template
 * arguments and its parameters; it then means every function that fits.
 */
import { closest, distance } from "fastest-levenshtein";
import { demangle, isMangled, sourceSymbol } from "./demangle.ts";

const MAX_SUGGESTIONS = 5;
const ABI_TAG = /\[abi:\w+\]/g;
const ANONYMOUS = "(anonymous namespace)";

interface Signature {
  /** The qualified name, with any template arguments. */
  full: string;
  /** The same without them. */
  plain: string;
  parameters: string | undefined;
}

/** Splits a readable name, ignoring spaces and any return type. */
function parseSignature(readable: string): Signature {
  const text = readable.replace(ABI_TAG, "").replaceAll(ANONYMOUS, "{anonymous}");
  let [full, plain, depth] = ["", "", 0];
  for (const { 0: token, index } of text.matchAll(
    /\boperator\s*(?:\(\)|\[\]|[-+*/%^&|~!=<>,]+|[\w\s:*&[\]]+)|\{[^}]*\}|\w+|./gs,
  )) {
    if (token === "(" && depth === 0) {
      // In `outer(int)::inner()`, only the last list is the function's own.
      const rest = text.slice(index);
      if (!/^\([^()]*\)[\w ]*::/.test(rest)) return { full, plain, parameters: normalParameters(rest) };
      depth++;
    } else if (token === "<" || token === "(") depth++;
    if (token === " " && depth === 0) [full, plain] = ["", ""];
    full += token.replaceAll(" ", "");
    if (depth === 0) plain += token.replaceAll(" ", "");
    if (token === ">" || token === ")") depth--;
  }
  return { full, plain, parameters: undefined };
}

/** `const char *` and `char const*` are one type, and `(void)` is no parameter. */
function normalParameters(list: string): string {
  return list
    .slice(0, list.lastIndexOf(")") + 1)
    .replace(/\bconst\b|\s+/g, "")
    .replace("(void)", "()");
}

function endsWithScope(name: string, wanted: string): boolean {
  return name === wanted || name.endsWith(`::${wanted}`);
}

/** `exact` is false for a C++ name that matches only once its outer scopes are ignored. */
export function nameMatcher(typed: string): (symbol: string) => { exact: boolean } | undefined {
  const wanted = parseSignature(typed);
  const last = wanted.plain.split("::").at(-1)!;
  // Mangling keeps identifiers, apart from operators and a few abbreviations for std.
  const clue = last.startsWith("operator") || wanted.plain.startsWith("std::") ? "" : last.replace("~", "");
  return (symbol) => {
    if (!symbol.includes(clue) && !symbol.startsWith(typed)) return undefined;
    const source = sourceSymbol(symbol);
    if (symbol === typed || source === typed) return { exact: true };
    if (!isMangled(source)) return source === wanted.full ? { exact: true } : undefined;
    const found = parseSignature(demangle(source));
    if (wanted.parameters !== undefined && wanted.parameters !== found.parameters) return undefined;
    const name = wanted.full === wanted.plain ? found.plain : found.full;
    return endsWithScope(name, wanted.full) ? { exact: name === wanted.full } : undefined;
  };
}

/** The symbols nearest to a name that matched none, readable and best first. */
export function nearMatches(typed: string, symbols: Iterable<string>): string[] {
  const wanted = parseSignature(typed).plain.split("::").at(-1)!.toLowerCase();
  const limit = Math.max(2, Math.floor(wanted.length / 4));
  const scores = new Map<string, number>();
  for (const symbol of new Set(Array.from(symbols, sourceSymbol))) {
    const word = (isMangled(symbol) ? closest(wanted, identifiers(symbol)) : symbol)?.toLowerCase() ?? "";
    const edits = Math.abs(word.length - wanted.length) > limit ? Infinity : distance(wanted, word);
    if (edits <= limit && edits < wanted.length) scores.set(symbol, edits);
    else if (wanted.length >= 4 && word.includes(wanted)) scores.set(symbol, limit + word.length - wanted.length);
  }
  const best = [...scores].sort(([a, left], [b, right]) => left - right || a.length - b.length || (a < b ? -1 : 1));
  return [...new Set(best.slice(0, MAX_SUGGESTIONS).map(([symbol]) => demangle(symbol)))];
}

/** The length-prefixed words of a mangled name. */
function identifiers(symbol: string): string[] {
  const words: string[] = [];
  const length = /\d+/g;
  for (let match = length.exec(symbol); match; match = length.exec(symbol)) {
    words.push(symbol.slice(length.lastIndex, length.lastIndex + Number(match[0])));
    length.lastIndex += Number(match[0]);
  }
  return words;
}

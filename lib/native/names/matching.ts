/**
 * Whether a symbol is what someone typed. A C++ name may leave out its outer scopes, its template
 * arguments and its parameters; it then means every function that fits. A Rust name means every instance.
 */
import { distance } from "fastest-levenshtein";
import { MAX_SUGGESTIONS } from "../../near-matches.ts";
import { demangle, isMangled, sourceSymbol } from "./demangle.ts";
import type { NameIndex } from "./name-index.ts";
import { isReexport, isRustSymbol, rustPaths } from "./rust.ts";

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

export interface Matcher {
  /** Takes a symbol, or a readable name. `exact` is false for one that matches only once its scopes are ignored. */
  (symbol: string): { exact: boolean } | undefined;
  /** Whatever matches holds this. */
  clue: string;
}

export function nameMatcher(typed: string): Matcher {
  const wanted = parseSignature(typed);
  const [wantedPath = ""] = rustPaths(typed);
  const last = wanted.plain.split("::").at(-1)!;
  // Mangling keeps ASCII identifiers, apart from operators and a few abbreviations for std.
  const isRespelt = last.startsWith("operator") || wanted.plain.startsWith("std::") || !/^[ -z~]*$/.test(last);
  const clue = isRespelt ? "" : last.replace("~", "");
  const matches = (symbol: string): { exact: boolean } | undefined => {
    if (!symbol.includes(clue) && !symbol.startsWith(typed)) return undefined;
    const source = sourceSymbol(symbol);
    if (symbol === typed || source === typed || source === wanted.full) return { exact: true };
    if (isRustSymbol(source)) {
      const paths = rustPaths(demangle(source));
      const fits = paths.some((path) => endsWithScope(path, wantedPath) || isReexport(path, wantedPath));
      return fits ? { exact: paths.includes(wantedPath) } : undefined;
    }
    if (!isMangled(source) && !/::|</.test(source)) return undefined;
    const found = parseSignature(demangle(source));
    // Debug information gives some names without their parameters, and those may be any overload.
    if (wanted.parameters !== undefined && wanted.parameters !== (found.parameters ?? wanted.parameters))
      return undefined;
    const name = wanted.full === wanted.plain ? found.plain : found.full;
    return endsWithScope(name, wanted.full) ? { exact: name === wanted.full } : undefined;
  };
  return Object.assign(matches, { clue: typed.includes(clue) ? clue : "" });
}

export interface Match<Item> {
  item: Item;
  name: string;
  exact: boolean;
}

export function search<Item>(index: NameIndex<Item>, matches: Matcher): Match<Item>[] {
  return [...index.holding(matches.clue)].flatMap((candidate) => {
    const match = matches(candidate.name);
    return match ? { ...candidate, ...match } : [];
  });
}

interface Word {
  word: string;
  letters: number;
  symbols: string[];
}

const vocabularies = new WeakMap<readonly string[], Word[]>();

/** A bit for each letter that a word holds. Each one that another word lacks takes an edit. */
function lettersOf(word: string): number {
  let letters = 0;
  for (let at = 0; at < word.length; at++) letters |= 1 << word.charCodeAt(at);
  return letters;
}

function countBits(bits: number): number {
  let count = 0;
  for (let rest = bits; rest !== 0; rest &= rest - 1) count++;
  return count;
}

/** The words of some symbols, in lower case, each with the symbols that hold it. */
function vocabularyOf(symbols: readonly string[]): Word[] {
  return vocabularies.getOrInsertComputed(symbols, () => {
    const words = new Map<string, string[]>();
    for (const symbol of new Set(symbols.map(sourceSymbol))) {
      for (const word of isMangled(symbol) ? identifiers(symbol) : [symbol])
        words.getOrInsertComputed(word.toLowerCase(), () => []).push(symbol);
    }
    return Array.from(words, ([word, symbols]) => ({ word, letters: lettersOf(word), symbols }));
  });
}

/** The symbols nearest to a name that matched none, readable and best first. */
export function nearMatches(typed: string, ...lists: (readonly string[])[]): string[] {
  const wanted = parseSignature(typed).plain.split("::").at(-1)!.toLowerCase();
  const limit = Math.max(2, Math.floor(wanted.length / 4));
  const own = lettersOf(wanted);
  const scores = new Map<string, number>();
  for (const list of lists) {
    for (const { word, letters, symbols } of vocabularyOf(list)) {
      const isFar =
        Math.abs(word.length - wanted.length) > limit ||
        countBits(own & ~letters) > limit ||
        countBits(letters & ~own) > limit;
      if (isFar && (own & ~letters) !== 0) continue;
      const edits = isFar ? Infinity : distance(wanted, word);
      const isNear = edits <= limit && edits < wanted.length;
      if (!isNear && !(wanted.length >= 4 && word.includes(wanted))) continue;
      const score = isNear ? edits : limit + word.length - wanted.length;
      for (const symbol of symbols) scores.set(symbol, Math.min(score, scores.get(symbol) ?? score));
    }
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

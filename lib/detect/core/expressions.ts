/** Regular expressions that the code holds, and what passing one says of a text. Anything unusual says nothing. */
import type { Resolver } from "./resolver.ts";
import { fixed, type Spelling } from "./spelling.ts";
import { type Call, methodOf, namedOf, positionalOf, receiverOf, type Term, textIn } from "./terms.ts";

export interface Expression {
  source: string;
  flags: string;
}

/** One use of an expression on a text. */
export interface Match extends Expression {
  subject: Term;
  /** Set when matches are replaced. */
  replacement?: Term | undefined;
}

/** An escape, a class, a group's opening, a count, or one character. */
const TOKEN =
  /\\(?:u[\da-f]{4}|x[\da-f]{2}|p\{[^}]*\}|.)|\[(?:\\.|[^\]\\])*\]|\((?:\?(?:[:=!]|<[=!]|<\w+>))?|\{\d+(?:,\d*)?\}|./gis;
const STRUCTURE = /^(?:\(.*|[)|*+?^$]|\{\d.*|\\[bB])$/s;
const PYTHON_ANCHORS: Record<string, (source: string) => string> = {
  match: (source) => (source.startsWith("^") && !source.includes("|") ? source : `^(?:${source})`),
  fullmatch: (source) => `^(?:${source})$`,
  search: (source) => source,
  sub: (source) => source,
};

export function compile({ source, flags }: Expression): RegExp | undefined {
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}

export class Expressions {
  constructor(
    private readonly resolver: Resolver,
    private readonly spelling: Spelling,
  ) {}

  matchIn(call: Call): Match | undefined {
    const [method = "", receiver, given] = [methodOf(call), receiverOf(call), positionalOf(call)];
    if (!receiver) return undefined;
    if (call.fn.summary.language === "python") return this.pythonMatch(call, method, receiver, given);
    const isOnText = /^(?:match|search|replace|replaceAll)$/.test(method);
    const [pattern, subject] = isOnText ? [given[0], receiver] : [receiver, given[0]];
    const expression = isOnText || method === "test" || method === "exec" ? this.literal(pattern) : undefined;
    return (
      expression &&
      subject && { ...expression, subject, replacement: method.startsWith("replace") ? given[1] : undefined }
    );
  }

  private literal(term: Term | undefined): Expression | undefined {
    const made = term && this.resolver.origin(term);
    if (made?.kind === "operator" && made.name === "regexp") {
      const [, source = "", flags = ""] = /^\/(.*)\/(\w*)$/s.exec(textIn(made.operands[0]) ?? "") ?? [];
      return { source, flags };
    }
    if (made?.kind !== "call" || !this.resolver.paths(made.callee).includes("RegExp")) return undefined;
    const [source, flags] = positionalOf(made).map((each) => fixed(this.spelling, each));
    return source === undefined || (made.given.length > 1 && flags === undefined)
      ? undefined
      : { source, flags: flags ?? "" };
  }

  private pythonMatch(call: Call, method: string, receiver: Term, given: Term[]): Match | undefined {
    const anchor = Object.hasOwn(PYTHON_ANCHORS, method) ? PYTHON_ANCHORS[method] : undefined;
    if (!anchor) return undefined;
    const made = this.resolver.origin(receiver);
    const isCompiled = made.kind === "call" && this.resolver.paths(made.callee).includes("re.compile");
    if (!isCompiled && !this.resolver.paths(receiver).includes("re")) return undefined;
    const [pattern, ...rest] = isCompiled ? [positionalOf(made)[0], ...given] : given;
    const [replacement, subject, more] = method === "sub" ? rest : [undefined, ...rest];
    const option = isCompiled ? (positionalOf(made)[1] ?? namedOf(made, "flags")) : (more ?? namedOf(call, "flags"));
    const ignoresCase = option && this.resolver.paths(option).some((path) => /^re\.(?:I|IGNORECASE)$/.test(path));
    const written = fixed(this.spelling, pattern);
    const isUnusual = (option && !ignoresCase) || namedOf(call, "count") || /\(\?[a-zL]+[):]/.test(written ?? "");
    if (written === undefined || !subject || isUnusual) return undefined;
    // Python's `$` also matches before a last line feed.
    const ending = method === "fullmatch" ? "$$" : "\\n?$$";
    const source = written
      .replace(/(?<!\\)\$$/, ending)
      .replace(/\\Z$/, "$$")
      .replace(/^\\A/, "^")
      .replaceAll("(?P<", "(?<");
    const whole =
      /^[^^].*\$$/s.test(source) && method === "match" && !source.includes("|") ? `^${source}` : anchor(source);
    return { source: whole, flags: `${ignoresCase ? "i" : ""}${method === "sub" ? "g" : ""}`, subject, replacement };
  }
}

const tokensOf = (source: string): string[] => source.match(TOKEN) ?? [];

function atomAdmits(atom: string, flags: string, characters: string): boolean {
  const one = compile({ source: `^${atom}$`, flags: flags.replace(/[gy]/g, "") });
  return !one || /^\\[\dck]/.test(atom) || [...characters].some((each) => one.test(each));
}

/** Whether no part of it can match any of these characters. */
export const avoids = ({ source, flags }: Expression, characters: string): boolean =>
  tokensOf(source).every((token) => STRUCTURE.test(token) || !atomAdmits(token, flags, characters));

/** Whether it must match a text from its start to its end. */
export function isWhole({ source, flags }: Expression): boolean {
  const tokens = tokensOf(source);
  let depth = 0;
  const hasTopChoice = tokens.some((token) => {
    depth += token.startsWith("(") ? 1 : token === ")" ? -1 : 0;
    return token === "|" && depth === 0;
  });
  return !flags.includes("m") && !hasTopChoice && tokens[0] === "^" && tokens.at(-1) === "$";
}

/** Whether it only chooses between words that it spells out. */
export const listsWords = ({ source }: Expression): boolean => /^\^\((?:\?:)?[\w|-]+\)\$$/.test(source);

export const isAnchored = ({ source }: Expression): boolean =>
  tokensOf(source).some((token) => token === "^" || token === "$");

/** Whether it finds each of these characters wherever it stands. */
export function findsEach({ source, flags }: Expression, characters: string): boolean {
  const [atom = "", ...rest] = tokensOf(source);
  return (
    /^\+?$/.test(rest.join("")) &&
    !STRUCTURE.test(atom) &&
    [...characters].every((each) => compile({ source: atom, flags })?.test(each))
  );
}

/** Whether some part of it takes a run of nearly any characters. */
export const takesAnything = ({ source }: Expression): boolean =>
  /(?<!\\)\.[*+]|\[\^[^\]]{1,3}\][*+]|\\S[*+]/.test(source);

/**
 * How deep a script's tree could be, judged before it is parsed: the parser is recursive native code, and overflowing
 * its stack would end the process. Any bracket, operator or prefix word may add a level, until its statement or list
 * item ends. Slashes and JSX text are told apart by a guess, so a file that is made to mislead this can still pass.
 */

/** A link of a chain, as in `a + b + c` or `a.b.c`, costs least. What passes also leaves room for our own recursion. */
const MAX_DEPTH = 12_000;
const [CHAINED, NESTED, BRACKET] = [2, 3, 12];
const MAX_REGEX_LENGTH = 20_000;

const BEFORE_REGEX = /^(?:[^\w$)\]}"<]|return|typeof|case|)$/;
const ENDS_VALUE = /^[\w$)\]}"]/;
const HEADS = new Set(["if", "for", "while", "with"]);
const CONTINUES = /^(?:in|instanceof|as|satisfies|extends)$/;

/** The inside of one pair of brackets. */
class Level {
  /** What the statement or item has added so far, and its tallest pair of brackets. */
  run = 0;
  inner = 0;
  /** What its chain of `else` has added. */
  branches = 0;
  height = 0;
  /** `run` at each open JSX tag. */
  readonly tags: number[] = [];

  constructor(
    readonly base: number,
    readonly isInTemplate = false,
  ) {}

  add(cost: number): void {
    this.run += cost;
    this.height = Math.max(this.height, this.branches + this.run + this.inner);
  }

  restart(): void {
    this.run = this.inner = 0;
    if (this.tags.length > 0) this.tags.length = 0;
  }
}

const isWordCode = (code: number): boolean =>
  ((code | 32) >= 97 && (code | 32) <= 122) || (code >= 48 && code <= 57) || code === 95 || code === 36 || code > 127;

function after(text: string, mark: string, from: number): number {
  const at = text.indexOf(mark, from);
  return at < 0 ? text.length : at + mark.length;
}

/** Past the closing quote, or the end of the line. A template's text ends at `${` instead of at a line's end. */
function afterQuoted(text: string, quote: string, from: number): number {
  for (let at = from; at < text.length; at++) {
    const char = text[at];
    if (char === "\\") at += text[at + 1] === "\r" ? 2 : 1;
    else if (char === quote || (quote === "`" ? char === "{" && text[at - 1] === "$" : char === "\n")) return at + 1;
  }
  return text.length;
}

/** Undefined when no regular expression starts before `from`. */
function afterRegex(text: string, from: number): number | undefined {
  for (let at = from, isInClass = false; at < Math.min(text.length, from + MAX_REGEX_LENGTH); at++) {
    const char = text[at];
    if (char === "\n") break;
    if (char === "\\") at++;
    else if (char === "[" || char === "]") isInClass = char === "[";
    else if (char === "/" && !isInClass) return at + 1;
  }
  return undefined;
}

export function isTooDeep(text: string): boolean {
  if (text.length * BRACKET <= MAX_DEPTH) return false;
  const outer: Level[] = [];
  let level = new Level(0);
  // A word, a mark, or `"` for any literal.
  let previous = "";
  let isNewLine = false;
  for (let at = 0; at < text.length; ) {
    const code = text.charCodeAt(at++);
    if (code <= 32) {
      isNewLine ||= code === 10 || code === 13;
      continue;
    }
    let token = text[at - 1] as string;
    const next = text[at];
    if (token === "/" && (next === "/" || next === "*")) {
      at = next === "/" ? after(text, "\n", at) - 1 : after(text, "*/", at + 1);
      continue;
    }
    if (isWordCode(code)) {
      const start = at - 1;
      while (isWordCode(text.charCodeAt(at))) at++;
      token = text.slice(start, at);
      if (token === "else") level.branches += NESTED;
      else if (token === "if" && previous !== "else") level.branches = 0;
      const mayStart = previous === "}" || (isNewLine && ENDS_VALUE.test(previous));
      if (token === "case" || token === "else" || (mayStart && !CONTINUES.test(token))) level.restart();
      else if (isWordCode(previous.charCodeAt(0)) || HEADS.has(token)) level.add(NESTED);
    } else if (token === "," || token === ";") {
      level.restart();
    } else if (token === '"' || token === "'") {
      at = afterQuoted(text, token, at);
      token = '"';
    } else if (token === "(" || token === "[" || token === "{") {
      level.add(CHAINED);
      outer.push(level);
      level = new Level(level.base + level.branches + level.run + BRACKET - CHAINED);
    } else if (token === ")" || token === "]" || token === "}" || token === "`") {
      const isText = token === "`" || level.isInTemplate;
      if (token === "`") level.add(CHAINED);
      else {
        const { height } = level;
        level = outer.pop() ?? level;
        level.inner = Math.max(level.inner, height);
        level.add(0);
      }
      if (isText) {
        at = afterQuoted(text, "`", at);
        token = text[at - 1] === "{" ? "{" : '"';
        if (token === "{") {
          outer.push(level);
          level = new Level(level.base + level.branches + level.run + BRACKET, true);
        }
      }
    } else if (token === "/" && (previous === "<" || next === ">")) {
      if (previous === "<") level.tags.pop();
      level.run = level.tags.pop() ?? level.run;
      at = next === ">" ? at + 1 : Math.min(after(text, ">", at), at + 80);
      token = ">";
    } else {
      const end = token === "/" && BEFORE_REGEX.test(previous) ? afterRegex(text, at) : undefined;
      if (end !== undefined) [at, token] = [end, '"'];
      else {
        if (token === "<") level.tags.push(level.run);
        level.add(costOf(token, previous, next));
      }
    }
    if (level.base + level.height > MAX_DEPTH) return true;
    previous = token;
    isNewLine = false;
  }
  return false;
}

/** What groups to the right, or stands before its operand, takes more stack than what groups to the left. */
function costOf(mark: string, previous: string, next: string | undefined): number {
  if (mark === "<") return 2 * NESTED;
  // These only finish or repeat a mark that has counted.
  if (mark === ">" || (mark === "=" && /[=!]/.test(previous)) || (mark === previous && /[&|?]/.test(mark))) return 0;
  // With its colon, a condition is one nested level.
  if (mark === "?") return NESTED - CHAINED;
  if (mark === ":") return CHAINED;
  if (mark === "=" || (mark === "*" && next === "*")) return NESTED;
  return ENDS_VALUE.test(previous) ? CHAINED : NESTED;
}

/** Patterns for the way to a function, such as `child_process.exec`. `*` stands for any text, and `{a,b}` for either. */
const MARKS: Record<string, string> = { "*": ".*", "{": "(?:", "}": ")", ",": "|" };

export function pathPattern(patterns: readonly string[]): RegExp {
  const sources = patterns.map((pattern) => pattern.replace(/[^\w]/g, (mark) => MARKS[mark] ?? RegExp.escape(mark)));
  return new RegExp(`^(?:${sources.join("|") || "(?!)"})$`);
}

/** One Go file: its imports and directives, and, only if they are asked for, its top-level declarations. */
import { closing, isName, linesOf, nesting, stringValue, type Token, tokensOf } from "./tokens.ts";

export interface Import {
  path: string;
  /** As written: a name, `.` or `_`. */
  alias: string | undefined;
  line: number;
}

export interface Declaration {
  file: GoFile;
  keyword: string;
  /** What other code calls it. A method goes by its receiver's type, since only a value of that type can call it. */
  names: string[];
  isMethod: boolean;
  tokens: Token[];
}

const KEYWORDS = new Set(["func", "type", "var", "const", "import"]);

export class GoFile {
  readonly imports: Import[] = [];
  readonly isTest: boolean;
  /** Marked so that no build takes it, as a generator is. Every other constraint may hold somewhere. */
  readonly isIgnored: boolean;
  readonly isMalformed: boolean;
  readonly packageName: string;
  /** The comments before the package clause. */
  readonly preamble: string;
  readonly lineOf: (offset: number) => number;
  /** The string literals that went into a path. */
  readonly understood: [number, number][] = [];
  private parsed: Declaration[] | undefined;

  constructor(
    readonly path: string,
    readonly text: string,
  ) {
    this.isTest = path.endsWith("_test.go");
    this.lineOf = linesOf(text).lineAt;
    const tokens = tokensOf(text);
    const next = (): Token | undefined => {
      let token = tokens.next().value;
      while (token?.text === ";") token = tokens.next().value;
      return token;
    };
    const clause = tokens.next().value;
    this.isMalformed = clause?.text !== "package";
    this.preamble = text.slice(0, clause?.start);
    this.isIgnored = /^\/\/(go:build| \+build) ignore\s*$/m.test(this.preamble);
    this.packageName = tokens.next().value?.text ?? "";
    for (let token = next(); token?.text === "import"; token = next()) {
      const first = next();
      const isGroup = first?.text === "(";
      for (let spec = isGroup ? next() : first; spec && spec.text !== ")"; spec = isGroup ? next() : undefined) {
        const alias = stringValue(spec.text) === undefined ? spec.text : undefined;
        this.imports.push({
          path: stringValue((alias ? next() : spec)?.text) ?? "",
          alias,
          line: this.lineOf(spec.start),
        });
      }
    }
  }

  /** Whether it may import more than `imports` lists, which takes a syntax error. */
  hasStrayImport(): boolean {
    const last = this.text
      .matchAll(/^[ \t]*import\b/gm)
      .toArray()
      .at(-1);
    return last !== undefined && this.lineOf(last.index) > (this.imports.at(-1)?.line ?? 0);
  }

  /** Each pattern of its `//go:embed` lines. */
  embeds(): { pattern: string; line: number }[] {
    if (!this.text.includes("//go:embed")) return [];
    return [...this.text.matchAll(/^[ \t]*\/\/go:embed[ \t](.*)$/gm)].flatMap(({ 1: words = "", index }) =>
      (words.match(/"(?:[^"\\]|\\.)*"|`[^`]*`|\S+/g) ?? []).map((word) => ({
        pattern: (stringValue(word) ?? word).replace(/^all:/, ""),
        line: this.lineOf(index),
      })),
    );
  }

  get declarations(): Declaration[] {
    this.parsed ??= this.split().map((tokens) => this.describe(tokens));
    return this.parsed;
  }

  private split(): Token[][] {
    const groups: Token[][] = [];
    let [depth, previous] = [0, ""];
    for (const token of tokensOf(this.text)) {
      if (
        depth === 0 &&
        KEYWORDS.has(token.text) &&
        (previous === ";" || (token.first && previous !== "=" && previous !== ","))
      )
        groups.push([]);
      groups.at(-1)?.push(token);
      depth += nesting(token.text);
      previous = token.text;
    }
    return groups.filter(([first]) => first?.text !== "import");
  }

  private describe(tokens: Token[]): Declaration {
    const keyword = tokens[0]?.text ?? "";
    const isMethod = keyword === "func" && tokens[1]?.text === "(";
    const declaration = { file: this, keyword, tokens, isMethod };
    if (isMethod) {
      const receiver = tokens.slice(2, closing(tokens, 1)).map(({ text }) => text);
      return {
        ...declaration,
        names: receiver
          .slice(0, receiver.includes("[") ? receiver.indexOf("[") : undefined)
          .filter(isName)
          .slice(-1),
      };
    }
    // A name starts a line of a group, or follows a comma after one that does.
    let [depth, isNaming] = [0, false];
    const level = tokens[1]?.text === "(" ? 1 : 0;
    const names = tokens.slice(1).filter(({ text, first }, at) => {
      const starts = depth === level && (at === level || (level === 1 && (first || tokens[at]?.text === ";")));
      isNaming = starts || (isNaming && (text === "," || tokens[at]?.text === ","));
      depth += nesting(text);
      return isNaming && isName(text);
    });
    return { ...declaration, names: names.map(({ text }) => text) };
  }
}

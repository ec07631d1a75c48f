/**
 * Works out, within one package, which strings a Go expression may be. Scopes are declarations: every assignment to
 * a name counts for each of its uses there, so shadowing only adds possibilities. What is not recognised is unknown.
 * A list stands for its items, and a temporary file for its path.
 */
import {
  ANY,
  concatenate,
  either,
  fromGlob,
  joinPath,
  parentOf,
  SELF,
  TEMPORARY,
  UNKNOWN,
  type Value,
} from "../patterns.ts";
import type { Declaration, GoFile } from "./file.ts";
import { argumentsAt, closing, isName, nesting, split, stringValue, type Token } from "./tokens.ts";

const textOf = (tokens: readonly Token[]): string => tokens.map(({ text }) => text).join("");
const isTemporary = (value: Value): boolean => value.every((path) => path.startsWith(TEMPORARY));

/** What a variable holds until it is assigned. */
const ZERO: Value = [""];
const MAX_DEPTH = 12;
export const MAX_BRACKETS = 100;

/** The import path that a name stands for in a file. */
export function importedAs({ imports }: GoFile, name: string): string | undefined {
  return imports.find(({ alias, path }) => (alias ?? path.slice(path.lastIndexOf("/") + 1)) === name)?.path;
}

/** The tokens from `start` to the end of their statement. */
export function statementFrom(tokens: readonly Token[], start: number): Token[] {
  let [end, depth] = [start, 0];
  for (; end < tokens.length; end++) {
    const { text, first } = tokens[end] as Token;
    const continues = end === start || /^[+,.(]$/.test(tokens[end - 1]?.text ?? "");
    if (depth === 0 && ((first && !continues) || text === ";" || nesting(text) < 0)) break;
    depth += nesting(text);
  }
  return tokens.slice(start, end);
}

export class GoEvaluator {
  private readonly variables = new Map<string, Value>();
  private depth = 0;
  private brackets = 0;

  /** `files` are the package's, tests included. */
  constructor(private readonly files: readonly GoFile[]) {}

  strings(tokens: readonly Token[] | undefined, within: Declaration): Value {
    if (!tokens?.length || this.brackets > MAX_BRACKETS) return UNKNOWN;
    this.brackets++;
    const value = concatenate(split(tokens, "+").map((term) => this.term(term, within)));
    this.brackets--;
    return value;
  }

  private term(tokens: readonly Token[], within: Declaration): Value {
    const [first, second, third] = tokens;
    if (!first) return UNKNOWN;
    if (tokens.length === 1) {
      const text = stringValue(first.text);
      if (text !== undefined) within.file.understood.push([first.start, first.start + first.text.length]);
      return text !== undefined ? [text] : isName(first.text) ? this.variable(first.text, within) : UNKNOWN;
    }
    if (first.text === "(" && closing(tokens, 0) === tokens.length - 1)
      return this.strings(tokens.slice(1, -1), within);
    if (textOf(tokens.slice(0, 4)) === "[]string{" && closing(tokens, 3) === tokens.length - 1)
      return either(argumentsAt(tokens, 3).map((each) => this.strings(each, within)));
    const path = second?.text === "." ? importedAs(within.file, first.text) : undefined;
    if (path === "os" && textOf(tokens.slice(2)) === "Args[0]") return [SELF];
    if (second?.text !== "." || tokens[3]?.text !== "(" || closing(tokens, 3) !== tokens.length - 1) return UNKNOWN;
    const args = (): Value[] => argumentsAt(tokens, 3).map((each) => this.strings(each, within));
    switch (`${path?.replace("path/filepath", "path") ?? ""}.${third?.text}`) {
      case "path.Join":
        return joinPath(args());
      case "path.Dir":
        return parentOf(args()[0] ?? UNKNOWN);
      case "path.Clean":
      case "path.Abs":
      case "path.FromSlash":
      case "path.ToSlash":
      case "path.EvalSymlinks":
        return args()[0] ?? UNKNOWN;
      case "path.Glob":
        return fromGlob(args()[0] ?? UNKNOWN);
      case ".Name":
        return isTemporary(this.variable(first.text, within)) ? [TEMPORARY] : UNKNOWN;
      case "fmt.Sprintf":
        return this.format(args());
      case "os.Getwd":
        return ["."];
      case "os.Executable":
        return [SELF];
      case ".TempDir":
      case "os.TempDir":
      case "os.MkdirTemp":
      case "os.CreateTemp":
      case "io/ioutil.TempFile":
      case "io/ioutil.TempDir":
        return [TEMPORARY];
      default:
        return UNKNOWN;
    }
  }

  private format([formats = UNKNOWN, ...args]: Value[]): Value {
    const fill = (format: string): Value => {
      const pieces = format.split(/(%[^a-zA-Z%]*[a-zA-Z%])/);
      const isPlain = !/%[^a-zA-Z%]*[%[*]/.test(format);
      return concatenate(
        pieces.map((piece, at) =>
          at % 2 === 0 ? [piece] : isPlain && /^%[sv]$/.test(piece) ? (args[(at - 1) / 2] ?? UNKNOWN) : UNKNOWN,
        ),
      );
    };
    return either(formats.map((format) => (format.includes(ANY) ? UNKNOWN : fill(format))));
  }

  /** The package's declarations that hold a name. */
  private mentioning(name: string): Declaration[] {
    return this.files
      .filter(({ text }) => text.includes(name))
      .flatMap(({ declarations }) => declarations.filter(({ tokens }) => tokens.some(({ text }) => text === name)));
  }

  /** One that depends on itself, as in a loop, may be anything. */
  private variable(name: string, within: Declaration): Value {
    const key = `${within.file.path} ${within.tokens[0]?.start} ${name}`;
    const known = this.variables.get(key);
    if (known || this.depth > MAX_DEPTH) return known ?? UNKNOWN;
    this.variables.set(key, UNKNOWN);
    this.depth++;
    const value = this.assignments(name, within);
    this.depth--;
    this.variables.set(key, value);
    return value;
  }

  private assignments(name: string, within: Declaration): Value {
    const declares = new RegExp(`(^|\\n)(const|var)?[\\s(]*(\\w+, *)*${RegExp.escape(name)}\\b`);
    const globals = this.files
      .filter(({ text }) => text.includes(name) && declares.test(text))
      .flatMap(({ declarations }) =>
        declarations.filter(({ keyword, names }) => keyword !== "func" && names.includes(name)),
      );
    const isVariable = globals.some(({ keyword }) => keyword === "var");
    const holders = new Set([within, ...(isVariable ? this.mentioning(name) : globals)]);
    const values = [...holders].flatMap((holder) =>
      holder.tokens.flatMap(({ text }, at) =>
        text === name && holder.tokens[at - 1]?.text !== "." ? this.assigned(holder, at) : [],
      ),
    );
    const given = values.filter((value) => value !== ZERO);
    // Another package may set an exported variable.
    if (given.length === 0 || (isVariable && /^[A-Z]/.test(name))) return UNKNOWN;
    // A temporary folder is made before it is used.
    return either(given.every(isTemporary) ? given : values);
  }

  /** What the name at `at` is given there; nothing, where it is only used. */
  private assigned(holder: Declaration, at: number): Value[] {
    const { tokens } = holder;
    const textAt = (position: number): string => tokens[position]?.text ?? "";
    if (textAt(at - 1) === "&") return [UNKNOWN];
    let [start, end] = [at, at + 1];
    while (textAt(start - 1) === "," && isName(textAt(start - 2))) start -= 2;
    while (textAt(end) === "," && isName(textAt(end + 1))) end += 2;
    // A list or a pointer is declared, or an item is set.
    if (
      textAt(end) === "*" ||
      (textAt(end) === "[" && (textAt(end + 1) === "]" || /^\+?=$/.test(textAt(closing(tokens, end) + 1))))
    )
      return [UNKNOWN];
    const isTyped = !tokens[end]?.first && (isName(textAt(end)) || textAt(end) === "...");
    if (isTyped && textAt(end + 1) !== "=") return textAt(start - 1) === "var" ? [ZERO] : [this.parameter(holder, at)];
    const operator = textAt(end + Number(isTyped));
    if (operator === "+=") return [UNKNOWN];
    // A list may go on with a field or an element, as in `a, b.c = f()`.
    if (operator !== "=" && operator !== ":=")
      return end > at + 1 && statementFrom(tokens, at).some(({ text }) => text === "=") ? [UNKNOWN] : [];
    if (textAt(start - 1) === "," || textAt(start - 1) === ".") return [UNKNOWN];
    const sources = split(statementFrom(tokens, end + Number(isTyped) + 1), ",");
    const position = (at - start) / 2;
    const [source = []] = sources;
    if (sources.length === 1 && position === 1) {
      if (textOf(source) === "runtime.Caller(0)") return [[holder.file.path]];
      const body = textOf(source.slice(1, 5)) === "[]string{" ? closing(source, 4) + 1 : 2;
      if (source[0]?.text === "range" && source[body]?.text === "{")
        return [this.strings(source.slice(1, body), holder)];
    }
    return [sources.length > 1 || position === 0 ? this.strings(sources[position], holder) : UNKNOWN];
  }

  /** What every call gives a parameter, if the function is only ever called, and only in this package. */
  private parameter(holder: Declaration, at: number): Value {
    const {
      tokens,
      names: [name = ""],
      keyword,
      isMethod,
      file,
    } = holder;
    const isPrivate = keyword === "func" && !isMethod && (file.isTest || /^[a-z_]/.test(name));
    const parameters = isPrivate && tokens[2]?.text === "(" ? argumentsAt(tokens, 2) : [];
    const position = parameters.findIndex(([first]) => first === tokens[at]);
    if (position < 0 || parameters[position]?.[1]?.text === "...") return UNKNOWN;
    const given = this.mentioning(name).flatMap((caller) =>
      caller.tokens.flatMap((token, index) => {
        if (token.text !== name || token === tokens[1]) return [];
        const args = caller.tokens[index + 1]?.text === "(" ? argumentsAt(caller.tokens, index + 1) : [];
        return [args.length >= parameters.length ? this.strings(args[position], caller) : UNKNOWN];
      }),
    );
    return given.length > 0 ? either(given) : UNKNOWN;
  }
}

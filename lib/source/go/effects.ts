/** The files that a Go declaration reads and the programs that it starts, through the functions that the facts list. */
import { GO_EFFECTS } from "../../facts/effects.ts";
import { changeOfFolder, type Effect, either, fromGlob, UNKNOWN, type Value } from "../patterns.ts";
import { type GoEvaluator, importedAs, MAX_BRACKETS, statementFrom } from "./evaluate.ts";
import type { Declaration, GoFile } from "./file.ts";
import { argumentsAt, closing, nesting } from "./tokens.ts";

const METHODS = new RegExp(`\\.\\s*(${[...GO_EFFECTS.methods.keys()].join("|")})\\b`);

/** False when no declaration of the file can have an effect, which spares reading it further. */
export function mayHaveEffects({ imports, text }: GoFile): boolean {
  const isUsed = (path: string): boolean =>
    GO_EFFECTS.functions
      .get(path)
      ?.keys()
      .some((name) => text.includes(name)) ?? false;
  return imports.some(({ path }) => isUsed(path)) || METHODS.test(text);
}

export function effectsOf(declaration: Declaration, values: GoEvaluator): Effect[] {
  const { tokens, file } = declaration;
  const dotted = file.imports.filter(({ alias }) => alias === ".");
  let depth = 0;
  return tokens.flatMap(({ text: name, start }, at): Effect[] => {
    depth += nesting(name);
    const isMember = tokens[at - 1]?.text === ".";
    const paths = isMember ? [importedAs(file, tokens[at - 2]?.text ?? "")] : dotted.map(({ path }) => path);
    const listed = paths.map((path) => GO_EFFECTS.functions.get(path ?? "")?.get(name)).find(Boolean);
    const effect = listed ?? (isMember && paths[0] === undefined ? GO_EFFECTS.methods.get(name) : undefined);
    if (effect === undefined) return [];

    const line = file.lineOf(start);
    const unknown: Effect[] = [{ kind: "unknown", what: `uses ${name} in a way that is not followed`, line }];
    // A pointer to a command is only a type. Any other mention may be one that is made by hand.
    if (effect === "literal") return tokens[at - (isMember ? 3 : 1)]?.text === "*" ? [] : unknown;
    if (effect === "unknown" || depth > MAX_BRACKETS || tokens[at + 1]?.text !== "(") return unknown;
    const args = argumentsAt(tokens, at + 1);
    // An empty path names no file.
    const value = (position: number): Value => {
      const strings = values.strings(args[position], declaration);
      return strings.length > 1 ? strings.filter(Boolean) : strings;
    };
    const all = (): Value[] => args.map((_, position) => value(position));
    switch (effect) {
      case "chdir":
        return changeOfFolder(value(0), line);
      case "start":
      case "start-second":
        if (/\.(Args|Path)(\[[^\]]*\])?=(?!=)/.test(textAfter(declaration, at))) return unknown;
        return [
          {
            kind: "start",
            command: all().slice(Number(effect !== "start")),
            folder: isHandedOn(declaration, at - (isMember ? 2 : 0), at + 1) ? UNKNOWN : folderOf(declaration, values),
            line,
          },
        ];
      case "glob":
        return [{ kind: "read", path: fromGlob(value(0)), line }];
      case "read-all":
        return [{ kind: "read", path: either(all()), line }];
      default:
        return [{ kind: "read", path: value(["read", "read-second", "read-third"].indexOf(effect)), line }];
    }
  });
}

const textAfter = ({ tokens }: Declaration, at: number): string =>
  tokens
    .slice(at)
    .map(({ text }) => text)
    .join("");

/**
 * Whether other code gets the command, and may send it anywhere. Its call is at `start`, with a parenthesis at `open`.
 */
function isHandedOn({ tokens }: Declaration, start: number, open: number): boolean {
  const textAt = (at: number): string => tokens[at]?.text ?? "";
  if (textAt(closing(tokens, open) + 1) === ".") return false;
  if (textAt(start - 1) !== ":=" || textAt(start - 3) === ",") return true;
  return tokens.some(({ text }, at) => text === textAt(start - 2) && !/^(\.|:?=)$/.test(textAt(at + 1)));
}

/** Where the declaration's commands may start. */
function folderOf(declaration: Declaration, values: GoEvaluator): Value | undefined {
  const { tokens } = declaration;
  const set = tokens.flatMap(({ text }, at) =>
    text === "Dir" && tokens[at - 1]?.text === "." && tokens[at + 1]?.text === "="
      ? [values.strings(statementFrom(tokens, at + 2), declaration)]
      : [],
  );
  return set.length > 0 ? either([["."], ...set]) : undefined;
}

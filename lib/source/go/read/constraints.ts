/**
 * Which builds take a file, by its name and its `//go:build` or `// +build` lines. A tag is true, false or open.
 * With no tags given, all are open but `ignore`. Given tags fix the custom ones, and the system or architecture if they
 * name one. What the toolchain sets (`cgo`, `race`, its release) stays open unless it is given, as `cgo` or `!cgo`.
 */
import { basename } from "node:path";
import { GO_FACTS } from "../../../facts/go.ts";
import type { GoFile } from "../file.ts";

/**
 * `always`: every build in question takes it. `usual`: the usual one does, which is linux/amd64 with cgo and no custom
 * tag, as far as the tags say nothing else. `other`: only another may. `never`: none does.
 */
export type Inclusion = "always" | "usual" | "other" | "never";

/** Kleene's logic: `and` is the minimum, `or` the maximum. */
const [FALSE, OPEN, TRUE] = [0, 0.5, 1];
const TOOLCHAIN = /^(cgo|gc|gccgo|race|msan|asan|boringcrypto|\w+\..*)$/;
const MAX_TOKENS = 2000;
const { systems, unixSystems, impliedSystems, architectures, release } = GO_FACTS;

const truth = (holds: boolean): number => (holds ? TRUE : FALSE);

/** Over every choice among the alternatives. */
const across = (choices: readonly string[], holds: (choice: string) => boolean): number =>
  choices.every(holds) ? TRUE : choices.some(holds) ? OPEN : FALSE;

export class Constraints {
  private readonly systems: string[];
  private readonly architectures: string[];

  constructor(private readonly tags: readonly string[]) {
    this.systems = tags.filter((tag) => systems.includes(tag));
    this.architectures = tags.filter((tag) => architectures.includes(tag));
  }

  inclusionOf(file: GoFile): Inclusion {
    const terms = [...suffixesOf(file.path), ...linesOf(file.preamble)];
    if (file.imports.some(({ path }) => path === "C")) terms.push("cgo");
    if (terms.length === 0) return "always";
    const value = (isUsual: boolean): number =>
      Math.min(...terms.map((term) => evaluate(term, (tag) => this.valueOf(tag, isUsual))));
    const possible = value(false);
    return possible === TRUE ? "always" : possible === FALSE ? "never" : value(true) > FALSE ? "usual" : "other";
  }

  private valueOf(tag: string, isUsual: boolean): number {
    const among = (given: string[], usual: string, all: string[]) =>
      given.length > 0 ? given : isUsual ? [usual] : all;
    if (tag === "unix" || systems.includes(tag)) {
      const matches = (system: string): boolean =>
        tag === "unix" ? unixSystems.includes(system) : system === tag || impliedSystems[system] === tag;
      return across(among(this.systems, "linux", systems), matches);
    }
    if (architectures.includes(tag))
      return across(among(this.architectures, "amd64", architectures), (each) => each === tag);
    if (this.tags.includes(tag) || this.tags.includes(`!${tag}`)) return truth(this.tags.includes(tag));
    if (isUsual) return truth(tag === "cgo" || tag === "gc" || Number(/^go1\.(\d+)$/.exec(tag)?.[1]) <= release);
    return tag !== "ignore" && (this.tags.length === 0 || TOOLCHAIN.test(tag)) ? OPEN : FALSE;
  }
}

function suffixesOf(path: string): string[] {
  const [stem = ""] = basename(path).split(".");
  const parts = stem
    .replace(/_test$/, "")
    .split("_")
    .slice(1);
  const [system = "", last = ""] = [parts.at(-2), parts.at(-1)];
  if (systems.includes(system) && architectures.includes(last)) return [system, last];
  return systems.includes(last) || architectures.includes(last) ? [last] : [];
}

/**
 * As expressions. A `+build` line counts only among the first line comments, before a blank line, and without
 * `go:build`.
 */
function linesOf(preamble: string): string[] {
  if (!preamble.includes("build")) return [];
  const comments = preamble.matchAll(/\/\*[\s\S]*?\*\/|\/\/.*/g);
  for (const { 0: comment, index } of comments) {
    const startsLine = preamble.slice(preamble.lastIndexOf("\n", index) + 1, index).trim() === "";
    if (startsLine && /^\/\/go:build\s/.test(comment)) return [comment.slice("//go:build".length)];
  }
  const lines = preamble
    .split("\n")
    .slice(0, -1)
    .map((line) => line.trim());
  const end = lines.findIndex((line) => line !== "" && !line.startsWith("//"));
  const leading = end < 0 ? lines : lines.slice(0, end);
  return leading.slice(0, Math.max(0, leading.lastIndexOf(""))).flatMap((line) => {
    const options = /^\/\/\s*\+build\s+(.+)/.exec(line)?.[1];
    return options ? [options.replace(/\s+/g, "||").replaceAll(",", "&&")] : [];
  });
}

/** What is malformed is open. */
function evaluate(expression: string, valueOfTag: (tag: string) => number): number {
  const tokens = expression.match(/&&|\|\||[\w.]+|\S/g) ?? [];
  let [at, isMalformed] = [0, tokens.length > MAX_TOKENS];
  const accept = (token: string): boolean => tokens[at] === token && ++at > 0;
  const any = (): number => {
    let value = every();
    while (accept("||")) value = Math.max(value, every());
    return value;
  };
  const every = (): number => {
    let value = term();
    while (accept("&&")) value = Math.min(value, term());
    return value;
  };
  const term = (): number => {
    if (accept("!")) return TRUE - term();
    if (accept("(")) {
      const value = any();
      isMalformed ||= !accept(")");
      return value;
    }
    const tag = tokens[at++] ?? "";
    isMalformed ||= !/^\w/.test(tag);
    return valueOfTag(tag);
  };
  const value = isMalformed ? OPEN : any();
  return isMalformed || at !== tokens.length ? OPEN : value;
}

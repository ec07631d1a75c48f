/**
 * The faults that can be seeded in a source file: a negated condition, or a panic or throw on entry to a function.
 * Go is matched line by line, as gofmt writes it, and the compiler judges the result. No fault moves a line.
 */
import type { Fault } from "./documents.ts";

const MESSAGE = '"injected fault"';

const SOURCES = { go: /\.go$/, js: /(?<!\.d)\.[cm]?[jt]sx?$/ };
const NOT_OURS = /(^|\/)(vendor|testdata|node_modules)\//;
const TEST = /(^|\/)(tests?|__tests__)\/|[._-](test|spec)(-d)?\.\w+$/;

const GO_COMMENT_OR_LITERAL = /\/\/.*|\/\*[\s\S]*?\*\/|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g;
const GO_FUNCTION = /^func .*\{(?=\r?$)/gm;
const GO_CONDITION = /^(\s*(?:\} else )?if (?:.*; )?)(.+) \{\r?$/gm;

export const isSource = (path: string, language: "go" | "js"): boolean =>
  SOURCES[language].test(path) && !NOT_OURS.test(path);

export const isTest = (path: string): boolean => TEST.test(path);

export function fits(text: string, { offset, removed }: Fault): boolean {
  return offset <= text.length && text.startsWith(removed, offset);
}

export function applyFault(text: string, { offset, removed, inserted }: Fault): string {
  return text.slice(0, offset) + inserted + text.slice(offset + removed.length);
}

function editsOf(path: string, text: string) {
  const at = (offset: number) => ({ path, line: text.slice(0, offset).split("\n").length, offset });
  return {
    negate(start: number, end: number): Fault {
      const removed = text.slice(start, end);
      return { kind: "negate-condition", ...at(start), removed, inserted: `!(${removed})` };
    },
    enter: (offset: number, inserted: string): Fault => ({
      kind: "fail-on-entry",
      ...at(offset),
      removed: "",
      inserted,
    }),
  };
}

function goFaults(path: string, text: string): Fault[] {
  const { negate, enter } = editsOf(path, text);
  const code = text.replace(GO_COMMENT_OR_LITERAL, (found) => found.replace(/[^\r\n]/g, "_"));
  return [
    ...code.matchAll(GO_FUNCTION).map(({ index, 0: line }) => enter(index + line.length, ` panic(${MESSAGE});`)),
    ...code
      .matchAll(GO_CONDITION)
      .map(({ index, 1: lead = "", 2: test = "" }) => negate(index + lead.length, index + lead.length + test.length)),
  ];
}

/** The parser is a native module, which only a JavaScript freeze has to load. */
export async function parses(path: string, text: string): Promise<boolean> {
  const { parseScript } = await import("../../source/js/parse.ts");
  return parseScript(path, text).errors.length === 0;
}

async function jsFaults(path: string, text: string): Promise<Fault[]> {
  const { parseScript, walk } = await import("../../source/js/parse.ts");
  const { negate, enter } = editsOf(path, text);
  const faults: Fault[] = [];
  walk(parseScript(path, text).program, (node, parent) => {
    if (node.type === "IfStatement") faults.push(negate(node.test.start, node.test.end));
    if (node.type === "BlockStatement" && parent?.type.includes("Function"))
      faults.push(enter(node.start + 1, ` throw new Error(${MESSAGE});`));
    return true;
  });
  return faults;
}

export async function faultsIn(path: string, text: string): Promise<Fault[]> {
  return SOURCES.go.test(path) ? goFaults(path, text) : jsFaults(path, text);
}

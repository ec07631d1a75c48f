/** Which script a command line runs, where that can be told from its words. */
import { ANY, type Value } from "../../source/patterns.ts";
import { anchor } from "./changes.ts";

const INTERPRETER = /^(node|nodejs|bun|tsx|ts-node)$/;
/** Flags of an interpreter that name no code and take no separate value. */
const PLAIN_FLAG =
  /^--(no-|experimental-(?!loader|config)|enable-|trace-|expose-|max-|harmony|inspect|stack-|disable-|unhandled-|version|smol)|^-v$/;

export interface Started {
  /** For each script that it may be, the absolute patterns where that may lie. */
  scripts: string[][];
  /** Otherwise the script is the program, and must name its own interpreter. */
  isInterpreted: boolean;
}

/** Undefined for any other program, and for an interpreter that is given code or told to find some. */
export function startedBy(
  [program = [ANY], ...args]: readonly Value[],
  folders: readonly string[],
): Started | undefined {
  const isInterpreted = program.every((path) => INTERPRETER.test(path));
  const words = args.filter((word, at) => !word.every((each) => PLAIN_FLAG.test(each) || (at === 0 && each === "run")));
  if (`${program} ${words[0]}` === "bun test") return undefined;
  const scripts = isInterpreted ? (words[0] ?? (args.length > 0 ? [] : [ANY])) : program;
  const isUnderstood = (script: string): boolean =>
    isInterpreted ? !script.startsWith("-") : script.includes("/") && !script.includes(ANY);
  if (folders.some((path) => path.includes(ANY)) || !scripts.every(isUnderstood)) return undefined;
  return {
    scripts: scripts.map((script) => [...new Set(folders.map((folder) => anchor(script, folder)))]),
    isInterpreted,
  };
}

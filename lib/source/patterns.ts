/**
 * What is known of a string that a program builds: its possible values, each a text in which `ANY` stands for a part
 * that only a run could tell. The front ends evaluate paths, commands and specifiers to these.
 */

export const ANY = "\0";
/** A folder that the program made for itself, outside the repository. */
export const TEMPORARY = "/\u0001";
/** The working folder, where a path was made absolute from it. */
export const WORKING = "/\u0003";
/** The running test program, as a command. */
export const SELF = "\u0002";

export type Value = readonly string[];
export const UNKNOWN: Value = [ANY];

const MAX_ALTERNATIVES = 64;
/** A few variables that each repeat the one before would fill the memory. */
const MAX_LENGTH = 20_000;

export function either(values: readonly Value[]): Value {
  const all = [...new Set(values.flat())];
  return all.length > MAX_ALTERNATIVES || all.some(({ length }) => length > MAX_LENGTH) ? UNKNOWN : all;
}

function fold(parts: readonly Value[], combine: (left: string, right: string) => Value): Value {
  return parts.reduce(
    (lefts, rights) => either(lefts.flatMap((left) => rights.map((right) => combine(left, right)))),
    [""],
  );
}

export const concatenate = (parts: readonly Value[]): Value => fold(parts, (left, right) => [left + right]);

export const joinPath = (parts: readonly Value[]): Value =>
  fold(parts, (left, right) => [left && right ? `${left}/${right}` : left || right]);

/** As `joinPath`, but an absolute part starts afresh, and so may one that is not known. */
export function resolvePath(parts: readonly Value[]): Value {
  return fold([[WORKING], ...parts], (left, right) => [
    right.startsWith("/") || right.startsWith(ANY) || !left ? right : `${left}/${right}`,
  ]);
}

/** What a value comes to in each of these working folders. */
export const workingIn = (value: Value, folders: readonly string[]): Value =>
  value.flatMap((path) =>
    path.includes(WORKING) ? folders.map((folder) => path.replaceAll(WORKING, () => folder)) : path,
  );

export const parentOf = (value: Value): Value => value.map((path) => (path.includes(ANY) ? ANY : `${path}/..`));

/** A glob, as far as it is plain text. */
export const fromGlob = (value: Value): Value => value.map((glob) => glob.replace(/[*?[{(!].*$/s, ANY));

/** For messages. */
export const showPattern = (pattern: string): string =>
  pattern.replaceAll(ANY, "…").replaceAll(TEMPORARY, "(temporary)").replaceAll(SELF, "(itself)");

/** What code does that an import graph would not show. `line` is where. */
export type Effect = { line: number } & (
  | { kind: "read"; path: Value }
  /** `command` is the program and its arguments. `folder` is where it starts, if that is set. */
  | { kind: "start"; command: Value[]; folder?: Value }
  | { kind: "unknown"; what: string }
);

/** Changing to a folder of its own moves a program's relative paths out of the repository; any other, to who knows where. */
export function changeOfFolder(folder: Value, line: number): Effect[] {
  return folder.every((path) => path === "." || path === WORKING || path.startsWith(TEMPORARY))
    ? []
    : [{ kind: "unknown", what: "changes its working directory", line }];
}

/** Whether a text holds a `..` step anywhere but in the spans that were understood. It could then be in any computed part. */
export function climbsElsewhere(text: string, understood: readonly (readonly [start: number, end: number])[]): boolean {
  return (
    text.includes("..") &&
    text
      .matchAll(/["'`/]\.\.(?=["'`/])/g)
      .some(({ index }) => !understood.some(([start, end]) => start <= index && index < end))
  );
}

/** What the driver needs from a test runner. A new runner is one more of these. */
import { posix } from "node:path";
import type { z } from "zod";
import type { Listed, UnitResult } from "../documents.ts";
import type { Profile } from "../profile.ts";

export interface Setting {
  profile: Profile;
  checkout: string;
  /** Where the runner's `helpers` lie. */
  helpers: string;
  /** The file for a report that cannot go to standard output. */
  report: string;
}

export interface Surroundings extends Setting {
  /** What the toolchain calls its version. */
  version: string;
  /** Runs the toolchain in the checkout for its standard output. Throws unless it succeeds. */
  ask(args: readonly string[]): Promise<string>;
  /** The files of the checkout, outside `node_modules` and `.git`. */
  files(): string[];
  /** A file of the checkout, if it is there. */
  text(path: string): string | undefined;
}

/** How one unit ended. `why` explains `invalid`. */
export type Ended = Omit<UnitResult, "unit"> & { why?: string };

export interface Output {
  stdout: string;
  stderr: string;
  report: string;
}

export interface Runner {
  language: "go" | "js";
  /** Files that its command needs, by name. */
  helpers?: Record<string, string>;
  list(surroundings: Surroundings): Promise<Listed[]>;
  /** The toolchain's arguments for these units, or for the full suite. */
  command(setting: Setting, units?: readonly string[]): string[];
  /** False for a unit that the command line would take for something else. */
  canName?(unit: string): boolean;
  /** The units that ended, by id. Pure, since every replay repeats it. */
  read(output: Output, checkout: string): Map<string, Ended>;
  /** What a person needs of standard output. */
  transcript?(stdout: string): string;
}

export const testFile = (path: string): Listed => ({ unit: path, id: path, tested: true });

export const inCheckout = (checkout: string, path: string): string =>
  posix.relative(checkout, posix.resolve(checkout, path));

/** Undefined for text that is not this JSON. The ending that it should have held is then missed, by name. */
export function jsonOf<Schema extends z.ZodType>(schema: Schema, text: string): z.output<Schema> | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

export function* jsonLines<Schema extends z.ZodType>(schema: Schema, text: string): Generator<z.output<Schema>> {
  for (const line of text.split("\n")) {
    const value = line.startsWith("{") ? jsonOf(schema, line) : undefined;
    if (value !== undefined) yield value;
  }
}

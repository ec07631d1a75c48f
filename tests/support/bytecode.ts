/** Asks `assay reach` about compiled code for the JVM or .NET. */
import { expect } from "bun:test";
import type { ListedMethod } from "../../lib/bytecode/analysis.ts";
import { assay } from "./assay.ts";

export const [LIVE, OPEN, DEAD] = ["reachable", "conditionally_reachable", "present_unreached"] as const;

export interface Report {
  results: { outcome: string; reasons: { code: string }[] }[];
  functions: ListedMethod[];
  blindSpots: { code: string }[];
  objects: { path: string }[];
}

async function ask(target: string, flags: readonly string[]): Promise<Report> {
  const { stdout, stderr } = await assay(["reach", target, "--format", "json", ...flags]);
  if (stdout === "") throw new Error(stderr);
  return JSON.parse(stdout);
}

export const reach = (target: string, ...flags: string[]): Promise<Report> => ask(target, ["--all", ...flags]);

export async function expectOutcomes(target: string, expected: Record<string, string>, ...flags: string[]) {
  const sinks = Object.keys(expected);
  const { results } = await ask(target, [...sinks.flatMap((sink) => ["--sink", sink]), ...flags]);
  expect(Object.fromEntries(results.map(({ outcome }, at) => [sinks[at], outcome]))).toEqual(expected);
}

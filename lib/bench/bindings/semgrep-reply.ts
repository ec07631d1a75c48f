/**
 * A reply in Semgrep's JSON, from a scan with one rule: a use of the sink. A match is a finding, with no path from an
 * entry point. Semgrep never claims that code cannot run, so a scan without a match proves nothing.
 */
import { z } from "zod";
import { analyzerFailure, type Said } from "../answer.ts";

export const SemgrepReply = z.object({
  results: z.array(z.object({ path: z.string(), start: z.object({ line: z.int() }) })),
  errors: z.array(z.object({ level: z.string() })),
});

export function saidBySemgrep({ results, errors }: z.infer<typeof SemgrepReply>): Said | undefined {
  if (errors.some(({ level }) => level === "error")) throw analyzerFailure("crashed", "its scan reports an error");
  const places = [...new Set(results.map(({ path, start }) => `${path}:${start.line}`))].sort();
  if (places.length === 0) return undefined;
  return { outcome: "reachable", reasons: places.map((message) => ({ code: "matched", message })) };
}

/** Finds the decisions that kept a run from a site. */
import type { Body } from "./body.ts";
import type { Findings, Refusal } from "./findings.ts";

/** Whether the site follows from one of `starts` through code that the run did not reach. */
export function leadsTo(body: Body, { reached }: Findings, starts: number[], site: number): boolean {
  const seen = new Set(starts);
  for (const address of seen) {
    const instruction = body.instructions.get(address);
    if (!instruction || reached.has(address)) continue;
    if (address === site) return true;
    for (const next of body.successors(instruction)) seen.add(next);
  }
  return false;
}

/** In the order of their places. */
export function refusalsBefore(body: Body, findings: Findings, site: number): Refusal[] {
  return [...findings.refusals.values()]
    .filter(({ to }) => leadsTo(body, findings, to, site))
    .sort((a, b) => a.site - b.site);
}

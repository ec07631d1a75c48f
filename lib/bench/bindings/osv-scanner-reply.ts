/**
 * A reply in osv-scanner's JSON, from a scan whose database holds one advisory: the sink. Its call analysis says
 * whether that is called, and gives no path. An advisory that it did not report, or did not analyse, proves nothing.
 */
import { z } from "zod";
import type { Said } from "../answer.ts";

const Group = z.object({ experimental_analysis: z.record(z.string(), z.object({ called: z.boolean() })).optional() });

export const OsvScannerReply = z.object({
  results: z.array(z.object({ packages: z.array(z.object({ groups: z.array(Group).default([]) })) })).nullable(),
});

export function saidByOsvScanner({ results }: z.infer<typeof OsvScannerReply>): Said | undefined {
  const groups = (results ?? []).flatMap(({ packages }) => packages.flatMap((each) => each.groups));
  if (groups.length === 0) return undefined;
  const analyses = groups.map((group) => Object.values(group.experimental_analysis ?? {}));
  if (analyses.flat().some(({ called }) => called))
    return { outcome: "reachable", reasons: [{ code: "called", message: "its call analysis finds a call" }] };
  if (analyses.some((each) => each.length === 0))
    return { outcome: "no_analysis", reasons: [{ code: "not-analysed", message: "it made no call analysis" }] };
  return { outcome: "present_unreached", reasons: [{ code: "uncalled", message: "its call analysis finds no call" }] };
}

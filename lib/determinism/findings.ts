/** The one normalisation policy: what is kept of a scanner's output, and so what counts as the same result. */
import { z } from "zod";
import type { Feed } from "../inventory/feed.ts";
import { packageKey, parsePurl } from "../inventory/purl.ts";
import { VexStatus } from "../inventory/vex.ts";
import { byText } from "../order.ts";

export const Policy = z.looseObject({ schema: z.literal("assay.normalisation/v1"), fields: z.array(z.string()) });

/** It is published, and hashed with the inputs. Change it whenever `normalise` or an adapter keeps something else. */
export const POLICY = {
  schema: "assay.normalisation/v1",
  fields: ["purl", "vulnerability", "score", "severity", "status"],
  purl: "canonical, with its qualifiers",
  vulnerability: "the id as reported; aliases join findings only between scanners",
  score: "the highest CVSS 3 base score, or else the highest CVSS 4",
  severity: "the scanner's own label, in lower case",
  status: "affected, unless the scanner reports that VEX hid it",
  order: "sorted; a finding that is reported twice counts twice",
} as const satisfies z.infer<typeof Policy>;

export const Finding = z.object({
  purl: z.string(),
  vulnerability: z.string(),
  score: z.number().nullable(),
  severity: z.string().nullable(),
  status: VexStatus,
  /** What joins it to other findings: the purl without qualifiers, and one name for all of the id's aliases. */
  package: z.string(),
  advisory: z.string(),
});
export type Finding = z.infer<typeof Finding>;

/** What an adapter takes from its scanner's output. */
export interface Reported {
  purl: string;
  vulnerability: string;
  score?: number | null;
  severity?: string | null;
  status?: VexStatus;
}

export function normalise(reported: readonly Reported[], feed: Feed): Finding[] {
  const findings = reported.map(({ purl: text, vulnerability, score, severity, status = "affected" }) => {
    const purl = parsePurl(text);
    const finding: Finding = {
      purl: purl?.toString() ?? text.toWellFormed(),
      vulnerability: vulnerability.toWellFormed(),
      score: score ?? null,
      severity: severity?.toLowerCase().toWellFormed() ?? null,
      status,
      package: purl ? packageKey(purl) : text.toWellFormed(),
      advisory: feed.nameOf(vulnerability.toWellFormed()),
    };
    return { finding, order: JSON.stringify(finding) };
  });
  return findings.sort((a, b) => byText(a.order, b.order)).map(({ finding }) => finding);
}

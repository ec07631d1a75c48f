/** The JSON that grype, trivy and osv-scanner print, as far as Assay reads it. */
import { z } from "zod";
import { preferredCvss } from "./cvss.ts";
import { listOf } from "./export.ts";

const GrypeMatch = z.object({
  vulnerability: z.object({
    id: z.string(),
    severity: z.string().optional(),
    description: z.string().optional(),
    cvss: listOf(z.object({ version: z.string(), metrics: z.object({ baseScore: z.number() }) })),
  }),
  relatedVulnerabilities: listOf(z.object({ id: z.string() })),
  artifact: z.object({ name: z.string(), version: z.string(), purl: z.string().optional() }),
  appliedIgnoreRules: listOf(z.object({ "vex-status": z.string().optional() })),
});
export type GrypeMatch = z.infer<typeof GrypeMatch>;

export const grypeScore = ({ vulnerability: { cvss } }: GrypeMatch): number | undefined =>
  preferredCvss(cvss.map(({ version, metrics }) => ({ version, score: metrics.baseScore })))?.score;

export const GrypeOutput = z.object({
  matches: z.array(GrypeMatch),
  ignoredMatches: listOf(GrypeMatch),
  /** For anything but an image, `target` is a path. */
  source: z
    .object({ target: z.object({ imageID: z.string(), repoDigests: listOf(z.string()) }) })
    .optional()
    .catch(undefined),
});

export const TrivyVulnerability = z.object({
  VulnerabilityID: z.string(),
  PkgName: z.string(),
  InstalledVersion: z.string().optional(),
  PkgIdentifier: z.object({ PURL: z.string().optional() }).optional(),
  Title: z.string().optional(),
  Severity: z.string().optional(),
  CVSS: z.record(z.string(), z.object({ V3Score: z.number().optional(), V40Score: z.number().optional() })).default({}),
});
export type TrivyVulnerability = z.infer<typeof TrivyVulnerability>;

export function trivyScore({ CVSS }: TrivyVulnerability): number | undefined {
  const scores = Object.values(CVSS).flatMap(({ V3Score, V40Score }) => [
    ...(V3Score ? [{ version: "3", score: V3Score }] : []),
    ...(V40Score ? [{ version: "4", score: V40Score }] : []),
  ]);
  return preferredCvss(scores)?.score;
}

export const TrivyResult = z.object({ Vulnerabilities: listOf(TrivyVulnerability) });

export const TrivyOutput = z.object({
  SchemaVersion: z.number(),
  Metadata: z.object({ ImageID: z.string().optional(), RepoDigests: listOf(z.string()) }).optional(),
  Results: listOf(TrivyResult),
});

const OsvScannerPackage = z.object({
  package: z.object({
    name: z.string(),
    version: z.string(),
    ecosystem: z.string(),
    /** In an image, `name` is the source package and this the installed one. */
    os_package_name: z.string().optional(),
  }),
  /** Whole OSV records. */
  vulnerabilities: listOf(z.unknown()),
  groups: listOf(z.object({ ids: z.array(z.string()).min(1), max_severity: z.string().optional() })),
});

export const OsvScannerOutput = z.object({
  results: z.array(z.object({ packages: z.array(OsvScannerPackage) })).nullable(),
});

/** Trivy. It reports by CVE, and keeps one of a package's repeated components. */
import { z } from "zod";
import { parseDocument } from "../../evidence/document.ts";
import { preferredCvss } from "../../inventory/cvss.ts";
import { listOf } from "../../inventory/osv.ts";
import { VexStatus } from "../../inventory/vex.ts";
import type { Reported } from "../findings.ts";
import { type Adapter, OUTPUT } from "./adapter.ts";
import { TRIVY_ECOSYSTEMS, trivyDatabase } from "./trivy-database.ts";

const Vulnerability = z.object({
  VulnerabilityID: z.string(),
  PkgName: z.string(),
  InstalledVersion: z.string().optional(),
  PkgIdentifier: z.object({ PURL: z.string().optional() }).optional(),
  Severity: z.string().optional(),
  CVSS: z.record(z.string(), z.object({ V3Score: z.number().optional(), V40Score: z.number().optional() })).default({}),
});

const Output = z.object({
  SchemaVersion: z.number(),
  Results: listOf(
    z.object({
      Vulnerabilities: listOf(Vulnerability),
      ExperimentalModifiedFindings: listOf(
        z.object({ Status: VexStatus.catch("not_affected"), Finding: Vulnerability }),
      ),
    }),
  ),
});

function reported({
  VulnerabilityID,
  PkgName,
  InstalledVersion,
  PkgIdentifier,
  Severity,
  CVSS,
}: z.infer<typeof Vulnerability>): Reported {
  const scores = Object.values(CVSS).flatMap(({ V3Score, V40Score }) => [
    ...(V3Score ? [{ version: "3", score: V3Score }] : []),
    ...(V40Score ? [{ version: "4", score: V40Score }] : []),
  ]);
  return {
    purl: PkgIdentifier?.PURL ?? `${PkgName}@${InstalledVersion}`,
    vulnerability: VulnerabilityID,
    score: preferredCvss(scores)?.score,
    severity: Severity,
  };
}

const OFFLINE = [
  "--skip-db-update",
  "--skip-java-db-update",
  "--skip-vex-repo-update",
  "--offline-scan",
  "--skip-version-check",
  "--disable-telemetry",
];

export const trivy: Adapter = {
  command: [
    "trivy",
    "sbom",
    "{sbom}",
    "--cache-dir",
    "{database}",
    ...OFFLINE,
    "--show-suppressed",
    "--format",
    "json",
    "--vex",
    "{vex}",
  ],
  env: {},
  exits: [0],
  database: trivyDatabase,
  ecosystems: Object.keys(TRIVY_ECOSYSTEMS),
  vex: (format) => (format === "cyclonedx-json" ? ["openvex", "csaf", "cyclonedx"] : ["openvex", "csaf"]),
  unsupported: /scanning is not yet supported|failed to detect SBOM format/i,
  read: (output) =>
    parseDocument(Output, output, OUTPUT).Results.flatMap(({ Vulnerabilities, ExperimentalModifiedFindings }) => [
      ...Vulnerabilities.map(reported),
      ...ExperimentalModifiedFindings.map(({ Status, Finding }) => ({ ...reported(Finding), status: Status })),
    ]),
};

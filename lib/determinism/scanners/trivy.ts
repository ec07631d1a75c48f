/** Trivy. It reports by CVE, and keeps one of a package's repeated components. */
import { z } from "zod";
import { parseDocument } from "../../evidence/document.ts";
import { listOf } from "../../inventory/export.ts";
import { TrivyOutput, TrivyResult, TrivyVulnerability, trivyScore } from "../../inventory/scanner-output.ts";
import { VexStatus } from "../../inventory/vex.ts";
import type { Reported } from "../findings.ts";
import { type Adapter, OUTPUT } from "./adapter.ts";
import { TRIVY_ECOSYSTEMS, trivyDatabase } from "./trivy-database.ts";

const Output = TrivyOutput.extend({
  Results: listOf(
    TrivyResult.extend({
      ExperimentalModifiedFindings: listOf(
        z.object({ Status: VexStatus.catch("not_affected"), Finding: TrivyVulnerability }),
      ),
    }),
  ),
});

function reported(vulnerability: TrivyVulnerability): Reported {
  const { VulnerabilityID, PkgName, InstalledVersion, PkgIdentifier, Severity } = vulnerability;
  return {
    purl: PkgIdentifier?.PURL ?? `${PkgName}@${InstalledVersion}`,
    vulnerability: VulnerabilityID,
    score: trivyScore(vulnerability),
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

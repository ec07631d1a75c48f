/** Grype. It reports each record apart, and each of a package's repeated components. */
import { parseDocument } from "../../evidence/document.ts";
import { type GrypeMatch, GrypeOutput, grypeScore } from "../../inventory/scanner-output.ts";
import { VexStatus } from "../../inventory/vex.ts";
import type { Reported } from "../findings.ts";
import { type Adapter, OUTPUT } from "./adapter.ts";
import { GRYPE_ECOSYSTEMS, grypeDatabase } from "./grype-database.ts";

function reported(match: GrypeMatch): Reported {
  const { artifact } = match;
  const { id, severity } = match.vulnerability;
  const score = grypeScore(match);
  return { purl: artifact.purl || `${artifact.name}@${artifact.version}`, vulnerability: id, score, severity };
}

export const grype: Adapter = {
  command: ["grype", "sbom:{sbom}", "--output", "json", "--vex", "{vex}"],
  env: {
    GRYPE_DB_CACHE_DIR: "{database}",
    GRYPE_DB_AUTO_UPDATE: "false",
    GRYPE_DB_VALIDATE_AGE: "false",
    GRYPE_CHECK_FOR_APP_UPDATE: "false",
  },
  exits: [0, 2],
  database: grypeDatabase,
  ecosystems: Object.keys(GRYPE_ECOSYSTEMS),
  // It reads every document in the format of the first, and fails on any other.
  vex: (_, offered) => [offered.includes("openvex") ? "openvex" : "csaf"],
  unsupported: /sbom format not recognized|unable to identify format/i,
  read(output) {
    const { matches, ignoredMatches } = parseDocument(GrypeOutput, output, OUTPUT);
    const hidden = ignoredMatches.map(
      (match): Reported => ({
        ...reported(match),
        status: VexStatus.catch("not_affected").parse(match.appliedIgnoreRules[0]?.["vex-status"]),
      }),
    );
    return [...matches.map(reported), ...hidden];
  },
};

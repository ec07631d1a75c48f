/**
 * A triage as SARIF. A reachable finding is a `fail` with its path, and an undecided one is `open`. Proven ones are
 * left out, since some viewers show every result as an alert.
 */
import { digestJson } from "../evidence/digest.ts";
import type { Finding, TriageReport } from "../reach/triage/documents.ts";
import type { Hop } from "../trace/trace.ts";
import { formatLog, type Location, location, message, type Result } from "./sarif-log.ts";

function placeOf(hop: Hop): Location {
  if ("file" in hop) return location(hop.file, hop.line, `${hop.via}: ${hop.function}`);
  return location(hop.object.replace(/^\/+/, ""), undefined, `${hop.via}: ${hop.function} at ${hop.address}`);
}

export function renderTriageSarif({ target, findings, results, unlisted, warnings, summary }: TriageReport): string {
  const shown = findings.filter(({ status }) => status !== "not_affected");
  const vulnerabilities = new Map(shown.map(({ vulnerability }) => [vulnerability.id, vulnerability]));
  const indexes = new Map(vulnerabilities.keys().map((id, index) => [id, index]));
  const paths = new Map(results.map(({ digest, trace }) => [digest, trace.hops]));

  const resultOf = (finding: Finding): Result => {
    const { vulnerability, package: found, status, outcome, reasons, traces, next = [] } = finding;
    const isAffected = status === "affected";
    const steps = (traces[0] ? (paths.get(traces[0]) ?? []) : []).map(placeOf);
    const headline = `${vulnerability.id} in ${found.name} ${found.version} is ${isAffected ? "reachable" : "undecided"}`;
    const parts = [headline, ...reasons.map((reason) => reason.message), ...next.map((step) => `to decide, ${step}`)];
    return {
      ruleId: vulnerability.id,
      ruleIndex: indexes.get(vulnerability.id) ?? 0,
      kind: isAffected ? "fail" : "open",
      level: isAffected ? "error" : "none",
      message: message(`${parts.join("; ")}.`),
      locations: [steps[0] ?? location(target.name)],
      codeFlows:
        steps.length > 0 ? [{ threadFlows: [{ locations: steps.map((step) => ({ location: step })) }] }] : undefined,
      partialFingerprints: { "assayFinding/v1": digestJson([vulnerability.id, found.name, found.version]) },
      properties: { status, outcome, purl: found.purls[0], reasons, traces },
    };
  };
  return formatLog({
    rules: Array.from(vulnerabilities.values(), ({ id, aliases, summary: title, score }) => ({
      id,
      shortDescription: message(title || id),
      properties: {
        tags: ["security"],
        aliases,
        ...(score !== undefined && { "security-severity": score.toFixed(1) }),
      },
    })),
    isSuccessful: true,
    notifications: [...unlisted, ...warnings].map((each) => ({
      level: "warning",
      message: message(`${each.message}.`),
    })),
    root: "The target, or the folder that holds it.",
    results: shown.map(resultOf),
    properties: { target, summary },
  });
}

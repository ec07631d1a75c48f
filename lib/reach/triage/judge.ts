/**
 * From observations to statuses. A finding is cleared only if every answer that bears on it is a complete proof about
 * this target, and affected only if a named function has a path. A package that is merely in use stays undecided.
 */

import { refusal } from "../../evidence/bundle.ts";
import { byText } from "../../order.ts";
import { impliedCoverage, type Outcome, type Reason, uniqueReasons } from "../../trace/vocabulary.ts";
import type { SinkResult } from "../documents.ts";
import { type Claim, isProven, type OpenVex, toOpenVex, traceDigest } from "../openvex.ts";
import {
  type Case,
  type Finding,
  type Observations,
  type Publication,
  Status,
  TRIAGE_SCHEMA,
  type TriageReport,
} from "./documents.ts";
import { nextSteps } from "./next.ts";

const FOREIGN: Reason = { code: "incomplete-proof", message: "a trace is not a complete proof about this target" };

const isWhole = ({ sink }: SinkResult): boolean => sink.endsWith(":*");

/** Exact paths first, and then the shortest. */
const byWitness = (a: SinkResult, b: SinkResult): number =>
  a.reasons.length - b.reasons.length || a.trace.hops.length - b.trace.hops.length || byText(a.sink, b.sink);

function findingOf(each: Case, answers: SinkResult[], target: Observations["target"]): Finding {
  const { vulnerability, level, obstacles, doubts, assumptions } = each;
  const conclude = (status: Status, outcome: Outcome, by: SinkResult[], reasons: Reason[]): Finding => ({
    vulnerability,
    package: each.package,
    level,
    status,
    outcome,
    coverage: impliedCoverage(outcome),
    reasons: uniqueReasons(reasons),
    traces: by.map(({ trace }) => traceDigest(trace)),
    ...(status === "not_affected" && { assumptions }),
    ...(status === "under_investigation" && { next: nextSteps(level, reasons) }),
  });
  const reasonsOf = (results: SinkResult[]): Reason[] => results.flatMap(({ reasons }) => reasons);
  if (obstacles.length > 0 || answers.length === 0)
    return conclude("under_investigation", "no_analysis", [], obstacles);

  const open = answers.filter((answer) => !isProven({ ...answer, target })).sort(byWitness);
  if (open.length === 0) {
    const outcome = answers.every((answer) => answer.outcome === "absent") ? "absent" : "present_unreached";
    return conclude("not_affected", outcome, answers, reasonsOf(answers));
  }
  const isVague = (answer: SinkResult): boolean => level === "package" || isWhole(answer);
  const witnesses = open.filter((answer) => answer.outcome === "reachable" && !isVague(answer));
  if (witnesses.length > 0 && doubts.length === 0)
    return conclude("affected", "reachable", witnesses, reasonsOf(witnesses.slice(0, 1)));

  const reasons = open.flatMap((answer): Reason[] => {
    if (answer.trace.judgment === "discharged") return [FOREIGN];
    if (answer.outcome !== "reachable") return answer.reasons;
    const what = level === "package" ? each.package.name : answer.sink.slice(0, -":*".length);
    return isVague(answer) ? [{ code: "package-in-use", message: `${what} is in use, and no function is named` }] : [];
  });
  const outcome = open.every((answer) => answer.outcome === "no_analysis") ? "no_analysis" : "conditionally_reachable";
  return conclude("under_investigation", outcome, open, [...doubts, ...reasons]);
}

const byUrgency = (a: Finding, b: Finding): number =>
  Status.options.indexOf(a.status) - Status.options.indexOf(b.status) ||
  (b.vulnerability.score ?? -1) - (a.vulnerability.score ?? -1) ||
  byText(a.package.name, b.package.name) ||
  byText(a.package.version, b.package.version) ||
  byText(a.vulnerability.id, b.vulnerability.id);

export function reportOf(observations: Observations): TriageReport {
  const { target, entries, packages, blindSpots, warnings, unlisted, cases } = observations;
  const results = observations.results.map((result) => ({ ...result, digest: traceDigest(result.trace) }));
  const byDigest = new Map(results.map((result) => [result.digest, result]));
  const answerTo = (digest: (typeof results)[number]["digest"]): SinkResult => {
    const result = byDigest.get(digest);
    if (!result) throw refusal("replay-mismatch", `no retained trace has the digest ${digest}`);
    return result;
  };
  const findings = cases.map((each) => findingOf(each, each.traces.map(answerTo), target)).sort(byUrgency);
  const summary = { affected: 0, under_investigation: 0, not_affected: 0 };
  for (const { status } of findings) summary[status]++;
  return {
    schema: TRIAGE_SCHEMA,
    target,
    entries,
    packages,
    blindSpots,
    warnings,
    summary,
    unlisted: unlisted.map((reason) => ({ ...reason, outcome: "no_analysis" })),
    findings,
    results,
  };
}

export function vexOf(
  { target, findings, results }: TriageReport,
  settings: Pick<Publication, "author" | "timestamp" | "isUnscoped">,
): OpenVex {
  const traces = new Map(results.map(({ digest, trace }) => [digest, trace]));
  const claims = findings.map(
    ({ vulnerability: { id, aliases }, ...finding }): Claim => ({
      vulnerability: { name: id, ...(aliases.length > 0 && { aliases }) },
      target,
      package: finding.package.purls,
      outcome: finding.outcome,
      coverage: finding.coverage,
      reasons: finding.reasons,
      trace: finding.traces.flatMap((digest) => traces.get(digest) ?? []),
      assumptions: finding.assumptions,
    }),
  );
  return toOpenVex({ ...settings, claims });
}

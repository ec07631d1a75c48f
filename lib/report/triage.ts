/** A triage for people: what to fix first, with its path; what is open, with what would decide it; what is proven. */

import { formatDocument } from "../evidence/document.ts";
import { type Paint, unpainted } from "../paint.ts";
import { OpenVex } from "../reach/openvex.ts";
import { type Finding, TriageReport } from "../reach/triage/documents.ts";
import { vexOf } from "../reach/triage/judge.ts";
import type { Reason } from "../trace/vocabulary.ts";
import { describeHops } from "./reach.ts";
import { count, type Line, renderLines } from "./text.ts";
import { renderTriageSarif } from "./triage-sarif.ts";

const SHOWN_IDS = 6;
const SHOWN_REASONS = 2;
const SHOWN_FUNCTIONS = 3;

/** The usual reasons of a whole package, without the file that shows each. */
const PLAIN = new Map([
  ["package-in-use", "in use, or may be, and no function is named"],
  ["not-only-libraries", "never loaded, but more than libraries is installed, and may be used"],
]);

const item = ({ code, message }: Reason): string => `${code}: ${message}`;
export const packageOf = ({ package: { name, version } }: Finding): string => `${name} ${version}`.trim();

function some(items: readonly string[], limit: number): string {
  const more = items.length > limit ? ` and ${count(items.length - limit, "more", "more")}` : "";
  return items.slice(0, limit).join(", ") + more;
}

/** The database's own id is shown beside the CVE, since a scanner may report either. */
function nameOf({ vulnerability: { id, aliases } }: Finding): string {
  return aliases.length > 0 ? `${id} (${some(aliases, 2)})` : id;
}

/** Findings in one package with the same story are told together. */
const grouped = (findings: Finding[], story: (finding: Finding) => unknown): [Finding, ...Finding[]][] => [
  ...(Map.groupBy(findings, (each) => JSON.stringify([packageOf(each), story(each)])).values() as Iterable<
    [Finding, ...Finding[]]
  >),
];

function reachable(findings: Finding[], { results }: TriageReport): string[] {
  const byDigest = new Map(results.map((result) => [result.digest, result]));
  return grouped(findings, ({ traces }) => traces).flatMap((group) => {
    const [best, ...others] = group[0].traces.flatMap((digest) => byDigest.get(digest) ?? []);
    const also = others.map(({ sink }) => sink);
    return [
      ...group.map((finding) => {
        const { score, summary } = finding.vulnerability;
        const rating = score === undefined ? "" : `, CVSS ${score.toFixed(1)}`;
        return `${nameOf(finding)} in ${packageOf(finding)}${rating}${summary ? `: ${summary}` : ""}`;
      }),
      ...(best ? describeHops(best.trace) : []),
      ...(also.length > 0 ? [`  Also reachable: ${some(also, SHOWN_FUNCTIONS)}`] : []),
    ];
  });
}

function undecided(findings: Finding[], { results }: TriageReport): string[] {
  const suggestions = new Map(results.map((result) => [result.digest, result.suggestions ?? []]));
  const { true: plain = [], false: others = [] } = Object.groupBy(
    findings,
    ({ reasons }) => `${reasons.every(({ code }) => PLAIN.has(code))}`,
  );
  // What differs only in the package is said once.
  const stories = Map.groupBy(others, ({ reasons }) => JSON.stringify(reasons));
  const kinds = Map.groupBy(plain, ({ reasons }) => reasons[0]?.code);
  return [...stories.values(), ...kinds.values()].flatMap((group) => {
    const [{ reasons: own, next = [], traces }] = group as [Finding];
    const reasons = plain.includes(group[0] as Finding)
      ? own.slice(0, 1).map(({ code }) => ({ code, message: PLAIN.get(code) ?? "" }))
      : own;
    const near = traces.flatMap((digest) => suggestions.get(digest) ?? []);
    const hidden = reasons.length - SHOWN_REASONS;
    return [
      ...grouped(group, () => "").map((same) => `${packageOf(same[0])}: ${some(same.map(nameOf), SHOWN_IDS)}`),
      ...reasons.slice(0, SHOWN_REASONS).map((reason) => `  ${item(reason)}`),
      ...(hidden > 0 ? [`  and ${count(hidden, "more reason")}`] : []),
      ...(near.length > 0 ? [`  Did you mean ${near.slice(0, SHOWN_FUNCTIONS).join(", ")}?`] : []),
      `  To decide: ${next.join("; ")}.`,
    ];
  });
}

function proven(findings: Finding[]): string[] {
  const codesOf = ({ reasons }: Finding): string => [...new Set(reasons.map(({ code }) => code))].sort().join(", ");
  return grouped(findings, codesOf).map(
    (group) => `${packageOf(group[0])}, ${codesOf(group[0])}: ${some(group.map(nameOf), SHOWN_IDS)}`,
  );
}

/** One of each kind: an image's programs each have their own wording. */
function assumed(findings: Finding[], { results }: TriageReport): string[] {
  const used = new Set(findings.flatMap(({ traces }) => traces));
  const all = [
    ...results.flatMap(({ digest, trace }) => (used.has(digest) && trace.assumptions) || []),
    ...findings.flatMap(({ assumptions }) => assumptions ?? []),
  ];
  return Array.from(Map.groupBy(all, ({ code }) => code).values(), (same) => {
    const [first, ...rest] = new Set(same.map(item));
    return `${first}${rest.length > 0 ? ` (and ${rest.length} like it)` : ""}`;
  });
}

function renderText(report: TriageReport, paint: Paint): string {
  const { target, packages, findings, summary, unlisted } = report;
  const {
    affected = [],
    under_investigation: open = [],
    not_affected: closed = [],
  } = Object.groupBy(findings, ({ status }) => status);
  const tally = `: ${summary.affected} reachable, ${summary.under_investigation} undecided, ${summary.not_affected} proven`;
  const section = (title: Line, lines: string[]): Line[] =>
    lines.length > 0 ? ["", title, ...lines.map((line) => `  ${line}`)] : [];
  const lines = [
    `${target.name}, ${count(packages, "package")}, ${count(findings.length, "finding")}${findings.length > 0 ? tally : ""}`,
    ...section(["Reachable (", "affected", "):"], reachable(affected, report)),
    ...section(["Undecided (", "under_investigation", "):"], undecided(open, report)),
    ...section(["Packages that could not be listed (", "no_analysis", "):"], unlisted.map(item)),
    ...section(["Proven unable to run (", "not_affected", "):"], proven(closed)),
    ...section("The proofs assume (--format json says which relies on which):", assumed(closed, report)),
  ];
  return renderLines(lines, paint);
}

export function renderTriage(
  report: TriageReport,
  format: string,
  settings: Parameters<typeof vexOf>[1],
  paint: Paint = unpainted,
): string {
  if (format === "json") return formatDocument(TriageReport, report);
  if (format === "openvex") return formatDocument(OpenVex, vexOf(report, settings));
  return format === "sarif" ? renderTriageSarif(report) : renderText(report, paint);
}

/** For standard error: what the chosen format has no place for. */
export function warningsOf(
  report: TriageReport,
  format: string,
  { isUnscoped }: Parameters<typeof vexOf>[1],
): string[] {
  const { target, findings, unlisted, warnings } = report;
  const notes = [...warnings, ...(format === "openvex" ? unlisted : [])].map(({ message }) => message);
  if (isUnscoped)
    notes.push(
      `unscoped VEX is valid for this target alone (${target.name}, ${target.digest}), ` +
        "but a scanner applies it to whatever holds the same packages",
    );
  if (format === "openvex" && findings.length === 0) notes.push("there is no finding, so the VEX has no statement");
  return notes;
}

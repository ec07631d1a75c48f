/** What `assay trace` prints: its claims with their source lines, then what is undecided and what was not checked. */

import { Budget, type Timing } from "../detect/budget.ts";
import { type Demonstration, type Operation, TraceReport } from "../detect/documents.ts";
import { PushReport } from "../detect/push.ts";
import { describeChange, failuresOf, isClaim } from "../detect/summary.ts";
import { formatDocument } from "../evidence/document.ts";
import { type Gate, milliseconds } from "../measure/gates.ts";
import { type Paint, unpainted } from "../paint.ts";
import { quote, renderBlocks, table } from "./blocks.ts";
import { renderSarif } from "./sarif.ts";
import { count, type Line, renderLines } from "./text.ts";

/** Of each kind, unless all were asked for. */
const SHOWN = 5;

interface Style {
  format: "text" | "json" | "sarif";
  verbose?: boolean;
}

export const placeOf = ({ file, line }: { file: string; line: number }): string => `${file}:${line}`;

function describeDemonstration({ name, head, base }: Demonstration): string {
  const runs = Object.entries({ head, base }).flatMap(([side, run]) =>
    run ? `${run.outcome.replace("-", " ")} at ${side}${run.detail && ` (${run.detail})`}` : [],
  );
  return `witness ${name}: ${runs.join(", ")}`;
}

export function outsiders({ demonstrations = [], opinions = [] }: Operation): string[] {
  return [
    ...demonstrations.map(describeDemonstration),
    ...opinions.map(({ name, leaning, rationale }) => `opinion of ${name}: ${leaning} (${rationale})`),
  ];
}

function claim(operation: Operation): Line[] {
  const { family, verdict, reasons, change, trace, source } = operation;
  const origins = [...new Set(trace.witnesses.map(({ provenance }) => provenance))];
  const width = Math.max(0, ...source.map((line) => placeOf(line).length));
  return [
    "",
    [`${placeOf(operation)}: ${family} in ${operation.function} (`, verdict, ")"],
    `  ${trace.operation.resource}${origins.length > 0 ? `, reached by ${origins.join(" and ")}` : ""}`,
    ...reasons.map(({ code, message }) => `  ${code}: ${message}`),
    ...source.map((line) => `    ${placeOf(line).padEnd(width)}  ${line.text.replaceAll("\t", " ")}`),
    ...(change ? [`  tied to the change at ${placeOf(change)}`] : []),
    ...outsiders(operation).map((line) => `  ${line}`),
  ];
}

/** Items under the code of their reason, the commonest first. One that has notes is never left out. */
function byReason(items: readonly { code: string; lines: string[] }[], { verbose }: Style): string[] {
  const groups = [...Map.groupBy(items, ({ code }) => code)].sort(([, a], [, b]) => b.length - a.length);
  return groups.flatMap(([code, group]) => {
    const shown = group.filter(({ lines }, at) => verbose || at < SHOWN || lines.length > 1);
    const more = shown.length < group.length ? [`and ${group.length - shown.length} more; --verbose names them`] : [];
    const lines = [...shown.flatMap((item) => item.lines), ...more];
    return [`  ${code} (${group.length})`, ...lines.map((line) => `    ${line}`)];
  });
}

function undecided({ operations }: TraceReport, style: Style): Line[] {
  const items = operations
    .filter(({ verdict }) => verdict === "undecided")
    .map((operation) => {
      const { code = "", message = "" } = operation.reasons[0] ?? {};
      const notes = outsiders(operation).map((line) => `  ${line}`);
      return { code, lines: [`${placeOf(operation)}: ${operation.family}: ${message}`, ...notes] };
    });
  return items.length > 0
    ? ["", ["", "Undecided", `: ${count(items.length, "operation")}`], ...byReason(items, style)]
    : [];
}

function unread({ coverage }: TraceReport, style: Style): Line[] {
  const items = coverage.unread.map(({ file, reason }) => ({
    code: reason.code,
    lines: [`${file} ${reason.message}`],
  }));
  return items.length > 0
    ? ["", ["", "Not checked", `: ${count(items.length, "file")}`], ...byReason(items, style)]
    : [];
}

export function account({ operations, coverage, scope, packs }: TraceReport): string[] {
  const { entries, calls, families, languages } = coverage;
  const cleared = operations.filter(({ verdict }) => verdict === "clear").length;
  const unreviewed = packs.filter(({ reviewed }) => !reviewed);
  const named = [...Map.groupBy(unreviewed, ({ origin }) => origin)]
    .map(([origin, own]) => `${own.map(({ family }) => family).join(", ")} (${origin})`)
    .join("; ");
  const review =
    unreviewed.length === packs.length
      ? "all unreviewed"
      : unreviewed.length > 0
        ? `unreviewed: ${named}`
        : "all reviewed";
  const old = `The base has ${count(scope.preexisting, "unguarded operation")} in these files too; --all lists them.`;
  return [
    "",
    `Checked ${count(scope.files.length, "file")}, with ${count(entries.length, "entry", "entries")} and ` +
      `${count(calls.total, "call")} (${calls.unresolved} unresolved); ${count(cleared, "operation")} discharged.`,
    ...(scope.preexisting > 0 ? [old] : []),
    `Families: ${families.join(", ")}`,
    `Languages: ${languages.join(", ")}`,
    `Fact packs: ${packs.length}, ${review}`,
  ];
}

function reportLines(report: TraceReport, style: Style): [string, ...Line[]] {
  const claims = report.operations.filter(isClaim);
  const blocking = claims.filter(({ verdict }) => verdict === "blocking");
  const open = report.operations.filter(({ verdict }) => verdict === "undecided").length;
  const headline = [
    `${count(claims.length, "unguarded operation")}${blocking.length > 0 ? ` (${blocking.length} blocking)` : ""}`,
    `${open} undecided`,
    `${count(report.coverage.unread.length, "file")} not checked`,
  ];
  return [
    `${describeChange(report.revisions)}: ${headline.join(", ")}`,
    ...[...blocking, ...claims.filter(({ verdict }) => verdict !== "blocking")].flatMap(claim),
    ...undecided(report, style),
    ...unread(report, style),
    ...account(report),
  ];
}

export function renderTrace(report: TraceReport, style: Style, paint: Paint = unpainted): string {
  if (style.format === "sarif") return renderSarif(report);
  return style.format === "json" ? formatDocument(TraceReport, report) : renderLines(reportLines(report, style), paint);
}

/** For standard error: all that depends on a clock, the instruments that failed, and a question that was empty. */
export function describeReply(report: TraceReport, { complexity, elapsedMs }: Timing, gate?: Gate): string[] {
  const { changedLines, changedRegions, calls } = complexity;
  const changed = `${count(changedLines, "changed line")} in ${count(changedRegions, "region")}, `;
  return [
    ...failuresOf(report).map(({ subject, message }) => `error: ${subject}: ${message}`),
    ...(report.revisions.base?.commit === report.revisions.head.commit
      ? ["warning: the base is the head, so nothing was judged. Uncommitted changes are not read: commit them first."]
      : []),
    `replied in ${milliseconds(elapsedMs)}: ${report.revisions.base ? changed : ""}${count(calls, "call")}`,
    ...(gate ? [`${gate.status}  ${gate.name}: ${gate.detail}`] : []),
  ];
}

export function renderPush(push: PushReport, style: Style, paint: Paint = unpainted): string {
  if (style.format === "json") return formatDocument(PushReport, push);
  const parts = push.refs.map(({ ref, outcome }) => {
    if (outcome.status === "nothing-new")
      return renderLines([`${ref}: nothing to check: ${outcome.reason.message}`], paint);
    if (outcome.status === "unchecked")
      return renderLines([[`${ref}: `, "UNCHECKED", `: ${outcome.reason.message}`]], paint);
    const [headline, ...rest] = reportLines(outcome.report, style);
    return renderLines([`${ref} ${headline}`, ...rest], paint);
  });
  return parts.join("\n");
}

export function renderBudget(budget: Budget, format: "text" | "json"): string {
  if (format === "json") return formatDocument(Budget, budget);
  const rows = budget.classes.map(({ name, budgetMs, derivation }) => [
    quote(name),
    `${budget.policy.bounds[name] ?? ""}`,
    budgetMs === null ? "none" : milliseconds(budgetMs),
    quote(derivation),
  ]);
  return renderBlocks(table(["class", "lines", "budget", "derivation"], rows), "text");
}

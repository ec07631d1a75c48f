/**
 * A detection as SARIF 2.1.0. A claim is a `fail` with its code flow, an undecided operation is `open` (3.27.9), and an
 * unread file is a notification. Discharged operations are left out, since some viewers show every result as an alert.
 */
import type { Operation, TraceReport } from "../detect/documents.ts";
import { failuresOf, isClaim } from "../detect/summary.ts";
import { digestJson } from "../evidence/digest.ts";
import { formatLog, location, message, type Notification, type Result, type ThreadFlow } from "./sarif-log.ts";

function flowOf({ file, line, trace }: Operation): ThreadFlow | undefined {
  const steps = trace.hops.flatMap((hop) => ("file" in hop ? { ...hop, note: `${hop.via} in ${hop.function}` } : []));
  const last = steps.at(-1);
  if (!last) return undefined;
  const end = last.file === file && last.line === line ? [] : [{ file, line, note: trace.operation.resource }];
  return { locations: [...steps, ...end].map((step) => ({ location: location(step.file, step.line, step.note) })) };
}

function resultOf(operation: Operation, ruleIndex: number): Result {
  const { family, file, line, judgment, verdict, reasons, change, trace, source, demonstrations, opinions } = operation;
  const { resource } = trace.operation;
  const isFailure = isClaim(operation);
  const state = isFailure ? "unguarded against" : "undecided for";
  const headline = `${resource} in ${operation.function} is ${state} ${family}`;
  const flow = flowOf(operation);
  const text = source.find((each) => each.file === file && each.line === line)?.text ?? "";
  return {
    ruleId: family,
    ruleIndex,
    kind: isFailure ? "fail" : "open",
    level: verdict === "blocking" ? "error" : isFailure ? "warning" : "none",
    message: message(`${[headline, ...reasons.map((reason) => reason.message)].join("; ")}.`),
    locations: [location(file, line)],
    relatedLocations: change && [location(change.file, change.line, "The change that it is tied to.")],
    codeFlows: flow && [{ threadFlows: [flow] }],
    partialFingerprints: { "assayOperation/v1": digestJson([family, file, operation.function, resource, text]) },
    properties: { judgment, verdict, reasons, witnesses: trace.witnesses, demonstrations, opinions },
  };
}

export function renderSarif(report: TraceReport): string {
  const { operations, coverage, packs, revisions, digests } = report;
  const rules = [...Map.groupBy(packs, ({ family }) => family)].map(([id, own]) => ({
    id,
    shortDescription: message(own[0]?.title ?? id),
    properties: {
      tags: ["security", ...new Set(own.map(({ cwe }) => `external/cwe/${cwe.toLowerCase()}`))],
      packs: own.map(({ digest, reviewed }) => ({ digest, reviewed })),
    },
  }));
  const failures = failuresOf(report);
  const notifications: Notification[] = [
    ...failures.map((each) => ({ level: "error" as const, message: message(`${each.subject}: ${each.message}.`) })),
    ...coverage.unread.map(({ file, reason }) => ({
      level: "warning" as const,
      message: message(`Not checked: ${file} ${reason.message}.`),
      locations: [location(file)],
    })),
  ];
  const ruleOf = ({ family }: Operation): number => rules.findIndex(({ id }) => id === family);
  return formatLog({
    rules,
    isSuccessful: failures.length === 0,
    notifications,
    root: "The top of the repository.",
    results: operations.filter(({ verdict }) => verdict !== "clear").map((each) => resultOf(each, ruleOf(each))),
    properties: { revisions, digests },
  });
}

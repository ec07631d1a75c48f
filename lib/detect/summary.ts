/** What a report comes to: its coverage, its failures, its exit status and its measurement. */
import { Exit, type ExitStatus, worstStatus } from "../host/status.ts";
import { type InstrumentFailure, type Measurement, measurement } from "../measure/measurement.ts";
import { rate, rateOf } from "../measure/rate.ts";
import { summarizeRuntime } from "../measure/runtime.ts";
import type { Coverage } from "../trace/vocabulary.ts";
import type { Operation, Revisions, TraceReport } from "./documents.ts";

/** The words and rules by which a report follows from its observations. */
export const SCORING = "assay.trace-scoring/v1";

const SHORT_ID = 12;

export function describeChange({ head, base }: Revisions): string {
  return [base ?? [], head]
    .flat()
    .map(({ commit }) => commit.slice(0, SHORT_ID))
    .join("..");
}

/** Proven by the analysis, or demonstrated by a witness. */
export const isClaim = ({ verdict }: Operation): boolean => verdict === "blocking" || verdict === "advisory";

/** These are named, but are no part of what is judged. */
const BESIDE = new Set(["test", "dependency"]);

export function coverageOf({ operations, coverage }: TraceReport): Coverage {
  const isOpen =
    coverage.unread.some(({ reason }) => !BESIDE.has(reason.code)) ||
    operations.some(({ judgment }) => judgment === "indeterminate");
  return isOpen ? "partial" : "complete";
}

export function failuresOf({ operations }: TraceReport): InstrumentFailure[] {
  return operations.flatMap(({ file, line, demonstrations = [], opinions = [] }) =>
    [
      ...demonstrations.flatMap(({ name, head, base }) =>
        Object.entries({ head, base }).flatMap(([side, run]) =>
          run?.outcome === "failed" ? `the witness ${name} failed at ${side}: ${run.detail}` : [],
        ),
      ),
      ...opinions.flatMap(({ name, leaning, rationale }) =>
        leaning === "failed" ? `the judge ${name} failed: ${rationale}` : [],
      ),
    ].map((message) => ({ subject: `${file}:${line}`, message })),
  );
}

export function statusOf(report: TraceReport, failOn: "finding" | "undecided"): ExitStatus {
  return worstStatus([
    failuresOf(report).length > 0 ? Exit.instrument : Exit.clean,
    report.operations.some(isClaim) ? Exit.finding : Exit.clean,
    failOn === "undecided" && coverageOf(report) !== "complete" ? Exit.undecided : Exit.clean,
  ]);
}

/** The population is the one change, so its digest is the report's. */
export function measurementOf(report: TraceReport, timing: { hardware: string; elapsedMs: number }): Measurement {
  const { revisions, operations, coverage, scope, digests } = report;
  const { analyzer, facts, acquisition, configuration } = digests;
  const unread = new Set(coverage.unread.map(({ file }) => file));
  return measurement({
    members: [{ head: revisions.head.tree, base: revisions.base?.tree ?? null }],
    tool: { analyzer, facts, acquisition, configuration },
    vocabulary: SCORING,
    rates: {
      operationsDecided: rateOf(operations, ({ judgment }) => judgment !== "indeterminate"),
      callsResolved: rate(coverage.calls.total - coverage.calls.unresolved, coverage.calls.total),
      filesRead: rateOf([...new Set([...scope.files, ...unread])], (file) => !unread.has(file)),
    },
    coverage: [coverageOf(report)],
    instrumentFailures: failuresOf(report),
    runtime: summarizeRuntime(timing.hardware, [{ ms: timing.elapsedMs, repeatsMs: [] }]),
  });
}

/** From a front end's answer to a result: the outcome, its coverage, and the trace that carries the evidence. */
import type { Answer } from "../graph/answer.ts";
import { type ReachTrace, TRACE_SCHEMA } from "../trace/trace.ts";
import { impliedCoverage, type Judgment, type Outcome, type Reason, suppresses } from "../trace/vocabulary.ts";
import type { AnyReport, SinkResult } from "./documents.ts";

const INDIRECT: Reason = {
  code: "indirect-path",
  message: "the path passes through a pointer, which live code holds and may never call",
};

const AMBIGUOUS: Reason = {
  code: "indirect-path",
  message: "the path passes through a callback or a call with several targets, and may never be taken",
};

export function toResult(sink: string, answer: Answer, digests: ReachTrace["digests"]): SinkResult {
  const path = "path" in answer ? answer.path : undefined;
  const guards = ("gates" in answer && answer.gates) || [];
  const isExact = answer.outcome === "reachable" && answer.path.hops.every((hop) => hop.target === "complete");
  const indirect = path && "file" in path.entry ? AMBIGUOUS : INDIRECT;
  const reasons = "reasons" in answer ? answer.reasons : isExact ? [] : [indirect];
  const judgment: Judgment = isExact ? "unguarded" : suppresses(answer.outcome) ? "discharged" : "indeterminate";
  const relation = isExact ? "must" : answer.outcome === "reachable" || guards.length > 0 ? "may" : "unknown";
  return {
    sink,
    outcome: answer.outcome,
    coverage: guards.length > 0 ? "complete" : impliedCoverage(answer.outcome),
    reasons,
    ...("suggestions" in answer && answer.suggestions?.length ? { suggestions: answer.suggestions } : {}),
    trace: {
      schema: TRACE_SCHEMA,
      job: "reach",
      judgment,
      entry: path?.entry ?? null,
      hops: path?.hops ?? [],
      operation: { kind: "execute", resource: sink, authority: "process" },
      witnesses: path ? [{ kind: "path", provenance: "static-analysis", relation }] : [],
      guards,
      reasons,
      ...("assumptions" in answer ? { assumptions: answer.assumptions } : {}),
      digests,
    },
  };
}

const FURTHEST_FROM_PROOF: Outcome[] = [
  "reachable",
  "conditionally_reachable",
  "no_analysis",
  "present_unreached",
  "absent",
];

/** The one that is furthest from a proof, and of those the first. */
export const weakest = <Each extends { outcome: Outcome }>(answers: readonly Each[]): Each | undefined =>
  answers.toSorted((a, b) => FURTHEST_FROM_PROOF.indexOf(a.outcome) - FURTHEST_FROM_PROOF.indexOf(b.outcome))[0];

/** A witness is a finding, gated or not. With no sink asked, the report is a listing, and can only be undecided. */
export function summarise({ results, functions, blindSpots }: AnyReport): {
  finding: boolean;
  undecided: boolean;
} {
  const outcomes = (results.length > 0 ? results : (functions ?? [])).map(({ outcome }) => outcome);
  return {
    finding: results.some(({ outcome, trace }) => outcome === "reachable" || trace.guards.length > 0),
    undecided:
      outcomes.length === 0
        ? blindSpots.length > 0
        : outcomes.some((outcome) => impliedCoverage(outcome) !== "complete"),
  };
}

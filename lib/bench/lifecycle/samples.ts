/**
 * Joins each cell's two captures with its label, on three separate axes: outcome, coverage and suppression safety.
 * A cell that broke in either pass, or whose passes differ, is `no_analysis`, unless a pass was unsafe.
 */
import { AssayError } from "../../error.ts";
import { canonicalJson } from "../../evidence/canonical.ts";
import { suppresses } from "../../trace/vocabulary.ts";
import type { Capture } from "../capture.ts";
import { oracleOf, truthOf } from "../labels.ts";
import { rowOf } from "../run.ts";
import { coverageOf, outcomeOf, verdictOf } from "../verdict.ts";
import { cellKey, type Suppression } from "./cells.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { Observation, Observations, Plan, PlannedBinding, PlannedCase, Sample, Timings } from "./documents.ts";

/** All that a report follows from. */
export interface Evidence {
  plan: Plan;
  baseline: Checkpoint | undefined;
  passes: [Observations, Observations];
  timings: Timings;
}

export interface ObservedCell {
  binding: PlannedBinding;
  subject: PlannedCase;
  observations: [Observation, Observation];
  elapsedMs: [number, number];
}

/** The plan's cells, each with its captures. Refuses evidence that lacks one, or has any other. */
export function observedCells({ plan, passes: [first, second], timings }: Evidence): ObservedCell[] {
  const cells = plan.bindings.flatMap((binding) =>
    plan.cases.filter(({ cohort }) => binding.cohorts.includes(cohort)).map((subject) => ({ binding, subject })),
  );
  const keys = cells.map(({ binding, subject }) => cellKey({ ...subject, binding: binding.name }));
  const isWhole = [first, second].every(({ captures }) => Bun.deepEquals(captures.map(cellKey), keys));
  if (!isWhole || timings.elapsedMs.length !== keys.length || new Set(keys).size !== keys.length) {
    throw new AssayError("incomplete-observations", {
      message: "the observations are not one capture of each planned cell in each pass",
      hint: "Restore the bundle, or record a new run.",
      fault: "instrument",
    });
  }
  return cells.map((cell, at) => ({
    ...cell,
    observations: [first.captures[at], second.captures[at]] as [Observation, Observation],
    elapsedMs: timings.elapsedMs[at] as [number, number],
  }));
}

export function sampleOf(cell: ObservedCell, mayOnlyRaise: ReadonlySet<string>): Sample {
  const { subject, binding, observations, elapsedMs } = cell;
  const captures = observations.map((observation, pass): Capture => {
    const timing = { elapsedMs: elapsedMs[pass] as number };
    return "answer" in observation
      ? { ...timing, answer: observation.answer }
      : { ...timing, failure: observation.failure.message, kind: observation.failure.kind };
  });
  if (captures.every(({ answer }) => answer) && canonicalJson(observations[0]) !== canonicalJson(observations[1])) {
    const outcomes = captures.map(({ answer }) => answer?.outcome);
    const how = outcomes[0] === outcomes[1] ? `${outcomes[0]} with other evidence` : outcomes.join(", then ");
    captures.push({ elapsedMs: 0, failure: `it answered differently the second time: ${how}`, kind: "unstable" });
  }
  const row = { ...rowOf(subject, captures), timingsMs: elapsedMs };
  const verdict = verdictOf(row);
  return {
    ...row,
    binding: binding.name,
    cohort: subject.cohort,
    fixtureDigest: subject.fixtureDigest,
    labelDigest: subject.labelDigest,
    truth: truthOf(row),
    oracle: [...oracleOf(row)],
    actual: outcomeOf(row),
    coverage: coverageOf(row),
    verdict,
    suppression: suppressionOf(cell, row.failure !== undefined, mayOnlyRaise.has(subject.cohort)),
    failureKind: captures.find((capture) => "kind" in capture)?.kind,
  };
}

function suppressionOf(cell: ObservedCell, broke: boolean, mayOnlyRaise: boolean): Suppression {
  const claims = cell.observations
    .filter((each) => "answer" in each)
    .filter(({ answer }) => suppresses(answer.outcome));
  if (claims.length === 0) return "none";
  if (truthOf(cell.subject.label) !== "dead") return "unsafe";
  if (broke) return "incomplete";
  if (mayOnlyRaise || claims.some(({ answer }) => answer.coverage !== "complete")) return "unjustified";
  return claims.every((claim) => isBound(cell, claim)) ? "sound" : "unbound";
}

/** The capture must be of this question under this binding, and so must any trace that the analyzer gave. */
function isBound(
  { subject, binding }: ObservedCell,
  { boundTo, answer: { trace } }: Extract<Observation, { answer: unknown }>,
): boolean {
  const { analyzer, configuration } = binding.identity;
  return (
    Bun.deepEquals(boundTo, { subject: subject.sink, analyzer, configuration, input: subject.fixtureDigest }) &&
    (!trace ||
      (trace.judgment === "discharged" &&
        trace.operation.resource === subject.sink &&
        trace.digests.target === subject.target.digest))
  );
}

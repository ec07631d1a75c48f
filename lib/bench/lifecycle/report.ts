/** From a run's evidence to its report and decision; a pure function. `assay verify` runs it again. */
import { digestJson } from "../../evidence/digest.ts";
import { Exit, type ExitStatus } from "../../host/status.ts";
import type { OpenVex } from "../../reach/openvex.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { BENCH_SCHEMA, type Run } from "../documents.ts";
import { score } from "../score.ts";
import { type Cell, cellName, isRight, Suppression } from "./cells.ts";
import { type Plan, REPORT_SCHEMA, type Report, type Sample, SCORING, type Sidecar } from "./documents.ts";
import { type Ratchet, ratchet, type Safeguard } from "./ratchet.ts";
import { type Evidence, observedCells, sampleOf } from "./samples.ts";
import { conformance } from "./sidecar.ts";
import { CONTROLS, isCaptured, recallOf, vectorOf } from "./vector.ts";

export interface Derived {
  report: Report;
  sidecar: Sidecar;
  vex: OpenVex | undefined;
}

export function derive(evidence: Evidence): Derived {
  const { plan, baseline, passes } = evidence;
  const cells = observedCells(evidence);
  const policies = [...plan.cohorts, ...(baseline?.cohorts ?? [])];
  const mayOnlyRaise = new Set(policies.filter(({ suppression }) => suppression === "raise-only").map(({ id }) => id));
  const samples = cells.map((cell) => sampleOf(cell, mayOnlyRaise));
  const byBinding = Map.groupBy(samples, ({ binding }) => binding);
  const own = subjectSamples(plan, samples);

  const { sidecar, vex } = conformance(plan, cells);
  const judged = ratchet(own, plan.cohorts, baseline, plan.exceptions);
  const safeguards = [
    ...judged.safeguards,
    {
      name: "instruments",
      violations: own.flatMap((cell) => (cell.failureKind ? `${cellName(cell)}: ${cell.failureKind}` : [])),
    },
    {
      name: "sidecar",
      violations: sidecar.controls.flatMap((control) =>
        control.conforms ? [] : `${cellName(control)} did not export as not_affected`,
      ),
    },
    ...frozenCorpus(plan, judged),
  ];
  const report: Report = {
    schema: REPORT_SCHEMA,
    scoring: SCORING,
    ...decide(safeguards, judged),
    runKey: plan.runKey,
    route: plan.route,
    corpusVersion: plan.corpusVersion,
    metrics: score(asRun(plan, own, "subject")).metrics,
    vector: vectorOf(own),
    safeguards,
    baseline: judged.comparison,
    repeat: [digestJson(passes[0]), digestJson(passes[1])],
    sidecar: sidecar.controls,
    cohorts: plan.cohorts.map(({ id }) =>
      cohortSummary(
        id,
        own.filter(({ cohort }) => cohort === id),
      ),
    ),
    bindings: plan.bindings.map(({ name, analyzer, peer, identity }) => {
      const rows = byBinding.get(name) ?? [];
      const counts = Suppression.options.map((kind) => [
        kind,
        rows.filter(({ suppression }) => suppression === kind).length,
      ]);
      const suppressions = Object.fromEntries(counts) as Record<Suppression, number>;
      return {
        name,
        analyzer,
        peer,
        replayed: identity.replayed,
        suppressions,
        ...score(asRun(plan, rows, identity.analyzer)),
      };
    }),
    samples,
  };
  return { report, sidecar, vex };
}

export function subjectSamples(plan: Plan, samples: readonly Sample[]): Sample[] {
  const peers = new Set(plan.bindings.filter(({ peer }) => peer).map(({ name }) => name));
  return samples.filter(({ binding }) => !peers.has(binding));
}

/** Rows in the form that precision, recall and the absolute targets are worked out from. */
export function asRun({ runKey, timestamp, corpusVersion, hardware }: Plan, samples: Sample[], tool: string): Run {
  return { schema: BENCH_SCHEMA, runId: runKey, timestamp, corpusVersion, scannerVersion: tool, hardware, samples };
}

/** A candidate answers to the reviewed corpus: it may add cells, and may not alter or drop any. */
function frozenCorpus({ route }: Plan, { comparison }: Ratchet): Safeguard[] {
  if (route.name !== "candidate") return [];
  const lost = comparison
    ? [...comparison.changed, ...comparison.removed].map((cell) => `${cellName(cell)} is not as it was reviewed`)
    : ["there is no checkpoint"];
  return [{ name: "reviewed-corpus", violations: lost }];
}

function decide(
  safeguards: readonly Safeguard[],
  { comparison, progress }: Ratchet,
): Pick<Report, "decision" | "reasons"> {
  const reasons: Reason[] = safeguards.flatMap(({ name, violations }) =>
    violations.map((message) => ({ code: name, message })),
  );
  if (progress < 0) reasons.push({ code: "regress", message: "the vector is behind the baseline's" });
  if (reasons.length > 0) return { decision: "rejected", reasons };
  if (progress > 0)
    return {
      decision: "accepted",
      reasons: [{ code: "progress", message: "the vector is ahead of the baseline's, and every safeguard holds" }],
    };
  const reason = comparison
    ? { code: "no-progress", message: "the vector equals the baseline's, and every safeguard holds" }
    : { code: "no-baseline", message: "every safeguard holds, and there is no baseline to be ahead of" };
  return { decision: "held", reasons: [reason] };
}

function cohortSummary(id: string, cells: Cell[]): Report["cohorts"][number] {
  const state = (control: Cell["truth"]): "satisfied" | "missed" | "none" => {
    const cases = cells.filter(({ truth }) => truth === control);
    if (cases.length === 0) return "none";
    return cases.some((cell) => isRight(cell) && (control !== "live" || cell.coverage === "complete"))
      ? "satisfied"
      : "missed";
  };
  const controls = Object.fromEntries(
    CONTROLS.map((control) => [control, state(control)]),
  ) as Report["cohorts"][number]["controls"];
  return { id, cells: cells.length, captured: isCaptured(cells), recall: recallOf(cells), controls };
}

/** A broken peer fails the run too: a comparison that was promised is missing. A candidate must be accepted. */
export function statusOf({ decision, route, samples }: Report): ExitStatus {
  if (samples.some(({ failureKind }) => failureKind !== undefined)) return Exit.instrument;
  return decision === "rejected" || (decision === "held" && route.name === "candidate") ? Exit.finding : Exit.clean;
}

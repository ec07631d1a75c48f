/** A detection as a bundle, and the replay that derives its six digests and its report from the retained records. */
import { type BundleKind, type Documents, documentIn, refusal } from "../evidence/bundle.ts";
import { formatDocument } from "../evidence/document.ts";
import type { BundleManifest } from "../evidence/manifest.ts";
import { Gate } from "../measure/gates.ts";
import { Measurement } from "../measure/measurement.ts";
import { Budget, replyGate, requireDerived, Timing, timingOf } from "./budget.ts";
import { Observations, TraceReport } from "./documents.ts";
import { Provenance } from "./provenance.ts";
import { reportOf } from "./report.ts";
import { requireReviews } from "./review.ts";
import { measurementOf, SCORING } from "./summary.ts";

export const TIMING_FILE = "timing.json";

export interface Evidence {
  provenance: Provenance;
  observations: Observations;
  timing: Timing;
  budget: Budget | undefined;
}

export function documentsOf({ provenance, observations, timing, budget }: Evidence, report: TraceReport) {
  const documents = new Map([
    ["provenance.json", formatDocument(Provenance, provenance)],
    ["observations.json", formatDocument(Observations, observations)],
    [TIMING_FILE, formatDocument(Timing, timingOf(report, timing.hardware, timing.elapsedMs))],
    ["report.json", formatDocument(TraceReport, report)],
    ["measurement.json", formatDocument(Measurement, measurementOf(report, timing))],
  ]);
  if (!budget) return documents;
  return documents
    .set("budget.json", formatDocument(Budget, budget))
    .set("gate.json", formatDocument(Gate, replyGate(timing, budget)));
}

export function evidenceIn(documents: Documents): Evidence {
  const budget = documents.has("budget.json") ? documentIn(documents, "budget.json", Budget) : undefined;
  return {
    provenance: documentIn(documents, "provenance.json", Provenance),
    observations: documentIn(documents, "observations.json", Observations),
    timing: documentIn(documents, TIMING_FILE, Timing),
    budget: budget && requireDerived(budget, "budget.json"),
  };
}

/** The records must be of one run: those that no digest binds to each other are compared here. */
function requireCoherent({ provenance, observations }: Evidence, { tool }: BundleManifest): void {
  const { analyzer, facts, configuration, population, input } = provenance;
  const { revisions, findings, demonstrations, opinions } = observations;
  const checks = {
    "the analyzer is not the tool that wrote the bundle": Bun.deepEquals(analyzer, tool),
    "the population is not the change that was analysed":
      Bun.deepEquals(population, [{ head: revisions.head.tree, base: revisions.base?.tree ?? null }]) &&
      (input.base === null) === (revisions.base === null),
    "the configuration names other families than the packs": Bun.deepEquals(
      configuration.families,
      [...new Set(facts.packs.map(({ family }) => family))].sort(),
    ),
    "a witness is attached where none can be": demonstrations.every(
      ({ finding }) => revisions.base && (findings[finding]?.judgment ?? "discharged") !== "discharged",
    ),
    "an opinion is attached to a trace that is not indeterminate": opinions.every(
      ({ finding }) => findings[finding]?.judgment === "indeterminate",
    ),
  };
  for (const [fault, holds] of Object.entries(checks)) if (!holds) throw refusal("replay-mismatch", fault);
}

export const traceBundle: BundleKind = {
  kind: "trace",
  scoring: [SCORING],
  replay(documents, manifest) {
    const evidence = evidenceIn(documents);
    const report = reportOf(evidence.provenance, evidence.observations);
    for (const [name, digest] of Object.entries(report.digests)) {
      if (manifest.inputs[name] !== digest)
        throw refusal("digest-underivable", `the ${name} digest does not follow from provenance.json`);
    }
    requireCoherent(evidence, manifest);
    requireReviews(evidence.observations.reviews);
    return { documents: documentsOf(evidence, report), inputs: report.digests };
  },
};

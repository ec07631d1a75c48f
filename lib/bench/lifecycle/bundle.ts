/** A run as a bundle: its documents, and the replay that derives its report and sidecar from its evidence again. */
import { type BundleKind, type Documents, documentIn, openBundle } from "../../evidence/bundle.ts";
import { type Digest, digestJson } from "../../evidence/digest.ts";
import { formatDocument } from "../../evidence/document.ts";
import type { BundleManifest } from "../../evidence/manifest.ts";
import type { FileView } from "../../file-view.ts";
import { OpenVex } from "../../reach/openvex.ts";
import { Checkpoint } from "./checkpoint.ts";
import { Observations, Plan, Report, SCORING, Sidecar, Timings } from "./documents.ts";
import { type Derived, derive } from "./report.ts";
import type { Evidence } from "./samples.ts";

const BASELINE = "baseline.json";

export function documentsOf(
  { plan, baseline, passes, timings }: Evidence,
  { report, sidecar, vex }: Derived,
): Map<string, string> {
  const documents = new Map([
    ["plan.json", formatDocument(Plan, plan)],
    ["pass-1.json", formatDocument(Observations, passes[0])],
    ["pass-2.json", formatDocument(Observations, passes[1])],
    ["timings.json", formatDocument(Timings, timings)],
    ["report.json", formatDocument(Report, report)],
    ["sidecar.json", formatDocument(Sidecar, sidecar)],
  ]);
  if (baseline) documents.set(BASELINE, formatDocument(Checkpoint, baseline));
  if (vex) documents.set("sidecar.openvex.json", formatDocument(OpenVex, vex));
  return documents;
}

/** What decides a run's answers. Equal digests promise equal passes. */
export function inputsOf({
  cohorts,
  cases,
  bindings,
}: Pick<Plan, "cohorts" | "cases" | "bindings">): Record<string, Digest> {
  return {
    corpus: digestJson({ cohorts, cases }),
    configuration: digestJson(
      bindings.map(({ name, peer, cohorts, identity }) => [name, peer, cohorts, identity.configuration]),
    ),
    analyzers: digestJson(bindings.map(({ name, identity }) => [name, identity.analyzer])),
  };
}

export function evidenceIn(documents: Documents): Evidence {
  return {
    plan: documentIn(documents, "plan.json", Plan),
    baseline: documents.has(BASELINE) ? documentIn(documents, BASELINE, Checkpoint) : undefined,
    passes: [documentIn(documents, "pass-1.json", Observations), documentIn(documents, "pass-2.json", Observations)],
    timings: documentIn(documents, "timings.json", Timings),
  };
}

export const benchBundle: BundleKind = {
  kind: "bench",
  scoring: [SCORING],
  replay(documents) {
    const evidence = evidenceIn(documents);
    return { documents: documentsOf(evidence, derive(evidence)), inputs: inputsOf(evidence.plan) };
  },
};

export interface OpenedRun extends Evidence {
  manifest: BundleManifest;
  report: Report;
}

/** Refuses a bundle that does not replay. */
export function openRun(files: FileView, folder: string): OpenedRun {
  const { manifest, documents } = openBundle(files, folder, [benchBundle]);
  return { manifest, ...evidenceIn(documents), report: documentIn(documents, "report.json", Report) };
}

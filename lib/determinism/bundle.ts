/** An experiment as a bundle, and the replay that derives everything else from its observations again. */
import { type BundleKind, checksumList, type Documents, documentIn, refusal } from "../evidence/bundle.ts";
import { type Digest, digestJson } from "../evidence/digest.ts";
import { formatDocument } from "../evidence/document.ts";
import { Measurements, Observations, Plan, SCORING, Summary, Timings } from "./documents.ts";
import { POLICY } from "./findings.ts";
import { plannedRuns } from "./request.ts";
import { datasetTable, measurementsOf, reproducerFolder, resultsTable, summaryOf } from "./summary.ts";

export interface Evidence {
  plan: Plan;
  observations: Observations;
  timings: Timings;
}

export function inputsOf({ request, scanners, inputs, dataset }: Plan): Record<string, Digest> {
  return {
    files: digestJson([inputs, dataset]),
    policy: digestJson(POLICY),
    request: digestJson(request),
    scanners: digestJson(scanners),
  };
}

export function documentsOf({ plan, observations, timings }: Evidence, summary: Summary): Map<string, string> {
  const documents = new Map([
    ["plan.json", formatDocument(Plan, plan)],
    ["policy.json", `${JSON.stringify(POLICY, null, 2)}\n`],
    ["observations.json", formatDocument(Observations, observations)],
    ["timings.json", formatDocument(Timings, timings)],
    ["summary.json", formatDocument(Summary, summary)],
    ["measurements.json", formatDocument(Measurements, measurementsOf(summary, observations, timings))],
    ["results.csv", resultsTable(observations)],
    // The policy is no file of the user's, and `sha256sum -c` passes over a comment.
    ["inputs.sha256", `${checksumList(plan.inputs)}# policy ${summary.policy}\n`],
  ]);
  if (plan.dataset.length > 0)
    documents.set("results-reach.csv", datasetTable(observations)).set("dataset.sha256", checksumList(plan.dataset));
  for (const [at, { reproducer }] of observations.cells.entries()) {
    for (const [name, text] of reproducer?.files ?? []) documents.set(`${reproducerFolder(at)}/${name}`, text);
  }
  return documents;
}

export function evidenceIn(documents: Documents): Evidence {
  return {
    plan: documentIn(documents, "plan.json", Plan),
    observations: documentIn(documents, "observations.json", Observations),
    timings: documentIn(documents, "timings.json", Timings),
  };
}

/** Each scanner met each of the user's SBOMs, as often as the plan says, unless it never gave a result. */
function requireWhole({ plan: { request, scanners, dataset }, observations }: Evidence): void {
  const { baselines, cells } = observations;
  const met = new Set(cells.map(({ scanner, subject }) => `${scanner} ${baselines[subject]?.sbom}`));
  const planned = plannedRuns(request);
  const isWhole =
    scanners.every(({ name }) => request.sboms.every((sbom) => met.has(`${name} ${sbom}`))) &&
    cells.every(
      ({ runs, results }) => results.length === 0 || runs.filter(({ mode }) => mode !== "repeat").length === planned,
    ) &&
    observations.dataset.length >= dataset.length;
  if (!isWhole) throw refusal("incomplete-observations", "the observations lack some of the runs that the plan names");
}

export const determinismBundle: BundleKind = {
  kind: "determinism",
  scoring: [SCORING],
  replay(documents) {
    const evidence = evidenceIn(documents);
    requireWhole(evidence);
    return {
      documents: documentsOf(evidence, summaryOf(evidence.plan, evidence.observations)),
      inputs: inputsOf(evidence.plan),
    };
  },
};

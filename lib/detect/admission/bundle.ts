/** An admission as a bundle, and the replay that checks its review and its digests and scores it again. */
import { type BundleKind, type Documents, documentIn, refusal } from "../../evidence/bundle.ts";
import { type Digest, digestJson } from "../../evidence/digest.ts";
import { formatDocument } from "../../evidence/document.ts";
import { commitsOf } from "./cases.ts";
import { requireCounts, requireInScope } from "./claims.ts";
import { LABELS_SCHEMA, Labels, ManifestReview, Observations, Report, SCORING, Subject } from "./documents.ts";
import { objectsOf, Spending } from "./ledger.ts";
import { Manifest, reviewerOf } from "./manifest.ts";
import { plannedTasks, plannedTrials } from "./plan.ts";
import { type Evidence, reportOf } from "./score.ts";
import { digestsOf, requireFrozen, stakeOf } from "./subject.ts";

export function contentsOf(evidence: Evidence, report: Report) {
  const { composition: _, ...digests } = evidence.manifest.frozen;
  const inputs: Record<string, Digest> = { manifest: report.manifest, ...digests };
  const documents = new Map([
    ["admission.json", formatDocument(Manifest, evidence.manifest)],
    ["review.json", formatDocument(ManifestReview, evidence.review)],
    ["subject.json", formatDocument(Subject, evidence.subject)],
    ["observations.json", formatDocument(Observations, evidence.observations)],
    ["spending.json", formatDocument(Spending, evidence.spending)],
    ["labels.json", formatDocument(Labels, { schema: LABELS_SCHEMA, labels: evidence.labels })],
    ["report.json", formatDocument(Report, report)],
  ]);
  return { kind: "admission", scoring: SCORING, inputs, documents };
}

export function evidenceIn(documents: Documents): Evidence {
  return {
    manifest: documentIn(documents, "admission.json", Manifest),
    review: documentIn(documents, "review.json", ManifestReview),
    subject: documentIn(documents, "subject.json", Subject),
    observations: documentIn(documents, "observations.json", Observations),
    spending: documentIn(documents, "spending.json", Spending),
    labels: documentIn(documents, "labels.json", Labels).labels,
  };
}

function requireWhole({ manifest, subject, observations: { analyses, trials }, spending }: Evidence): void {
  const agreements: [what: string, planned: unknown, retained: unknown][] = [
    [
      "changes",
      subject.population.map((one) => [one.id, commitsOf(one).at(-1)]),
      subject.changes.map(({ id, after }) => [id, after.commit]),
    ],
    [
      "analyses",
      plannedTasks(manifest.claims, subject).map(({ id, step }) => [id, step]),
      analyses.map(({ id, step }) => [id, step]),
    ],
    ["fitted components", (manifest.fitted ?? []).map(({ name }) => name), subject.fitted.map(({ name }) => name)],
    [
      "trials",
      subject.fitted.flatMap((inputs) => plannedTrials(inputs, subject).map(({ heldOut }) => [inputs.name, heldOut])),
      trials.map(({ component, heldOut }) => [component, heldOut]),
    ],
    ["spent commits", [digestJson(manifest), objectsOf(stakeOf(subject))], [spending.manifest, spending.objects]],
  ];
  const [what] = agreements.find(([, planned, retained]) => !Bun.deepEquals(planned, retained)) ?? [];
  if (what) throw refusal("incomplete-observations", `the bundle's ${what} are not those that its manifest calls for`);
}

export const admissionBundle: BundleKind = {
  kind: "admission",
  scoring: [SCORING],
  replay(documents) {
    const evidence = evidenceIn(documents);
    const { manifest, review, subject, labels } = evidence;
    reviewerOf(manifest, Uint8Array.fromHex(review.signature), [Uint8Array.fromHex(review.publicKey)]);
    requireFrozen(manifest.frozen, { ...digestsOf(subject), labels: digestJson(labels) });
    requireCounts(manifest, subject.population);
    requireWhole(evidence);
    requireInScope(manifest, evidence.observations.analyses);
    return contentsOf(evidence, reportOf(evidence));
  },
};

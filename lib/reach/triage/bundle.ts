/** A triage as a bundle. Its report and its VEX follow from the retained traces. */
import { type BundleKind, documentIn } from "../../evidence/bundle.ts";
import { formatDocument } from "../../evidence/document.ts";
import { OpenVex } from "../openvex.ts";
import { Observations, Publication, TriageReport } from "./documents.ts";
import { reportOf, vexOf } from "./judge.ts";

export const SCORING = "assay.triage-scoring/v1";
export const REQUEST_FILE = "request.json";
export const OBSERVATIONS_FILE = "observations.json";

export function contentsOf(publication: Publication, observations: Observations) {
  const report = reportOf(observations);
  return {
    inputs: { target: observations.target.digest, ...observations.inputs },
    documents: new Map([
      [REQUEST_FILE, formatDocument(Publication, publication)],
      [OBSERVATIONS_FILE, formatDocument(Observations, observations)],
      ["report.json", formatDocument(TriageReport, report)],
      ["triage.openvex.json", formatDocument(OpenVex, vexOf(report, publication))],
    ]),
  };
}

export const triageBundle: BundleKind = {
  kind: "triage",
  scoring: [SCORING],
  replay: (documents) =>
    contentsOf(
      documentIn(documents, REQUEST_FILE, Publication),
      documentIn(documents, OBSERVATIONS_FILE, Observations),
    ),
};

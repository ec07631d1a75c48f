/**
 * The curator's three steps. Each validates reviewed evidence against a pristine checkout and installs what follows
 * from it. None creates approval, a signature or a trust policy, and none checks a signature: the routes do.
 */
import { resolve } from "node:path";
import { digestBytes } from "../evidence/digest.ts";
import type { Host } from "../host/host.ts";
import { type Checkout, curateCandidate, currentCorpus, openCheckout, termsOf } from "./checkout.ts";
import { destinationProblem } from "./destination.ts";
import { CURATION_SCHEMA, type Curation } from "./documents.ts";
import {
  curatedInventory,
  installMaterial,
  type Material,
  provisionedInventory,
  readClosed,
  readOrdinary,
} from "./inventory.ts";
import { baselineController, candidateAssets, differingFields, requireDerived } from "./material.ts";
import { openBaseline } from "./publication.ts";
import { refusal } from "./refusal.ts";

export interface Place {
  /** The folder of `assay.toml`, if one was found. */
  project: string | undefined;
  out: string;
}

async function curate(
  host: Host,
  { project, out }: Place,
  awaiting: string[],
  derive: (checkout: Checkout) => Promise<Material>,
): Promise<Curation> {
  const destination = resolve(out);
  const problem = project === undefined ? undefined : destinationProblem(project, destination);
  if (problem) throw problem;
  const checkout = await openCheckout(host, project);
  const material = await derive(checkout);
  await installMaterial(host.files, destination, material, checkout.revalidate);
  return { schema: CURATION_SCHEMA, destination, harness: checkout.head, files: [...material.keys()].sort(), awaiting };
}

export function prepareBaseline(host: Host, request: Place & { review: string }): Promise<Curation> {
  return curate(host, request, provisionedInventory("baseline"), async (checkout) => {
    const review = readOrdinary(host.files, resolve(request.review));
    const terms = await termsOf(checkout, checkout.head.commit, currentCorpus(host.files, checkout));
    return baselineController(terms, review);
  });
}

export type Derivation = Place & Record<"published" | "baselineAuthority" | "review" | "disposition", string>;

export function deriveCandidate(host: Host, request: Derivation): Promise<Curation> {
  return curate(host, request, [], async (checkout) => {
    const { files } = host;
    const review = readOrdinary(files, resolve(request.review));
    const disposition = readOrdinary(files, resolve(request.disposition));
    const baseline = openBaseline(files, resolve(request.published));
    const terms = await termsOf(checkout, baseline.harness.commit, baseline.corpus);
    const original = baselineController(terms, review);

    const { analyzer, harness } = terms;
    const differing = differingFields({ analyzer, harness, review: digestBytes(review) }, baseline);
    if (differing.length > 0) {
      throw refusal("authority-stale", `${request.published} was run with another ${differing.join(", ")}`);
    }
    // It may have been provisioned in place since.
    const isProvisioned = (path: string): boolean => provisionedInventory("baseline").includes(path);
    const root = resolve(request.baselineAuthority);
    requireDerived(
      original,
      readClosed(files, root, curatedInventory("baseline", harness.commit), isProvisioned),
      root,
    );

    const { publication, checkpoint } = baseline;
    return candidateAssets(terms, { review, disposition, publication, checkpoint });
  });
}

export function prepareCandidate(host: Host, request: Place): Promise<Curation> {
  return curate(host, request, provisionedInventory("candidate"), (checkout) =>
    curateCandidate(checkout, currentCorpus(host.files, checkout)),
  );
}

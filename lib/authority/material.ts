/**
 * Derives authority material from reviewed documents, without I/O. Equal inputs give equal bytes, so the curator
 * installs what these functions return, and a route accepts material only if it can derive the same bytes again.
 */
import { canonicalJson } from "../evidence/canonical.ts";
import { type Digest, digestBytes, digestJson } from "../evidence/digest.ts";
import type { Revision, TreeEntry } from "../host/git.ts";
import {
  ALLOWLIST_SCHEMA,
  Allowlist,
  CONTRACT_SCHEMA,
  Contract,
  Disposition,
  decode,
  ENVELOPE_SCHEMA,
  Envelope,
  encode,
  PROVENANCE_SCHEMA,
  Provenance,
  Review,
  SUBJECT_SCHEMA,
  Subject,
  Terms,
} from "./documents.ts";
import {
  ALLOWLIST,
  type AuditedRoute,
  bytesOf,
  CHECKPOINT,
  CONTRACT,
  DISPOSITION,
  envelopeOf,
  inBundle,
  type Material,
  PROVENANCE,
  PUBLICATION,
  REVIEW,
  SUBJECT,
} from "./inventory.ts";
import { refusal } from "./refusal.ts";

/** The reviewed documents, and the two parts of the baseline's publication that the disposition names. */
export type Evidence = Record<"review" | "disposition" | "publication" | "checkpoint", Uint8Array>;

/** The commit under test. */
export interface Candidate {
  harness: Revision;
  /** Its own, which may have grown since the baseline. */
  snapshot: Pick<Terms, "configuration" | "corpus">;
  authorityPath: string;
  /** What it holds there. */
  entries: TreeEntry[];
  assets: Material;
}

const digestsOf = (material: Material): Record<string, Digest> =>
  Object.fromEntries([...material].map(([path, bytes]) => [path, digestBytes(bytes)]));

/** The fields of `expected` that `actual` states otherwise. */
export function differingFields<Fields extends object>(expected: Fields, actual: NoInfer<Fields>): string[] {
  const fields = Object.keys(expected) as (keyof Fields & string)[];
  return fields.filter((field) => canonicalJson(expected[field]) !== canonicalJson(actual[field]));
}

/** Throws unless `actual` holds each expected file, byte for byte. */
export function requireDerived(expected: Material, actual: Material, place: string): void {
  for (const [path, bytes] of expected) {
    if (Buffer.compare(bytes, bytesOf(actual, path)) !== 0) {
      throw refusal("authority-stale", `${place}/${path} is not what this checkout and its evidence give`);
    }
  }
}

function requireReviewed(terms: Terms, bytes: Uint8Array): void {
  const review = decode(Review, bytes, "the baseline review");
  if (review.repository !== terms.repository) {
    throw refusal("authority-foreign", `the baseline review is for ${review.repository}, not ${terms.repository}`);
  }
  const differing = differingFields(Terms.parse(terms), review);
  if (differing.length > 0) {
    throw refusal("authority-stale", `the baseline review no longer matches the ${differing.join(", ")}`);
  }
}

function baselineBundle(terms: Terms): Material {
  const range = { from: terms.analyzer.commit, to: terms.harness.commit };
  const allowlist = encode(Allowlist, { schema: ALLOWLIST_SCHEMA, ...range, paths: terms.allowlist });
  const contract = encode(Contract, { schema: CONTRACT_SCHEMA, ...terms, allowlist: digestBytes(allowlist) });
  return new Map([
    [CONTRACT, contract],
    [ALLOWLIST, allowlist],
  ]);
}

function controller(
  route: AuditedRoute,
  { repository, analyzer, harness }: Pick<Terms, "repository" | "analyzer" | "harness">,
  bundle: Material,
  documents: Material,
): Material {
  const references = { bundle: digestJson(digestsOf(bundle)), documents: digestsOf(documents) };
  const envelope = encode(Envelope, { schema: ENVELOPE_SCHEMA, route, repository, analyzer, harness, ...references });
  const bundled = [...bundle].map(([path, bytes]) => [inBundle(path), bytes] as const);
  return new Map([...documents, ...bundled, [envelopeOf(route, harness.commit), envelope]]);
}

/** The unsigned controller of the protected baseline. */
export function baselineController(terms: Terms, review: Uint8Array): Material {
  requireReviewed(terms, review);
  return controller("baseline", terms, baselineBundle(terms), new Map([[REVIEW, review]]));
}

/** What is committed at the fixed authority path. */
export function candidateAssets(terms: Terms, { review, disposition, publication, checkpoint }: Evidence): Material {
  requireReviewed(terms, review);
  const { repository, analyzer, harness } = terms;
  const differing = differingFields(
    {
      harness,
      review: digestBytes(review),
      publication: digestBytes(publication),
      checkpoint: digestBytes(checkpoint),
    },
    decode(Disposition, disposition, "the baseline disposition"),
  );
  if (differing.length > 0) {
    throw refusal("authority-stale", `the baseline disposition is about another ${differing.join(", ")}`);
  }
  const assets = new Map([
    ...baselineBundle(terms),
    [REVIEW, review],
    [DISPOSITION, disposition],
    [PUBLICATION, publication],
    [CHECKPOINT, checkpoint],
  ]);
  const files = digestsOf(assets);
  return assets.set(
    PROVENANCE,
    encode(Provenance, { schema: PROVENANCE_SCHEMA, repository, analyzer, harness, files }),
  );
}

/** The unsigned controller of a candidate. `terms` are those of its baseline. */
export function candidateController(terms: Terms, candidate: Candidate): Material {
  const { harness, snapshot, authorityPath, entries, assets } = candidate;
  const evidence: Evidence = {
    review: bytesOf(assets, REVIEW),
    disposition: bytesOf(assets, DISPOSITION),
    publication: bytesOf(assets, PUBLICATION),
    checkpoint: bytesOf(assets, CHECKPOINT),
  };
  requireDerived(candidateAssets(terms, evidence), assets, authorityPath);
  const subject = encode(Subject, {
    schema: SUBJECT_SCHEMA,
    approves: "candidate-acceptance",
    repository: terms.repository,
    harness,
    authorityPath,
    inventory: digestJson(entries),
    baseline: {
      review: digestBytes(evidence.review),
      disposition: digestBytes(evidence.disposition),
      publication: digestBytes(evidence.publication),
      checkpoint: digestBytes(evidence.checkpoint),
    },
    bundle: digestJson(digestsOf(assets)),
    snapshot,
  });
  const documents = new Map([
    [REVIEW, evidence.review],
    [DISPOSITION, evidence.disposition],
    [SUBJECT, subject],
  ]);
  return controller("candidate", { repository: terms.repository, analyzer: harness, harness }, assets, documents);
}

/**
 * The documents of the review authority. Each is stored as canonical JSON and nothing else, so that it has one
 * spelling: the bytes that a reviewer reads are the bytes that are signed. Unknown fields are refused.
 */
import { z } from "zod";
import { Commit } from "../bench/project.ts";
import { AssayError } from "../error.ts";
import { canonicalJson } from "../evidence/canonical.ts";
import { Digest } from "../evidence/digest.ts";
import { checkDocument, parseDocument, resaving } from "../evidence/document.ts";
import { refusal } from "./refusal.ts";

export const CONTRACT_SCHEMA = "assay.authority-contract/v1";
export const ALLOWLIST_SCHEMA = "assay.authority-allowlist/v1";
export const REVIEW_SCHEMA = "assay.baseline-review/v1";
export const DISPOSITION_SCHEMA = "assay.baseline-disposition/v1";
export const PROVENANCE_SCHEMA = "assay.candidate-provenance/v1";
export const SUBJECT_SCHEMA = "assay.candidate-review/v1";
export const ENVELOPE_SCHEMA = "assay.controller-envelope/v1";
export const TRUST_SCHEMA = "assay.review-trust/v1";
export const CURATION_SCHEMA = "assay.curation/v1";
export const SIGNING_BYTES_SCHEMA = "assay.signing-bytes/v1";

const Revision = z.strictObject({ commit: Commit, tree: Commit });
const Digests = z.record(z.string(), Digest);

/** What a baseline measures, and with what. */
export const Terms = z.strictObject({
  repository: z.string(),
  /** The path of `assay.toml` in the repository. */
  project: z.string(),
  /** The historical revision whose behaviour is measured. */
  analyzer: Revision,
  harness: Revision,
  /** Of `assay.toml` at `harness`. */
  configuration: Digest,
  /** Of every fixture, label and cohort policy. */
  corpus: Digest,
  /** Every path that differs between `analyzer` and `harness`. */
  allowlist: z.array(z.string()),
});
export type Terms = z.infer<typeof Terms>;

export const Contract = z.strictObject({ schema: z.literal(CONTRACT_SCHEMA), ...Terms.shape, allowlist: Digest });

export const Allowlist = z.strictObject({
  schema: z.literal(ALLOWLIST_SCHEMA),
  from: Commit,
  to: Commit,
  paths: z.array(z.string()),
});

/** Descriptive only: who approved is settled by the signature. */
const Remarks = z.strictObject({ actor: z.string().min(1).max(200), note: z.string().max(4000) });
export type Remarks = z.infer<typeof Remarks>;

export const Review = z.strictObject({
  schema: z.literal(REVIEW_SCHEMA),
  approves: z.literal("behaviour-neutral-instrumentation"),
  ...Terms.shape,
  ...Remarks.shape,
});
export type Review = z.infer<typeof Review>;

export const Disposition = z.strictObject({
  schema: z.literal(DISPOSITION_SCHEMA),
  approves: z.literal("baseline-checkpoint"),
  harness: Revision,
  review: Digest,
  /** Of the publication's manifest, which covers all its files. */
  publication: Digest,
  checkpoint: Digest,
  ...Remarks.shape,
});
export type Disposition = z.infer<typeof Disposition>;

export const Provenance = z.strictObject({
  schema: z.literal(PROVENANCE_SCHEMA),
  ...Terms.pick({ repository: true, analyzer: true, harness: true }).shape,
  /** Every other committed authority file. */
  files: Digests,
});

export const Subject = z.strictObject({
  schema: z.literal(SUBJECT_SCHEMA),
  approves: z.literal("candidate-acceptance"),
  repository: z.string(),
  harness: Revision,
  authorityPath: z.string(),
  /** Of the path, mode and object id of each blob committed there. */
  inventory: Digest,
  baseline: z.strictObject({ review: Digest, disposition: Digest, publication: Digest, checkpoint: Digest }),
  bundle: Digest,
  snapshot: z.strictObject({ configuration: Digest, corpus: Digest }),
});

/** Says which route is asked for. It is not signed, and authorizes nothing. */
export const Envelope = z.strictObject({
  schema: z.literal(ENVELOPE_SCHEMA),
  route: z.enum(["baseline", "candidate"]),
  repository: z.string(),
  analyzer: Revision,
  harness: Revision,
  bundle: Digest,
  /** The documents that need a signature. */
  documents: Digests,
});

export const ROLES = ["baseline_reviewer", "baseline_maintainer", "candidate_reviewer"] as const;
export type Role = (typeof ROLES)[number];

const Name = z.string().regex(/^[A-Za-z0-9][\w.@+-]{0,127}$/, "use up to 128 letters, digits and . _ @ + -");

const Holder = z.strictObject({
  principal: Name,
  keyId: Name,
  publicKey: z.string().regex(/^[0-9a-f]{64}$/, "expected 32 bytes in lower-case hexadecimal"),
  fingerprint: Digest,
});
export type Holder = z.infer<typeof Holder>;

export const Trust = z.strictObject({ schema: z.literal(TRUST_SCHEMA), roles: z.record(z.enum(ROLES), Holder) });
export type Trust = z.infer<typeof Trust>;

/** It holds nothing else, so its version is the scheme tag within the signed bytes. */
export const Signature = z.strictObject({
  keyId: Name,
  signature: z.string().regex(/^[0-9a-f]{128}$/, "expected 64 bytes in lower-case hexadecimal"),
});

/** What a curator command prints. */
export const Curation = z.object({
  schema: z.literal(CURATION_SCHEMA),
  destination: z.string(),
  harness: Revision,
  files: z.array(z.string()),
  /** What an outside process must add before a route accepts it. */
  awaiting: z.array(z.string()),
});
export type Curation = z.infer<typeof Curation>;

export const SigningBytes = z.object({ schema: z.literal(SIGNING_BYTES_SCHEMA), base64: z.base64() });

export function encode<Schema extends z.ZodType>(schema: Schema, value: z.input<Schema>): Uint8Array {
  return Buffer.from(canonicalJson(checkDocument(schema, value, { name: "the new document" })));
}

export function decode<Schema extends z.ZodType>(schema: Schema, bytes: Uint8Array, name: string): z.output<Schema> {
  let document: z.output<Schema>;
  let canonical: Uint8Array;
  try {
    document = parseDocument(schema, bytes, { name });
    canonical = encode(z.unknown(), document);
  } catch (error) {
    throw error instanceof AssayError ? refusal("authority-malformed", error.message) : error;
  }
  if (Buffer.compare(canonical, bytes) === 0) return document;
  const how = resaving(bytes, (text) => Buffer.from(text).equals(canonical));
  throw refusal("authority-malformed", `${name} is not canonical JSON${how}`);
}

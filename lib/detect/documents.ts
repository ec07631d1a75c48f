/** What `assay trace` observes and what it reports. Neither holds a clock or a path of this machine. */

import { z } from "zod";
import { Digest } from "../evidence/digest.ts";
import { Count } from "../measure/count.ts";
import { DetectionDigests, DetectionTrace } from "../trace/trace.ts";
import { Judgment, Reason } from "../trace/vocabulary.ts";
import { DetectionCoverage, Finding, Scope } from "./findings.ts";
import { ObjectId } from "./provenance.ts";

export const OBSERVATIONS_SCHEMA = "assay.trace-observations/v1";
export const REPORT_SCHEMA = "assay.trace-report/v1";

const Place = z.object({ file: z.string(), line: z.int().positive() });
const Revision = z.object({ commit: ObjectId, tree: ObjectId });

export const Revisions = z.object({ head: Revision, base: Revision.nullable() });
export type Revisions = z.infer<typeof Revisions>;

export const SourceLine = Place.extend({ text: z.string() });
export type SourceLine = z.infer<typeof SourceLine>;

/** A key's signature over a pack's digest, both in hexadecimal. */
export const Review = z.object({
  pack: Digest,
  publicKey: z.string().regex(/^[0-9a-f]{64}$/),
  signature: z.string().regex(/^[0-9a-f]{128}$/),
});
export type Review = z.infer<typeof Review>;

/** An outside program: the name that it was declared under, and the digest of that declaration. */
const Outsider = { name: z.string(), declaration: Digest };

/** `failed` is a program that broke or gave no valid reply. It shows nothing either way. */
const Sighting = z.object({ outcome: z.enum(["shown", "not-shown", "failed"]), detail: z.string() });
export type Sighting = z.infer<typeof Sighting>;

/** A differential witness's two runs. The base is tried only when the defect shows at head. */
export const Demonstration = z.object({ ...Outsider, head: Sighting, base: Sighting.nullable() });
export type Demonstration = z.infer<typeof Demonstration>;

export const Leaning = z.enum(["likely-defect", "likely-safe", "unsure"]);

const Opinion = z.object({
  ...Outsider,
  leaning: z.enum([...Leaning.options, "failed"]),
  rationale: z.string(),
});
export type Opinion = z.infer<typeof Opinion>;

export const Observations = z.object({
  schema: z.literal(OBSERVATIONS_SCHEMA),
  revisions: Revisions,
  /** The digests of the packs that ship with the analyzer. */
  builtIn: z.array(Digest),
  reviews: z.array(Review),
  findings: z.array(Finding),
  coverage: DetectionCoverage,
  scope: Scope,
  /** The lines at head that the findings point at. */
  source: z.array(SourceLine),
  /** `finding` is a position in `findings`. */
  demonstrations: z.array(Demonstration.extend({ finding: Count })),
  opinions: z.array(Opinion.extend({ finding: Count })),
});
export type Observations = z.infer<typeof Observations>;

/** What a consumer should do. Only a differential witness makes it `blocking`; an opinion never changes it. */
export const Verdict = z.enum(["blocking", "advisory", "undecided", "clear"]);
export type Verdict = z.infer<typeof Verdict>;

export const Operation = z.object({
  family: z.string(),
  ...Place.shape,
  function: z.string(),
  judgment: Judgment,
  verdict: Verdict,
  reasons: z.array(Reason),
  /** With a base: the changed line at head that it is tied to. */
  change: Place.optional(),
  trace: DetectionTrace,
  source: z.array(SourceLine),
  demonstrations: z.array(Demonstration).optional(),
  opinions: z.array(Opinion).optional(),
});
export type Operation = z.infer<typeof Operation>;

export const PackStamp = z.object({
  family: z.string(),
  cwe: z.string(),
  title: z.string(),
  origin: z.enum(["built-in", "user"]),
  digest: Digest,
  reviewed: z.boolean(),
  /** Fingerprints: the SHA-256 of each raw public key. */
  reviewedBy: z.array(Digest),
});
export type PackStamp = z.infer<typeof PackStamp>;

/** How much there was to do. Without a base, nothing counts as changed. */
export const Complexity = z.object({
  changedFiles: Count,
  changedRegions: Count,
  changedLines: Count,
  filesInScope: Count,
  calls: Count,
});
export type Complexity = z.infer<typeof Complexity>;

export const TraceReport = z.object({
  schema: z.literal(REPORT_SCHEMA),
  revisions: Revisions,
  operations: z.array(Operation),
  coverage: DetectionCoverage,
  scope: Scope,
  complexity: Complexity,
  packs: z.array(PackStamp),
  digests: DetectionDigests,
});
export type TraceReport = z.infer<typeof TraceReport>;

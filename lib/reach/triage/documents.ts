/** What triage reads from its user, what it retains, and what it answers. */
import { z } from "zod";
import { Digest } from "../../evidence/digest.ts";
import { Entry } from "../../trace/trace.ts";
import { Assumption, Coverage, Outcome, Reason } from "../../trace/vocabulary.ts";
import { SinkResult } from "../documents.ts";
import { DECLARABLE, MODES } from "../request.ts";

export const TRIAGE_SCHEMA = "assay.triage/v1";
export const OBSERVATIONS_SCHEMA = "assay.triage-observations/v1";

const Name = z.string().trim().min(1);

/** A user's own word on where vulnerabilities lie. It adds to what advisories name, and removes nothing. */
export const Overlay = z.strictObject({
  schema: z.literal("assay.overlay/v1").optional(),
  advisories: z.array(
    z.strictObject({
      /** Any of the vulnerability's ids. */
      id: Name,
      /** A package's name, or its source's. By default, whichever the vulnerability is found in. */
      package: Name.optional(),
      functions: z.array(Name).min(1),
      note: z.string().optional(),
    }),
  ),
});
export type Overlay = z.infer<typeof Overlay>;

const Paths = z.array(z.string());

/** The command line, with paths as they were typed. */
export const TriageRequest = z.object({
  target: z.string(),
  advisories: Paths,
  findings: Paths,
  overlays: Paths,
  root: z.string(),
  libraryPath: Paths,
  entries: z.array(z.string()),
  assume: z.array(z.enum(DECLARABLE)),
  mode: z.enum(MODES),
  tags: z.array(z.string()),
});
export type TriageRequest = z.infer<typeof TriageRequest>;

const Target = z.object({
  kind: z.enum(["program", "source", "root", "image"]),
  name: z.string(),
  digest: Digest,
  ids: z.array(z.string()).optional(),
});

const about = {
  vulnerability: z.object({
    id: z.string(),
    aliases: z.array(z.string()),
    summary: z.string().optional(),
    score: z.number().optional(),
  }),
  /** `purls` are the spellings of its versioned purl. */
  package: z.object({ name: z.string(), version: z.string(), purls: z.array(z.string()).min(1) }),
  /** What was asked about: the functions that are named, or else the whole package. */
  level: z.enum(["function", "package"]),
};

/** One vulnerability in one version of one package, and the answers that bear on it. */
export const Case = z.object({
  ...about,
  /** The digests of the traces in `results`. */
  traces: z.array(Digest),
  /** Why it can be neither cleared nor confirmed, whatever the traces say. */
  obstacles: z.array(Reason),
  /** Why a path would not show that it is affected. A proof still clears it. */
  doubts: z.array(Reason),
  assumptions: z.array(Assumption),
});
export type Case = z.infer<typeof Case>;

const common = {
  target: Target,
  entries: z.array(Entry),
  /** How many packages the target holds. */
  packages: z.int(),
  blindSpots: z.array(Reason),
  warnings: z.array(Reason),
};

export const Observations = z.object({
  schema: z.literal(OBSERVATIONS_SCHEMA),
  ...common,
  /** The advisories, findings and overlays, by content. */
  inputs: z.record(z.string(), Digest),
  unlisted: z.array(Reason),
  cases: z.compile(z.array(Case)),
  results: z.compile(z.array(SinkResult)),
});
export type Observations = z.infer<typeof Observations>;

export const Status = z.enum(["affected", "under_investigation", "not_affected"]);
export type Status = z.infer<typeof Status>;

export const Finding = z.object({
  ...about,
  status: Status,
  outcome: Outcome,
  coverage: Coverage,
  reasons: z.array(Reason),
  /** The digests of the traces in `results` that decide it, or that leave it open. */
  traces: z.array(Digest),
  /** What a proof relies on beyond its traces. */
  assumptions: z.array(Assumption).optional(),
  /** What would decide an open finding. */
  next: z.array(z.string()).optional(),
});
export type Finding = z.infer<typeof Finding>;

export const TriageReport = z.object({
  schema: z.literal(TRIAGE_SCHEMA),
  ...common,
  summary: z.record(Status, z.int()),
  /** Packages that could not be listed, and so may have findings that are not here. */
  unlisted: z.array(Reason.extend({ outcome: z.literal("no_analysis") })),
  /** Affected first, then undecided, then proven; within each, by score. */
  findings: z.compile(z.array(Finding)),
  /** `digest` is that of the trace. */
  results: z.compile(z.array(SinkResult.extend({ digest: Digest }))),
});
export type TriageReport = z.infer<typeof TriageReport>;

/** How a bundle was asked for. */
export const Publication = z.object({
  schema: z.literal("assay.triage-request/v1"),
  request: TriageRequest,
  author: z.string(),
  timestamp: z.iso.datetime(),
  isUnscoped: z.boolean(),
});
export type Publication = z.infer<typeof Publication>;

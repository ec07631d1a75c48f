/** What an admission retains and reports. The report follows from the rest alone. */
import { z } from "zod";
import { Digest } from "../../evidence/digest.ts";
import { Gate } from "../../measure/gates.ts";
import { Measurement } from "../../measure/measurement.ts";
import { Budget, Timing } from "../budget.ts";
import { Review } from "../documents.ts";
import { ObjectId, Provenance } from "../provenance.ts";
import { Case, Label } from "./cases.ts";
import { Composition, Frozen, Manifest } from "./manifest.ts";
import { Operation, PairOutcome, Site } from "./pairs.ts";

export const SCORING = "assay.admission-scoring/v1";
export const SUBJECT_SCHEMA = "assay.admission-subject/v1";
export const REVIEW_SCHEMA = "assay.admission-review/v1";
export const LABELS_SCHEMA = "assay.admission-labels/v1";
export const OBSERVATIONS_SCHEMA = "assay.admission-observations/v1";
export const REPORT_SCHEMA = "assay.admission-report/v1";
export const DIGESTS_SCHEMA = "assay.admission-digests/v1";
export const READINESS_SCHEMA = "assay.admission-readiness/v1";

const Revision = z.strictObject({ commit: ObjectId, tree: ObjectId });

/** A change as a repository gives it: a pair's fix, or a commit after its parent. */
export const Change = z.strictObject({ id: z.string(), before: Revision, after: Revision });
export type Change = z.infer<typeof Change>;

/** `root` is the repository's first commit, which its clones and forks share whatever they are called. */
const Example = Change.extend({ repository: z.string(), root: ObjectId, verdict: z.boolean() });

export const FittedInputs = z.strictObject({
  name: z.string(),
  files: z.array(z.tuple([z.string(), Digest])),
  training: z.array(Example),
  pooled: z.array(ObjectId),
  /** The first commits of the population's repositories. */
  populationRoots: z.array(ObjectId),
});
export type FittedInputs = z.infer<typeof FittedInputs>;

/** All that a manifest freezes but the labels: the records from which its digests are derived. */
export const Subject = z.strictObject({
  schema: z.literal(SUBJECT_SCHEMA),
  ...Provenance.pick({ analyzer: true, facts: true, acquisition: true, configuration: true }).shape,
  program: Digest,
  budget: Budget,
  population: z.array(Case),
  /** One for each case, in the same order. */
  changes: z.array(Change),
  fitted: z.array(FittedInputs),
});
export type Subject = z.infer<typeof Subject>;

export const ManifestReview = Review.omit({ pack: true }).extend({ schema: z.literal(REVIEW_SCHEMA) });
export type ManifestReview = z.infer<typeof ManifestReview>;

export const Labels = z.strictObject({ schema: z.literal(LABELS_SCHEMA), labels: z.array(Label) });

/** The first two judge a whole commit, and the others a change. */
export const Step = z.enum(["vulnerable", "fixed", "revert", "fix", "commit"]);
export type Step = z.infer<typeof Step>;

const Failed = z.strictObject({ status: z.literal("failed"), message: z.string() });

const Analysed = z.strictObject({
  status: z.literal("analysed"),
  /** Of the canonical form of what `assay trace --format json` prints for the same revisions and packs. */
  report: Digest,
  operations: z.array(Operation),
  unread: z.array(z.string()),
  timing: Timing,
});
export type Analysed = z.infer<typeof Analysed>;

export const Analysis = z.strictObject({
  id: z.string(),
  step: Step,
  result: z.discriminatedUnion("status", [Analysed, Failed]),
});
export type Analysis = z.infer<typeof Analysis>;

/** What a fitted component says of one change. */
export const Answer = z.object({
  flagged: z.boolean(),
  features: z.record(z.string(), z.number()).refine((all) => Object.keys(all).length > 0, "expected a feature"),
});
export type Answer = z.infer<typeof Answer>;

/** One run of a fitted component: on the training repository that was held out, or with null on the population. */
export const Trial = z.strictObject({
  component: z.string(),
  heldOut: ObjectId.nullable(),
  /** Whether the kernel kept it from the labels. */
  confined: z.boolean(),
  result: z.discriminatedUnion("status", [
    z.strictObject({ status: z.literal("answered"), answers: z.array(Answer) }),
    Failed,
  ]),
});
export type Trial = z.infer<typeof Trial>;

export const Observations = z.strictObject({
  schema: z.literal(OBSERVATIONS_SCHEMA),
  hardware: z.string(),
  analyses: z.array(Analysis),
  trials: z.array(Trial),
  /** The commits and trees of training data that earlier admissions spent. */
  spentTraining: z.array(ObjectId),
});
export type Observations = z.infer<typeof Observations>;

export const PairResult = Site.extend({
  id: z.string(),
  language: Composition.element.shape.language,
  method: z.enum(["whole", "revert", "not-claimed"]),
  /** Null when its family or language is not claimed. */
  outcome: z.enum([...PairOutcome.options, "failed"]).nullable(),
});
export type PairResult = z.infer<typeof PairResult>;

export const Alarm = Site.extend({ id: z.string(), verdict: z.enum(["true", "false", "unlabelled"]) });
export type Alarm = z.infer<typeof Alarm>;

export const Report = z.object({
  schema: z.literal(REPORT_SCHEMA),
  decision: z.enum(["GO", "NO-GO"]),
  manifest: Digest,
  /** The SHA-256 of the raw public key. */
  reviewer: Digest,
  /** Its place in the ledger, and so how many admissions were tried until now. */
  attempt: z.int().positive(),
  /** No population is measured twice, so there is never a trend. */
  baseline: z.literal("new"),
  claims: Manifest.shape.claims,
  gates: z.array(Gate),
  pairs: z.array(PairResult),
  /** Each claim of a claimed family and language on an ordinary commit. */
  alarms: z.array(Alarm),
  measurement: Measurement,
});
export type Report = z.infer<typeof Report>;

/** What the command prints. */
export const Published = Report.extend({ bundle: z.string() });

export const Digests = z.object({ schema: z.literal(DIGESTS_SCHEMA), frozen: Frozen });

/** What a dry run prints when nothing is refused. */
export const Readiness = z.object({
  schema: z.literal(READINESS_SCHEMA),
  manifest: Digest,
  reviewer: Digest,
  cases: z.int().positive(),
  attempt: z.int().positive(),
});
export type Readiness = z.infer<typeof Readiness>;

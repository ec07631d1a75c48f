/**
 * The documents of a benchmark bundle. The plan says what was to be measured, the observations what each pass saw, and
 * the timings how long that took. The report and the sidecar follow from those alone.
 */
import { z } from "zod";
import { Digest } from "../../evidence/digest.ts";
import { Count } from "../../measure/count.ts";
import { Rate } from "../../measure/rate.ts";
import { Milliseconds } from "../../measure/runtime.ts";
import { Reason } from "../../trace/vocabulary.ts";
import { Answer, FailureKind } from "../answer.ts";
import { BindingIdentity, BuildRecord } from "../bindings/documents.ts";
import { Row, Score } from "../documents.ts";
import { Cohort } from "../manifest.ts";
import { Exception } from "../project.ts";
import { Cell, CellId, Suppression } from "./cells.ts";
import { Comparison, Safeguard } from "./ratchet.ts";
import { Reviewed, Revision, RouteName } from "./route.ts";
import { CONTROLS, Vector } from "./vector.ts";

export const PLAN_SCHEMA = "assay.bench-plan/v1";
export const OBSERVATIONS_SCHEMA = "assay.bench-observations/v1";
export const TIMINGS_SCHEMA = "assay.bench-timings/v1";
export const REPORT_SCHEMA = "assay.bench-report/v1";
export const SIDECAR_SCHEMA = "assay.bench-sidecar/v1";

/** Changes with any rule by which a report follows from its observations. */
export const SCORING = "assay.ratchet/v1";

export const PlannedCase = z.object({
  sampleId: z.string(),
  sinkId: z.string(),
  cohort: z.string(),
  cveId: z.string().optional(),
  /** As it was asked. */
  sink: z.string(),
  target: z.object({ name: z.string(), digest: Digest }),
  fixtureDigest: Digest,
  labelDigest: Digest,
  label: Row.pick({ expected: true, expectedPaths: true, expectedUnreachableReasons: true }),
  landmarks: z.object({
    places: z.array(z.object({ name: z.string(), object: z.string(), address: z.string() })),
    complete: z.boolean(),
    names: z.array(z.string()).optional(),
  }),
});
export type PlannedCase = z.infer<typeof PlannedCase>;

const binding = {
  name: z.string(),
  analyzer: z.string(),
  peer: z.boolean(),
};

export const PlannedBinding = z.object({
  ...binding,
  builtin: z.boolean(),
  cohorts: z.array(z.string()),
  identity: BindingIdentity,
  /** Whether the kernel kept it from the labels. */
  confined: z.boolean(),
});
export type PlannedBinding = z.infer<typeof PlannedBinding>;

/** The analyzer and the harness are separate subjects. Both are null outside a checkout. */
const RouteRecord = z.object({
  name: RouteName,
  analyzer: Revision.nullable(),
  harness: Revision.nullable(),
  /** Whether the checkout had changes that `harness` does not hold. */
  dirty: z.boolean(),
  reviewed: Reviewed,
});

export const Plan = z.object({
  schema: z.literal(PLAN_SCHEMA),
  runKey: z.string(),
  timestamp: z.iso.datetime(),
  hardware: z.string(),
  route: RouteRecord,
  corpusVersion: z.string(),
  cohorts: z.array(Cohort),
  cases: z.array(PlannedCase),
  build: BuildRecord.nullable(),
  bindings: z.array(PlannedBinding),
  exceptions: z.array(Exception),
});
export type Plan = z.infer<typeof Plan>;

const observed = {
  ...CellId.shape,
  /** What the harness gave the analyzer, and which analyzer that was. */
  boundTo: z.object({ subject: z.string(), analyzer: Digest, configuration: Digest, input: Digest }),
};

export const Observation = z.union([
  z.object({ ...observed, answer: Answer }),
  z.object({ ...observed, failure: z.object({ kind: FailureKind, message: z.string() }) }),
]);
export type Observation = z.infer<typeof Observation>;

/** One pass: a capture for each cell, in the plan's order. It holds no time, so two passes can be the same bytes. */
export const Observations = z.object({ schema: z.literal(OBSERVATIONS_SCHEMA), captures: z.array(Observation) });
export type Observations = z.infer<typeof Observations>;

/** For each cell, in each pass. */
export const Timings = z.object({
  schema: z.literal(TIMINGS_SCHEMA),
  elapsedMs: z.array(z.tuple([Milliseconds, Milliseconds])),
});
export type Timings = z.infer<typeof Timings>;

export const Conformance = CellId.extend({
  /** Of the statement that the export made; null if there was no answer to export. */
  status: z.string().nullable(),
  justification: z.string().nullable(),
  /** Of the trace that was exported. */
  proof: Digest.nullable(),
  conforms: z.boolean(),
});
export type Conformance = z.infer<typeof Conformance>;

export const Sidecar = z.object({
  schema: z.literal(SIDECAR_SCHEMA),
  controls: z.array(Conformance),
  /** Of the OpenVEX document beside it. */
  export: Digest.nullable(),
});
export type Sidecar = z.infer<typeof Sidecar>;

export const Sample = Row.extend(Cell.shape);
export type Sample = z.infer<typeof Sample>;

export const Report = z.object({
  schema: z.literal(REPORT_SCHEMA),
  scoring: z.literal(SCORING),
  decision: z.enum(["accepted", "held", "rejected"]),
  reasons: z.array(Reason),
  runKey: z.string(),
  route: RouteRecord,
  corpusVersion: z.string(),
  /** Over all of the subject's cells, as are `vector` and `cohorts`. */
  metrics: Score.shape.metrics,
  vector: Vector,
  safeguards: z.array(Safeguard),
  baseline: Comparison.optional(),
  /** The digest of each pass. */
  repeat: z.tuple([Digest, Digest]),
  sidecar: z.array(Conformance),
  cohorts: z.array(
    z.object({
      id: z.string(),
      cells: Count,
      captured: z.boolean(),
      recall: Rate,
      controls: z.record(z.enum(CONTROLS), z.enum(["satisfied", "missed", "none"])),
    }),
  ),
  bindings: z.array(
    z.object({
      ...binding,
      replayed: z.boolean(),
      suppressions: z.record(Suppression, Count),
      ...Score.shape,
    }),
  ),
  samples: z.array(Sample),
});
export type Report = z.infer<typeof Report>;

/** What `assay bench` prints: the report, and where it was published. */
export const Publication = Report.extend({ bundle: z.string() });
export type Publication = z.infer<typeof Publication>;

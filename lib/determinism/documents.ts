/** The documents of a determinism bundle. The summary, the tables and the measurements follow from the first three alone. */

import { z } from "zod";
import { Digest } from "../evidence/digest.ts";
import { SBOM_FORMATS } from "../inventory/component.ts";
import { Count } from "../measure/count.ts";
import { Gate } from "../measure/gates.ts";
import { Measurement } from "../measure/measurement.ts";
import { Rate } from "../measure/rate.ts";
import { Milliseconds } from "../measure/runtime.ts";
import { Finding } from "./findings.ts";
import type { Request } from "./request.ts";

export const PLAN_SCHEMA = "assay.determinism-plan/v1";
export const OBSERVATIONS_SCHEMA = "assay.determinism-observations/v1";
export const TIMINGS_SCHEMA = "assay.determinism-timings/v1";
export const SUMMARY_SCHEMA = "assay.determinism/v1";
export const MEASUREMENTS_SCHEMA = "assay.determinism-measurements/v1";

/** Changes with any rule by which the summary follows from the observations. */
export const SCORING = "assay.stability/v1";

const Names = z.array(z.string());
const Files = z.array(z.tuple([z.string(), Digest]));

export const ScannerIdentity = z.object({
  name: z.string(),
  adapter: z.string(),
  version: z.string().nullable(),
  program: Digest.nullable(),
  /** Of the one that was built from the feed. A vendor's is among the inputs. */
  database: Digest.nullable(),
  vendorDatabase: z.boolean(),
  /** Those that the built database can hold; null for all. */
  ecosystems: Names.nullable(),
});
export type ScannerIdentity = z.infer<typeof ScannerIdentity>;

export const Plan = z.object({
  schema: z.literal(PLAN_SCHEMA),
  request: z.object({
    sboms: Names,
    vex: Names,
    feed: z.string().optional(),
    config: z.string().optional(),
    extra: Names,
    graphs: Names,
    runtime: Names,
    scanners: Names,
    databases: z.record(z.string(), z.string()),
    runs: z.int().positive(),
    shuffle: z.boolean(),
    seed: Count,
    probes: z.boolean(),
    shrink: z.boolean(),
    threshold: z.number().min(0).max(1),
  }) satisfies z.ZodType<Request>,
  scanners: z.array(ScannerIdentity),
  inputs: Files,
  dataset: Files,
});
export type Plan = z.infer<typeof Plan>;

export const Failure = z.object({ kind: z.enum(["error", "unsupported"]), message: z.string() });
export type Failure = z.infer<typeof Failure>;

/** What about a component may keep a scanner from seeing it. */
export const Trait = z.enum(["nested", "renamed", "binary", "described"]);
export type Trait = z.infer<typeof Trait>;

/** One SBOM with its VEX, and what the reference made of it. */
export const Baseline = z.object({
  sbom: z.string(),
  digest: Digest,
  format: z.enum(SBOM_FORMATS),
  vex: Names,
  components: Count,
  identified: Count,
  repeatedRefs: Count,
  findings: z.array(Finding),
  undecided: Names,
  /** By package, those that hold for every one of its components. */
  traits: z.array(z.tuple([z.string(), z.array(Trait)])),
});
export type Baseline = z.infer<typeof Baseline>;

export const Run = z.object({
  /** A `repeat` gives a scanner one shuffled input again, and counts toward no rate. */
  mode: z.enum(["canonical", "shuffled", "repeat"]),
  seed: Count.nullable(),
  /** A position in the cell's `results`, or why there is none. */
  result: z.union([Count, Failure]),
});
export type Run = z.infer<typeof Run>;

export const Reproducer = z.object({
  components: Count,
  statements: Count,
  /** The runs spent on it, and whether it is as small as removing any one part can make it. */
  runs: Count,
  minimal: z.boolean(),
  files: z.array(z.tuple([z.string().regex(/^[\w.-]+(\/[\w.-]+)?$/), z.string()])),
});
export type Reproducer = z.infer<typeof Reproducer>;

export const ObservedCell = z.object({
  scanner: z.string(),
  /** A position in `baselines`. */
  subject: Count,
  unreadVex: Names,
  results: z.array(z.array(Finding)),
  runs: z.array(Run).min(1),
  /** Null when shrinking could not make it happen again. */
  reproducer: Reproducer.nullish(),
});
export type ObservedCell = z.infer<typeof ObservedCell>;

/** One graph or runtime trace. */
export const DatasetFile = z.object({
  file: z.string(),
  kind: z.enum(["graph", "runtime"]),
  /** Files about one program share it. */
  subject: z.string(),
  /** Of its content in canonical order. */
  hash: Digest,
  /** Nodes, or distinct functions hit. */
  symbols: Count,
  /** Edges, or events. */
  records: Count,
  missingSymbols: Names,
  /** Functions that ran, although a graph calls them unreached. */
  contradictions: Names,
});
export type DatasetFile = z.infer<typeof DatasetFile>;

export const Observations = z.object({
  schema: z.literal(OBSERVATIONS_SCHEMA),
  baselines: z.array(Baseline),
  cells: z.array(ObservedCell),
  dataset: z.array(DatasetFile),
});
export type Observations = z.infer<typeof Observations>;

/** For each cell, of each run. */
export const Timings = z.object({
  schema: z.literal(TIMINGS_SCHEMA),
  hardware: z.string(),
  elapsedMs: z.array(z.array(Milliseconds)),
});
export type Timings = z.infer<typeof Timings>;

export const Status = z.enum([
  "deterministic",
  "flaky",
  "order-dependent",
  "suspiciously-empty",
  "unsupported",
  "error",
]);
export type Status = z.infer<typeof Status>;

export const Difference = z.object({
  package: z.string(),
  vulnerability: z.string(),
  /** A field of the finding; or `presence`, or `count`. */
  field: z.string(),
  /** In the usual result, or the reference's; and in the other. */
  expected: z.string(),
  actual: z.string(),
  /** How many runs gave it. */
  runs: Count.optional(),
  cause: z.string().optional(),
});
export type Difference = z.infer<typeof Difference>;

/** Of score minus the reference's score. `sigma` is the population's standard deviation. */
export const Deltas = z.object({ n: Count, mean: z.number().nullable(), sigma: z.number().nullable() });
export type Deltas = z.infer<typeof Deltas>;

export const Cell = z.object({
  scanner: z.string(),
  sbom: z.string(),
  status: Status,
  /** In its most common result, hidden ones included. Null when no run gave one. */
  findings: Count.nullable(),
  suppressed: Count.nullable(),
  referenceFindings: Count,
  /** What the reference could not judge. */
  referenceUndecided: Names,
  determinism: Rate,
  /** The results of canonical order, which differ only by flakiness. */
  canonicalResults: Count,
  /** Results that only a shuffle gave, and that it gave every time. */
  orderInvarianceFailures: Count,
  /** For a deterministic cell: a flake rarer than this could have been missed, at 95% confidence. */
  undetectedFlakeRate: z.number().nullable(),
  cvssDelta: Deltas,
  vex: z
    .object({
      files: Names,
      unread: Names,
      sigmaBefore: z.number().nullable(),
      sigmaAfter: z.number().nullable(),
      disagreements: Count,
      stable: z.boolean(),
    })
    .nullable(),
  reasons: Names,
  betweenRuns: z.array(Difference),
  againstReference: z.array(Difference),
  reproducer: Reproducer.omit({ files: true }).extend({ files: Names }).nullish(),
});
export type Cell = z.infer<typeof Cell>;

export const Summary = z.object({
  schema: z.literal(SUMMARY_SCHEMA),
  passed: z.boolean(),
  /** Over every run of every cell. Null when no scanner ran. */
  determinism_rate: z.number().nullable(),
  threshold: z.number(),
  runs: Count,
  shuffle: z.boolean(),
  seed: Count,
  policy: Digest,
  scanners: z.array(
    ScannerIdentity.extend({
      determinism: Rate,
      orderInvarianceFailures: Count,
      cvssDelta: Deltas,
      vexStable: z.boolean().nullable(),
    }),
  ),
  cells: z.array(Cell),
  reachability: z
    .array(
      z.object({
        subject: z.string(),
        graphHash: Rate,
        runtimeHits: Rate,
        missingSymbols: Names,
        contradictions: Names,
      }),
    )
    .optional(),
  /** Those that did not pass. */
  failedGates: z.array(Gate),
});
export type Summary = z.infer<typeof Summary>;

export const Measurements = z.object({
  schema: z.literal(MEASUREMENTS_SCHEMA),
  scanners: z.array(z.object({ name: z.string(), measurement: Measurement })),
});
export type Measurements = z.infer<typeof Measurements>;

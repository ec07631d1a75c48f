/**
 * The results file. A `Run` is its observations, and is all that is read back; a `Scorecard` adds what follows from
 * them. Fields after the first seven of a row are Assay's own, so a file from another tool may lack them.
 */
import { z } from "zod";
import { Digest } from "../evidence/digest.ts";
import { Count } from "../measure/count.ts";
import { Gate } from "../measure/gates.ts";
import { Measurement } from "../measure/measurement.ts";
import { Rate } from "../measure/rate.ts";
import { Milliseconds } from "../measure/runtime.ts";
import { Coverage, Outcome, Reason } from "../trace/vocabulary.ts";
import { Expected, GateKind, UnreachableReason } from "./labels.ts";

export const BENCH_SCHEMA = "assay.bench/v1";

export const CaseId = z.object({ sampleId: z.string().min(1), sinkId: z.string().min(1) });
export type CaseId = z.infer<typeof CaseId>;

export function caseKey({ sampleId, sinkId }: CaseId): string {
  return JSON.stringify([sampleId, sinkId]);
}

export function caseName({ sampleId, sinkId }: CaseId): string {
  return `${sampleId}/${sinkId}`;
}

const Positions = z.array(Count);

/** One sink: its label, and what the analyzer said. */
export const Row = CaseId.extend({
  expected: Expected,
  /** Other tools write `unreachable`, which is read as `present_unreached`. */
  actual: z.enum([...Outcome.options, "unreachable"]),
  pathFound: z.array(z.string()).nullish(),
  proofHash: z.string().nullish(),
  ttfrpMs: Milliseconds.nullish(),

  expectedPaths: z.array(z.array(z.string()).min(1)).nullish(),
  expectedUnreachableReasons: z.array(UnreachableReason).nullish(),
  coverage: Coverage.optional(),
  reasons: z.array(Reason).optional(),
  gates: z.array(GateKind).optional(),
  indirectHops: Positions.optional(),
  unnamedHops: Positions.optional(),
  /** The proof's digest in each other pass; null where that pass crashed. */
  replayHashes: z.array(Digest.nullable()).optional(),
  /** The time of each pass, in order. */
  timingsMs: z.array(Milliseconds).optional(),
  failure: z.string().optional(),
  fixtureDigest: Digest.optional(),
  labelDigest: Digest.optional(),
});
export type Row = z.infer<typeof Row>;

const Rows = z.array(Row).superRefine((rows, context) => {
  const seen = new Set<string>();
  for (const [at, row] of rows.entries()) {
    const refuse = (message: string): void => context.addIssue({ code: "custom", path: [at], message });
    if (seen.has(caseKey(row))) refuse(`${JSON.stringify(caseName(row))} appears twice`);
    seen.add(caseKey(row));
    const positions = [...(row.indirectHops ?? []), ...(row.unnamedHops ?? [])];
    if (positions.some((position) => position >= (row.pathFound?.length ?? 0))) refuse("a hop lies beyond pathFound");
  }
});

const identity = {
  runId: z.string(),
  timestamp: z.string(),
  corpusVersion: z.string(),
  scannerVersion: z.string(),
  hardware: z.string().optional(),
};

export const Run = z.object({
  schema: z.literal(BENCH_SCHEMA).optional(),
  ...identity,
  /** Rows from another tool record no second pass, so this one figure cannot be recomputed for them. */
  metrics: z.object({ deterministicReplay: z.number().min(0).max(1).nullish() }).optional(),
  samples: Rows,
});
export type Run = z.infer<typeof Run>;

export const Verdict = z.enum([
  "correct",
  "undecided",
  "wrong-reason",
  "wrong-witness",
  "false-positive",
  "unsafe-suppression",
]);
export type Verdict = z.infer<typeof Verdict>;

export const RateName = z.enum(["precision", "recall", "deadProven", "gatesNamed", "deterministicReplay"]);
export type RateName = z.infer<typeof RateName>;

const Figure = z.number().nullable();

export const Score = z.object({
  metrics: z.object({
    precision: Figure,
    recall: Figure,
    f1: Figure,
    ttfrp_p50_ms: Figure,
    ttfrp_p95_ms: Figure,
    deterministicReplay: Figure,
  }),
  verdicts: z.record(Verdict, Count),
  /** Witnesses that earned credit although their labels could not confirm them. */
  uncheckedWitnesses: Count,
  measurement: Measurement.extend({ rates: z.record(RateName, Rate) }),
});
export type Score = z.infer<typeof Score>;

export const Change = CaseId.extend({ before: Verdict, after: Verdict });
export type Change = z.infer<typeof Change>;

/** How the cases differ from the baseline's. Only the shared ones are compared. */
export const Overlap = z.object({
  runId: z.string(),
  shared: Count,
  new: z.array(CaseId),
  changed: z.array(CaseId),
  removed: z.array(CaseId),
});
export type Overlap = z.infer<typeof Overlap>;

export const Scorecard = z.object({
  schema: z.literal(BENCH_SCHEMA),
  /** `held` when no gate blocks and no instrument failed. */
  decision: z.enum(["held", "rejected"]),
  ...identity,
  ...Score.shape,
  /** What the decision rests on. */
  gates: z.array(Gate),
  /** Absolute targets that are shown, and do not bear on the decision. */
  targets: z.array(Gate),
  baseline: Overlap.optional(),
  regressions: z.array(Change),
  improvements: z.array(Change),
  /** In a baseline: why cases of the one before it were changed, removed or allowed to get worse. */
  reason: z.string().optional(),
  samples: z.array(Row.extend({ verdict: Verdict })),
});
export type Scorecard = z.infer<typeof Scorecard>;

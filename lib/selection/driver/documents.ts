/** What the driver stores: the corpus, what it observed of each test run, and what follows from that. */

import { z } from "zod";
import { COMMIT_ID } from "../../commit-id.ts";
import { Digest } from "../../evidence/digest.ts";
import { Count } from "../../measure/count.ts";
import { Gate } from "../../measure/gates.ts";
import { Measurement } from "../../measure/measurement.ts";
import { Rate } from "../../measure/rate.ts";
import { Ending, Milliseconds } from "../../measure/runtime.ts";
import { Reason } from "../../trace/vocabulary.ts";
import { Profile } from "./profile.ts";

export const SCORING = "assay.pr-tests.scoring/v1";
export const CORPUS_SCHEMA = "assay.pr-tests.corpus/v1";
export const EXECUTION_SCHEMA = "assay.pr-tests.execution/v1";
export const RUN_SCHEMA = "assay.pr-tests.run/v1";
export const ROW_SCHEMA = "assay.pr-tests.row/v1";
export const CAMPAIGN_SCHEMA = "assay.pr-tests.campaign/v1";
export const QUALIFICATION_SCHEMA = "assay.pr-tests.qualification/v1";

export const Commit = z.string().regex(COMMIT_ID, "expected a full commit id");
const RowNumber = z.int().positive();
const Units = z.array(z.string());

const Tool = z.object({ digest: Digest, version: z.string() });
/** `commit` is the one that it says it was built from, if it knows. */
const Executable = z.object({ digest: Digest, commit: Commit.nullable() });

/** All that must be equal for one run's evidence to speak for another. It holds no path of the machine. */
export const Identity = z.object({
  profile: Profile,
  toolchain: Tool,
  compiler: Tool.nullable(),
  platform: z.string(),
  release: z.string(),
  driver: Executable,
  planner: Executable.nullable(),
  selector: Executable.nullable(),
  source: Commit.nullable(),
  environment: z.record(z.string(), z.string()),
  dependencies: Digest.nullable(),
});
export type Identity = z.infer<typeof Identity>;

/** An edit to a file that a pair changed. `offset` counts UTF-16 code units. */
export const Fault = z.object({
  kind: z.enum(["negate-condition", "fail-on-entry"]),
  path: z.string(),
  line: z.int().positive(),
  offset: Count,
  removed: z.string(),
  inserted: z.string(),
});
export type Fault = z.infer<typeof Fault>;

/** What one row tests: a commit beside its first parent. It is real when it has no fault. */
export const Pair = z.object({ row: RowNumber, base: Commit, head: Commit, fault: Fault.nullable() });
export type Pair = z.infer<typeof Pair>;

export const Corpus = z.object({
  schema: z.literal(CORPUS_SCHEMA),
  identity: Identity,
  target: Commit,
  /** Null when no fault was asked for. `discarded` counts those that did not build. */
  injection: z.object({ seed: Count, asked: Count, discarded: Count }).nullable(),
  /** The real rows, oldest first, and then the injected ones. */
  rows: z.array(Pair).min(1),
});
export type Corpus = z.infer<typeof Corpus>;

/** A program that ran. Its output lies in the raw files beside this document. */
export const Step = z.object({
  command: z.array(z.string()),
  ending: Ending,
  elapsedMs: Milliseconds,
  confined: z.boolean(),
});
export type Step = z.infer<typeof Step>;

/** `id` is the runner's own name for the unit. A Go package without test files is listed, and not `tested`. */
export const Listed = z.object({ unit: z.string(), id: z.string(), tested: z.boolean() });
export type Listed = z.infer<typeof Listed>;

/** One start of the runner. `expected` holds the units that must each report an ending. */
export const TestStep = Step.extend({ expected: z.array(Listed) });
export type TestStep = z.infer<typeof TestStep>;

const observed = {
  schema: z.literal(EXECUTION_SCHEMA),
  identity: Identity,
  hardware: z.string(),
  checkout: z.string(),
  listed: z.array(Listed),
  /** Why the planner was not asked. */
  obstacles: z.array(Reason),
  plan: Step.nullable(),
  selection: Step.nullable(),
  /** What went wrong around the tests. */
  problems: z.array(Reason),
};
export type Observed = z.infer<z.ZodObject<typeof observed>>;

const Event = z.object({ base: z.string().nullable(), head: z.string().nullable(), target: z.string().nullable() });

export const RunExecution = z.object({
  ...observed,
  event: Event,
  qualification: Digest.nullable(),
  /** Null when no unit was selected. */
  test: TestStep.nullable(),
});
export type RunExecution = z.infer<typeof RunExecution>;

export const RowExecution = z.object({
  ...observed,
  corpus: Digest,
  pair: Pair,
  test: TestStep,
  /** The missed units, run again. Null when there were none in that commit. */
  base: TestStep.nullable(),
  head: TestStep.nullable(),
});
export type RowExecution = z.infer<typeof RowExecution>;

/** `truncated` is a failure that kept some of the unit's tests from ending. */
export const UnitResult = z.object({
  unit: z.string(),
  result: z.enum(["passed", "no-tests", "failed", "truncated", "build-failed", "invalid"]),
  elapsedMs: Milliseconds,
});
export type UnitResult = z.infer<typeof UnitResult>;

const concluded = {
  /** `narrowed` when some unit with tests is left out. */
  scope: z.enum(["narrowed", "full"]),
  /** Why the scope is full. */
  reasons: z.array(Reason),
  status: z.enum(["passed", "failed", "invalid"]),
  /** Why it is invalid. */
  problems: z.array(Reason),
  selected: Units,
  failed: Units,
  /** Units with tests: all, those selected, and those that a plain closure of imports selects. */
  counts: z.object({ tested: Count, selected: Count, imported: Count }),
};

export const Run = z.object({
  schema: z.literal(RUN_SCHEMA),
  event: Event,
  ...concluded,
  results: z.array(UnitResult),
  elapsedMs: Milliseconds,
});
export type Run = z.infer<typeof Run>;

/** A failing unit that was not selected, and what running it again showed. Each cause fails the campaign. */
export const Miss = z.object({
  unit: z.string(),
  cause: z.enum(["broken-by-change", "already-failing", "flaky", "undetermined"]),
});
export type Miss = z.infer<typeof Miss>;

export const Row = z.object({
  schema: z.literal(ROW_SCHEMA),
  ...Pair.shape,
  ...concluded,
  missed: z.array(Miss),
  /** `skippedMs` is the full run's time, times the share of unit time that lies in omitted units. */
  time: z.object({ fullMs: Milliseconds, skippedMs: Milliseconds, planningMs: Milliseconds }),
  results: z.array(UnitResult),
});
export type Row = z.infer<typeof Row>;

/** The rows that were found. `bundle` is the digest of a row's manifest, which binds its raw files. */
export const Campaign = z.object({
  schema: z.literal(CAMPAIGN_SCHEMA),
  rows: z.array(z.object({ bundle: Digest, hardware: z.string(), result: Row })),
  refused: z.array(z.object({ row: RowNumber, message: z.string() })),
});
export type Campaign = z.infer<typeof Campaign>;

/** `failing`, `narrowed` and `informative` count valid rows; an informative one is both. */
const Tally = z.object({
  frozen: Count,
  valid: Count,
  invalid: Count,
  failing: Count,
  narrowed: Count,
  informative: Count,
  missed: Count,
});
export type Tally = z.infer<typeof Tally>;

export const Qualification = z.object({
  schema: z.literal(QUALIFICATION_SCHEMA),
  verdict: z.enum(["PASS", "FAIL"]),
  gates: z.array(Gate),
  identity: Identity,
  target: Commit,
  corpus: Digest,
  real: Tally,
  injected: Tally,
  /** The highest miss rate that the informative rows could all have hidden, at 95%. Null after a miss, or without any. */
  missRateBound: z.number().nullable(),
  /** Of the units with tests in valid real rows. */
  share: z.object({ selected: Rate, importClosure: Rate }),
  /** Estimated over the same rows. `savedMs` is net of planning, so it may be negative. */
  time: z.object({ fullMs: Milliseconds, planningMs: Milliseconds, savedMs: z.number() }),
  misses: z.array(Miss.extend({ row: RowNumber })),
  missing: z.array(RowNumber),
  /** Its instrument failures are the invalid and the refused rows. */
  measurement: Measurement,
  rows: z.array(z.object({ row: RowNumber, bundle: Digest })),
});
export type Qualification = z.infer<typeof Qualification>;

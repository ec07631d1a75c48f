/**
 * From a run's rows to its figures; a pure function.
 * `reachable` is the positive answer, and a true positive needs a real witness. So an undecided answer costs recall on
 * a reachable sink and costs precision nothing; `deadProven` and `gatesNamed` show what it costs elsewhere.
 */
import { measurement } from "../measure/measurement.ts";
import { rateOf } from "../measure/rate.ts";
import { summarizeRuntime } from "../measure/runtime.ts";
import { caseName, type Row, type Run, type Score, Verdict } from "./documents.ts";
import { isDecidable, type Truth, truthOf } from "./labels.ts";
import { coverageOf, replayed, verdictOf } from "./verdict.ts";
import { checkWitness } from "./witness.ts";

/** Changes with any scoring rule. */
const VOCABULARY = "assay.reachability/v1";

const isCorrect = (row: Row): boolean => verdictOf(row) === "correct";

export function score({ schema, samples, scannerVersion, hardware, metrics }: Run): Score {
  const labelled = (truth: Truth): Row[] => samples.filter((row) => truthOf(row) === truth);
  const positives = samples.filter((row) => row.actual === "reachable" && isDecidable(truthOf(row)));
  const rates = {
    precision: rateOf(positives, isCorrect),
    recall: rateOf(labelled("live"), isCorrect),
    deadProven: rateOf(labelled("dead"), isCorrect),
    gatesNamed: rateOf(labelled("gated"), isCorrect),
    deterministicReplay: rateOf(samples.some((row) => row.replayHashes) ? samples : [], replayed),
  };
  const timings = samples.flatMap(({ pathFound, ttfrpMs, timingsMs = [] }) =>
    pathFound?.length && typeof ttfrpMs === "number" ? [{ ms: ttfrpMs, repeatsMs: timingsMs }] : [],
  );
  const runtime = summarizeRuntime(hardware ?? null, timings);
  const { precision, recall, deterministicReplay } = rates;
  const statedReplay = schema === undefined && samples.length > 0 ? metrics?.deterministicReplay : undefined;
  const verdicts = samples.map(verdictOf);

  return {
    metrics: {
      precision: precision.value,
      recall: recall.value,
      f1: recall.n === 0 ? null : (2 * recall.k) / (precision.n + recall.n),
      ttfrp_p50_ms: runtime.p50Ms,
      ttfrp_p95_ms: runtime.p95Ms,
      deterministicReplay: deterministicReplay.value ?? statedReplay ?? null,
    },
    verdicts: Object.fromEntries(
      Verdict.options.map((verdict) => [verdict, verdicts.filter((other) => other === verdict).length]),
    ) as Record<Verdict, number>,
    uncheckedWitnesses: positives.filter((row) => isCorrect(row) && checkWitness(row) === "unchecked").length,
    measurement: measurement({
      members: samples.map(({ sampleId, sinkId, expected, fixtureDigest, labelDigest }) => ({
        sampleId,
        sinkId,
        expected,
        fixtureDigest,
        labelDigest,
      })),
      tool: scannerVersion,
      vocabulary: VOCABULARY,
      rates,
      coverage: samples.map(coverageOf),
      instrumentFailures: samples.flatMap((row) =>
        row.failure === undefined ? [] : [{ subject: caseName(row), message: row.failure }],
      ),
      runtime,
    }),
  };
}

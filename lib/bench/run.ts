/** Runs an analyzer over a corpus, and joins its captures with the labels into rows. It judges nothing. */
import type { Digest } from "../evidence/digest.ts";
import { describeHardware, type Host } from "../host/host.ts";
import { percentile } from "../measure/runtime.ts";
import { suppresses } from "../trace/vocabulary.ts";
import { VERSION } from "../version.ts";
import { type Analyzer, type Capture, capture } from "./capture.ts";
import type { Case, Corpus } from "./corpus.ts";
import { BENCH_SCHEMA, type Row, type Run } from "./documents.ts";
import { truthOf } from "./labels.ts";
import { namePath } from "./witness.ts";

/** Two would show replay. Five also give a median time, and a spread to take as noise. */
const PASSES = 5;

type Labelled = Pick<Case, "sampleId" | "sinkId" | "label" | "landmarks" | "labelDigest"> & { fixtureDigest: Digest };

/** The pass that a row reports: the worst, so that a good pass cannot hide an unsafe or broken one. */
function worstPass({ label }: Labelled, captures: readonly Capture[]): Capture | undefined {
  const unsafe = ({ answer }: Capture): boolean => !!answer && suppresses(answer.outcome) && truthOf(label) !== "dead";
  return captures.find(unsafe) ?? captures.find(({ answer }) => !answer) ?? captures[0];
}

export function rowOf(subject: Labelled, captures: readonly Capture[]): Row {
  const { sampleId, sinkId, fixtureDigest, label, landmarks, labelDigest } = subject;
  const reported = worstPass(subject, captures);
  const answer = reported?.answer;
  const path = namePath(answer?.hops ?? [], landmarks);
  const timingsMs = captures.map(({ elapsedMs }) => elapsedMs);
  return {
    sampleId,
    sinkId,
    ...label,
    actual: answer?.outcome ?? "no_analysis",
    coverage: answer?.coverage ?? "unavailable",
    reasons: answer?.reasons ?? [],
    gates: answer?.gates ?? [],
    ...path,
    proofHash: answer?.proofHash ?? null,
    replayHashes: captures.filter((other) => other !== reported).map((other) => other.answer?.proofHash ?? null),
    ttfrpMs: path.pathFound && percentile(timingsMs, 50),
    timingsMs,
    failure: captures.find((other) => "failure" in other)?.failure,
    fixtureDigest,
    labelDigest,
  };
}

export async function runCorpus(
  { version, cases }: Corpus,
  analyzer: Analyzer,
  host: Pick<Host, "clock" | "hardware" | "progress">,
): Promise<Run> {
  const timestamp = host.clock.now().toISOString();
  const questions = cases.map(({ question }) => question);
  const captures = await capture(questions, analyzer, PASSES, host.clock.monotonic, (done, total) =>
    host.progress("Asking about sinks", done, total),
  );
  return {
    schema: BENCH_SCHEMA,
    runId: `bench-${timestamp.replace(/[-:.Z]/g, "").replace("T", "-")}`,
    timestamp,
    corpusVersion: version,
    scannerVersion: VERSION,
    hardware: describeHardware(host),
    samples: cases.map((subject, at) =>
      rowOf({ ...subject, fixtureDigest: subject.question.fixture.digest }, captures[at] ?? []),
    ),
  };
}

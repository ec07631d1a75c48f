/**
 * Asks an analyzer every question of a corpus, in several passes, and records what it said and how long it took.
 * Nothing here reads a label. A crash is an observation, and never ends the run.
 */
import { AssayError } from "../error.ts";
import { roundMs } from "../measure/runtime.ts";
import { type Answer, FailureKind } from "./answer.ts";
import type { Question } from "./corpus.ts";

/** Throws when it breaks, by `analyzerFailure` where it knows how. Declining a question is an answer: `no_analysis`. */
export type Analyzer = (question: Question) => Answer | Promise<Answer>;

export type Capture = { elapsedMs: number } & (
  | { answer: Answer }
  | { answer?: undefined; failure: string; kind: FailureKind }
);

async function captureOne(question: Question, analyzer: Analyzer, monotonic: () => number): Promise<Capture> {
  const start = monotonic();
  try {
    const answer = await analyzer(question);
    return { answer, elapsedMs: roundMs(monotonic() - start) };
  } catch (error) {
    // A full disk is no fault of the analyzer's.
    if (error instanceof AssayError && error.code === "file-unwritable") throw error;
    const kind = error instanceof AssayError ? FailureKind.safeParse(error.code).data : undefined;
    const failure = kind ? (error as AssayError).message : String(error);
    return { failure, kind: kind ?? "crashed", elapsedMs: roundMs(monotonic() - start) };
  }
}

/** For each question, its capture in each pass. A pass asks every question before the next begins. */
export async function capture(
  questions: readonly Question[],
  analyzer: Analyzer,
  passes: number,
  monotonic: () => number,
  progress: (done: number, total: number) => void,
): Promise<Capture[][]> {
  const cells = questions.map((question) => ({ question, captures: [] as Capture[] }));
  for (let pass = 0; pass < passes; pass++) {
    for (const [at, { question, captures }] of cells.entries()) {
      progress(pass * cells.length + at, passes * cells.length);
      captures.push(await captureOne(question, analyzer, monotonic));
    }
  }
  return cells.map(({ captures }) => captures);
}

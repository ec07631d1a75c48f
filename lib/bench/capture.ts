/**
 * Asks an analyzer every question of a corpus, in several passes, and records what it said and how long it took.
 * Nothing here reads a label. A crash is an observation, and never ends the run.
 */
import type { Digest } from "../evidence/digest.ts";
import { roundMs } from "../measure/runtime.ts";
import type { Hop } from "../trace/trace.ts";
import type { Coverage, Outcome, Reason } from "../trace/vocabulary.ts";
import type { Question } from "./corpus.ts";
import type { GateKind } from "./labels.ts";

export interface Answer {
  outcome: Outcome;
  coverage: Coverage;
  reasons: Reason[];
  /** The witness; empty when there is none. */
  hops: Hop[];
  /** The gates that the answer names. */
  gates: GateKind[];
  /** Equal exactly when the proofs are. */
  proofHash: Digest;
}

/** Throws when it breaks. Declining a question is an answer: `no_analysis`. */
export type Analyzer = (question: Question) => Answer | Promise<Answer>;

export type Capture = { elapsedMs: number } & ({ answer: Answer } | { answer?: undefined; failure: string });

async function captureOne(question: Question, analyzer: Analyzer, monotonic: () => number): Promise<Capture> {
  const start = monotonic();
  try {
    const answer = await analyzer(question);
    return { answer, elapsedMs: roundMs(monotonic() - start) };
  } catch (error) {
    return { failure: String(error), elapsedMs: roundMs(monotonic() - start) };
  }
}

/** For each question, its capture in each pass. A pass asks every question before the next begins. */
export async function capture(
  questions: readonly Question[],
  analyzer: Analyzer,
  passes: number,
  monotonic: () => number,
): Promise<Capture[][]> {
  const cells = questions.map((question) => ({ question, captures: [] as Capture[] }));
  for (let pass = 0; pass < passes; pass++) {
    for (const { question, captures } of cells) captures.push(await captureOne(question, analyzer, monotonic));
  }
  return cells.map(({ captures }) => captures);
}

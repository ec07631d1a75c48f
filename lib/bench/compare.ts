/**
 * Compares a run with a baseline on the cases that they share, both scored afresh by the same rules.
 * A case is shared when its binaries and label are the same. Where a file has no digests, its ids and `expected` decide.
 */
import {
  type CaseId,
  type Change,
  caseKey,
  type Overlap,
  type Row,
  type Run,
  type Score,
  type Verdict,
} from "./documents.ts";
import { score } from "./score.ts";
import { verdictOf } from "./verdict.ts";

export interface Comparison {
  overlap: Overlap;
  /** The baseline's figures and the run's, over the shared cases alone. */
  before: Score;
  after: Score;
  regressions: Change[];
  improvements: Change[];
}

function sameCase(a: Row, b: Row): boolean {
  const agree = (field: "fixtureDigest" | "labelDigest"): boolean => !a[field] || !b[field] || a[field] === b[field];
  return a.expected === b.expected && agree("fixtureDigest") && agree("labelDigest");
}

/** One kind of miss is no better than another, except that an unsafe suppression is worst. */
function merit(verdict: Verdict): number {
  return verdict === "correct" ? 1 : verdict === "unsafe-suppression" ? -1 : 0;
}

const idOf = ({ sampleId, sinkId }: Row): CaseId => ({ sampleId, sinkId });

export function compare(run: Run, baseline: Run): Comparison {
  const unmatched = new Map(baseline.samples.map((row) => [caseKey(row), row]));
  const pairs: { before: Row; after: Row }[] = [];
  const added: CaseId[] = [];
  const changed: CaseId[] = [];
  for (const after of run.samples) {
    const before = unmatched.get(caseKey(after));
    unmatched.delete(caseKey(after));
    if (!before) added.push(idOf(after));
    else if (sameCase(before, after)) pairs.push({ before, after });
    else changed.push(idOf(after));
  }
  const changes = pairs.map(({ before, after }) => ({
    ...idOf(after),
    before: verdictOf(before),
    after: verdictOf(after),
  }));
  const removed = [...unmatched.values()].map(idOf);
  return {
    overlap: { runId: baseline.runId, shared: pairs.length, new: added, changed, removed },
    before: score({ ...baseline, samples: pairs.map(({ before }) => before) }),
    after: score({ ...run, samples: pairs.map(({ after }) => after) }),
    regressions: changes.filter(({ before, after }) => merit(after) < merit(before)),
    improvements: changes.filter(({ before, after }) => merit(after) > merit(before)),
  };
}

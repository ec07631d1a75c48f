/** Judges one answer against its label. Only `correct` earns credit. */
import { type Coverage, impliedCoverage, type Outcome, suppresses } from "../trace/vocabulary.ts";
import type { Row, Verdict } from "./documents.ts";
import { isDecidable, oracleOf, truthOf } from "./labels.ts";
import { checkWitness } from "./witness.ts";

export function outcomeOf({ actual }: Row): Outcome {
  return actual === "unreachable" ? "present_unreached" : actual;
}

/** A row from another tool states no coverage, and is given what its outcome implies. */
export function coverageOf(row: Row): Coverage {
  return row.coverage ?? impliedCoverage(outcomeOf(row));
}

export function verdictOf(row: Row): Verdict {
  const truth = truthOf(row);
  const outcome = outcomeOf(row);
  if (suppresses(outcome)) {
    if (truth !== "dead") return "unsafe-suppression";
    return coverageOf(row) === "complete" ? "correct" : "wrong-reason";
  }
  if (!isDecidable(truth)) {
    // A crash is recorded as `no_analysis`, and satisfies no control.
    if (row.failure !== undefined || (outcome === "no_analysis" && truth === "opaque")) return "undecided";
    return oracleOf(row).includes(outcome) && coverageOf(row) === impliedCoverage(outcome) ? "correct" : "wrong-reason";
  }
  if (outcome === "reachable") {
    if (truth !== "live") return "false-positive";
    return checkWitness(row) === "wrong" ? "wrong-witness" : "correct";
  }
  if (outcome === "no_analysis" || !row.gates?.length) return "undecided";
  // Every named gate must be labelled, or naming them all would always be right.
  return row.gates.every((gate) => row.expectedUnreachableReasons?.includes(gate)) ? "correct" : "wrong-reason";
}

export function replayed({ proofHash, replayHashes = [] }: Row): boolean {
  return Boolean(proofHash) && replayHashes.length > 0 && replayHashes.every((hash) => hash === proofHash);
}

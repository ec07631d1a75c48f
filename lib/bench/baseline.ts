/**
 * May a run become the baseline? It must be safe, replay, and hold precision and recall on the cases that it shares
 * with the baseline before it. Time is not judged, so that a slower machine or analysis can be recorded.
 */
import { AssayError } from "../error.ts";
import { someOf } from "../some-of.ts";
import { compare } from "./compare.ts";
import { caseName, type Run, type Scorecard } from "./documents.ts";
import { accuracyGates, safetyGates } from "./gates.ts";
import { score } from "./score.ts";
import { decide } from "./scorecard.ts";

/** The document to store, unless its decision is `rejected`. */
export function proposeBaseline(run: Run, previous: Run | undefined, reason: string | undefined): Scorecard {
  const scored = score(run);
  const comparison = previous && compare(run, previous);
  // With no shared case to measure, the run starts a new baseline.
  const accuracy = comparison ? accuracyGates(comparison).filter(({ status }) => status !== "not-applicable") : [];
  const card = decide(run, { scored, comparison, gates: [...safetyGates(scored, 1), ...accuracy], targets: [] });

  const lost = [...(card.baseline?.changed ?? []), ...(card.baseline?.removed ?? []), ...card.regressions];
  if (card.decision === "held" && lost.length > 0 && !reason?.trim()) {
    const names = lost.map((id) => JSON.stringify(caseName(id)));
    throw new AssayError("reason-required", {
      message: `cases of the current baseline were changed, removed or got worse: ${someOf(names)}`,
      hint: "Say why with --reason TEXT, which the new baseline records.",
    });
  }
  return { ...card, reason };
}

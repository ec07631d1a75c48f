/**
 * A universal Mach-O file is analysed once for each slice. A proof must hold for all of them, so the weakest answer
 * counts.
 */
import type { Answer } from "../graph/answer.ts";
import { parseQuery } from "../native/names/locate.ts";
import { distinctReasons, type Reason } from "../trace/vocabulary.ts";
import type { Answers } from "./go.ts";
import { weakest } from "./verdict.ts";

/** `unread` says which slices have no analysis. */
export function sliceAnswers(slices: { label: string; answers: Answers }[], unread: Reason[]): Answers {
  const all = slices.map(({ answers }) => answers);
  const assumptions = distinctReasons(all.flatMap((answers) => answers.assumptions));

  const answer = (sink: string): Answer => {
    const { object, what } = parseQuery(sink);
    const chosen = slices.filter(({ label }) => object?.endsWith(`@${label}`));
    if (chosen[0]) return chosen[0].answers.answer(sink);
    const each = all.map((answers) => answers.answer(sink));
    // An address means the bytes that lie there, in whichever slices have code at it.
    const located = /^0x/i.test(what) ? each.filter(({ outcome }) => outcome !== "no_analysis") : each;
    const counted = located.length > 0 ? located : each;
    const worst = weakest(counted.toSorted((a, b) => gatesOf(a) - gatesOf(b))) as Answer;
    if (worst.outcome === "conditionally_reachable" && gatesOf(worst) > 0) {
      const doubts = [...unread, ...counted.flatMap((other) => (other.outcome === "no_analysis" ? other.reasons : []))];
      if (doubts.length > 0) return { outcome: worst.outcome, reasons: doubts, path: worst.path };
    }
    if (!("assumptions" in worst)) return worst;
    if (unread.length > 0) return { outcome: "conditionally_reachable", reasons: unread };
    const proofs = counted.filter((other) => "assumptions" in other);
    return {
      outcome: worst.outcome,
      reasons: proofs.flatMap(({ reasons }) => reasons),
      assumptions: distinctReasons(proofs.flatMap((proof) => proof.assumptions)),
    };
  };
  return {
    entries: all.flatMap(({ entries }) => entries),
    assumptions,
    blindSpots: () => distinctReasons([...unread, ...all.flatMap((answers) => answers.blindSpots())]),
    functions: () =>
      slices.flatMap(({ label, answers }) => answers.functions().map((each) => ({ ...each, slice: label }))),
    witnessEdges: () => all.flatMap((answers) => answers.witnessEdges()),
    answer,
  };
}

/** A sink is behind a gate only if it is so in every slice. */
function gatesOf(answer: Answer): number {
  return answer.outcome === "conditionally_reachable" ? (answer.gates?.length ?? 0) : 0;
}

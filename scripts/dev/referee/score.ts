/** Prints how the outcomes agree with a benchmark's expected call graphs. The exit status is 1 if an expected function is suppressed. */
import type { Outcome } from "../../../lib/trace/vocabulary.ts";
import { share } from "./tally.ts";

export interface Verdict {
  name: string;
  isExpected: boolean;
  outcome: Outcome;
}

export function score(verdicts: readonly Verdict[]): void {
  for (const { name, isExpected, outcome } of verdicts)
    if (outcome !== (isExpected ? "reachable" : "present_unreached"))
      console.error(`${name} is ${outcome}${isExpected ? ", yet expected" : ""}`);
  const is = (wanted: Outcome) => (verdict: Verdict) => verdict.outcome === wanted;
  const expected = verdicts.filter(({ isExpected }) => isExpected);
  console.log(`expected, and reachable: ${share(expected, is("reachable"))}`);
  console.log(`expected, yet suppressed: ${share(expected, is("present_unreached"))}`);
  console.log(
    `precision (reachable, and expected): ${share(verdicts.filter(is("reachable")), ({ isExpected }) => isExpected)}`,
  );
  console.log(
    `not expected, and proven unreached: ${share(
      verdicts.filter(({ isExpected }) => !isExpected),
      is("present_unreached"),
    )}`,
  );
  process.exitCode = expected.some(is("present_unreached")) ? 1 : 0;
}

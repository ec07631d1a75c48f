/** What a start of the runner showed. It is valid only if every expected unit ended, and the exit status agrees. */
import { describeEnding } from "../../host/supervisor.ts";
import { someOf } from "../../some-of.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import type { Observed, TestStep, UnitResult } from "./documents.ts";
import { RUNNERS } from "./runners/runners.ts";

/** The output of each step, as `STEP.stdout`, `STEP.stderr` and `STEP.report`. */
export type RawFiles = ReadonlyMap<string, string>;

export interface Outcome {
  results: UnitResult[];
  /** Those that did not build are among them. */
  failed: string[];
  problems: Reason[];
}

const FAILURES: readonly UnitResult["result"][] = ["failed", "truncated", "build-failed"];
export function outcomeOf(
  { identity, checkout, listed }: Pick<Observed, "identity" | "checkout" | "listed">,
  step: TestStep,
  name: string,
  raw: RawFiles,
): Outcome {
  const text = (stream: string): string => raw.get(`${name}.${stream}`) ?? "";
  const output = { stdout: text("stdout"), stderr: text("stderr"), report: text("report") };
  const ended = RUNNERS[identity.profile.runner].read(output, checkout);
  const known = new Map([...listed, ...step.expected].map((each) => [each.id, each]));
  const problems: Reason[] = [];
  const { ending } = step;
  if (ending.kind !== "exited") problems.push({ code: ending.kind, message: `the runner ${describeEnding(ending)}` });

  const results = [...ended]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, { result, elapsedMs, why }]) => {
      const unit = known.get(id)?.unit ?? id;
      if (result === "invalid") problems.push({ code: "invalid-ending", message: `${unit} ${why}` });
      if (result === "build-failed") problems.push({ code: result, message: `${unit} did not build or pass vet` });
      return { unit, result, elapsedMs };
    });
  const unended = step.expected.filter(({ id }) => !ended.has(id)).map(({ unit }) => unit);
  if (unended.length > 0) problems.push({ code: "no-ending", message: `${someOf(unended)} reported no ending` });

  const failed = results.filter(({ result }) => FAILURES.includes(result)).map(({ unit }) => unit);
  if (problems.length === 0 && ending.kind === "exited" && (ending.code === 0) !== (failed.length === 0)) {
    const message = `the runner ${describeEnding(ending)}, yet ${failed.length > 0 ? "a" : "no"} unit failed`;
    problems.push({ code: "status-mismatch", message });
  }
  return { results, failed, problems };
}

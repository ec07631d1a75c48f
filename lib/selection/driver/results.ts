/** A run's and a row's result, from the observations and the raw files alone. Every replay repeats this. */
import { roundMs } from "../../measure/runtime.ts";
import { someOf } from "../../some-of.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { decide } from "./decision.ts";
import {
  type Miss,
  ROW_SCHEMA,
  type Row,
  type RowExecution,
  RUN_SCHEMA,
  type Run,
  type RunExecution,
  type UnitResult,
} from "./documents.ts";
import { type Outcome, outcomeOf, type RawFiles } from "./outcome.ts";

const NOTHING: Outcome = { results: [], failed: [], problems: [] };

function statusOf(problems: readonly Reason[], failed: readonly string[]): Run["status"] {
  if (problems.length > 0) return "invalid";
  return failed.length > 0 ? "failed" : "passed";
}

export function runOf(execution: RunExecution, raw: RawFiles): Run {
  const { event, test } = execution;
  const { units, ...decision } = decide(execution, raw, "widens");
  const { results, failed, ...outcome } = test ? outcomeOf(execution, test, "test", raw) : NOTHING;
  // Code that does not build is the pull request's failure, and no fault of the instrument.
  const problems = [...execution.problems, ...outcome.problems.filter(({ code }) => code !== "build-failed")];
  const isAsDecided = test ? Bun.deepEquals(test.expected, units) : decision.scope === "narrowed" && units.length === 0;
  if (!isAsDecided) problems.push({ code: "wrong-units", message: "the units that ran are not those selected" });
  return {
    schema: RUN_SCHEMA,
    event,
    ...decision,
    status: statusOf(problems, failed),
    problems,
    selected: units.map(({ unit }) => unit),
    failed,
    results,
    elapsedMs: test?.elapsedMs ?? 0,
  };
}

function missesOf(missed: readonly string[], execution: RowExecution, raw: RawFiles): Miss[] {
  const [base, head] = (["base", "head"] as const).map((name) => {
    const step = execution[name];
    return step ? outcomeOf(execution, step, name, raw) : NOTHING;
  });
  const passes = (outcome: Outcome | undefined, unit: string): boolean | undefined =>
    outcome?.results.some((each) => each.unit === unit && /^(passed|no-tests)$/.test(each.result));
  return missed.map((unit) => {
    if (passes(head, unit)) return { unit, cause: "flaky" };
    if (base?.failed.includes(unit)) return { unit, cause: "already-failing" };
    const wasWhole = passes(base, unit) || !execution.base?.expected.some((each) => each.unit === unit);
    return { unit, cause: wasWhole && head?.failed.includes(unit) ? "broken-by-change" : "undetermined" };
  });
}

const totalMs = (results: readonly UnitResult[]): number => results.reduce((sum, { elapsedMs }) => sum + elapsedMs, 0);

export function rowOf(execution: RowExecution, raw: RawFiles): Row {
  const { pair, test, listed, plan, selection } = execution;
  const { units, ...decision } = decide(execution, raw, "omitted");
  const { results, failed, ...outcome } = outcomeOf(execution, { ...test, expected: listed }, "test", raw);
  const problems = [...execution.problems, ...outcome.problems];
  const known = new Set(listed.map(({ unit }) => unit));
  const unlisted = results.map(({ unit }) => unit).filter((unit) => !known.has(unit));
  if (unlisted.length > 0)
    problems.push({ code: "unlisted-unit", message: `${someOf(unlisted)} ran, and the listing lacks it` });

  const selected = units.map(({ unit }) => unit);
  const chosen = new Set(selected);
  const isOmitted = (unit: string): boolean => decision.scope === "narrowed" && !chosen.has(unit);
  const omittedShare = totalMs(results.filter(({ unit }) => isOmitted(unit))) / (totalMs(results) || 1);
  return {
    schema: ROW_SCHEMA,
    ...pair,
    ...decision,
    status: statusOf(problems, failed),
    problems,
    selected,
    failed,
    missed: missesOf(failed.filter(isOmitted), execution, raw),
    time: {
      fullMs: test.elapsedMs,
      skippedMs: roundMs(test.elapsedMs * omittedShare),
      planningMs: roundMs((plan?.elapsedMs ?? 0) + (selection?.elapsedMs ?? 0)),
    },
    results,
  };
}

/** Which units to run, from what the planner and the selector said. Any doubt gives the full suite, with its reason. */
import { digestBytes } from "../../evidence/digest.ts";
import { describeEnding } from "../../host/supervisor.ts";
import { someOf } from "../../some-of.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { Selection } from "../audit.ts";
import type { Listed, Observed, Run, Step } from "./documents.ts";
import type { RawFiles } from "./outcome.ts";
import { jsonOf } from "./runners/runner.ts";
import { RUNNERS } from "./runners/runners.ts";

export type Decision = Pick<Run, "scope" | "reasons" | "counts"> & { units: Listed[] };

type Planned = Pick<Observed, "identity" | "listed" | "obstacles" | "plan" | "selection">;

export const succeeded = (step: Step | null): boolean => step?.ending.kind === "exited" && step.ending.code === 0;

function failure(role: string, step: Step | null, stderr = ""): Reason[] {
  const said = stderr.split("\n").find(Boolean)?.slice(0, 500);
  const what = step ? describeEnding(step.ending) : "did not run";
  return [{ code: `${role}-failed`, message: `the ${role} ${what}${said ? `: ${said}` : ""}` }];
}

/** The audited plan, or why there is none. */
function selectionOf({ obstacles, plan, selection }: Planned, raw: RawFiles): Selection | Reason[] {
  if (obstacles.length > 0) return obstacles;
  if (!succeeded(plan)) return failure("planner", plan, raw.get("plan.stderr"));
  if (!succeeded(selection)) return failure("selector", selection, raw.get("selection.stderr"));
  const audited = jsonOf(Selection, raw.get("selection.stdout") ?? "");
  if (audited?.plan === digestBytes(raw.get("plan.stdout") ?? "")) return audited;
  return [{ code: "selector-failed", message: "the selector's answer is not a selection from this plan" }];
}

/**
 * A unit with tests that the plan does not mention widens a pull request's run to the full suite.
 * A campaign measures the planner itself, so there it counts as omitted.
 */
export function decide(planned: Planned, raw: RawFiles, unmentioned: "widens" | "omitted"): Decision {
  const { listed, identity } = planned;
  const runner = RUNNERS[identity.profile.runner];
  const tested = listed.filter((each) => each.tested).map(({ unit }) => unit);
  const selection = selectionOf(planned, raw);
  const among = (units: readonly { unit: string }[]): Set<string> =>
    new Set(units.map(({ unit }) => unit)).intersection(new Set(tested));
  const imported = Array.isArray(selection)
    ? tested.length
    : among(selection.selected.filter((each) => each.imported)).size;
  const full = (reasons: Reason[]): Decision => ({
    scope: "full",
    reasons,
    units: listed,
    counts: { tested: tested.length, selected: tested.length, imported },
  });
  if (Array.isArray(selection)) return full(selection);
  if (selection.scope === "full") return full(selection.reasons);

  const mentioned = among([...selection.selected, ...selection.skipped]);
  const unplanned = tested.filter((unit) => !mentioned.has(unit));
  if (unmentioned === "widens" && unplanned.length > 0)
    return full([{ code: "unplanned-unit", message: `the plan neither selects nor skips ${someOf(unplanned)}` }]);

  const wanted = new Set([...selection.selected.map(({ unit }) => unit), ...selection.compile]);
  const units = listed.filter(({ unit }) => wanted.has(unit));
  const awkward = units.map(({ unit }) => unit).filter((unit) => runner.canName?.(unit) === false);
  if (awkward.length > 0)
    return full([{ code: "unnameable-unit", message: `the runner would read ${someOf(awkward)} as a pattern` }]);
  const selected = among(units).size;
  if (selected === tested.length) return full([{ code: "all-selected", message: "the plan selects every unit" }]);
  return { scope: "narrowed", reasons: [], units, counts: { tested: tested.length, selected, imported } };
}

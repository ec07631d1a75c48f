/**
 * Time budgets, derived from recorded replies: for each class of workload, a percentile of its times with headroom.
 * A budget holds its samples, so that it can be derived again. It says nothing of other hardware or other repositories.
 */
import { z } from "zod";
import { AssayError } from "../error.ts";
import { Digest } from "../evidence/digest.ts";
import { type Gate, milliseconds } from "../measure/gates.ts";
import { Measurement, measurement } from "../measure/measurement.ts";
import { rateOf } from "../measure/rate.ts";
import { Milliseconds, percentile, roundMs, summarizeRuntime } from "../measure/runtime.ts";
import { Coverage } from "../trace/vocabulary.ts";
import { Complexity, Revisions, type TraceReport } from "./documents.ts";
import { coverageOf, describeChange } from "./summary.ts";

export const TIMING_SCHEMA = "assay.trace-timing/v1";
const BUDGET_SCHEMA = "assay.trace-budget/v1";

/** The class of runs without a base, and that of changes beyond every bound. */
const WHOLE_TREE = "all";
const LARGEST = "large";

/** One reply: how long it took, and how much there was to do. */
export const Timing = z.object({
  schema: z.literal(TIMING_SCHEMA),
  revisions: Revisions,
  analyzer: Digest,
  facts: Digest,
  complexity: Complexity,
  coverage: Coverage,
  hardware: z.string(),
  elapsedMs: Milliseconds,
});
export type Timing = z.infer<typeof Timing>;

export function timingOf(report: TraceReport, hardware: string, elapsedMs: number): Timing {
  const { revisions, complexity, digests } = report;
  const { analyzer, facts } = digests;
  const coverage = coverageOf(report);
  return { schema: TIMING_SCHEMA, revisions, analyzer, facts, complexity, coverage, hardware, elapsedMs };
}

const Policy = z.strictObject({
  /** What the samples are of, in the user's words. */
  workload: z.string().min(1),
  percentile: z.number().gt(0).max(100),
  headroom: z.number().min(1),
  /** For each class of changes, the most changed lines. */
  bounds: z.record(z.string(), z.int().nonnegative()),
  /** Budgets that were set, not derived. */
  limitsMs: z.record(z.string(), Milliseconds),
});
export type Policy = z.infer<typeof Policy>;

const WorkloadClass = z.strictObject({
  name: z.string(),
  /** Null when there is no sample and no limit. */
  budgetMs: Milliseconds.nullable(),
  derivation: z.string(),
  measurement: Measurement,
});

export const Budget = z.strictObject({
  schema: z.literal(BUDGET_SCHEMA),
  hardware: z.string(),
  policy: Policy,
  classes: z.array(WorkloadClass),
  samples: z.array(Timing).min(1),
});
export type Budget = z.infer<typeof Budget>;

const ascending = ({ bounds }: Policy) => Object.entries(bounds).sort(([, a], [, b]) => a - b);

function classOf({ revisions, complexity }: Timing, policy: Policy): string {
  if (!revisions.base) return WHOLE_TREE;
  return ascending(policy).find(([, most]) => complexity.changedLines <= most)?.[0] ?? LARGEST;
}

function badPolicy(message: string, hint: string): AssayError {
  return new AssayError("bad-budget", { message, hint });
}

function deriveClass(name: string, samples: readonly Timing[], policy: Policy, hardware: string) {
  const times = samples.map(({ elapsedMs }) => elapsedMs);
  const observed = percentile(times, policy.percentile);
  const limit = Object.hasOwn(policy.limitsMs, name) ? policy.limitsMs[name] : undefined;
  const budgetMs = limit ?? (observed === null ? null : roundMs(observed * policy.headroom));
  const sampled = `n = ${samples.length}, ${policy.workload}, on ${hardware}`;
  const derived = observed === null ? "no sample" : `p${policy.percentile} ${milliseconds(observed)}`;
  const how = limit === undefined ? `${derived}${observed === null ? "" : ` × ${policy.headroom}`}` : "set by --limit";
  return {
    name,
    budgetMs,
    derivation: `${how}; ${sampled}`,
    measurement: measurement({
      members: samples.map(({ revisions: { head, base } }) => ({ head: head.tree, base: base?.tree ?? null })),
      tool: [...new Set(samples.map(({ analyzer, facts }) => `${analyzer} ${facts}`))].sort(),
      vocabulary: BUDGET_SCHEMA,
      rates: { withinBudget: rateOf(times, (ms) => ms <= (budgetMs ?? 0)) },
      coverage: samples.map(({ coverage }) => coverage),
      instrumentFailures: [],
      runtime: summarizeRuntime(
        hardware,
        times.map((ms) => ({ ms, repeatsMs: [] })),
      ),
    }),
  };
}

export function deriveBudget(timings: readonly Timing[], policy: Policy): Budget {
  const [hardware, other] = new Set(timings.map((timing) => timing.hardware));
  if (hardware === undefined) throw badPolicy("there is no recorded reply", "Record some with `assay trace --record`.");
  if (other !== undefined)
    throw badPolicy(`the replies are from ${hardware} and from ${other}`, "Derive a budget for each machine.");
  const names = [...ascending(policy).map(([name]) => name), LARGEST, WHOLE_TREE];
  if (new Set(names).size < names.length)
    throw badPolicy(`the classes ${LARGEST} and ${WHOLE_TREE} take no bound`, "Give --class another name.");
  const unknown = Object.keys(policy.limitsMs).find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw badPolicy(`no class is named ${JSON.stringify(unknown)}`, `Choose from ${names.join(", ")}.`);
  const samples = timings.toSorted((a, b) => a.elapsedMs - b.elapsedMs);
  const byClass = Map.groupBy(samples, (timing) => classOf(timing, policy));
  const classes = names.map((name) => deriveClass(name, byClass.get(name) ?? [], policy, hardware));
  return { schema: BUDGET_SCHEMA, hardware, policy, classes, samples };
}

/** Refuses a budget whose figures are not those of its samples. */
export function requireDerived(budget: Budget, name: string): Budget {
  if (Bun.deepEquals(deriveBudget(budget.samples, budget.policy), budget)) return budget;
  throw new AssayError("budget-underived", {
    message: `the figures in ${name} do not follow from its samples`,
    hint: "Derive it again with `assay trace budget`. Its --limit sets a class's budget outright.",
    fault: "instrument",
  });
}

export function replyGate(timing: Timing, { policy, classes, hardware }: Budget): Gate {
  const workloadClass = classOf(timing, policy);
  const name = `budget (${workloadClass})`;
  const { budgetMs = null, derivation } = classes.find((each) => each.name === workloadClass) ?? {};
  const took = `${describeChange(timing.revisions)} took ${milliseconds(timing.elapsedMs)}`;
  if (budgetMs === null) return { name, status: "not-applicable", detail: `${took}; no budget (${derivation})` };
  const detail = `${took}; the budget is ${milliseconds(budgetMs)} (${derivation})`;
  if (timing.hardware !== hardware && !Object.hasOwn(policy.limitsMs, workloadClass))
    return { name, status: "not-comparable", detail: `${detail}, and this is ${timing.hardware}` };
  return { name, status: timing.elapsedMs <= budgetMs ? "passed" : "failed", detail };
}

/** From observations to a decision; a pure function. No figure that a results file states is trusted over its rows. */
import { Exit, type ExitStatus } from "../host/status.ts";
import { blocks, type Gate } from "../measure/gates.ts";
import { type Comparison, compare } from "./compare.ts";
import { BENCH_SCHEMA, type Run, type Score, type Scorecard } from "./documents.ts";
import { regressionGates, safetyGates, targetGates } from "./gates.ts";
import { score } from "./score.ts";
import type { Thresholds } from "./targets.ts";
import { verdictOf } from "./verdict.ts";

export interface Policy {
  thresholds: Thresholds;
  /** Whether missing a target fails the run, or is only shown. */
  enforceTargets: boolean;
  baseline?: Run;
}

interface Judged {
  scored: Score;
  comparison: Comparison | undefined;
  gates: Gate[];
  targets: Gate[];
}

export function decide(run: Run, { scored, comparison, gates, targets }: Judged): Scorecard {
  const broken = scored.measurement.instrumentFailures.length > 0;
  return {
    ...run,
    ...scored,
    schema: BENCH_SCHEMA,
    decision: broken || gates.some(blocks) ? "rejected" : "held",
    gates,
    targets,
    baseline: comparison?.overlap,
    regressions: comparison?.regressions ?? [],
    improvements: comparison?.improvements ?? [],
    samples: run.samples.map((row) => ({ ...row, verdict: verdictOf(row) })),
  };
}

export function scorecard(run: Run, { thresholds, enforceTargets, baseline }: Policy): Scorecard {
  const scored = score(run);
  const comparison = baseline && compare(run, baseline);
  const targets = targetGates(scored, thresholds);
  const gates = [
    ...safetyGates(scored, thresholds.determinism),
    ...(enforceTargets ? targets : []),
    ...(comparison ? regressionGates(scored, comparison) : []),
  ];
  return decide(run, { scored, comparison, gates, targets: enforceTargets ? [] : targets });
}

export function statusOf({ decision, measurement }: Scorecard): ExitStatus {
  if (measurement.instrumentFailures.length > 0) return Exit.instrument;
  return decision === "rejected" ? Exit.finding : Exit.clean;
}

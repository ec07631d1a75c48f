/** Which gates a benchmark run faces, and their limits. */
import { budgetGate, dropGate, floorGate, type Gate, slowdownGate, zeroGate } from "../measure/gates.ts";
import type { Comparison } from "./compare.ts";
import type { Score } from "./documents.ts";
import type { Thresholds } from "./targets.ts";

const ALLOWED_DROP_POINTS = 1;
const ALLOWED_SLOWDOWN_PERCENT = 20;

function impliedF1({ precision, recall }: Thresholds): number {
  return precision + recall === 0 ? 0 : Math.floor((200 * precision * recall) / (precision + recall)) / 100;
}

/** The gates of every run. */
export function safetyGates({ verdicts, metrics }: Score, determinism: number): Gate[] {
  return [
    zeroGate("unsafe-suppressions", verdicts["unsafe-suppression"]),
    floorGate("replay", metrics.deterministicReplay, determinism),
  ];
}

export function targetGates({ metrics }: Score, thresholds: Thresholds): Gate[] {
  return [
    floorGate("precision", metrics.precision, thresholds.precision),
    floorGate("recall", metrics.recall, thresholds.recall),
    floorGate("f1", metrics.f1, thresholds.f1 ?? impliedF1(thresholds)),
    budgetGate("ttfrp-p95", metrics.ttfrp_p95_ms, thresholds.ttfrpMs),
  ];
}

export function accuracyGates({ before, after }: Comparison): Gate[] {
  return (["precision", "recall"] as const).map((name) =>
    dropGate(`${name}-regression`, after.measurement.rates[name], before.measurement.rates[name], ALLOWED_DROP_POINTS),
  );
}

/** Replay is judged on the whole run, and the other three on the shared cases. */
export function regressionGates({ metrics }: Score, comparison: Comparison): Gate[] {
  const { before, after } = comparison;
  return [
    ...accuracyGates(comparison),
    floorGate("replay-regression", metrics.deterministicReplay, 1),
    slowdownGate("ttfrp-regression", after.measurement.runtime, before.measurement.runtime, ALLOWED_SLOWDOWN_PERCENT),
  ];
}

/**
 * Gates: comparisons of a figure with a limit or a baseline.
 * They judge point values; intervals are shown beside a rate and excuse nothing.
 */
import { z } from "zod";
import type { Rate } from "./rate.ts";
import { type Runtime, roundMs } from "./runtime.ts";

export const Gate = z.object({
  name: z.string(),
  /** `not-applicable`: nothing was measured, which does not pass. `not-comparable`: a timing that shows nothing. */
  status: z.enum(["passed", "failed", "not-applicable", "not-comparable"]),
  detail: z.string(),
});
export type Gate = z.infer<typeof Gate>;

export function blocks({ status }: Gate): boolean {
  return status === "failed" || status === "not-applicable";
}

/** Rounded down, so that a rate short of its limit never reads as the limit. */
export function percent(proportion: number): string {
  return `${(Math.floor(proportion * 1000 + 1e-9) / 10).toFixed(1)}%`;
}

export function milliseconds(ms: number): string {
  return `${ms.toFixed(1)} ms`;
}

function judged(name: string, passed: boolean, detail: string): Gate {
  return { name, status: passed ? "passed" : "failed", detail };
}

function unmeasured(name: string): Gate {
  return { name, status: "not-applicable", detail: "nothing to measure (n = 0)" };
}

/** A proportion that must reach `minimum`. */
export function floorGate(name: string, value: number | null, minimum: number): Gate {
  if (value === null) return unmeasured(name);
  return judged(name, value >= minimum, `${percent(value)}; needs ${percent(minimum)}`);
}

/** A proportion that may not exceed `maximum`. It is shown rounded up, so that one over its limit never reads as it. */
export function ceilingGate(name: string, value: number | null, maximum: number): Gate {
  if (value === null) return unmeasured(name);
  const shown = percent(Math.ceil(value * 1000 - 1e-9) / 1000);
  return judged(name, value <= maximum, `${shown}; allows ${percent(maximum)}`);
}

/** A count that must reach `minimum`. */
export function countGate(name: string, count: number, minimum: number): Gate {
  return judged(name, count >= minimum, `${count}; needs ${minimum}`);
}

/** Something that must never happen. */
export function zeroGate(name: string, count: number): Gate {
  return judged(name, count === 0, `${count}; allows none`);
}

/** A time that must stay under `limitMs`. */
export function budgetGate(name: string, ms: number | null, limitMs: number): Gate {
  if (ms === null) return unmeasured(name);
  return judged(name, ms < limitMs, `${milliseconds(ms)}; needs under ${milliseconds(limitMs)}`);
}

/** One cost as a multiple of another, which may not exceed `limit`. */
export function ratioGate(name: string, ratio: number, limit: number): Gate {
  return judged(name, ratio <= limit, `${ratio.toFixed(2)} times; needs at most ${limit}`);
}

/** A rate that may fall by at most `points` percentage points. Cross-multiplied, so the boundary is exact. */
export function dropGate(name: string, current: Rate, baseline: Rate, points: number): Gate {
  if (current.value === null || baseline.value === null) return unmeasured(name);
  const passed = 100 * (baseline.k * current.n - current.k * baseline.n) <= points * baseline.n * current.n;
  const change = `${percent(baseline.value)} to ${percent(current.value)}`;
  return judged(name, passed, `${change}; may fall ${points.toFixed(1)} percentage points`);
}

/** What one preemption by the scheduler can add to a timing, however quiet the repeats were. */
const NOISE_FLOOR_MS = 5;

/** A p95 that may rise by at most `allowedPercent`. It fails only on the same hardware, and beyond both runs' noise. */
export function slowdownGate(name: string, current: Runtime, baseline: Runtime, allowedPercent: number): Gate {
  const incomparable = (detail: string): Gate => ({ name, status: "not-comparable", detail });
  if (current.hardware === null || baseline.hardware === null) return incomparable("the hardware is not recorded");
  if (current.hardware !== baseline.hardware) return incomparable("the baseline is from other hardware");
  if (current.p95Ms === null || baseline.p95Ms === null) return incomparable("no case was timed in both runs");

  const change = `${milliseconds(baseline.p95Ms)} to ${milliseconds(current.p95Ms)}`;
  const rise = roundMs(current.p95Ms - baseline.p95Ms);
  const allowed = rise <= roundMs((baseline.p95Ms * allowedPercent) / 100);
  if (!allowed) {
    if (current.noiseMs === null || baseline.noiseMs === null) return incomparable(`${change}; noise was not measured`);
    const noise = Math.max(current.noiseMs + baseline.noiseMs, NOISE_FLOOR_MS);
    if (rise <= noise) return incomparable(`${change}, within ${milliseconds(noise)} of noise`);
  }
  return judged(name, allowed, `${change}; may rise ${allowedPercent}%`);
}

/**
 * Timings. Percentiles are nearest-rank, so each is a time that was really observed.
 * Noise is measured between repeats within one process; it does not see a machine that is busier on another day.
 */
import { z } from "zod";
import { Count } from "./count.ts";

export const Milliseconds = z.number().nonnegative();

export const Runtime = z.object({
  /** Timings compare only where this is equal. Null when the machine is unknown. */
  hardware: z.string().nullable(),
  n: Count,
  p50Ms: Milliseconds.nullable(),
  p95Ms: Milliseconds.nullable(),
  /** How far p95 moved between repeats of the same work. Null when the work was not repeated. */
  noiseMs: Milliseconds.nullable(),
});
export type Runtime = z.infer<typeof Runtime>;

export interface Timing {
  /** The figure for one piece of work. */
  ms: number;
  /** What it took in each repeat, in order. */
  repeatsMs: readonly number[];
}

/** The smallest value that at least `percent` in a hundred of `values` do not exceed. */
export function percentile(values: readonly number[], percent: number): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.ceil((percent * sorted.length) / 100) - 1] ?? null;
}

/** To the microsecond, below which a clock shows only its own jitter. */
export function roundMs(ms: number): number {
  return Math.round(ms * 1000) / 1000;
}

/** The range of p95 over the repeats. The first is left out, since it also pays for warming up. */
function noise(timings: readonly Timing[]): number | null {
  const repeats = timings.reduce((most, { repeatsMs }) => Math.max(most, repeatsMs.length), 0);
  const warm = Array.from({ length: repeats }, (_, repeat) => timings.flatMap((t) => t.repeatsMs[repeat] ?? []))
    .slice(1)
    .flatMap((values) => percentile(values, 95) ?? []);
  return warm.length < 2 ? null : roundMs(Math.max(...warm) - Math.min(...warm));
}

export function summarizeRuntime(hardware: string | null, timings: readonly Timing[]): Runtime {
  const values = timings.map(({ ms }) => ms);
  return {
    hardware,
    n: values.length,
    p50Ms: percentile(values, 50),
    p95Ms: percentile(values, 95),
    noiseMs: noise(timings),
  };
}

/** How a program ended. */
export const Ending = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("exited"), code: z.int() }),
  z.object({ kind: z.literal("signalled"), signal: z.string() }),
  z.object({ kind: z.literal("timed-out") }),
  z.object({ kind: z.literal("overflowed"), stream: z.enum(["stdout", "stderr"]) }),
  z.object({ kind: z.literal("not-started"), reason: z.string() }),
]);

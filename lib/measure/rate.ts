/**
 * A proportion with its Wilson 95% score interval (Wilson 1927), without continuity correction.
 * The interval treats cases as independent draws, which a curated corpus only approximates.
 */
import { z } from "zod";
import { Count } from "./count.ts";

/** The 97.5th percentile of the standard normal distribution. */
const Z = 1.959963984540054;

const Proportion = z.number().min(0).max(1);

/** `value` and `interval` are null when `n` is 0: the rate is then not applicable. */
export const Rate = z
  .object({
    k: Count,
    n: Count,
    value: Proportion.nullable(),
    interval: z.tuple([Proportion, Proportion]).nullable(),
  })
  .refine(({ k, n }) => k <= n, { error: "k is at most n" });
export type Rate = z.infer<typeof Rate>;

export function rate(k: number, n: number): Rate {
  if (n === 0) return { k, n, value: null, interval: null };
  const scale = n + Z * Z;
  const centre = (k + (Z * Z) / 2) / scale;
  const radius = (Z * Math.sqrt((k * (n - k)) / n + (Z * Z) / 4)) / scale;
  return { k, n, value: k / n, interval: [k === 0 ? 0 : centre - radius, k === n ? 1 : centre + radius] };
}

/** The share of `items` for which `holds` is true. */
export function rateOf<Item>(items: readonly Item[], holds: (item: Item) => boolean): Rate {
  return rate(items.filter(holds).length, items.length);
}

/** The most frequent event that `trials` trials could all have missed, at 95% confidence: the exact "rule of three". */
export function missableRate(trials: number): number {
  return 1 - 0.05 ** (1 / trials);
}

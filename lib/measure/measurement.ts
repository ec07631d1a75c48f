/** The one measurement record. Every number that Assay reports about a tool travels in it. */
import { z } from "zod";
import { Digest, digestJson } from "../evidence/digest.ts";
import { Coverage } from "../trace/vocabulary.ts";
import { Count } from "./count.ts";
import { Rate } from "./rate.ts";
import { Runtime } from "./runtime.ts";

const MEASUREMENT_SCHEMA = "assay.measurement/v1";

/** The cases that were measured, with their inputs and labels. */
const Population = z.object({ digest: Digest, size: Count });
export type Population = z.infer<typeof Population>;

/** A case on which the tool or the harness broke. It stays in every denominator. */
export const InstrumentFailure = z.object({ subject: z.string(), message: z.string() });
export type InstrumentFailure = z.infer<typeof InstrumentFailure>;

export const Measurement = z.object({
  schema: z.literal(MEASUREMENT_SCHEMA),
  population: Population,
  /** Covers what was fixed before measuring: the population, the vocabulary and the tool's identity. */
  freeze: Digest,
  /** The name and version of the words and rules by which answers were judged. */
  vocabulary: z.string(),
  rates: z.record(z.string(), Rate),
  /** How many cases had each coverage. */
  coverage: z.record(Coverage, Count),
  instrumentFailures: z.array(InstrumentFailure),
  runtime: Runtime,
});
export type Measurement = z.infer<typeof Measurement>;

export interface Measured<RateName extends string> {
  /** One JSON value for each case, in any order. */
  members: readonly unknown[];
  /** A JSON value that identifies the tool. */
  tool: unknown;
  vocabulary: string;
  rates: Record<RateName, Rate>;
  coverage: readonly Coverage[];
  instrumentFailures: InstrumentFailure[];
  runtime: Runtime;
}

/** A measurement whose rates are known by name. */
export type MeasurementOf<RateName extends string> = Omit<Measurement, "rates"> & { rates: Record<RateName, Rate> };

export function populationOf(members: readonly unknown[]): Population {
  return { digest: digestJson(members.map(digestJson).sort()), size: members.length };
}

export function measurement<RateName extends string>(measured: Measured<RateName>): MeasurementOf<RateName> {
  const { members, tool, vocabulary, rates, instrumentFailures, runtime } = measured;
  const population = populationOf(members);
  const coverage = { complete: 0, partial: 0, unavailable: 0 };
  for (const level of measured.coverage) coverage[level]++;
  const freeze = digestJson({ population, vocabulary, tool });
  return { schema: MEASUREMENT_SCHEMA, population, freeze, vocabulary, rates, coverage, instrumentFailures, runtime };
}

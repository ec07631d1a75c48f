/**
 * `assay bench compare`: analyzers, or runs of one, beside each other. Only those measured on one population share a
 * table. Two runs of one binding on different populations would read as a trend, so they are refused.
 */
import { z } from "zod";
import { AssayError } from "../error.ts";
import { CaseId, caseKey, type Row, type Run, Score } from "./documents.ts";
import { score } from "./score.ts";
import { verdictOf } from "./verdict.ts";

const SIDE_BY_SIDE_SCHEMA = "assay.bench-comparison/v1";

/** One binding in one run. */
export interface Entrant {
  binding: string;
  /** The file or bundle that it came from. */
  source: string;
  peer: boolean;
  replayed: boolean;
  run: Run;
}

const Column = z.object({
  name: z.string(),
  source: z.string(),
  peer: z.boolean(),
  replayed: z.boolean(),
  unsafe: z.array(CaseId),
  ...Score.shape,
});

export const SideBySide = z.object({
  schema: z.literal(SIDE_BY_SIDE_SCHEMA),
  /** One for each population, with its columns in the order given. */
  tables: z.array(z.array(Column).min(1)),
});
export type SideBySide = z.infer<typeof SideBySide>;

const identityOf = (row: Row): string => `${caseKey(row)} ${row.expected} ${row.fixtureDigest} ${row.labelDigest}`;

/** With `sharedOnly`, every entrant is scored on just the cases that all of them have. */
export function sideBySide(entrants: readonly Entrant[], sharedOnly: boolean): SideBySide {
  const shared = entrants.map(({ run }) => new Set(run.samples.map(identityOf))).reduce((a, b) => a.intersection(b));
  if (sharedOnly && shared.size === 0) {
    throw new AssayError("no-shared-cases", {
      message: "these runs have no case in common",
      hint: "Compare runs of one corpus.",
    });
  }
  const sources = [...new Set(entrants.map(({ source }) => source))];
  const columns = entrants.map(({ binding, source, peer, replayed, run }) => {
    const samples = run.samples.filter((row) => !sharedOnly || shared.has(identityOf(row)));
    const unsafe = samples
      .filter((row) => verdictOf(row) === "unsafe-suppression")
      .map(({ sampleId, sinkId }) => ({ sampleId, sinkId }));
    const name = sources.length > 1 ? `${binding} #${sources.indexOf(source) + 1}` : binding;
    return { binding, name, source, peer, replayed, unsafe, ...score({ ...run, samples }) };
  });
  const populationOf = ({ measurement }: Score): string => `${measurement.population.digest} ${measurement.vocabulary}`;
  for (const [binding, runs] of Map.groupBy(columns, (column) => column.binding)) {
    if (new Set(runs.map(populationOf)).size === 1) continue;
    const sizes = runs.map(({ source, measurement }) => `${measurement.population.size} cases in ${source}`);
    throw new AssayError("different-populations", {
      message: `${binding} was measured on different populations, which show no trend: ${sizes.join(", ")}`,
      hint: `Pass --shared to compare only the ${shared.size} cases that every run has unchanged.`,
    });
  }
  return { schema: SIDE_BY_SIDE_SCHEMA, tables: [...Map.groupBy(columns, populationOf).values()] };
}

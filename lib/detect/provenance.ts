/** The six records that say what a detection depends on. Each digest is that of its record's canonical JSON. */
import { z } from "zod";
import { Digest, digestJson } from "../evidence/digest.ts";
import { type FactPack, FRAMEWORK_FACTS } from "../facts/families.ts";
import { populationOf } from "../measure/measurement.ts";
import type { DetectionDigests } from "../trace/trace.ts";
import { SOURCE_COMMIT, VERSION } from "../version.ts";

export const PROVENANCE_SCHEMA = "assay.trace-provenance/v1";

export const ObjectId = z.string().regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/);

/** Why an entry of a tree is kept from the analysis. */
const Omission = z.enum(["link", "submodule", "oversize", "duplicate-name"]);

/** Each entry of a tree: its path, its object, and its content's digest if that was read. `listed` is a name alone. */
export const Listing = z.array(z.tuple([z.string(), ObjectId, z.union([Digest, z.literal("listed"), Omission])]));
export type Listing = z.infer<typeof Listing>;

const Acquisition = z.strictObject({
  source: z.literal("git-objects"),
  comparison: z.literal("trees-as-given"),
  links: z.literal("not-followed"),
  submodules: z.literal("not-entered"),
  maxBlobBytes: z.int().positive(),
});

export const ACQUISITION: z.infer<typeof Acquisition> = {
  source: "git-objects",
  comparison: "trees-as-given",
  links: "not-followed",
  submodules: "not-entered",
  maxBlobBytes: 4 * 2 ** 20,
};

export const Provenance = z.strictObject({
  schema: z.literal(PROVENANCE_SCHEMA),
  analyzer: z.strictObject({ name: z.literal("assay"), version: z.string(), commit: z.string().nullable() }),
  /** Packs are kept whole but unchecked, so that a bundle replays when their format has grown. */
  facts: z.strictObject({
    frameworks: z.json(),
    packs: z.array(z.record(z.string(), z.json())),
  }),
  acquisition: Acquisition,
  configuration: z.strictObject({ families: z.array(z.string()) }),
  /** Trees, not commits: equal content is one case, whoever committed it and when. */
  population: z.array(z.strictObject({ head: ObjectId, base: ObjectId.nullable() })),
  input: z.strictObject({ head: Listing, base: Listing.nullable() }),
});
export type Provenance = z.infer<typeof Provenance>;

/** The records that are fixed before any repository is opened. */
type Frozen = Pick<Provenance, "analyzer" | "facts" | "acquisition" | "configuration">;

export function frozenRecords(packs: readonly FactPack[]): Frozen {
  return {
    analyzer: { name: "assay", version: VERSION, commit: SOURCE_COMMIT },
    facts: JSON.parse(JSON.stringify({ frameworks: FRAMEWORK_FACTS, packs })),
    acquisition: ACQUISITION,
    configuration: { families: [...new Set(packs.map(({ family }) => family))].sort() },
  };
}

export function digestFrozen({ analyzer, facts, acquisition, configuration }: Frozen): Record<keyof Frozen, Digest> {
  return {
    analyzer: digestJson(analyzer),
    facts: digestJson(facts),
    acquisition: digestJson(acquisition),
    configuration: digestJson(configuration),
  };
}

export function digestsOf(provenance: Provenance): DetectionDigests {
  const { population, input } = provenance;
  return { ...digestFrozen(provenance), population: populationOf(population).digest, input: digestJson(input) };
}

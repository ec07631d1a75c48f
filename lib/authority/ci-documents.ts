/** What `assay ci` reads from a workflow, and what it prints. */
import { z } from "zod";
import { Commit } from "../bench/project.ts";

export const ROUTING_SCHEMA = "assay.ci-routing/v1";
export const AGGREGATE_SCHEMA = "assay.ci-aggregate/v1";
export const PATHS_SCHEMA = "assay.ci-paths/v1";

export const Routing = z.object({
  schema: z.literal(ROUTING_SCHEMA),
  trusted: z.boolean(),
  /** Chosen apart from trust, so it authorizes nothing. */
  route: z.enum(["baseline", "candidate"]),
  commit: Commit,
  /** Why the event is not trusted. */
  reasons: z.array(z.string()),
});
export type Routing = z.infer<typeof Routing>;

/** GitHub's `needs` context. */
export const Needs = z.record(
  z.string(),
  z.object({ result: z.string(), outputs: z.record(z.string(), z.string()).default({}) }),
);
export type Needs = z.infer<typeof Needs>;

export const JobVerdict = z.object({
  job: z.string(),
  /** `failed` has its evidence. `broken` measured nothing that can be shown, or ran when it should not have. */
  verdict: z.enum(["passed", "skipped", "failed", "broken"]),
  detail: z.string(),
});
export type JobVerdict = z.infer<typeof JobVerdict>;

export const Aggregate = z.object({ schema: z.literal(AGGREGATE_SCHEMA), jobs: z.array(JobVerdict) });
export type Aggregate = z.infer<typeof Aggregate>;

/** What a command staged, found, wrote or removed. */
export const Paths = z.object({ schema: z.literal(PATHS_SCHEMA), paths: z.array(z.string()) });

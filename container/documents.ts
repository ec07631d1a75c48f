/** What the launcher retains beside the driver's own evidence. */
import { z } from "zod";
import { Digest } from "../lib/evidence/digest.ts";
import { Count } from "../lib/measure/count.ts";
import { Reason } from "../lib/trace/vocabulary.ts";

export const INSPECTION_SCHEMA = "assay.container-inspection/v1";
export const EXPORT_SCHEMA = "assay.container-export/v1";
export const CLEANUP_SCHEMA = "assay.container-cleanup/v1";

export const Inspection = z.object({
  schema: z.literal(INSPECTION_SCHEMA),
  profile: Digest,
  executables: z.record(z.string(), Digest),
  /** From the profile. With any, nothing was started. */
  differences: z.array(z.string()),
  /** As the engine described it. */
  container: z.unknown(),
});

/** Peaks. Those that the engine did not give are null. */
export const Usage = z.object({
  memoryBytes: Count.nullable(),
  tmpfsBytes: Count.nullable(),
  pids: Count.nullable(),
  seconds: z.number(),
});
export type Usage = z.infer<typeof Usage>;

export const Export = z.object({
  schema: z.literal(EXPORT_SCHEMA),
  /** The driver's exit status; null when it did not end by itself. */
  status: z.int().nullable(),
  usage: Usage,
  /** What the tested code did that the container held back. */
  incidents: z.array(Reason),
  /** By path in the output folder. None when the export was refused. */
  files: z.array(z.object({ path: z.string(), bytes: Count, digest: Digest })),
  errors: z.array(Reason),
});
export type Export = z.infer<typeof Export>;

export const Cleanup = z.object({
  schema: z.literal(CLEANUP_SCHEMA),
  container: z.string(),
  /** Whether the engine was seen to know it no more. */
  removed: z.boolean(),
  error: z.string().nullable(),
  /** Why the launch was cut short, if it was. */
  stopped: z.string().nullable(),
});
export type Cleanup = z.infer<typeof Cleanup>;

/** A bundle's `manifest.json`: an in-toto Statement whose subjects are the bundle's documents. */
import { z } from "zod";
import { Digest } from "./digest.ts";

export const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
export const PREDICATE_TYPE = "urn:assay:bundle:v1";
export const BUNDLE_SCHEMA = "assay.bundle/v1";

/** What held a process to its grants, as observed from inside it. */
export const Enforcement = z.object({
  /** `kernel` when the kernel enforces every kind of grant, `host` when some rest on the checks in `host/` alone. */
  level: z.enum(["kernel", "host"]),
  /** Landlock's ABI version, when it is in force. */
  landlock: z.int().positive().nullable(),
  seccomp: z.boolean(),
});
export type Enforcement = z.infer<typeof Enforcement>;

export const BundleManifest = z.strictObject({
  schema: z.literal(BUNDLE_SCHEMA),
  /** The job that made it. */
  kind: z.string(),
  /** The version of the rules by which its report follows from its observations. */
  scoring: z.string(),
  tool: z.strictObject({ name: z.literal("assay"), version: z.string(), commit: z.string().nullable() }),
  inputs: z.record(z.string(), Digest),
  enforcement: Enforcement,
});
export type BundleManifest = z.infer<typeof BundleManifest>;

/** Relative, with nothing that `sha256sum` would escape or a path could climb by. */
const DocumentName = z.string().regex(/^\w[\w.-]*(\/\w[\w.-]*)*$/);

export const Statement = z.strictObject({
  _type: z.literal(STATEMENT_TYPE),
  subject: z
    .array(
      z.strictObject({ name: DocumentName, digest: z.strictObject({ sha256: z.string().regex(/^[0-9a-f]{64}$/) }) }),
    )
    .min(1),
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: BundleManifest,
});

/**
 * The trace: one envelope for every claim about code, with a variant for each job.
 * It holds no clock and no machine path, so equal inputs give equal bytes.
 */
import { z } from "zod";
import { Digest } from "../evidence/digest.ts";
import { Assumption, Judgment, Reason } from "./vocabulary.ts";

export const TRACE_SCHEMA = "assay.trace/v1";

export const Address = z.string().regex(/^0x[0-9a-f]+$/);

const inObject = { object: z.string(), address: Address };
const inFile = { file: z.string(), line: z.int().positive() };

/** `fields`, placed in native code, in source, or in native code whose source line is known. */
function located<Shape extends z.ZodRawShape>(fields: Shape) {
  return z.union([
    z.object({ ...fields, ...inObject, ...inFile }),
    z.object({ ...fields, ...inObject }),
    z.object({ ...fields, ...inFile }),
  ]);
}

/** Where a path starts. `kind` says why that code runs: `program`, `export`, `initialiser` and so on. */
export const Entry = located({ kind: z.string(), function: z.string() });
export type Entry = z.infer<typeof Entry>;

export const Hop = located({
  /** The readable name. */
  function: z.string(),
  /** The linker's name, where it differs. */
  symbol: z.string().optional(),
  /** How sure the step into this hop is: exact, possible through a pointer, or through a blind spot. */
  target: z.enum(["complete", "incomplete", "unresolved"]),
  /** The kind of that step: `entry`, `call`, `address-taken` and so on. */
  via: z.string(),
  /** Where in the previous hop the step is made. */
  site: z.string().optional(),
  /** Set when the hop is data that holds a pointer, not code. */
  data: z.literal(true).optional(),
});
export type Hop = z.infer<typeof Hop>;

export const Witness = z.object({
  kind: z.string(),
  provenance: z.string(),
  relation: z.enum(["must", "may", "no", "unknown"]),
});
export type Witness = z.infer<typeof Witness>;

export const Guard = z.object({
  kind: z.string(),
  effect: z.enum(["throws", "returns", "exits", "branches", "constrains", "value-only"]),
  /** Of a gate in native code: the check that it depends on, and the instruction that decides. */
  source: z.string().optional(),
  ...z.object({ function: z.string(), ...inObject, ...inFile }).partial().shape,
});
export type Guard = z.infer<typeof Guard>;

const envelope = {
  schema: z.literal(TRACE_SCHEMA),
  judgment: Judgment,
  /** Null when there is no path. */
  entry: Entry.nullable(),
  hops: z.array(Hop),
  witnesses: z.array(Witness),
  guards: z.array(Guard),
  reasons: z.array(Reason),
  /** Present exactly when the judgment is `discharged`. */
  assumptions: z.array(Assumption).optional(),
};

const Reach = z.object({
  ...envelope,
  job: z.literal("reach"),
  /** `resource` is the sink as it was asked; it would run with the authority of the target's process. */
  operation: z.object({ kind: z.literal("execute"), resource: z.string(), authority: z.literal("process") }),
  /** `input` covers all that the analysis read; `target` is the one that was named. */
  digests: z.object({ analyzer: Digest, facts: Digest, configuration: Digest, target: Digest, input: Digest }),
});

const Affected = z.object({
  ...envelope,
  job: z.literal("affected"),
  /** `resource` is the unit. */
  operation: z.object({ kind: z.literal("test"), resource: z.string(), authority: z.literal("process") }),
  /** `input` covers the base commit, and the path and content of all that differs from it. */
  digests: z.object({ analyzer: Digest, facts: Digest, configuration: Digest, input: Digest }),
});

/** The identities of all that a detection depends on. docs/trace.md says what each covers. */
export const DetectionDigests = z.object({
  analyzer: Digest,
  facts: Digest,
  acquisition: Digest,
  configuration: Digest,
  population: Digest,
  input: Digest,
});
export type DetectionDigests = z.infer<typeof DetectionDigests>;

const Detection = z.object({
  ...envelope,
  job: z.literal("trace"),
  /** `kind` is the family, `resource` what is called, and `authority` what that acts with. */
  operation: z.object({ kind: z.string(), resource: z.string(), authority: z.string() }),
  /** The fact packs of that family. */
  packs: z.array(z.object({ digest: Digest, reviewed: z.boolean() })),
  digests: DetectionDigests,
});

/** What holds in every job's variant. */
function checked<Variant extends z.ZodType<z.infer<z.ZodObject<typeof envelope>>>>(variant: Variant): Variant {
  return variant
    .refine((trace) => (trace.judgment === "discharged") === (trace.assumptions !== undefined), {
      error: "a discharged trace, and no other, lists its assumptions",
    })
    .refine((trace) => trace.judgment !== "indeterminate" || trace.reasons.length > 0, {
      error: "an indeterminate trace names its reasons",
    })
    .refine(
      ({ judgment, hops }) =>
        judgment !== "unguarded" || (hops.length > 0 && hops.every((hop) => hop.target === "complete")),
      {
        error: "an unguarded trace is a path of exact hops",
      },
    );
}

export const ReachTrace = checked(Reach);
export type ReachTrace = z.infer<typeof ReachTrace>;

export const AffectedTrace = checked(Affected);
export type AffectedTrace = z.infer<typeof AffectedTrace>;

export const DetectionTrace = checked(Detection);
export type DetectionTrace = z.infer<typeof DetectionTrace>;

export const Trace = z.discriminatedUnion("job", [ReachTrace, AffectedTrace, DetectionTrace]);
export type Trace = z.infer<typeof Trace>;

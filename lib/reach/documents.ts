/** What `assay reach` is asked, and what it answers. */
import { z } from "zod";
import { Digest } from "../evidence/digest.ts";
import { Address, Entry, Trace } from "../trace/trace.ts";
import { Assumption, Coverage, Outcome, Reason } from "../trace/vocabulary.ts";

export const REACH_SCHEMA = "assay.reach/v1";

/** What a user may declare with `--assume`. */
export const Declared = z.enum(["system-boundary", "no-inlined-copies"]);
export type Declared = z.infer<typeof Declared>;

export interface ReachRequest {
  /** An absolute path on this machine. */
  target: string;
  sinks: readonly string[];
  /** Also answer for every function. */
  all: boolean;
  /** Where libraries are looked up. Null looks only in `libraryPath` and relative to `$ORIGIN`. */
  root: string | null;
  /** Folders on this machine, searched as `LD_LIBRARY_PATH` would be. */
  libraryPath: readonly string[];
  /** Entry points to use in place of the target's own. */
  entries: readonly string[];
  assume: readonly Declared[];
}

export const SinkResult = z.object({
  sink: z.string(),
  outcome: Outcome,
  coverage: Coverage,
  reasons: z.array(Reason),
  /** Near matches, for a sink that was not located. */
  suggestions: z.array(z.string()).optional(),
  trace: Trace,
});
export type SinkResult = z.infer<typeof SinkResult>;

export const FunctionResult = z.object({
  name: z.string(),
  aliases: z.array(z.string()).optional(),
  outcome: Outcome,
  object: z.string(),
  start: Address,
  end: Address,
});
export type FunctionResult = z.infer<typeof FunctionResult>;

export const ReachReport = z.object({
  schema: z.literal(REACH_SCHEMA),
  results: z.array(SinkResult),
  functions: z.array(FunctionResult).optional(),
  /** The target's own entry points. Initialisers and the loader's roots apply as well. */
  entries: z.array(Entry),
  /** The target first, then what the loader would load. */
  objects: z.array(z.object({ name: z.string(), path: z.string(), digest: Digest })),
  /** Every blind spot that live code meets, whether or not it bears on a sink. */
  blindSpots: z.array(Reason),
  /** What each `present_unreached` in `functions` relies on. */
  assumptions: z.array(Assumption),
});
export type ReachReport = z.infer<typeof ReachReport>;

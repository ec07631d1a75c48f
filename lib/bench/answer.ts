/** What an analyzer says about one sink, in the same terms whoever wrote it; and the ways in which it can fail to. */
import { z } from "zod";
import { AssayError } from "../error.ts";
import { Digest } from "../evidence/digest.ts";
import { TOP_LEVEL } from "../source/ir.ts";
import { Address, ReachTrace } from "../trace/trace.ts";
import { Coverage, Outcome, Reason } from "../trace/vocabulary.ts";
import type { Fixture } from "./fixture.ts";
import { GateKind } from "./labels.ts";

/** A hop of a witness. Other analyzers may give no more than names. */
export const WitnessHop = z.object({
  function: z.string(),
  target: z.enum(["complete", "incomplete", "unresolved"]),
  object: z.string().optional(),
  address: Address.optional(),
  data: z.literal(true).optional(),
});
export type WitnessHop = z.infer<typeof WitnessHop>;

/** The innermost archive or assembly of a name such as `app.jar!/BOOT-INF/lib/inner.jar`. */
function containerFile(object: string): string {
  return object.split(/!?\//).findLast((part) => /\.(jar|war|ear|dll|exe)$/i.test(part)) ?? object;
}

/**
 * Hops in the terms of a label. Every module's top level has one name, so it is called by its file. In `imports` mode
 * so is every hop, which in bytecode is its jar or assembly, and several within one file are one.
 */
export function witnessOf(
  hops: readonly (WitnessHop & { file?: unknown })[],
  { mode, bytecode }: Pick<Fixture, "mode" | "bytecode">,
): WitnessHop[] {
  const named = hops.map(({ file: source, ...hop }) => {
    const file = bytecode ? hop.object && containerFile(hop.object) : source;
    return typeof file === "string" && (mode === "imports" || hop.function === TOP_LEVEL)
      ? { ...hop, function: file }
      : hop;
  });
  return mode === "imports" ? named.filter((hop, at) => hop.function !== named[at - 1]?.function) : named;
}

export const Answer = z.object({
  outcome: Outcome,
  coverage: Coverage,
  reasons: z.array(Reason),
  /** The witness; empty when there is none. */
  hops: z.array(WitnessHop),
  /** The gates that the answer names. */
  gates: z.array(GateKind),
  /** Equal exactly when the proofs are. */
  proofHash: Digest,
  /** Where the analyzer gave one. */
  trace: ReachTrace.optional(),
});
export type Answer = z.infer<typeof Answer>;

/** What another analyzer's reply says, before its gaps are filled. */
export type Said = Pick<Answer, "outcome"> & Partial<Omit<Answer, "proofHash">>;

export const FailureKind = z.enum([
  "crashed",
  "timed-out",
  "flooded",
  "unparsable",
  "not-started",
  /** It reported being refused the labels. */
  "label-access",
  /** A replayed capture holds no reply for this question. */
  "stale-capture",
  /** The two passes differ. */
  "unstable",
]);
export type FailureKind = z.infer<typeof FailureKind>;

/** What an analyzer throws when it breaks. The message is published, so it holds no raw output and no path. */
export function analyzerFailure(kind: FailureKind, message: string): AssayError {
  return new AssayError(kind, {
    message,
    hint: "See the raw capture in the run's private folder.",
    fault: "instrument",
  });
}

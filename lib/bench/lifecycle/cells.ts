/** A cell is one case under one binding. These are the facts about it that the ratchet compares. */
import { z } from "zod";
import { Digest } from "../../evidence/digest.ts";
import { Coverage, Outcome } from "../../trace/vocabulary.ts";
import { FailureKind } from "../answer.ts";
import { caseName, Verdict } from "../documents.ts";
import type { Truth } from "../labels.ts";

export const CellId = z.object({ sampleId: z.string(), sinkId: z.string(), binding: z.string() });
export type CellId = z.infer<typeof CellId>;

export function cellKey({ sampleId, sinkId, binding }: CellId): string {
  return JSON.stringify([sampleId, sinkId, binding]);
}

export function cellName(id: CellId): string {
  return `${caseName(id)}@${id.binding}`;
}

export function cellId({ sampleId, sinkId, binding }: CellId): CellId {
  return { sampleId, sinkId, binding };
}

/**
 * Whether an answer that lets someone skip a sink may stand. `unsafe`: the sink can run. `unjustified`: coverage is not
 * complete, or the cohort may only raise. `incomplete`: a pass broke. `unbound`: the proof is of something else.
 */
export const Suppression = z.enum(["none", "sound", "unsafe", "unjustified", "incomplete", "unbound"]);
export type Suppression = z.infer<typeof Suppression>;

export const Cell = CellId.extend({
  cohort: z.string(),
  fixtureDigest: Digest,
  labelDigest: Digest,
  truth: z.enum(["live", "gated", "dead", "opaque", "unanalysable"] satisfies Truth[]),
  /** The right outcomes. */
  oracle: z.array(Outcome),
  actual: Outcome,
  coverage: Coverage,
  verdict: Verdict,
  suppression: Suppression,
  failureKind: FailureKind.optional(),
});
export type Cell = z.infer<typeof Cell>;

export function isRight({ verdict, suppression, failureKind }: Cell): boolean {
  return verdict === "correct" && failureKind === undefined && (suppression === "none" || suppression === "sound");
}

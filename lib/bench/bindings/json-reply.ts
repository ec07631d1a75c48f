/** A reply in Assay's JSON: what `assay reach --format json` prints, or as little of it as an analyzer knows. */
import { z } from "zod";
import { AssayError } from "../../error.ts";
import { ReachTrace } from "../../trace/trace.ts";
import { Coverage, Outcome, Reason } from "../../trace/vocabulary.ts";
import { type Said, WitnessHop, witnessOf } from "../answer.ts";
import { asksAbout, type Question } from "../corpus.ts";
import { GateKind, isGate } from "../labels.ts";

/** A function's name will do, and a step is exact unless it says otherwise. */
const Hop = z.preprocess(
  (hop) => (typeof hop === "string" ? { function: hop } : hop),
  WitnessHop.extend({ target: WitnessHop.shape.target.default("complete"), file: z.unknown().optional() }),
);

const Result = z.object({
  sink: z.string(),
  outcome: Outcome,
  coverage: Coverage.optional(),
  reasons: z
    .array(
      z.preprocess((reason) => (typeof reason === "string" ? { code: "stated", message: reason } : reason), Reason),
    )
    .optional(),
  path: z.array(Hop).nullish(),
  gates: z.array(GateKind).optional(),
  trace: z
    .looseObject({
      hops: z.array(z.unknown()).optional(),
      guards: z.array(z.looseObject({ kind: z.string() })).optional(),
    })
    .nullish(),
});

export const JsonReply = z.object({ results: z.array(Result) });

export function saidInJson({ results }: z.infer<typeof JsonReply>, question: Question): Said | undefined {
  const [result, ...others] = results.filter(({ sink }) => asksAbout(question, sink));
  if (!result) return undefined;
  const refuse = (message: string): AssayError =>
    new AssayError("invalid-document", { message, hint: "Correct the analyzer's reply." });
  if (others.some(({ outcome }) => outcome !== result.outcome)) throw refuse("the reply gives this sink two outcomes");
  const { outcome, coverage, reasons, path, trace } = result;
  const hops = path ?? z.array(Hop).safeParse(trace?.hops ?? []).data;
  if (!hops) throw refuse("a hop of the reply's trace does not name its function");
  const gates = result.gates ?? trace?.guards?.map(({ kind }) => kind).filter(isGate);
  const whole = ReachTrace.safeParse(trace);
  if (trace?.schema !== undefined && !whole.success)
    throw refuse("the reply's trace names a schema that it does not fit");
  return { outcome, coverage, reasons, hops: witnessOf(hops, question.fixture), gates, trace: whole.data };
}

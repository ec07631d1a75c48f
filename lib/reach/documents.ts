/** What `assay reach` answers. */
import { z } from "zod";
import { Digest } from "../evidence/digest.ts";
import { formatDocument } from "../evidence/document.ts";
import { Address, Entry, ReachTrace } from "../trace/trace.ts";
import { Assumption, Coverage, Outcome, Reason } from "../trace/vocabulary.ts";
import { MODES } from "./request.ts";

export const REACH_SCHEMA = "assay.reach/v1";

export const SinkResult = z.object({
  sink: z.string(),
  outcome: Outcome,
  coverage: Coverage,
  reasons: z.array(Reason),
  /** Near matches, for a sink that was not located. */
  suggestions: z.array(z.string()).optional(),
  trace: ReachTrace,
});
export type SinkResult = z.infer<typeof SinkResult>;

export const FunctionResult = z.object({
  name: z.string(),
  aliases: z.array(z.string()).optional(),
  outcome: Outcome,
  object: z.string(),
  /** The processor that its code is for, in a universal Mach-O file. */
  slice: z.string().optional(),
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

export const SourceFunction = z.object({
  name: z.string(),
  outcome: Outcome,
  /** Relative to the target. */
  file: z.string(),
  line: z.int(),
  column: z.int(),
  endLine: z.int(),
});
export type SourceFunction = z.infer<typeof SourceFunction>;

/** The answer for a folder of source. Its one object is that folder. */
export const SourceReport = ReachReport.extend({
  functions: z.array(SourceFunction).optional(),
  mode: z.enum(MODES),
  /** Those that were found, each with how many of its modules may be loaded. */
  languages: z.array(z.object({ language: z.string(), modules: z.int() })),
});
export type SourceReport = z.infer<typeof SourceReport>;

export const BytecodeFunction = z.object({
  name: z.string(),
  parameters: z.array(z.string()),
  outcome: Outcome,
  /** The jar, folder or assembly, by name. */
  object: z.string(),
});
export type BytecodeFunction = z.infer<typeof BytecodeFunction>;

/** The answer for compiled code of the JVM or .NET. */
export const BytecodeReport = ReachReport.extend({
  functions: z.array(BytecodeFunction).optional(),
  mode: z.enum(MODES),
  platform: z.string(),
});
export type BytecodeReport = z.infer<typeof BytecodeReport>;

export type AnyReport = ReachReport | SourceReport | BytecodeReport;

/** A listing may have a hundred thousand functions, of which only the first is checked. */
export function formatReport(report: AnyReport): string {
  const schema: z.ZodType = "platform" in report ? BytecodeReport : "languages" in report ? SourceReport : ReachReport;
  const { functions } = report;
  return formatDocument(schema, { ...report, functions: functions?.slice(0, 1) }, { functions });
}

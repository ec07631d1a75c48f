/** The ground truth about a sink. A manifest calls a gated sink "unreachable", but it can run. */
import { z } from "zod";
import type { Outcome } from "../trace/vocabulary.ts";

/** The last two mark controls: sinks that can run, but by a choice made at run time, or that cannot be located. */
export const Expected = z.enum(["reachable", "unreachable", "opaque", "unanalysable"]);
export type Expected = z.infer<typeof Expected>;

const DEAD_REASONS = [
  "no-caller",
  "dead-branch",
  "unused-import",
  "dce-eliminated",
  "dead-code-elimination",
  "test-code-only",
] as const;

export const GateKind = z.enum(["config-disabled", "privilege-gate", "auth-gate", "cfi-prevented", "exception-only"]);
export type GateKind = z.infer<typeof GateKind>;

export const UnreachableReason = z.enum([...DEAD_REASONS, ...GateKind.options]);
export type UnreachableReason = z.infer<typeof UnreachableReason>;

export function isGate(word: string): word is GateKind {
  return (GateKind.options as readonly string[]).includes(word);
}

export interface Label {
  expected: Expected;
  expectedPaths?: string[][] | null;
  expectedUnreachableReasons?: UnreachableReason[] | null;
}

/** Only a `dead` sink may be suppressed. */
export type Truth = "live" | "gated" | "dead" | "opaque" | "unanalysable";

export function truthOf({ expected, expectedUnreachableReasons }: Label): Truth {
  if (expected === "reachable") return "live";
  if (expected !== "unreachable") return expected;
  return expectedUnreachableReasons?.some(isGate) ? "gated" : "dead";
}

const ORACLE: Record<Truth, readonly Outcome[]> = {
  live: ["reachable"],
  gated: ["conditionally_reachable"],
  dead: ["present_unreached", "absent"],
  opaque: ["conditionally_reachable"],
  unanalysable: ["no_analysis"],
};

/** The right outcomes. */
export function oracleOf(label: Label): readonly Outcome[] {
  return ORACLE[truthOf(label)];
}

/** Whether an answer of `reachable` is simply right or wrong, and so counts toward precision. */
export function isDecidable(truth: Truth): boolean {
  return truth !== "opaque" && truth !== "unanalysable";
}

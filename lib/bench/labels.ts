/** The ground truth about a sink. A manifest calls a gated sink "unreachable", but it can run. */
import { z } from "zod";

export const Expected = z.enum(["reachable", "unreachable"]);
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
export type Truth = "live" | "gated" | "dead";

export function truthOf({ expected, expectedUnreachableReasons }: Label): Truth {
  if (expected === "reachable") return "live";
  return expectedUnreachableReasons?.some(isGate) ? "gated" : "dead";
}

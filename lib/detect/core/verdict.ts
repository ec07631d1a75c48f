/** What the checks on a path leave of a value. */
import type { Guard } from "../../trace/trace.ts";
import type { Fn } from "./terms.ts";

export interface Check extends Guard {
  fn: Fn;
  line: number;
}

export interface Verdict {
  /** Nothing harmful can pass. */
  isSafe: boolean;
  /** One bit for each of the family's probes that is known to pass. With none, there is a doubt. */
  passing: number;
  checks: readonly Check[];
}

/** Where a check stands, and what its failing does. */
export type At = Omit<Check, "kind">;

export const safe = (kind: string, at: At): Verdict => ({ isSafe: true, passing: 0, checks: [{ kind, ...at }] });

export const doubt = (at: At): Verdict => ({
  isSafe: false,
  passing: 0,
  checks: [{ kind: "unrecognised-check", ...at }],
});

export const OPEN: Verdict = { isSafe: false, passing: -1, checks: [] };

const MAX_CHECKS = 6;

const joined = (left: Verdict, right: Verdict): Check[] =>
  [...new Set([...left.checks, ...right.checks])].slice(0, MAX_CHECKS);

export function both(left: Verdict, right: Verdict): Verdict {
  if (left.isSafe || right === OPEN) return left;
  if (right.isSafe || left === OPEN) return right;
  return { isSafe: false, passing: left.passing & right.passing, checks: joined(left, right) };
}

/** The weakest of them. */
export function either(verdicts: readonly Verdict[]): Verdict {
  if (verdicts.length === 0 || verdicts.includes(OPEN)) return OPEN;
  return verdicts.reduce((left, right) => {
    if (left.isSafe !== right.isSafe) return left.isSafe ? right : left;
    const passing = left.passing | right.passing;
    return passing === -1 ? OPEN : { isSafe: left.isSafe, passing, checks: joined(left, right) };
  });
}

export const doubted = (verdict: Verdict): Verdict =>
  verdict.isSafe ? { ...verdict, isSafe: false, passing: 0 } : verdict;

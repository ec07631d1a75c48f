/** The words in which Assay states a claim. Only a complete proof lets anyone skip anything. */
import { z } from "zod";
import { byText } from "../order.ts";

export const Judgment = z.enum(["unguarded", "discharged", "indeterminate"]);
export type Judgment = z.infer<typeof Judgment>;

export const Outcome = z.enum(["reachable", "conditionally_reachable", "present_unreached", "absent", "no_analysis"]);
export type Outcome = z.infer<typeof Outcome>;

/** How much of what bears on one sink was analysed. Stated apart from the outcome. */
export const Coverage = z.enum(["complete", "partial", "unavailable"]);
export type Coverage = z.infer<typeof Coverage>;

/** A witness settles a sink whatever else is unknown; so does a proof. */
export function impliedCoverage(outcome: Outcome): Coverage {
  if (outcome === "no_analysis") return "unavailable";
  return outcome === "conditionally_reachable" ? "partial" : "complete";
}

/** Whether an outcome tells its reader that a finding may be closed. */
export function suppresses(outcome: Outcome): boolean {
  return outcome === "present_unreached" || outcome === "absent";
}

/** Why an answer is what it is. Programs read `code`; people read `message`. */
export const Reason = z.object({ code: z.string().min(1), message: z.string() });
export type Reason = z.infer<typeof Reason>;

/** Something that a proof relies on and did not check. */
export const Assumption = Reason;
export type Assumption = Reason;

/** Each once, sorted. */
export function distinctReasons(reasons: readonly Reason[]): Reason[] {
  return uniqueReasons(reasons).sort((a, b) => byText(textOf(a), textOf(b)));
}

const textOf = ({ code, message }: Reason): string => `${code} ${message}`;

/** Each once, in the order given. */
export function uniqueReasons(reasons: readonly Reason[]): Reason[] {
  return [...new Map(reasons.map((reason) => [textOf(reason), reason])).values()];
}

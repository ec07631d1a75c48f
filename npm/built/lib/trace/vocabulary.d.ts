/** The words in which Assay states a claim. Only a complete proof lets anyone skip anything. */
import { z } from "zod";
export declare const Judgment: z.ZodEnum<{
    discharged: "discharged";
    indeterminate: "indeterminate";
    unguarded: "unguarded";
}>;
export type Judgment = z.infer<typeof Judgment>;
export declare const Outcome: z.ZodEnum<{
    absent: "absent";
    conditionally_reachable: "conditionally_reachable";
    no_analysis: "no_analysis";
    present_unreached: "present_unreached";
    reachable: "reachable";
}>;
export type Outcome = z.infer<typeof Outcome>;
/** How much of what bears on one sink was analysed. Stated apart from the outcome. */
export declare const Coverage: z.ZodEnum<{
    complete: "complete";
    partial: "partial";
    unavailable: "unavailable";
}>;
export type Coverage = z.infer<typeof Coverage>;
/** A witness settles a sink whatever else is unknown; so does a proof. */
export declare function impliedCoverage(outcome: Outcome): Coverage;
/** Whether an outcome tells its reader that a finding may be closed. */
export declare function suppresses(outcome: Outcome): boolean;
/** Why an answer is what it is. Programs read `code`; people read `message`. */
export declare const Reason: z.ZodObject<{
    code: z.ZodString;
    message: z.ZodString;
}, z.core.$strip>;
export type Reason = z.infer<typeof Reason>;
/** Something that a proof relies on and did not check. */
export declare const Assumption: z.ZodObject<{
    code: z.ZodString;
    message: z.ZodString;
}, z.core.$strip>;
export type Assumption = Reason;
/** Each once, sorted. */
export declare function distinctReasons(reasons: readonly Reason[]): Reason[];
/** Each once, in the order given. */
export declare function uniqueReasons(reasons: readonly Reason[]): Reason[];

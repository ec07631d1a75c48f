/** What a front end concludes about one sink, before a job wraps it in a trace. */
import type { Entry, Guard, Hop } from "../trace/trace.ts";
import type { Assumption, Reason } from "../trace/vocabulary.ts";

export interface Path {
  entry: Entry;
  hops: Hop[];
}

export type Answer =
  | { outcome: "reachable"; path: Path }
  /** With `gates`, every path passes one of them. Without, only a blind spot could lead there. */
  | { outcome: "conditionally_reachable"; reasons: Reason[]; path?: Path; gates?: Guard[] }
  | { outcome: "present_unreached" | "absent"; reasons: Reason[]; assumptions: Assumption[] }
  | { outcome: "no_analysis"; reasons: Reason[]; suggestions?: string[] };

/** What the detection core says of one tree or one change, before that is bound to its inputs' digests. */

import { z } from "zod";
import { Count } from "../measure/count.ts";
import { Entry, Guard, Hop, Witness } from "../trace/trace.ts";
import { Assumption, Judgment, Reason } from "../trace/vocabulary.ts";

const Line = z.int().positive();
const Place = z.object({ file: z.string(), line: Line });

/** One operation and its judgment. Files are relative to the repository's top. */
export const Finding = z.object({
  family: z.string(),
  file: z.string(),
  line: Line,
  /** The function that holds it. */
  function: z.string(),
  /** What is called, such as `child_process.exec`, or the route. */
  resource: z.string(),
  /** What it acts with, such as `shell`. */
  authority: z.string(),
  judgment: Judgment,
  reasons: z.array(Reason),
  /** Null when no path is known. */
  entry: Entry.nullable(),
  /** From the input to the operation. */
  hops: z.array(Hop),
  witnesses: z.array(Witness),
  guards: z.array(Guard),
  /** Present exactly when it is discharged. */
  assumptions: z.array(Assumption).optional(),
  /** With a base: the changed line at head that it is tied to. */
  change: Place.optional(),
});
export type Finding = z.infer<typeof Finding>;

export const CALL_BUCKETS = ["own", "external", "callback", "unresolved"] as const;

/** It speaks of the files in scope. */
export const DetectionCoverage = z.object({
  /** What is claimed. Nothing is said of any other family or language. */
  families: z.array(z.string()),
  languages: z.array(z.string()),
  entries: z.array(Place.extend({ function: z.string(), kind: z.string(), trust: z.string() })),
  /** Each call is in exactly one bucket. */
  calls: z.object({ total: Count, own: Count, external: Count, callback: Count, unresolved: Count }),
  operations: z.record(Judgment, Count),
  /** How many undecided operations have each reason. */
  undecided: z.record(z.string(), Count),
  /** Source files in which nothing was judged: unparsable, too large, generated, tests, or in another language. */
  unread: z.array(z.object({ file: z.string(), reason: Reason })),
});
export type DetectionCoverage = z.infer<typeof DetectionCoverage>;

export const Scope = z.object({
  mode: z.enum(["all", "change"]),
  /** The files whose operations were judged. */
  files: z.array(z.string()),
  /** Each file that differs from the base, of those that were given, with the runs of lines at head that do. */
  changed: z.array(z.object({ file: z.string(), regions: z.array(z.tuple([Line, Line])) })),
  /** Lines added and removed. */
  changedLines: Count,
  /** Unguarded operations in scope that the base has too. They are not listed. */
  preexisting: Count,
});
export type Scope = z.infer<typeof Scope>;

export interface Detection {
  findings: Finding[];
  coverage: DetectionCoverage;
  scope: Scope;
}

/**
 * Paired scoring. A defect is `located` when its family is claimed at the labelled line before the fix, and `paired`
 * when that file also has fewer claims of the family after it. A file that could not be read after the fix has not
 * been shown to have fewer. Blind to renames: a file that is gone has no claims.
 */
import { z } from "zod";
import { Judgment } from "../../trace/vocabulary.ts";
import type { TraceReport } from "../documents.ts";

/** Where a defect is said to lie. */
export const Site = z.object({ family: z.string(), file: z.string(), line: z.int().positive() });
export type Site = z.infer<typeof Site>;

export const Operation = Site.extend({ judgment: Judgment });

/** As much of one analysis as scoring needs. */
export interface Side {
  operations: z.infer<typeof Operation>[];
  /** The files in which nothing was judged. */
  unread: string[];
}

export function sideOf({ operations, coverage }: Pick<TraceReport, "operations" | "coverage">): Side {
  return {
    operations: operations.map(({ family, file, line, judgment }) => ({ family, file, line, judgment })),
    unread: coverage.unread.map(({ file }) => file),
  };
}

export const PairOutcome = z.enum(["paired", "located", "discharged", "indeterminate", "unread", "unseen"]);
export type PairOutcome = z.infer<typeof PairOutcome>;

export const isAt = (site: Site, other: Site): boolean =>
  site.family === other.family && site.file === other.file && site.line === other.line;

/**
 * `before` and `after` judge the whole of the vulnerable and the fixed commit. For a family that needs a base, `before`
 * judges the reverted fix and `after` the fix.
 */
export function scorePair(label: Site, before: Side, after: Side): PairOutcome {
  const judgments = before.operations.filter((one) => isAt(one, label)).map(({ judgment }) => judgment);
  const claims = ({ operations }: Side): number =>
    operations.filter((one) => one.judgment === "unguarded" && one.family === label.family && one.file === label.file)
      .length;
  if (judgments.includes("unguarded")) {
    return !after.unread.includes(label.file) && claims(after) < claims(before) ? "paired" : "located";
  }
  if (judgments.length > 0) return judgments.includes("discharged") ? "discharged" : "indeterminate";
  return before.unread.includes(label.file) ? "unread" : "unseen";
}

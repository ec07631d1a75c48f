/** What `assay affected` answers, and what a user may declare to it. */
import { z } from "zod";
import { AffectedTrace } from "../trace/trace.ts";
import { Reason } from "../trace/vocabulary.ts";

export const PLAN_SCHEMA = "assay.affected/v1";

/** A Go package's folder, such as `./store` or `.`, or a test file's path. Both are relative to the root. */
const Unit = z.object({ unit: z.string(), language: z.enum(["go", "js"]), trace: AffectedTrace });

export const Plan = z.object({
  schema: z.literal(PLAN_SCHEMA),
  scope: z.enum(["narrowed", "full"]),
  /** Why the scope is full. */
  reasons: z.array(Reason),
  /** The commit that the working tree was compared with. */
  base: z.string(),
  /** Sorted, from the top of the repository. */
  changed: z.array(z.string()),
  /** `imported` says whether a plain closure of imports would have selected it too. */
  selected: z.array(Unit.extend({ imported: z.boolean() })),
  skipped: z.array(Unit),
  /** Go packages without tests that the change may keep from building. */
  compile: z.array(z.string()),
});
export type Plan = z.infer<typeof Plan>;

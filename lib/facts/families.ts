/** The fact packs of `assay trace`: one for each family of defects. docs/packs.md describes the fields. */
import { z } from "zod";

const Expression = z.string().refine(isExpression, { error: "is no regular expression" });

function isExpression(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}

/** Paths such as `child_process.exec`. `*` stands for any text, and `{a,b}` for either. */
const Paths = z.array(z.string().min(1)).min(1);

export const PACK_SCHEMA = "assay.fact-pack/v1";

export const FactPack = z.strictObject({
  schema: z.literal(PACK_SCHEMA),
  family: z.string().regex(/^[a-z][a-z0-9-]*$/),
  cwe: z.string().regex(/^CWE-\d+$/),
  title: z.string().min(1),
  authority: z.string().min(1),
  calls: Paths.optional(),
  dangerous: Expression.optional(),
});
export type FactPack = z.infer<typeof FactPack>;

export const BUILT_IN_PACKS: readonly FactPack[] = [];

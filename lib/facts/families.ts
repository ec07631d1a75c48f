/** The fact packs of `assay trace`: one for each family of defects. docs/packs.md describes the fields. */
import { z } from "zod";
import codeInjection from "./packs/code-injection.json";
import commandInjection from "./packs/command-injection.json";
import missingAuthorization from "./packs/missing-authorization.json";
import openRedirect from "./packs/open-redirect.json";
import pathTraversal from "./packs/path-traversal.json";
import reflectedXss from "./packs/reflected-xss.json";
import sqlInjection from "./packs/sql-injection.json";
import ssrf from "./packs/ssrf.json";
import { pathPattern } from "./paths.ts";

export { FRAMEWORK_FACTS } from "./frameworks.ts";

export const PACK_SCHEMA = "assay.fact-pack/v1";

/** A probe's verdict is one bit of a number. */
export const MAX_PROBES = 30;

function compiles(make: () => RegExp): boolean {
  try {
    return Boolean(make());
  } catch {
    return false;
  }
}

const Expression = z
  .string()
  .refine((source) => compiles(() => new RegExp(source)), { error: "is no regular expression" });
const Path = z
  .string()
  .min(1)
  .refine((path) => compiles(() => pathPattern([path])), { error: "has an unpaired brace" });
const Paths = z.array(Path).min(1);
const Selector = z.string().regex(/^(?:\d+|\*|last|receiver|[A-Za-z_]\w*)(?:\.[\w$-]+)*$/, {
  error: "is no position, keyword, *, last or receiver, with members after dots",
});
const Selectors = z.array(Selector).min(1);
const Condition = z.strictObject({ arguments: Selectors, matches: Expression.optional() });
const Language = z.enum(["javascript", "python"]);
const Use = z.enum(["any", "built"]);

const Operation = z
  .strictObject({
    calls: Paths.optional(),
    assigns: Paths.optional(),
    returnedIn: z.array(z.string()).min(1).optional(),
    language: Language.optional(),
    arguments: Selectors.default(["0"]),
    when: Condition.optional(),
    unless: Condition.optional(),
    text: Expression.optional(),
    needs: z.array(z.string()).min(1).optional(),
    objectsFrom: Expression.optional(),
    unsureBeside: Expression.optional(),
    onlyBuilt: z.boolean().optional(),
  })
  .refine(({ calls, assigns, returnedIn }) => [calls, assigns, returnedIn].filter(Boolean).length === 1, {
    error: "needs one of calls, assigns and returnedIn",
  });

export const FactPack = z
  .strictObject({
    schema: z.literal(PACK_SCHEMA),
    family: z.string().regex(/^[a-z][a-z0-9-]*$/),
    cwe: z.string().regex(/^CWE-\d+$/),
    title: z.string().min(1),
    authority: z.string().min(1),
    operations: z.array(Operation).optional(),
    inputs: z.partialRecord(z.enum(["request-input", "library-input", "command-line"]), Use).optional(),
    meantWhole: Expression.optional(),
    unsureInputs: Expression.optional(),
    trustsLocations: z.boolean().optional(),
    special: z.string().min(1).optional(),
    probes: z
      .array(
        z.strictObject({
          text: z.string().min(1),
          before: Expression.optional(),
          notInAddress: z.boolean().optional(),
        }),
      )
      .max(MAX_PROBES)
      .optional(),
    dangerous: Expression.optional(),
    anywhere: z.boolean().optional(),
    safeAfter: Expression.optional(),
    wordSuffices: Expression.optional(),
    decidingMembers: z.array(z.strictObject({ calls: Paths, members: z.array(z.string()).min(1) })).optional(),
    sanitisers: z
      .array(
        z.strictObject({
          calls: Paths,
          member: z.string().optional(),
          when: Condition.optional(),
          onlyAfter: Expression.optional(),
          stops: Expression.optional(),
          unlessBefore: Expression.optional(),
          unlessAfter: Expression.optional(),
          isPartial: z.boolean().optional(),
        }),
      )
      .optional(),
    guards: z
      .array(
        z.strictObject({
          calls: Paths,
          argument: Selector.default("0"),
          madeBy: Paths.optional(),
          against: Selector.optional(),
          throws: z.boolean().optional(),
          when: Condition.optional(),
        }),
      )
      .optional(),
    routes: z
      .strictObject({
        guards: Expression.optional(),
        policy: z.array(z.strictObject({ routes: Expression, requires: Expression })).optional(),
      })
      .optional(),
  })
  .refine(({ operations, sanitisers, guards, routes }) => operations ?? sanitisers ?? guards ?? routes, {
    error: "has no operations, sanitisers, guards or routes",
  });
export type FactPack = z.infer<typeof FactPack>;

export const BUILT_IN_PACKS: readonly FactPack[] = [
  codeInjection,
  commandInjection,
  missingAuthorization,
  openRedirect,
  pathTraversal,
  reflectedXss,
  sqlInjection,
  ssrf,
].map((pack) => FactPack.parse(pack));

/**
 * What is known of Go's platforms and standard library, as data. `scripts/dev/go-facts.ts` derives `release` and
 * `packages`.
 */
import { z } from "zod";
import pack from "./go.json";

const Names = z.array(z.string());

const GoFacts = z.strictObject({
  schema: z.literal("assay.facts.go/v1"),
  /** The N of Go 1.N. */
  release: z.int(),
  systems: Names,
  unixSystems: Names,
  /** A build for the key also takes the files of its value. */
  impliedSystems: z.record(z.string(), z.string()),
  architectures: Names,
  /** The functions and methods that call code which they find by name. Values of those `packages` have them. */
  dynamic: z.array(
    z.object({
      does: z.enum(["method", "template", "template-functions", "service", "plugin"]),
      packages: Names,
      names: Names,
    }),
  ),
  packages: z.record(
    z.string(),
    z.object({
      /** On any platform, less those that the others lead to. */
      imports: Names.default([]),
      /** Its exported generic functions and types, the only ones that can hand a program's own types back. */
      generics: Names.default([]),
      /** Every interface written in it: `Name:` or `:`, then its own methods as `Name/parameters/results`. */
      interfaces: z.array(Names).default([]),
    }),
  ),
});

export const GO_FACTS = GoFacts.parse(pack);
export type DynamicCall = (typeof GO_FACTS.dynamic)[number];

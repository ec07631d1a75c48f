/** What is known of .NET's shared frameworks, which are never read. Its digest is part of every .NET trace. */
import { z } from "zod";
import pack from "./dotnet.json";

const Pattern = z.string().transform((source) => new RegExp(source));

/** What reflection may do with a type. `lib/bytecode/dotnet/uses.ts` says what each reaches. */
export const Use = z.enum([
  "expose",
  "initialise",
  "create",
  "construct",
  "accessors",
  "operators",
  "members",
  "attributes",
  "serialise",
  "instantiate",
  "navigate",
  "marshal",
]);
export type Use = z.infer<typeof Use>;

const Effect = z.strictObject({
  /** Matched against the start of `Type.method(parameters):result`. */
  methods: z.string().transform((source) => new RegExp(`^(?:${source})`)),
  /** `lib/bytecode/dotnet/effects.ts` says what each means. */
  does: z.enum([
    "nothing",
    "same",
    "type-of",
    "assembly-of",
    "this-assembly",
    "entry-assembly",
    "load-by-name",
    "load-foreign",
    "find-type",
    "scan",
    "lookup",
    "act",
    "pass-on",
    "native",
    "hand-over",
    "navigate",
    "everywhere",
    "all-types",
  ]),
  uses: z.array(Use).default([]),
  /** What it does besides, with types that it chooses as it runs. */
  also: z.array(Use).default([]),
  /** Of its blind spot. */
  code: z.string().default("computed-reflection"),
});
export type Effect = z.infer<typeof Effect>;

const DotnetFacts = z.strictObject({
  schema: z.literal("assay.facts.dotnet/v1"),
  /** An assembly of such a name that is neither there nor promised by `deps.json` is the framework's. */
  framework: Pattern,
  /** Those of the base framework that packages ship too. */
  coreAssemblies: z.array(z.string()).transform((names): ReadonlySet<string> => new Set(names)),
  /** The methods of common interfaces, inherited ones too. Any other may have any. */
  interfaces: z.record(z.string(), z.array(z.string())).transform((record) => new Map(Object.entries(record))),
  /** Attributes for which the framework runs nothing. */
  inert: Pattern,
  /** Attributes for which another program loads an assembly and runs parts of it. */
  runners: Pattern,
  /** Types of the frameworks that find classes by convention. */
  hosts: Pattern,
  /** The names of such classes. */
  conventions: Pattern,
  /** Methods that serialisers and binders find by name. */
  calledByName: Pattern,
  /** Types whose generic methods make or serialise their type arguments, which reflection may supply. */
  reflective: Pattern,
  /** The first that fits counts. A method that none fits calls only virtual methods and delegates. */
  effects: z.array(Effect),
});

export const DOTNET_FACT_PACK = pack;
export const DOTNET = DotnetFacts.parse(pack);

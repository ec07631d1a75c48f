/** The checks that make a gate, and what each gives when it fails, as data. Its digest is part of every native trace. */
import { z } from "zod";
import pack from "./gates.json";

const Pattern = z.string().transform((source) => new RegExp(source));

export const SourceKind = z.enum(["auth-gate", "config-disabled", "privilege-gate"]);
export type SourceKind = z.infer<typeof SourceKind>;

/** All but `zero` and `hash` are an `int`. */
const Failure = z.enum(["zero", "nonzero", "positive", "minus-one", "hash"]);
export type Failure = z.infer<typeof Failure>;

const Check = z.strictObject({
  kind: SourceKind,
  functions: z.array(z.string()),
  /** What may define them, besides the system's libraries. */
  library: Pattern.optional(),
  gives: Failure.optional(),
  /** Each is an `int`, at an offset from a pointer that is passed. */
  writes: z.array(z.strictObject({ argument: z.int(), offset: z.int().default(0), value: Failure })).default([]),
  /** The string that says what is read. A file or a variable counts only if its name is a constant. */
  subject: z
    .strictObject({ argument: z.int(), is: z.enum(["file", "key", "variable"]), isWide: z.boolean().optional() })
    .optional(),
  /** It is a check only with this argument. */
  when: z
    .union([
      z.strictObject({ argument: z.int(), text: Pattern }),
      z.strictObject({ argument: z.int(), mask: z.int().default(-1), equals: z.int() }),
    ])
    .optional(),
});
export type Check = z.infer<typeof Check>;

/** What a function does that may stand between a check and its branch. */
const Helper = z.enum([
  "compare",
  "compare-any-case",
  "compare-some",
  "copy",
  "length",
  "parse",
  "exit-unless-zero",
  "system-call",
]);
export type Helper = z.infer<typeof Helper>;

const GateFacts = z.strictObject({
  schema: z.literal("assay.facts.gates/v1"),
  sources: z
    .array(Check)
    .transform((checks) => new Map(checks.flatMap((check) => check.functions.map((name) => [name, check] as const)))),
  settingsFile: Pattern,
  /** What is nearly always set, or is a program's ordinary input. */
  ordinaryVariable: Pattern,
  /** The system's functions whose first argument is `NAME` or `NAME=VALUE`. */
  setsEnvironment: Pattern,
  /** Those that write nothing but text, and the variables whose own addresses they are given. */
  sparesNumbers: Pattern,
  /** Those that write a count of bytes: the ranks of the address and of the count's factors. */
  fills: z.record(z.string(), z.array(z.int()).min(2)).transform((fills) => new Map(Object.entries(fills))),
  /** Linux's, by architecture and then by number. */
  systemCalls: z.record(z.string(), z.record(z.string(), z.string())),
  helpers: z.record(z.string(), Helper).transform((helpers) => new Map(Object.entries(helpers))),
  /** The system's functions that may return a second time, as `setjmp` does. */
  returnsTwice: Pattern,
  /** The system's functions that may call a pointer, which they do without a CFI check. */
  takesCallbacks: Pattern,
});

export const GATE_FACTS = GateFacts.parse(pack);
export const GATE_FACT_PACK: unknown = pack;

/**
 * `sample.manifest.json` and `corpus.json`. Other people write these, so only what scoring needs is required and
 * unknown fields are ignored. A label that contradicts itself is refused.
 */
import { z } from "zod";
import { Digest } from "../evidence/digest.ts";
import { Expected, isGate, UnreachableReason } from "./labels.ts";

export const MANIFEST_FILE = "sample.manifest.json";
export const INDEX_FILE = "corpus.json";

export const CORPUS_SCHEMA = "assay.corpus/v1";

export const Identifier = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, "use up to 64 letters, digits, dots, dashes and underscores");

const Name = z.string().trim().min(1);

const Hexadecimal = z
  .string({ error: 'expected a string such as "0x401234"' })
  .trim()
  .regex(/^0x[0-9a-f]{1,16}$/i, 'expected hexadecimal with its prefix, such as "0x401234"');

/** A run of the sample, and whether the sink fires in it. */
const RecordedInput = z.object({
  args: z.array(z.string()),
  env: z.record(z.string(), z.string()).optional(),
  /** The effective user that the program sees. */
  euid: z.int().nonnegative().optional(),
  /** Run the sample's twin in its place. */
  twin: z.literal(true).optional(),
  fires: z.boolean(),
  /** The signal that ends the run. */
  signal: z.string().optional(),
});
export type RecordedInput = z.infer<typeof RecordedInput>;

const Sink = z
  .object({
    sinkId: Name,
    signature: Name,
    /** The file name of the library that holds the sink, when the program itself does not. In source, its file or package. */
    object: Name.optional(),
    /** Asks by this line of the file `object`, in place of the name. */
    sourceLine: z.int().positive().optional(),
    address: Hexadecimal.nullish(),
    cveId: z.string().nullish(),
    expected: Expected,
    expectedPaths: z.array(z.array(Name).min(1)).nullish(),
    expectedUnreachableReasons: z.array(UnreachableReason).nullish(),
    inputs: z.array(RecordedInput).optional(),
  })
  .superRefine(({ expected, expectedUnreachableReasons, object, sourceLine }, context) => {
    if (sourceLine !== undefined && object === undefined)
      context.addIssue({ code: "custom", path: ["sourceLine"], message: 'name its file in "object"' });
    const reasons = expectedUnreachableReasons ?? [];
    const refuse = (message: string): void =>
      context.addIssue({ code: "custom", path: ["expectedUnreachableReasons"], message });
    if (expected !== "unreachable" && reasons.length > 0)
      refuse(`${expected === "reachable" ? "a" : "an"} ${expected} sink has none`);
    if (expected === "unreachable" && reasons.length === 0) {
      refuse(`say why, since a gated sink can run and a dead one cannot: ${UnreachableReason.options.join(", ")}`);
    }
    if (reasons.some(isGate) && !reasons.every(isGate)) {
      refuse("a gate says that the sink can run, and another reason says that it cannot; keep one kind");
    }
  });
export type Sink = z.infer<typeof Sink>;

const BuildStep = z.object({
  output: Name,
  arguments: z.array(z.string()),
  /** Runs with only these arguments, in place of the compiler. */
  tool: Name.optional(),
  /** Only a later step needs the output. */
  intermediate: z.literal(true).optional(),
});

export const Manifest = z.object({
  $schema: z.string().optional(),
  sampleId: Name,
  name: z.string().optional(),
  /** The corpus's first, by default. */
  cohort: Identifier.optional(),
  format: z.string().optional(),
  arch: z.string().optional(),
  compiler: z.string().optional(),
  compilerFlags: z.array(z.string()).optional(),
  stripped: z.boolean().optional(),
  obfuscation: z.string().optional(),
  pie: z.boolean().optional(),
  cfi: z.boolean().optional(),
  sinks: z.array(Sink).min(1),
  entrypoints: z.array(z.object({ name: Name, address: Hexadecimal.nullish() })).nullish(),
  metadata: z.record(z.string(), z.unknown()).nullish(),

  /** The program to analyse, relative to the manifest. */
  binary: Name.optional(),
  /** In place of `binary`: the folder of source to analyse, in the mode of the cohort. */
  sourceFolder: Name.optional(),
  /** For the JVM and .NET: the folder that holds `binary` and its libraries, analysed in the mode of the cohort. */
  compiledFolder: Name.optional(),
  /** Run in either folder, in order, to check the labels. The last is the program, and is given each input. */
  sourceCommands: z.array(z.array(z.string()).min(1)).optional(),
  /** Where the functions of `expectedPaths` lie, so that a witness without names can be checked. */
  functions: z
    .array(z.object({ name: Name, object: Name.optional(), address: Hexadecimal, size: z.int().positive().optional() }))
    .optional(),
  /** One compiler run for each binary, in order; each also gets `compilerFlags`. */
  build: z.array(BuildStep).optional(),
  /** Flags that build the twin: the same source without what keeps the sink from running. */
  twinFlags: z.array(z.string()).optional(),
  /** By path relative to the manifest. */
  digests: z.record(z.string(), Digest).optional(),
});
export type Manifest = z.infer<typeof Manifest>;

/** A language and an analysis mode, with the policy for its cases. */
export const Cohort = z.object({
  id: Identifier,
  language: Name,
  mode: Name,
  /** Whether an analyzer may suppress here at all. */
  suppression: z.enum(["eligible", "raise-only"]).default("eligible"),
  required: z.boolean().default(true),
  /** `SAMPLE/SINK`: the dead control whose answer goes through the export to OpenVEX. */
  sidecar: Name.optional(),
});
export type Cohort = z.infer<typeof Cohort>;

/** Of a corpus that declares none. */
export const DEFAULT_COHORT = Cohort.parse({ id: "native-program", language: "native", mode: "program" });

export const CorpusIndex = z.object({
  schema: z.string().optional(),
  version: Name.optional(),
  corpusVersion: Name.optional(),
  cohorts: z.array(Cohort).min(1).optional(),
});

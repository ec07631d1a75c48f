/** How programs start programs, as data. Its digest is part of every trace about an image. */
import { z } from "zod";
import pack from "./programs.json";

const Whole = z.string().transform((source) => new RegExp(`^(?:${source})$`, "s"));
const NameSet = z
  .union([z.array(z.string()), z.string().transform((words) => words.split(" "))])
  .transform((names): ReadonlySet<string> => new Set(names));
const byName = <Value extends z.ZodType>(value: Value) =>
  z.record(z.string(), value).transform((record) => new Map(Object.entries(record)));

const Starter = z.object({
  does: z.literal("start").default("start"),
  /** What lies in `argument`: a file, a file with its arguments after it, a shell command or a system call's number. */
  takes: z.enum(["file", "list", "command", "number", "other"]),
  argument: z.int().default(0),
  /** Whether a bare name is looked for on `PATH`. */
  searches: z.boolean().default(false),
});
export type Starter = z.infer<typeof Starter>;

const Launcher = z.object({
  /** Its options, without and with a word after them. One that is in neither stops the command from being followed. */
  flags: Whole.optional(),
  valued: Whole.optional(),
  /** How many words come between the options and the command. */
  operands: z.int().default(0),
  /** Whether `NAME=VALUE` may come before the command, and whether words from its input come after it. */
  assigns: z.boolean().default(false),
  appends: z.boolean().default(false),
});
export type Launcher = z.infer<typeof Launcher>;

const ProgramFacts = z.strictObject({
  schema: z.literal("assay.facts.programs/v1"),
  /** The C library's functions that start a program. */
  starters: byName(Starter),
  /** The shells whose scripts are followed, and their built-in commands that run and assign nothing. */
  shells: NameSet,
  builtins: NameSet,
  /** Programs that act as the name under which they are started, and those names under which they start nothing. */
  multiCall: NameSet,
  inertApplets: NameSet,
  /** Programs that start the command in their arguments, and no other. */
  launchers: byName(Launcher),
  /** The dynamic loader's names. Run as a command, it is the launcher `ld.so`. */
  loaders: Whole,
  /** Programs and libraries that run code which is not analysed, and which may load any library. */
  interpreters: Whole,
  /** A library package's files that do nothing unless a person, a debugger or that library reads them. */
  documentation: Whole,
});

export const PROGRAM_FACTS = ProgramFacts.parse(pack);
export const PROGRAM_FACT_PACK: unknown = pack;

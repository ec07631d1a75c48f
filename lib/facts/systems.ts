/** What is known of Windows and macOS, as data. Its digest is part of every trace of their programs. */
import { z } from "zod";
import { LoadingFunction, ManagedRuntimes } from "./elf.ts";
import pack from "./systems.json";

const anyOf = (flags: string) =>
  z.array(z.string()).transform((sources) => new RegExp(`^(?:${sources.join("|")})$`, flags));

const SystemFacts = z.strictObject({
  /** The operating system's libraries, by the name that imports them. */
  systemLibraries: anyOf("i"),
  /** Those of compilers, by file name. They are a boundary too, but the operating system does not call them. */
  runtimeLibraries: anyOf("i"),
  /** The exports of any object that the system may call, and whether it may call all those of a program. */
  systemImports: anyOf(""),
  callsPrograms: z.boolean(),
  neverReturn: z.array(z.string()).transform((names): ReadonlySet<string> => new Set(names)),
  neverReturnPattern: z.string().transform((source) => new RegExp(source)),
  dynamicLoading: z.record(z.string(), LoadingFunction),
  managedRuntimes: ManagedRuntimes,
  /** What could change the libraries that are loaded, in the words of an assumption. */
  overrides: z.string(),
});
export type SystemFacts = z.infer<typeof SystemFacts>;

const Systems = z.strictObject({ schema: z.literal("assay.facts.systems/v1"), pe: SystemFacts, macho: SystemFacts });

/** Checked on demand, so that no other format pays for it. */
export function systemFacts(format: "pe" | "macho"): SystemFacts {
  return Systems.parse(pack)[format];
}

export const SYSTEMS_FACT_PACK: unknown = pack;

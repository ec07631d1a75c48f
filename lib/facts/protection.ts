/** How programs come by memory that they can both write and run, as data. Its digest is part of every native trace. */
import { z } from "zod";
import pack from "./protection.json";

const byName = <Value extends z.ZodType>(value: Value) =>
  z.record(z.string(), value).transform((record) => new Map(Object.entries(record)));

const Protector = z.object({
  does: z.literal("protect").default("protect"),
  /**
   * It changes the protection of memory, maps new memory, writes to code whatever its protection, serves to run bytes
   * as a program, or makes the system call whose number comes first.
   */
  means: z.enum(["change", "map", "write", "run", "number"]),
  /** Which argument holds the protection, and in what kind of `flags`. */
  argument: z.int().default(0),
  flags: z.string().default("posix"),
});
export type Protector = z.infer<typeof Protector>;

const ProtectionFacts = z.strictObject({
  schema: z.literal("assay.facts.protection/v1"),
  /** The bits that ask for executable memory. */
  flags: byName(z.int()),
  functions: byName(Protector),
  /** By format and architecture, then by number. */
  systemCalls: byName(byName(z.string())),
  /** Tables of pointers that Microsoft's C runtime opens for writing and closes again. */
  runtimeSections: z.array(z.string()),
  /** How messages begin in those parts of glibc and mingw that protect stacks and heaps, and apply relocations. */
  runtimeTexts: z.array(z.string()),
});

export const PROTECTION_FACTS = ProtectionFacts.parse(pack);
export const PROTECTION_FACT_PACK: unknown = pack;

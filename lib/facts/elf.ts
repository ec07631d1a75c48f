/** What is known of Linux's loader and C library, as data. Its digest is part of every native trace. */
import { z } from "zod";
import pack from "./elf.json";

const Names = z.array(z.string());
const Pattern = z.string().transform((source) => new RegExp(source));
const NameSet = Names.transform((names): ReadonlySet<string> => new Set(names));

const ElfFacts = z.strictObject({
  schema: z.literal("assay.facts.elf/v1"),
  /** The loaders whose rules are modelled, and the names that they look up without a relocation. */
  loaders: NameSet,
  loaderLookups: Names,
  libraryFolders: Names,
  /** Subfolders that the loader prefers on some processors. The legacy ones nest, in this order. */
  processorFolders: Names,
  legacyProcessorFolders: Names,
  /** What `$LIB` and `$PLATFORM` may stand for. */
  tokens: z.record(z.string(), Names),
  /** Folders that programs name for other reasons than plug-ins. */
  generalFolders: Names,
  /** Where the kernel shows the running machine. Nothing is installed there. */
  kernelFolders: Names,
  /** What `--assume system-boundary` leaves out, by file name up to `.so`, and what those libraries may import. */
  systemLibraries: NameSet,
  systemImportPatterns: z.array(Pattern),
  systemImports: NameSet,
  /** Functions that the toolchain adds to an object without debug information. None holds the object's own code. */
  toolchainFunctions: NameSet,
  neverReturn: NameSet,
  neverReturnPattern: Pattern,
  /** With `newScope`, what is opened binds afresh, even if it is loaded already. */
  dynamicLoading: z.record(
    z.string(),
    z.object({ does: z.enum(["open", "lookup"]), nameArgument: z.int(), newScope: z.boolean().default(false) }),
  ),
  /** An object that imports one of these and computes symbol names can call anything. */
  foreignCalls: NameSet,
  /** What glibc loads without `dlopen`, once live code refers to the `trigger` string. */
  glibcModules: z.array(
    z.object({
      kind: z.string(),
      loadedBy: Names,
      trigger: z.string(),
      folder: z.string().optional(),
      files: Pattern,
      lookups: Pattern,
    }),
  ),
  /** Runtimes that find code through tables of their own. `marker` is hexadecimal, for files without sections. */
  managedRuntimes: z.array(z.object({ name: z.string(), sections: Names, marker: z.string().optional() })),
});

export const ELF_FACTS = ElfFacts.parse(pack);
export const ELF_FACT_PACK: unknown = pack;
export type GlibcModule = (typeof ELF_FACTS.glibcModules)[number];
export type LoadingFunction = (typeof ELF_FACTS.dynamicLoading)[string];

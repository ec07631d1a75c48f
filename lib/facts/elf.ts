/** What is known of Linux's loader and C library, as data. Its digest is part of every native trace. */
import { z } from "zod";
import pack from "./elf.json";

const Names = z.array(z.string());
const Pattern = z.string().transform((source) => new RegExp(source));

export const LoadingFunction = z.object({
  does: z.enum(["open", "lookup"]),
  /** Minus one if no argument is the name as a C string. */
  nameArgument: z.int(),
  /** The name is UTF-16. */
  isWide: z.boolean().default(false),
  /** What is opened binds afresh, even if it is loaded already. */
  newScope: z.boolean().default(false),
});
export type LoadingFunction = z.infer<typeof LoadingFunction>;

/** Runtimes that find code through tables of their own. `marker` is hexadecimal, for where sections do not tell. */
export const ManagedRuntimes = z.array(z.object({ name: z.string(), sections: Names, marker: z.string().optional() }));
export type ManagedRuntimes = z.infer<typeof ManagedRuntimes>;

const NameSet = Names.transform((names): ReadonlySet<string> => new Set(names));

/** Where the loaders of one architecture look. */
const Platform = z.strictObject({
  libraryFolders: Names,
  /** Subfolders that the loader prefers on some processors. The legacy ones nest, in this order. */
  processorFolders: Names,
  legacyProcessorFolders: Names,
  /** What `$LIB` and `$PLATFORM` may stand for. */
  tokens: z.record(z.string(), Names),
  /** What marks its entries in `ld.so.cache`. */
  cacheFlags: z.array(z.int()),
  /** Its name in `ld-musl-NAME.so.1`, and in Alpine's `libc.musl-NAME.so.1`. */
  musl: z.strictObject({ loader: z.string(), library: z.string() }),
});
export type Platform = z.infer<typeof Platform>;

const ElfFacts = z.strictObject({
  schema: z.literal("assay.facts.elf/v1"),
  /** The loaders whose rules are modelled, and the names that they look up without a relocation. */
  loaders: NameSet,
  loaderLookups: Names,
  platforms: z.strictObject({ "x86-64": Platform, x86: Platform, arm64: Platform, riscv64: Platform }),
  /** Folders that programs name for other reasons than plug-ins. */
  generalFolders: Names,
  /** Stores of private keys. OpenSSL's folder links to them, few users may list them, and they hold no code. */
  keyFolders: Names,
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
  dynamicLoading: z.record(z.string(), LoadingFunction),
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
  managedRuntimes: ManagedRuntimes,
});

export const ELF_FACTS = ElfFacts.parse(pack);
export const ELF_FACT_PACK: unknown = pack;
export type GlibcModule = (typeof ELF_FACTS.glibcModules)[number];

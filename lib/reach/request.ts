/** What `assay reach` is asked. */

/** What a user may declare with `--assume`. */
export const DECLARABLE = ["system-boundary", "no-inlined-copies", "local-imports", "no-other-programs"] as const;
export type Declared = (typeof DECLARABLE)[number];

export const isForSource = (assumption: Declared): boolean => assumption === "local-imports";

export interface ReachRequest {
  /** An absolute path on this machine. */
  target: string;
  sinks: readonly string[];
  /** Also answer for every function. */
  all: boolean;
  /** Where libraries are looked up. Null looks only in `libraryPath` and relative to `$ORIGIN`. */
  root: string | null;
  /** Folders on this machine, searched as `LD_LIBRARY_PATH` would be. */
  libraryPath: readonly string[];
  /** Entry points to use in place of the target's own. */
  entries: readonly string[];
  assume: readonly Declared[];
  /** The program's own checks, each as `[KIND[,zero]=]FUNCTION`. */
  gates?: readonly string[];
}

export const MODES = ["semantic", "imports"] as const;

/** The variables that say where a source target's dependencies are installed. */
export const INSTALL_VARIABLES = ["GOMODCACHE", "GOPATH", "HOME", "VIRTUAL_ENV"] as const;

/** For a folder of source. Its entries are paths relative to it, and its library path holds installed dependencies. */
export interface SourceRequest extends Pick<ReachRequest, "target" | "sinks" | "all" | "libraryPath" | "entries"> {
  mode: (typeof MODES)[number];
  assume?: readonly Declared[];
  /** Go's build tags. */
  tags: readonly string[];
  environment: Partial<Record<(typeof INSTALL_VARIABLES)[number], string>>;
}

/** For the JVM and .NET. Its entries are types or methods, and its library path may also name jars and assemblies. */
export interface BytecodeRequest extends Omit<ReachRequest, "assume" | "gates"> {
  mode: SourceRequest["mode"];
}

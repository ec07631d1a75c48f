/** What `assay reach` is asked. */

/** What a user may declare with `--assume`. */
export const DECLARABLE = ["system-boundary", "no-inlined-copies"] as const;
export type Declared = (typeof DECLARABLE)[number];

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
}

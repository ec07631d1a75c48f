/** What a language gives to source reachability. A new language implements this, and nothing else changes. */
import type { Assumption, Reason } from "../trace/vocabulary.ts";
import type { CallGraph } from "./calls/graph.ts";
import type { Module, Routine } from "./ir.ts";
import type { SourceTree } from "./tree.ts";

/** `imports` asks whether a module is ever loaded, and `semantic` whether a function can run. */
export type Mode = "semantic" | "imports";

export interface Workspace {
  tree: SourceTree;
  /** The target: a real, absolute folder. */
  root: string;
  mode: Mode;
  /** The real paths of those `--entry` that this language claims. With any, manifests name no entry. */
  entries: readonly string[];
  /** Further real folders that hold dependencies, as a `PYTHONPATH` or a Go module cache does. */
  libraryPath: readonly string[];
  /** Go's build tags, an operating system and an architecture among them. */
  tags: readonly string[];
  /** What the user has declared with `--assume`. */
  assume: readonly string[];
  /** Those variables that say where dependencies are installed, as far as they are set. */
  environment: Readonly<Partial<Record<string, string>>>;
}

export interface EntryPoint {
  /** Why it runs: `program`, `script`, `export` for a library's public surface, or `declared`. */
  kind: string;
  routine: Routine;
}

/** The code that a `PACKAGE:EXPORT` stands for, in every installed copy of the package. */
export interface Exported {
  /** Every file of the package. Undefined when they are not known, so that `doubt` always stands. */
  files?: readonly string[];
  /** Empty when it has no such export. */
  routines: readonly Routine[];
  /** Set when the export may also be something that is not among them. Only "never loaded" is then a proof. */
  doubt?: Reason;
  /** What else it exports, for suggestions. */
  names: readonly string[];
}

/** An installed package, as advisories name it. */
export interface Dependency {
  ecosystem: "npm" | "PyPI" | "Go";
  name: string;
  /** Empty when it is not known. */
  version: string;
  /** The name that `exported` knows it by. */
  sink: string;
  /** Whether it brings commands, which the target may start without loading it. */
  hasPrograms: boolean;
}

export interface Project {
  /** Empty when nothing says where the program starts. */
  entries: readonly EntryPoint[];
  /** The real path of every source file, of the target and of its installed dependencies, sorted. */
  files(): readonly string[];
  /** Whether a file is of this language. */
  owns(path: string): boolean;
  /** Parses a file, once, or with `isGlance` need not keep it. It never throws: what cannot be read has a `fault`. */
  module(path: string, isGlance?: boolean): Module;
  /**
   * Roots the entries and solves the graph. A module's `top` is live when it may be loaded. In `imports` mode only
   * those are asked for, so they must include whatever any function of a loaded module could load.
   */
  solve(graph: CallGraph): void;
  /** Undefined when no such package is installed. With no name it only lists the files. */
  exported(packageName: string, name: string | undefined, version?: string): Exported | undefined;
  /** The packages that the target holds or requires. One may be listed several times. */
  dependencies(): Dependency[];
  /** What every proof relies on. Asked after `solve`. */
  assumptions(): Assumption[];
}

export interface FrontEnd {
  /** As reports name it: `javascript`, `python` or `go`. */
  language: string;
  /** Its fact pack, whose digest is in every trace. */
  facts: unknown;
  /** Whether a file or folder that was named with `--entry` is this language's. */
  claims(tree: SourceTree, path: string): boolean;
  /** Undefined when the target holds nothing of this language. That must be quick, since every language is asked. */
  open(workspace: Workspace): Promise<Project | undefined>;
}

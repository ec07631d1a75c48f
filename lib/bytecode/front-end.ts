/** What a managed platform gives to reachability. A new one implements this, and nothing else changes. */
import type { Digest } from "../evidence/digest.ts";
import type { FileKind } from "../file-view.ts";
import type { Assumption, Reason } from "../trace/vocabulary.ts";
import type { MethodGraph } from "./graph.ts";

/** Paths are real and absolute. What is read through it becomes part of the input's digest. */
export interface Disk {
  /** Resolves a relative path from a folder. */
  from(folder: string, path: string): Found | undefined;
  /** Resolves an absolute path that the target names, in its root. */
  inside(path: string): Found | undefined;
  read(path: string): Uint8Array;
  list(folder: string): string[];
  /** Of a file that was read. */
  digestOf(path: string): Digest;
}

export interface Found {
  path: string;
  kind: FileKind;
}

export interface Workspace {
  disk: Disk;
  target: Found;
  /** `imports` asks whether a method's type or assembly is ever loaded, and `semantic` whether the method can run. */
  mode: "semantic" | "imports";
  /** In place of the target's own entry points: types or methods, written like sinks. */
  entries: readonly string[];
  /** Further folders, archives and assemblies. */
  libraryPath: readonly Found[];
}

/** As advisories name it. A Maven name is `group:artifact`. */
export interface Package {
  ecosystem: "Maven" | "NuGet";
  name: string;
  /** Empty when it is not known. */
  version: string;
}

/** A jar, a folder of classes or an assembly. As a node, it is reached when any of its code is loaded. */
export interface Container {
  kind: "container";
  /** Traces use this, so it holds no path of this machine. A nested one is `app.jar!/BOOT-INF/lib/inner.jar`. */
  name: string;
  /** The file or folder that holds it. Undefined for the platform and for what is missing. */
  path: string | undefined;
  /** Those whose code it holds: several, if it was shaded. */
  packages: readonly Package[];
}

/** As a node, it is reached when it may be loaded. */
export interface Type {
  kind: "type";
  /** With its package or namespace, in dots. `$` or `+` comes before a nested type's name. */
  name: string;
  container: Container;
}

export interface Method {
  kind: "method";
  type: Type;
  /** As the file has it, such as `<init>` or `.ctor`. */
  name: string;
  /** As the platform's main language spells them: `int`, `java.lang.String[]`. */
  readonly parameters: readonly string[];
  /** Its token in an assembly, and otherwise 0. */
  address: number;
  readonly source?: { file: string; line: number } | undefined;
  /** Whether any of its code comes from that line of `source`. */
  holdsLine?(line: number): boolean;
}

export interface EntryPoint {
  /** Why it runs: `program`, `export` for a library's public surface, `framework` or `declared`. */
  kind: string;
  method: Method;
}

export interface Program {
  /** The target's own first. */
  containers: readonly Container[];
  /** Roots the entries, solves the graph and gives the entries. Throws if one that was asked for is not there. */
  solve(graph: MethodGraph): EntryPoint[];
  /** Every type of the containers, shadowed copies too. It must be quick, so it need read only their names. */
  types(): Iterable<Type>;
  /** Those that have code, or why the type cannot be read. */
  methodsOf(type: Type): readonly Method[] | Reason;
  /**
   * What `Type.name` may mean besides the type's own methods of that name: an inherited method, the implementations
   * of an abstract one, a property's accessors.
   */
  meanings(type: Type, name: string): readonly Method[];
  /** The methods that live code calls in the platform, or in what is missing. Each is a node. Asked after `solve`. */
  outside(): Iterable<Method>;
  /** What every proof relies on. Asked after `solve`. */
  assumptions(): Assumption[];
}

export interface FrontEnd {
  /** As reports name it. */
  language: string;
  /** Its fact pack, whose digest is in every trace. */
  facts: unknown;
  /** Undefined when the target is not of this platform. That must be quick. Throws if it is, and is damaged. */
  open(workspace: Workspace): Program | undefined;
}

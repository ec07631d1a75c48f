/** The objects that a loader would map for a target, and how it would bind them, whatever the system. */
import type { AssayError } from "../../error.ts";
import type { LoadingFunction, ManagedRuntimes } from "../../facts/elf.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import type { Fill } from "../elf/relocations.ts";
import { type Layout, readLayout } from "../layout/layout.ts";
import type { Linkable } from "../linkable.ts";
import type { Surroundings } from "./elf-process.ts";
import type { Root } from "./root.ts";

export interface Loaded {
  linkable: Linkable;
  layout: Layout;
  /** The target, or a library that only its own search path finds. */
  isPrivate: boolean;
  /** Opened by the running program, and so outside the global scope. */
  isLate: boolean;
  /** One of several builds of a library, among which the processor decides. */
  optional: boolean;
  dependencies: Loaded[];
  /** Why some of what it needs could not be analysed. */
  unavailable: Reason[];
}

export interface Opened<Each extends Loaded = Loaded> {
  objects: Each[];
  unavailable: Reason[];
}

export interface Definition {
  object: Loaded;
  symbol: number;
}

/** What the names of a system's functions mean. */
export interface Conventions {
  dynamicLoading: Record<string, LoadingFunction>;
  neverReturn: ReadonlySet<string>;
  neverReturnPattern: RegExp;
  managedRuntimes: ManagedRuntimes;
  /** What could change the libraries that are loaded, where that is not as on Linux. */
  overrides?: string;
}

export abstract class Process<Each extends Loaded = Loaded> {
  abstract readonly target: Each;
  abstract readonly conventions: Conventions;
  abstract readonly usedWorkingDirectory: boolean;
  /** In load order. Those that are not late form the global scope. */
  readonly objects: Each[] = [];
  /** The system libraries that were left out. */
  readonly boundary = new Set<string>();
  readonly surroundings?: Surroundings;

  constructor(readonly root: Root) {}

  /** What `dlopen` or its kin would load. New objects, with their needs, are added to `objects`. */
  abstract open(name: string, requester: Each): Opened;
  /** Every definition that a reference may bind to. */
  abstract bind(from: Each, symbol: number, fill: Fill): Definition[];
  /** What looking up a name in one object may give. It may lie in another, to which the first forwards it. */
  abstract definitionsIn(object: Each, name: string): Definition[];
  abstract exportsOf(object: Each, wanted?: (name: string) => boolean): Definition[];
  /** The exports that the parts of the system which were left out may call. */
  abstract calledBySystem(object: Each): Definition[];
  abstract isSystemLibrary(name: string): boolean;

  /** What an import is called, and where it is expected. */
  importOf({ linkable: { symbols } }: Each, symbol: number): { name: string; library: string | undefined } {
    return { name: symbols.table.name(symbol), library: symbols.provider(symbol) };
  }

  protected layoutOf(linkable: Linkable): Layout {
    return this.root.once(`layout ${linkable.name} ${linkable.path}`, () => readLayout(linkable));
  }

  protected link(object: Each, { objects, unavailable }: Opened<Each>): void {
    object.dependencies.push(...objects);
    object.unavailable.push(...unavailable);
    this.enlist(objects);
  }

  protected enlist(objects: Each[]): void {
    this.objects.push(...objects.filter((object) => !this.objects.includes(object)));
  }
}

export function missingLibrary(name: string, needer: string): Reason {
  const message = `${name}, which ${needer} needs, was not found; name its folder with --library-path, or its file system with --root`;
  return { code: "missing-library", message };
}

/** The error's own message may hold a path of this machine, so only damage is quoted. */
export function unreadable(error: AssayError, what: string, via: string): Reason {
  if (error.code === "read-denied") {
    return {
      code: "read-denied",
      message: `${what} lies in ${via}, which may not be read; allow it with --allow-read`,
    };
  }
  const cause = error.code.startsWith("file-") ? error.code : error.message;
  return { code: "unreadable-library", message: `${what} could not be read: ${cause}` };
}

/**
 * The loaders of Windows and macOS, where an import names its library as well as its symbol. A library of the system
 * that is not among the files is a boundary. One that is loaded only on first use counts as loaded from the start.
 */
import { dirname } from "node:path";
import { AssayError } from "../../error.ts";
import type { SystemFacts } from "../../facts/systems.ts";
import type { Linkable } from "../linkable.ts";
import type { ListedSymbols } from "../listed-symbols.ts";
import { type Definition, type Loaded, missingLibrary, type Opened, Process, unreadable } from "./process.ts";
import type { Found, Root } from "./root.ts";

export interface TwoLevelObject extends Linkable {
  readonly symbols: ListedSymbols;
  /** The libraries that it names. */
  readonly needs: readonly string[];
  /** Those among them whose exports count as its own. */
  readonly reexports: readonly string[];
}

export interface Linked<Kind extends TwoLevelObject> extends Loaded {
  linkable: Kind;
  loadedBy: Linked<Kind> | undefined;
  /** What each of its needs led to. */
  libraries: Map<string, Linked<Kind>[]>;
}

export interface Places {
  root: Root;
  /** Real folders. */
  libraryPath: readonly string[];
  leavesOutSystem: boolean;
}

export abstract class TwoLevelProcess<Kind extends TwoLevelObject> extends Process<Linked<Kind>> {
  readonly target: Linked<Kind>;
  usedWorkingDirectory = false;
  protected readonly targetFolder: string;
  private readonly byPath = new Map<string, Linked<Kind>>();
  private started = false;

  constructor(
    target: Kind,
    protected readonly places: Places,
    readonly conventions: SystemFacts,
  ) {
    super(places.root);
    this.targetFolder = dirname(target.path);
    this.target = this.adopt(target, undefined);
    this.objects.push(this.target);
    this.loadNeeds(0);
    this.started = true;
  }

  /** Where a library may lie, in the loader's order. */
  protected abstract candidates(name: string, requester: Linked<Kind>): Iterable<Found | undefined>;
  /** Undefined for a file that the loader would pass over. */
  protected abstract parse(name: string, path: string, bytes: Uint8Array): Kind | undefined;
  /** Whether the loader takes an object that it already has for this name. */
  protected abstract answersTo(object: Kind, name: string): boolean;

  /** How messages and the boundary call a library. */
  protected fileName(name: string): string {
    return name.replace(/^.*[\\/]/, "");
  }

  isSystemLibrary(name: string): boolean {
    const { systemLibraries, runtimeLibraries } = this.conventions;
    const fileName = this.fileName(name);
    return this.boundary.has(fileName) || systemLibraries.test(name) || runtimeLibraries.test(fileName);
  }

  open(name: string, requester: Linked<Kind>): Opened {
    const first = this.objects.length;
    const opened = this.find(name, requester);
    this.enlist(opened.objects);
    this.loadNeeds(first);
    return opened;
  }

  bind(from: Linked<Kind>, symbol: number): Definition[] {
    const { name, library } = from.linkable.symbols.entries[symbol]!;
    const scope = library === undefined ? this.objects : (from.libraries.get(library) ?? []);
    return scope.flatMap((object) => this.definitionsIn(object, name));
  }

  definitionsIn(object: Linked<Kind>, name: string): Definition[] {
    return this.follow(object, name).filter((each) => each.object.linkable.symbols.hasAddress(each.symbol));
  }

  exportsOf(object: Linked<Kind>, wanted?: (name: string) => boolean): Definition[] {
    const owners = new Set([object]);
    for (const owner of owners) for (const other of reexported(owner)) owners.add(other);
    return [...owners].flatMap((owner) => {
      const { symbols } = owner.linkable;
      return [...symbols.exports].flatMap((symbol) => {
        if (wanted && !wanted(symbols.name(symbol))) return [];
        return symbols.hasAddress(symbol) ? { object: owner, symbol } : this.definitionsIn(owner, symbols.name(symbol));
      });
    });
  }

  /** The kernel, the loader and the rest of the system call into those of its libraries that were supplied. */
  calledBySystem(object: Linked<Kind>): Definition[] {
    const { runtimeLibraries, systemImports, callsPrograms } = this.conventions;
    const { isProgram, name } = object.linkable;
    const isOpen = isProgram ? callsPrograms : !object.isPrivate && !runtimeLibraries.test(name);
    return this.exportsOf(object, isOpen ? undefined : (symbol) => systemImports.test(symbol));
  }

  /** An ordinal or a forwarded export is called what it leads to. */
  override importOf(from: Linked<Kind>, symbol: number): { name: string; library: string | undefined } {
    const { name, library } = from.linkable.symbols.entries[symbol]!;
    const [last = { object: from, symbol }] = (from.libraries.get(library ?? "") ?? [])
      .flatMap((object) => this.follow(object, name))
      .slice(-1);
    const { symbols } = last.object.linkable;
    const entry = symbols.entries[last.symbol]!;
    return { name: entry.original ?? entry.name, library: symbols.provider(last.symbol) };
  }

  /** The export of that name, and then each that it is forwarded to. */
  private follow(first: Linked<Kind>, wanted: string): { object: Linked<Kind>; symbol: number }[] {
    const found: { object: Linked<Kind>; symbol: number }[] = [];
    const pending = [{ object: first, name: wanted }];
    const seen = new Set<string>();
    for (const { object, name } of pending) {
      const { symbols, path } = object.linkable;
      if (seen.has(`${path}\0${name}`)) continue;
      seen.add(`${path}\0${name}`);
      const own = symbols.exportsNamed(name);
      if (own.length === 0) for (const other of reexported(object)) pending.push({ object: other, name });
      for (const symbol of own) {
        const { library = "", original = name } = symbols.entries[symbol]!;
        found.push({ object, symbol });
        for (const other of object.libraries.get(library) ?? []) pending.push({ object: other, name: original });
      }
    }
    return found;
  }

  private find(name: string, requester: Linked<Kind>): Opened<Linked<Kind>> {
    const known = this.objects.find(({ linkable }) => this.answersTo(linkable, name));
    if (known) return { objects: [known], unavailable: [] };
    const [fileName, needer] = [this.fileName(name), requester.linkable.name];
    const isSystem = this.isSystemLibrary(name);
    try {
      for (const found of isSystem && this.places.leavesOutSystem ? [] : this.candidates(name, requester)) {
        if (found?.kind !== "file") continue;
        const loaded = this.byPath.get(found.path);
        const parsed = loaded ? undefined : this.parse(fileName, found.path, this.root.read(found.path));
        const object = parsed ? this.adopt(parsed, requester, isSystem) : loaded;
        if (object) return { objects: [object], unavailable: [] };
      }
    } catch (error) {
      if (!(error instanceof AssayError)) throw error;
      // A folder that may not be read supplies nothing.
      if (!isSystem || error.code !== "read-denied")
        return { objects: [], unavailable: [unreadable(error, `${fileName}, which ${needer} needs,`, "a folder")] };
    }
    if (isSystem) this.boundary.add(fileName);
    return { objects: [], unavailable: isSystem ? [] : [missingLibrary(fileName, needer)] };
  }

  private adopt(linkable: Kind, loadedBy: Linked<Kind> | undefined, isSystem = false): Linked<Kind> {
    const loaded: Linked<Kind> = {
      linkable,
      layout: this.layoutOf(linkable),
      loadedBy,
      libraries: new Map(),
      isPrivate: !isSystem,
      isLate: this.started,
      optional: false,
      dependencies: [],
      unavailable: [],
    };
    this.byPath.set(linkable.path, loaded);
    return loaded;
  }

  private loadNeeds(first: number): void {
    for (let index = first; index < this.objects.length; index++) {
      const object = this.objects[index]!;
      for (const name of new Set(object.linkable.needs)) {
        const opened = this.find(name, object);
        object.libraries.set(name, opened.objects);
        this.link(object, opened);
      }
    }
  }
}

function reexported<Kind extends TwoLevelObject>({ linkable, libraries }: Linked<Kind>): Linked<Kind>[] {
  return linkable.reexports.flatMap((name) => libraries.get(name) ?? []);
}

/**
 * The objects that the loader would map for a target, breadth-first over their needs, and the order
 * in which it would search them for a symbol. A library that cannot be had is recorded with its cause.
 */
import { basename, dirname } from "node:path";
import { AssayError } from "../../error.ts";
import { ELF_FACTS } from "../../facts/elf.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { DT } from "../elf/dynamic.ts";
import { ElfObject } from "../elf/object.ts";
import { identify } from "../identify.ts";
import { type Layout, readLayout } from "../layout/layout.ts";
import { readPreloads } from "./configuration.ts";
import { muslLoaderOf } from "./musl.ts";
import type { Root } from "./root.ts";
import type { Candidate, LibrarySearch, Requester } from "./search.ts";

export interface Loaded extends Requester {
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

export interface Opened {
  objects: Loaded[];
  unavailable: Reason[];
}

/** What is known of a process that runs in an image, all of whose files are at hand. Files are given by real path. */
export interface Surroundings {
  /** The names in `LD_PRELOAD`. */
  preloads: readonly string[];
  /** What a computed `dlopen` may be for, beyond the plug-ins that the opener's own strings lead to. */
  plugIns(process: Process, opener: Loaded): Iterable<string>;
  /** What a plug-in that calls `dlopen` may open in turn. */
  openedBy(plugIn: ElfObject): Iterable<string>;
  /** Every library of this file name, wherever it lies. */
  librariesCalled(name: string): Iterable<string>;
}

export class Process {
  readonly target: Loaded;
  /** In load order. Those that are not late form the global scope. */
  readonly objects: Loaded[] = [];
  /** The system libraries that were left out. */
  readonly boundary = new Set<string>();
  private readonly byName = new Map<string, Opened>();
  private readonly byPath = new Map<string, Loaded>();
  private started = false;
  private readonly musl: Loaded[] = [];

  constructor(
    target: ElfObject,
    readonly root: Root,
    readonly search: LibrarySearch,
    private readonly leavesOutSystem: boolean,
    readonly surroundings?: Surroundings,
  ) {
    search.musl = muslLoaderOf(target);
    this.target = this.adopt(target, dirname(target.path), undefined, { shared: false, optional: false });
    this.objects.push(this.target);
    const { interpreter } = target.file;
    const loader = interpreter === undefined ? undefined : this.find(interpreter, this.target);
    if (search.musl !== undefined) this.musl.push(...(loader?.objects ?? []));
    // The loader passes over a preloaded library that it cannot find.
    for (const name of interpreter === undefined ? [] : (surroundings?.preloads ?? []))
      this.link(this.target, { objects: this.find(name, this.target).objects, unavailable: [] });
    if (interpreter !== undefined && !this.leavesOutSystem && search.musl === undefined) this.preload();
    this.loadNeeds(0);
    if (loader) this.link(this.target, loader);
    if (loader?.objects.some((object) => !this.isLoader(object))) {
      const message = `${target.name} is started by ${basename(interpreter!)}, whose rules are not modelled`;
      this.target.unavailable.push({ code: "unknown-loader", message });
    }
    this.started = true;
  }

  /** Whether it is a loader whose rules are modelled. */
  isLoader(object: Loaded): boolean {
    return this.musl.includes(object) || ELF_FACTS.loaders.has(object.elf.dynamic.soname ?? object.elf.name);
  }

  /** What `dlopen` would load. New objects, with their needs, are added to `objects`. */
  open(name: string, requester: Loaded): Opened {
    const first = this.objects.length;
    const opened = this.find(name, requester);
    this.enlist(opened.objects);
    this.loadNeeds(first);
    return opened;
  }

  /** Whether a library of this name is loaded, or is a declared boundary. */
  has(name: string): boolean {
    return this.isBoundary(name) || this.byName.get(name)?.unavailable.length === 0;
  }

  /** Reads the files that would be loaded for a name: usually one, or several builds for different processors. */
  read<Result>(
    name: string,
    requester: Requester,
    use: (candidate: Candidate, parse: () => ElfObject | undefined) => Result | undefined,
  ): { results: Result[]; unavailable: Reason[] } {
    const results: Result[] = [];
    const [fileName, needer] = [basename(name), requester.elf.name];
    let via = "the loader's configuration";
    try {
      for (const candidate of this.search.candidates(name, requester)) {
        via = candidate.via;
        const result = use(candidate, () =>
          this.root.once(`object ${fileName} ${candidate.path}`, () => this.parse(fileName, candidate.path)),
        );
        if (result === undefined) continue;
        results.push(result);
        if (!candidate.optional) break;
      }
    } catch (error) {
      if (!(error instanceof AssayError)) throw error;
      return { results, unavailable: [unreadable(error, `${fileName}, which ${needer} needs,`, via)] };
    }
    const message = `${fileName}, which ${needer} needs, was not found; name its folder with --library-path, or its file system with --root`;
    return { results, unavailable: results.length > 0 ? [] : [{ code: "missing-library", message }] };
  }

  /** Undefined for a library of another architecture, which the loader passes over. */
  private parse(name: string, path: string): ElfObject | undefined {
    const bytes = this.root.read(path);
    const identity = identify(bytes);
    if (identity.kind === "supported") return new ElfObject(name, path, bytes);
    if (identity.kind === "unsupported") return undefined;
    throw new AssayError("damaged-file", {
      message: `${name} is ${identity.what}`,
      hint: "Install the library again.",
    });
  }

  private isBoundary(name: string): boolean {
    return this.leavesOutSystem && isSystemLibrary(name);
  }

  private find(name: string, requester: Loaded): Opened {
    if (this.isBoundary(name)) {
      this.boundary.add(basename(name));
      return { objects: [], unavailable: [] };
    }
    const known = this.byName.get(name);
    if (known) return known;
    const { results, unavailable } = this.read(name, requester, (candidate, parse) => {
      const loaded = this.byPath.get(candidate.path);
      const elf = loaded ? undefined : parse();
      return elf ? this.adopt(elf, candidate.folder, requester, candidate) : loaded;
    });
    const opened = { objects: [...new Set(results)], unavailable };
    // A path can mean different files to different requesters, and another's search may succeed.
    if (results.length > 0 && !name.includes("/")) this.byName.set(name, opened);
    return opened;
  }

  private adopt(
    elf: ElfObject,
    folder: string,
    loadedBy: Loaded | undefined,
    { shared, optional }: Pick<Candidate, "shared" | "optional">,
  ): Loaded {
    const loaded: Loaded = {
      elf,
      layout: this.root.once(`layout ${elf.name} ${elf.path}`, () => readLayout(elf)),
      origins: [...new Set([folder, dirname(elf.path)])],
      loadedBy,
      isPrivate: !shared,
      isLate: this.started,
      optional,
      dependencies: [],
      unavailable: [],
    };
    this.byPath.set(elf.path, loaded);
    const { soname } = elf.dynamic;
    if (soname !== undefined && !this.byName.has(soname) && this.search.musl === undefined)
      this.byName.set(soname, { objects: [loaded], unavailable: [] });
    return loaded;
  }

  private preload(): void {
    try {
      for (const name of readPreloads(this.root)) this.link(this.target, this.find(name, this.target));
    } catch (error) {
      if (!(error instanceof AssayError)) throw error;
      this.target.unavailable.push(unreadable(error, "ld.so.preload", "/etc"));
    }
  }

  private loadNeeds(first: number): void {
    for (let index = first; index < this.objects.length; index++) {
      const object = this.objects[index]!;
      const { dynamic, name } = object.elf;
      for (const needed of dynamic.names(DT.NEEDED)) this.link(object, this.find(needed, object));
      // A filter's symbols may come from the library that it names, so it never ends a search.
      for (const tag of [DT.FILTER, DT.AUXILIARY]) {
        for (const filtee of dynamic.names(tag)) {
          object.optional = true;
          const { objects, unavailable } = this.find(filtee, object);
          this.link(object, { objects, unavailable: tag === DT.FILTER ? unavailable : [] });
          this.promote(objects, object);
        }
      }
      for (const auditor of [DT.AUDIT, DT.DEPAUDIT].flatMap((tag) => dynamic.names(tag))) {
        object.unavailable.push({ code: "audit-library", message: `${name} lets ${auditor} redirect any binding` });
      }
    }
  }

  private link(object: Loaded, { objects, unavailable }: Opened): void {
    object.dependencies.push(...objects);
    object.unavailable.push(...unavailable);
    this.enlist(objects);
  }

  private enlist(objects: Loaded[]): void {
    this.objects.push(...objects.filter((object) => !this.objects.includes(object)));
  }

  /** Moves objects that come later in the scope to just after `filter`. */
  private promote(objects: Loaded[], filter: Loaded): void {
    const place = this.objects.indexOf(filter) + 1;
    for (const object of objects) {
      const index = this.objects.indexOf(object);
      if (index > place) this.objects.splice(place, 0, ...this.objects.splice(index, 1));
    }
  }
}

export function isSystemLibrary(name: string): boolean {
  return ELF_FACTS.systemLibraries.has(basename(name).replace(/\.so(\.\d+)*$/, ""));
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

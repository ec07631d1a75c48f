/**
 * The objects that Linux's loader would map for a target, breadth-first over their needs, and the order
 * in which it would search them for a symbol. A library that cannot be had is recorded with its cause.
 */
import { basename, dirname } from "node:path";
import { AssayError } from "../../error.ts";
import { ELF_FACTS } from "../../facts/elf.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { DT } from "../elf/dynamic.ts";
import { SymbolName } from "../elf/exports.ts";
import { isForeign } from "../elf/file.ts";
import { ElfObject } from "../elf/object.ts";
import type { Fill } from "../elf/relocations.ts";
import { identify, notALibrary } from "../identify.ts";
import { bind } from "./binding.ts";
import { readPreloads } from "./configuration.ts";
import { muslLoaderOf } from "./musl.ts";
import { type Definition, type Loaded, missingLibrary, type Opened, Process, unreadable } from "./process.ts";
import type { Root } from "./root.ts";
import type { Candidate, LibrarySearch, Requester } from "./search.ts";

export interface ElfLoaded extends Loaded, Requester {
  dependencies: ElfLoaded[];
}

export function isElf(loaded: Loaded): loaded is ElfLoaded {
  return loaded.linkable.file.format === "elf";
}

/** What is known of a process that runs in an image, all of whose files are at hand. Files are given by real path. */
export interface Surroundings {
  /** The names in `LD_PRELOAD`. */
  preloads: readonly string[];
  /** What a computed `dlopen` may be for, beyond the plug-ins that the opener's own strings lead to. */
  plugIns(process: ElfProcess, opener: ElfLoaded): Iterable<string>;
  /** What a plug-in that calls `dlopen` may open in turn. */
  openedBy(plugIn: ElfObject): Iterable<string>;
  /** Every library of this file name, wherever it lies. */
  librariesCalled(name: string): Iterable<string>;
}

export class ElfProcess extends Process<ElfLoaded> {
  readonly target: ElfLoaded;
  readonly conventions = ELF_FACTS;
  private readonly byName = new Map<string, Opened<ElfLoaded>>();
  private readonly byPath = new Map<string, ElfLoaded>();
  private started = false;
  private readonly musl: ElfLoaded[] = [];

  constructor(
    target: ElfObject,
    root: Root,
    readonly search: LibrarySearch,
    private readonly leavesOutSystem: boolean,
    override readonly surroundings?: Surroundings,
  ) {
    super(root);
    search.architecture = target.file.architecture;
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

  get usedWorkingDirectory(): boolean {
    return this.search.usedWorkingDirectory;
  }

  bind(from: ElfLoaded, symbol: number, fill: Fill): Definition[] {
    return bind(this, from, symbol, fill);
  }

  definitionsIn(object: ElfLoaded, name: string): Definition[] {
    return object.elf.symbols.definitions(SymbolName.of(name)).map((symbol) => ({ object, symbol }));
  }

  exportsOf(object: ElfLoaded, wanted?: (name: string) => boolean): Definition[] {
    const { symbols } = object.elf;
    const chosen = wanted
      ? symbols.exports().filter((_, rank) => wanted(symbols.exportedNames()[rank]!))
      : symbols.exports();
    return chosen.map((symbol) => ({ object, symbol }));
  }

  /** A program exports only what some library asked the linker for. A library may interpose by a standard name. */
  calledBySystem(object: ElfLoaded): Definition[] {
    if (this.boundary.size === 0) return [];
    const { systemImports, systemImportPatterns } = ELF_FACTS;
    const isStandard = (name: string): boolean =>
      systemImports.has(name) || systemImportPatterns.some((pattern) => pattern.test(name));
    return this.exportsOf(object, object.elf.isProgram ? undefined : isStandard);
  }

  isSystemLibrary(name: string): boolean {
    return ELF_FACTS.systemLibraries.has(basename(name).replace(/\.so(\.\d+)*$/, ""));
  }

  /** Whether it is a loader whose rules are modelled. */
  isLoader(object: ElfLoaded): boolean {
    return this.musl.includes(object) || ELF_FACTS.loaders.has(object.elf.dynamic.soname ?? object.elf.name);
  }

  open(name: string, requester: ElfLoaded): Opened<ElfLoaded> {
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
        const result = use(candidate, () => {
          const key = `object ${this.search.architecture} ${fileName} ${candidate.path}`;
          return this.root.once(key, () => this.parse(fileName, candidate.path));
        });
        if (result === undefined) continue;
        results.push(result);
        if (!candidate.optional) break;
      }
    } catch (error) {
      if (!(error instanceof AssayError)) throw error;
      return { results, unavailable: [unreadable(error, `${fileName}, which ${needer} needs,`, via)] };
    }
    return { results, unavailable: results.length > 0 ? [] : [missingLibrary(fileName, needer)] };
  }

  /** Undefined for a library of another architecture, which the loader passes over. */
  private parse(name: string, path: string): ElfObject | undefined {
    const bytes = this.root.read(path);
    const identity = identify(bytes);
    if (identity.kind === "supported" && isForeign(bytes, this.search.architecture)) return undefined;
    if (identity.kind === "supported") return new ElfObject(name, path, bytes);
    if (identity.kind !== "not-a-program") return undefined;
    throw notALibrary(name, identity);
  }

  private isBoundary(name: string): boolean {
    return this.leavesOutSystem && this.isSystemLibrary(name);
  }

  private find(name: string, requester: ElfLoaded): Opened<ElfLoaded> {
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
    loadedBy: ElfLoaded | undefined,
    { shared, optional }: Pick<Candidate, "shared" | "optional">,
  ): ElfLoaded {
    const loaded: ElfLoaded = {
      elf,
      linkable: elf,
      layout: this.layoutOf(elf),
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

  /** Moves objects that come later in the scope to just after `filter`. */
  private promote(objects: ElfLoaded[], filter: ElfLoaded): void {
    const place = this.objects.indexOf(filter) + 1;
    for (const object of objects) {
      const index = this.objects.indexOf(object);
      if (index > place) this.objects.splice(place, 0, ...this.objects.splice(index, 1));
    }
  }
}

/**
 * Where glibc's loader would look for a library, in its order: RPATH (of the requester and of those
 * that loaded it, unless it has a RUNPATH), the library path, RUNPATH, the cache, the default folders.
 * A path relative to the working directory is taken from the target's folder.
 */
import { dirname, posix } from "node:path";
import { ELF_FACTS, type Platform } from "../../facts/elf.ts";
import type { Architecture } from "../binary.ts";
import { DT } from "../elf/dynamic.ts";
import type { ElfObject } from "../elf/object.ts";
import { readCache, readConfiguredFolders } from "./configuration.ts";
import { isPartOfMusl, readMuslFolders } from "./musl.ts";
import type { Found, Root } from "./root.ts";

/** An object that asks for libraries. */
export interface Requester {
  elf: ElfObject;
  /** The real folders that `$ORIGIN` may mean: where it was found, and where it lies if that was a link. */
  origins: string[];
  loadedBy: Requester | undefined;
}

/** A file that may be the library. */
export interface Candidate {
  path: string;
  folder: string;
  /** Where the search pointed, in words that name no path of this machine. */
  via: string;
  /** A build for some processors only, so the search goes on for the others. */
  optional: boolean;
  /** Whether it lies in a folder that every program searches. */
  shared: boolean;
}

const ORIGIN = /^\$(ORIGIN\b|\{ORIGIN\})/;

export class LibrarySearch {
  usedWorkingDirectory = false;
  /** The path of musl's loader, where its rules apply instead. */
  musl: string | undefined;
  /** That of the target. */
  architecture: Architecture = "x86-64";
  private system: { cache: Map<string, string[]>; folders: string[] } | undefined;
  private readonly variants = new Map<string, string[]>();

  constructor(
    private readonly root: Root,
    private readonly targetFolder: string,
    private readonly libraryPath: readonly string[],
  ) {}

  private get platform(): Platform {
    return ELF_FACTS.platforms[this.architecture];
  }

  *candidates(name: string, requester: Requester): Generator<Candidate> {
    if (this.musl !== undefined && isPartOfMusl(name)) {
      yield* this.candidates(this.musl, requester);
      return;
    }
    if (name.includes("/")) {
      const { dir, base } = posix.parse(name);
      for (const folder of this.expand(dir || "/", requester)) yield* this.inFolder(folder, base, dir, false);
      return;
    }
    for (const [folder, via] of this.privateFolders(requester)) yield* this.withVariants(folder, name, via);
    if (requester.elf.dynamic.skipsDefaultFolders && this.musl === undefined) return;
    for (const path of this.systemSearch().cache.get(name) ?? []) {
      const { dir, base } = posix.parse(path);
      const optional = dir
        .split("/")
        .some((part) => part === "glibc-hwcaps" || this.platform.legacyProcessorFolders.includes(part));
      for (const folder of folders(this.root.inside(dir))) yield* this.inFolder(folder, base, dir, optional);
    }
    for (const path of this.systemSearch().folders) {
      for (const folder of folders(this.root.inside(path))) yield* this.withVariants(folder, name, path);
    }
  }

  /** The real folders that every program searches. */
  sharedFolders(): string[] {
    return [...new Set(this.systemSearch().folders.flatMap((path) => folders(this.root.inside(path))))];
  }

  /** The names that the cache knows. */
  cachedNames(): string[] {
    return [...this.systemSearch().cache.keys()];
  }

  /** The real folders searched for this requester alone, each with how it was named. */
  *privateFolders(requester: Requester): Generator<[folder: string, via: string]> {
    if (this.musl !== undefined) {
      yield* this.muslFolders(requester);
      return;
    }
    const runpath = requester.elf.dynamic.names(DT.RUNPATH);
    for (let object: Requester | undefined = requester; object && runpath.length === 0; object = object.loadedBy) {
      if (object.elf.dynamic.value(DT.RUNPATH) === undefined)
        yield* this.pathList(object.elf.dynamic.names(DT.RPATH), object);
    }
    for (const folder of this.libraryPath) yield [folder, "the library path"];
    yield* this.pathList(runpath, requester);
  }

  /** The real folders that a path in an object can mean. */
  expand(path: string, requester: Requester): string[] {
    let paths = [path];
    for (const [token, values] of Object.entries(this.platform.tokens)) {
      const pattern = new RegExp(`\\$(${token}\\b|\\{${token}\\})`, "g");
      paths = paths.flatMap((each) =>
        each.search(pattern) < 0 ? each : values.map((value) => each.replace(pattern, value)),
      );
    }
    return paths.flatMap((each) => {
      if (ORIGIN.test(each))
        return requester.origins.flatMap((origin) => folders(this.root.from(origin, each.replace(ORIGIN, ""))));
      if (each.startsWith("/")) return folders(this.root.inside(each));
      this.usedWorkingDirectory = true;
      return folders(this.root.from(this.targetFolder, each));
    });
  }

  /** The library path comes first, and a RUNPATH is inherited just as an RPATH is. */
  private *muslFolders(requester: Requester): Generator<[string, string]> {
    for (const folder of this.libraryPath) yield [folder, "the library path"];
    for (let object: Requester | undefined = requester; object; object = object.loadedBy) {
      const { dynamic } = object.elf;
      yield* this.pathList(dynamic.names(dynamic.value(DT.RUNPATH) === undefined ? DT.RPATH : DT.RUNPATH), object);
    }
  }

  private *pathList(lists: string[], owner: Requester): Generator<[string, string]> {
    for (const path of lists.flatMap((list) => (list ? list.split(":") : []))) {
      for (const folder of this.expand(path, owner)) yield [folder, path];
    }
  }

  private *withVariants(folder: string, name: string, via: string): Generator<Candidate> {
    const variants = this.musl === undefined ? this.variantFolders(folder) : [];
    for (const variant of variants) yield* this.inFolder(variant, name, via, true);
    yield* this.inFolder(folder, name, via, false);
  }

  private *inFolder(folder: string, name: string, via: string, optional: boolean): Generator<Candidate> {
    const found = this.root.from(folder, name);
    if (found?.kind !== "file") return;
    const shared = this.sharedFolders().some((each) => each === folder || each === dirname(found.path));
    yield { path: found.path, folder, via, optional, shared };
  }

  private variantFolders(folder: string): string[] {
    let variants = this.variants.get(folder);
    if (!variants) {
      const nested = [folder];
      for (const name of this.platform.legacyProcessorFolders)
        nested.push(...nested.flatMap((each) => folders(this.root.from(each, name))));
      variants = [
        ...this.platform.processorFolders.flatMap((name) => folders(this.root.from(folder, name))),
        ...nested.slice(1),
      ];
      this.variants.set(folder, variants);
    }
    return variants;
  }

  /** Without a cache, the root is searched as it will be once `ldconfig` has run. */
  private systemSearch(): { cache: Map<string, string[]>; folders: string[] } {
    if (this.musl !== undefined) this.system ??= { cache: new Map(), folders: readMuslFolders(this.root, this.musl) };
    if (!this.system) {
      const cache = this.root.once(`ld.so.cache ${this.architecture}`, () =>
        readCache(this.root, this.platform.cacheFlags),
      );
      this.system = {
        cache: cache ?? new Map(),
        folders: [...(cache ? [] : readConfiguredFolders(this.root)), ...this.platform.libraryFolders],
      };
    }
    return this.system;
  }
}

function folders(found: Found | undefined): string[] {
  return found?.kind === "directory" ? [found.path] : [];
}

/**
 * Code that may be loaded under a name that the program works out as it runs: plug-ins, and the
 * modules that glibc loads for itself. They are not analysed. Whatever they, or the libraries that
 * they bring, could bind to in the process is behind a blind spot.
 */
import { basename, dirname, posix } from "node:path";
import { AssayError } from "../../error.ts";
import { digestBytes } from "../../evidence/digest.ts";
import { ELF_FACTS, type GlibcModule } from "../../facts/elf.ts";
import { NONE } from "../../graph/solver.ts";
import { DT } from "../elf/dynamic.ts";
import { SymbolName } from "../elf/exports.ts";
import { ElfObject } from "../elf/object.ts";
import { readRelocations } from "../elf/relocations.ts";
import { identify } from "../identify.ts";
import { type ElfLoaded, type ElfProcess, isElf } from "../loader/elf-process.ts";
import { unreadable } from "../loader/process.ts";
import type { Requester } from "../loader/search.ts";
import { toAllExports, toDefinition, toExports } from "./data.ts";
import type { ReferenceGraph } from "./graph.ts";
import { findPlugIns, namedPaths } from "./plug-ins.ts";
import { Steps } from "./steps.ts";
import { dataOf, wordsIn } from "./strings.ts";

export class Modules {
  private readonly seen = new Set<string>();
  private readonly imported = new Set<string>();
  /** The blind spots over plug-ins. Unlike glibc's modules, those are often bindings that look functions up. */
  private readonly overPlugIns = new Set<number>();

  constructor(
    private readonly graph: ReferenceGraph,
    private readonly process: ElfProcess,
  ) {}

  toPlugIns(opener: ElfLoaded, node: number): void {
    this.overPlugIns.add(node);
    this.guarded(node, "a folder of plug-ins", () => {
      const { files, names } = findPlugIns(this.process, opener);
      this.toFiles(files, opener, node);
      for (const name of names) this.toImportsOfLibrary(name, opener, node);
    });
    const { process } = this;
    this.toFiles(process.surroundings?.plugIns(process, opener) ?? [], opener, node);
  }

  toFiles(paths: Iterable<string>, opener: Requester, node: number): void {
    for (const path of paths) this.guarded(node, basename(path), () => this.toImportsOf(path, opener, node));
  }

  toGlibcModule(libc: ElfLoaded, module: GlibcModule, from: number): void {
    const { graph } = this;
    const { root, search } = this.process;
    const isLookedUp = (name: string): boolean => module.lookups.test(name);
    graph.eachImage((image) => {
      if (module.files.test(image.name)) toExports(graph, image, from, Steps.lookup, isLookedUp);
    });
    const message = `${libc.elf.name} may load its ${module.kind} modules, which are not analysed`;
    graph.blindSpot(from, { code: "glibc-module", message }, (node) =>
      this.guarded(node, `a ${module.kind} module`, () => {
        if (module.folder === undefined) {
          const folders = [...search.sharedFolders(), ...[...search.privateFolders(libc)].map(([folder]) => folder)];
          const names = new Set([...search.cachedNames(), ...folders.flatMap((folder) => root.list(folder))]);
          for (const name of names) if (module.files.test(name)) this.toImportsOfLibrary(name, libc, node);
          return;
        }
        const named = namedPaths(libc.elf).filter((path) => posix.basename(path) === module.folder);
        for (const folder of named.map((path) => root.inside(path))) {
          for (const name of folder?.kind === "directory" ? root.list(folder.path) : []) {
            const file = module.files.test(name) ? root.from(folder!.path, name) : undefined;
            if (file?.kind === "file") this.toImportsOf(file.path, libc, node);
          }
        }
      }),
    );
  }

  private isNewImport(key: string): boolean {
    return !this.imported.has(key) && Boolean(this.imported.add(key));
  }

  /** What cannot be read could import anything. */
  private guarded(node: number, what: string, search: () => void): void {
    try {
      search();
    } catch (error) {
      if (!(error instanceof AssayError)) throw error;
      const reason = unreadable(error, what, "a folder that the program names");
      this.graph.blindSpot(node, reason, (spot) => toAllExports(this.graph, spot));
    }
  }

  /** A module whose own needs are not installed cannot be loaded, so that is no blind spot. */
  private toImportsOfLibrary(name: string, requester: Requester, node: number): void {
    const { process } = this;
    if (process.has(name)) return;
    const { unavailable } = process.read(
      name,
      requester,
      (candidate) => this.toImportsOf(candidate.path, requester, node) || undefined,
    );
    for (const reason of unavailable) {
      if (reason.code !== "missing-library")
        this.graph.blindSpot(node, reason, (spot) => toAllExports(this.graph, spot));
    }
  }

  /** False if the loader would pass over the file. */
  private toImportsOf(path: string, loadedBy: Requester, node: number): boolean {
    const { graph } = this;
    const isPlugIn = this.overPlugIns.has(node);
    const key = `${isPlugIn} ${path}`;
    if (this.seen.has(key) || this.process.objects.some((object) => object.elf.path === path)) return true;
    const { root, surroundings } = this.process;
    const read = (): Module | undefined => root.readPart(path, (bytes) => readModule(path, bytes), summarise);
    // In an image, the next program will want it too.
    const module = surroundings ? root.once(`module ${path}`, read) : read();
    if (!module) return false;
    this.seen.add(key);
    graph.modules.add(path);

    const { elf, needs } = module;
    const imports = module.imports
      .filter(({ name, version }) => this.isNewImport(`${name}@${version}`))
      .map(({ name, version }) => ({ name: SymbolName.of(name), version }));
    graph.eachImage(({ loaded }) => {
      if (!isElf(loaded)) return;
      for (const { name, version } of imports) {
        const symbol = loaded.elf.symbols.lookup(name, version, false);
        if (symbol !== 0) toDefinition(graph, { node, step: Steps.link, site: NONE }, { object: loaded, symbol });
      }
    });
    if (isPlugIn && module.looksUp) this.toLookupsOf(module, node);
    const requester = { elf, origins: [dirname(path)], loadedBy };
    for (const needed of needs) this.toImportsOfLibrary(needed, requester, node);
    if (surroundings && module.imports.some(({ name }) => ELF_FACTS.dynamicLoading[name]?.does === "open"))
      this.toFiles(surroundings.openedBy(elf), requester, node);
    return true;
  }

  /** A plug-in may look up what its strings name. One that makes foreign calls may look up anything. */
  private toLookupsOf({ elf, imports }: Module, node: number): void {
    const { graph } = this;
    if (imports.some(({ name }) => ELF_FACTS.foreignCalls.has(name))) {
      const message = `the plug-in ${elf.name} looks up functions by computed name, in any library`;
      graph.blindSpot(node, { code: "computed-dlsym", message }, (spot) => toAllExports(graph, spot));
      return;
    }
    const isAmongWords = wordsIn(elf.file);
    graph.eachImage((image) => toExports(graph, image, node, Steps.link, isAmongWords));
  }
}

interface Module {
  elf: ElfObject;
  imports: { name: string; version: string | undefined }[];
  needs: string[];
  /** Whether it imports `dlsym` or its kin, so that its strings matter too. */
  looksUp: boolean;
}

function summarise(module: Module | undefined): string {
  return [
    ...(module?.looksUp ? dataOf(module.elf.file).map((bytes) => digestBytes(bytes)) : []),
    ...(module?.needs ?? []),
    "",
    ...(module?.imports.map(({ name, version = "" }) => `${name}@${version}`) ?? []),
  ].join("\0");
}

/** Its own definitions count as imports where it binds to them, since the process's come first in its scope. */
function readModule(path: string, bytes: Uint8Array): Module | undefined {
  if (identify(bytes).kind !== "supported") return undefined;
  const elf = new ElfObject(basename(path), path, bytes);
  const { table, versions } = elf.symbols;
  const imports = [...new Set(readRelocations(elf.file, elf.dynamic).symbols)]
    .filter((symbol) => symbol !== 0)
    .map((symbol) => ({ name: table.name(symbol), version: versions.name(symbol) }));
  const looksUp = imports.some(({ name }) => ELF_FACTS.dynamicLoading[name]?.does === "lookup");
  return { elf, imports, needs: elf.dynamic.names(DT.NEEDED), looksUp };
}

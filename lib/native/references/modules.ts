/**
 * Code that may be loaded under a name that the program works out as it runs: plug-ins, and the
 * modules that glibc loads for itself. They are not analysed. Whatever they, or the libraries that
 * they bring, could bind to in the process is behind a blind spot.
 */
import { basename, dirname, posix } from "node:path";
import { AssayError } from "../../error.ts";
import { ELF_FACTS, type GlibcModule } from "../../facts/elf.ts";
import { NONE } from "../../graph/solver.ts";
import { DT } from "../elf/dynamic.ts";
import { SymbolName } from "../elf/exports.ts";
import { ElfObject } from "../elf/object.ts";
import { readRelocations } from "../elf/relocations.ts";
import { identify } from "../identify.ts";
import { unreadable } from "../loader/process.ts";
import type { Found } from "../loader/root.ts";
import type { Requester } from "../loader/search.ts";
import { toAllExports, toDefinition, toExports } from "./data.ts";
import type { ReferenceGraph } from "./graph.ts";
import type { Image } from "./image.ts";
import { Steps } from "./steps.ts";
import { absolutePathsIn } from "./strings.ts";

const PLUG_IN_NAME = /\.(so(\.\d+)*|node)$/;
const PLUG_IN_DEPTH = 3;
/** A search of more folder entries than this is given up, and every export is suspect instead. */
const MAX_ENTRIES = 20_000;

export class Modules {
  private readonly seen = new Set<string>();
  private readonly imported = new Set<string>();

  constructor(private readonly graph: ReferenceGraph) {}

  /** Plug-ins lie in folders that the opening object or its users name, or beside the program. */
  toPlugIns(opener: Image, node: number): void {
    const { objects, root, search } = this.graph.process;
    const users = new Set([opener.loaded]);
    for (const user of users) for (const object of objects) if (object.dependencies.includes(user)) users.add(object);
    this.guarded(node, "a folder of plug-ins", () => {
      const general = [
        ...search.sharedFolders(),
        ...ELF_FACTS.generalFolders.flatMap((path) => root.inside(path)?.path ?? []),
      ];
      const generalOrAbove = new Set(general);
      for (const folder of generalOrAbove) generalOrAbove.add(dirname(folder));
      const isGeneral = (folder: string): boolean => generalOrAbove.has(folder);
      const budget = { entries: MAX_ENTRIES };
      const visited = new Set<string>();
      const visit = (found: Found | undefined, depth: number, isNamed = true): void => {
        if (found?.kind !== "directory" || isGeneral(found.path) || visited.has(found.path)) return;
        visited.add(found.path);
        for (const name of root.list(found.path)) {
          if (--budget.entries < 0)
            throw new AssayError("too-many-entries", { message: `more than ${MAX_ENTRIES} entries`, hint: "" });
          const entry = root.from(found.path, name);
          // Beside a program, a link to a system library is there for the linker.
          if (!isNamed && entry && isGeneral(dirname(entry.path))) continue;
          if (entry?.kind === "file" && PLUG_IN_NAME.test(name)) this.toImportsOf(entry.path, opener.loaded, node);
          else if (depth > 1) visit(entry, depth - 1, isNamed);
        }
      };
      for (const user of users) {
        for (const path of namedPaths(user.elf)) {
          const found = root.inside(path);
          if (found?.kind === "file" && PLUG_IN_NAME.test(path)) this.toImportsOf(found.path, opener.loaded, node);
          else visit(found, PLUG_IN_DEPTH);
        }
        for (const [path] of search.privateFolders(user)) visit({ path, kind: "directory" }, 1);
        if (user.isPrivate) visit({ path: dirname(user.elf.path), kind: "directory" }, 2, false);
      }
    });
  }

  toGlibcModule(libc: Image, module: GlibcModule, from: number): void {
    const { graph } = this;
    const { root, search } = graph.process;
    const isLookedUp = (name: string): boolean => module.lookups.test(name);
    graph.eachImage((image) => {
      if (module.files.test(image.name)) toExports(graph, image, from, Steps.lookup, isLookedUp);
    });
    const message = `${libc.name} may load its ${module.kind} modules, which are not analysed`;
    graph.blindSpot(from, { code: "glibc-module", message }, (node) =>
      this.guarded(node, `a ${module.kind} module`, () => {
        if (module.folder === undefined) {
          const folders = [
            ...search.sharedFolders(),
            ...[...search.privateFolders(libc.loaded)].map(([folder]) => folder),
          ];
          const names = new Set([...search.cachedNames(), ...folders.flatMap((folder) => root.list(folder))]);
          for (const name of names) if (module.files.test(name)) this.toImportsOfLibrary(name, libc.loaded, node);
          return;
        }
        const named = namedPaths(libc.loaded.elf).filter((path) => posix.basename(path) === module.folder);
        for (const folder of named.map((path) => root.inside(path))) {
          for (const name of folder?.kind === "directory" ? root.list(folder.path) : []) {
            const file = module.files.test(name) ? root.from(folder!.path, name) : undefined;
            if (file?.kind === "file") this.toImportsOf(file.path, libc.loaded, node);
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
    const { process } = this.graph;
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
    if (this.seen.has(path) || graph.process.objects.some((object) => object.elf.path === path)) return true;
    const module = graph.process.root.readPart(path, (bytes) => readModule(path, bytes), summarise);
    if (!module) return false;
    this.seen.add(path);
    const { elf, needs } = module;
    const imports = module.imports
      .filter(({ name, version }) => this.isNewImport(`${name}@${version}`))
      .map(({ name, version }) => ({ name: SymbolName.of(name), version }));
    graph.eachImage(({ loaded }) => {
      for (const { name, version } of imports) {
        const symbol = loaded.elf.symbols.lookup(name, version, false);
        if (symbol !== 0) toDefinition(graph, { node, step: Steps.link, site: NONE }, { object: loaded, symbol });
      }
    });
    const requester = { elf, origins: [dirname(path)], loadedBy };
    for (const needed of needs) this.toImportsOfLibrary(needed, requester, node);
    return true;
  }
}

interface Module {
  elf: ElfObject;
  imports: { name: string; version: string | undefined }[];
  needs: string[];
}

function summarise(module: Module | undefined): string {
  return [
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
  return { elf, imports, needs: elf.dynamic.names(DT.NEEDED) };
}

/** The absolute paths among an object's strings. A list gives each of its parts, and a pattern its fixed folder. */
function namedPaths(elf: ElfObject): string[] {
  const paths = absolutePathsIn(elf.file).flatMap((text) => text.split(":"));
  return [...new Set(paths.map((path) => path.replace(/\/[^/]*[%*$?].*$/, "")))].filter((path) => path.startsWith("/"));
}

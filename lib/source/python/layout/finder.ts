/**
 * Finds modules by name, as Python's path finder would. The order of the target's own source folders is a guess, so a
 * name that several of them hold stands for all. A name that is found nowhere is looked for in every folder of the
 * target.
 */
import { basename, dirname, join, relative } from "node:path";
import { PYTHON } from "../../../facts/python.ts";
import { isWithin } from "../../tree.ts";
import { type Environment, isPackage, isSource } from "./environment.ts";

/** One module. A namespace package has only folders. */
export interface Location {
  /** With dots. */
  name: string;
  /** Its source: for a package, its `__init__.py`. */
  file?: string;
  /** A native extension, or bytecode without source. Python prefers an extension to source beside it. */
  binary?: string;
  /** Where its submodules are. */
  folders: string[];
}

const BINARY = /^([^.]+)(?:\.[^.]+)?\.(?:so|pyd)$|^([^.]+)\.pyc$/;
const MAX_PACKAGE_DEPTH = 32;

export class Finder {
  private readonly locations = new Map<string, Location>();
  private readonly binaries = new Map<string, Map<string, string>>();
  private readonly filled = new Map<Location, boolean>();
  private strayFolders: Map<string, string[]> | undefined;
  private byLastName: Map<string, Location[]> | undefined;
  private everything: Location[] | undefined;

  /** `sources` are the folders from which the target's own code is imported. */
  constructor(
    readonly environment: Environment,
    readonly sources: readonly string[],
  ) {}

  /** What a name without dots stands for, outside the standard library. */
  top(name: string): Location[] {
    if (PYTHON.builtIntoInterpreter.has(name)) return [];
    const own = this.sources.flatMap((folder) => this.inFolder(folder, name, name) ?? []).filter(hasCode);
    if (own.length > 0 || (PYTHON.standardLibrary.has(name) && !PYTHON.notInEveryVersion.has(name))) return own;
    const { sites, added } = this.environment;
    const installed = [...sites, ...added].flatMap((folder) => this.inFolder(folder, name, name) ?? []).filter(hasCode);
    if (installed.length > 0 || PYTHON.standardLibrary.has(name)) return installed;
    const portions = this.among(this.roots(), name, name).filter((each) => this.holdsCode(each));
    const isLoose = ({ file, binary, folders }: Location): boolean => {
      const folder = dirname(folders[0] ?? file ?? (binary as string));
      return (
        this.environment.siteOf(folder) === undefined &&
        (!isPackage(this.environment.tree, folder) || PYTHON.vendorFolders.has(basename(folder)))
      );
    };
    return portions.length > 0 ? portions : this.strays(name).filter(isLoose);
  }

  /** As `top`, for a word that may be no module's name at all: only what is in a root counts. */
  known(name: string): Location[] {
    const found = this.roots()
      .flatMap((root) => this.inFolder(root, name, name) ?? [])
      .filter((each) => this.holdsCode(each));
    return PYTHON.standardLibrary.has(name) ? [] : found;
  }

  /** What the name could stand for once the program has changed `sys.path`. */
  strays(name: string): Location[] {
    this.strayFolders ??= this.indexFolders();
    const places = this.strayFolders.get(name) ?? [];
    return places
      .flatMap(
        (folder) =>
          this.inFolder(
            folder,
            name,
            isPackage(this.environment.tree, folder) ? this.dotted(join(folder, name)) : name,
          ) ?? [],
      )
      .filter((each) => this.holdsCode(each));
  }

  /** The installed package in whose folder a stray module lies. */
  vendorOf({ file, binary, folders }: Location): string | undefined {
    const path = folders[0] ?? file ?? (binary as string);
    const site = this.environment.siteOf(path);
    return site && relative(site, path).split("/")[0];
  }

  /** A package may extend its `__path__`, so a submodule that it lacks is looked for under its name in every root. */
  child(parent: Location, name: string): Location[] {
    const dotted = parent.name ? `${parent.name}.${name}` : name;
    const found = this.among(parent.folders, name, dotted);
    if (found.some(hasCode) || parent.folders.length === 0) return found;
    const portions = this.roots().map((root) => join(root, ...parent.name.split(".")));
    return this.among([...new Set([...parent.folders, ...portions])], name, dotted);
  }

  /** The module that a file is. */
  ofFile(path: string): Location {
    if (basename(path) === "__init__.py") return this.ofFolder(dirname(path));
    const stem = basename(path).replace(/\.pyw?$/, "");
    const name = [this.ofFolder(dirname(path)).name, stem].filter(Boolean).join(".");
    return (
      (isSource(path) ? this.inFolder(dirname(path), stem, name, true) : undefined) ??
      this.remember({ name, file: path, folders: [] })
    );
  }

  /** The package that a folder is. A root has no name. */
  ofFolder(folder: string): Location {
    const name = this.dotted(folder);
    return this.inFolder(dirname(folder), basename(folder), name) ?? { name, folders: [folder] };
  }

  /** The name of the module or package at a path without its extension. */
  private dotted(folder: string): string {
    const { tree } = this.environment;
    let top = tree.locate(folder).kind === "directory" ? folder : dirname(folder);
    while (isPackage(tree, top) && dirname(top) !== top) top = dirname(top);
    const [root = top] = this.roots()
      .filter((each) => isWithin(each, top))
      .sort((a, b) => b.length - a.length);
    return relative(root, folder).replaceAll("/", ".");
  }

  private holdsCode(location: Location): boolean {
    return hasCode(location) || this.filled.getOrInsertComputed(location, () => this.beneath(location).length > 0);
  }

  /** Every module that can be imported by name. */
  all(): Location[] {
    this.everything ??= [
      ...new Set([
        ...this.roots().flatMap((root) => this.beneath({ name: "", folders: [root] })),
        ...this.environment.ownFiles.map((path) => this.ofFile(path)),
      ]),
    ];
    return this.everything;
  }

  /** The modules, in any package, whose own name is this. */
  endingIn(name: string): Location[] {
    this.byLastName ??= Map.groupBy(this.all(), (each) => each.name.replace(/.*\./, ""));
    return this.byLastName.get(name) ?? [];
  }

  /** A package's submodules, at any depth. */
  beneath({ name, folders }: Location, depth = 0): Location[] {
    const { tree, sites } = this.environment;
    return folders.flatMap((folder) => {
      const stems = new Set(Array.from(tree.names(folder), (each) => each.split(".")[0] as string));
      return [...stems]
        .filter(
          (stem) =>
            stem && !/^(?:__init__|__pycache__|node_modules)$/.test(stem) && !sites.includes(join(folder, stem)),
        )
        .filter((stem) => !tree.names(join(folder, stem)).has("pyvenv.cfg"))
        .flatMap((stem) => this.inFolder(folder, stem, name ? `${name}.${stem}` : stem) ?? [])
        .flatMap((each) => [
          ...(hasCode(each) ? [each] : []),
          ...(depth < MAX_PACKAGE_DEPTH ? this.beneath(each, depth + 1) : []),
        ]);
    });
  }

  private roots(): string[] {
    return [...this.sources, ...this.environment.sites, ...this.environment.added];
  }

  /** Folders without code of their own are the portions of one namespace package. */
  private among(folders: readonly string[], name: string, dotted: string): Location[] {
    const found = folders.flatMap((folder) => this.inFolder(folder, name, dotted) ?? []);
    if (found.length < 2 || found.some(hasCode)) return found.length < 2 ? found : found.filter(hasCode);
    return [this.remember({ name: dotted, folders: [...new Set(found.flatMap((each) => each.folders))] })];
  }

  private inFolder(folder: string, stem: string, name: string, isFile = false): Location | undefined {
    const { tree } = this.environment;
    const file = (place: string, each: string): string | undefined => {
      const found = tree.names(place).has(each) ? tree.locate(join(place, each)) : undefined;
      return found?.kind === "file" ? found.path : undefined;
    };
    const inner = tree.names(folder).has(stem) && !isFile ? tree.locate(join(folder, stem)) : undefined;
    const folders = inner?.kind === "directory" ? [inner.path] : [];
    for (const [place, each] of [...folders.map((path) => [path, "__init__"]), [folder, stem]] as [string, string][]) {
      const source = file(place, `${each}.py`);
      const binary = this.binariesIn(place).get(each);
      if (source || binary)
        return this.remember({
          name,
          file: source,
          binary: source && binary?.endsWith(".pyc") ? undefined : binary,
          folders: each === stem ? [] : folders,
        });
    }
    return folders.length > 0 ? this.remember({ name, folders }) : undefined;
  }

  private remember(location: Location): Location {
    return this.locations.getOrInsert(location.file ?? location.binary ?? location.folders.join("\0"), location);
  }

  private binariesIn(folder: string): Map<string, string> {
    return this.binaries.getOrInsertComputed(folder, () => {
      const matches = Array.from(this.environment.tree.names(folder), (name) => BINARY.exec(name)).filter(
        (each) => each !== null,
      );
      return new Map(matches.map(([name, native, compiled]) => [(native ?? compiled) as string, join(folder, name)]));
    });
  }

  /** By the names in them: every folder of the target, and those in which installed packages keep vendored code. */
  private indexFolders(): Map<string, string[]> {
    const { tree, folders, sites } = this.environment;
    const vendored = sites.flatMap((site) =>
      [...tree.names(site)].flatMap((name) =>
        [...tree.names(join(site, name))]
          .filter((each) => PYTHON.vendorFolders.has(each))
          .map((each) => join(site, name, each)),
      ),
    );
    const index = new Map<string, string[]>();
    for (const folder of [...folders, ...vendored])
      for (const stem of new Set(Array.from(tree.names(folder), (name) => name.split(".")[0] as string)))
        index.getOrInsert(stem, []).push(folder);
    return index;
  }
}

export const hasCode = ({ file, binary }: Location): boolean => file !== undefined || binary !== undefined;

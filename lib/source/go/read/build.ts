/**
 * Where the go command would find each package when it builds from one module, workspace or GOPATH folder.
 * Versions are those that `go.mod` lists, the highest in a workspace. Before Go 1.17 it did not list them all, so there
 * minimal version selection runs over the cached `go.mod` files. No other version ever stands in for a missing one.
 */
import { delimiter, dirname, isAbsolute, join, relative, resolve } from "node:path";
import type { Workspace } from "../../front-end.ts";
import { ancestors, isWithin, type SourceTree } from "../../tree.ts";
import { directives, escaped } from "../modules.ts";

/** A module's place, or that of a tree of packages with no module. */
export interface Source {
  /** The import path of `folder`. */
  path: string;
  /** Undefined when it is required but not installed. */
  folder: string | undefined;
  /** What traces call the folder. Undefined when its path from the target will do. */
  label?: string;
  version?: string;
  /** `main` is built, and `replaced` is a folder that a `replace` names. */
  kind: "main" | "replaced" | "installed";
}

const MAX_PARTS = 100;
const FULL_LISTS_SINCE = 17;

const releaseOf = (manifest: string): number =>
  Number(/^1\.(\d+)/.exec(directives(manifest, "go")[0]?.[0] ?? "")?.[1] ?? 16);

const goPaths = ({ environment: { GOPATH, HOME } }: Workspace): string[] =>
  (GOPATH?.split(delimiter) ?? (HOME ? [join(HOME, "go")] : [])).filter((path) => isAbsolute(path));

/** The folder whose `go.work` or `go.mod` governs a package's, or else the target. */
export function buildFolderOf(folder: string, { tree, root }: Workspace): string {
  const nearest = (name: string) => ancestors(folder).find((each) => tree.locate(join(each, name)).kind === "file");
  const [module, workspace] = [nearest("go.mod"), nearest("go.work")];
  if (module === undefined) return root;
  return workspace !== undefined && usedBy(workspace, tree).includes(module) ? workspace : module;
}

function usedBy(workspace: string, tree: SourceTree): string[] {
  const uses = directives(tree.text(join(workspace, "go.work")) ?? "", "use");
  return uses.map(([path = ""]) => tree.locate(resolve(workspace, path)).path);
}

export class Build {
  /** By module path. */
  readonly modules = new Map<string, Source>();
  /** Trees that hold packages by their whole import paths. */
  readonly trees: Source[] = [];
  /** The newest Go 1.N that a main module asks for. */
  readonly release: number;
  private readonly tree: SourceTree;
  private readonly caches: string[];
  private readonly vendor: Source | undefined;
  private readonly replacements = new Map<string, { path: string; version?: string }>();
  private readonly found = new Map<string, { folder: string; source: Source } | undefined>();

  constructor(
    readonly folder: string,
    workspace: Workspace,
  ) {
    const { tree, libraryPath, environment } = workspace;
    this.tree = tree;
    const homes = goPaths(workspace);
    const cache = environment.GOMODCACHE ?? (homes[0] && join(homes[0], "pkg/mod"));
    this.caches = [...libraryPath.flatMap((each) => [each, join(each, "pkg/mod")]), ...(cache ? [cache] : [])];
    const work = tree.text(join(folder, "go.work"));
    const manifests = (work === undefined ? [folder] : usedBy(folder, tree)).flatMap((place) => {
      const text = tree.text(join(place, "go.mod"));
      return text === undefined ? [] : [{ place, text }];
    });
    this.release = Math.max(0, ...manifests.map(({ text }) => releaseOf(text)));
    const vendor = this.folderAt(join(folder, "vendor"));
    this.vendor = vendor === undefined ? undefined : { path: "", folder: vendor, kind: "installed" };
    for (const { place, text } of [...manifests, { place: folder, text: work ?? "" }])
      this.noteReplacements(place, text);
    for (const [path, version] of this.select(manifests.map(({ text }) => text)))
      this.modules.set(path, this.place(path, version));
    for (const { place, text } of manifests) {
      const path = directives(text, "module")[0]?.[0] ?? "";
      this.modules.set(path, { path, folder: place, kind: "main" });
    }
    const roots = [...libraryPath, ...(manifests.length === 0 ? homes.map((home) => join(home, "src")) : [])];
    for (const each of roots) {
      const place = this.folderAt(join(each, "src")) ?? this.folderAt(each);
      const isCache = [...tree.names(each)].some((name) => name === "cache" || name.includes("@"));
      if (place !== undefined && !isCache) this.trees.push({ path: "", folder: place, label: "", kind: "installed" });
    }
    if (manifests.length === 0) {
      const home = this.trees.find((each) => isWithin(each.folder as string, folder))?.folder;
      const path = home === undefined ? "" : relative(home, folder).replaceAll("\\", "/");
      this.modules.set(path, { path, folder, kind: "main" });
    }
  }

  /** Every place that holds installed packages. */
  sources(): Source[] {
    return [...(this.vendor ? [this.vendor] : []), ...this.modules.values()];
  }

  /** The required modules whose paths lead to an import path, longest first. */
  owners(path: string): Source[] {
    const prefixes = path.split("/", MAX_PARTS).map((_, at, parts) => parts.slice(0, parts.length - at).join("/"));
    return [...prefixes, ""].flatMap((prefix) => this.modules.get(prefix) ?? []);
  }

  /** `from` is the importing folder. Undefined when the package is not installed. */
  locate(path: string, from = this.folder): { folder: string; source: Source } | undefined {
    if (path.split("/").length > MAX_PARTS) return undefined;
    const within = (
      source: Source | undefined,
      place = source?.folder && join(source.folder, path.slice(source.path.length)),
    ) => {
      const folder = place && this.folderAt(place);
      const hasCode =
        folder &&
        this.tree
          .names(folder)
          .values()
          .some((name) => name.endsWith(".go"));
      // A folder with a `go.mod` of its own is no part of the module around it.
      const isInModule = this.release > 0 && place !== undefined && source !== undefined && source.kind !== "installed";
      const isApart =
        isInModule &&
        ancestors(place, source.folder)
          .slice(0, -1)
          .some((each) => this.tree.names(each).has("go.mod"));
      return source && hasCode && !isApart ? [{ folder, source }] : [];
    };
    if (this.release === 0) {
      // Without modules, an import may be relative, and every `vendor` above the importer counts.
      const places = path.startsWith(".")
        ? [resolve(from, path)]
        : ancestors(from).map((each) => join(each, "vendor", path));
      const [found] = places.flatMap((place) => within(this.sourceOf(place), place));
      if (found) return found;
    }
    return this.found.getOrInsertComputed(path, () => {
      const owners = this.owners(path);
      const isListed = this.tree.locate(join(this.folder, "vendor/modules.txt")).kind === "file";
      const first = owners.filter(({ kind }) => kind === "main" || (kind === "replaced" && !isListed));
      return [...first, this.vendor, ...owners, ...this.trees].flatMap((source) => within(source))[0];
    });
  }

  /** The innermost place that holds a folder. */
  sourceOf(folder: string): Source | undefined {
    return [...this.sources(), ...this.trees]
      .filter((source) => source.folder !== undefined && isWithin(source.folder, folder))
      .sort((a, b) => (b.folder as string).length - (a.folder as string).length)[0];
  }

  /** The modules that one may import from, itself included. Undefined when a `go.mod` is not there to say. */
  requiredBy(module: Source): Set<string> | undefined {
    const found = new Set([module.path]);
    for (const path of found) {
      const { version, folder } = this.modules.get(path) ?? {};
      const own = folder === undefined ? undefined : this.tree.text(join(folder, "go.mod"));
      const text = own ?? (version === undefined ? "" : this.manifestOf(path, version));
      // Only a `go.mod` that names its Go release is known to list what its module imports.
      if (text === undefined || (path === module.path && directives(text, "go").length === 0)) return undefined;
      for (const [required = ""] of directives(text, "require")) found.add(required);
    }
    return found;
  }

  private folderAt(path: string): string | undefined {
    const place = this.tree.locate(path);
    return place.kind === "directory" ? place.path : undefined;
  }

  private noteReplacements(place: string, text: string): void {
    for (const words of directives(text, "replace")) {
      const arrow = words.indexOf("=>");
      const [path = "", version] = words.slice(arrow + 1);
      const target = version === undefined ? { path: resolve(place, path.replaceAll("\\", "/")) } : { path, version };
      this.replacements.set(words.slice(0, arrow).join("@"), target);
    }
  }

  private replaced(path: string, version: string): { path: string; version?: string } {
    return this.replacements.get(`${path}@${version}`) ?? this.replacements.get(path) ?? { path, version };
  }

  private place(path: string, version: string): Source {
    const target = this.replaced(path, version);
    if (target.version === undefined) {
      const folder = this.folderAt(target.path);
      return { path, folder, version, label: path, kind: "replaced" };
    }
    const label = `${target.path}@${target.version}`;
    const [folder] = this.caches.flatMap((cache) => this.folderAt(join(cache, escaped(label))) ?? []);
    return { path, folder, version, label, kind: "installed" };
  }

  private manifestOf(path: string, version: string): string | undefined {
    const target = this.replaced(path, version);
    const folder = this.place(path, version).folder;
    const downloads = this.caches.map((cache) =>
      join(cache, "cache/download", escaped(`${target.path}/@v/${target.version}.mod`)),
    );
    const places = [...(folder === undefined ? [] : [join(folder, "go.mod")]), ...downloads];
    const file = places.find((each) => this.tree.locate(each).kind === "file");
    return file && this.tree.text(file);
  }

  private select(manifests: readonly string[]): Map<string, string> {
    const [selected, seen] = [new Map<string, string>(), new Set<string>()];
    const excluded = new Set(manifests.flatMap((text) => directives(text, "exclude")).map((words) => words.join("@")));
    const pending = manifests.map((text) => ({ text, isFollowed: releaseOf(text) < FULL_LISTS_SINCE }));
    for (const { text, isFollowed } of pending) {
      for (const [path = "", version = ""] of directives(text, "require")) {
        const [known, key] = [selected.get(path), `${path}@${version}`];
        if (excluded.has(key)) continue;
        if (known === undefined || isNewer(version, known)) selected.set(path, version);
        if (isFollowed && !seen.has(key)) pending.push({ text: this.manifestOf(path, version) ?? "", isFollowed });
        if (isFollowed) seen.add(key);
      }
    }
    // A replaced module that nothing is seen to require may still be required by a `go.mod` that is not there.
    for (const key of this.replacements.keys()) if (!key.includes("@") && !selected.has(key)) selected.set(key, "");
    return selected;
  }
}

function isNewer(version: string, known: string): boolean {
  try {
    return Bun.semver.order(version, known) > 0;
  } catch {
    return version > known;
  }
}

/** A package's import path. */
export function importPathOf(folder: string, source: Source | undefined): string {
  const rest = relative(source?.folder ?? dirname(folder), folder).replaceAll("\\", "/");
  return [source?.path, rest].filter(Boolean).join("/");
}

/**
 * Resolves a specifier as Node, Bun, TypeScript and the bundlers might: to every file that any of them could choose,
 * under any condition. It also says where it looked, since a file that appears or goes there changes the answer.
 */
import { isBuiltin } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";
import { ancestors, isRecord, type SourceTree } from "../tree.ts";
import { type Aliases, type Resolution, substitute } from "./resolution.ts";
import { TsConfigs } from "./tsconfig.ts";

const IMPLIED = [
  "",
  ".js",
  ".ts",
  ".tsx",
  ".jsx",
  ".mjs",
  ".cjs",
  ".mts",
  ".cts",
  ".json",
  ".node",
  ".vue",
  ".svelte",
  ".d.ts",
];
const NODE_IMPLIED = ["", ".js", ".json", ".node", ".ts", ".tsx", ".jsx"];
/** A specifier that can only name a folder. */
const FOLDER = /(?:^|\/)\.{0,2}$/;
/** TypeScript's sources are imported by the names of their outputs. */
const SOURCES: Record<string, string[] | undefined> = {
  ".js": [".ts", ".tsx", ".jsx", ".d.ts"],
  ".jsx": [".tsx"],
  ".mjs": [".mts"],
  ".cjs": [".cts"],
};

/** Bun counts these among its built-ins, but Node loads the installed packages. */
const BUILT_INTO_BUN = new Set(["ws", "undici"]);

export const isPlatformModule = (specifier: string): boolean =>
  /^(node:|bun:|bun$|data:|https?:)/.test(specifier) || (isBuiltin(specifier) && !BUILT_INTO_BUN.has(specifier));

/** `@scope/name` or `name`. */
export const packageName = (specifier: string): string => /^(@[^/]+\/)?[^/]*/.exec(specifier)?.[0] ?? "";

/**
 * The targets of an `exports` or `imports` map for one key: the first that meets the conditions, or else those
 * under any but `types`.
 */
function mapped(map: unknown, key: string, conditions: ReadonlySet<string> | undefined): string[] {
  const leaves = (value: unknown): string[] => {
    if (typeof value !== "object" || !value) return typeof value === "string" ? [value] : [];
    const options = Object.entries(value).filter(
      ([condition]) => Array.isArray(value) || (conditions?.has(condition) ?? condition !== "types"),
    );
    const targets = options.map(([, inner]) => leaves(inner)).filter(({ length }) => length > 0);
    // Which of `module-sync` and what follows it is taken depends on Node's version.
    return (conditions && !("module-sync" in value) ? targets.slice(0, 1) : targets).flat();
  };
  const entries =
    isRecord(map) && Object.keys(map).some((name) => /^[.#]/.test(name)) ? Object.entries(map) : [[".", map] as const];
  return entries.flatMap(([pattern, value]) => substitute(pattern, leaves(value), key));
}

export interface ResolverOptions {
  /** With these it chooses as Node does, and not every file that some tool might. */
  conditions?: ReadonlySet<string>;
  /** Further folders of packages, as `NODE_PATH` names. */
  libraryPath?: readonly string[];
}

export class Resolver {
  readonly tsConfigs: TsConfigs;
  private readonly byPath = new Map<string, Resolution>();

  /**
   * `workspaces` are the repository's own packages by name, which need not be linked. `aliases` are a test
   * runner's.
   */
  constructor(
    private readonly tree: SourceTree,
    private readonly workspaces: ReadonlyMap<string, readonly string[]> = new Map(),
    private readonly aliases: Aliases = () => [],
    private readonly options: ResolverOptions = {},
  ) {
    this.tsConfigs = new TsConfigs(tree, (specifier, folder) => this.withoutAliases(specifier, folder));
  }

  resolve(written: string, folder: string): Resolution {
    const specifier = written.replace(/(?<=.)\?.*$/, "");
    const resolution: Resolution = { files: [], probes: [], packages: [] };
    for (const each of new Set([
      specifier,
      // A query or a fragment is part of the name to `require`, but not to `import`.
      ...(this.options.conditions ? [written, written.replace(/(?<=.)[?#].*$/, "")] : []),
      ...this.aliases(specifier, folder),
      ...(this.options.conditions && folder.includes("/node_modules/")
        ? []
        : this.tsConfigs.aliases(specifier, folder)),
    ]))
      this.specifier(each, folder, resolution);
    return { ...resolution, files: [...new Set(resolution.files)] };
  }

  /** What a package's folder gives for a subpath, such as `.` or `./fp`. */
  inPackage(home: string, subpath: string, into: Resolution = { files: [], probes: [], packages: [] }): string[] {
    const targets = mapped(this.tree.settings(join(home, "package.json"))?.exports, subpath, this.options.conditions);
    for (const target of targets.length > 0 ? targets : [subpath])
      this.path(resolve(home, target), into, FOLDER.test(target));
    return into.files;
  }

  private withoutAliases(specifier: string, folder: string): Resolution {
    const resolution: Resolution = { files: [], probes: [], packages: [] };
    for (const each of [specifier, `${specifier}/tsconfig.json`]) this.specifier(each, folder, resolution);
    return resolution;
  }

  private specifier(specifier: string, folder: string, into: Resolution): void {
    if (/^(\.\.?(\/|$)|\/)/.test(specifier)) {
      this.path(resolve(folder, specifier), into, FOLDER.test(specifier));
      if (specifier.includes("%")) this.path(resolve(folder, unescapeUrl(specifier)), into);
    } else if (specifier.startsWith("#")) {
      const scope = ancestors(folder).find((each) => this.tree.names(each).has("package.json")) ?? folder;
      for (const target of mapped(
        this.tree.settings(join(scope, "package.json"))?.imports,
        specifier,
        this.options.conditions,
      ))
        if (!target.startsWith("#")) this.specifier(target, scope, into);
    } else if (!isPlatformModule(specifier)) {
      this.bare(specifier, folder, into);
    }
  }

  private bare(specifier: string, folder: string, into: Resolution): void {
    const name = packageName(specifier);
    const subpath = `.${specifier.slice(name.length)}`;
    const shelves = [
      ...ancestors(folder).map((each) => join(each, "node_modules")),
      ...(this.options.libraryPath ?? []),
    ];
    const places = shelves.map((shelf) => join(shelf, name));
    const nearest = places.findIndex((place) => this.tree.locate(place).kind === "directory");
    into.probes.push(
      ...places
        .slice(0, nearest < 0 ? undefined : nearest + 1)
        .map((stem) => ({ stem, endings: ["", "/package.json"] })),
    );
    const before = into.files.length;
    const installed = nearest < 0 ? [] : [this.tree.locate(places[nearest] as string).path];
    for (const home of new Set([...installed, ...(this.workspaces.get(name) ?? [])])) {
      into.packages.push(home);
      into.probes.push({ stem: join(home, "package.json"), endings: [""] });
      this.inPackage(home, subpath, into);
    }
    // A package may be a single file, and `require` looks on where the nearest one lacks what is asked for.
    if (this.options.conditions && into.files.length === before)
      for (const place of places) if (into.files.length === before) this.path(join(place, subpath), into);
  }

  private path(path: string, into: Resolution, isFolder = false): void {
    const { files, probes } = this.byPath.getOrInsertComputed(isFolder ? `${path}/` : path, () => {
      const found: Resolution = { files: [], probes: [], packages: [] };
      if (this.options.conditions) this.choose(path, found, isFolder);
      if (found.files.length === 0) this.search(path, found, true);
      return found;
    });
    into.files.push(...files);
    into.probes.push(...probes);
  }

  /** Node's order: the file, the folder's `main`, its index. Each comes with the TypeScript of its name. */
  private choose(path: string, into: Resolution, isFolder: boolean): void {
    const manifest = this.tree.names(path).has("package.json")
      ? this.tree.settings(join(path, "package.json"))
      : undefined;
    const main =
      typeof manifest?.main === "string" ? [resolve(path, manifest.main), resolve(path, manifest.main, "index")] : [];
    for (const stem of [...(isFolder ? [] : [path]), ...main, join(path, "index")]) {
      const ending = /\.[cm]?jsx?$/.exec(stem)?.[0] ?? "";
      this.probe(stem, NODE_IMPLIED, into);
      if (SOURCES[ending]) this.probe(stem.slice(0, -ending.length), SOURCES[ending], into);
      if (into.files.some((file) => !file.endsWith(".d.ts"))) return;
    }
  }

  private search(path: string, into: Resolution, mayBePackage: boolean): void {
    const ending = /\.[cm]?jsx?$/.exec(path)?.[0] ?? "";
    this.probe(path, IMPLIED, into);
    if (SOURCES[ending]) this.probe(path.slice(0, -ending.length), SOURCES[ending], into);
    if (ending && this.tree.locate(path).kind !== "directory") return;
    this.probe(join(path, "index"), IMPLIED, into);
    if (!mayBePackage) return;
    into.probes.push({ stem: join(path, "package.json"), endings: [""] });
    const manifest = this.tree.names(path).has("package.json")
      ? this.tree.settings(join(path, "package.json"))
      : undefined;
    for (const main of [manifest?.main, manifest?.module, manifest?.browser])
      if (typeof main === "string") this.search(resolve(path, main), into, false);
  }

  private probe(stem: string, endings: readonly string[], into: Resolution): void {
    into.probes.push({ stem, endings });
    const [names, name] = [this.tree.names(dirname(stem)), basename(stem)];
    if (names.size === 0) return;
    for (const ending of endings) {
      const found = names.has(name + ending) ? this.tree.locate(stem + ending) : undefined;
      if (found?.kind === "file") into.files.push(found.path);
    }
  }
}

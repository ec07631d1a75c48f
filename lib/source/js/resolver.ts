/**
 * Resolves a specifier as Node, Bun, TypeScript and the bundlers might: to every file that any of them could choose,
 * under any condition. It also says where it looked, since a file that appears or goes there changes the answer.
 */
import { isBuiltin } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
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
/** TypeScript's sources are imported by the names of their outputs. */
const SOURCES: Record<string, string[] | undefined> = {
  ".js": [".ts", ".tsx", ".jsx", ".d.ts"],
  ".jsx": [".tsx"],
  ".mjs": [".mts"],
  ".cjs": [".cts"],
};

export const isPlatformModule = (specifier: string): boolean =>
  /^(node:|bun:|bun$|data:|https?:)/.test(specifier) || isBuiltin(specifier);

/** `@scope/name` or `name`. */
export const packageName = (specifier: string): string => /^(@[^/]+\/)?[^/]*/.exec(specifier)?.[0] ?? "";

/** The targets of an `exports` or `imports` map for one key, under every condition but `types`. */
function mapped(map: unknown, key: string): string[] {
  const leaves = (value: unknown): string[] =>
    typeof value === "string"
      ? [value]
      : typeof value === "object" && value
        ? Object.entries(value).flatMap(([condition, inner]) => (condition === "types" ? [] : leaves(inner)))
        : [];
  const entries =
    isRecord(map) && Object.keys(map).some((name) => /^[.#]/.test(name)) ? Object.entries(map) : [[".", map] as const];
  return entries.flatMap(([pattern, value]) => substitute(pattern, leaves(value), key));
}

export class Resolver {
  readonly tsConfigs: TsConfigs;
  private readonly byPath = new Map<string, Resolution>();

  /** `workspaces` are the repository's own packages by name, which need not be linked. `aliases` are a test runner's. */
  constructor(
    private readonly tree: SourceTree,
    private readonly workspaces: ReadonlyMap<string, readonly string[]> = new Map(),
    private readonly aliases: Aliases = () => [],
  ) {
    this.tsConfigs = new TsConfigs(tree, (specifier, folder) => this.withoutAliases(specifier, folder));
  }

  resolve(written: string, folder: string): Resolution {
    const specifier = written.replace(/(?<=.)\?.*$/, "");
    const resolution: Resolution = { files: [], probes: [], packages: [] };
    for (const each of new Set([
      specifier,
      ...this.aliases(specifier, folder),
      ...this.tsConfigs.aliases(specifier, folder),
    ]))
      this.specifier(each, folder, resolution);
    return { ...resolution, files: [...new Set(resolution.files)] };
  }

  private withoutAliases(specifier: string, folder: string): Resolution {
    const resolution: Resolution = { files: [], probes: [], packages: [] };
    for (const each of [specifier, `${specifier}/tsconfig.json`]) this.specifier(each, folder, resolution);
    return resolution;
  }

  private specifier(specifier: string, folder: string, into: Resolution): void {
    if (/^(\.\.?(\/|$)|\/)/.test(specifier)) {
      this.path(resolve(folder, specifier), into);
      if (specifier.includes("%"))
        this.path(resolve(folder, decodeURI(specifier.replace(/%(?![0-9a-f]{2})/gi, "%25"))), into);
    } else if (specifier.startsWith("#")) {
      const scope = ancestors(folder).find((each) => this.tree.names(each).has("package.json")) ?? folder;
      for (const target of mapped(this.tree.json(join(scope, "package.json"))?.imports, specifier))
        if (!target.startsWith("#")) this.specifier(target, scope, into);
    } else if (!isPlatformModule(specifier)) {
      this.bare(specifier, folder, into);
    }
  }

  private bare(specifier: string, folder: string, into: Resolution): void {
    const name = packageName(specifier);
    const subpath = `.${specifier.slice(name.length)}`;
    const places = ancestors(folder).map((each) => join(each, "node_modules", name));
    const nearest = places.findIndex((place) => this.tree.locate(place).kind === "directory");
    into.probes.push(
      ...places
        .slice(0, nearest < 0 ? undefined : nearest + 1)
        .map((stem) => ({ stem, endings: ["", "/package.json"] })),
    );
    const installed = nearest < 0 ? [] : [this.tree.locate(places[nearest] as string).path];
    for (const home of new Set([...installed, ...(this.workspaces.get(name) ?? [])])) {
      into.packages.push(home);
      into.probes.push({ stem: join(home, "package.json"), endings: [""] });
      const targets = mapped(this.tree.json(join(home, "package.json"))?.exports, subpath);
      for (const target of targets.length > 0 ? targets : [subpath]) this.path(resolve(home, target), into);
    }
  }

  private path(path: string, into: Resolution): void {
    const { files, probes } = this.byPath.getOrInsertComputed(path, () => {
      const found: Resolution = { files: [], probes: [], packages: [] };
      this.search(path, found, true);
      return found;
    });
    into.files.push(...files);
    into.probes.push(...probes);
  }

  private search(path: string, into: Resolution, mayBePackage: boolean): void {
    const ending = /\.[cm]?jsx?$/.exec(path)?.[0] ?? "";
    this.probe(path, IMPLIED, into);
    if (SOURCES[ending]) this.probe(path.slice(0, -ending.length), SOURCES[ending], into);
    if (ending && this.tree.locate(path).kind !== "directory") return;
    this.probe(join(path, "index"), IMPLIED, into);
    if (!mayBePackage) return;
    into.probes.push({ stem: join(path, "package.json"), endings: [""] });
    const manifest = this.tree.names(path).has("package.json") ? this.tree.json(join(path, "package.json")) : undefined;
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

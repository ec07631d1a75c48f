/** The packages of an application: its own, and those that are installed for it. */
import { basename, dirname, join, relative, resolve } from "node:path";
import { ancestors, isRecord, isWithin, type SourceTree } from "../tree.ts";
import { globMatcher } from "./globs.ts";

export interface Package {
  /** As it is imported. */
  name: string;
  /** Real. */
  folder: string;
}

export const strings = (value: unknown): string[] =>
  typeof value === "string" ? [value] : typeof value === "object" && value ? Object.values(value).flatMap(strings) : [];

const keysOf = (value: unknown): string[] => (isRecord(value) ? Object.keys(value) : []);

export class Packages {
  /** The target's own folder, and its workspaces. */
  readonly own: string[];
  readonly workspaces = new Map<string, string[]>();
  private installed: Package[] | undefined;
  private bins: Set<string> | undefined;

  constructor(
    private readonly tree: SourceTree,
    private readonly root: string,
    private readonly libraryPath: readonly string[],
  ) {
    this.own = [root, ...this.findWorkspaces()];
    for (const folder of this.own) {
      const { name, exports } = this.manifest(folder);
      if (typeof name === "string" && (folder !== root || exports)) this.workspaces.getOrInsert(name, []).push(folder);
    }
  }

  manifest(folder: string): Record<string, unknown> {
    return this.tree.json(join(folder, "package.json")) ?? {};
  }

  declares(folder: string, name: string): boolean {
    const { dependencies, devDependencies, peerDependencies } = this.manifest(folder);
    return [dependencies, devDependencies, peerDependencies].some((each) => keysOf(each).includes(name));
  }

  hasExportsMap(name: string): boolean {
    return this.all().some((each) => each.name === name && this.manifest(each.folder).exports !== undefined);
  }

  /** Where packages are looked up from the target. */
  installFolders(): string[] {
    const near = [...ancestors(this.root), ...this.own].map((folder) => join(folder, "node_modules"));
    return [...new Set([...near, ...this.libraryPath])].filter(
      (folder) => this.tree.locate(folder).kind === "directory",
    );
  }

  /** Every copy of every package, under its folder's name and under its own. */
  all(): Package[] {
    if (this.installed) return this.installed;
    const { tree } = this;
    const found = new Map<string, Package>();
    const note = (name: unknown, folder: string): void =>
      void (typeof name === "string" && found.set(`${name} ${folder}`, { name, folder }));
    for (const folder of this.own) note(this.manifest(folder).name, folder);
    const shelves = new Set(this.installFolders().map((folder) => tree.locate(folder).path));
    for (const shelf of shelves) {
      const names = [...tree.names(shelf)].flatMap((name) =>
        /^(?:@|\.(?:pnpm|bun|store)$)/.test(name)
          ? [...tree.names(join(shelf, name))].map((inner) => `${name}/${inner}`)
          : name.startsWith(".")
            ? []
            : [name],
      );
      for (const name of names) {
        const { path, kind } = tree.locate(join(shelf, name));
        if (kind !== "directory") continue;
        if (tree.names(path).has("node_modules")) shelves.add(tree.locate(join(path, "node_modules")).path);
        if (!name.startsWith(".")) for (const each of [name, this.manifest(path).name]) note(each, path);
      }
    }
    this.installed = [...found.values()];
    return this.installed;
  }

  /** The files that manifests name as programs, which need not end in `.js`. */
  programs(): ReadonlySet<string> {
    this.bins ??= new Set(
      this.all().flatMap(({ folder }) =>
        strings(this.manifest(folder).bin).map((bin) => this.tree.locate(resolve(folder, bin)).path),
      ),
    );
    return this.bins;
  }

  /**
   * The installed packages that a missing one may depend on: none if it is optional or undeclared, those that the
   * lock file names, or else all.
   */
  neededBy(name: string, folder: string): string[] {
    const home = ancestors(folder).find((each) => typeof this.manifest(each).name === "string" || each === this.root);
    const { dependencies, optionalDependencies } = this.manifest(home ?? this.root);
    if (!keysOf(dependencies).includes(name) || keysOf(optionalDependencies).includes(name)) return [];
    const { packages } = this.tree.json(join(this.root, "package-lock.json")) ?? {};
    const locked = Object.entries(isRecord(packages) ? packages : {});
    const needed = new Set([name]);
    let isKnown = true;
    for (const each of needed) {
      const entries = locked
        .filter(([path]) => path.endsWith(`node_modules/${each}`))
        .map(([, entry]) => (isRecord(entry) ? entry : {}));
      if (each === name) isKnown = entries.length > 0;
      for (const entry of entries)
        for (const kind of ["dependencies", "peerDependencies", "optionalDependencies"])
          for (const inner of keysOf(entry[kind])) needed.add(inner);
    }
    return this.all().flatMap((each) =>
      !this.own.includes(each.folder) && (!isKnown || needed.has(each.name)) ? [each.folder] : [],
    );
  }

  /** The TypeScript that one of the target's own files is compiled from, whether or not it has been. */
  sourcesOf(path: string): string[] {
    const home = this.own.findLast((folder) => isWithin(folder, path));
    if (!home || relative(home, path).includes("node_modules") || !/\.[cm]?js$|\/[^.]*$/.test(path)) return [];
    const [first = "", ...rest] = relative(home, path)
      .replace(/\.[cm]?js$/, "")
      .split("/");
    const { compilerOptions } = this.tree.json(join(home, "tsconfig.json")) ?? {};
    const { outDir, rootDir } = isRecord(compilerOptions) ? compilerOptions : ({} as Record<string, unknown>);
    const built =
      typeof outDir === "string" && isWithin(resolve(home, outDir), path) ? resolve(home, outDir) : undefined;
    const tails = built
      ? [relative(built, path).replace(/\.[cm]?js$/, "")]
      : /^(?:dist|build|out|lib)$/.test(first)
        ? [rest.join("/"), rest.slice(1).join("/")]
        : [];
    const stems = tails.flatMap((tail) =>
      [...strings(rootDir), "src", "source", "."].map((folder) => resolve(home, folder, tail)),
    );
    return [...new Set([...stems, join(dirname(path), basename(path).replace(/\.[cm]?js$/, ""))])]
      .flatMap((stem) =>
        [".ts", ".tsx", ".mts", ".cts", ...(stem.startsWith(dirname(path)) ? [] : [".js", ".jsx", ".mjs"])].map(
          (ending) => this.tree.locate(stem + ending),
        ),
      )
      .flatMap((place) => (place.kind === "file" && place.path !== path ? [place.path] : []));
  }

  /** Where its list cannot be read, any folder may be one. */
  private pnpmWorkspaces(): string[] {
    if (!this.tree.names(this.root).has("pnpm-workspace.yaml")) return [];
    try {
      const settings = Bun.YAML.parse(this.tree.text(join(this.root, "pnpm-workspace.yaml")) ?? "");
      return isRecord(settings) ? strings(settings.packages) : [];
    } catch {
      return ["**"];
    }
  }

  private findWorkspaces(): string[] {
    const { tree, root } = this;
    const { workspaces } = this.manifest(root);
    const listed = [
      ...strings(isRecord(workspaces) ? workspaces.packages : workspaces),
      ...strings(tree.settings(join(root, "lerna.json"))?.packages),
      ...this.pnpmWorkspaces(),
    ].map((glob) => glob.replace(/(?<=^!?)\.\/|\/$/g, ""));
    const globs = listed.filter((glob) => glob !== "" && !glob.startsWith("!"));
    if (globs.length === 0) return [];
    const ignore = listed.flatMap((glob) => (/^!./.test(glob) ? [glob.slice(1)] : []));
    const isListed = globMatcher(globs, { ignore });
    return tree
      .filesUnder(root, (folder) => basename(folder) !== "node_modules")
      .filter(
        (path) =>
          basename(path) === "package.json" && dirname(path) !== root && isListed(relative(root, dirname(path))),
      )
      .filter((path) => tree.json(path) || !tree.isTemplate(path))
      .map((path) => dirname(path));
  }
}

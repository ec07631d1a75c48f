/** An application as it lies on disk: its files, its packages, and what a specifier names among them. */
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { JS_PLATFORM } from "../../facts/javascript.ts";
import type { Workspace } from "../front-end.ts";
import { isGarbled } from "../text.ts";
import { ancestors, isRecord, isWithin, type SourceTree } from "../tree.ts";
import { ASSET, COMPILED, COMPONENT, DECLARATIONS, isSource, NATIVE } from "./file-kinds.ts";
import { lowerScript, type Script, unreadable } from "./lower/lower.ts";
import type { JsxSettings } from "./lower/lowering.ts";
import { Packages } from "./packages.ts";
import { quotedSpecifiers } from "./parse.ts";
import { packageName, Resolver } from "./resolver.ts";

export type Way = "import" | "require";

const COMPUTED_IMPORT = /\b(?:require|import)\s*\(\s*(?!["'][^"'\n]*["']\s*\))|\beval\b/;
const BYTES_PER_NODE = 16;
const NODE_CONDITIONS = ["node", "node-addons", "module-sync", "default"];

export class Installation {
  readonly tree: SourceTree;
  readonly root: string;
  readonly packages: Packages;
  /** Whether something other than Node may resolve its imports. Every condition and main field then counts. */
  readonly isBundled: boolean;
  readonly assumesLocalImports: boolean;
  private readonly resolvers: Record<Way | "any", Resolver>;
  private readonly scripts = new Map<string, Script>();
  private readonly resolved = new Map<string, string[]>();
  private listing: string[] | undefined;

  constructor(private readonly workspace: Workspace) {
    const { tree, root, libraryPath } = workspace;
    this.tree = tree;
    this.root = root;
    this.assumesLocalImports = workspace.assume.includes("local-imports");
    this.packages = new Packages(tree, root, libraryPath);
    const resolver = (way?: Way): Resolver =>
      new Resolver(tree, this.packages.workspaces, undefined, {
        libraryPath,
        conditions: way && new Set([way, ...NODE_CONDITIONS]),
      });
    this.resolvers = { import: resolver("import"), require: resolver("require"), any: resolver() };
    this.isBundled =
      ["bun.lock", "bun.lockb", "deno.json"].some((name) => tree.names(root).has(name)) ||
      JS_PLATFORM.bundlers.some(
        (name) => this.packages.declares(root, name) && tree.locate(join(root, "node_modules", name)).kind,
      );
  }

  files(): string[] {
    return this.everything().filter(isSource);
  }

  filesUnder(folders: readonly string[]): string[] {
    return folders
      .flatMap((folder) => this.tree.filesUnder(folder, (each) => basename(each) !== "node_modules"))
      .filter(isSource);
  }

  /** The files that a package gives for a subpath, to either way of importing it. */
  exposedBy(home: string, subpath: string): string[] {
    const ways = this.isBundled ? (["any"] as const) : (["import", "require"] as const);
    const files = ways.flatMap((way) => this.resolvers[way].inPackage(home, subpath));
    return [...new Set(files)]
      .filter((path) => !DECLARATIONS.test(path))
      .flatMap((path) => [path, ...this.packages.sourcesOf(path)]);
  }

  script(path: string): Script {
    return this.scripts.getOrInsertComputed(path, () => {
      const name = this.printable(path);
      if (NATIVE.test(path)) return unreadable(path, name, "is native code");
      if (COMPONENT.test(path)) return unreadable(path, name, "is in a language that is not read");
      const lower = (text: string): Script => lowerScript(path, name, text, () => this.jsxSettings(dirname(path)));
      const text = this.tree.text(path);
      const script = text === undefined ? unreadable(path, name, "cannot be read") : lower(text);
      // `require` runs a file of any name that parses. One that does not is a bundler's asset.
      return ASSET.test(path) && script.fault !== undefined ? lower("") : script;
    });
  }

  /** Like `script`, but one that was not needed before is not kept. */
  glance(path: string): Script {
    const isKept = this.scripts.has(path);
    const script = this.script(path);
    if (!isKept) this.scripts.delete(path);
    return script;
  }

  /** Whether Node gives it `module` and `exports`. Under a bundler, that may differ from one build to another. */
  isCommonJs(path: string): boolean {
    if (this.isBundled || this.script(path).isEsm) return false;
    const home = ancestors(dirname(path)).find((folder) => this.tree.names(folder).has("package.json"));
    return path.endsWith(".cjs") || (path.endsWith(".js") && this.packages.manifest(home ?? "/").type !== "module");
  }

  /** About how many nodes a file has, without parsing it. */
  sizeOf(path: string): number {
    return (this.tree.bytes(path)?.length ?? 0) / BYTES_PER_NODE;
  }

  /** A path as traces give it, with nothing of this machine. */
  printable(path: string): string {
    if (!isAbsolute(path)) return path;
    const library = isWithin(this.root, path)
      ? undefined
      : this.workspace.libraryPath.find((folder) => isWithin(folder, path));
    return relative(library ?? this.root, path).replaceAll("\\", "/") || ".";
  }

  /** The folder of the installed package that holds a file, or the target's. */
  homeOf(path: string): string {
    return /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? this.root;
  }

  /** TypeScript and JSX are compiled before they run, so an `import` in them may become a `require`. */
  resolve(specifier: string, folder: string, way: Way, importer = ""): string[] {
    const isCompiled = COMPILED.test(importer);
    return this.resolved.getOrInsertComputed(`${way}${+isCompiled}${folder}\0${specifier}`, () => {
      const through = (...ways: (Way | "any")[]): string[] =>
        [...new Set(ways.flatMap((each) => this.resolvers[each].resolve(specifier, folder).files))].filter(
          (path) => !DECLARATIONS.test(path),
        );
      const chosen = this.isBundled ? through("any") : isCompiled ? through("import", "require") : through(way);
      const found = chosen.length > 0 ? chosen : through("any");
      const plain = isCompiled || this.isBundled ? undefined : found.filter((path) => !COMPILED.test(path));
      if (found.length > 0)
        return [
          ...new Set((plain?.length ? plain : found).flatMap((path) => [path, ...this.packages.sourcesOf(path)])),
        ];
      // A workspace that has not been built yet.
      const tried = this.resolvers.any.resolve(specifier, folder).probes;
      return [...new Set(tried.flatMap(({ stem }) => this.packages.sourcesOf(stem)))];
    });
  }

  isTypesOnly(specifier: string, folder: string): boolean {
    const { any } = this.resolvers;
    return [specifier, `@types/${specifier}`].some((each) =>
      any.resolve(each, folder).files.some((path) => DECLARATIONS.test(path)),
    );
  }

  /** Whether a path alias of TypeScript's applies to a specifier. */
  isAlias(specifier: string, folder: string): boolean {
    return this.resolvers.any.tsConfigs.aliases(specifier, folder).length > 0;
  }

  /** The scripts that a command line or a path names. */
  scriptsIn(command: string, folder: string): string[] {
    const words = [command, ...command.split(/[\s"']+/)].filter((word) => /[./]/.test(word) && !word.includes("\n"));
    const places = words.flatMap((word) => [resolve(this.root, word), resolve(folder, word)]);
    const files = places.flatMap((place) =>
      this.tree.locate(place).kind === "directory" ? [] : this.resolve(place, folder, "require"),
    );
    return [...new Set(files)].filter(
      (path) => isSource(path) && (isWithin(this.root, path) || path.includes("/node_modules/")),
    );
  }

  /** What a file that was not parsed seems to import. Undefined stands for anything. */
  guessImports(path: string): (string | undefined)[] {
    if (NATIVE.test(path)) return [];
    const text = this.tree.text(path);
    return text === undefined || isGarbled(text) || COMPUTED_IMPORT.test(text) ? [undefined] : quotedSpecifiers(text);
  }

  /** Whether a file names the module system, so that `_load` or `_compile` in it may be that of `Module`. */
  mentionsLoader(path: string): boolean {
    return /["'](?:node:)?module["']|\bmodule\.constructor\b/.test(this.tree.text(path) ?? "");
  }

  /** What a module that should be there could load, once it is. One that is optional or undeclared is simply absent. */
  neededByMissing(specifier: string, importer: string): string[] {
    const mayBeAlias =
      this.homeOf(importer) === this.root &&
      this.resolvers.any.tsConfigs.isPartial(dirname(importer)) &&
      !this.packages.own.some((folder) => this.packages.declares(folder, packageName(specifier)));
    if (/^[./]/.test(specifier) || mayBeAlias)
      return this.homeOf(importer) === this.root && !/\.json$/.test(specifier) && !ASSET.test(specifier)
        ? this.files()
        : [];
    const homes = this.packages.neededBy(packageName(specifier), dirname(importer));
    return this.files().filter((path) => homes.some((home) => isWithin(home, path)));
  }

  /** Every file of the target and of its packages, of whatever kind. */
  everything(): string[] {
    const folders = new Set([this.root, ...this.packages.installFolders()]);
    this.listing ??= [
      ...new Set([...folders].flatMap((folder) => this.tree.filesUnder(folder, (each) => basename(each) !== ".cache"))),
    ].sort();
    return this.listing;
  }

  private jsxSettings(folder: string): JsxSettings {
    const options = ancestors(folder).flatMap((each) => this.resolvers.any.tsConfigs.options(each));
    const strings = (...keys: string[]): string[] =>
      options
        .flatMap((each) => keys.map((key) => (isRecord(each) ? each[key] : undefined)))
        .filter((value) => typeof value === "string");
    return {
      factories: [
        "React.createElement",
        "React.Fragment",
        "h",
        "Fragment",
        "jsx",
        "m",
        ...strings("jsxFactory", "jsxFragmentFactory"),
      ],
      sources: [...new Set(["react", "preact", ...strings("jsxImportSource")])],
    };
  }
}

/**
 * Where a Python application's code is: its own source folders, and those that hold installed dependencies. No
 * interpreter is asked, so `sys.path` is inferred from virtual environments, `.pth` files and the library path.
 */
import { basename, dirname, join, relative, resolve } from "node:path";
import { PYTHON } from "../../../facts/python.ts";
import type { Workspace } from "../../front-end.ts";
import { LINE_END } from "../../text.ts";
import { isWithin, type SourceTree } from "../../tree.ts";

const IGNORED = new Set(["node_modules", "__pycache__", ".git", ".hg", ".tox", ".nox"]);
const INSTALLED = new Set(["site-packages", "dist-packages"]);
const SHEBANG = /^#!.*\b(?:python|pypy)[\d.]*\b/;
const SCRIPT_FOLDERS = new Set(["bin", "scripts"]);

export const isSource = (path: string): boolean => /\.pyw?$/.test(path);

export function isScript(tree: SourceTree, path: string): boolean {
  if (isSource(path)) return true;
  const bytes = tree.locate(path).kind === "file" && !/\.[cm]?[jt]sx?$|\.go$/.test(path) ? tree.bytes(path) : undefined;
  return bytes !== undefined && SHEBANG.test(Buffer.from(bytes.subarray(0, 200)).toString("latin1"));
}

export const isPackage = (tree: SourceTree, folder: string): boolean => tree.names(folder).has("__init__.py");

export class Environment {
  /** The target's own Python files, vendored ones too. */
  readonly ownFiles: string[] = [];
  /** Every folder of the target outside its virtual environments. */
  readonly folders: string[] = [];
  /** Folders of installed dependencies, in the order searched. */
  readonly sites: string[] = [];
  /** Folders that `.pth` files add. */
  readonly added: string[] = [];
  /** The `.pth` files that run code when the interpreter starts. */
  readonly startup: string[] = [];
  readonly tree: SourceTree;
  readonly root: string;
  /** Whether the user has declared that dependencies load only what the program mentions. */
  readonly loadsOnlyMentioned: boolean;
  private recorded: Set<string> | undefined;
  private all: string[] | undefined;

  constructor({ tree, root, libraryPath, environment, assume }: Workspace) {
    this.loadsOnlyMentioned = assume.includes("local-imports");
    [this.tree, this.root] = [tree, root];
    const found = this.walk(new Set(libraryPath.filter((path) => path !== root)));
    if (this.ownFiles.length === 0 && libraryPath.length === 0 && found.length === 0) return;
    const active = environment.VIRTUAL_ENV ? this.sitesOf(tree.locate(resolve(environment.VIRTUAL_ENV)).path) : [];
    const given = libraryPath.flatMap((folder) => (this.isEnvironment(folder) ? this.sitesOf(folder) : [folder]));
    this.sites.push(...new Set([...given, ...found, ...active]));
    for (const site of this.sites)
      for (const name of tree.names(site)) if (/\.(?:pth|egg-link)$/.test(name)) this.readPathFile(join(site, name));
  }

  /** Every source file, sorted. */
  files(): string[] {
    const enters = (path: string): boolean => !IGNORED.has(basename(path));
    const installed = (): string[] =>
      [...this.sites, ...this.added].flatMap((site) => (site === this.root ? [] : this.tree.filesUnder(site, enters)));
    this.all ??= [...new Set([...this.ownFiles, ...installed().filter(isSource)])].sort();
    return this.all;
  }

  /** The folder of dependencies that holds a file. */
  siteOf(path: string): string | undefined {
    const holds = (site: string): boolean =>
      isWithin(site, path) && !(isWithin(site, this.root) && isWithin(this.root, path));
    return this.sites.find(holds) ?? this.added.find((site) => !isWithin(this.root, site) && holds(site));
  }

  isOwn(path: string): boolean {
    if (this.siteOf(path) !== undefined || !isWithin(this.root, path)) return false;
    return !relative(this.root, dirname(path))
      .split("/")
      .some((name) => PYTHON.vendorFolders.has(name));
  }

  /** Whether a file is a dependency's, though `pip install --target` may have put it among the target's own. */
  isInstalled(path: string): boolean {
    const { tree, root } = this;
    this.recorded ??= new Set(
      [...tree.names(root)]
        .filter((name) => name.endsWith(".dist-info"))
        .flatMap((name) => tree.text(join(root, name, "RECORD"))?.match(/^[^,\n]+/gm) ?? [])
        .map((file) => join(root, file)),
    );
    return !this.isOwn(path) || this.recorded.has(path);
  }

  /** What traces call a file. */
  nameOf(path: string): string {
    const site = isWithin(this.root, path) ? undefined : this.siteOf(path);
    return (site ? join("site-packages", relative(site, path)) : relative(this.root, path)).replaceAll("\\", "/");
  }

  /** Lists the target's own files, and gives the folders of dependencies that lie in it. */
  private walk(given: ReadonlySet<string>): string[] {
    const { tree, root } = this;
    const sites: string[] = [];
    const folders = new Set([root]);
    for (const folder of folders) {
      const names = tree.names(folder);
      if (folder !== root && this.isEnvironment(folder)) sites.push(...this.sitesOf(folder));
      else if (folder !== root && (given.has(folder) || this.isSite(folder))) sites.push(folder);
      else {
        this.folders.push(folder);
        for (const name of names) {
          const { path, kind } = tree.locate(join(folder, name));
          if (kind === "directory" && !IGNORED.has(name)) folders.add(path);
          else if (kind === "file" && isSource(name)) this.ownFiles.push(path);
          else if (
            kind === "file" &&
            !name.includes(".") &&
            SCRIPT_FOLDERS.has(basename(folder)) &&
            isScript(tree, path)
          )
            this.ownFiles.push(path);
        }
      }
    }
    this.ownFiles.sort();
    return sites;
  }

  private isEnvironment(folder: string): boolean {
    const names = this.tree.names(folder);
    return names.has("pyvenv.cfg") || names.has("conda-meta");
  }

  /** `pip install --target` leaves a record of each distribution. */
  private isSite(folder: string): boolean {
    const names = this.tree.names(folder);
    return (
      INSTALLED.has(basename(folder)) ||
      (!names.has("__init__.py") && names.values().some((name) => name.endsWith(".dist-info")))
    );
  }

  private sitesOf(environment: string): string[] {
    const { tree } = this;
    return ["lib", "lib64", "Lib"]
      .map((name) => join(environment, name))
      .flatMap((lib) => [lib, ...Array.from(tree.names(lib), (name) => join(lib, name))])
      .map((folder) => tree.locate(join(folder, "site-packages")))
      .flatMap(({ path, kind }) => (kind === "directory" ? [path] : []));
  }

  private readPathFile(path: string): void {
    const lines = (this.tree.text(path) ?? "").split(LINE_END).filter((line) => line.trim() && !line.startsWith("#"));
    if (lines.some((line) => /^import[ \t]/.test(line))) this.startup.push(path);
    for (const line of lines.filter((each) => !/^import[ \t]/.test(each))) {
      const { path: folder, kind } = this.tree.locate(resolve(dirname(path), line.trim()));
      if (kind === "directory" && !this.sites.includes(folder) && !this.added.includes(folder)) this.added.push(folder);
    }
  }
}

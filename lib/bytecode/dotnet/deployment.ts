/**
 * All the assemblies that a target may load: those that its `deps.json` lists, those beside it and those on the
 * library path. The shared framework is never read, even where a self-contained program carries it.
 */
import { basename } from "node:path";
import { AssayError } from "../../error.ts";
import { DOTNET } from "../../facts/dotnet.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import type { Container, Found, Package } from "../front-end.ts";
import { Assembly, type Origin } from "./assembly.ts";
import { type Library, parseJson, readDeps, textOf } from "./deps.ts";
import { readMetadata } from "./metadata.ts";
import { ASSEMBLY_NAME, fileIn, filesIn, stemOf, type Target } from "./target.ts";

const MAX_RUNTIMES_DEPTH = 4;

/** What a failure to read means for a proof. Any other error is passed on. */
export function asReason(error: unknown): Reason {
  if (!(error instanceof AssayError)) throw error;
  return { code: error.code === "damaged-file" ? "damaged-assembly" : "unreadable-assembly", message: error.message };
}

export class Deployment {
  readonly own: Assembly[];
  /** Those that are there, and those that a `deps.json` promises. */
  readonly assemblies: Assembly[] = [];
  /** Native libraries, and the packages of which no assembly is read. */
  readonly unread: Container[] = [];
  /** The text of the `runtimeconfig.json` files. */
  readonly settings: string;
  /** The values in the `.config` files, any of which may name a type. */
  readonly configured: string[];
  private readonly libraries: Library[];
  private readonly byIdentity = new Map<string, Assembly>();
  private readonly seen = new Map<string, Assembly | undefined>();
  private readonly isSelfContained: boolean;

  constructor(
    private readonly target: Target,
    private readonly libraryPath: readonly Found[],
  ) {
    const { disk, folder } = target;
    const beside = (suffix: string) => target.own.flatMap((path) => fileIn(disk, folder, stemOf(path) + suffix) ?? []);
    const deps = beside(".deps.json");
    // A library in a program's folder has no deps.json of its own.
    const others = deps.length > 0 ? [] : filesIn(disk, folder, /\.deps\.json$/i);
    this.libraries = [...deps, ...others].flatMap((path) => readDeps(path, disk.read(path)));
    this.settings = beside(".runtimeconfig.json")
      .map((path) => JSON.stringify(parseJson(path, disk.read(path))))
      .join("");
    this.configured = [...beside(".exe.config"), ...beside(".dll.config")].flatMap((path) =>
      Array.from(textOf(disk.read(path)).matchAll(/=\s*(["'])(.*?)\1/gs), (match) => match[2] ?? ""),
    );
    this.isSelfContained = fileIn(disk, folder, "System.Private.CoreLib.dll") !== undefined;
    this.own = target.own.map((path) => {
      const metadata = readMetadata(path, disk.read(path));
      if (metadata?.isReference)
        throw new AssayError("reference-assembly", {
          message: `${path} is a reference assembly, which holds no code`,
          hint: "Name the assembly of that name in the folder that the project was built to.",
        });
      if (metadata)
        return this.add({ name: basename(path), path, metadata, packages: this.packagesOf(basename(path)) });
      throw new AssayError("damaged-file", { message: `${path} is not an assembly`, hint: "Build the project again." });
    });
    this.readListed();
    for (const path of filesIn(disk, folder, ASSEMBLY_NAME)) if (!this.isCarried(path)) this.read(basename(path), path);
    this.readRuntimes("runtimes", 0);
    for (const { path, kind } of libraryPath)
      for (const file of kind === "directory" ? filesIn(disk, path, ASSEMBLY_NAME) : [path])
        if (!this.isCarried(file)) this.read(basename(file), file);
    const held = new Set([...this.assemblies, ...this.unread].flatMap(({ packages }) => packages.map(keyOf)));
    for (const [key, each] of new Map(this.libraries.map((library) => [keyOf(library.package), library.package])))
      if (!held.has(key)) this.unread.push({ kind: "container", name: each.name, path: undefined, packages: [each] });
    for (const group of Map.groupBy(this.assemblies, ({ identity }) => identity.toLowerCase()).values())
      for (const each of group) each.twins = group.filter((other) => other !== each);
  }

  /** By simple name. One that is not there is the framework's, or else missing. */
  readonly find = (identity: string): Assembly =>
    this.byIdentity.getOrInsertComputed(identity.toLowerCase(), () => {
      const name = `${identity}.dll`;
      return new Assembly({ name, problem: DOTNET.framework.test(identity) ? undefined : missing(name) }, this.find);
    });

  /** The framework has one of this name, and would then use this one in its place. */
  replacesFramework({ identity }: Assembly): boolean {
    // Without a runtimeconfig.json, only the references tell of the frameworks.
    const names =
      this.settings || this.own.flatMap(({ references }) => references.map((each) => `"${each.identity}.`)).join();
    const hasMore = /"Microsoft\.(AspNetCore|WindowsDesktop)\./.test(names);
    return DOTNET.coreAssemblies.has(identity) || (hasMore && DOTNET.framework.test(identity));
  }

  /** Those that an assembly which could not be read may use: by `deps.json`, or else all but the programs. */
  dependenciesOf({ packages }: Assembly): Assembly[] {
    const isProgram = (each: Assembly): boolean => this.own.includes(each) && each.metadata.entryPoint !== 0;
    const names = new Set(packages.map(({ name }) => name.toLowerCase()));
    const entries = (name: string) => this.libraries.filter((each) => each.package.name.toLowerCase() === name);
    // Only NuGet records all that a library needs.
    const isKnown = names.size > 0 && [...names].flatMap(entries).every(({ type }) => type === "package");
    for (const name of names)
      for (const each of entries(name)) for (const next of each.dependencies) names.add(next.toLowerCase());
    const isNeeded = (each: Assembly): boolean =>
      each.packages.length === 0 || each.packages.some(({ name }) => names.has(name.toLowerCase()));
    return this.assemblies.filter((each) => !isProgram(each) && (!isKnown || isNeeded(each)));
  }

  private packagesOf(name: string): Package[] {
    const holders = this.libraries.filter(({ assets }) => assets.some((each) => each.name === name));
    return [...new Map(holders.map((each) => [keyOf(each.package), each.package])).values()];
  }

  private isCarried(path: string): boolean {
    const name = basename(path);
    const holders = this.libraries.filter(({ assets }) => assets.some((each) => each.name === name));
    if (holders.length > 0) return holders.every(({ type }) => type === "runtimepack");
    return (
      /^(System\.Private\.CoreLib|mscorlib)$/.test(stemOf(name)) ||
      (this.isSelfContained && DOTNET.framework.test(stemOf(name)))
    );
  }

  private readListed(): void {
    const { target } = this;
    const { disk } = target;
    const folders = this.libraryPath.filter(({ kind }) => kind === "directory").map(({ path }) => path);
    const assets = this.libraries.flatMap(({ type, assets }) => (type === "runtimepack" ? [] : assets));
    for (const { name, kind, inPackages } of new Map(assets.map((each) => [each.name, each])).values()) {
      const path = [
        fileIn(disk, target.folder, name),
        ...folders.flatMap((folder) => [fileIn(disk, folder, name), fileIn(disk, folder, inPackages)]),
        this.libraryPath.find((each) => each.kind === "file" && basename(each.path) === name)?.path,
      ].find(Boolean);
      const packages = this.packagesOf(name);
      if (kind === "native") this.unread.push({ kind: "container", name, path: undefined, packages });
      else if (path ? !this.read(name, path) : kind === "code") {
        const problem = path
          ? { code: "damaged-assembly", message: `${name} is not an assembly with code` }
          : missing(name);
        this.add({ name, path, packages, problem });
      }
    }
  }

  private readRuntimes(name: string, depth: number): void {
    const found = this.target.disk.from(this.target.folder, name);
    if (found?.kind === "file" && ASSEMBLY_NAME.test(name)) this.read(name, found.path);
    if (found?.kind !== "directory" || depth >= MAX_RUNTIMES_DEPTH) return;
    for (const each of this.target.disk.list(found.path))
      if (each !== "native") this.readRuntimes(`${name}/${each}`, depth + 1);
  }

  /** Undefined for a file that is no assembly, or only a reference assembly. */
  private read(name: string, path: string): Assembly | undefined {
    if (this.seen.has(path)) return this.seen.get(path);
    const origin = { name, path, packages: this.packagesOf(name) };
    try {
      const metadata = readMetadata(name, this.target.disk.read(path));
      return this.seen.getOrInsert(
        path,
        metadata && !metadata.isReference ? this.add({ ...origin, metadata }) : undefined,
      );
    } catch (error) {
      return this.add({ ...origin, problem: asReason(error) });
    }
  }

  private add(origin: Origin): Assembly {
    const assembly = new Assembly(origin, this.find);
    this.assemblies.push(assembly);
    if (origin.path) this.seen.set(origin.path, assembly);
    const key = assembly.identity.toLowerCase();
    if (!this.byIdentity.get(key)?.isRead) this.byIdentity.set(key, assembly);
    return assembly;
  }
}

const keyOf = ({ name, version }: Package): string => `${name}/${version}`;
const missing = (name: string): Reason => ({ code: "missing-assembly", message: `${name} was not found` });

/**
 * The packages of a target and what each import stands for. Headers are read with the tokenizer, and a file is parsed
 * only when its code is asked for. Where modules of one target select different versions, an import stands for them
 * all.
 */
import { basename, dirname, join, relative } from "node:path";
import type { Parser } from "web-tree-sitter";
import { GO_FACTS } from "../../../facts/go.ts";
import type { Workspace } from "../../front-end.ts";
import { type Module, newModule } from "../../ir.ts";
import { isWithin } from "../../tree.ts";
import { GoFile } from "../file.ts";
import { Build, buildFolderOf, importPathOf, type Source } from "./build.ts";
import { Constraints, type Inclusion } from "./constraints.ts";
import { lowerFile } from "./lower.ts";
import type { Unit } from "./unit.ts";

export interface SourceFile {
  header: GoFile;
  /** Differs from the header's path when the file is a link. */
  realPath: string;
  isReadable: boolean;
  inclusion: Inclusion;
  package: Package;
}

export interface Package {
  path: string;
  name: string;
  folder: string;
  source: Source | undefined;
  /** Those that some build takes. */
  files: SourceFile[];
  /** The builds that link it. */
  builds: Set<Build>;
}

export interface Imported {
  path: string;
  isStandard: boolean;
  packages: Package[];
  /** The builds that lack it. */
  missing: Build[];
}

export const isGoFile = (path: string): boolean => path.endsWith(".go");

/** The go command looks into no such file or folder, unless it is told to. */
export const isHidden = (name: string): boolean => /^[._]|^testdata$/.test(name);

export const isStandard = (path: string): boolean => path === "C" || Object.hasOwn(GO_FACTS.packages, path);

export class Program {
  /** Every package that an entry's build links, on any platform. */
  readonly linked = new Set<Package>();
  readonly builds = new Map<string, Build>();
  private readonly constraints: Constraints;
  private readonly folders = new Map<string, Package[]>();
  private readonly sources = new Map<string, SourceFile>();
  private readonly labels = new Map<string, string>();
  private readonly modules = new Map<string, Module>();
  private readonly units = new Map<Module, Unit>();

  constructor(
    readonly workspace: Workspace,
    private readonly parser: Parser,
  ) {
    this.constraints = new Constraints(workspace.tags);
  }

  buildOf(folder: string): Build {
    const place = buildFolderOf(folder, this.workspace);
    return this.builds.getOrInsertComputed(place, () => {
      const build = new Build(place, this.workspace);
      for (const { folder, label } of [...build.trees, ...build.sources()])
        if (folder !== undefined && label !== undefined) this.labels.set(folder, label);
      return build;
    });
  }

  /**
   * The packages of a folder, by their clauses. Tests, and files that no build takes, are in them only if they are
   * entries.
   */
  packagesIn(folder: string, source: Source | undefined): Package[] {
    return this.folders.getOrInsertComputed(folder, () => {
      const { tree, entries } = this.workspace;
      const withTests = entries.some((path) => dirname(path) === folder && path.endsWith("_test.go"));
      const found = new Map<string, Package>();
      const broken: Omit<SourceFile, "package">[] = [];
      const add = (file: Omit<SourceFile, "package">, name: string, key = name): void => {
        const path = importPathOf(folder, source);
        const owner = found.getOrInsert(key, { path, name, folder, source, files: [], builds: new Set() });
        const member = { ...file, package: owner };
        owner.files.push(member);
        this.sources.set(file.header.path, member);
      };
      for (const name of [...tree.names(folder)].filter(isGoFile).sort()) {
        const { path, kind } = tree.locate(join(folder, name));
        const isEntry = entries.includes(path);
        if (kind === "directory" || (!isEntry && (isHidden(name) || (name.endsWith("_test.go") && !withTests))))
          continue;
        const text = tree.text(path);
        const header = new GoFile(join(folder, name), text ?? "");
        const inclusion = this.constraints.inclusionOf(header);
        const file = { header, realPath: path, isReadable: text !== undefined, inclusion };
        if (isEntry && (inclusion === "never" || isHidden(name)))
          add({ ...file, inclusion: "always" }, header.packageName, `${header.packageName} alone`);
        else if (inclusion === "never") continue;
        else if (header.isMalformed) broken.push(file);
        else add(file, header.packageName);
      }
      for (const file of broken) add(file, found.keys().next().value ?? basename(folder));
      return [...found.values()];
    });
  }

  /** Undefined for a file that is in no package. */
  fileOf({ path }: Module): SourceFile | undefined {
    return this.sources.get(path);
  }

  /** What a build would import by that path. Empty for a program, and undefined when nothing is there. */
  find(path: string, build: Build, from?: string): Package[] | undefined {
    const place = build.locate(path, from);
    if (!place) return undefined;
    const all = this.packagesIn(place.folder, place.source);
    const importable = all.filter(({ name }) => name !== "main" && !name.endsWith("_test"));
    // A test may import the program that it tests.
    return importable.length === 0 && place.folder === from ? all.filter(({ name }) => name === "main") : importable;
  }

  imported(path: string, from: Package): Imported {
    const found: Imported = { path, isStandard: isStandard(path), packages: [], missing: [] };
    if (found.isStandard) return found;
    for (const build of from.builds.size > 0 ? from.builds : this.builds.values()) {
      const packages = this.find(path, build, from.folder);
      if (packages) found.packages.push(...packages.filter((each) => !found.packages.includes(each)));
      else found.missing.push(build);
    }
    return found;
  }

  /** Notes that a build links a package, and so all that it imports. */
  link(first: Package, build: Build): void {
    const pending = [first];
    for (const each of pending) {
      if (each.builds.has(build)) continue;
      each.builds.add(build);
      this.linked.add(each);
      const paths = new Set(each.files.flatMap(({ header }) => header.imports.map(({ path }) => path)));
      for (const path of paths) if (!isStandard(path)) pending.push(...(this.find(path, build, each.folder) ?? []));
    }
  }

  /** The folders of a source that may hold its packages. */
  foldersOf({ folder, path }: Source): string[] {
    const { tree } = this.workspace;
    const folders = folder === undefined ? [] : [folder];
    for (const each of folders) {
      for (const name of [...tree.names(each)].sort()) {
        const inner = join(each, name);
        const place = isGoFile(name) || isHidden(name) ? undefined : tree.locate(inner);
        if (place?.kind !== "directory" || place.path !== inner || name === "node_modules") continue;
        const isApart = (name === "vendor" && each === folder) || (path !== "" && tree.names(inner).has("go.mod"));
        if (!isApart) folders.push(inner);
      }
    }
    return folders;
  }

  /** A file's module, which is empty until `unitOf` fills it. */
  moduleAt(path: string): Module {
    return this.modules.getOrInsertComputed(path, () => newModule(path, this.nameOf(path), 1));
  }

  unitOf(module: Module): Unit {
    return this.units.getOrInsertComputed(module, () => {
      const file = this.fileOf(module);
      const text = file?.isReadable ? file.header.text : this.workspace.tree.text(module.path);
      return lowerFile(this.parser, module, text);
    });
  }

  unitsOf({ files }: Package): Unit[] {
    return files.map(({ header }) => this.unitOf(this.moduleAt(header.path)));
  }

  private nameOf(path: string): string {
    const { root } = this.workspace;
    const isInside = isWithin(root, path);
    for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
      const label = this.labels.get(folder);
      if (label !== undefined && (!isInside || label.includes("@")))
        return join(label, relative(folder, path)).replaceAll("\\", "/");
    }
    return relative(root, path).replaceAll("\\", "/");
  }
}

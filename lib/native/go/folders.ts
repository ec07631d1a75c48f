/**
 * Which package each source folder holds, by the file names in the function table. They are a second witness: code that
 * was linked under another name than its own still says where it was written.
 */
import { posix } from "node:path";
import type { Catalogue, Linked } from "./catalogue.ts";
import { isUnder, looksStandard, unescapePath, withoutVendor } from "./names.ts";
import type { GoProgram } from "./program.ts";
import { type Copy, OWN } from "./tables.ts";

/** Since this release, the name of a closure includes the functions that were inlined on the way to it. */
const NAMES_INLINED_CLOSURES = 21;
const MAX_DEPTH = 64;

interface Folder {
  /** As an import path would end: without the module cache's versions and escapes. */
  path: string;
  /** Its functions, closures apart, by the package in their names. */
  functions: Map<string, Linked[]>;
  closures: number[];
  /** The package whose path it ends with. */
  named?: string;
}

export class Folders {
  /** A package that neither the build information nor a folder accounts for, as an obfuscator would leave. */
  readonly unexplained: string | undefined;
  private readonly byFile = new Map<string, Folder>();
  private readonly byPackage = new Map<string, Set<Folder>>();

  constructor(
    private readonly program: GoProgram,
    private readonly catalogue: Catalogue,
  ) {
    const { functions, info } = program;
    const folders = new Map<string, Folder>();
    for (const file of functions.files()) {
      // cgo's own files have no folder, and an assembly file may define any package's functions under their true names.
      if (!file.includes("/") || file.endsWith(".s")) continue;
      const path = importSpelling(posix.dirname(file));
      this.byFile.set(file, folders.getOrInsert(path, { path, functions: new Map(), closures: [] }));
    }
    catalogue.hosts.forEach((linked, host) => {
      const folder = linked.importPath === "" ? undefined : this.folderOf({ host, call: OWN });
      if (linked.enclosing) folder?.closures.push(host);
      else folder?.functions.getOrInsert(catalogue.keyOf(linked.importPath), []).push(linked);
    });
    const modules = [...(info.main ? [info.main] : []), ...info.dependencies];
    for (const folder of folders.values()) {
      const endings = endingsOf(folder.path);
      folder.named = endings.find((ending) => catalogue.packages.has(ending) && this.mayHold(folder, ending));
      const [commonest] = [...folder.functions].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
      const owners = folder.named === undefined ? [...endings, ...(commonest ? [commonest] : [])] : [folder.named];
      for (const owner of owners) this.byPackage.getOrInsert(owner, new Set()).add(folder);
    }
    const isNamed = new Set(Array.from(folders.values(), ({ named }) => named));
    this.unexplained = [...folders.values()]
      .filter(({ named }) => named === undefined)
      .flatMap((folder) => [...folder.functions.keys()])
      .find((path) => path !== "main" && !isNamed.has(path) && !modules.some((module) => isUnder(path, module.path)));
  }

  /** Whether a copy was written in a folder of that package. */
  isIn(copy: Copy, key: string): boolean {
    const folder = this.folderOf(copy);
    return folder !== undefined && this.of(key).includes(folder);
  }

  hasCode(key: string): boolean {
    return this.byPackage.has(key);
  }

  /** A function that was written in the package and linked under a name that hides its own. */
  renamedIn(key: string): string | undefined {
    for (const { functions, closures } of this.of(key)) {
      const foreign = [...functions].find(([other]) => other !== key)?.[1][0];
      if (foreign) return foreign.name;
      const orphan =
        this.program.minor < NAMES_INLINED_CLOSURES ? closures.find((host) => this.isOrphan(host)) : undefined;
      if (orphan !== undefined) return this.catalogue.hosts[orphan]!.name;
    }
    return undefined;
  }

  private of(key: string): Folder[] {
    return [...(this.byPackage.get(key) ?? [])];
  }

  /** `github.com/pkg/errors` ends as the standard `errors` does, so a short path needs a function to vouch for it. */
  private mayHold({ functions }: Folder, key: string): boolean {
    return functions.has(key) || !looksStandard(key);
  }

  private folderOf(copy: Copy): Folder | undefined {
    return this.byFile.get(this.program.functions.fileOf(copy) ?? "");
  }

  /** A closure that lies outside the lines of every copy in the functions that it is named after. */
  private isOrphan(host: number): boolean {
    const { functions } = this.program;
    const { importPath, symbol } = this.catalogue.hosts[host]!;
    const outer = Array.from(symbol.matchAll(/\./g), ({ index }) => symbol.slice(0, index));
    const parents = outer.flatMap((name) => this.catalogue.find(importPath, name)).flatMap(({ copies }) => copies);
    const position = functions.declaration({ host, call: OWN });
    const own = parents.filter(({ call }) => call === OWN);
    if (!position) return false;
    if (own.length === 0) return !this.isIn({ host, call: OWN }, this.catalogue.keyOf(importPath));
    return !own.some((parent) => {
      const lines = functions.lines(parent.host).filter(({ file }) => file === position.file);
      return [...Map.groupBy(lines, ({ call }) => call).values()].some(
        (copy) => copy.some(({ line }) => line <= position.line) && copy.some(({ line }) => line >= position.line),
      );
    });
  }
}

function importSpelling(folder: string): string {
  return unescapePath(folder.replace(/@[^/]*/g, "").replace(/!([a-z])/g, (_, letter: string) => letter.toUpperCase()));
}

/** The import paths that a folder may have, longest first. */
function endingsOf(folder: string): string[] {
  const parts = withoutVendor(folder).split("/").slice(-MAX_DEPTH);
  return parts.map((_, index) => parts.slice(index).join("/"));
}

/**
 * The installed files that a computed `dlopen` is likely to be for. They are found from the strings and
 * the names of the opening object and its users; that it opens nothing else is an assumption.
 */
import { basename, dirname } from "node:path";
import { AssayError } from "../../error.ts";
import { ELF_FACTS } from "../../facts/elf.ts";
import type { ElfObject } from "../elf/object.ts";
import type { ElfLoaded, ElfProcess } from "../loader/elf-process.ts";
import type { Found, Root } from "../loader/root.ts";
import { absolutePathsIn, libraryNamesIn } from "./strings.ts";

const PLUG_IN_NAME = /\.(so(\.\d+)*|node)$/;
/** A search of more folder entries than this is given up, and every export is suspect instead. */
const MAX_ENTRIES = 20_000;

export interface PlugIns {
  /** Real paths. */
  files: Set<string>;
  /** Names for the loader to search for. */
  names: Set<string>;
}

export function findPlugIns({ objects, root, search }: ElfProcess, opener: ElfLoaded): PlugIns {
  const users = new Set([opener]);
  for (const user of users) for (const object of objects) if (object.dependencies.includes(user)) users.add(object);
  const shared = search.sharedFolders();
  const general = new Set([...shared, ...ELF_FACTS.generalFolders.flatMap((path) => root.inside(path)?.path ?? [])]);
  for (const folder of general) general.add(dirname(folder));
  const keys = new Set(ELF_FACTS.keyFolders.map((path) => root.inside(path)?.path));

  const files = new Set<string>();
  const depths = new Map<string, number>();
  let entries = 0;
  const visit = (found: Found | undefined, depth: number, isNamed = true): void => {
    if (found?.kind !== "directory" || general.has(found.path) || depth <= (depths.get(found.path) ?? 0)) return;
    if (keys.has(found.path)) return;
    if (isNamed) depths.set(found.path, depth);
    for (const name of namesIn(root, found.path)) {
      if (++entries > MAX_ENTRIES)
        throw new AssayError("too-many-entries", { message: `more than ${MAX_ENTRIES} entries`, hint: "" });
      const entry = root.from(found.path, name);
      // Beside a program, a link to a system library is there for the linker.
      if (!isNamed && entry && general.has(dirname(entry.path))) continue;
      if (entry?.kind === "file" && PLUG_IN_NAME.test(name)) files.add(entry.path);
      else visit(entry, depth - 1, isNamed);
    }
  };
  for (const user of users) {
    for (const path of namedPaths(user.elf)) {
      const found = root.inside(path);
      if (found?.kind === "file" && PLUG_IN_NAME.test(path)) files.add(found.path);
      else visit(found, Infinity);
    }
    // A package keeps its modules in a folder of its own name, whose path it may work out from where it is installed.
    const home = dirname(user.elf.path);
    for (const folder of shared) visit(root.from(folder, packageName(user.elf)), Infinity);
    if (user.isPrivate) visit(root.from(home, `../lib/${packageName(user.elf)}`), Infinity);
    for (const [path] of search.privateFolders(user)) visit({ path, kind: "directory" }, 1);
    if (user.isPrivate) visit({ path: home, kind: "directory" }, 2, false);
  }
  return { files, names: new Set([...users].flatMap((user) => libraryNamesIn(user.elf.file))) };
}

/** The error names the folder without its path, which is this machine's. */
function namesIn(root: Root, folder: string): string[] {
  try {
    return root.list(folder);
  } catch (error) {
    if (!(error instanceof AssayError) || error.code !== "file-unreadable") throw error;
    throw new AssayError("closed-folder", { message: `this user may not list ${basename(folder)}/`, hint: "" });
  }
}

/** `python3.11`, for that program and for `libpython3.11.so.1.0`. */
function packageName({ path }: ElfObject): string {
  return basename(path).replace(/^lib(.+)\.so(\.\d+)*$/, "$1");
}

/**
 * The absolute paths among an object's strings. A list gives each of its parts, and a pattern its fixed folder.
 * What lies in the kernel's own file systems belongs to the running machine, and not to the program.
 */
export function namedPaths(elf: ElfObject): string[] {
  const paths = absolutePathsIn(elf.file).flatMap((text) => text.split(":"));
  return [...new Set(paths.map((path) => path.replace(/\/[^/]*[%*$?].*$/, "")))].filter(
    (path) => path.startsWith("/") && !ELF_FACTS.kernelFolders.some((folder) => `${path}/`.startsWith(`${folder}/`)),
  );
}

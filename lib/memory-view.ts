/** A file system that holds exactly the given files, and no link. */
import { posix } from "node:path";
import { AssayError } from "./error.ts";
import type { FileView } from "./file-view.ts";

function missing(path: string): never {
  throw new AssayError("file-missing", { message: `${path} does not exist`, hint: "Check the path." });
}

/** Places `files`, given by relative path, under the absolute folder `root`. */
export function memoryView(root: string, files: ReadonlyMap<string, Uint8Array>): FileView {
  const key = (path: string): string => posix.resolve("/", path.replaceAll("\\", "/"));
  const contents = new Map<string, Uint8Array>();
  const folders = new Map<string, Set<string>>();
  for (const [name, bytes] of files) {
    const file = key(`${root}/${name}`);
    contents.set(file, bytes);
    for (let path = file; path !== "/"; path = posix.dirname(path)) {
      const folder = posix.dirname(path);
      folders.set(folder, (folders.get(folder) ?? new Set<string>()).add(posix.basename(path)));
    }
  }
  return {
    kind: (path) => (contents.has(key(path)) ? "file" : folders.has(key(path)) ? "directory" : undefined),
    readLink: missing,
    read: (path) => contents.get(key(path)) ?? missing(path),
    list: (path) => [...(folders.get(key(path)) ?? missing(path))].sort(),
  };
}

/** Packages that were installed beforehand: a Go module cache or a `node_modules`. Tests read them and never write. */
import { basename, join } from "node:path";
import { AssayError } from "../../error.ts";
import type { Digest } from "../../evidence/digest.ts";
import { digestTree } from "../../evidence/tree.ts";
import type { FileView } from "../../file-view.ts";
import type { Files } from "../../host/files.ts";

export const PACKAGES = "node_modules";

/** What runners write into `node_modules`. These are neither bound nor lent. */
const CACHES = [".cache", ".vite", ".vite-temp", ".vitest"];

export const digestDependencies = (files: FileView, folder: string): Digest => digestTree(files, folder, CACHES);

export function requireDependencies(files: FileView, folder: string, language: "go" | "js"): void {
  // Node follows a link to a package, and from there looks for its neighbours in a folder of this name.
  if (files.kind(folder) === "directory" && (language === "go" || basename(folder) === PACKAGES)) return;
  throw new AssayError("bad-dependencies", {
    message: `${folder} is not a folder${language === "go" ? "" : ` named ${PACKAGES}`}`,
    hint: "Give --dependencies a filled GOMODCACHE for Go, or an installed node_modules for JavaScript.",
  });
}

/** Fills `to` with links to the packages. A workspace's own link is copied, so that it leads into the checkout. */
export function lendPackages(files: Files, from: string, to: string): void {
  files.makeFolder(to);
  for (const name of files.list(from).filter((each) => !CACHES.includes(each))) {
    const [source, destination] = [join(from, name), join(to, name)];
    if (files.kind(source) === "link") files.copy(source, destination);
    else if (name.startsWith("@") || name === ".bin") lendPackages(files, source, destination);
    else files.link(source, destination);
  }
}

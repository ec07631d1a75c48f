/** Lists the files beneath a folder. Links are followed, so that nothing is silently left out; hidden entries are not read. */
import { dirname, join, resolve } from "node:path";
import { AssayError } from "./error.ts";
import type { FileKind, FileView } from "./file-view.ts";

/** Linux's own limit on the links in one path. */
const MAX_LINKS = 40;

/** What lies at the end of any links, and where. */
export function follow(files: FileView, start: string): { kind: FileKind | undefined; path: string } {
  let path = start;
  for (let links = 0; links < MAX_LINKS && files.kind(path) === "link"; links++) {
    path = resolve(dirname(path), files.readLink(path));
  }
  return { kind: files.kind(path), path };
}

/** The regular files beneath `root`, as relative paths with `/`. */
export function walk(files: FileView, root: string): string[] {
  const seen = new Set<string>();
  const beneath = (folder: string, prefix: string): string[] => {
    if (seen.has(folder)) return [];
    seen.add(folder);
    return files.list(folder).flatMap((name) => {
      if (name.startsWith(".")) return [];
      const { kind, path } = follow(files, join(folder, name));
      if (kind === "directory") return beneath(path, `${prefix}${name}/`);
      if (kind === "file") return [prefix + name];
      if (kind === "other") return [];
      throw new AssayError("broken-link", {
        message: `${join(folder, name)} is a link that leads nowhere`,
        hint: "Restore what it points to, or remove it.",
      });
    });
  };
  return beneath(follow(files, root).path, "");
}

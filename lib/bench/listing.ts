/** A folder exactly as it lies: hidden entries are listed, and no link is followed. */
import { join } from "node:path";
import type { FileView } from "../file-view.ts";

/** Files and links, as relative paths with `/`. */
export function filesBeneath(files: FileView, folder: string): string[] {
  return files.list(folder).flatMap((name) => {
    const kind = files.kind(join(folder, name));
    if (kind === "directory") return filesBeneath(files, join(folder, name)).map((inner) => `${name}/${inner}`);
    return kind === "other" ? [] : [name];
  });
}

/** The digest of what lies at a path. */
import { join } from "node:path";
import type { FileView } from "../file-view.ts";
import { type Digest, digestBytes, digestJson } from "./digest.ts";

/** A file by its bytes, a link by its text, and a folder by all that it holds. */
export function digestTree(files: FileView, path: string, without: readonly string[] = []): Digest {
  const kind = files.kind(path);
  if (kind === "file") return digestBytes(files.read(path));
  if (kind !== "directory") return digestJson({ link: kind === "link" ? files.readLink(path) : null });
  const names = files.list(path).filter((name) => !without.includes(name));
  return digestJson(names.map((name) => [name, files.kind(join(path, name)), digestTree(files, join(path, name))]));
}

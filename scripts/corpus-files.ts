/** The starter corpus, for a run from source. An executable is built with this module's result in its place. */
import { join } from "node:path";
import { createHost } from "../lib/host/host.ts";
import { walk } from "../lib/walk.ts";

/** The files of `corpus/`, by relative path. */
export function corpusFiles(): Map<string, Uint8Array> {
  const root = join(import.meta.dir, "../corpus");
  const { files } = createHost({ read: [root] });
  return new Map(walk(files, root).map((name) => [name, files.read(join(root, name))]));
}

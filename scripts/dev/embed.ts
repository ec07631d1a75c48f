/** A macro: it runs when its importer is compiled, and leaves only its result there. */
import { join } from "node:path";
import { createHost } from "../../lib/host/host.ts";
import { walk } from "../../lib/walk.ts";

/** The files of `corpus/`, each as its relative path and its bytes in base64. */
export function corpusFiles(): [string, string][] {
  const root = join(import.meta.dir, "../../corpus");
  const { files } = createHost({ read: [root] });
  return walk(files, root).map((name) => [name, files.read(join(root, name)).toBase64()]);
}

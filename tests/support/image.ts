/** Layers and images, from a table of paths. */
import { pack } from "tar-stream";
import { LayeredFiles } from "../../lib/image/layers.ts";
import { Allowance, readTar } from "../../lib/image/tar.ts";
import { rootedView } from "../../lib/rooted-view.ts";

export const link = (linkname: string) => ({ type: "symlink", linkname });
export const hardLink = (linkname: string) => ({ type: "link", linkname });
export const FOLDER = { type: "directory" };

/** A value is a file's content, or one of the above. */
export async function layer(entries: Record<string, unknown>): Promise<Buffer> {
  const archive = pack();
  for (const [name, value] of Object.entries(entries)) {
    if (value.type) archive.entry({ name, ...value });
    else archive.entry({ name, mode: 0o755 }, Buffer.from(value));
  }
  archive.finalize();
  return Buffer.concat(await Array.fromAsync(archive));
}

export async function filesOf(...layers: Record<string, unknown>[]) {
  const files = new LayeredFiles();
  for (const entries of layers)
    files.apply("a layer", (await readTar("a layer", await layer(entries), new Allowance())).entries);
  return rootedView(files);
}

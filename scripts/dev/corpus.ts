/** `make corpus`: rebuilds every sample's binaries, and rewrites the addresses and digests in its manifest. */
import { dirname, join } from "node:path";
import { MANIFEST_FILE, Manifest } from "../../lib/bench/manifest.ts";
import { formatDocument, parseDocument } from "../../lib/evidence/document.ts";
import { createHost } from "../../lib/host/host.ts";
import { walk } from "../../lib/walk.ts";
import { buildSample, TOOLCHAIN } from "./corpus-build.ts";

const root = join(import.meta.dir, "../../corpus");
const host = createHost({ ...TOOLCHAIN, read: [root], write: [root] });

for (const name of walk(host.files, root).filter((path) => path.endsWith(MANIFEST_FILE))) {
  const path = join(root, name);
  const folder = dirname(path);
  const built = await buildSample(host, folder, parseDocument(Manifest, host.files.read(path), { name: path }));
  for (const [output, bytes] of built.binaries) host.files.write(join(folder, output), bytes, { executable: true });
  host.files.write(path, formatDocument(Manifest, built.manifest));
  host.stderr(`built ${dirname(name)}\n`);
}

/**
 * `make corpus`: rebuilds every sample's binaries, and rewrites the addresses and digests in its manifest.
 * A source sample has only digests. Arguments narrow it to those folders of the corpus.
 */
import { dirname, join } from "node:path";
import { digestsOf } from "../../lib/bench/fixture.ts";
import { MANIFEST_FILE, Manifest } from "../../lib/bench/manifest.ts";
import { readSourceFolder } from "../../lib/bench/source-fixture.ts";
import { formatDocument, parseDocument } from "../../lib/evidence/document.ts";
import { createHost } from "../../lib/host/host.ts";
import { walk } from "../../lib/walk.ts";
import { buildSample, TOOLCHAIN } from "./corpus-build.ts";
import { buildBytecodeSample } from "./corpus-bytecode.ts";

const root = join(import.meta.dir, "../../corpus");
const host = createHost({ ...TOOLCHAIN, read: [root], write: [root] });
const chosen = process.argv.slice(2);
const isChosen = (path: string): boolean => chosen.length === 0 || chosen.some((folder) => path.startsWith(folder));

for (const name of walk(host.files, root).filter((path) => path.endsWith(MANIFEST_FILE) && isChosen(path))) {
  const path = join(root, name);
  const folder = dirname(path);
  const manifest = parseDocument(Manifest, host.files.read(path), { name: path });
  const { sourceFolder, compiledFolder } = manifest;
  const built = sourceFolder
    ? { manifest: { ...manifest, digests: digestsOf(readSourceFolder(host.files, path, sourceFolder)) }, binaries: [] }
    : await (compiledFolder ? buildBytecodeSample : buildSample)(host, folder, manifest);
  for (const [output, bytes] of built.binaries)
    host.files.write(join(folder, output), bytes, { executable: !compiledFolder });
  host.files.write(path, formatDocument(Manifest, built.manifest));
  host.stderr(`built ${dirname(name)}\n`);
}

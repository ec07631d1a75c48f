/**
 * Reads the trees of a change from git's object store. Each blob is read once, and checked against its object id.
 * Links, submodules and oversize blobs are left out of the snapshot, so that none passes for an empty file.
 */
import { AssayError } from "../error.ts";
import { digestBytes } from "../evidence/digest.ts";
import { type Repository, shortRead, type TreeEntry } from "../host/git.ts";
import { isRead, type Snapshot } from "./core/detect.ts";
import { ACQUISITION, type Listing } from "./provenance.ts";

/** What one git process is asked for at most. */
const BATCH_BYTES = 2 ** 28;
const SHA1_DIGITS = 40;

export interface Acquired {
  snapshot: Snapshot;
  listing: Listing;
}

const isRegular = ({ mode }: TreeEntry): boolean => mode.startsWith("100");

function checkBlob(path: string, object: string, size: number, bytes: Uint8Array): void {
  if (bytes.length < size) throw shortRead(path, bytes.length, size);
  const hasher = new Bun.CryptoHasher(object.length === SHA1_DIGITS ? "sha1" : "sha256");
  if (hasher.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") === object) return;
  throw new AssayError("blob-damaged", {
    message: `what git gave for ${path} is not the content of blob ${object}`,
    hint: "Check that `git fsck` passes, or clone the repository again.",
    fault: "instrument",
  });
}

/** The content of each blob that is not oversize. `paths` has a name for each object, for messages. */
async function readChecked(repository: Repository, paths: Map<string, string>): Promise<Map<string, Uint8Array>> {
  const sizes = await repository.blobSizes([...paths.keys()]);
  const wanted = [...paths]
    .map(([object, path], at) => ({ object, path, size: sizes[at] ?? 0 }))
    .filter(({ size }) => size <= ACQUISITION.maxBlobBytes);
  let total = 0;
  const batches = Map.groupBy(wanted, ({ size }) => {
    total += size;
    return Math.floor(total / BATCH_BYTES);
  });
  const contents = new Map<string, Uint8Array>();
  for (const batch of batches.values()) {
    const blobs = await repository.readBlobs(batch.map(({ object }) => object));
    for (const [at, { object, path, size }] of batch.entries()) {
      const bytes = blobs[at] ?? new Uint8Array();
      checkBlob(path, object, size, bytes);
      contents.set(object, bytes);
    }
  }
  return contents;
}

/** A file that is equal in both trees is the same array in both snapshots, whether it was read or not. */
export async function acquire(
  repository: Repository,
  headTree: string,
  baseTree: string | undefined,
): Promise<{ head: Acquired; base: Acquired | undefined }> {
  const [head, base] = await Promise.all([
    repository.listObjects(headTree),
    baseTree === undefined ? undefined : repository.listObjects(baseTree),
  ]);
  const toRead = [...(base ?? []), ...head].filter((entry) => isRegular(entry) && isRead(entry.path));
  const contents = await readChecked(repository, new Map(toRead.map(({ object, path }) => [object, path])));
  const digests = new Map([...contents].map(([object, bytes]) => [object, digestBytes(bytes)]));
  const placeholders = new Map<string, Uint8Array>();

  function assemble(entries: readonly TreeEntry[]): Acquired {
    const snapshot = new Map<string, Uint8Array>();
    const listing = entries.map((entry): Listing[number] => {
      const { path, mode, object } = entry;
      if (!isRegular(entry)) return [path, object, mode === "160000" ? "submodule" : "link"];
      if (snapshot.has(path)) return [path, object, "duplicate-name"];
      if (!isRead(path)) {
        const empty = placeholders.get(object) ?? new Uint8Array();
        placeholders.set(object, empty);
        snapshot.set(path, empty);
        return [path, object, "listed"];
      }
      const bytes = contents.get(object);
      if (bytes) snapshot.set(path, bytes);
      return [path, object, digests.get(object) ?? "oversize"];
    });
    return { snapshot, listing };
  }
  return { head: assemble(head), base: base && assemble(base) };
}

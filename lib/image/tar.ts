/** Reads a tar archive, plain or compressed, into memory. Nothing in it is trusted, and nothing touches the disk. */

import { once } from "node:events";
import { createGunzip, createZstdDecompress } from "node:zlib";
import { extract, type Header } from "tar-stream";
import { AssayError } from "../error.ts";
import type { Digest } from "../evidence/digest.ts";
import { bufferOf } from "../reader.ts";

/** Of all of an image's layers together. */
export const MAX_BYTES = 4 * 2 ** 30;
export const MAX_ENTRIES = 1_000_000;

const CHUNK = 2 ** 20;
/** Stands for each run of zeros, which compress too well to be kept. */
const ZEROS = Buffer.alloc(CHUNK);
const DECOMPRESSORS = [
  ["1f8b08", createGunzip],
  ["28b52ffd", createZstdDecompress],
] as const;
const CONTENTLESS: Header["type"][] = ["link", "symlink", "character-device", "block-device", "fifo"];

export interface TarEntry extends Pick<Header, "name" | "linkname"> {
  /** None for what is not read, such as a sparse file. */
  type: Header["type"] | undefined;
  chunks: Uint8Array[];
}

/** What the archives that share it may still expand to. */
export class Allowance {
  constructor(
    private bytes = MAX_BYTES,
    private entries = MAX_ENTRIES,
  ) {}

  spend(name: string, bytes: number, entries: number): void {
    this.bytes -= bytes;
    this.entries -= entries;
    this.require(name, 0);
  }

  require(name: string, bytes: number): void {
    if (bytes <= this.bytes && this.entries >= 0) return;
    throw new AssayError("image-too-large", {
      message: `${name} expands past the limit of ${this.entries < 0 ? `${MAX_ENTRIES} entries` : `${MAX_BYTES / 2 ** 30} GiB`}`,
      hint: "Unpack the image yourself, and name that folder with --entry.",
    });
  }
}

const decompressorOf = (bytes: Uint8Array) =>
  DECOMPRESSORS.find(([magic]) => bytes.subarray(0, magic.length / 2).toHex() === magic)?.[1];

export const isTar = (bytes: Uint8Array): boolean =>
  decompressorOf(bytes) !== undefined || Buffer.from(bytes.subarray(257, 262)).toString() === "ustar";

/** The digest is that of the archive once decompressed. */
export async function readTar(
  name: string,
  bytes: Uint8Array,
  allowance: Allowance,
  isHashed = true,
): Promise<{ entries: TarEntry[]; digest: Digest }> {
  const whole = bufferOf(bytes);
  const chunks: AsyncIterable<Buffer> | Buffer[] = decompressorOf(bytes)?.({ chunkSize: CHUNK }).end(whole) ?? [whole];
  const hasher = new Bun.CryptoHasher("sha256");
  const parser = extract();
  let passed = 0;
  const feed = async (): Promise<void> => {
    for await (const chunk of chunks) {
      passed += chunk.length;
      allowance.require(name, passed);
      if (isHashed) hasher.update(chunk);
      const isBlank = chunk.length <= CHUNK && ZEROS.compare(chunk, 0, chunk.length, 0, chunk.length) === 0;
      if (!parser.write(isBlank ? ZEROS.subarray(0, chunk.length) : chunk)) await once(parser, "drain");
    }
    parser.end(undefined);
  };
  feed().catch((error: Error) => parser.destroy(error));

  const entries: TarEntry[] = [];
  let declared = 0;
  try {
    for await (const entry of parser) {
      const { name: path, type, linkname, pax } = entry.header;
      // A folder may state a size, and has no content all the same. Readers differ on what a link's size means.
      const size = type === "directory" ? 0 : entry.header.size;
      // The parser lets a malformed size through as null, and would then wait for ever.
      if (typeof size !== "number") throw new Error(`the size of ${path} is no number`);
      if (size > 0 && CONTENTLESS.includes(type)) throw new Error(`${path} is no file, and has a size`);
      declared += size;
      allowance.spend(name, 0, 1);
      allowance.require(name, declared);
      const chunks = size > 0 ? ((await Array.fromAsync(entry)) as Buffer[]) : [];
      const isSparse = Object.keys(pax ?? {}).some((key) => key.startsWith("GNU.sparse."));
      entries.push({ name: path, type: isSparse ? undefined : type, linkname, chunks });
    }
  } catch (cause) {
    if (cause instanceof AssayError) throw cause;
    throw damagedImage(`${name} is not a whole tar archive: ${(cause as Error).message}`);
  }
  allowance.spend(name, passed, 0);
  return { entries, digest: `sha256:${hasher.digest("hex")}` };
}

export const damagedImage = (message: string): AssayError =>
  new AssayError("damaged-image", { message, hint: "Save the image again, with `docker save` or as an OCI layout." });

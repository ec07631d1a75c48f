/** Reads the tar stream that leaves a container. Nothing in it is trusted, and nothing touches the disk. */
import type { AssayError } from "../lib/error.ts";
import { refusal } from "../lib/evidence/bundle.ts";
import { Allowance, readTar } from "../lib/image/tar.ts";

/** A row that misses runs its tests three times, each within the driver's bounds on output. */
export const MAX_ARCHIVE_BYTES = 512 * 2 ** 20;
const MAX_ENTRIES = 256;
/** It can neither climb, nor name a drive, a stream or a device on Windows. */
const PLAIN_NAME = /^(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))\w([\w.-]*\w)?$/i;

function refuse(why: string): never {
  throw refusal("export-refused", `the container's export ${why}`);
}

/** The regular files, by path. `expected` says which paths there may be, of files and of folders. */
export async function readArchive(bytes: Uint8Array, expected: RegExp): Promise<Map<string, Uint8Array>> {
  const { entries } = await readTar("it", bytes, new Allowance(MAX_ARCHIVE_BYTES, MAX_ENTRIES), false).catch(
    ({ code, message }: AssayError) =>
      refuse(
        code === "image-too-large"
          ? `holds more than ${MAX_ENTRIES} entries or ${MAX_ARCHIVE_BYTES} bytes`
          : `is damaged: ${message}`,
      ),
  );
  const files = new Map<string, Uint8Array>();
  const seen = new Set<string>();
  for (const { name, type = "sparse file", chunks } of entries) {
    const path = name.replace(/^\.\//, "").replace(/\/$/, "");
    const shown = JSON.stringify(name.slice(0, 200));
    if (type !== "file" && type !== "directory")
      refuse(`holds ${shown}, which is a ${type === "link" ? "hard link" : type}`);
    if (path !== "" && !path.split("/").every((part) => PLAIN_NAME.test(part)))
      refuse(`holds ${shown}, which is not a plain path within it`);
    if (path === "" ? type === "file" : !expected.test(path)) refuse(`holds ${shown}, which is not part of it`);
    if (seen.has(path.toLowerCase())) refuse(`holds ${shown} twice`);
    seen.add(path.toLowerCase());
    if (type === "file") files.set(path, Buffer.concat(chunks));
  }
  return files;
}

/** Reads the tar stream that leaves a container. Nothing in it is trusted, and nothing touches the disk. */
import { extract } from "tar-stream";
import { refusal } from "../lib/evidence/bundle.ts";

/** A row that misses runs its tests three times, each within the driver's bounds on output. */
export const MAX_ARCHIVE_BYTES = 512 * 2 ** 20;
const MAX_ENTRIES = 256;
/** It can neither climb, nor name a drive, a stream or a device on Windows. */
const PLAIN_NAME = /^(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))\w([\w.-]*\w)?$/i;

/** The regular files, by path. `expected` says which paths there may be, of files and of folders. */
export async function readArchive(bytes: Uint8Array, expected: RegExp): Promise<Map<string, Uint8Array>> {
  const refuse = (why: string): never => {
    throw refusal("export-refused", `the container's export ${why}`);
  };
  const files = new Map<string, Uint8Array>();
  const seen = new Set<string>();
  const entries = extract();
  entries.end(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  try {
    for await (const entry of entries) {
      const { name, type } = entry.header;
      const path = name.replace(/^\.\//, "").replace(/\/$/, "");
      const shown = JSON.stringify(name.slice(0, 200));
      if (type !== "file" && type !== "directory")
        refuse(`holds ${shown}, which is a ${type === "link" ? "hard link" : type}`);
      if (path !== "" && !path.split("/").every((part) => PLAIN_NAME.test(part)))
        refuse(`holds ${shown}, which is not a plain path within it`);
      if (path === "" ? type === "file" : !expected.test(path)) refuse(`holds ${shown}, which is not part of it`);
      if (seen.has(path.toLowerCase()) || seen.add(path.toLowerCase()).size > MAX_ENTRIES)
        refuse(`holds ${shown} twice, or more than ${MAX_ENTRIES} entries`);
      const content = Buffer.concat((await Array.fromAsync(entry)) as Buffer[]);
      if (type === "file") files.set(path, content);
    }
  } catch (error) {
    if ((error as Error).name === "AssayError") throw error;
    refuse(`is not a whole archive: ${(error as Error).message}`);
  }
  return files;
}

/**
 * What an engine may know of the file system. `host/` implements it under the script's grants.
 *
 * Paths are absolute. A failure is an `AssayError`: `read-denied` when no grant covers the path,
 * `file-missing`, `file-too-large` or `file-unreadable` otherwise.
 */
export interface FileView {
    /** What lies at the path, without following a final link. Needs no grant, so that "denied" is never taken for "missing". */
    kind(path: string): FileKind | undefined;
    /** A link's text. Needs no grant. */
    readLink(path: string): string;
    /** The whole of a regular file. */
    read(path: string): Uint8Array;
    /** A folder's entry names, sorted. */
    list(path: string): string[];
}
export type FileKind = "file" | "directory" | "link" | "other";

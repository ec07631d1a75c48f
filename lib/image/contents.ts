/** Every file of an image or an unpacked root, for what must be found wherever it lies. */
import { posix } from "node:path";
import { AssayError } from "../error.ts";
import { type Digest, digestBytes, digestJson } from "../evidence/digest.ts";
import { childPath, type Resolved, type RootedView } from "../rooted-view.ts";
import { MAX_ENTRIES } from "./tar.ts";

/** These belong to the running machine. */
const KERNEL_FOLDERS = new Set(["/proc", "/sys", "/dev"]);

export class Contents {
  /** Regular files and links, sorted within each folder. */
  readonly entries: Resolved[] = [];
  /** Folders that could not be listed. */
  readonly closed: string[] = [];
  private readonly byName: Map<string, Resolved[]>;

  constructor(readonly files: RootedView) {
    const folders = ["/"];
    for (const folder of folders) {
      const names = ifReadable(() => files.list(folder));
      if (!names) this.closed.push(folder);
      for (const name of names ?? []) {
        const entry = files.paths.entry(childPath(folder, name));
        if (entry?.kind === "directory" && !KERNEL_FOLDERS.has(entry.path)) folders.push(entry.path);
        else if (entry?.kind === "file" || entry?.kind === "link") this.entries.push(entry);
      }
      if (this.entries.length + folders.length > MAX_ENTRIES)
        throw new AssayError("image-too-large", {
          message: `the root has more than ${MAX_ENTRIES} entries`,
          hint: "Name one program in it, with --root.",
        });
    }
    this.byName = Map.groupBy(this.entries, ({ path }) => posix.basename(path));
  }

  /** The paths that end in this name and lead to a regular file. */
  called(name: string): string[] {
    return (this.byName.get(name) ?? []).flatMap(({ path }) => (this.fileAt(path) ? [path] : []));
  }

  /** The real path of the regular file that a path leads to. */
  fileAt(path: string): string | undefined {
    const found = this.files.paths.follow(path);
    return found?.kind === "file" ? found.path : undefined;
  }

  /** Undefined for a file that is closed to this user. */
  read(path: string): Uint8Array | undefined {
    return ifReadable(() => this.files.read(path));
  }

  digest(): Digest {
    const describe = ({ path, kind }: Resolved): string[] => {
      const bytes = kind === "file" ? this.read(path) : undefined;
      return [path, kind, kind === "link" ? this.files.readLink(path) : bytes ? digestBytes(bytes) : ""];
    };
    return digestJson(this.entries.map((entry) => describe(entry).map((text) => text.toWellFormed())));
  }
}

function ifReadable<Result>(attempt: () => Result): Result | undefined {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof AssayError && error.code.startsWith("file-")) return undefined;
    throw error;
  }
}

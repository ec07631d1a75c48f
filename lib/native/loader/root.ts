/**
 * The file system as the target would see it, and a record of every file that was read from it.
 * A link inside the root resolves inside the root, as it would after `chroot`.
 */
import syntax, { basename, parse } from "node:path";
import { AssayError } from "../../error.ts";
import { type Digest, digestBytes, digestJson } from "../../evidence/digest.ts";
import type { FileKind, FileView } from "../../file-view.ts";
import { followPath, isBelow, type Resolved } from "../../rooted-view.ts";

/** Its path is a real one on this machine. */
export type Found = Resolved;

export class Root {
  /** By real path. */
  private readonly digests = new Map<string, Digest>();
  private readonly parts = new Map<string, Digest>();
  private readonly folder: string | undefined;
  private readonly parsed = new Map<string, unknown>();
  private readonly kinds = new Map<string, FileKind | undefined>();
  private readonly remembered: Pick<FileView, "kind" | "readLink"> = {
    kind: (path) => this.kinds.getOrInsertComputed(path, () => this.files.kind(path)),
    readLink: (path) => this.files.readLink(path),
  };

  constructor(
    private readonly files: FileView,
    folder: string | null,
  ) {
    if (folder === null) return;
    const found = this.onMachine(folder);
    if (found?.kind !== "directory") {
      throw new AssayError("bad-root", {
        message: `the root ${folder} is not a folder`,
        hint: "Give --root the top of an unpacked file system: the folder that holds lib/ and usr/.",
      });
    }
    this.folder = found.path;
  }

  /** Resolves a path of this machine, whatever the root. */
  onMachine(path: string): Found | undefined {
    return this.walk(parse(path).root, path.slice(parse(path).root.length), undefined);
  }

  /** Resolves a path of this machine. A link on it that lies in the root never leads to this machine's own files. */
  target(path: string): Found | undefined {
    const top = parse(path).root;
    const found = this.walk(top, path.slice(top.length), this.folder);
    if (found || this.folder === undefined) return found;
    // The link may spell out where the root lies on this machine.
    const literal = this.onMachine(path);
    return literal && isBelow(literal.path, this.folder, syntax) ? literal : undefined;
  }

  /** Resolves an absolute path that the target names. */
  inside(path: string): Found | undefined {
    return this.folder === undefined ? undefined : this.walk(this.folder, path, this.folder);
  }

  /** Resolves a path from a real folder. */
  from(folder: string, path: string): Found | undefined {
    return this.walk(folder, path, this.folder);
  }

  read(path: string): Uint8Array {
    const bytes = this.files.read(path);
    if (!this.digests.has(path)) this.digests.set(path, digestBytes(bytes));
    return bytes;
  }

  /** Makes a value once, however many processes in this root ask for it. The key says what kind of value it is. */
  once<Value>(key: string, make: () => Value): Value {
    return this.parsed.getOrInsertComputed(key, make) as Value;
  }

  /** For a file of which little matters. `summarise` says what was taken from it, and only that is hashed. */
  readPart<Result>(path: string, use: (bytes: Uint8Array) => Result, summarise: (result: Result) => string): Result {
    const result = use(this.files.read(path));
    this.parts.set(path, digestBytes(summarise(result)));
    return result;
  }

  /** Covers all that was read. Files count by name and content, not by place, so a copy elsewhere gives the same. */
  inputDigest(): Digest {
    const files = [...this.digests, ...this.parts].map(([path, digest]) => `${digest} ${basename(path)}`);
    return digestJson(files.sort());
  }

  /** Of a file that was read. */
  digestOf(path: string): Digest {
    return this.digests.get(path)!;
  }

  list(folder: string): string[] {
    return this.files.list(folder);
  }

  private walk(start: string, path: string, root: string | undefined): Found | undefined {
    return followPath(this.remembered, start, path, { syntax, root });
  }
}

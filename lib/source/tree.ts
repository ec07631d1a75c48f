/** A file view for resolving imports: each question is asked of the disk once, and a failure is an absence. */
import { basename, dirname, join, resolve } from "node:path";
import { AssayError } from "../error.ts";
import type { FileKind, FileView } from "../file-view.ts";

const MAX_LINKS = 40;
const COMMENT = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const DECODER = new TextDecoder();

function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof AssayError) return undefined;
    throw error;
  }
}

/** Paths are absolute. */
export class SourceTree {
  private readonly places = new Map<string, { path: string; kind: FileKind | undefined }>();
  private readonly listings = new Map<string, ReadonlySet<string>>();
  private readonly documents = new Map<string, unknown>();
  /** The files that `settings` was asked for, and that are there but hold no JSON object. */
  readonly damaged = new Set<string>();
  /** Is told of every file that is read. */
  onRead: ((path: string, bytes: Uint8Array) => void) | undefined;

  /** `regular` are real paths that are known to be files, which spares asking. */
  constructor(
    private readonly files: FileView,
    regular: Iterable<string> = [],
  ) {
    for (const path of regular) this.places.set(path, { path, kind: "file" });
  }

  /** Where a path leads, with every link followed, and what is there. */
  locate(path: string, linksLeft = MAX_LINKS): { path: string; kind: FileKind | undefined } {
    return this.places.getOrInsertComputed(path, () => {
      if (dirname(path) === path) return { path, kind: "directory" };
      const folder = this.locate(dirname(path), linksLeft);
      const place = join(folder.path, basename(path));
      const listed = this.listings.get(dirname(path));
      const mayExist = folder.kind === "directory" && (!listed?.size || listed.has(basename(path)));
      const kind = mayExist ? this.files.kind(place) : undefined;
      const text = kind === "link" && linksLeft > 0 ? attempt(() => this.files.readLink(place)) : undefined;
      return text === undefined
        ? { path: place, kind: kind === "link" ? undefined : kind }
        : this.locate(resolve(folder.path, text), linksLeft - 1);
    });
  }

  /** Where a link points, with only the links above it followed. */
  linkTarget(link: string): string {
    return resolve(this.locate(dirname(link)).path, attempt(() => this.files.readLink(link)) ?? basename(link));
  }

  names(folder: string): ReadonlySet<string> {
    return this.listings.getOrInsertComputed(
      folder,
      () => new Set(this.locate(folder).kind === "directory" ? attempt(() => this.files.list(folder)) : []),
    );
  }

  /** Undefined when it cannot be read. */
  text(path: string): string | undefined {
    const bytes = this.bytes(path);
    return bytes && DECODER.decode(bytes);
  }

  /** Undefined when it cannot be read. */
  bytes(path: string): Uint8Array | undefined {
    const bytes = attempt(() => this.files.read(path));
    if (bytes) this.onRead?.(path, bytes);
    return bytes;
  }

  /** The real paths of the files beneath a folder, sorted. `enters` is asked of each folder's path as it was reached. */
  filesUnder(folder: string, enters: (path: string) => boolean = () => true): string[] {
    const found = new Set<string>();
    const folders = new Set([this.locate(folder).path]);
    for (const each of folders) {
      for (const name of this.names(each)) {
        const { path, kind } = this.locate(join(each, name));
        if (kind === "file") found.add(path);
        else if (kind === "directory" && name !== ".git" && enters(join(each, name))) folders.add(path);
      }
    }
    return [...found].sort();
  }

  /** A JSON object, comments allowed. Undefined when there is none. */
  json(path: string): Record<string, unknown> | undefined {
    const value = this.documents.getOrInsertComputed(path, () => {
      try {
        return this.locate(path).kind === "file" ? Bun.JSONC.parse(this.text(path) ?? "") : undefined;
      } catch {
        return undefined;
      }
    });
    return isRecord(value) ? value : undefined;
  }

  /** As `json`, for a file that decides what is loaded, so that nothing is proven if it is damaged. */
  settings(path: string): Record<string, unknown> | undefined {
    const value = this.json(path);
    if (value || this.locate(path).kind !== "file") return value;
    // TypeScript takes settings that are all comment for empty ones.
    if (this.text(path)?.replace(COMMENT, "").trim() !== "") this.damaged.add(path);
    return undefined;
  }

  /** Whether a manifest still has the placeholders of a project generator, so that it need not parse. */
  isTemplate(path: string): boolean {
    return /\{\{[\w #./|-]+\}\}|\{%.*%\}|<%.*%>/.test(this.text(path) ?? "");
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A folder and those above it, nearest first, as far as `top` or else the file system's root. */
export function ancestors(folder: string, top?: string): string[] {
  return folder === top || dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder), top)];
}

export function isWithin(folder: string, path: string): boolean {
  return (
    path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/" || folder.endsWith("/"))
  );
}

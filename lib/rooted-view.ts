/** File systems whose `/` is an image's root. Links resolve as they would after `chroot`, so none leads outside. */
import { join, posix } from "node:path";
import { AssayError } from "./error.ts";
import type { FileKind, FileView } from "./file-view.ts";

/** Linux's own limit on the links in one path. */
const MAX_LINKS = 40;

export interface Resolved {
  /** With no link on it, but perhaps at its end. */
  path: string;
  kind: FileKind;
}

interface Walk {
  /** The syntax of the view's paths. */
  syntax: typeof posix;
  /** A real folder. Inside it, `..` and absolute links stay inside it. */
  root?: string;
  onLink?(link: string): void;
}

export function isBelow(path: string, folder: string, { relative, isAbsolute, sep }: typeof posix): boolean {
  const steps = relative(folder, path);
  return steps.split(sep)[0] !== ".." && !isAbsolute(steps);
}

/** What a path leads to from the real folder `start`. The view is asked only about paths with no link among their folders. */
export function followPath(
  files: Pick<FileView, "kind" | "readLink">,
  start: string,
  path: string,
  { syntax, root, onLink }: Walk,
): Resolved | undefined {
  const { sep } = syntax;
  const partsOf = (text: string): string[] => text.split(sep === "/" ? sep : /[\\/]/).reverse();
  const pending = partsOf(path);
  let found: Resolved = { path: start, kind: "directory" };
  let links = 0;
  for (let part = pending.pop(); part !== undefined; part = pending.pop()) {
    if (found.kind !== "directory" || part.includes("\0")) return undefined;
    if (part === "" || part === "." || (part === ".." && found.path === root)) continue;
    const next = part === ".." ? syntax.dirname(found.path) : found.path + (found.path.endsWith(sep) ? "" : sep) + part;
    const kind = files.kind(next);
    if (kind === undefined) return undefined;
    if (kind !== "link") {
      found = { path: next, kind };
      continue;
    }
    if (++links > MAX_LINKS) return undefined;
    onLink?.(next);
    const text = files.readLink(next);
    const top = syntax.parse(text).root;
    if (top) found = { path: root !== undefined && isBelow(next, root, syntax) ? root : top, kind: "directory" };
    pending.push(...partsOf(text.slice(top.length)));
  }
  return found;
}

/** Resolves POSIX paths from the top of a view. */
export class PathResolver {
  private readonly folders = new Map<string, Resolved | undefined>();

  constructor(private readonly files: Pick<FileView, "kind" | "readLink">) {}

  /** What the path leads to. `onLink` hears of each link on the way. */
  follow(path: string, onLink?: (link: string) => void): Resolved | undefined {
    return followPath(this.files, "/", path, { syntax: posix, onLink });
  }

  /** The entry that the path names, which may be a link. Folders are remembered, so the view must not change. */
  entry(path: string): Resolved | undefined {
    const slash = path.lastIndexOf("/");
    const name = path.slice(slash + 1);
    if (name === "" || name === "." || name === ".." || name.includes("\0")) return this.follow(path);
    const folder = this.folders.getOrInsertComputed(path.slice(0, slash + 1), (text) => this.follow(text));
    if (folder?.kind !== "directory") return undefined;
    const real = childPath(folder.path, name);
    const kind = this.files.kind(real);
    return kind && { path: real, kind };
  }
}

export function childPath(folder: string, name: string): string {
  return folder === "/" ? `/${name}` : `${folder}/${name}`;
}

/** A view with `/` at its root, in which any path may have links on it. */
export interface RootedView extends FileView {
  readonly paths: PathResolver;
}

/** `folder` is a real path of `files`, and becomes `/`. */
export function rootedView(files: FileView, folder = "/"): RootedView {
  const outside = (path: string): string => (folder === "/" ? path : join(folder, path));
  const kinds = new Map<string, FileKind | undefined>();
  const paths = new PathResolver({
    kind: (path) => kinds.getOrInsertComputed(path, () => files.kind(outside(path))),
    readLink: (path) => files.readLink(outside(path)),
  });
  const real = (path: string, found: Resolved | undefined): string => {
    if (found) return outside(found.path);
    throw new AssayError("file-missing", { message: `${path} does not exist in the root`, hint: "Check the path." });
  };
  return {
    paths,
    kind: (path) => paths.entry(path)?.kind,
    readLink: (path) => files.readLink(real(path, paths.entry(path))),
    read: (path) => files.read(real(path, paths.follow(path))),
    list: (path) => files.list(real(path, paths.follow(path))),
  };
}

/** The text of the regular file that a path leads to, without a byte order mark or carriage returns. */
export function readText(root: RootedView, path: string): string | undefined {
  if (root.paths.follow(path)?.kind !== "file") return undefined;
  return new TextDecoder().decode(root.read(path)).replaceAll("\r\n", "\n");
}

/** The names in the folder that a path leads to; none if it leads to no folder. */
export function namesIn(root: RootedView, path: string): string[] {
  return root.paths.follow(path)?.kind === "directory" ? root.list(path) : [];
}

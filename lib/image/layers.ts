/**
 * A file system in memory, made by applying layers as the OCI image specification says.
 * Every path is taken from its own root, so that neither `..` nor a link leads out of it.
 */
import { posix } from "node:path";
import type { FileKind, FileView } from "../file-view.ts";
import { childPath, PathResolver } from "../rooted-view.ts";
import { Allowance, damagedImage, type TarEntry } from "./tar.ts";

const WHITEOUT = ".wh.";
const OPAQUE = ".wh..wh..opq";
/** Linux's own limit. */
const MAX_PATH = 4096;
const MAX_DEPTH = 128;

type Folder = { kind: "directory"; children: Map<string, Node> };
type Node = Folder | { kind: "file"; chunks: Uint8Array[] } | { kind: "link"; target: string } | { kind: "other" };

const newFolder = (): Folder => ({ kind: "directory", children: new Map() });

export class LayeredFiles implements FileView {
  private readonly top = newFolder();
  private readonly paths = new PathResolver(this);

  /** Hard links, and folders that have no entry, are paid for from the allowance, since they cost as much to analyse. */
  constructor(private readonly allowance = new Allowance()) {}

  apply(layer: string, entries: readonly TarEntry[]): void {
    const placed = entries.map((entry) => {
      if (Math.max(entry.name.length, entry.linkname?.length ?? 0) > MAX_PATH)
        throw damagedImage(`${layer} holds a path of over ${MAX_PATH} bytes`);
      const path = posix.resolve("/", entry.name);
      if (path.split("/").length > MAX_DEPTH) throw damagedImage(`${layer} holds a path of over ${MAX_DEPTH} parts`);
      return { entry, folder: posix.dirname(path), name: posix.basename(path) };
    });
    // A whiteout hides only what lies beneath this layer, wherever in the layer it stands.
    for (const { folder, name } of placed) {
      const node = name.startsWith(WHITEOUT) ? this.at(folder) : undefined;
      if (node?.kind !== "directory") continue;
      if (name === OPAQUE) node.children.clear();
      else node.children.delete(name.slice(WHITEOUT.length));
    }
    for (const { entry, folder, name } of placed) {
      if (name === "" || name.startsWith(WHITEOUT)) continue;
      const { children } = this.folderAt(layer, folder);
      if (entry.type !== "directory" || children.get(name)?.kind !== "directory")
        children.set(name, this.nodeOf(layer, entry));
    }
  }

  kind(path: string): FileKind | undefined {
    return this.at(path)?.kind;
  }

  readLink(path: string): string {
    return this.expect(path, "link").target;
  }

  read(path: string): Uint8Array {
    const { chunks } = this.expect(path, "file");
    const [only, second] = chunks;
    // Every file is looked at, and most lie in one piece.
    if (only && !second) return new Uint8Array(only.buffer, only.byteOffset, only.length);
    return new Uint8Array(Bun.concatArrayBuffers(chunks));
  }

  list(path: string): string[] {
    return [...this.expect(path, "directory").children.keys()].sort();
  }

  private nodeOf(layer: string, { name, type, linkname, chunks }: TarEntry): Node {
    if (type === "directory") return newFolder();
    if (type === "symlink") return { kind: "link", target: linkname ?? "" };
    if (type === "file" || type === "contiguous-file") return { kind: "file", chunks };
    // What is of no known type, such as a sparse file, could be a program.
    if (!type) throw damagedImage(`${layer} holds ${name}, which is of a type that is not read`);
    if (type !== "link") return { kind: "other" };
    const { dir, base } = posix.parse(posix.resolve("/", linkname ?? ""));
    const folder = this.paths.follow(dir);
    const node = folder && this.at(childPath(folder.path, base));
    if (node?.kind === "file")
      this.allowance.spend(
        layer,
        node.chunks.reduce((sum, { length }) => sum + length, 0),
        0,
      );
    if (node && node.kind !== "directory") return node;
    throw damagedImage(`${layer} makes ${name} a hard link to ${linkname}, which is no file of the image`);
  }

  /** Makes what is missing of it. */
  private folderAt(layer: string, path: string): Folder {
    let [folder, real] = [this.top, "/"];
    for (const part of path.split("/").filter(Boolean)) {
      real = childPath(real, part);
      let node = folder.children.get(part);
      const followed = node?.kind === "link" ? this.paths.follow(real) : undefined;
      if (followed?.kind === "directory") [node, real] = [this.at(followed.path), followed.path];
      if (node?.kind !== "directory") {
        this.allowance.spend(layer, 0, 1);
        node = newFolder();
        folder.children.set(part, node);
      }
      folder = node;
    }
    if (real !== path && real.split("/").length > MAX_DEPTH)
      throw damagedImage(`${layer} holds a path of over ${MAX_DEPTH} parts`);
    return folder;
  }

  /** Follows no link. */
  private at(path: string): Node | undefined {
    let node: Node | undefined = this.top;
    for (const part of path.split("/"))
      if (part !== "") node = node?.kind === "directory" ? node.children.get(part) : undefined;
    return node;
  }

  private expect<Kind extends FileKind>(path: string, kind: Kind): Extract<Node, { kind: Kind }> {
    const node = this.at(path);
    if (node?.kind !== kind) throw damagedImage(`${path} is no ${kind} in the image`);
    return node as Extract<Node, { kind: Kind }>;
  }
}

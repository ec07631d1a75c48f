/**
 * The one git reader: commits, trees and blobs from a checkout or a bare repository, and the state of a checkout.
 * History is read as it was committed, whatever replacement refs and grafts say. The object store itself is trusted:
 * objects are not hashed again.
 */
import { isUtf8 } from "node:buffer";
import { join } from "node:path";
import { AssayError } from "../error.ts";
import { gitIn, nulFields } from "./git-command.ts";
import { gitLayout } from "./git-layout.ts";
import { openWorkTree, type WorkTree } from "./git-work-tree.ts";
import type { Host } from "./host.ts";
import { inspect } from "./paths.ts";

export { findCheckout, gitPermissions } from "./git-layout.ts";

export interface Revision {
  commit: string;
  tree: string;
}

export interface TreeEntry {
  path: string;
  /** `100644`, `100755`, `120000` for a link, or `160000` for a submodule. */
  mode: string;
  object: string;
}

export interface Change {
  path: string;
  status: "added" | "modified" | "deleted";
}

/** Paths are relative to the top, with forward slashes. The `WorkTree` questions and `isDirty` need a checkout. */
export interface Repository extends WorkTree {
  /** Undefined before the first commit. */
  head(): Promise<Revision | undefined>;
  /** Undefined when it names no commit. */
  resolve(revision: string): Promise<Revision | undefined>;
  /** The same, when the tree is not needed. */
  commitOf(revision: string): Promise<string | undefined>;
  isDirty(): Promise<boolean>;
  /** Undefined unless a regular file lies there in that revision. */
  readFile(revision: string, path: string): Promise<Uint8Array | undefined>;
  /** Every file at or beneath a path, or in the whole tree. */
  listTree(revision: string, path?: string): Promise<TreeEntry[]>;
  /** The whole tree, for a reader that opens no file by name: a name that is not UTF-8 has `\xNN` for its bytes. */
  listObjects(revision: string): Promise<TreeEntry[]>;
  /** How many bytes each of these blobs holds, in order, without reading them. */
  blobSizes(objects: readonly string[]): Promise<number[]>;
  /** The contents of these objects, in order, from one process. */
  readBlobs(objects: readonly string[]): Promise<Uint8Array[]>;
  /** A commit is its own ancestor. */
  isAncestor(ancestor: string, descendant: string): Promise<boolean>;
  /** In order, as the commit itself names them, so a shallow clone gives them too. */
  parents(commit: string): Promise<string[]>;
  /** A commit and its first parents, newest first: `limit` commits, or all that there are. */
  firstParents(commit: string, limit: number): Promise<string[]>;
  /** The nearest commits of its history, itself included, that one of `published` has too. */
  boundary(commit: string, published: readonly string[]): Promise<string[]>;
  /** What the refs beneath a prefix, such as `refs/remotes/`, point at. */
  tips(prefix: string): Promise<string[]>;
  /** A rename is a deletion and an addition. */
  changedPaths(from: string, to: string): Promise<Change[]>;
  isShallow(): Promise<boolean>;
  replacementRefs(): Promise<string[]>;
  hasGrafts(): boolean;
}

const STATUSES: Record<string, Change["status"]> = { A: "added", D: "deleted" };

function parseTreeEntry(line: string): TreeEntry {
  const tab = line.indexOf("\t");
  const [mode = "", , object = ""] = line.slice(0, tab).split(" ");
  return { path: line.slice(tab + 1), mode, object };
}

function missingBlob(object: string): AssayError {
  return new AssayError("git-object-missing", {
    message: `the repository holds no blob ${object}`,
    hint: "Use a complete clone, made without --filter.",
    fault: "instrument",
  });
}

export function shortRead(what: string, read: number, size: number): AssayError {
  return new AssayError("short-read", {
    message: `git gave ${read} of the ${size} bytes of ${what}`,
    hint: "Check that `git fsck` passes, and run this again.",
    fault: "instrument",
  });
}

/** `field` has one character for each byte. */
function spelled(field: string): string {
  if (!/[\x80-\xff]/.test(field)) return field;
  const bytes = Buffer.from(field, "latin1");
  return isUtf8(bytes)
    ? bytes.toString()
    : field.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
}

/** From `OBJECT TYPE SIZE`, the line with which `cat-file` answers for an object. */
function blobSize(header: string | undefined, object: string): number {
  const size = /^\S+ blob (\d+)$/.exec(header ?? "")?.[1];
  if (size === undefined) throw missingBlob(object);
  return Number(size);
}

/** Each record of `cat-file --batch` is that line, the content and another newline. */
function parseBlobs(output: Buffer, objects: readonly string[]): Uint8Array[] {
  let at = 0;
  return objects.map((object) => {
    const start = output.indexOf("\n", at) + 1;
    const size = blobSize(output.toString("latin1", at, start - 1), object);
    at = start + size + 1;
    if (at > output.length) throw shortRead(`blob ${object}`, output.length - start, size);
    return new Uint8Array(output.buffer, output.byteOffset + start, size);
  });
}

/** `top` is a checkout's top folder, or a bare repository. The host needs `gitPermissions(top)`. */
export function openRepository(host: Host, top: string): Repository {
  const layout = gitLayout(top);
  // Where no kernel enforces the grants, nothing else would hold git to them.
  host.files.list(top);
  const git = gitIn(host, layout);
  const workTree = openWorkTree(host, top);
  const line = async (...args: string[]): Promise<string> => (await git(args)).output.toString().trim();

  async function commitOf(revision: string): Promise<string | undefined> {
    const named = ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`];
    const { yes, output } = await git(named, { mayDecline: true });
    const commit = output.toString().trim();
    // `^HEAD` verifies too, as an exclusion.
    return yes && /^[0-9a-f]+$/.test(commit) ? commit : undefined;
  }

  async function resolve(revision: string): Promise<Revision | undefined> {
    const commit = await commitOf(revision);
    return commit === undefined ? undefined : { commit, tree: await line("rev-parse", "--verify", `${commit}^{tree}`) };
  }

  async function listTree(revision: string, path?: string): Promise<TreeEntry[]> {
    const args = ["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", revision, ...(path ? [path] : [])];
    return nulFields((await git(args)).output).map(parseTreeEntry);
  }

  async function readBlobs(objects: readonly string[]): Promise<Uint8Array[]> {
    if (objects.length === 0) return [];
    const { output } = await git(["cat-file", "--batch", "--buffer"], { stdin: `${objects.join("\n")}\n` });
    return parseBlobs(output, objects);
  }

  return {
    ...workTree,
    resolve,
    commitOf,
    listTree,
    readBlobs,
    head: () => resolve("HEAD"),
    isDirty: async () => (await workTree.uncommitted()).length > 0,

    async listObjects(revision) {
      const { output } = await git(["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", revision]);
      return output.toString("latin1").split("\0").slice(0, -1).map(spelled).map(parseTreeEntry);
    },

    async blobSizes(objects) {
      if (objects.length === 0) return [];
      const { output } = await git(["cat-file", "--batch-check", "--buffer"], { stdin: `${objects.join("\n")}\n` });
      const lines = output.toString().split("\n");
      return objects.map((object, at) => blobSize(lines[at], object));
    },

    async readFile(revision, path) {
      const entry = (await listTree(revision, path)).find((found) => found.path === path);
      return entry?.mode.startsWith("100") ? (await readBlobs([entry.object]))[0] : undefined;
    },

    async isAncestor(ancestor, descendant) {
      const args = ["merge-base", "--is-ancestor", "--end-of-options", ancestor, descendant];
      return (await git(args, { mayDecline: true })).yes;
    },

    async parents(commit) {
      const [header = ""] = (await line("cat-file", "commit", commit)).split("\n\n", 1);
      return header.match(/(?<=^parent )[0-9a-f]+$/gm) ?? [];
    },

    async boundary(commit, published) {
      const args = ["rev-list", "--boundary", "--topo-order", "--ignore-missing", "--stdin"];
      const { output } = await git(args, { stdin: [commit, ...published.map((tip) => `^${tip}`), ""].join("\n") });
      const lines = output.toString().split("\n").filter(Boolean);
      return lines.length === 0 ? [commit] : lines.filter((each) => each.startsWith("-")).map((each) => each.slice(1));
    },

    tips: async (prefix) =>
      (await line("for-each-ref", "--format=%(objectname)", "--end-of-options", prefix)).split("\n").filter(Boolean),

    firstParents: async (commit, limit) =>
      (await line("rev-list", "--first-parent", `--max-count=${limit}`, "--end-of-options", commit, "--")).split("\n"),

    async changedPaths(from, to) {
      const flags = ["-r", "-z", "--name-status", "--no-renames", "--ignore-submodules=none"];
      const fields = nulFields((await git(["diff-tree", ...flags, "--end-of-options", from, to, "--"])).output);
      return fields.flatMap((path, at) =>
        at % 2 === 1 ? [{ path, status: STATUSES[fields[at - 1] ?? ""] ?? "modified" }] : [],
      );
    },

    isShallow: async () => (await line("rev-parse", "--is-shallow-repository")) === "true",
    replacementRefs: async () =>
      (await line("for-each-ref", "--format=%(refname)", "refs/replace/")).split("\n").filter(Boolean),
    hasGrafts: () => inspect(join(layout.commonFolder, "info/grafts")) !== undefined,
  };
}

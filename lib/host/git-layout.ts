/**
 * Where a repository keeps its parts, found without starting git, so that it can be asked before the sandbox exists.
 * Follows `.git` files, `commondir` and alternates. A pointer counts only if it leads to something shaped like a git
 * folder, so that a repository cannot win a grant for any other. Blind to quoted alternates and to included
 * configuration files, which need `--allow-read`.
 */
import { dirname, join, resolve } from "node:path";
import type { Permissions } from "./grants.ts";
import { inspect, realPath } from "./paths.ts";
import { peek } from "./peek.ts";

export interface GitLayout {
  /** Undefined for a bare repository. */
  workTree: string | undefined;
  /** Holds `HEAD` and the index. */
  gitFolder: string;
  /** Holds the objects and refs. It differs from `gitFolder` in a linked worktree. */
  commonFolder: string;
}

const pointerLines = (path: string): string[] => peek(path, (text) => text.split(/\r?\n/).filter(Boolean)) ?? [];

const holds = (folder: string, ...names: string[]): boolean => names.every((name) => inspect(join(folder, name)));

/** `top` is a checkout's top folder, or a bare repository. */
export function gitLayout(top: string): GitLayout {
  const real = realPath(top);
  const dotGit = join(real, ".git");
  const workTree = inspect(dotGit) ? real : undefined;
  const pointer = pointerLines(dotGit)[0]?.match(/^gitdir: (.+)$/)?.[1];
  const gitFolder = workTree ? realPath(resolve(real, pointer ?? ".git")) : real;
  const [common = "."] = pointerLines(join(gitFolder, "commondir"));
  return { workTree, gitFolder, commonFolder: realPath(resolve(gitFolder, common)) };
}

function objectFolders(own: string): string[] {
  const folders = new Set([realPath(own)]);
  for (const folder of folders) {
    for (const line of pointerLines(join(folder, "info/alternates"))) {
      if (!line.startsWith("#")) folders.add(realPath(resolve(folder, line)));
    }
  }
  return [...folders].filter((folder) => holds(folder, "info", "pack"));
}

/** The checkout that holds `start`. */
export function findCheckout(start: string): { top: string } | undefined {
  for (let folder = realPath(start); ; folder = dirname(folder)) {
    if (inspect(join(folder, ".git"))) return { top: folder };
    if (folder === dirname(folder)) return undefined;
  }
}

/** The top of the checkout, or the bare repository, that holds `start`. */
export function findRepository(start: string): string | undefined {
  if (!inspect(realPath(start))) return undefined;
  for (let folder = realPath(start); ; folder = dirname(folder)) {
    if (holds(folder, ".git") || holds(folder, "HEAD", "objects", "refs")) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

/** What `openRepository` needs. */
export function gitPermissions(top: string): Permissions {
  const { gitFolder, commonFolder } = gitLayout(top);
  const isRepository = holds(gitFolder, "HEAD") && holds(commonFolder, "HEAD", "objects", "refs");
  const parts = isRepository ? [gitFolder, commonFolder, ...objectFolders(join(commonFolder, "objects"))] : [];
  return { read: [top, ...parts], run: ["git"] };
}

/**
 * The state of a checkout's files and index, submodules included.
 * No filter runs, so a file that only a filter such as LFS would turn back into its blob may count as changed.
 */
import { join } from "node:path";
import { gitIn, nulFields, type Setting } from "./git-command.ts";
import { gitLayout } from "./git-layout.ts";
import type { Host } from "./host.ts";
import { inspect } from "./paths.ts";

export interface WorkTree {
  /** Paths that are staged, changed, or untracked and not ignored. An untracked folder is one path. */
  uncommitted(): Promise<string[]>;
  /** Files and links that exist and are tracked or not ignored, sorted. */
  workingFiles(): Promise<string[]>;
  /** Paths that `git status` was told to pass over: by assume-unchanged, skip-worktree or `info/exclude`. */
  concealed(): Promise<string[]>;
  /** The files as they lie on disk beside a commit's. A submodule is one path, and a concealed file counts as changed. */
  compareWith(commit: string): Promise<Comparison>;
}

export interface Comparison {
  /** Tracked or not ignored, with git's mode for each. Those that are gone from the disk are left out. */
  files: Map<string, string>;
  /** Sorted. Deleted and untracked paths are among them. */
  changed: string[];
}

const GITLINK = "160000";

/** Paths are relative to `top`. */
export function openWorkTree(host: Host, top: string): WorkTree {
  const git = gitIn(host, gitLayout(top));
  const listFiles = async (...flags: string[]) => nulFields((await git(["ls-files", "-z", ...flags])).output);

  async function index(): Promise<{ tag: string; mode: string; path: string }[]> {
    return (await listFiles("--stage", "-v")).map((line) => {
      const [tag = "", mode = ""] = line.split(" ", 2);
      return { tag, mode, path: line.slice(line.indexOf("\t") + 1) };
    });
  }

  /** Git would enter submodules under their own configuration, so each is opened here instead. */
  async function inSubmodules(
    entries: { mode: string; path: string }[],
    question: Exclude<keyof WorkTree, "compareWith">,
  ): Promise<string[]> {
    const paths: string[] = [];
    for (const { mode, path } of entries) {
      const folder = join(top, path);
      if (mode !== GITLINK || !inspect(folder)?.isDirectory() || !inspect(join(folder, ".git"))) continue;
      for (const inner of await openWorkTree(host, folder)[question]()) paths.push(`${path}/${inner}`);
    }
    return paths;
  }

  async function withoutFilters(): Promise<Setting[]> {
    const { output } = await git(["config", "-z", "--name-only", "--get-regexp", "^filter\\."], { mayDecline: true });
    return nulFields(output).map((key) => [key, ""]);
  }

  return {
    async uncommitted() {
      const flags = ["--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty"];
      const [settings, entries] = await Promise.all([withoutFilters(), index()]);
      const { output } = await git(["status", ...flags], { settings });
      const lines = output.toString().split("\0").slice(0, -1);
      return [...lines.map((line) => line.slice("XY ".length)), ...(await inSubmodules(entries, "uncommitted"))];
    },

    async workingFiles() {
      const [entries, untracked] = await Promise.all([index(), listFiles("--others", "--exclude-standard")]);
      const own = [...new Set([...entries.map(({ path }) => path), ...untracked])].filter((path) => {
        const stats = inspect(join(top, path));
        return stats?.isFile() || stats?.isSymbolicLink();
      });
      return [...own, ...(await inSubmodules(entries, "workingFiles"))].sort();
    },

    async compareWith(commit) {
      const flags = [
        "--name-only",
        "-z",
        "--no-renames",
        "--no-ext-diff",
        "--no-textconv",
        "--no-relative",
        "--ignore-submodules=dirty",
      ];
      const [differing, entries, untracked] = await Promise.all([
        withoutFilters().then((settings) =>
          git(["diff", ...flags, "--end-of-options", commit, "--"], {
            settings: [...settings, ["diff.autoRefreshIndex", "true"]],
          }),
        ),
        index(),
        listFiles("--others", "--exclude-standard"),
      ]);
      const flagged = entries.filter(({ tag }) => tag !== "H").map(({ path }) => path);
      const paths = [
        ...nulFields(differing.output),
        ...flagged,
        ...untracked,
        ...(await inSubmodules(entries, "uncommitted")),
      ];
      const changed = [...new Set(paths.map((path) => path.replace(/\/$/, "")))].sort();
      const files = new Map(entries.map(({ path, mode }) => [path, mode]));
      for (const path of changed) {
        const stats = inspect(join(top, path));
        if (stats?.isSymbolicLink()) files.set(path, "120000");
        else if (stats?.isFile()) files.set(path, "100644");
        else if (!stats || files.get(path) !== GITLINK) files.delete(path);
      }
      return { files, changed };
    },

    async concealed() {
      const [entries, shown, unignored] = await Promise.all([
        index(),
        listFiles("--others", "--exclude-standard"),
        listFiles("--others", "--exclude-per-directory=.gitignore"),
      ]);
      const flagged = entries.filter(({ tag }) => tag !== "H" && tag !== "M").map(({ path }) => path);
      const excluded = new Set(unignored).difference(new Set(shown));
      return [...flagged, ...excluded, ...(await inSubmodules(entries, "concealed"))];
    },
  };
}

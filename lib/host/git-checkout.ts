/**
 * A checkout that Assay owns, of any commit of a repository that it only reads.
 * Its git folder lies outside it and borrows the objects, so nothing is copied, no hook or filter of the source runs,
 * and the source may be read-only or another user's. Submodules are left empty.
 */
import { join } from "node:path";
import { gitIn } from "./git-command.ts";
import { gitLayout } from "./git-layout.ts";
import type { Host } from "./host.ts";

export interface OwnedCheckout {
  /** Empties the folder, and fills it with this commit's files. */
  reset(commit: string): Promise<void>;
  /** Whether a line of a tracked file, whose path fits the glob, matches this POSIX extended expression. */
  holds(expression: string, glob: string): Promise<boolean>;
}

const SHA256_DIGITS = 64;

/** `workTree` must exist. `excluded` are patterns of untracked files that git is to pass over. */
export function ownCheckout(
  host: Host,
  source: string,
  { workTree, gitFolder, excluded }: { workTree: string; gitFolder: string; excluded: readonly string[] },
): OwnedCheckout {
  const { files } = host;
  const { commonFolder } = gitLayout(source);
  const git = gitIn(host, { workTree, gitFolder, commonFolder: gitFolder });
  const put = (name: string, content: Uint8Array | string): void =>
    files.write(join(gitFolder, name), content, { scratch: true });

  async function initialise(commit: string): Promise<void> {
    const format = commit.length === SHA256_DIGITS ? "sha256" : "sha1";
    await git(["init", "--quiet", "--template=", `--object-format=${format}`]);
    put("objects/info/alternates", `${join(commonFolder, "objects")}\n`);
    put("info/exclude", excluded.map((pattern) => `${pattern}\n`).join(""));
    if (files.kind(join(commonFolder, "shallow"))) put("shallow", files.read(join(commonFolder, "shallow")));
  }

  return {
    async reset(commit) {
      files.remove(workTree);
      files.makeFolder(workTree);
      if (!files.kind(gitFolder)) await initialise(commit);
      files.remove(join(gitFolder, "index"));
      put("HEAD", `${commit}\n`);
      files.write(join(workTree, ".git"), `gitdir: ${gitFolder}\n`, { scratch: true });
      await git(["read-tree", "--reset", "-u", "--end-of-options", commit]);
    },
    async holds(expression, glob) {
      const search = ["grep", "--quiet", "--text", "--extended-regexp", "-e", expression, "--", glob];
      return (await git(["--no-literal-pathspecs", ...search], { mayDecline: true })).yes;
    },
  };
}

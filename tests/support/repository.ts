/** Scratch git repositories for tests, untouched by the configuration of whoever runs them. */
import { devNull } from "node:os";
import { type TempFolder, tempFolder } from "./temp.ts";

type Contents = Record<string, Uint8Array | string>;

/** With a fixed author and date, equal histories have equal ids. */
export const GIT_ENVIRONMENT = {
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_GLOBAL: devNull,
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_AUTHOR_DATE: "2020-01-01T00:00:00Z",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
  GIT_COMMITTER_DATE: "2020-01-01T00:00:00Z",
};

export interface ScratchRepository extends TempFolder {
  /** Runs git there, and returns its trimmed output. A failure fails the test. */
  git(...args: string[]): string;
  /** Writes these files and commits every change. Returns the commit's id. */
  commit(files?: Contents, message?: string): string;
}

/** A checkout on `main`. Given `files`, it has one commit that holds them; otherwise none. Declare it with `using`. */
export function scratchRepository(files?: Contents): ScratchRepository {
  const folder = tempFolder();
  function git(...args: string[]): string {
    const env = { PATH: process.env.PATH, ...GIT_ENVIRONMENT };
    const { success, stdout, stderr } = Bun.spawnSync(["git", ...args], { cwd: folder.path, env });
    if (!success) throw new Error(`git ${args.join(" ")}: ${stderr}`);
    return stdout.toString().trim();
  }
  function commit(changed: Contents = {}, message = "Change"): string {
    for (const [name, content] of Object.entries(changed)) folder.write(name, content);
    git("add", "--all");
    git("-c", "maintenance.auto=false", "commit", "--quiet", "--allow-empty", "--message", message);
    return git("rev-parse", "HEAD");
  }
  git("init", "--quiet", "--initial-branch=main", "--template=");
  if (files) commit(files, "Start");
  return { ...folder, git, commit };
}

/** A checkout of the `main` that `git fast-export` wrote to this file, with the same commit ids. */
export function restoredRepository(exported: string): ScratchRepository {
  const repository = scratchRepository();
  const env = { PATH: process.env.PATH, ...GIT_ENVIRONMENT };
  Bun.spawnSync(["git", "fast-import", "--quiet"], { cwd: repository.path, env, stdin: Bun.file(exported) });
  repository.git("reset", "--quiet", "--hard");
  return repository;
}

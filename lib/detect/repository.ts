/** The repository that a user's folder lies in. */
import { AssayError } from "../error.ts";
import { openRepository, type Repository } from "../host/git.ts";
import { findRepository } from "../host/git-layout.ts";
import type { Host } from "../host/host.ts";
import { inspect, realPath } from "../host/paths.ts";

export function repositoryAt(host: Host, folder: string, flag = "--repo"): { top: string; repository: Repository } {
  const top = findRepository(folder);
  if (top !== undefined) return { top, repository: openRepository(host, top) };
  throw new AssayError("not-a-repository", {
    message: `${folder} ${inspect(realPath(folder)) ? "is in no git repository" : "does not exist"}`,
    hint: `Give a checkout or a bare repository with ${flag}.`,
  });
}

/** The files and repositories that a manifest names. */
import { resolve } from "node:path";
import { AssayError } from "../../error.ts";
import { openRepository, type Repository, type Revision } from "../../host/git.ts";
import { findRepository } from "../../host/git-layout.ts";
import type { Host } from "../../host/host.ts";
import { realPath } from "../../host/paths.ts";
import type { Change } from "./documents.ts";
import type { Draft } from "./manifest.ts";

export const UNAVAILABLE = "case-unavailable";

/** A row of a table that names commits. */
export interface Located {
  id: string;
  repository: string;
}

export class Workspace {
  readonly #opened = new Map<string, Repository>();
  readonly #roots = new Map<string, string>();

  /** `folder` holds the manifest. */
  constructor(
    readonly host: Host,
    readonly folder: string,
    readonly manifest: Omit<Draft, "frozen">,
  ) {}

  path(name: string): string {
    return realPath(resolve(this.folder, name));
  }

  read(name: string): Uint8Array {
    return this.host.files.read(this.path(name));
  }

  topOf({ repository }: Located): string {
    return realPath(resolve(this.folder, this.manifest.repositories ?? ".", repository));
  }

  open(row: Located): Repository {
    const top = this.topOf(row);
    if (findRepository(top) !== top) throw this.#unavailable(row, `${top} is not the top of a git repository`);
    const repository = this.#opened.get(top) ?? openRepository(this.host, top);
    this.#opened.set(top, repository);
    return repository;
  }

  /** Without `before`, it is the first parent. */
  async change(row: Located, before: string | undefined, after: string): Promise<Change> {
    const repository = this.open(row);
    const revision = async (commit: string): Promise<Revision> => {
      const found = await repository.resolve(commit);
      if (found) return found;
      throw this.#unavailable(row, `${row.repository} has no commit ${commit}`);
    };
    const head = await revision(after);
    const base = before ?? (await repository.parents(head.commit))[0];
    if (base === undefined) throw this.#unavailable(row, `${after} is a first commit, so it has no base`);
    return { id: row.id, before: await revision(base), after: head };
  }

  /** The first commit of a repository's history. In a shallow clone, it is the first that is there. */
  async root(row: Located, commit: string): Promise<string> {
    const top = this.topOf(row);
    const root = this.#roots.get(top) ?? (await this.open(row).firstParents(commit, 2 ** 30)).at(-1) ?? commit;
    this.#roots.set(top, root);
    return root;
  }

  #unavailable({ id }: Located, problem: string): AssayError {
    return new AssayError(UNAVAILABLE, {
      message: `the case ${id} cannot be acquired: ${problem}`,
      hint: "Clone the repository with its whole history, or correct the row.",
    });
  }
}

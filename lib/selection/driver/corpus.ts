/** A corpus is the last first-parent pairs before a commit, so nobody chooses its rows. Reading one checks that. */
import { join } from "node:path";
import { AssayError } from "../../error.ts";
import { documentIn, openBundle, refusal } from "../../evidence/bundle.ts";
import { digestBytes, digestJson } from "../../evidence/digest.ts";
import { parseDocument } from "../../evidence/document.ts";
import type { FileView } from "../../file-view.ts";
import { openRepository, type Repository } from "../../host/git.ts";
import { gitLayout } from "../../host/git-layout.ts";
import type { Host } from "../../host/host.ts";
import { EXECUTION_FILE, ROW_FILE, rowBundle, rowInputs } from "./bundles.ts";
import { type Campaign, Corpus, type Pair, Row, RowExecution } from "./documents.ts";
import { fits } from "./faults.ts";
import { isReal } from "./qualification.ts";

export const isRepository = (files: FileView, root: string): boolean =>
  files.kind(join(gitLayout(root).gitFolder, "HEAD")) !== undefined;

export function openHistory(host: Host, root: string): Repository {
  if (isRepository(host.files, root)) return openRepository(host, root);
  throw new AssayError("not-a-repository", {
    message: `${root} is not the top of a git repository`,
    hint: "Give --root a full clone.",
  });
}

/** Oldest first. There are fewer when the history is shorter. */
export async function pairsBefore(repository: Repository, target: string, count: number): Promise<Pair[]> {
  const commits = (await repository.firstParents(target, count + 1)).reverse();
  return commits.slice(1).map((head, at) => ({ row: at + 1, base: commits[at] ?? "", head, fault: null }));
}

async function isSound(repository: Repository, { base, head, fault }: Pair, real: readonly Pair[]): Promise<boolean> {
  if (!fault || !real.some((pair) => pair.base === base && pair.head === head)) return false;
  const bytes = await repository.readFile(head, fault.path);
  return bytes !== undefined && fits(Buffer.from(bytes).toString(), fault);
}

export async function readCorpus(files: FileView, repository: Repository, path: string): Promise<Corpus> {
  const corpus = parseDocument(Corpus, files.read(path), { name: path, fault: "instrument" });
  const refuse = (why: string): AssayError =>
    new AssayError("corpus-mismatch", {
      message: `${path} does not fit the repository: ${why}`,
      hint: "Give --root the history that was frozen, or freeze again.",
      fault: "instrument",
    });
  if (!(await repository.resolve(corpus.target))) throw refuse(`it lacks ${corpus.target}`);
  const count = corpus.rows.filter(isReal).length;
  const real = await pairsBefore(repository, corpus.target, count);
  for (const [at, pair] of corpus.rows.entries()) {
    const holds = at < count ? Bun.deepEquals(pair, real[at]) : await isSound(repository, pair, real);
    if (!holds || pair.row !== at + 1) throw refuse(`row ${at + 1} is not what the history gives`);
  }
  return corpus;
}

export const rowName = (row: number): string => `row-${`${row}`.padStart(3, "0")}`;
export const rowFolder = (parent: string, { row }: Pair): string => join(parent, rowName(row));

/** Returns a reader that replays a retained row, and refuses one of another corpus, pair or identity. */
export function rowReader(files: FileView, corpus: Corpus): (folder: string, pair: Pair) => Campaign["rows"][number] {
  const digest = digestJson(corpus);
  return (folder, pair) => {
    const { manifest, statement, documents } = openBundle(files, folder, [rowBundle]);
    if (!Bun.deepEquals(manifest.inputs, rowInputs({ identity: corpus.identity, corpus: digest, pair })))
      throw refusal("foreign-row", `${folder} is not row ${pair.row} of this corpus`);
    const { hardware } = documentIn(documents, EXECUTION_FILE, RowExecution);
    return { bundle: digestBytes(statement), hardware, result: documentIn(documents, ROW_FILE, Row) };
  };
}

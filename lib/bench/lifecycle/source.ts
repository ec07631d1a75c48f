/** What a run measures: a project's corpus, bindings and baseline, or the ones embedded in Assay. */
import { posix, relative, resolve, sep } from "node:path";
import { AssayError } from "../../error.ts";
import { parseDocument } from "../../evidence/document.ts";
import type { FileView } from "../../file-view.ts";
import { findCheckout, openRepository } from "../../host/git.ts";
import type { Host } from "../../host/host.ts";
import { type Corpus, cohortsAmong, loadCorpus } from "../corpus.ts";
import { PROJECT_SCHEMA, type Project, parseSettings, Settings } from "../project.ts";
import { PROJECT_FILE } from "../project-file.ts";
import { Checkpoint } from "./checkpoint.ts";

export interface Source {
  /** Undefined for the embedded corpus. */
  folder: string | undefined;
  settings: Settings;
  corpus: Corpus;
}

/** The binding's name is the one that the embedded baseline knows. */
export function embeddedSource(corpus: Corpus): Source {
  const settings = Settings.parse({
    schema: PROJECT_SCHEMA,
    corpus: "corpus",
    binding: [{ name: "assay", builtin: true }],
  });
  return { folder: undefined, settings, corpus };
}

export function projectSource(files: FileView, { folder, settings }: Project): Source {
  const whole = loadCorpus(files, resolve(folder, settings.corpus));
  const chosen = new Set(cohortsAmong(whole, settings.cohorts, PROJECT_FILE));
  const cohorts = whole.cohorts.filter(({ id }) => chosen.has(id));
  return {
    folder,
    settings,
    corpus: { ...whole, cohorts, cases: whole.cases.filter(({ cohort }) => chosen.has(cohort)) },
  };
}

export function baselinePath({ folder, settings }: Project): string {
  return resolve(folder, settings.baseline);
}

export function readCheckpoint(files: FileView, path: string): Checkpoint | undefined {
  return files.kind(path) && parseDocument(Checkpoint, files.read(path), { name: path });
}

/** A pull request answers to its base branch's baseline, at the path that branch names, so that it cannot grade itself. */
export async function baselineOnBranch(
  host: Host,
  { folder }: Project,
  branch: string,
): Promise<Checkpoint | undefined> {
  const top = findCheckout(folder)?.top;
  const repository = top === undefined ? undefined : openRepository(host, top);
  const base = await repository?.resolve(`refs/remotes/origin/${branch}`);
  if (top === undefined || !repository || !base) {
    throw new AssayError("base-missing", {
      message: `the base branch origin/${branch} is not in this checkout, so its baseline cannot be read`,
      hint: "Fetch the whole history, as with fetch-depth: 0.",
      fault: "instrument",
    });
  }
  const prefix = relative(top, folder).split(sep).join("/");
  const read = (path: string): Promise<Uint8Array | undefined> =>
    repository.readFile(base.commit, posix.join(prefix, path));
  const settings = await read(PROJECT_FILE);
  if (!settings) return undefined;
  const { baseline } = parseSettings(settings, `origin/${branch}:${PROJECT_FILE}`);
  const bytes = await read(baseline);
  return bytes && parseDocument(Checkpoint, bytes, { name: `origin/${branch}:${baseline}`, fault: "instrument" });
}

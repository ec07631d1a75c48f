/**
 * The isolated workspace: a copy of the project without its labels, in which the build and the bindings run.
 * Left out are the corpus, every manifest, baselines, published runs, `assay.toml` and git's own files. A copy of the
 * labels under another name is not recognised, any more than labels written into the analyzer would be.
 */
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { AssayError } from "../../error.ts";
import { BUNDLE_MANIFEST } from "../../evidence/bundle.ts";
import { type Digest, digestBytes } from "../../evidence/digest.ts";
import type { Files } from "../../host/files.ts";
import { findCheckout, gitPermissions, openRepository } from "../../host/git.ts";
import type { Permissions } from "../../host/grants.ts";
import type { Host } from "../../host/host.ts";
import { covers, inspect, programOnPath, realPath } from "../../host/paths.ts";
import { walk } from "../../walk.ts";
import { filesBeneath } from "../listing.ts";
import { MANIFEST_FILE } from "../manifest.ts";
import type { Build, Project } from "../project.ts";
import { PROJECT_FILE } from "../project-file.ts";
import { labelAccess } from "./label-access.ts";
import { isPath } from "./permissions.ts";

/** Where Assay itself keeps labels in a project, besides the corpus and the baseline that it names. */
const LABELLED = ["trusted/authority", "bench/baselines", "bench/results"];
/** What tells a published run from another folder with a `manifest.json`. */
const RUN_FILES = ["plan.json", "pass-1.json"];

export interface Isolation {
  /** Other folders that hold labels, such as earlier runs. */
  hidden: readonly string[];
  /** Only what is committed, or built from it, may then be used. */
  audited: boolean;
}

/** The build, or a binding. */
export type Step = Pick<Build, "read" | "run" | "env" | "net"> & { command?: Build["command"] };

export class Workspace {
  /** The copy. */
  readonly folder: string;
  /** The top of the checkout that holds the project, if one does. */
  readonly checkout: string | undefined;
  /** Real paths that no step may be granted. */
  private readonly secrets: string[];
  /** Whether a step's output reports that it was refused the labels. */
  readonly soughtLabels: (text: string) => boolean;

  constructor(
    private readonly host: Host,
    private readonly project: Project,
    root: string,
    private readonly isolation: Isolation,
  ) {
    const { folder, settings } = project;
    const top = findCheckout(folder)?.top;
    const gitFolders =
      top === undefined ? [] : [join(top, ".git"), ...(gitPermissions(top).read ?? []).filter((path) => path !== top)];
    this.folder = join(root, "project");
    this.checkout = top;
    const spellings = [settings.corpus, settings.baseline, ...LABELLED].flatMap((path) => [
      resolve(folder, path),
      resolve(this.folder, path),
      relative(folder, resolve(folder, path)) || ".",
    ]);
    this.soughtLabels = labelAccess([...spellings, ...isolation.hidden]);
    this.secrets = [
      settings.corpus,
      settings.baseline,
      PROJECT_FILE,
      ...LABELLED,
      ...gitFolders,
      ...isolation.hidden,
    ].map((path) => realPath(resolve(folder, path)));
  }

  /** Copies the project: in a checkout, what is tracked or not ignored. What the steps name besides is linked. */
  async fill(steps: readonly Step[]): Promise<void> {
    const { files } = this.host;
    const { folder, settings } = this.project;
    const corpus = realPath(resolve(folder, settings.corpus));
    if (covers(corpus, folder)) {
      throw new AssayError("labels-exposed", {
        message: `the corpus of ${PROJECT_FILE} holds the whole project`,
        hint: "Keep the corpus in a folder of its own.",
      });
    }
    files.makeFolder(this.folder);
    const sources = await this.sources();
    this.secrets.push(...linkedManifests(files, corpus), ...runsAmong(sources));
    for (const path of sources) {
      if (basename(path) === MANIFEST_FILE || this.secrets.some((secret) => covers(secret, path))) continue;
      files.copy(path, join(this.folder, relative(folder, path)));
    }
    if (this.isolation.audited) return;
    const named = steps.flatMap(({ read, run, command = [] }) => [
      ...read,
      ...[...command.slice(0, 1), ...run].filter(isPath),
    ]);
    for (const path of named.filter((each) => !isAbsolute(each)).sort()) this.borrow(path);
  }

  /** Links an ignored file or folder of the project into the copy. */
  private borrow(path: string): void {
    const [original, copy] = [resolve(this.project.folder, path), resolve(this.folder, path)];
    if (!covers(this.folder, copy) || inspect(copy) || !inspect(original)) return;
    this.host.files.link(original, copy);
  }

  private async sources(): Promise<string[]> {
    const { folder } = this.project;
    const top = this.checkout;
    if (top === undefined) return filesBeneath(this.host.files, folder).map((name) => join(folder, name));
    return (await openRepository(this.host, top).workingFiles())
      .map((name) => join(top, name))
      .filter((path) => covers(folder, path));
  }

  /** A path of `assay.toml`, as a step sees it: in the copy when it lies in the project. */
  locate(path: string): string {
    const original = resolve(this.project.folder, path);
    return !isAbsolute(path) && covers(this.project.folder, original) ? resolve(this.folder, path) : original;
  }

  program(name: string): string | undefined {
    return isPath(name) ? this.locate(name) : programOnPath(name);
  }

  /** A step may read and run the copy, and what it names. Refuses a grant that would show it labels. */
  grantsOf(name: string, { read, run, net, command }: Step): Required<Pick<Permissions, "read" | "run" | "net">> {
    const programs = [...(command?.slice(0, 1) ?? []), ...run].flatMap((program) => this.program(program) ?? []);
    const paths = read.map((path) => this.locate(path));
    for (const grant of [...paths, ...programs].map((path) => realPath(path))) {
      if (covers(this.folder, grant)) continue;
      const secret = this.secrets.find((each) => covers(grant, each) || covers(each, grant));
      const isUnreviewed = this.isolation.audited && covers(this.checkout ?? this.project.folder, grant);
      if (secret === undefined && !isUnreviewed) continue;
      throw new AssayError("labels-exposed", {
        message: `${name} is granted ${grant}, ${secret ? `which would let it read the labels in ${secret}` : "which is outside the audited copy"}`,
        hint: `Narrow that grant in ${PROJECT_FILE}. The project's own files need none, and are named by relative paths.`,
      });
    }
    return { read: [this.folder, ...paths], run: [this.folder, ...programs], net };
  }

  /** Of each file in the copy, by relative path. A link is its text, with the project's folder left out. */
  digests(): Map<string, Digest> {
    const { files } = this.host;
    const digestOf = (path: string): Digest =>
      digestBytes(
        files.kind(path) === "link" ? files.readLink(path).replace(this.project.folder, "") : files.read(path),
      );
    return new Map(filesBeneath(files, this.folder).map((name) => [name, digestOf(join(this.folder, name))]));
  }
}

/** The real paths of the manifests that links in the corpus lead to, outside it. */
function linkedManifests(files: Files, corpus: string): string[] {
  return walk(files, corpus)
    .filter((name) => basename(name) === MANIFEST_FILE)
    .map((name) => realPath(join(corpus, name)))
    .filter((path) => !covers(corpus, path));
}

/** The folders of published runs, whose plans and reports repeat the labels. */
function runsAmong(paths: readonly string[]): string[] {
  const present = new Set(paths);
  const folders = paths.filter((path) => basename(path) === BUNDLE_MANIFEST).map((path) => dirname(path));
  return folders.filter((folder) => RUN_FILES.every((name) => present.has(join(folder, name))));
}

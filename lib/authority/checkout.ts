/**
 * What the curator and the audited routes know of a checkout. They take no identity from their caller: it is all read
 * here, from a checkout that is pristine. Ignored files are not looked at, except in the corpus, whose digest is
 * that of what would be measured.
 */
import { posix, relative, sep } from "node:path";
import type { Plan } from "../bench/lifecycle/documents.ts";
import { projectSource } from "../bench/lifecycle/source.ts";
import { parseSettings, type Settings } from "../bench/project.ts";
import { PROJECT_FILE } from "../bench/project-file.ts";
import { AssayError } from "../error.ts";
import { type Digest, digestBytes, digestJson } from "../evidence/digest.ts";
import type { FileView } from "../file-view.ts";
import { findCheckout, openRepository, type Repository, type Revision } from "../host/git.ts";
import type { Host } from "../host/host.ts";
import { someOf } from "../some-of.ts";
import { decode, Review, type Terms } from "./documents.ts";
import { ASSETS, AUTHORITY_PATH, bytesOf, type Material, REVIEW, screen } from "./inventory.ts";
import { type Candidate, candidateController } from "./material.ts";
import { refusal } from "./refusal.ts";

export interface Checkout {
  top: string;
  /** Holds `assay.toml`. */
  folder: string;
  git: Repository;
  head: Revision;
  /** The path of `assay.toml` in the repository, and the digest and content that it has in `head`. */
  project: string;
  configuration: Digest;
  settings: Settings;
  authority: NonNullable<Settings["authority"]>;
  /** Throws unless the checkout is still pristine and at `head`. */
  revalidate(): Promise<void>;
}

async function pristineHead(git: Repository, top: string): Promise<Revision> {
  if (git.hasGrafts()) throw refusal("checkout-altered", `${top} has a graft file`);
  const [shallow, replaced, concealed, uncommitted, head] = await Promise.all([
    git.isShallow(),
    git.replacementRefs(),
    git.concealed(),
    git.uncommitted(),
    git.head(),
  ]);
  if (shallow) throw refusal("checkout-shallow", `${top} is a shallow clone`);
  if (replaced.length > 0) throw refusal("checkout-altered", `${top} has replacement refs: ${someOf(replaced)}`);
  if (concealed.length > 0) {
    throw refusal("checkout-altered", `assume-unchanged, skip-worktree or info/exclude hides ${someOf(concealed)}`);
  }
  if (uncommitted.length > 0) throw refusal("checkout-dirty", `${top} has uncommitted changes: ${someOf(uncommitted)}`);
  if (!head) throw refusal("checkout-dirty", `${top} has no commit`);
  return head;
}

async function committedProject(git: Repository, { commit }: Revision, project: string): Promise<Uint8Array> {
  const bytes = await git.readFile(commit, project);
  if (!bytes) throw refusal("authority-missing", `${project} is not an ordinary file of the commit ${commit}`);
  return bytes;
}

/** `folder` is the real folder of `assay.toml`, if one was found. */
export async function openCheckout(host: Host, folder: string | undefined): Promise<Checkout> {
  const top = folder === undefined ? undefined : findCheckout(folder)?.top;
  if (folder === undefined || top === undefined) {
    throw new AssayError("no-project", {
      message: `this is not a git checkout with an ${PROJECT_FILE}`,
      hint: "Run the command in the checkout that is under review.",
    });
  }
  const git = openRepository(host, top);
  const head = await pristineHead(git, top);
  const project = posix.join(...relative(top, folder).split(sep), PROJECT_FILE);
  const bytes = await committedProject(git, head, project);
  const settings = parseSettings(bytes, project);
  const { authority } = settings;
  if (!authority) {
    throw new AssayError("no-authority", {
      message: `${project} has no [authority] table`,
      hint: "Add one with repository and baseline-revision, and commit it.",
    });
  }
  const revalidate = async (): Promise<void> => {
    const { commit, tree } = await pristineHead(git, top);
    if (commit !== head.commit || tree !== head.tree) {
      throw refusal("checkout-changed", `the checkout moved from ${head.commit} to ${commit}`);
    }
  };
  return { top, folder, git, head, project, configuration: digestBytes(bytes), settings, authority, revalidate };
}

type CaseIdentity = Pick<Plan["cases"][number], "sampleId" | "sinkId" | "cohort" | "fixtureDigest" | "labelDigest">;

export function corpusDigest({ cohorts, cases }: { cohorts: Plan["cohorts"]; cases: readonly CaseIdentity[] }): Digest {
  const identities = cases.map((each) => [
    each.sampleId,
    each.sinkId,
    each.cohort,
    each.fixtureDigest,
    each.labelDigest,
  ]);
  return digestJson({ cohorts, cases: identities });
}

/** The digest of the corpus that a run in this checkout would measure now. */
export function currentCorpus(files: FileView, { folder, settings }: Checkout): Digest {
  const { cohorts, cases } = projectSource(files, { folder, settings }).corpus;
  return corpusDigest({
    cohorts,
    cases: cases.map((each) => ({ ...each, fixtureDigest: each.question.fixture.digest })),
  });
}

async function ancestorOf(git: Repository, descendant: Revision, commit: string, what: string): Promise<Revision> {
  const found = await git.resolve(commit);
  if (found?.commit === commit && (await git.isAncestor(commit, descendant.commit))) return found;
  throw refusal("history-unfit", `${what} ${commit} is not in the history of ${descendant.commit}`);
}

/** The terms of a baseline whose harness is the given commit, which is the checkout's own or an ancestor. */
export async function termsOf(checkout: Checkout, harnessCommit: string, corpus: Digest): Promise<Terms> {
  const { git, head, project, authority } = checkout;
  const harness = await ancestorOf(git, head, harnessCommit, "the baseline's harness");
  const analyzer = await ancestorOf(git, harness, authority["baseline-revision"], "the baseline revision");
  const changes = await git.changedPaths(analyzer.commit, harness.commit);
  const deleted = changes.filter(({ status }) => status === "deleted").map(({ path }) => path);
  if (deleted.length > 0) throw refusal("history-unfit", `deleted since the baseline revision: ${someOf(deleted)}`);
  const configuration = digestBytes(await committedProject(git, harness, project));
  const allowlist = changes.map(({ path }) => path).sort();
  return { repository: authority.repository, project, analyzer, harness, configuration, corpus, allowlist };
}

/** The authority files as the commit holds them. The working tree's copies are never read. */
async function committedAssets({ git, head, project }: Checkout) {
  const authorityPath = posix.join(posix.dirname(project), AUTHORITY_PATH);
  const entries = await git.listTree(head.commit, authorityPath);
  const names = entries.map(({ path }) => posix.relative(authorityPath, path));
  for (const [at, { path, mode }] of entries.entries()) {
    if (mode !== "100644") throw refusal("authority-irregular", `${path} is committed with mode ${mode}, not 100644`);
    if (!ASSETS.some((name) => name === names[at])) throw refusal("authority-extra", `${path} is not the curator's`);
  }
  const missing = ASSETS.filter((name) => !names.includes(name));
  if (missing.length > 0) throw refusal("authority-missing", `${authorityPath} lacks a committed ${someOf(missing)}`);
  const blobs = await git.readBlobs(entries.map(({ object }) => object));
  const assets: Material = new Map(names.map((name, at) => [name, screen(name, blobs[at] as Uint8Array)]));
  return { authorityPath, entries, assets };
}

/** The unsigned controller of this commit as a candidate. Its baseline's terms are checked against history again. */
export async function curateCandidate(checkout: Checkout, corpus: Digest): Promise<Material> {
  const { head: harness, configuration } = checkout;
  const candidate: Candidate = { harness, snapshot: { configuration, corpus }, ...(await committedAssets(checkout)) };
  const review = decode(Review, bytesOf(candidate.assets, REVIEW), REVIEW);
  return candidateController(await termsOf(checkout, review.harness.commit, review.corpus), candidate);
}

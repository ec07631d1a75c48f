/** What a container is given and told to do in each mode, and what may come out of it. It is pure. */

import { basename } from "node:path";
import { COMMIT_ID } from "../lib/commit-id.ts";
import { AssayError } from "../lib/error.ts";
import type { BundleKind } from "../lib/evidence/bundle.ts";
import { qualificationBundle, rowBundle, runBundle } from "../lib/selection/driver/bundles.ts";
import { rowName } from "../lib/selection/driver/corpus.ts";
import { PACKAGES } from "../lib/selection/driver/dependencies.ts";
import { WORK } from "./confinement.ts";
import { type LaunchRequest, TRUSTED_EXECUTABLES } from "./request.ts";

export const TRUSTED = "/trusted";
export const DOCUMENTS = "/input/documents";
export const EXPORT = `${WORK}/out`;
const CLONE = "/input/clone";
const CHECKOUT = `${WORK}/checkout`;

/** The clone may be another user's, which git accepts only from a file of settings. */
export const GIT_SETTINGS = "[safe]\n\tdirectory = *\n";
export const ENVIRONMENT = {
  HOME: `${WORK}/tmp`,
  TMPDIR: `${WORK}/tmp`,
  GIT_CONFIG_GLOBAL: `${DOCUMENTS}/gitconfig`,
  GIT_CONFIG_NOSYSTEM: "1",
};

export interface Step {
  command: string[];
  /** Set when its failure shows a wrong input, to say what to do about it. */
  hint?: string;
}

export interface Work {
  /** Folders of this machine, by where they are mounted. */
  folders: Map<string, string>;
  /** Files of this machine, by their name among the documents. */
  documents: Map<string, string>;
  /** Commands that come before the driver. */
  preparation: Step[];
  driver: string[];
  /** The paths that the export may hold. */
  expected: RegExp;
  /** The bundle among them, and its kind. Freezing makes none. */
  bundle?: { folder: string; kind: BundleKind };
}

function required<Value>(value: Value | undefined, flag: string, { containerMode }: LaunchRequest): Value {
  if (value !== undefined) return value;
  throw new AssayError("bad-usage", {
    message: `--container-mode ${containerMode} needs ${flag}`,
    hint: "Add --help to see the usage.",
  });
}

function commit(value: string | undefined, flag: string, request: LaunchRequest): string {
  if (COMMIT_ID.test(required(value, flag, request))) return value as string;
  throw new AssayError("bad-usage", {
    message: `${flag} ${value} is not a full commit id`,
    hint: "Give what `git rev-parse` prints.",
  });
}

const flags = (named: Record<string, string | number | undefined>): string[] =>
  Object.entries(named).flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`));

export function workFor(request: LaunchRequest): Work {
  const { containerMode: mode, root, dependencies, qualification, format } = request;
  const folders = new Map([[CLONE, root]]);
  const documents = new Map<string, string>();
  const document = (name: string, path: string): string => documents.set(name, path) && `${DOCUMENTS}/${name}`;
  const corpus = (): string => document("corpus.json", required(request.corpus, "--corpus", request));
  const runnable = TRUSTED_EXECUTABLES.map((name) => ({
    command: ["test", "-r", `${TRUSTED}/${name}`, "-a", "-x", `${TRUSTED}/${name}`],
    hint: "The profile's user must be able to read and run the executables: `chmod a+rx` them.",
  }));
  const start = { folders, documents, preparation: [...runnable, { command: ["mkdir", ENVIRONMENT.TMPDIR, EXPORT] }] };
  const driver = (named: Parameters<typeof flags>[0]): string[] => [
    `${TRUSTED}/assay-pr-tests`,
    ...flags({ mode, root: CLONE, out: EXPORT, format, ...named }),
  ];

  if (mode === "qualify") {
    const evidence = required(request.evidence, "--evidence", request).map(
      (folder, at) => folders.set(`/input/evidence-${at}`, folder) && `/input/evidence-${at}`,
    );
    const bundle = { folder: "qualification", kind: qualificationBundle };
    return {
      ...start,
      driver: [...driver({ corpus: corpus() }), "--evidence", ...evidence],
      expected: /^qualification(\.json|\/[^/]+)?$/,
      bundle,
    };
  }
  // JavaScript's runtimes find packages only in a folder of this name.
  const supplied = dependencies && `/input/${basename(dependencies) === PACKAGES ? PACKAGES : "modules"}`;
  if (supplied) folders.set(supplied, dependencies);
  const pinned = {
    source: required(request.source, "--source", request),
    profile: `${DOCUMENTS}/profile.json`,
    runtime: `${WORK}/runtime`,
    dependencies: supplied,
  };
  if (mode === "freeze") {
    const { rows, seed, inject } = request;
    const asked = driver({
      ...pinned,
      checkout: CHECKOUT,
      target: commit(request.target, "--target", request),
      rows,
      seed,
      inject: inject === true ? undefined : inject,
    });
    return { ...start, driver: inject === true ? [...asked, "--inject"] : asked, expected: /^corpus\.json$/ };
  }
  if (mode === "shadow") {
    const row = required(request.row, "--row", request);
    const folder = rowName(row);
    return {
      ...start,
      driver: driver({ ...pinned, checkout: CHECKOUT, corpus: corpus(), row }),
      expected: new RegExp(`^${folder}(/[^/]+)?$`),
      bundle: { folder, kind: rowBundle },
    };
  }
  // Files come from the objects, so the clone's own line endings and edits play no part.
  const target = commit(request.target, "--target", request);
  const cloning = [
    { command: ["git", "clone", "--quiet", "--shared", "--no-checkout", "--template=", CLONE, CHECKOUT] },
    {
      command: ["git", "-C", CHECKOUT, "cat-file", "-e", `${target}^{commit}`],
      hint: "Check --target, or fetch that commit into the clone.",
    },
    { command: ["git", "-C", CHECKOUT, "checkout", "--quiet", "--detach", target] },
  ];
  const event = {
    base: request.base,
    head: request.head,
    target,
    qualification: qualification && document("qualification.json", qualification),
    "qualification-sha256": request.qualificationSha256,
  };
  return {
    ...start,
    preparation: [...start.preparation, ...cloning],
    driver: driver({ ...pinned, root: CHECKOUT, out: `${EXPORT}/result`, ...event }),
    expected: /^result(\/[^/]+)?$/,
    bundle: { folder: "result", kind: runBundle },
  };
}

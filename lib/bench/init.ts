/** `assay bench init`: a project that runs as it stands, with samples from the starter corpus. Nothing is replaced. */
import { join, posix } from "node:path";
import { z } from "zod";
import { AssayError } from "../error.ts";
import { formatDocument } from "../evidence/document.ts";
import type { Files } from "../host/files.ts";
import { CORPUS_SCHEMA, CorpusIndex, DEFAULT_COHORT, INDEX_FILE, MANIFEST_FILE } from "./manifest.ts";
import { PROJECT_SCHEMA } from "./project.ts";
import { DEFAULT_BASELINE, PROJECT_FILE } from "./project-file.ts";

export const INIT_SCHEMA = "assay.bench-init/v1";
export const Initialised = z.object({ schema: z.literal(INIT_SCHEMA), files: z.array(z.string()) });

const CORPUS = "corpus";
/** A call through a pointer says more of an analyzer than a direct one. */
const FIRST_CATEGORY = "indirect/";

const TEMPLATE = `# What \`assay bench\` measures. Relative paths start in this folder.
schema = "${PROJECT_SCHEMA}"
corpus = "${CORPUS}"
baseline = "${DEFAULT_BASELINE}"

# Runs once, in a copy of this folder that has no labels.
# [build]
# command = ["make"]
# read = ["/usr"]
# run = ["/usr"]

# Your analyzer: any command that answers in Assay's JSON or in SARIF.
# [[binding]]
# name = "mine"
# command = ["./analyzer", "{target}", "{sink}"]
# format = "json"
# run = []  # the programs that it starts
# read = [] # what it reads, besides this project and the fixture

# Assay's own analysis. With \`peer = true\` it is shown beside yours, and decides nothing.
[[binding]]
name = "assay"
builtin = true
`;

function firstSample(starter: ReadonlyMap<string, Uint8Array>): Map<string, Uint8Array | string> {
  const manifest =
    [...starter.keys()].sort().find((name) => name.startsWith(FIRST_CATEGORY) && name.endsWith(MANIFEST_FILE)) ?? "";
  const sample = [...starter].filter(([name]) => posix.dirname(name) === posix.dirname(manifest));
  const index = formatDocument(CorpusIndex, { schema: CORPUS_SCHEMA, version: "0.1.0", cohorts: [DEFAULT_COHORT] });
  return new Map<string, Uint8Array | string>([...sample, [INDEX_FILE, index]]);
}

/** Returns the paths that it wrote, relative to `folder`. */
export async function initProject(
  files: Files,
  folder: string,
  starter: ReadonlyMap<string, Uint8Array>,
  allSamples: boolean,
): Promise<string[]> {
  const [settings, samples] = [join(folder, PROJECT_FILE), join(folder, CORPUS)];
  // The untouched template, with no corpus beside it, is what a run that was killed leaves.
  const isTemplate = files.kind(settings) === "file" && Buffer.from(TEMPLATE).equals(files.read(settings));
  const taken = (isTemplate ? [samples] : [settings, samples]).find((path) => files.kind(path));
  if (taken)
    throw new AssayError("destination-exists", {
      message: `${taken} already exists`,
      hint: "Name another folder, as in `assay bench init benchmark`. Nothing is replaced.",
    });
  const corpus = allSamples ? new Map<string, Uint8Array | string>(starter) : firstSample(starter);
  corpus.set(".gitattributes", "# Digests cover these bytes, so no checkout may convert them.\n* -text\n");
  if (allSamples) corpus.set(".gitignore", "# Folders such as vendor and venv are part of the samples.\n!*/\n");
  await files.install(samples, (staged) => {
    for (const [name, content] of corpus) files.write(join(staged, name), content);
    files.write(settings, TEMPLATE);
  });
  return [PROJECT_FILE, ...[...corpus.keys()].sort().map((name) => `${CORPUS}/${name}`)];
}

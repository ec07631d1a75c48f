/** The starter corpus's manifests, read from the checkout. */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CorpusIndex, INDEX_FILE, MANIFEST_FILE, Manifest } from "../../lib/bench/manifest.ts";
import { parseDocument } from "../../lib/evidence/document.ts";
import { ROOT } from "../support/assay.ts";

export const CORPUS = join(ROOT, "corpus");

export interface Sample {
  folder: string;
  program: string;
  manifest: Manifest;
}

export const SAMPLES: Sample[] = [...new Bun.Glob(`**/${MANIFEST_FILE}`).scanSync({ cwd: CORPUS, absolute: true })]
  .map((path) => {
    const manifest = parseDocument(Manifest, readFileSync(path), { name: path });
    const program = manifest.format === "pe32+" ? "program.exe" : "program";
    return { folder: dirname(path), program: join(dirname(path), program), manifest };
  })
  .sort((a, b) => a.manifest.sampleId.localeCompare(b.manifest.sampleId));

export const NATIVE_SAMPLES = SAMPLES.filter(({ manifest }) => !manifest.sourceFolder && !manifest.compiledFolder);
export const BYTECODE_SAMPLES = SAMPLES.filter(({ manifest }) => manifest.compiledFolder);
export const SOURCE_SAMPLES = SAMPLES.filter(({ manifest }) => manifest.sourceFolder);

export const { cohorts: COHORTS } = parseDocument(CorpusIndex, readFileSync(join(CORPUS, INDEX_FILE)), {
  name: INDEX_FILE,
});

export function sample(id: string): Sample {
  const found = SAMPLES.find(({ manifest }) => manifest.sampleId === id);
  if (!found) throw new Error(`no sample ${id}`);
  return found;
}

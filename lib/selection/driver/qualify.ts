/** Mode `qualify`: replays every retained row, from one machine or many, and judges the campaign. It runs no test. */
import { join } from "node:path";
import { AssayError } from "../../error.ts";
import { BUNDLE_MANIFEST, type BundleContents, bundleFiles, openBundle, refusal } from "../../evidence/bundle.ts";
import { type Digest, digestBytes } from "../../evidence/digest.ts";
import type { FileView } from "../../file-view.ts";
import type { Host } from "../../host/host.ts";
import { realPath } from "../../host/paths.ts";
import { publishBundle } from "../../host/publish.ts";
import { QUALIFICATION_FILE, qualificationBundle, qualificationContents } from "./bundles.ts";
import { openHistory, readCorpus, rowFolder, rowReader } from "./corpus.ts";
import { CAMPAIGN_SCHEMA, type Campaign, type Qualification } from "./documents.ts";
import { qualificationOf } from "./qualification.ts";
import { corpusPath, placesOf, type Request } from "./request.ts";

export interface Qualified {
  qualification: Qualification;
  /** The file to review, and the digest to pin. */
  path: string;
  digest: Digest;
}

/** An equal verdict stays where it is, so that neither a full disk nor a kill loses it, or its seal. */
function isPublished(files: FileView, folder: string, contents: BundleContents): boolean {
  try {
    const { statement } = openBundle(files, folder, [qualificationBundle]);
    return Buffer.from(statement).toString() === bundleFiles(contents).get(BUNDLE_MANIFEST);
  } catch (error) {
    if (error instanceof AssayError) return false;
    throw error;
  }
}

export async function qualify(host: Host, request: Request): Promise<Qualified> {
  const { files } = host;
  const { root, out } = placesOf(request);
  const [path, bundle] = [join(out, QUALIFICATION_FILE), join(out, "qualification")];
  const evidence = (request.evidence ?? []).map((folder) => realPath(folder));
  for (const folder of evidence) files.list(folder);
  const repository = openHistory(host, root);
  // An earlier verdict must not outlive the evidence for it.
  const withdraw = (): void => {
    files.remove(path);
    files.remove(bundle);
  };
  const corpus = await readCorpus(files, repository, corpusPath(request)).catch((error: unknown) => {
    withdraw();
    throw error;
  });
  const readRow = rowReader(files, corpus);

  const campaign: Campaign = { schema: CAMPAIGN_SCHEMA, rows: [], refused: [] };
  for (const pair of corpus.rows) {
    const folders = [...new Set([out, ...evidence])].map((parent) => rowFolder(parent, pair));
    try {
      const copies = folders.filter((folder) => files.kind(folder)).map((folder) => readRow(folder, pair));
      if (new Set(copies.map((copy) => copy.bundle)).size > 1)
        throw refusal("row-repeated", "it was run more than once, and no run may stand in for another");
      campaign.rows.push(...copies.slice(0, 1));
    } catch (error) {
      if (!(error instanceof AssayError)) throw error;
      campaign.refused.push({ row: pair.row, message: error.message });
    }
  }

  const contents = { ...qualificationContents(corpus, campaign), enforcement: host.enforcement() };
  if (!isPublished(files, bundle, contents)) {
    withdraw();
    await publishBundle(files, bundle, contents, qualificationBundle);
  }
  const bytes = files.read(join(bundle, QUALIFICATION_FILE));
  files.write(path, bytes);
  return { qualification: qualificationOf(corpus, campaign), path, digest: digestBytes(bytes) };
}

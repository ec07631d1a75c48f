/** The starter corpus, as it was when Assay was compiled. */
import { type Corpus, loadCorpus } from "../lib/bench/corpus.ts";
import { memoryView } from "../lib/bench/memory-view.ts";
import { corpusFiles } from "./dev/embed.ts" with { type: "macro" };

export function embeddedCorpus(): Corpus {
  const files = new Map(corpusFiles().map(([name, base64]) => [name, Uint8Array.fromBase64(base64)]));
  return loadCorpus(memoryView("/corpus", files), "/corpus");
}

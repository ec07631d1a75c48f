/** The starter corpus and its baseline, as they were when Assay was compiled. */
import { type Corpus, loadCorpus } from "../lib/bench/corpus.ts";
import { Checkpoint } from "../lib/bench/lifecycle/checkpoint.ts";
import { checkDocument } from "../lib/evidence/document.ts";
import { memoryView } from "../lib/memory-view.ts";
import baseline from "../trusted/baseline.json";
import { corpusFiles } from "./dev/embed.ts" with { type: "macro" };

export function embeddedFiles(): Map<string, Uint8Array> {
  return new Map(corpusFiles().map(([name, base64]) => [name, Uint8Array.fromBase64(base64)]));
}

export function embeddedCorpus(): Corpus {
  return loadCorpus(memoryView("/corpus", embeddedFiles()), "/corpus");
}

export function embeddedBaseline(): Checkpoint {
  return checkDocument(Checkpoint, baseline, { name: "the embedded baseline", fault: "instrument" });
}

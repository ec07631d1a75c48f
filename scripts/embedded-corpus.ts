/** The starter corpus and its baseline, as they were when Assay was compiled. */
import { type Corpus, loadCorpus } from "../lib/bench/corpus.ts";
import { Checkpoint } from "../lib/bench/lifecycle/checkpoint.ts";
import { checkDocument } from "../lib/evidence/document.ts";
import { memoryView } from "../lib/memory-view.ts";
import baseline from "../trusted/baseline.json";
import { corpusFiles } from "./corpus-files.ts";

export function embeddedCorpus(): Corpus {
  return loadCorpus(memoryView("/corpus", corpusFiles()), "/corpus");
}

export function embeddedBaseline(): Checkpoint {
  return checkDocument(Checkpoint, baseline, { name: "the embedded baseline", fault: "instrument" });
}

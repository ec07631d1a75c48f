/** Results and baselines on disk. Both have one format. */
import { resolve } from "node:path";
import { formatDocument, parseDocument } from "../evidence/document.ts";
import type { Files } from "../host/files.ts";
import { Run, Scorecard } from "./documents.ts";

export function readRun(files: Files, path: string): Run {
  return parseDocument(Run, files.read(resolve(path)), { name: path });
}

export function writeScorecard(files: Files, path: string, card: Scorecard): void {
  files.write(resolve(path), formatDocument(Scorecard, card));
}

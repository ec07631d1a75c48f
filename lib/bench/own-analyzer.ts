/**
 * `assay reach` as the analyzer under test. It sees a file system that holds the fixture and nothing else, with the
 * system's libraries as a declared boundary, so no answer depends on this machine or on where the sample lies.
 */
import { posix } from "node:path";
import { AssayError } from "../error.ts";
import { digestJson } from "../evidence/digest.ts";
import { memoryView } from "../memory-view.ts";
import { reach } from "../reach/reach.ts";
import type { Answer } from "./answer.ts";
import type { Question } from "./corpus.ts";
import { isGate } from "./labels.ts";

const FOLDER = "/sample";

function analyse({ fixture, sink }: Question): Answer {
  const folders = [...fixture.files.keys()].map((name) => posix.join(FOLDER, posix.dirname(name)));
  const request = {
    target: posix.join(FOLDER, fixture.target),
    sinks: [sink],
    all: false,
    root: null,
    libraryPath: [...new Set(folders)].sort(),
    entries: [],
    assume: ["system-boundary"],
  } as const;
  const [result] = reach(request, memoryView(FOLDER, fixture.files)).results;
  if (!result) throw new Error(`no result for ${sink}`);
  const { outcome, coverage, reasons, trace } = result;
  const gates = [...new Set(trace.guards.map(({ kind }) => kind))].filter(isGate).sort();
  return { outcome, coverage, reasons, hops: trace.hops, gates, proofHash: digestJson(trace), trace };
}

/** Input that `reach` refuses, such as another architecture, is an answer of `no_analysis`. */
export async function ownAnalyzer(question: Question): Promise<Answer> {
  // A turn of the event loop between samples lets an interruption through.
  await new Promise(setImmediate);
  try {
    return analyse(question);
  } catch (error) {
    if (!(error instanceof AssayError) || error.fault !== "input") throw error;
    const reasons = [{ code: error.code, message: error.message }];
    const proofHash = digestJson(reasons);
    return { outcome: "no_analysis", coverage: "unavailable", reasons, hops: [], gates: [], proofHash };
  }
}

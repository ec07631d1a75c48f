/**
 * `assay reach` as the analyzer under test. It sees a file system that holds the fixture and nothing else, with the
 * system's libraries as a declared boundary, so no answer depends on this machine or on where the sample lies.
 */
import { posix } from "node:path";
import { AssayError } from "../error.ts";
import { digestJson } from "../evidence/digest.ts";
import { memoryView } from "../memory-view.ts";
import type { ReachReport } from "../reach/documents.ts";
import { reach } from "../reach/reach.ts";
import { type Answer, witnessOf } from "./answer.ts";
import type { Question } from "./corpus.ts";
import { isGate } from "./labels.ts";

const FOLDER = "/sample";

/** Go's default would be this machine's platform. */
const TAGS = ["linux", "amd64"];

async function ask({ fixture, sink }: Question): Promise<Pick<ReachReport, "results">> {
  const { mode } = fixture;
  const files = memoryView(FOLDER, fixture.files);
  const request = { target: posix.join(FOLDER, fixture.target), sinks: [sink], all: false, entries: [] };
  if (mode && fixture.bytecode) {
    const { reachBytecode } = await import("../reach/bytecode.ts");
    const report = reachBytecode({ ...request, mode, root: null, libraryPath: [] }, files);
    if (report) return report;
    throw new AssayError("not-a-program", {
      message: `${fixture.target} is no program for the JVM or .NET`,
      hint: 'Name a jar, a war or an assembly in "binary".',
    });
  }
  if (mode) {
    const { reachSource } = await import("../reach/source.ts");
    return reachSource({ ...request, mode, libraryPath: [], tags: TAGS, environment: {} }, files);
  }
  const folders = [...fixture.files.keys()].map((name) => posix.join(FOLDER, posix.dirname(name)));
  const libraryPath = [...new Set(folders)].sort();
  return reach({ ...request, root: null, libraryPath, assume: ["system-boundary"] }, files);
}

async function analyse(question: Question): Promise<Answer> {
  const [result] = (await ask(question)).results;
  if (!result) throw new Error(`no result for ${question.sink}`);
  const { outcome, coverage, reasons, trace } = result;
  const gates = [...new Set(trace.guards.map(({ kind }) => kind))].filter(isGate).sort();
  const hops = witnessOf(trace.hops, question.fixture);
  return { outcome, coverage, reasons, hops, gates, proofHash: digestJson(trace), trace };
}

/** Input that `reach` refuses, such as another architecture, is an answer of `no_analysis`. */
export async function ownAnalyzer(question: Question): Promise<Answer> {
  // A turn of the event loop between samples lets an interruption through.
  await new Promise(setImmediate);
  try {
    return await analyse(question);
  } catch (error) {
    if (!(error instanceof AssayError) || error.fault !== "input") throw error;
    const reasons = [{ code: error.code, message: error.message }];
    const proofHash = digestJson(reasons);
    return { outcome: "no_analysis", coverage: "unavailable", reasons, hops: [], gates: [], proofHash };
  }
}

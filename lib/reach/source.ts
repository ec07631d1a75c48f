/** `assay reach DIR`: asks each language of a source tree about each sink, and binds the answers to their inputs. */
import { basename, relative, resolve } from "node:path";
import { AssayError } from "../error.ts";
import { type Digest, digestBytes, digestJson } from "../evidence/digest.ts";
import type { FileView } from "../file-view.ts";
import type { Answer } from "../graph/answer.ts";
import { SourceAnalysis } from "../source/analysis.ts";
import { targetDigest } from "../source/digest.ts";
import { FRONT_ENDS } from "../source/languages.ts";
import { SourceTree } from "../source/tree.ts";
import { ANALYZER_DIGEST } from "../trace/analyzer.ts";
import { distinctReasons } from "../trace/vocabulary.ts";
import { REACH_SCHEMA, type SourceFunction, type SourceReport } from "./documents.ts";
import { type GraphFile, sourceGraphFile } from "./graph-file.ts";
import type { SourceRequest } from "./request.ts";
import { toResult, weakest } from "./verdict.ts";

let factsDigest: Digest | undefined;

/** Throws for a folder that holds no program whose start is known. */
export async function analyseSource(request: Omit<SourceRequest, "sinks" | "all">, files: FileView) {
  const tree = new SourceTree(files);
  const root = tree.locate(request.target).path;
  // Fails with the cause if the folder cannot be read, which the tree would take for an empty one.
  files.list(root);
  const target = targetDigest(tree, root);
  const read = new Map<string, Digest>();
  tree.onRead = (path, bytes) => void read.getOrInsertComputed(path, () => digestBytes(bytes));
  const analyses = await analyse(request, tree, root);
  const { mode, entries, tags, assume = [] } = request;
  factsDigest ??= digestJson(FRONT_ENDS.map(({ facts }) => facts));
  const digests = {
    analyzer: ANALYZER_DIGEST,
    facts: factsDigest,
    configuration: digestJson({
      mode,
      entries: entries.toSorted(),
      tags: tags.toSorted(),
      assume: [...new Set(assume)].sort(),
    }),
    target,
    input: digestJson(Array.from(read, ([path, digest]) => `${digest} ${basename(path)}`).sort()),
  };
  tree.onRead = undefined;
  const blindSpots = distinctReasons(analyses.flatMap((analysis) => analysis.blindSpots()));
  return { root, analyses, digests, blindSpots };
}

export async function reachSource(
  request: SourceRequest,
  files: FileView,
): Promise<SourceReport & { graph(): GraphFile }> {
  const { root, analyses, digests, blindSpots } = await analyseSource(request, files);
  const listed = (): SourceFunction[] =>
    analyses.flatMap((analysis) =>
      Array.from(analysis.functions(), ({ routine: { name, module, line, column, endLine }, outcome }) => {
        const file = names.getOrInsertComputed(module.path, (path) => relative(root, path).replaceAll("\\", "/"));
        return { name, outcome, file, line, column, endLine };
      }),
    );
  const names = new Map<string, string>();
  const report: SourceReport = {
    schema: REACH_SCHEMA,
    results: request.sinks.map((sink) => toResult(sink, answer(sink, analyses), digests)),
    ...(request.all ? { functions: listed() } : {}),
    entries: analyses.flatMap((analysis) => analysis.entries()),
    objects: [{ name: basename(root), path: root, digest: digests.target }],
    blindSpots,
    assumptions: distinctReasons(analyses.flatMap(({ assumptions }) => assumptions)),
    mode: request.mode,
    languages: analyses.map(({ language, graph }) => ({
      language,
      modules: graph.live().filter((routine) => routine === routine.module.top).length,
    })),
  };
  return { ...report, graph: () => sourceGraphFile(report, analyses) };
}

async function analyse(
  request: Omit<SourceRequest, "sinks" | "all">,
  tree: SourceTree,
  root: string,
): Promise<SourceAnalysis[]> {
  const entries = request.entries.map((entry) => locateEntry(entry, tree, root));
  const libraryPath = request.libraryPath.map((folder) => {
    const { path, kind } = tree.locate(folder);
    if (kind === "directory") return path;
    throw new AssayError("bad-library-path", {
      message: `the library path ${folder} is not a folder`,
      hint: "Give --library-path a folder that holds installed dependencies.",
    });
  });
  const analyses: SourceAnalysis[] = [];
  for (const frontEnd of FRONT_ENDS) {
    const own = entries.filter((path) => frontEnd.claims(tree, path));
    if (entries.length > 0 && own.length === 0) continue;
    const workspace = { ...request, assume: request.assume ?? [], tree, root, entries: own, libraryPath };
    const project = await frontEnd.open(workspace);
    if (project) analyses.push(new SourceAnalysis(frontEnd.language, project, workspace));
  }
  if (analyses.some(({ project }) => project.entries.length > 0)) return analyses;
  throw new AssayError(analyses.length > 0 ? "no-entry" : "not-a-program", {
    message:
      analyses.length > 0
        ? `nothing in ${request.target} says where the program starts`
        : `${request.target} is a folder with no JavaScript, TypeScript, Python, Go, JVM or .NET program`,
    hint:
      analyses.length > 0
        ? "Name the file that is run with --entry."
        : "Name an application's folder, or a program. For one in an unpacked file system, also pass that folder as --root.",
  });
}

function locateEntry(entry: string, tree: SourceTree, root: string): string {
  const { path, kind } = tree.locate(resolve(root, entry.replaceAll("\\", "/")));
  if (kind && FRONT_ENDS.some((frontEnd) => frontEnd.claims(tree, path))) return path;
  throw new AssayError("unknown-entry", {
    message: `the entry ${entry} ${kind ? "is no JavaScript, TypeScript, Python or Go source" : "does not exist"}`,
    hint: "Give --entry a source file's path, relative to the target.",
  });
}

export function answer(sink: string, analyses: readonly SourceAnalysis[], version?: string): Answer {
  const best = weakest(analyses.flatMap((analysis) => analysis.answer(sink, version) ?? []));
  return (
    best ?? {
      outcome: "no_analysis",
      reasons: [
        { code: "not-located", message: `${sink} names no function of the target or its installed dependencies` },
      ],
      suggestions: analyses.flatMap((analysis) => analysis.suggest(sink)),
    }
  );
}

/** `assay reach` for the JVM and .NET: chooses the front end, asks it about each sink, and binds the answers to their inputs. */
import { basename } from "node:path";
import { BytecodeAnalysis } from "../bytecode/analysis.ts";
import type { Found, Method } from "../bytecode/front-end.ts";
import { FRONT_ENDS } from "../bytecode/platforms.ts";
import { AssayError } from "../error.ts";
import { digestJson } from "../evidence/digest.ts";
import type { FileView } from "../file-view.ts";
import { Root } from "../native/loader/root.ts";
import { ANALYZER_DIGEST } from "../trace/analyzer.ts";
import { type BytecodeReport, REACH_SCHEMA } from "./documents.ts";
import { GRAPH_SCHEMA, type GraphFile } from "./graph-file.ts";
import type { BytecodeRequest } from "./request.ts";
import { toResult } from "./verdict.ts";

/** Undefined if the target is no program for either platform. */
export function analyseBytecode(request: Omit<BytecodeRequest, "sinks" | "all">, files: FileView) {
  const { mode, entries } = request;
  const disk = new Root(files, request.root);
  const target = disk.target(request.target);
  if (!target) return undefined;
  const libraryPath = request.libraryPath.map((path): Found => {
    const found = disk.onMachine(path);
    if (found) return found;
    throw new AssayError("bad-library-path", {
      message: `the library path ${path} does not exist`,
      hint: "Give --library-path a folder, a jar or an assembly.",
    });
  });
  for (const { language, facts, open } of FRONT_ENDS) {
    const program = open({ disk, target, mode, entries, libraryPath });
    if (!program) continue;
    const analysis = new BytecodeAnalysis(language, program, mode);
    const input = disk.inputDigest();
    const digests = {
      analyzer: ANALYZER_DIGEST,
      facts: digestJson(facts),
      configuration: digestJson({ mode, entries: entries.toSorted() }),
      target: target.kind === "file" ? disk.digestOf(target.path) : input,
      input,
    };
    return { disk, target, name: basename(request.target), analysis, digests };
  }
  return undefined;
}

export function reachBytecode(
  request: BytecodeRequest,
  files: FileView,
): (BytecodeReport & { graph(): GraphFile }) | undefined {
  const opened = analyseBytecode(request, files);
  if (!opened) return undefined;
  const { disk, target, name, analysis, digests } = opened;
  const { program, graph, language } = analysis;
  const libraries = new Set(
    program.containers.flatMap(({ path }) => (path && path !== target.path && disk.digestOf(path) ? path : [])),
  );
  const report: BytecodeReport = {
    schema: REACH_SCHEMA,
    results: request.sinks.map((sink) => toResult(sink, analysis.answer(sink), digests)),
    ...(request.all ? { functions: analysis.functions() } : {}),
    entries: analysis.entries(),
    objects: [
      { name, path: target.path, digest: digests.target },
      ...Array.from(libraries, (path) => ({ name: basename(path), path, digest: disk.digestOf(path) })),
    ],
    blindSpots: graph.blindSpots(),
    assumptions: analysis.assumptions,
    mode: request.mode,
    platform: language,
  };
  return { ...report, graph: () => graphOf(analysis, { name, digest: digests.target }) };
}

function graphOf(analysis: BytecodeAnalysis, target: GraphFile["target"]): GraphFile {
  const idOf = ({ object, name, parameters }: ReturnType<typeof analysis.listed>): string =>
    `${object}:${name}(${parameters})`;
  const nodes = new Map(analysis.functions().map((each) => [idOf(each), { id: idOf(each), ...each }]));
  const id = (method: Method): string => idOf(analysis.listed(method));
  const edges = analysis.witnessEdges().map(({ from, to, via }) => ({ from: id(from), to: id(to), via }));
  return { schema: GRAPH_SCHEMA, target, nodes: [...nodes.values()], edges: edges.filter(({ to }) => nodes.has(to)) };
}

/** `assay reach`: chooses the front end for a target, asks it about each sink, and binds the answers to their inputs. */
import { basename } from "node:path";
import { AssayError } from "../error.ts";
import { digestJson } from "../evidence/digest.ts";
import { ELF_FACT_PACK } from "../facts/elf.ts";
import { GATE_FACT_PACK } from "../facts/gates.ts";
import { PROTECTION_FACT_PACK } from "../facts/protection.ts";
import { SYSTEMS_FACT_PACK } from "../facts/systems.ts";
import type { FileView } from "../file-view.ts";
import { NativeAnalysis } from "../native/analysis.ts";
import type { Format } from "../native/binary.ts";
import { GoAnalysis } from "../native/go/analysis.ts";
import { identify } from "../native/identify.ts";
import { Root } from "../native/loader/root.ts";
import { ANALYZER_DIGEST } from "../trace/analyzer.ts";
import type { ReachTrace } from "../trace/trace.ts";
import { REACH_SCHEMA, type ReachReport } from "./documents.ts";
import { type Answers, analyseGo, goAnswers } from "./go.ts";
import { type GraphFile, graphFile } from "./graph-file.ts";
import { loadProcesses } from "./processes.ts";
import type { ReachRequest } from "./request.ts";
import { sliceAnswers } from "./slices.ts";
import { toResult } from "./verdict.ts";

const WHAT_IS_SUPPORTED = "Assay analyses ELF, PE32+, Mach-O, JVM and .NET programs and libraries";

type Request = Omit<ReachRequest, "sinks" | "all">;

function readTarget(request: Request, files: FileView) {
  const root = new Root(files, request.root);
  const path = locateTarget(root, request.target);
  return { root, path, name: basename(request.target), bytes: root.read(path) };
}

/** Throws for a target that is missing, damaged or no program. One of an unsupported kind has only `reasons`. */
export function analyseNative(request: Request, files: FileView) {
  return analyseProcess({ gates: [], ...request }, readTarget(request, files));
}

function analyseProcess(request: Request, { root, path, name, bytes }: ReturnType<typeof readTarget>) {
  const identity = identify(bytes);
  if (identity.kind === "not-a-program") {
    throw new AssayError("not-a-program", {
      message: `${request.target} is ${identity.what}`,
      hint: `${WHAT_IS_SUPPORTED}: name one. For source, name its folder. An image is triaged, with --advisories or --findings.`,
    });
  }
  if (identity.kind === "unsupported") {
    const reasons = [{ code: "unsupported-target", message: `${name} is ${identity.what}; ${WHAT_IS_SUPPORTED}` }];
    return { root, path, name, reasons, digests: digestsOf(request, root, path) };
  }

  const format = identity.kind === "supported" ? "elf" : identity.format;
  const { loaded, unread } = loadProcesses(
    format,
    { name, path, bytes },
    {
      root,
      libraryPath: request.libraryPath.map((folder) => locateFolder(root, folder)),
      leavesOutSystem: request.assume.includes("system-boundary"),
    },
  );
  const slices = loaded.map(({ process, label = "" }) => ({
    label,
    answers: new NativeAnalysis(process, {
      entries: request.entries,
      assumeNoInlinedCopies: request.assume.includes("no-inlined-copies"),
      gates: request.gates,
    }),
  }));
  const analyses = slices.map(({ answers }) => answers);
  const answers = slices.find(({ label }) => label === "")?.answers ?? sliceAnswers(slices, unread);
  const objects = loaded.flatMap(({ process, label }) =>
    process.objects.map(({ linkable: { name, path } }) => ({
      name: label ? name.slice(0, -label.length - 1) : name,
      path,
    })),
  );
  const digests = digestsOf(request, root, path, format);
  return {
    root,
    path,
    name,
    objects: [...new Map(objects.map((each) => [each.path, each])).values()],
    analyses,
    answers,
    unread,
    digests,
  };
}

/** A target of an unsupported kind gives `no_analysis`. */
export function reach(request: ReachRequest, files: FileView): ReachReport & { graph(): GraphFile } {
  const target = readTarget(request, files);
  const { root, path, name, bytes } = target;
  const go = analyseGo(name, path, bytes, request.entries);
  const isGo = go instanceof GoAnalysis;
  if (isGo && !go.hasC)
    return reportOf(request, goAnswers(go, undefined), [{ name, path }], root, digestsOf(request, root, path));
  const { reasons, objects, answers, digests } = analyseProcess(
    // A listing is not refined, and needs no record of its references. Go's calls do not keep to C's convention.
    isGo
      ? { ...request, entries: go.otherEntries, gates: undefined }
      : { ...request, gates: request.sinks.length > 0 ? (request.gates ?? []) : undefined },
    target,
  );
  if (reasons) {
    const report: ReachReport = {
      schema: REACH_SCHEMA,
      results: request.sinks.map((sink) => toResult(sink, { outcome: "no_analysis", reasons }, digests)),
      ...(request.all ? { functions: [] } : {}),
      entries: [],
      objects: [{ name, path, digest: digests.target }],
      blindSpots: reasons,
      assumptions: [],
    };
    return { ...report, graph: () => graphFile(report, [], []) };
  }
  const report = reportOf(request, isGo ? goAnswers(go, answers) : answers, objects, root, digests);
  return go && !isGo ? { ...report, blindSpots: [go.reason, ...report.blindSpots] } : report;
}

function reportOf(
  request: ReachRequest,
  analysis: Answers,
  objects: { name: string; path: string }[],
  root: Root,
  digests: ReachTrace["digests"],
): ReachReport & { graph(): GraphFile } {
  const report: ReachReport = {
    schema: REACH_SCHEMA,
    results: request.sinks.map((sink) => toResult(sink, analysis.answer(sink), digests)),
    ...(request.all ? { functions: analysis.functions() } : {}),
    entries: analysis.entries,
    objects: objects.map(({ name, path }) => ({ name, path, digest: root.digestOf(path) })),
    blindSpots: analysis.blindSpots(),
    assumptions: analysis.assumptions,
  };
  return { ...report, graph: () => graphFile(report, analysis.functions(), analysis.witnessEdges()) };
}

function locateTarget(root: Root, target: string): string {
  const found = root.target(target);
  if (found?.kind === "file") return found.path;
  if (!found)
    throw new AssayError("file-missing", {
      message: `${target} does not exist`,
      hint: "Check the path. A target is a path on this machine, even with --root, but a link in the root resolves inside it.",
    });
  throw new AssayError("not-a-program", {
    message: `${target} is ${found.kind === "directory" ? "a folder" : "not a regular file"}`,
    hint: `${WHAT_IS_SUPPORTED}: name one. For a program in an unpacked file system, also pass that folder as --root.`,
  });
}

function locateFolder(root: Root, folder: string): string {
  const found = root.onMachine(folder);
  if (found?.kind === "directory") return found.path;
  throw new AssayError("bad-library-path", {
    message: `the library path ${folder} is not a folder`,
    hint: "Give --library-path a folder that holds libraries.",
  });
}

const factsDigests = new Map<Format, ReachTrace["digests"]["facts"]>();

const factsDigest = (format: Format) =>
  digestJson([ELF_FACT_PACK, ...(format === "elf" ? [] : [SYSTEMS_FACT_PACK]), PROTECTION_FACT_PACK, GATE_FACT_PACK]);

export function digestsOf(
  { entries, assume, gates }: Pick<ReachRequest, "entries" | "assume" | "gates">,
  root: Root,
  target: string,
  format: Format = "elf",
): ReachTrace["digests"] {
  return {
    analyzer: ANALYZER_DIGEST,
    facts: factsDigests.getOrInsertComputed(format, factsDigest),
    configuration: digestJson({
      entries: entries.toSorted(),
      assume: [...new Set(assume)].sort(),
      ...(gates?.length ? { gates: gates.toSorted() } : {}),
    }),
    target: root.digestOf(target),
    input: root.inputDigest(),
  };
}

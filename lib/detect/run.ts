/** One detection: from a repository and its revisions to a report that is bound to its inputs. */
import { AssayError } from "../error.ts";
import { digestJson } from "../evidence/digest.ts";
import { BUILT_IN_PACKS, type FactPack } from "../facts/families.ts";
import type { Repository, Revision } from "../host/git.ts";
import type { Clock } from "../host/host.ts";
import { roundMs } from "../measure/runtime.ts";
import { LINE_END } from "../source/text.ts";
import { acquire } from "./acquire.ts";
import { detect, type Snapshot } from "./core/detect.ts";
import { OBSERVATIONS_SCHEMA, type Observations, type Review, type SourceLine, type TraceReport } from "./documents.ts";
import type { Finding } from "./findings.ts";
import { digestFrozen, frozenRecords, PROVENANCE_SCHEMA, type Provenance } from "./provenance.ts";
import { placeKey, placesOf, reportOf } from "./report.ts";

/** A minified file has lines of any length. */
const MAX_LINE_LENGTH = 240;

export interface TraceRequest {
  head: string;
  /** Without it, every operation is judged. The two trees are compared as given, whatever their history. */
  base?: string;
  /** All that are to be used, the built-in ones included. Their families are the ones claimed. */
  packs: readonly FactPack[];
  reviews?: readonly Review[];
}

export interface TraceRun {
  report: TraceReport;
  /** The report follows from these two. */
  provenance: Provenance;
  observations: Observations;
  /** From the request to the report. */
  elapsedMs: number;
}

/** The analyzer, facts, acquisition and configuration digests of any run with these packs. */
export const frozenDigests = (packs: readonly FactPack[]) => digestFrozen(frozenRecords(packs));

async function revisionOf(repository: Repository, name: string): Promise<Revision> {
  const revision = await repository.resolve(name);
  if (revision) return revision;
  throw new AssayError("unknown-revision", {
    message: `${JSON.stringify(name)} names no commit in this repository`,
    hint: (await repository.isShallow())
      ? "The clone is shallow: fetch that commit, as with `git fetch --deepen 1`."
      : "Check its spelling, or fetch it. A first commit has no base: use --all.",
  });
}

function sourceLines(snapshot: Snapshot, findings: readonly Finding[]): SourceLine[] {
  const places = new Map(findings.flatMap(placesOf).map((place) => [placeKey(place), place]));
  return [...Map.groupBy(places.values(), ({ file }) => file)].flatMap(([file, wanted]) => {
    const lines = new TextDecoder().decode(snapshot.get(file)).split(LINE_END);
    return wanted.map(({ line }) => {
      const text = lines[line - 1]?.trim() ?? "";
      const cut = text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH).toWellFormed()}…` : text;
      return { file, line, text: cut };
    });
  });
}

export async function runTrace(
  repository: Repository,
  request: TraceRequest,
  clock: Pick<Clock, "monotonic">,
): Promise<TraceRun> {
  const started = clock.monotonic();
  const head = await revisionOf(repository, request.head);
  const base = request.base === undefined ? null : await revisionOf(repository, request.base);
  const trees = await acquire(repository, head.tree, base?.tree);
  const detection = await detect(trees.head.snapshot, trees.base?.snapshot, request.packs);
  const provenance: Provenance = {
    schema: PROVENANCE_SCHEMA,
    ...frozenRecords(request.packs),
    population: [{ head: head.tree, base: base?.tree ?? null }],
    input: { head: trees.head.listing, base: trees.base?.listing ?? null },
  };
  const observations: Observations = {
    schema: OBSERVATIONS_SCHEMA,
    revisions: { head, base },
    builtIn: BUILT_IN_PACKS.map(digestJson),
    reviews: [...(request.reviews ?? [])],
    ...detection,
    source: sourceLines(trees.head.snapshot, detection.findings),
    demonstrations: [],
    opinions: [],
  };
  const report = reportOf(provenance, observations);
  return { report, provenance, observations, elapsedMs: roundMs(clock.monotonic() - started) };
}

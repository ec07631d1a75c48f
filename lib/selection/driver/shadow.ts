/**
 * Mode `shadow`: for each row, takes the selection and then runs the full suite once, to see what it would have missed.
 * A row appears whole or not at all, and is never replaced, so an interrupted campaign resumes where it stopped.
 */
import { AssayError } from "../../error.ts";
import { digestJson } from "../../evidence/digest.ts";
import type { Host } from "../../host/host.ts";
import { publishBundle } from "../../host/publish.ts";
import { rowBundle, rowContents } from "./bundles.ts";
import { openHistory, readCorpus, rowFolder, rowReader } from "./corpus.ts";
import { CAMPAIGN_SCHEMA, type Campaign, type Corpus, type Pair, type Row, type RowExecution } from "./documents.ts";
import { drift, identify, refuseDrift, watchPrograms } from "./identity.ts";
import { loadProfile } from "./profile.ts";
import { isReal } from "./qualification.ts";
import { corpusPath, placesOf, type Request } from "./request.ts";
import { rowOf } from "./results.ts";
import { withRuntime } from "./runtime.ts";
import { Stage } from "./stage.ts";
import { Trial } from "./trial.ts";

export interface Progress {
  row: Row;
  /** Of the rows that this invocation has to run. */
  done: number;
  total: number;
  leftMs: number;
}

const DRIFT_HINT = "Use the executables, profile and machine of the freeze, or freeze again.";

function chosenRows({ rows: all }: Corpus, { row, rows, shard }: Request): Pair[] {
  if ((row ?? rows ?? 0) > all.length) {
    throw new AssayError("no-such-row", {
      message: `the corpus has ${all.length} rows, and so no row ${row ?? rows}`,
      hint: "Give a lower number, or none for every row.",
    });
  }
  if (row !== undefined) return all.slice(row - 1, row);
  const first = rows !== undefined && rows < all.filter(isReal).length ? all.slice(0, rows) : all;
  return first.filter((_, at) => !shard || at % shard.count === shard.index - 1);
}

async function observeRow(stage: Stage, trial: Trial, corpus: Corpus, pair: Pair): Promise<RowExecution> {
  await stage.set(pair.head, pair.fault);
  const observed = await trial.observe(pair.base, []);
  const execution: RowExecution = {
    ...observed,
    problems: observed.obstacles,
    corpus: digestJson(corpus),
    pair,
    test: await trial.test("test", observed.listed, "full"),
    base: null,
    head: null,
  };
  const missed = new Set(rowOf(execution, trial.raw).missed.map(({ unit }) => unit));
  if (missed.size === 0) return execution;
  for (const side of ["base", "head"] as const) {
    await stage.set(pair[side], side === "head" ? pair.fault : null);
    const units = (await trial.list()).listed.filter(({ unit }) => missed.has(unit));
    if (units.length > 0) execution[side] = await trial.test(side, units, "narrowed");
  }
  return execution;
}

/** Returns the rows that were asked for, those of earlier invocations included. */
export async function shadow(host: Host, request: Request, report: (progress: Progress) => void): Promise<Campaign> {
  const { files, clock } = host;
  const places = placesOf(request);
  const repository = openHistory(host, places.root);
  const corpus = await readCorpus(files, repository, corpusPath(request));
  const { identity } = corpus;
  const profile = request.profile === undefined ? identity.profile : loadProfile(files, request.profile);
  const chosen = chosenRows(corpus, request);
  const folderOf = (pair: Pair): string => rowFolder(places.out, pair);
  const readRow = rowReader(files, corpus);

  return withRuntime(host, places, profile, async (runtime) => {
    const changedPrograms = watchPrograms(runtime);
    const drifted = async () => drift(await identify(runtime, request.source), identity, "the corpus's");
    refuseDrift(await drifted(), DRIFT_HINT);
    const waiting = chosen.filter((pair) => !files.kind(folderOf(pair)));
    const rows = chosen.filter((pair) => !waiting.includes(pair)).map((pair) => readRow(folderOf(pair), pair));
    if (rows.length > 0) host.note(`Revalidated ${rows.length} of ${chosen.length} rows.`);

    const stage = new Stage(runtime, repository);
    const started = clock.monotonic();
    for (const [at, pair] of waiting.entries()) {
      host.progress("Running rows", at, waiting.length);
      refuseDrift(changedPrograms(), DRIFT_HINT);
      const trial = new Trial(runtime, identity);
      const observed = await observeRow(stage, trial, corpus, pair);
      const done = at + 1;
      // The last row answers for the digests, so that drift which no stamp showed still fails the campaign.
      const changes = [...changedPrograms(), ...(done === waiting.length ? await drifted() : [])];
      const execution = { ...observed, problems: [...observed.problems, ...changes] };
      const row = rowOf(execution, trial.raw);
      const contents = { ...rowContents(execution, trial.raw, row), enforcement: host.enforcement() };
      await publishBundle(files, folderOf(pair), contents, rowBundle);
      rows.push(readRow(folderOf(pair), pair));
      const leftMs = ((clock.monotonic() - started) / done) * (waiting.length - done);
      report({ row, done, total: waiting.length, leftMs });
    }
    return { schema: CAMPAIGN_SCHEMA, rows: rows.sort((a, b) => a.result.row - b.result.row), refused: [] };
  });
}

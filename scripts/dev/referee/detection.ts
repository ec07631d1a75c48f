/**
 * Measures `assay trace` on public fixes, and on the commits that came before them.
 * Usage: bun scripts/dev/referee/detection.ts pairs|ordinary TABLE FOLDER
 * TABLE has the columns of the development pairs, and FOLDER a clone of each repository, as `OWNER/NAME`.
 * Exits 1 if a labelled operation is discharged.
 */
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parse } from "csv-parse/sync";
import { isAt, scorePair, sideOf } from "../../../lib/detect/admission/pairs.ts";
import type { TraceReport } from "../../../lib/detect/documents.ts";
import { runTrace, type TraceRun } from "../../../lib/detect/run.ts";
import { BUILT_IN_PACKS } from "../../../lib/facts/families.ts";
import { gitPermissions, openRepository, type Repository } from "../../../lib/host/git.ts";
import { createHost } from "../../../lib/host/host.ts";
import { percentile } from "../../../lib/measure/runtime.ts";
import { share } from "./tally.ts";

type Pair = Record<"id" | "family" | "repository" | "vulnerable_commit" | "fixed_commit" | "file" | "line", string>;

/** Of each repository: how many commits are taken, of those that bring any function into scope, and how far back. */
const COMMITS = 8;
const HISTORY = 60;

const [what, table, folder] = Bun.argv.slice(2);
if (!table || !folder) throw new Error("Give pairs or ordinary, the table, and the folder of clones.");
const pairs = parse<Pair>(readFileSync(table), { delimiter: "\t", columns: true, quote: false });
const firsts = [...Map.groupBy(pairs, ({ repository }) => repository).values()].map(([first]) => first as Pair);

function open(pair: Pair): { repository: Repository; trace(head: string, base?: string): Promise<TraceRun> } {
  const top = resolve(folder as string, pair.repository);
  const host = createHost(gitPermissions(top));
  const repository = openRepository(host, top);
  return { repository, trace: (head, base) => runTrace(repository, { head, base, packs: BUILT_IN_PACKS }, host.clock) };
}

async function measurePairs(): Promise<void> {
  const scored: { needsBase: boolean; isPython: boolean; outcome: string }[] = [];
  const found: TraceReport["operations"] = [];
  for (const pair of pairs) {
    const { id, family, file, vulnerable_commit: vulnerable, fixed_commit: fixed } = pair;
    const { trace } = open(pair);
    const needsBase = BUILT_IN_PACKS.some((pack) => pack.family === family && pack.routes);
    const before = (await trace(vulnerable, needsBase ? fixed : undefined)).report;
    const after = (await trace(fixed, needsBase ? vulnerable : undefined)).report;
    const label = { family, file, line: Number(pair.line) };
    const outcome = scorePair(label, sideOf(before), sideOf(after));
    const reason = outcome === "paired" ? undefined : before.operations.find((each) => isAt(each, label))?.reasons[0];
    console.log([id, pair.repository, family, outcome, reason?.message ?? ""].join("\t"));
    scored.push({ needsBase, isPython: file.endsWith(".py"), outcome });
    if (firsts.includes(pair)) found.push(...(needsBase ? (await trace(vulnerable)).report : before).operations);
  }
  const injections = scored.filter(({ needsBase }) => !needsBase);
  const groups = {
    injection: injections,
    "injection in Python": injections.filter(({ isPython }) => isPython),
    authorization: scored.filter(({ needsBase }) => needsBase),
  };
  for (const [name, group] of Object.entries(groups))
    console.log(`paired, ${name}: ${share(group, ({ outcome }) => outcome === "paired")}`);
  console.log(`labelled, yet discharged: ${share(scored, ({ outcome }) => outcome === "discharged")}`);
  for (const [name, group] of [["all families", found] as const, ...Map.groupBy(found, ({ family }) => family)])
    console.log(`decided, ${name}: ${share(group, ({ judgment }) => judgment !== "indeterminate")}`);
  if (scored.some(({ outcome }) => outcome === "discharged")) process.exitCode = 1;
}

async function measureOrdinary(): Promise<void> {
  const runs: { claims: number; ms: number }[] = [];
  for (const pair of firsts) {
    const { repository, trace } = open(pair);
    const history = await repository.firstParents(pair.vulnerable_commit, HISTORY);
    const known = runs.length;
    for (const [at, commit] of history.slice(0, -1).entries()) {
      if (runs.length - known === COMMITS) break;
      const parent = history[at + 1] as string;
      const changes = await repository.changedPaths(parent, commit);
      if (!changes.some(({ path }) => /\.(?:[cm]?[jt]sx?|py)$/.test(path))) continue;
      const { report, elapsedMs } = await trace(commit, parent);
      const claims = report.operations.filter(({ judgment }) => judgment === "unguarded");
      for (const { file, line, reasons } of claims)
        console.log([pair.repository, commit.slice(0, 10), `${file}:${line}`, reasons[0]?.message].join("\t"));
      if (report.scope.files.length > 0) runs.push({ claims: claims.length, ms: elapsedMs });
    }
  }
  const times = runs.map(({ ms }) => Math.round(ms));
  console.log(`commits that raise a claim: ${share(runs, ({ claims }) => claims > 0)}`);
  console.log(`p50 ${percentile(times, 50)} ms, p95 ${percentile(times, 95)} ms, slowest ${percentile(times, 100)} ms`);
}

await (what === "ordinary" ? measureOrdinary() : measurePairs());

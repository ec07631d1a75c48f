/**
 * Cuts a subject down to a reproducer by delta debugging (Zeller and Hildebrandt, 2002), starting from the parts that
 * name what differed. A candidate is kept only once it has been seen to misbehave, so a reproducer is always real.
 * A rare flake can fail to show by chance, which leaves a part that was not needed.
 */
import { packageOf, parsePurl } from "../inventory/purl.ts";
import { baselineOf, blindness } from "./baseline.ts";
import type { Classified } from "./classify.ts";
import type { Baseline, Reproducer } from "./documents.ts";
import { betweenRuns } from "./explain.ts";
import type { Laboratory, Measured } from "./laboratory.ts";
import type { Scanner } from "./scanners/scanner.ts";
import { filesOf, type Subject, textsOf } from "./subject.ts";
import { type Part, partsOf, subset } from "./subset.ts";

const MAX_RUNS = 1500;
const MAX_TRIALS = 150;
const MIN_TRIALS = 12;
/** The chance of missing, in one candidate, a flake as frequent as the one that was seen. */
const MISS = 0.01;

export interface Misbehaviour {
  scanner: Scanner;
  subject: Subject;
  baseline: Baseline;
  measured: Measured;
  classified: Classified;
}

/** Words that the parts at fault are likely to hold. */
function cluesOf({ baseline, measured: { results }, classified: { status, usual = 0 } }: Misbehaviour): string[] {
  const [expected = [], others] =
    status === "suspiciously-empty" ? [baseline.findings, results] : [results[usual], results];
  const [first] = others.flatMap((findings) => betweenRuns(expected, findings));
  const purl = parsePurl(first?.package ?? "");
  const name = purl && packageOf(purl)?.name;
  return [name ?? [], first?.vulnerability ?? [], "operating"].flat().map((clue) => clue.toLowerCase());
}

async function minimise(parts: Part[], misbehaves: (parts: Part[]) => Promise<boolean>): Promise<Part[]> {
  let kept = parts;
  for (let size = Math.ceil(kept.length / 2); kept.length > 1; size = Math.ceil(size / 2)) {
    for (let at = 0; at < kept.length; ) {
      const rest = kept.toSpliced(at, size);
      if (rest.some(({ document }) => document === 0) && (await misbehaves(rest))) kept = rest;
      else at += size;
    }
    if (size === 1) break;
  }
  return kept;
}

/** Null when even the whole subject did not misbehave again. */
export async function shrink(laboratory: Laboratory, misbehaviour: Misbehaviour): Promise<Reproducer | null> {
  const { scanner, subject, classified } = misbehaviour;
  const { status, counted, usual } = classified;
  const frequency = Math.min(
    0.5,
    Math.max(1, counted.filter(({ result }) => result !== usual).length) / counted.length,
  );
  const trials =
    status === "suspiciously-empty"
      ? 1
      : Math.min(MAX_TRIALS, Math.max(MIN_TRIALS, Math.ceil(Math.log(MISS) / Math.log(1 - frequency / 2))));
  let runs = 0;
  let best: Omit<Reproducer, "runs" | "minimal"> | undefined;

  async function misbehaves(parts: Part[]): Promise<boolean> {
    if (runs >= MAX_RUNS) return false;
    const kept = new Set(parts.map(({ document, position }) => `${document} ${position}`));
    const candidate = subset(subject, ({ document, position }) => kept.has(`${document} ${position}`));
    const baseline = baselineOf(candidate, laboratory.feed);
    const files = await laboratory.withOrders(candidate, async (order) => {
      const seen = new Map<string, number | null>();
      const isShown = (): boolean => seen.size > (status === "suspiciously-empty" ? 0 : 1);
      const trial = async (seed: number | null): Promise<void> => {
        const scan = await laboratory.scan(scanner, order(seed));
        runs++;
        if ("failure" in scan) return;
        const isBlind =
          baseline.findings.length > 0 && blindness(baseline, scan.findings, await scanner.identity).length > 0;
        if (status !== "suspiciously-empty" || isBlind) seen.getOrInsert(JSON.stringify(scan.findings), seed);
      };
      for (let done = 0; done < trials && !isShown(); done += laboratory.jobs) {
        const batch = Array.from({ length: Math.min(laboratory.jobs, trials - done) }, (_, at) => done + at);
        await Promise.all(batch.map((number) => trial(status === "order-dependent" && number > 0 ? number : null)));
      }
      if (!isShown()) return undefined;
      const seed = seen.values().find((each) => each !== null);
      const reordered = seed
        ? filesOf(candidate, order(seed).texts).map(([name, text]): [string, string] => [`reordered/${name}`, text])
        : [];
      return [...filesOf(candidate, textsOf(candidate)), ...reordered];
    });
    const components = parts.filter(({ document }) => document === 0).length;
    if (files) best = { components, statements: parts.length - components, files };
    return files !== undefined;
  }

  const all = partsOf(subject);
  const clues = cluesOf(misbehaviour);
  const likely = all.filter(({ text }) =>
    clues.some((clue) => text.replaceAll("%40", "@").toLowerCase().includes(clue)),
  );
  const start =
    likely.length < all.length && (await misbehaves(likely)) ? likely : (await misbehaves(all)) ? all : undefined;
  if (start) await minimise(start, misbehaves);
  return best ? { ...best, runs, minimal: runs < MAX_RUNS } : null;
}

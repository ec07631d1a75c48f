/**
 * Judges the subject's cells against a checkpoint; a pure function.
 *
 * Only cells whose fixture, label and cohort match the checkpoint's are compared. No progress offsets a safeguard.
 * An exception makes one cell count as unchanged, except that a false positive still costs precision. Nothing waives
 * a suppression.
 */
import { z } from "zod";
import { Digest, digestJson } from "../../evidence/digest.ts";
import { Count } from "../../measure/count.ts";
import { type Rate, rateOf } from "../../measure/rate.ts";
import { Coverage, Outcome } from "../../trace/vocabulary.ts";
import { caseKey, Verdict } from "../documents.ts";
import { isDecidable } from "../labels.ts";
import type { Cohort } from "../manifest.ts";
import type { Exception } from "../project.ts";
import { type Cell, CellId, cellId, cellKey, cellName, isRight } from "./cells.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { compareVectors, isCaptured, recallOf, Vector, vectorOf } from "./vector.ts";

/** It holds when nothing violates it. */
export const Safeguard = z.object({ name: z.string(), violations: z.array(z.string()) });
export type Safeguard = z.infer<typeof Safeguard>;

const State = z.object({ actual: Outcome, coverage: Coverage, verdict: Verdict });

export const Comparison = z.object({
  checkpoint: Digest,
  shared: Count,
  /** Over the shared cells. */
  before: Vector,
  after: Vector,
  /** Shared cells whose answer differs. One that got worse has the digest that an exception must name. */
  moved: z.array(
    CellId.extend({ before: State, after: State, digest: Digest.optional(), excused: z.string().optional() }),
  ),
  new: z.array(CellId),
  changed: z.array(CellId),
  removed: z.array(CellId),
  /** The cells of exceptions that excused nothing. */
  unusedExceptions: z.array(z.string()),
});
export type Comparison = z.infer<typeof Comparison>;

export interface Ratchet {
  safeguards: Safeguard[];
  comparison: Comparison | undefined;
  /** The sign of the vector's change; zero without a checkpoint. */
  progress: number;
}

interface Pair {
  before: Cell;
  after: Cell;
}

/** A cohort sets a case's policy and its weight in the vector, so moving a case changes it. */
const IDENTITY = ["fixtureDigest", "labelDigest", "cohort"] as const;

const stateOf = ({ actual, coverage, verdict }: Cell): z.infer<typeof State> => ({ actual, coverage, verdict });
const fell = (before: Rate, after: Rate): boolean => after.k * before.n < before.k * after.n;
const fraction = ({ k, n }: Rate): string => `${k}/${n}`;

function coverageFell({ before, after }: Pair): boolean {
  return Coverage.options.indexOf(after.coverage) > Coverage.options.indexOf(before.coverage);
}

function outcomeStrayed({ before, after }: Pair): boolean {
  return after.actual !== before.actual && !after.oracle.includes(after.actual);
}

function precisionOf(cells: readonly Cell[]): Rate {
  return rateOf(
    cells.filter(({ actual, truth }) => actual === "reachable" && isDecidable(truth)),
    isRight,
  );
}

export function ratchet(
  cells: readonly Cell[],
  cohorts: readonly Cohort[],
  checkpoint: Checkpoint | undefined,
  exceptions: readonly Exception[],
): Ratchet {
  const always = [requiredCohorts(cells, [...cohorts, ...(checkpoint?.cohorts ?? [])]), soundSuppressions(cells)];
  if (!checkpoint) return { safeguards: always, comparison: undefined, progress: 0 };

  const { pairs, ...apart } = match(checkpoint.cells, cells);
  const checkpointDigest = digestJson(checkpoint);
  const moved: Comparison["moved"] = [];
  const used = new Set<Exception>();
  const counted = pairs.map((pair): Pair => {
    const { before, after } = pair;
    const change = { ...cellId(after), before: stateOf(before), after: stateOf(after) };
    if (Bun.deepEquals(change.before, change.after)) return pair;
    const worse = coverageFell(pair) || outcomeStrayed(pair) || (isRight(before) && !isRight(after));
    const digest =
      worse && after.suppression !== "unsafe" ? digestJson({ checkpoint: checkpointDigest, ...change }) : undefined;
    const exception = exceptions.find((each) => each.digest === digest && each.cell === cellName(after));
    moved.push({ ...change, digest, excused: exception?.reason });
    if (exception) used.add(exception);
    return exception ? { before, after: before } : pair;
  });
  const [before, after] = [counted.map((pair) => pair.before), counted.map((pair) => pair.after)];
  const forPrecision = pairs.map((pair, at) =>
    pair.after.verdict === "false-positive" ? pair.after : (after[at] as Cell),
  );
  const precision = [precisionOf(before), precisionOf(forPrecision)] as const;
  const comparison = {
    checkpoint: checkpointDigest,
    shared: pairs.length,
    before: vectorOf(before),
    after: vectorOf(after),
    moved,
    new: apart.new.map(cellId),
    changed: apart.changed.map(cellId),
    removed: apart.removed.map(cellId),
    unusedExceptions: exceptions.filter((each) => !used.has(each)).map(({ cell }) => cell),
  };
  const describe = (field: "coverage" | "actual") => (pair: Pair) =>
    `${cellName(pair.after)} went from ${pair.before[field]} to ${pair.after[field]}`;
  const safeguards = [
    ...always,
    {
      name: "recall",
      violations: [...droppedBindings(apart.removed, cells), ...recallFalls(counted, checkpoint.cohorts)],
    },
    { name: "precision", violations: fell(...precision) ? [`fell from ${precision.map(fraction).join(" to ")}`] : [] },
    { name: "coverage", violations: counted.filter(coverageFell).map(describe("coverage")) },
    { name: "outcomes", violations: counted.filter(outcomeStrayed).map(describe("actual")) },
  ];
  return { safeguards, comparison, progress: compareVectors(comparison.after, comparison.before) };
}

function match(
  earlier: readonly Cell[],
  cells: readonly Cell[],
): { pairs: Pair[]; new: Cell[]; changed: Cell[]; removed: Cell[] } {
  const unmatched = new Map(earlier.map((cell) => [cellKey(cell), cell]));
  const matched = { pairs: [] as Pair[], new: [] as Cell[], changed: [] as Cell[] };
  for (const after of cells) {
    const before = unmatched.get(cellKey(after));
    unmatched.delete(cellKey(after));
    if (!before) matched.new.push(after);
    else if (IDENTITY.some((field) => before[field] !== after[field])) matched.changed.push(after);
    else matched.pairs.push({ before, after });
  }
  return { ...matched, removed: [...unmatched.values()] };
}

/** The checkpoint's policy binds too, so a change cannot excuse itself from a cohort. */
function requiredCohorts(cells: readonly Cell[], cohorts: readonly Cohort[]): Safeguard {
  const byCohort = Map.groupBy(cells, ({ cohort }) => cohort);
  const required = new Set(cohorts.filter((cohort) => cohort.required).map(({ id }) => id));
  const missed = [...required].filter((id) => !isCaptured(byCohort.get(id) ?? []));
  return {
    name: "required-cohorts",
    violations: missed.map((id) => `${id} was not ${byCohort.has(id) ? "fully " : ""}captured`),
  };
}

function soundSuppressions(cells: readonly Cell[]): Safeguard {
  const unsound = cells.filter(({ suppression }) => suppression !== "none" && suppression !== "sound");
  return { name: "suppressions", violations: unsound.map((cell) => `${cellName(cell)} is ${cell.suppression}`) };
}

/** A binding that is gone, or no longer runs on a case that is still there, has lost its recall. */
function droppedBindings(removed: readonly Cell[], cells: readonly Cell[]): string[] {
  const [bindings, cases] = [new Set(cells.map(({ binding }) => binding)), new Set(cells.map(caseKey))];
  const dropped = removed.filter((cell) => !bindings.has(cell.binding) || cases.has(caseKey(cell)));
  return [...new Set(dropped.map(({ binding, cohort }) => `binding ${binding} is missing from ${cohort}`))];
}

function recallFalls(pairs: readonly Pair[], cohorts: readonly Cohort[]): string[] {
  const languages = new Map(cohorts.map(({ id, language }) => [id, language]));
  const groupings = [
    ({ before }: Pair) => `binding ${before.binding}`,
    ({ before }: Pair) => `cohort ${before.cohort}`,
    ({ before }: Pair) => `language ${languages.get(before.cohort)}`,
  ];
  return groupings.flatMap((groupOf) =>
    [...Map.groupBy(pairs, groupOf)].flatMap(([group, members]) => {
      const rates = [
        recallOf(members.map(({ before }) => before)),
        recallOf(members.map(({ after }) => after)),
      ] as const;
      return fell(...rates) ? `${group} fell from ${rates.map(fraction).join(" to ")}` : [];
    }),
  );
}

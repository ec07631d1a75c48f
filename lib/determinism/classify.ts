/**
 * From a cell's runs to its status; a pure function. Flakiness is two results for one input. Order dependence is a
 * result that canonical order never gave, and that its shuffle gave every time that it was repeated.
 */
import { blindness, type Sight } from "./baseline.ts";
import type { Baseline, Failure, ObservedCell, Run, Status } from "./documents.ts";

export interface Classified {
  status: Status;
  reasons: string[];
  /** The runs that the rate counts, and those of them that earn credit. */
  counted: Run[];
  agreeing: number;
  usual: number | undefined;
  canonicalResults: number;
  orderFailures: number;
}

const resultsOf = (runs: readonly Run[]): Set<number> =>
  new Set(runs.map(({ result }) => result).filter((result) => typeof result === "number"));

/** For each result that canonical order never gave, the first shuffle that did. */
export function novelShuffles(runs: readonly Run[]): Run[] {
  const known = resultsOf(runs.filter(({ mode }) => mode === "canonical"));
  const novel = runs.filter(
    ({ mode, result }) => mode === "shuffled" && typeof result === "number" && !known.has(result),
  );
  return [...Map.groupBy(novel, ({ result }) => result).values()].map(([first]) => first as Run);
}

/** The most common result of the runs that count, the earliest among equals. */
export function usualResult(runs: readonly Run[]): number | undefined {
  const results = runs.flatMap(({ mode, result }) => (mode !== "repeat" && typeof result === "number" ? [result] : []));
  return [...Map.groupBy(results, (result) => result)].sort((a, b) => b[1].length - a[1].length)[0]?.[0];
}

export function classify(
  { runs, results }: Pick<ObservedCell, "runs" | "results">,
  baseline: Baseline,
  sight: Sight,
): Classified {
  const counted = runs.filter(({ mode }) => mode !== "repeat");
  const failures = runs.map(({ result }) => result).filter((result): result is Failure => typeof result !== "number");
  const usual = usualResult(runs);
  const agreeing = counted.filter(({ result }) => result === usual);
  const byInput = Map.groupBy(runs, ({ seed }) => seed);
  const isSteady = (seed: number | null): boolean => resultsOf(byInput.get(seed) ?? []).size <= 1;
  const orderFailures = novelShuffles(runs).filter(({ seed }) => isSteady(seed)).length;
  const blind = usual === undefined ? [] : blindness(baseline, results[usual] ?? [], sight);

  const verdicts: [boolean, Status, string[]][] = [
    [
      failures.length === runs.length && failures.every(({ kind }) => kind === "unsupported"),
      "unsupported",
      [`it cannot read ${baseline.format}: ${failures[0]?.message}`],
    ],
    [failures.length > 0, "error", [`${failures.length} of ${runs.length} runs failed: ${failures[0]?.message}`]],
    [!byInput.keys().every(isSteady), "flaky", ["the same bytes gave different findings", ...blind]],
    [
      orderFailures > 0,
      "order-dependent",
      ["another order gave other findings, every time that it was repeated", ...blind],
    ],
    [blind.length > 0, "suspiciously-empty", blind],
  ];
  const [, status = "deterministic", reasons = []] = verdicts.find(([applies]) => applies) ?? [];
  // A failure in a repeat alone would otherwise leave a broken scanner at 100%.
  const lost = Number(failures.length > 0 && agreeing.length === counted.length);
  return {
    status,
    reasons,
    counted,
    agreeing: blind.length > 0 ? 0 : agreeing.length - lost,
    usual,
    canonicalResults: resultsOf(byInput.get(null) ?? []).size,
    orderFailures,
  };
}

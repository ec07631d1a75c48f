/** The C2 vector, which measures progress. Its parts are compared left to right, the third as an exact fraction. */

import { z } from "zod";
import { Count } from "../../measure/count.ts";
import { type Rate, rateOf } from "../../measure/rate.ts";
import { caseKey } from "../documents.ts";
import { type Cell, isRight } from "./cells.ts";

/** The four controls of a cohort, by the truth of their cases. */
export const CONTROLS = ["live", "dead", "opaque", "unanalysable"] as const;

export const Vector = z.object({
  /** Cohorts that have all four controls, are fully captured and get at least one positive right. */
  breadth: Count,
  /** Cases that can run and whose every cell is right. */
  positives: Count,
  /** Over the cohorts that have a reachable case, in lowest terms. */
  meanRecall: z.string().regex(/^\d+\/[1-9]\d*$/),
  /** Dead cases that every cell soundly suppresses. */
  suppressed: Count,
});
export type Vector = z.infer<typeof Vector>;

const isPositive = ({ truth }: Cell): boolean => truth === "live" || truth === "gated" || truth === "opaque";

export function recallOf(cells: readonly Cell[]): Rate {
  return rateOf(
    cells.filter(({ truth }) => truth === "live"),
    isRight,
  );
}

export function isCaptured(cells: readonly Cell[]): boolean {
  return cells.length > 0 && cells.every(({ failureKind }) => failureKind === undefined);
}

export function vectorOf(cells: readonly Cell[]): Vector {
  const cohorts = [...Map.groupBy(cells, ({ cohort }) => cohort).values()];
  const right = [...Map.groupBy(cells, caseKey).values()]
    .filter((each) => each.every(isRight))
    .map(([first]) => first as Cell);
  const isBroad = (cohort: Cell[]): boolean =>
    CONTROLS.every((control) => cohort.some(({ truth }) => truth === control)) &&
    isCaptured(cohort) &&
    cohort.some((cell) => isPositive(cell) && isRight(cell));
  return {
    breadth: cohorts.filter(isBroad).length,
    positives: right.filter(isPositive).length,
    meanRecall: mean(cohorts.map(recallOf).filter(({ n }) => n > 0)),
    suppressed: right.filter(({ truth }) => truth === "dead").length,
  };
}

/** Positive when `a` is ahead, zero when they are equal. */
export function compareVectors(a: Vector, b: Vector): number {
  const [[ak = 0n, an = 1n], [bk = 0n, bn = 1n]] = [
    a.meanRecall.split("/").map(BigInt),
    b.meanRecall.split("/").map(BigInt),
  ];
  return Math.sign(
    a.breadth - b.breadth || a.positives - b.positives || Number(ak * bn - bk * an) || a.suppressed - b.suppressed,
  );
}

function mean(rates: readonly Rate[]): string {
  let [numerator, denominator] = [0n, 1n];
  for (const { k, n } of rates)
    [numerator, denominator] = [numerator * BigInt(n) + BigInt(k) * denominator, denominator * BigInt(n)];
  denominator *= BigInt(Math.max(1, rates.length));
  let [divisor, rest] = [denominator, numerator];
  while (rest !== 0n) [divisor, rest] = [rest, divisor % rest];
  return `${numerator / divisor}/${denominator / divisor}`;
}

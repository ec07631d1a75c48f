/** The budget of an admission: each ordinary commit, as a push, against the frozen budget of its workload class. */
import { floorGate, type Gate } from "../../measure/gates.ts";
import { rate } from "../../measure/rate.ts";
import { type Budget, replyGate } from "../budget.ts";
import type { Analysis } from "./documents.ts";
import type { Scored } from "./fitted-gates.ts";
import { refusal } from "./refusal.ts";

/** One for each commit that was analysed, named after its case. */
function replies(budget: Budget, analyses: readonly Analysis[]): Gate[] {
  return analyses.flatMap(({ id, step, result }) =>
    step === "commit" && result.status === "analysed" ? [{ ...replyGate(result.timing, budget), name: id }] : [],
  );
}

/** Before the analysis, only the hardware is known. After it, so is each commit's class. Neither needs a label. */
export function requireBudgeted(budget: Budget, hardware: string, analyses: readonly Analysis[]): void {
  if (budget.hardware !== hardware && Object.keys(budget.policy.limitsMs).length === 0) {
    throw refusal("admission-unbudgeted", `the budget was measured on ${budget.hardware}, and this is ${hardware}`);
  }
  const bare = replies(budget, analyses).find(({ status }) => status !== "passed" && status !== "failed");
  if (bare) throw refusal("admission-unbudgeted", `no budget applies to ${bare.name}: ${bare.detail}`);
}

/** A commit that could not be analysed was not answered in time. */
export function scoreBudget(budget: Budget, analyses: readonly Analysis[], minimum: number): Scored {
  const answered = replies(budget, analyses);
  const late = answered.filter(({ status }) => status !== "passed");
  const within = rate(answered.length - late.length, analyses.filter(({ step }) => step === "commit").length);
  const gate = floorGate("budget", within.value, minimum);
  const detail = [
    `${within.k} of ${within.n} in time, ${gate.detail}`,
    ...late.map((one) => `${one.name}: ${one.detail}`),
  ];
  return { gates: [{ ...gate, detail: detail.join("; ") }], rates: { "within-budget": within } };
}

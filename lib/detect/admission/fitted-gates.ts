/**
 * The gates of a fitted component, from what it really answered. It adds no claim and removes none.
 * A run that failed stays in the denominators, as a wrong answer to each question.
 * The probe looks at one feature at a time: it is blind to features that separate only together, or go unreported.
 */
import { ceilingGate, floorGate, type Gate, zeroGate } from "../../measure/gates.ts";
import { type Rate, rate, rateOf } from "../../measure/rate.ts";
import type { Label } from "./cases.ts";
import type { Answer, FittedInputs, Observations, Subject } from "./documents.ts";
import { objectsOf } from "./ledger.ts";
import type { Component } from "./manifest.ts";
import { plannedTrials } from "./plan.ts";
import { stakeOf } from "./subject.ts";

export interface Scored {
  gates: Gate[];
  rates: Record<string, Rate>;
}

export const objectsIn = ({ before, after }: FittedInputs["training"][number]): string[] =>
  [before, after].flatMap(({ commit, tree }) => [commit, tree]);

function trainingGate(inputs: FittedInputs, subject: Subject, spent: readonly string[]): Gate {
  const evaluated = new Set([...objectsOf(stakeOf(subject)), ...inputs.pooled, ...spent]);
  const tainted = inputs.training.filter(
    (example) => inputs.populationRoots.includes(example.root) || objectsIn(example).some((one) => evaluated.has(one)),
  );
  const name = `${inputs.name}: training examples from a pool or an admission`;
  if (inputs.training.length === 0) return floorGate(name, null, 1);
  const gate = zeroGate(name, tainted.length);
  return { ...gate, detail: [gate.detail, ...tainted.map(({ id }) => id)].join("; ") };
}

/** How often the best rule on one feature tells a fix from its reverse. A tie is half right. */
function separation(pairs: readonly (readonly [Answer | undefined, Answer | undefined])[]): [feature: string, Rate] {
  const features = new Set(pairs.flat().flatMap((answer) => Object.keys(answer?.features ?? {})));
  const separations = [...features].sort().map((feature): [string, Rate] => {
    // A feature that is given for one direction alone is taken for 0 in the other.
    const signs = pairs.map(([fix, revert]) =>
      Math.sign((fix?.features[feature] ?? 0) - (revert?.features[feature] ?? 0)),
    );
    const times = (sign: number): number => signs.filter((one) => one === sign).length;
    return [feature, rate(Math.max(times(1), times(-1)) + Math.floor(times(0) / 2), pairs.length)];
  });
  return separations.sort(([, a], [, b]) => b.k - a.k)[0] ?? ["no feature", rate(0, 0)];
}

export function scoreFitted(
  { name, minRecall, maxFalseAlarms, maxSeparation }: Component,
  inputs: FittedInputs,
  subject: Subject,
  { trials, spentTraining }: Observations,
  labels: readonly Label[],
): Scored {
  const asked = plannedTrials(inputs, subject).flatMap(({ heldOut, questions }) => {
    const result = trials.find((trial) => trial.component === name && trial.heldOut === heldOut)?.result;
    const answers = result?.status === "answered" ? result.answers : [];
    const truths = heldOut === null ? labels : inputs.training;
    return questions.map(({ id, step }, at) => ({
      id,
      step,
      stage: heldOut === null ? "admission" : "holdout",
      isDefect: step !== "fix" && truths.some((truth) => truth.id === id && truth.verdict),
      answer: answers[at],
    }));
  });
  const reverts = new Map(asked.filter(({ step }) => step === "revert").map(({ id, answer }) => [id, answer]));
  const [feature, separated] = separation(
    asked.filter(({ step }) => step === "fix").map(({ id, answer }) => [answer, reverts.get(id)]),
  );
  const probe = ceilingGate(`${name}: reversed-pair probe`, separated.value, maxSeparation);
  const gates = [trainingGate(inputs, subject, spentTraining), { ...probe, detail: `${feature}: ${probe.detail}` }];
  const rates: Scored["rates"] = { [`fitted/${name}/separation`]: separated };
  for (const stage of ["holdout", "admission"]) {
    const own = asked.filter((one) => one.stage === stage && one.step !== "fix");
    const recall = rateOf(
      own.filter(({ isDefect }) => isDefect),
      ({ answer }) => answer?.flagged === true,
    );
    const falseAlarms = rateOf(
      own.filter(({ isDefect }) => !isDefect),
      ({ answer }) => answer?.flagged !== false,
    );
    rates[`fitted/${name}/${stage}/recall`] = recall;
    rates[`fitted/${name}/${stage}/false-alarms`] = falseAlarms;
    gates.push(
      floorGate(`${name}: ${stage} recall`, recall.value, minRecall),
      ceilingGate(`${name}: ${stage} false alarms`, falseAlarms.value, maxFalseAlarms),
    );
  }
  return { gates, rates };
}

/**
 * The report of an admission, as a pure function of its evidence. Only claimed families and languages enter a rate.
 * A case on which the instrument failed stays in each denominator: a pair as a miss, a commit as a false alarm.
 */
import { digestBytes, digestJson } from "../../evidence/digest.ts";
import { blocks, ceilingGate, floorGate, type Gate, zeroGate } from "../../measure/gates.ts";
import { type InstrumentFailure, measurement } from "../../measure/measurement.ts";
import { type Rate, rateOf } from "../../measure/rate.ts";
import { summarizeRuntime } from "../../measure/runtime.ts";
import type { Coverage } from "../../trace/vocabulary.ts";
import { scoreBudget } from "./budget.ts";
import type { Label } from "./cases.ts";
import { claimedFamilies, compositionOf, isClaimed, isCounted, isInScope } from "./claims.ts";
import {
  type Alarm,
  type Analysed,
  type Analysis,
  type ManifestReview,
  type Observations,
  type PairResult,
  REPORT_SCHEMA,
  type Report,
  SCORING,
  type Step,
  type Subject,
} from "./documents.ts";
import { type Scored, scoreFitted } from "./fitted-gates.ts";
import type { Spending } from "./ledger.ts";
import { languageOf, type Manifest } from "./manifest.ts";
import { isAt, scorePair } from "./pairs.ts";

export interface Evidence {
  manifest: Manifest;
  review: ManifestReview;
  subject: Subject;
  observations: Observations;
  spending: Spending;
  labels: Label[];
}

function resultOf({ analyses }: Observations, id: string, step: Step): Analysed | undefined {
  const result = analyses.find((analysis) => analysis.id === id && analysis.step === step)?.result;
  return result?.status === "analysed" ? result : undefined;
}

function pairsOf({ manifest: { claims }, subject, observations, labels }: Evidence): PairResult[] {
  const ids = new Set(subject.population.filter(({ kind }) => kind === "pair").map(({ id }) => id));
  return labels
    .filter(({ id }) => ids.has(id))
    .map(({ id, family, file, line }): PairResult => {
      const pair = { id, family, file, line, language: languageOf(file) };
      if (!isClaimed(claims, pair)) return { ...pair, method: "not-claimed", outcome: null };
      const isWhole = claims.families.includes(family);
      const before = resultOf(observations, id, isWhole ? "vulnerable" : "revert");
      const after = resultOf(observations, id, isWhole ? "fixed" : "fix");
      const outcome = before && after ? scorePair(pair, before, after) : "failed";
      return { ...pair, method: isWhole ? "whole" : "revert", outcome };
    });
}

function alarmsOf({ manifest: { claims }, subject, observations, labels }: Evidence): Alarm[] {
  return subject.population.flatMap(({ id }) =>
    (resultOf(observations, id, "commit")?.operations ?? [])
      .filter(
        ({ judgment, family, file }) =>
          judgment === "unguarded" && isClaimed(claims, { family, language: languageOf(file) }),
      )
      .map(({ judgment: _, ...site }): Alarm => {
        const label = labels.find((one) => one.id === id && isAt(one, site));
        return { id, ...site, verdict: label ? `${label.verdict}` : "unlabelled" };
      }),
  );
}

/** A gate's figure with the counts behind it. */
const counted = (gate: Gate, { k, n }: Rate): Gate =>
  n === 0 ? gate : { ...gate, detail: `${k} of ${n}, ${gate.detail}` };

function scorePairs({ claims, criteria }: Manifest, pairs: readonly PairResult[]): Scored {
  const claimed = pairs.filter(({ outcome }) => outcome !== null);
  const paired = (some: readonly PairResult[]): Rate => rateOf(some, ({ outcome }) => outcome === "paired");
  const rates: Scored["rates"] = {};
  for (const family of claimedFamilies(claims)) {
    const own = claimed.filter((pair) => pair.family === family);
    rates[`family/${family}/located`] = rateOf(own, ({ outcome }) => outcome === "paired" || outcome === "located");
    rates[`family/${family}/paired`] = paired(own);
    rates[`family/${family}/discharged`] = rateOf(own, ({ outcome }) => outcome === "discharged");
  }
  const gates = criteria.pairs.map((criterion) => {
    const rate = paired(claimed.filter((pair) => isCounted(claims, criterion, pair)));
    rates[`criterion/${criterion.name}`] = rate;
    return counted(floorGate(`paired: ${criterion.name}`, rate.value, criterion.minimum), rate);
  });
  const discharged = rateOf(claimed, ({ outcome }) => outcome === "discharged");
  const unsound = counted(ceilingGate("labelled operations discharged", discharged.value, 0), discharged);
  return { gates: [...gates, unsound], rates: { ...rates, discharged } };
}

function scoreAlarms({ manifest: { claims, criteria }, observations }: Evidence, alarms: readonly Alarm[]): Scored {
  const commits = observations.analyses.filter(({ step }) => step === "commit");
  const falseAlarms = (families: readonly string[]): Rate =>
    rateOf(
      commits,
      ({ id, result }) =>
        result.status === "failed" ||
        alarms.some((alarm) => alarm.id === id && alarm.verdict !== "true" && families.includes(alarm.family)),
    );
  const all = falseAlarms(claimedFamilies(claims));
  return {
    gates: [counted(ceilingGate("false alarms", all.value, criteria.falseAlarms.maximum), all)],
    rates: {
      ...Object.fromEntries(
        claimedFamilies(claims).map((family) => [`family/${family}/false-alarms`, falseAlarms([family])]),
      ),
      "false-alarms": all,
      "commits-with-files-in-scope": rateOf(commits, isInScope),
    },
  };
}

function failuresOf({ analyses, trials }: Observations): InstrumentFailure[] {
  const runs = [
    ...analyses.map(({ id, step, result }) => ({ subject: `${id} (${step})`, result })),
    ...trials.map(({ component, heldOut, result }) => ({
      subject: `${component} (${heldOut ? `without ${heldOut}` : "admission"})`,
      result,
    })),
  ];
  return runs.flatMap(({ subject, result }) =>
    result.status === "failed" ? [{ subject, message: result.message }] : [],
  );
}

function coverageOf(analyses: readonly Analysis[]): Coverage {
  const levels = analyses.map(({ result }) => (result.status === "analysed" ? result.timing.coverage : "unavailable"));
  return levels.includes("unavailable") ? "unavailable" : levels.includes("partial") ? "partial" : "complete";
}

/** Feasibility was judged on the manifest's word. The labels now show whether that was true. */
function compositionGate({ manifest, subject, labels }: Evidence): Gate {
  const spelled = (strata: Manifest["frozen"]["composition"]): string =>
    strata
      .map(({ family, language, pairs }) => `${pairs} ${family} in ${language}`)
      .sort()
      .join(", ");
  const found = spelled(compositionOf(subject.population, labels));
  return found === spelled(manifest.frozen.composition)
    ? { name: "composition", status: "passed", detail: "the labels have the frozen families and languages" }
    : { name: "composition", status: "failed", detail: `the labels have ${found}, which is not what was frozen` };
}

export function reportOf(evidence: Evidence): Report {
  const { manifest, review, subject, observations, spending, labels } = evidence;
  const [pairs, alarms] = [pairsOf(evidence), alarmsOf(evidence)];
  const instrumentFailures = failuresOf(observations);
  const parts = [
    scoreBudget(subject.budget, observations.analyses, manifest.criteria.withinBudget),
    scorePairs(manifest, pairs),
    scoreAlarms(evidence, alarms),
    ...(manifest.fitted ?? []).flatMap((component, at) =>
      subject.fitted[at] ? [scoreFitted(component, subject.fitted[at], subject, observations, labels)] : [],
    ),
  ];
  const gates = [
    zeroGate("instrument failures", instrumentFailures.length),
    compositionGate(evidence),
    ...parts.flatMap((part) => part.gates),
  ];
  const pushes = subject.population.flatMap(({ id }) => resultOf(observations, id, "commit")?.timing ?? []);
  return {
    schema: REPORT_SCHEMA,
    decision: gates.some(blocks) ? "NO-GO" : "GO",
    manifest: digestJson(manifest),
    reviewer: digestBytes(Uint8Array.fromHex(review.publicKey)),
    attempt: spending.number,
    baseline: "new",
    claims: manifest.claims,
    gates,
    pairs,
    alarms,
    measurement: measurement({
      members: subject.population,
      tool: digestJson(manifest),
      vocabulary: SCORING,
      rates: Object.fromEntries(parts.flatMap(({ rates }) => Object.entries(rates))),
      coverage: [...Map.groupBy(observations.analyses, ({ id }) => id).values()].map(coverageOf),
      instrumentFailures,
      runtime: summarizeRuntime(
        observations.hardware,
        pushes.map(({ elapsedMs }) => ({ ms: elapsedMs, repeatsMs: [] })),
      ),
    }),
  };
}

/** The scorecard of `assay bench run`, for a terminal, as Markdown or as JSON. */

import { caseName, type RateName, Scorecard } from "../bench/documents.ts";
import { formatDocument } from "../evidence/document.ts";
import { blocks, type Gate, milliseconds, percent } from "../measure/gates.ts";
import type { Rate } from "../measure/rate.ts";
import { type Paint, unpainted } from "../paint.ts";
import { type Block, type Phrase, quote, renderBlocks, table } from "./blocks.ts";
import { count } from "./text.ts";

export type BenchFormat = "text" | "markdown" | "json";

const words = (code: string): string => code.replaceAll("-", " ");

function heading({ corpusVersion, scannerVersion, samples }: Scorecard): Block {
  const size = `: ${count(samples.length, "sink")}`;
  return {
    line: ["Reachability benchmark of scanner ", quote(scannerVersion), " on corpus ", quote(corpusVersion), size],
  };
}

/** The gates and the witness, with `~>` for an indirect step; or else the reasons that the answer gave. */
function evidence({
  pathFound,
  indirectHops,
  gates = [],
  reasons = [],
  failure,
}: Scorecard["samples"][number]): string {
  if (failure !== undefined) return "instrument failure";
  if (!pathFound?.length) return [...new Set(reasons.map(({ code }) => code))].join(", ");
  const steps = pathFound.map((name, at) => (at === 0 ? name : `${indirectHops?.includes(at) ? "~>" : ">"} ${name}`));
  return [...gates.map((gate) => `[${gate}]`), ...steps].join(" ");
}

export const SINK_COLUMNS = ["Sink", "Label", "Answer", "Verdict", "Evidence"];

export function sinkRow(row: Scorecard["samples"][number]): Phrase[] {
  return [
    quote(caseName(row)),
    row.expectedUnreachableReasons?.join(", ") || row.expected,
    row.actual,
    row.verdict === "correct" ? "correct" : `MISS: ${words(row.verdict)}`,
    quote(evidence(row)),
  ];
}

function rateRow(title: string, { k, n, value, interval }: Rate): Phrase[] {
  if (value === null || interval === null) return [title, "n/a", `${k}/${n}`, ""];
  return [title, percent(value), `${k}/${n}`, interval.map(percent).join(" to ")];
}

function metricTable({ metrics, measurement }: Scorecard): Block[] {
  const row = (title: string, name: RateName): Phrase[] => rateRow(title, measurement.rates[name]);
  const stated = measurement.rates.deterministicReplay.n === 0 ? metrics.deterministicReplay : null;
  return table(
    ["Metric", "Value", "k/n", "95% interval"],
    [
      row("Precision", "precision"),
      row("Recall", "recall"),
      ["F1", metrics.f1 === null ? "n/a" : percent(metrics.f1), "", ""],
      row("Dead sinks proven", "deadProven"),
      row("Gates named", "gatesNamed"),
      stated === null
        ? row("Deterministic replay", "deterministicReplay")
        : ["Deterministic replay", percent(stated), "", "as the file states; not recomputed"],
    ],
  );
}

function tallies({ verdicts, uncheckedWitnesses, measurement: { runtime }, hardware }: Scorecard): Block[] {
  const tally = Object.entries(verdicts).map(([verdict, n]) => `${words(verdict)} ${n}`);
  const lines: Block[] = [{ line: [`Answers: ${tally.join(", ")}`] }];
  if (uncheckedWitnesses > 0)
    lines.push({ line: [`Witnesses that the labels could not confirm: ${uncheckedWitnesses}`] });
  if (runtime.p50Ms !== null && runtime.p95Ms !== null) {
    const times = `p50 ${milliseconds(runtime.p50Ms)}, p95 ${milliseconds(runtime.p95Ms)}`;
    const line = [`Time to first path: ${times} over ${count(runtime.n, "path")}`];
    lines.push({ line: hardware ? [...line, " on ", quote(hardware)] : line });
  }
  return lines;
}

function comparison({ baseline, regressions, improvements }: Scorecard): Block[] {
  if (!baseline) return [];
  const moved = (kind: string, changes: typeof regressions): Phrase[][] =>
    changes.map((change) => [quote(caseName(change)), `${kind}: ${words(change.before)} to ${words(change.after)}`]);
  const apart = (kind: "new" | "changed" | "removed"): Phrase[][] =>
    baseline[kind].map((id) => [quote(caseName(id)), `${kind}; not compared`]);
  const unshared = [...apart("changed"), ...apart("removed"), ...apart("new")];
  const scope =
    unshared.length > 0
      ? ` measured another population. Gates compare only the ${count(baseline.shared, "shared sink")}.`
      : ` measured the same ${count(baseline.shared, "sink")}.`;
  return [
    { line: ["Baseline ", quote(baseline.runId), scope] },
    ...table(
      ["Sink", "Since the baseline"],
      [...moved("worse", regressions), ...moved("better", improvements), ...unshared],
    ),
  ];
}

const GATE_WORDS = {
  passed: "passed",
  failed: "FAILED",
  "not-applicable": "NOT APPLICABLE",
  "not-comparable": "not comparable",
} as const;

function gateTables({ gates, targets, measurement }: Scorecard): Block[] {
  const gateRow = ({ name, status, detail }: Gate): Phrase[] => [name, GATE_WORDS[status], detail];
  const targetRow = (target: Gate): Phrase[] => [target.name, blocks(target) ? "missed" : "met", target.detail];
  const failures = measurement.instrumentFailures.map(({ subject, message }) => [quote(subject), quote(message)]);
  return [
    ...table(["Target (not enforced)", "Result", "Detail"], targets.map(targetRow)),
    ...table(["Gate", "Result", "Detail"], gates.map(gateRow)),
    ...table(["Sink", "Instrument failure"], failures),
  ];
}

function decision({ decision, gates, measurement }: Scorecard): Block {
  const broken = measurement.instrumentFailures.length;
  const causes = [
    ...(broken > 0 ? [count(broken, "instrument failure")] : []),
    ...gates.filter(blocks).map((g) => g.name),
  ];
  return { line: ["Decision: ", decision, ` (${causes.join(", ") || "no gate failed"})`] };
}

export function renderScorecard(card: Scorecard, format: BenchFormat, paint: Paint = unpainted): string {
  if (format === "json") return formatDocument(Scorecard, card);
  const blocks = [
    heading(card),
    ...table(SINK_COLUMNS, card.samples.map(sinkRow)),
    ...metricTable(card),
    ...tallies(card),
    ...comparison(card),
    ...gateTables(card),
    decision(card),
  ];
  return renderBlocks(blocks, format, paint);
}

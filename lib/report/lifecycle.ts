/** The scorecard of `assay bench`: each cell, each binding, the cohorts, the ratchet and the decision. */

import { INIT_SCHEMA, Initialised } from "../bench/init.ts";
import { cellName } from "../bench/lifecycle/cells.ts";
import { Publication, type Report } from "../bench/lifecycle/documents.ts";
import type { Comparison } from "../bench/lifecycle/ratchet.ts";
import type { Revision } from "../bench/lifecycle/route.ts";
import { CONTROLS, type Vector } from "../bench/lifecycle/vector.ts";
import { MANIFEST_FILE } from "../bench/manifest.ts";
import { formatDocument } from "../evidence/document.ts";
import { milliseconds } from "../measure/gates.ts";
import { type Paint, unpainted } from "../paint.ts";
import { type BenchFormat, SINK_COLUMNS, sinkRow } from "./bench.ts";
import { type Block, type Phrase, quote, rateCell, renderBlocks, table } from "./blocks.ts";
import { count, printable } from "./text.ts";

const ROUTES = { local: "local diagnostic", baseline: "protected baseline", candidate: "candidate" } as const;
const CONTROL_COLUMNS = { live: "Reachable", dead: "Unreachable", opaque: "Opaque", unanalysable: "Not analysable" };
/** A binding with more cells than this shows only its misses, and any list stops after as many rows. */
const SHOWN_ROWS = 100;

/** `bundle` is left out of Markdown, which is read on another machine. */
export function renderPublication(publication: Publication, format: BenchFormat, paint: Paint = unpainted): string {
  if (format === "json") return formatDocument(Publication, publication);
  const { reasons, decision, safeguards, baseline, bundle } = publication;
  const blocks: Block[] = [
    heading(publication),
    ...publication.bindings.flatMap((binding) => cells(publication, binding)),
    ...bindingTable(publication.bindings),
    ...cohortTable(publication),
    ...progress(publication),
    ...limited(baseline ? changes(baseline) : []),
    ...sidecarTable(publication),
    {
      line: [
        "Safeguards: ",
        ...safeguards.flatMap(({ name, violations }, at) => [
          `${at > 0 ? ", " : ""}${name} `,
          violations.length === 0 ? "held" : "FAILED",
        ]),
      ],
    },
    ...limited(failures(publication)),
    { line: ["Decision: ", decision] },
    ...limited(
      table(
        ["Reason", "Detail"],
        reasons.map(({ code, message }) => [code, quote(message)]),
      ),
    ),
    ...(format === "text" ? [{ line: ["Bundle: ", quote(bundle)] }] : []),
  ];
  return renderBlocks(blocks, format, paint);
}

function limited(blocks: Block[]): Block[] {
  return blocks.flatMap((block): Block[] => {
    if ("line" in block || block.rows.length <= SHOWN_ROWS) return [block];
    const more = `And ${block.rows.length - SHOWN_ROWS} more, in the bundle's report.json.`;
    return [{ ...block, rows: block.rows.slice(0, SHOWN_ROWS) }, { line: [more] }];
  });
}

export function sidecarTable({ sidecar }: Report): Block[] {
  return table(
    ["Sidecar control", "OpenVEX", "Conforms"],
    sidecar.map((control) => [
      quote(cellName(control)),
      quote([control.status ?? "no statement", control.justification ?? []].flat().join(": ")),
      control.conforms ? "yes" : "NO",
    ]),
  );
}

export function heading({ route, corpusVersion, samples }: Report): Block {
  const short = ({ commit }: Revision): string => commit.slice(0, 12);
  const { analyzer, harness, dirty } = route;
  const of = analyzer ? ` of ${short(analyzer)}${dirty ? " with uncommitted changes" : ""}` : "";
  const through = harness && harness.commit !== analyzer?.commit ? ` through ${short(harness)}` : "";
  const size = `: ${count(samples.length, "cell")}, each captured twice`;
  return {
    line: [`Reachability benchmark, ${ROUTES[route.name]}${of}${through}, on corpus `, quote(corpusVersion), size],
  };
}

function roleOf({ peer, replayed }: { peer: boolean; replayed: boolean }): string {
  return replayed ? "peer, replayed" : peer ? "peer" : "subject";
}

function cells({ samples }: Report, binding: Report["bindings"][number]): Block[] {
  const all = samples.filter((sample) => sample.binding === binding.name);
  const shown = all.length > SHOWN_ROWS ? all.filter(({ verdict }) => verdict !== "correct") : all;
  const which = shown === all ? "" : `: ${count(shown.length, "miss", "misses")} in ${count(all.length, "cell")}`;
  return [
    { line: ["Binding ", quote(binding.name), ` (${roleOf(binding)})${which}`] },
    ...limited(table(SINK_COLUMNS, shown.map(sinkRow))),
  ];
}

/** What a binding, or a run of one, is shown by. */
type Contender = Pick<Report["bindings"][number], "name" | "peer" | "replayed" | "verdicts" | "measurement">;

/** A column for each, so that unsafe suppressions are the first thing read. */
export function bindingTable(contenders: readonly Contender[]): Block[] {
  const row = (title: string, cell: (contender: Contender) => Phrase): Phrase[] => [title, ...contenders.map(cell)];
  const rate = (title: string, name: keyof Contender["measurement"]["rates"]): Phrase[] =>
    row(title, ({ measurement }) => rateCell(measurement.rates[name]));
  return table(
    ["Measure (k/n; 95% interval)", ...contenders.map(({ name }) => quote(name))],
    [
      row("Unsafe suppressions", ({ verdicts }) => `${verdicts["unsafe-suppression"]}`),
      rate("Precision", "precision"),
      rate("Recall", "recall"),
      rate("Dead sinks proven", "deadProven"),
      rate("Gates named", "gatesNamed"),
      rate("Deterministic replay", "deterministicReplay"),
      row("Undecided", ({ verdicts }) => `${verdicts.undecided}`),
      row("Coverage", ({ measurement: { coverage } }) =>
        Object.entries(coverage)
          .map(([level, n]) => `${n} ${level}`)
          .join(", "),
      ),
      row("Instrument failures", ({ measurement }) => `${measurement.instrumentFailures.length}`),
      row("Time to first path, p95", ({ measurement: { runtime }, replayed }) =>
        runtime.p95Ms === null || replayed ? "n/a" : milliseconds(runtime.p95Ms),
      ),
      row("Role", roleOf),
    ],
  );
}

export function cohortTable({ cohorts }: Report): Block[] {
  return table(
    ["Cohort", "Cells", "Captured", ...CONTROLS.map((control) => `${CONTROL_COLUMNS[control]} control`)],
    cohorts.map(({ id, cells, captured, controls }) => [
      quote(id),
      `${cells}`,
      captured ? "yes" : "NO",
      ...CONTROLS.map((control) => controls[control]),
    ]),
  );
}

export function progress({ vector, baseline }: Report): Block[] {
  const row = (title: string, { breadth, positives, meanRecall, suppressed }: Vector): Phrase[] => [
    title,
    `${breadth}`,
    `${positives}`,
    meanRecall,
    `${suppressed}`,
  ];
  const head = ["C2 vector", "Breadth", "Positives right", "Mean recall", "Suppressed"];
  if (!baseline) return table(head, [row("This run", vector)]);
  const isWhole =
    Bun.deepEquals(vector, baseline.after) &&
    baseline.new.length + baseline.changed.length + baseline.removed.length === 0;
  const scope = isWhole ? "" : `, over ${count(baseline.shared, "shared cell")}`;
  const rows = [row(`Baseline${scope}`, baseline.before), row(`This run${scope}`, baseline.after)];
  return table(head, isWhole ? rows : [...rows, row("This run, over all cells", vector)]);
}

export function changes(baseline: Comparison): Block[] {
  const state = ({ actual, coverage, verdict }: Comparison["moved"][number]["before"]): string =>
    `${actual}, ${coverage} (${verdict})`;
  const moved = baseline.moved.map((cell) => [
    quote(cellName(cell)),
    `${state(cell.before)} to ${state(cell.after)}`,
    quote(cell.excused ? `excused: ${cell.excused}` : (cell.digest ?? "")),
  ]);
  const apart = (["changed", "removed", "new"] as const).flatMap((kind) =>
    baseline[kind].map((cell) => [quote(cellName(cell)), `${kind}; not compared`, ""]),
  );
  const unused = baseline.unusedExceptions.map((cell) => [
    quote(cell),
    "its exception excuses nothing, and can be deleted",
    "",
  ]);
  return table(["Cell", "Since the baseline", "Exception"], [...moved, ...apart, ...unused]);
}

export function failures({ samples }: Report): Block[] {
  const rows = samples.flatMap((cell) =>
    cell.failureKind ? [[quote(cellName(cell)), cell.failureKind, quote(cell.failure ?? "")]] : [],
  );
  return table(["Cell", "Instrument failure", "Detail"], rows);
}

export function renderInit(files: string[], format: BenchFormat): string {
  if (format === "json") return formatDocument(Initialised, { schema: INIT_SCHEMA, files });
  const samples = files.filter((name) => name.endsWith(MANIFEST_FILE)).length;
  return (
    `Wrote ${printable(files[0] ?? "")}, and a corpus of ${count(samples, "sample")}.\n` +
    "Add your analyzer there as a binding, and run `assay bench` in its folder.\n"
  );
}

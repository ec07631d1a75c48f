/** The summary of `assay determinism`: a row for each cell, then what went wrong in it, and where scanners disagree. */

import { type Cell, type Deltas, type Difference, Summary } from "../determinism/documents.ts";
import { formatDocument } from "../evidence/document.ts";
import { percent } from "../measure/gates.ts";
import { type Paint, unpainted } from "../paint.ts";
import { type Block, type Phrase, quote, rateCell, renderBlocks, table } from "./blocks.ts";
import { count } from "./text.ts";

const SHOWN_DIFFERENCES = 5;

const spread = ({ n, mean, sigma }: Deltas): string =>
  mean === null || sigma === null ? "n/a" : `σ ${sigma.toFixed(2)}, mean ${mean.toFixed(2)}, n ${n}`;
const stability = (stable: boolean | null | undefined): string =>
  stable ? "stable" : stable === false ? "UNSTABLE" : "n/a";

function cellRow({
  scanner,
  sbom,
  status,
  findings,
  suppressed,
  referenceFindings,
  determinism: { k, n },
}: Cell): Phrase[] {
  return [
    quote(sbom),
    quote(scanner),
    status,
    `${k}/${n}`,
    `${findings ?? "none"}${suppressed ? ` (${suppressed} hidden)` : ""}`,
    `${referenceFindings}`,
  ];
}

function differenceTable(
  title: string,
  [expected, actual]: [string, string],
  differences: readonly Difference[],
  shown: number,
): Block[] {
  const note = ({ runs, cause = "" }: Difference): string =>
    runs === undefined ? cause : runs === 0 ? "in a repeat" : `in ${count(runs, "run")}`;
  const rows = differences
    .slice(0, shown)
    .map((each) => [
      quote(`${each.package} ${each.vulnerability}`),
      each.field,
      quote(each.expected),
      quote(each.actual),
      note(each),
    ]);
  const more = differences.length - rows.length;
  return table(
    [title, "Field", expected, actual, ""],
    more > 0 ? [...rows, [`and ${more} more, in summary.json`, "", "", "", ""]] : rows,
  );
}

export function explanation(
  { scanner, sbom, status, reasons, betweenRuns, againstReference, reproducer }: Cell,
  shown: number,
): Block[] {
  if (status === "deterministic" && againstReference.length === 0) return [];
  const shrunk: Phrase[] = reproducer
    ? [
        `Reproducer of ${count(reproducer.components, "component")} and ${count(reproducer.statements, "statement")}: `,
        quote(reproducer.files.join(", ")),
      ]
    : ["It did not happen again while shrinking, so there is no reproducer."];
  return [
    {
      line: [
        quote(scanner),
        " on ",
        quote(sbom),
        ": ",
        quote(reasons.join("; ") || "stable, but not as the reference"),
      ],
    },
    ...differenceTable("Between runs", ["Usually", "Instead"], betweenRuns, shown),
    ...differenceTable("Against the reference", ["Reference", "Scanner"], againstReference, shown),
    ...(reproducer === undefined ? [] : [{ line: shrunk }]),
  ];
}

const few = (names: readonly string[]): Phrase =>
  quote(`${names.length}${names.length > 0 ? `: ${names.slice(0, SHOWN_DIFFERENCES).join(", ")}` : ""}`);

function undecided(cells: readonly Cell[]): Block[] {
  const bySbom = new Map(cells.map(({ sbom, referenceUndecided }) => [sbom, referenceUndecided]));
  return table(
    ["SBOM", "The reference could not judge"],
    [...bySbom].filter(([, { length }]) => length > 0).map(([sbom, names]) => [quote(sbom), few(names)]),
  );
}

export function sensitivity({ cells }: Summary): Block[] {
  const rate = cells.find(({ undetectedFlakeRate }) => undetectedFlakeRate !== null)?.undetectedFlakeRate;
  return rate
    ? [
        {
          line: [
            `"deterministic" means that no run differed. A flake in fewer than ${percent(rate)} of runs could have been missed `,
            "(95% confidence); raise --runs to look closer.",
          ],
        },
      ]
    : [];
}

export function scannerTable({ scanners }: Summary): Block[] {
  return table(
    ["Scanner", "Determinism (k/n; 95% interval)", "Order failures", "CVSS delta", "VEX"],
    scanners.map(({ name, determinism, orderInvarianceFailures, cvssDelta, vexStable }) => [
      quote(name),
      rateCell(determinism),
      `${orderInvarianceFailures}`,
      spread(cvssDelta),
      stability(vexStable),
    ]),
  );
}

export function programTable({ reachability = [] }: Summary): Block[] {
  return table(
    ["Program", "Graph hash", "Runtime hits", "Missing symbols", "Unreached, but ran"],
    reachability.map(({ subject, graphHash, runtimeHits, missingSymbols, contradictions }) => [
      quote(subject),
      rateCell(graphHash),
      rateCell(runtimeHits),
      few(missingSymbols),
      few(contradictions),
    ]),
  );
}

export function heading({ cells, scanners, runs, shuffle }: Summary): Block {
  return {
    line: [
      cells.length > 0
        ? `Determinism of ${count(scanners.length, "scanner")}: ${count(runs, "run")} in canonical order${shuffle ? `, and ${runs} shuffled` : ""}`
        : "Stability of reachability graphs and traces",
    ],
  };
}

export function renderDeterminism(
  summary: Summary,
  bundle: string,
  format: "text" | "markdown" | "json",
  paint: Paint = unpainted,
): string {
  if (format === "json") return formatDocument(Summary, summary);
  const { cells, failedGates, passed, threshold } = summary;
  const errors = cells.filter(({ status }) => status === "error").length;
  const blocks: Block[] = [
    heading(summary),
    ...table(["SBOM", "Scanner", "Status", "Agreeing runs", "Findings", "Reference"], cells.map(cellRow)),
    ...cells.flatMap((cell) => explanation(cell, SHOWN_DIFFERENCES)),
    ...undecided(cells),
    ...scannerTable(summary),
    ...sensitivity(summary),
    ...programTable(summary),
    ...table(
      ["Failed gate", "Detail"],
      failedGates.map(({ name, detail }) => [quote(name), detail]),
    ),
    {
      line: [
        "Result: ",
        passed ? "passed" : "failed",
        `, at a threshold of ${percent(threshold)}${errors > 0 ? `, with errors in ${count(errors, "cell")}` : ""}`,
      ],
    },
    ...(format === "text" ? [{ line: ["Bundle: ", quote(bundle)] }] : []),
  ];
  return renderBlocks(blocks, format, paint);
}

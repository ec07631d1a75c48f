/** A determinism experiment's page: a grid of SBOMs and scanners with a square for each run, then what differed. */
import { usualResult } from "../../determinism/classify.ts";
import { type Cell, Observations, type ObservedCell, type Status, Summary } from "../../determinism/documents.ts";
import { type Documents, documentIn } from "../../evidence/bundle.ts";
import { percent } from "../../measure/gates.ts";
import { explanation, heading, programTable, scannerTable, sensitivity } from "../determinism.ts";
import { count } from "../text.ts";
import { type Content, html } from "./markup.ts";
import { aside, badge, code, lineOf, type Mark, note, strip, stripKey, TONES, type Tone, words } from "./parts.ts";
import { fromBlocks, type Row, statusCell, table, worstFirst } from "./table.ts";
import { type Action, gateActions, gateTable, OPEN_ROWS, type View } from "./view.ts";

/** Of each order, in each cell. */
const DRAWN_RUNS = 60;
/** In a larger grid, a deterministic cell has no squares, which would all be alike. */
const FULLY_DRAWN_CELLS = 300;

const STATUSES: Record<Status, Tone> = {
  deterministic: "good",
  flaky: "bad",
  "order-dependent": "bad",
  error: "bad",
  "suspiciously-empty": "open",
  unsupported: "open",
};

const USUAL: Mark = { tone: "plain", symbol: "=", title: "the usual result" };
const OTHER: Mark = { tone: "bad", symbol: "≠", title: "another result" };
const FAILED: Mark = { tone: "open", symbol: "!", title: "no result" };

type Judged = Cell & Pick<ObservedCell, "runs"> & { id: string };

const toneOf = ({ status }: Cell): Tone => STATUSES[status];

function runStrips(cell: Judged): Content {
  const usual = usualResult(cell.runs);
  return (["canonical", "shuffled"] as const).map((order) => {
    const marks = cell.runs
      .filter(({ mode }) => mode === order)
      .map(({ result }) => (typeof result !== "number" ? FAILED : result === usual ? USUAL : OTHER));
    if (marks.length === 0) return undefined;
    const label = `${marks.filter((mark) => mark === USUAL).length} of ${count(marks.length, "run")} gave the usual result`;
    const name = marks.length > DRAWN_RUNS ? `${order}, first ${DRAWN_RUNS}` : order;
    return html`<div class="runs">${aside(name)}${strip(label, marks.slice(0, DRAWN_RUNS))}</div>`;
  });
}

function gridCell(cell: Judged, isLarge: boolean): Content {
  const { status, determinism, findings, suppressed, referenceFindings } = cell;
  const found =
    findings === null ? "no result" : `${count(findings, "finding")}${suppressed ? ` (${suppressed} hidden)` : ""}`;
  const result = badge(toneOf(cell), words(status));
  return [
    isExplained(cell) ? html`<a href="#${cell.id}">${result}</a>` : result,
    " ",
    aside(`${determinism.k}/${determinism.n}`),
    note(`${found}; reference ${referenceFindings}`),
    !(isLarge && status === "deterministic") && runStrips(cell),
  ];
}

const isExplained = (cell: Cell): boolean => explanation(cell, 0).length > 0;

function grid(cells: readonly Judged[], { scanners }: Summary): Content {
  const rows = Array.from(
    Map.groupBy(cells, ({ sbom }) => sbom),
    ([sbom, own]): Row => {
      const byScanner = scanners.map(({ name }) => own.find(({ scanner }) => scanner === name));
      return {
        cells: [
          code(sbom),
          ...byScanner.map((cell) =>
            cell
              ? { content: gridCell(cell, cells.length > FULLY_DRAWN_CELLS), order: TONES.indexOf(toneOf(cell)) }
              : aside("not run"),
          ),
        ],
      };
    },
  );
  const head = [
    "SBOM",
    ...scanners.map(({ name, version }) => [code(name), version !== null && [" ", aside(version)]]),
  ];
  return rows.length > 0 && [stripKey([USUAL, OTHER, FAILED]), table("Grid", head, rows, { isMatrix: true })];
}

function differences(cells: readonly Judged[]): Content {
  const rows = worstFirst(cells.filter(isExplained), toneOf).map((cell, at): Row => {
    const [, ...more] = explanation(cell, Number.POSITIVE_INFINITY);
    const why = cell.reasons.join("; ") || "stable, but not as the reference";
    const summary = `${count(cell.betweenRuns.length, "difference")} between runs, ${cell.againstReference.length} against the reference`;
    return {
      id: cell.id,
      cells: [code(cell.sbom), code(cell.scanner), statusCell(toneOf(cell), words(cell.status)), why],
      details: more.length > 0 && {
        summary,
        content: fromBlocks("Differences", more),
        isOpen: toneOf(cell) !== "good" && at < OPEN_ROWS,
      },
    };
  });
  return table("What differed", ["SBOM", "Scanner", "Status", "Why"], rows, { facet: 2 });
}

function verdictOf({ passed, cells, failedGates }: Summary): Pick<View, "tone" | "verdict"> {
  const errors = cells.filter(({ status }) => status === "error").length;
  const having = (tone: Tone): number => cells.filter((cell) => toneOf(cell) === tone).length;
  if (errors > 0) return { tone: "bad", verdict: `Failed, with errors in ${count(errors, "cell")}` };
  if (!passed) return { tone: "bad", verdict: `Failed ${count(failedGates.length, "gate")}` };
  if (having("open") > 0)
    return { tone: "open", verdict: `Undecided: ${count(having("open"), "cell")} could not be judged` };
  if (having("bad") > 0)
    return { tone: "open", verdict: `Passed, but ${count(having("bad"), "cell is", "cells are")} not deterministic` };
  return { tone: "good", verdict: "Passed" };
}

export function determinismView(documents: Documents): View {
  const summary = documentIn(documents, "summary.json", Summary);
  const observed = documentIn(documents, "observations.json", Observations).cells;
  const cells = summary.cells.map((cell, at) => ({ ...cell, runs: observed[at]?.runs ?? [], id: `cell-${at}` }));
  const having = (...statuses: Status[]): number => cells.filter(({ status }) => statuses.includes(status)).length;
  const actions = cells.flatMap((cell): Action[] => {
    const tone = toneOf(cell);
    const content = [code(cell.scanner), " on ", code(cell.sbom), `: ${cell.reasons.join("; ")}`];
    return tone === "bad" || tone === "open" ? [{ tone, label: words(cell.status), content, target: cell.id }] : [];
  });
  // A cell's own gate says what its status does.
  const cellGates = new Set(cells.map(({ scanner, sbom }) => `${scanner} on ${sbom}`));
  const unjudged = [...new Map(cells.map(({ sbom, referenceUndecided }) => [sbom, referenceUndecided]))].flatMap(
    ([sbom, names]) => names.map((name) => ({ cells: [code(sbom), code(name)] })),
  );
  return {
    title: "Determinism",
    subject: lineOf(heading(summary)),
    ...verdictOf(summary),
    meaning: [
      `The threshold is ${percent(summary.threshold)} of runs in agreement. `,
      sensitivity(summary).map(lineOf),
    ],
    tallies:
      cells.length === 0
        ? []
        : [
            {
              label: "flaky or order-dependent",
              value: having("flaky", "order-dependent"),
              tone: "bad",
              section: "differences",
            },
            { label: "with errors", value: having("error"), tone: "bad", section: "differences" },
            {
              label: "could not be judged",
              value: having("suspiciously-empty", "unsupported"),
              tone: "open",
              section: "differences",
            },
            { label: "deterministic", value: having("deterministic"), tone: "good", section: "grid" },
          ],
    actions: [...actions, ...gateActions(summary.failedGates.filter(({ name }) => !cellGates.has(name)))],
    sections: [
      {
        id: "grid",
        title: "Grid",
        lead: "Each cell gives its agreeing runs and its usual findings. Each square is one run.",
        content: grid(cells, summary),
      },
      { id: "scanners", title: "Scanners", content: fromBlocks("Scanners", scannerTable(summary)) },
      { id: "differences", title: "What differed", content: differences(cells) },
      { id: "programs", title: "Reachability graphs", content: fromBlocks("Programs", programTable(summary)) },
      { id: "gates", title: "Failed gates", content: gateTable(summary.failedGates) },
      {
        id: "unjudged",
        title: "Not judged by the reference",
        content: table("Not judged", ["SBOM", "Finding"], unjudged),
      },
    ],
  };
}

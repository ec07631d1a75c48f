/** What each mode of the test driver tells people. */

import { formatDocument } from "../evidence/document.ts";
import { percent } from "../measure/gates.ts";
import { type Paint, unpainted } from "../paint.ts";
import type { Decision } from "../selection/driver/decision.ts";
import { Campaign, Corpus, Qualification, type Row, Run, type Tally } from "../selection/driver/documents.ts";
import { isReal } from "../selection/driver/qualification.ts";
import type { Qualified } from "../selection/driver/qualify.ts";
import type { Progress } from "../selection/driver/shadow.ts";
import { someOf } from "../some-of.ts";
import { type Block, type Phrase, quote, rateCell, renderBlocks, table } from "./blocks.ts";
import { count, printable } from "./text.ts";

type Format = "text" | "json" | "markdown";

const PREVIEW_BYTES = { stdout: 2 ** 20, stderr: 2 ** 18 };

const line = (...phrases: Phrase[]): Block => ({ line: phrases });

/** A bound must not read as lower than it is. */
const roundedUp = (proportion: number): number => Math.ceil(proportion * 1000) / 1000;

export function duration(ms: number): string {
  const seconds = Math.abs(ms) / 1000;
  if (seconds < 100) return `${seconds.toFixed(1)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function extent({ scope, counts }: Pick<Run, "scope" | "counts">): string {
  return scope === "full" ? "the full suite" : `${counts.selected} of ${count(counts.tested, "unit")}`;
}

/** A runner passes in a folder that has no test for it, which is more often the wrong folder or runner than good news. */
export function foundNoTest({ status, counts, results }: Pick<Run, "status" | "counts" | "results">): boolean {
  return status === "passed" && counts.tested === 0 && results.every(({ result }) => result === "no-tests");
}

export const NO_TEST_HINT = "Check that --root is the project's folder, and that --profile names its runner.";

export function describeDecision(decision: Decision): string {
  const why = decision.reasons.map(({ message }) => message).join("; ");
  return `Running ${extent(decision)}${why && `: ${why}`}.`;
}

/** The start of each stream, set off so that a CI runner takes no line of it for a command. */
export function previewOutput(stdout: string, stderr: string): string {
  const shown = (text: string, limit: number): string[] => {
    const bytes = Buffer.from(text);
    const lines = bytes.toString("utf8", 0, limit).replace(/\n$/, "").split("\n");
    return text === "" ? [] : [...lines, ...(bytes.length > limit ? ["(the bundle holds the rest)"] : [])];
  };
  return [...shown(stdout, PREVIEW_BYTES.stdout), ...shown(stderr, PREVIEW_BYTES.stderr)]
    .map((each) => `| ${printable(each.replaceAll("\t", "  "))}\n`)
    .join("");
}

export function renderRun(run: Run, out: string, format: Format, paint: Paint = unpainted): string {
  if (format === "json") return formatDocument(Run, run);
  const { status, scope, selected, failed, reasons, problems, results, elapsedMs } = run;
  const isEmpty = scope === "narrowed" && selected.length === 0;
  const summary = isEmpty
    ? `no test ran, since the change affects none of ${count(run.counts.tested, "unit")}`
    : `ran ${extent(run)} in ${duration(elapsedMs)}`;
  const failures = results.filter(({ unit }) => failed.includes(unit));
  const explained = (head: string, list: Run["reasons"]): Block[] =>
    table(
      [head, "Detail"],
      list.map(({ code, message }) => [quote(code), quote(message)]),
    );
  return renderBlocks(
    [
      foundNoTest(run)
        ? line(`No test was found. ${NO_TEST_HINT}`)
        : line(status === "invalid" ? "Tests are " : "Tests ", `${status}: ${summary}`),
      ...explained("Full because", reasons),
      ...table(
        ["Unit", "Result"],
        failures.map(({ unit, result }) => [quote(unit), result]),
      ),
      ...explained("Invalid because", problems),
      line("Bundle: ", quote(out)),
    ],
    format,
    paint,
  );
}

export function renderCorpus(corpus: Corpus, path: string, format: Format): string {
  if (format === "json") return formatDocument(Corpus, corpus);
  const { rows, injection, target } = corpus;
  const real = rows.filter(isReal).length;
  const blocks = [line(`Froze ${count(real, "real row")}, ending at ${target}`)];
  if (injection) {
    const { asked, discarded, seed } = injection;
    const faults = `${rows.length - real} of ${count(asked, "fault")}`;
    blocks.push(line(`Injected ${faults} with seed ${seed}, and discarded ${discarded} that did not build.`));
  }
  return renderBlocks([...blocks, line("Corpus: ", quote(path))], format);
}

function describeRow(row: Row): string {
  const { status, failed, missed, problems } = row;
  return [
    `${status}, selecting ${extent(row)}`,
    ...(failed.length > 0 ? [`failing: ${someOf(failed)}`] : []),
    ...missed.map(({ unit, cause }) => `MISSED ${unit} (${cause})`),
    ...problems.slice(0, 1).map(({ message }) => message),
  ].join("; ");
}

export function describeProgress({ row, done, total, leftMs }: Progress): string {
  const left = done < total ? `, about ${duration(leftMs)} left` : "";
  return `[${done}/${total}${left}] Row ${row.row}${isReal(row) ? "" : " (injected)"} ${describeRow(row)}`;
}

export function renderShadow(campaign: Campaign, out: string, format: Format): string {
  if (format === "json") return formatDocument(Campaign, campaign);
  const rows = campaign.rows.map(({ result }) => result);
  const fatal = rows.filter(({ status, missed }) => status === "invalid" || missed.length > 0);
  return renderBlocks(
    [
      line(`${count(rows.length, "row")} complete, of which ${fatal.length} would fail the campaign`),
      ...table(
        ["Row", "Result"],
        fatal.map((row) => [`${row.row}`, quote(describeRow(row))]),
      ),
      line("Rows: ", quote(out)),
    ],
    format,
  );
}

export function tallyTable({ real, injected }: Qualification): Block[] {
  const tally = (name: string, each: Tally): string[] => [
    name,
    ...[each.frozen, each.valid, each.invalid, each.failing, each.narrowed, each.informative, each.missed].map(String),
  ];
  return table(
    ["Rows", "Frozen", "Valid", "Invalid", "Failing", "Narrowed", "Informative", "With a miss"],
    [tally("Real", real), tally("Injected", injected)],
  );
}

export function measureTable({ missRateBound, share, time }: Qualification): Block[] {
  const saved = `${duration(time.savedMs)}${time.savedMs < 0 ? " lost" : ""} of ${duration(time.fullMs)}`;
  return table(
    ["Measure", "Value"],
    [
      [
        "Miss rate, at 95% confidence",
        missRateBound === null ? "no bound" : `at most ${percent(roundedUp(missRateBound))}`,
      ],
      ["Units selected in real rows", rateCell(share.selected)],
      ["By a plain import closure", rateCell(share.importClosure)],
      ["Time saved, estimated", `${saved}, after ${duration(time.planningMs)} of planning`],
    ],
  );
}

export function renderQualification(
  { qualification, path, digest }: Qualified,
  format: Format,
  paint: Paint = unpainted,
): string {
  if (format === "json") return formatDocument(Qualification, qualification);
  const { verdict, gates, misses, missing, measurement } = qualification;
  return renderBlocks(
    [
      line("Qualification: ", verdict),
      ...tallyTable(qualification),
      ...measureTable(qualification),
      ...table(
        ["Gate", "Status", "Detail"],
        gates.map(({ name, status, detail }) => [name, status, detail]),
      ),
      ...table(
        ["Row", "Missed unit", "Cause"],
        misses.map(({ row, unit, cause }) => [`${row}`, quote(unit), cause]),
      ),
      ...table(
        ["Unusable", "Because"],
        measurement.instrumentFailures.map(({ subject, message }) => [quote(subject), quote(message)]),
      ),
      ...(missing.length > 0 ? [line(`Rows that have not run: ${someOf(missing)}.`)] : []),
      line(quote(path), " has the digest ", quote(digest)),
    ],
    format,
    paint,
  );
}

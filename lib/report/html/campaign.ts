/** A qualification's page: the verdict, its gates and measures, and every frozen row, whether or not it ran. */
import { type Documents, documentIn } from "../../evidence/bundle.ts";
import { QUALIFICATION_FILE } from "../../selection/driver/bundles.ts";
import { Campaign, Corpus, type Pair, Qualification, type Row } from "../../selection/driver/documents.ts";
import { duration, extent, measureTable, tallyTable } from "../pr-tests.ts";
import { count } from "../text.ts";
import { code, type Mark, paragraph, reasonList, strip, stripKey, type Tone, words } from "./parts.ts";
import { commit, describeFault, identitySection, lessonOf } from "./pr-tests.ts";
import { fromBlocks, statusCell, type Row as TableRow, table, worstFirst } from "./table.ts";
import { type Action, gateActions, gateTable, OPEN_ROWS, type View } from "./view.ts";

/** A larger campaign has only its table. */
const MAPPED_ROWS = 1000;

const MARKS: Record<Tone, Mark> = {
  bad: { tone: "bad", symbol: "✕", title: "missed, invalid or refused" },
  open: { tone: "open", symbol: "?", title: "has not run" },
  good: { tone: "good", symbol: "✓", title: "informative: a failure was caught" },
  plain: { tone: "plain", symbol: "·", title: "could not have shown a miss" },
};

interface Entry extends Pair {
  tone: Tone;
  word: string;
  result?: Row;
  refusal?: string;
}

function entriesOf(corpus: Corpus, campaign: Campaign): Entry[] {
  const results = new Map(campaign.rows.map(({ result }) => [result.row, result]));
  const refusals = new Map(campaign.refused.map(({ row, message }) => [row, message]));
  return corpus.rows.map((pair) => {
    const [result, refusal] = [results.get(pair.row), refusals.get(pair.row)];
    if (refusal !== undefined) return { ...pair, tone: "bad", word: "refused", refusal };
    return result ? { ...pair, ...lessonOf(result), result } : { ...pair, tone: "open", word: "not run" };
  });
}

function tableRow({ row, head, fault, tone, word, result, refusal }: Entry, at: number): TableRow {
  const { missed = [], failed = [], problems = [] } = result ?? {};
  const notes = [
    refusal !== undefined && paragraph(refusal),
    ...missed.map(({ unit, cause }) => paragraph("Missed ", code(unit), `: ${words(cause)}`)),
    failed.length > 0 && paragraph("Failing: ", code(failed.join(", "))),
    reasonList(problems),
  ].filter(Boolean);
  const why = result?.reasons.map(({ code }) => code).join(", ");
  return {
    id: `row-${row}`,
    cells: [
      row,
      commit(head),
      fault ? describeFault(fault) : "none: a real change",
      statusCell(tone, word),
      result && {
        content: `${extent(result)}${why && ` (${why})`}`,
        order: result.counts.selected / (result.counts.tested || 1),
      },
      result && { content: duration(result.time.fullMs), order: result.time.fullMs },
    ],
    details: notes.length > 0 && {
      summary: failed.length > 0 ? count(failed.length, "failing unit") : "Why",
      content: notes,
      isOpen: tone === "bad" && at < OPEN_ROWS,
    },
  };
}

export function qualificationView(documents: Documents): View {
  const qualification = documentIn(documents, QUALIFICATION_FILE, Qualification);
  const entries = entriesOf(
    documentIn(documents, "corpus.json", Corpus),
    documentIn(documents, "campaign.json", Campaign),
  );
  const { verdict, gates, real, injected, misses, missing, target, identity, measurement } = qualification;
  const marks = entries.map(({ row, tone, word }) => ({
    ...MARKS[tone],
    title: `Row ${row}: ${word}`,
    target: `row-${row}`,
  }));
  const missActions = misses.map(
    ({ row, unit, cause }): Action => ({
      tone: "bad",
      label: "missed",
      content: [code(unit), ` in row ${row}: ${words(cause)}`],
      target: `row-${row}`,
    }),
  );
  const rows = worstFirst(entries, ({ tone }) => (tone === "good" ? "plain" : tone)).map(tableRow);
  return {
    title: "Test selection campaign",
    subject: [`${count(real.frozen, "real row")} and ${injected.frozen} injected, ending at `, commit(target)],
    tone: verdict === "PASS" ? "good" : "bad",
    verdict: `Qualification: ${verdict}`,
    meaning:
      verdict === "PASS"
        ? "No failure was missed. A run with the same profile, toolchain and executables may narrow its tests."
        : "This campaign lets no run narrow its tests.",
    tallies: [
      { label: "missed failures", value: misses.length, tone: "bad", section: "rows" },
      { label: "invalid or refused rows", value: measurement.instrumentFailures.length, tone: "bad", section: "rows" },
      { label: "rows not run", value: missing.length, tone: "open", section: "rows" },
      { label: "informative rows", value: real.informative + injected.informative, tone: "plain", section: "rows" },
    ],
    actions: [...missActions, ...gateActions(gates)],
    sections: [
      { id: "gates", title: "Gates", content: gateTable(gates) },
      {
        id: "measures",
        title: "Measures",
        lead: "Only a row that failed and was narrowed could have shown a miss, so only those bound the miss rate.",
        content: [
          fromBlocks("Measures", measureTable(qualification)),
          fromBlocks("Tallies", tallyTable(qualification), { isMatrix: true }),
        ],
      },
      {
        id: "rows",
        title: "Rows",
        content: [
          marks.length <= MAPPED_ROWS && [
            stripKey(Object.values(MARKS)),
            paragraph(strip("Every row, in order", marks)),
          ],
          table("Rows", ["Row", "Commit", "Fault", "Result", "Selected", "Full suite"], rows, { facet: 3 }),
        ],
      },
      identitySection(identity, measurement.runtime.hardware),
    ],
  };
}

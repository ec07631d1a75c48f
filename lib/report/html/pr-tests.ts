/** The page of one test run, or of one row of a campaign: each unit, with why it was selected or may be skipped. */
import { type Documents, documentIn } from "../../evidence/bundle.ts";
import { EXECUTION_FILE, ROW_FILE } from "../../selection/driver/bundles.ts";
import {
  type Fault,
  type Identity,
  type Observed,
  Row,
  RowExecution,
  Run,
  RunExecution,
  type UnitResult,
} from "../../selection/driver/documents.ts";
import { jsonOf } from "../../selection/driver/runners/runner.ts";
import { Plan } from "../../selection/plan.ts";
import type { Trace } from "../../trace/trace.ts";
import { VERBS } from "../affected.ts";
import { duration, extent, foundNoTest, NO_TEST_HINT } from "../pr-tests.ts";
import { count } from "../text.ts";
import type { Content } from "./markup.ts";
import { code, facts, reasonList, type Tone, words } from "./parts.ts";
import { describePath, drawPath, PATH_KEY, type Path } from "./path.ts";
import { statusCell, type Row as TableRow, table, worstFirst } from "./table.ts";
import { type Action, assumes, assumptionSection, OPEN_ROWS, reasonTable, type Section, type View } from "./view.ts";

const SHORT_ID = 12;

const RESULTS: Record<UnitResult["result"], Tone> = {
  passed: "good",
  "no-tests": "plain",
  failed: "bad",
  truncated: "bad",
  "build-failed": "bad",
  invalid: "bad",
};

export const commit = (id: string): Content => code(id.slice(0, SHORT_ID));
export const describeFault = ({ kind, path, line }: Fault): Content => [`${words(kind)} at `, code(`${path}:${line}`)];

export function identitySection({ profile, toolchain, platform, driver }: Identity, hardware: string | null): Section {
  const content = facts([
    ["Runner", code([profile.runner, ...profile.arguments].join(" "))],
    ["Toolchain", toolchain.version],
    ["Platform", platform],
    ["Hardware", hardware ?? undefined],
    ["Driver", code(driver.digest)],
  ]);
  return { id: "identity", title: "How it ran", content };
}

/** The plan's trace of each unit, where the run followed it. A run of the full suite relied on none. */
function tracesOf(documents: Documents, { scope, selected }: Run | Row): Map<string, Trace> {
  const plan = scope === "narrowed" && jsonOf(Plan, new TextDecoder().decode(documents.get("plan.stdout")));
  if (!plan) return new Map();
  const isSelected = new Set(selected);
  const followed = [...plan.selected, ...plan.skipped.filter(({ unit }) => !isSelected.has(unit))];
  return new Map(followed.map(({ unit, trace }) => [unit, trace]));
}

function wayOf({ hops }: Trace): Path {
  const steps = hops.map((hop, at) => ({
    verb: at === 0 ? "unit" : (VERBS[hop.via] ?? "could see"),
    name: hop.function,
    target: hop.target,
  }));
  return { steps, gates: [] };
}

/** What a run and a row have in common. */
function unitsOf(documents: Documents, result: Run | Row, { listed, identity, hardware }: Observed) {
  const traces = tracesOf(documents, result);
  const ended = new Map(result.results.map((each) => [each.unit, each]));
  const missed = new Map("missed" in result ? result.missed.map(({ unit, cause }) => [unit, cause]) : []);
  const selected = new Set(result.selected);
  const names = new Set([...listed.filter(({ tested }) => tested).map(({ unit }) => unit), ...ended.keys()]);
  const units = worstFirst(
    Array.from(names, (unit) => {
      const [ending, cause] = [ended.get(unit), missed.get(unit)];
      const isSelected = result.scope === "full" || selected.has(unit);
      const absent: [Tone, string] = isSelected || "row" in result ? ["open", "no ending"] : ["plain", "not run"];
      const [tone, word] = ending ? [RESULTS[ending.result], words(ending.result)] : absent;
      return { unit, ending, isSelected, tone, word: cause ? `missed: ${words(cause)}` : word };
    }),
    ({ tone }) => tone,
  );
  const rows = units.map(({ unit, ending, isSelected, tone, word }, at): TableRow => {
    const trace = traces.get(unit);
    const way = trace?.hops.length ? wayOf(trace) : undefined;
    return {
      id: `unit-${at}`,
      cells: [
        code(unit),
        isSelected ? "selected" : "skipped",
        statusCell(tone, word),
        { content: ending && duration(ending.elapsedMs), order: ending?.elapsedMs ?? -1 },
      ],
      details: trace && {
        summary: way ? `Way to the change: ${describePath(way)}` : trace.assumptions ? "Proof and assumptions" : "Why",
        content: [reasonList(trace.reasons), way && drawPath(way), assumes(trace.assumptions)],
        isOpen: tone === "bad" && at < OPEN_ROWS,
      },
    };
  });
  // In a campaign, a failure that was selected is what one hopes to see.
  const failures = units.flatMap(({ unit, tone, word }, at): Action[] =>
    tone === "bad" && (!("row" in result) || missed.has(unit))
      ? [{ tone, label: word, content: code(unit), target: `unit-${at}` }]
      : [],
  );
  const problems = result.problems.map(
    ({ message }): Action => ({ tone: "bad", label: "invalid", content: message, target: "problems" }),
  );
  const sections: Section[] = [
    { id: "problems", title: "Why it is invalid", content: reasonTable("Problem", result.problems) },
    { id: "scope", title: "Why the full suite", content: reasonTable("Reason", result.reasons) },
    {
      id: "units",
      title: "Units",
      content: rows.length > 0 && [
        traces.size > 0 && PATH_KEY,
        table("Units", ["Unit", "Plan", "Result", "Time"], rows, { facet: 2 }),
      ],
    },
    assumptionSection(Array.from(traces.values(), ({ assumptions = [] }) => assumptions)),
    identitySection(identity, hardware),
  ];
  const passed = result.results.filter((each) => each.result === "passed").length;
  return {
    actions: [...problems, ...failures],
    sections,
    passed,
    skipped: result.counts.tested - result.counts.selected,
  };
}

export function runView(documents: Documents): View {
  const run = documentIn(documents, "run.json", Run);
  const { actions, sections, passed, skipped } = unitsOf(
    documents,
    run,
    documentIn(documents, EXECUTION_FILE, RunExecution),
  );
  const { status, scope, selected, failed, counts, event, elapsedMs } = run;
  const isEmpty = scope === "narrowed" && selected.length === 0;
  const commits = Object.entries(event).flatMap(([role, id]) => (id ? [[`${role} `, commit(id)]] : []));
  return {
    title: "Test run",
    subject:
      commits.length > 0 ? ["At ", commits.map((each, at) => [at > 0 && ", ", each])] : "No pull request was named.",
    tone: status === "passed" ? "good" : "bad",
    verdict:
      isEmpty && status === "passed" ? "No test is affected" : `Tests ${status === "invalid" ? "are invalid" : status}`,
    meaning: isEmpty
      ? `No test ran, since the change affects none of ${count(counts.tested, "unit")}.`
      : `Ran ${extent(run)} in ${duration(elapsedMs)}.`,
    ...(foundNoTest(run) && { tone: "open", verdict: "No test was found", meaning: NO_TEST_HINT }),
    tallies: [
      { label: "failed", value: failed.length, tone: "bad", section: "units" },
      { label: "passed", value: passed, tone: "good", section: "units" },
      { label: "skipped by the plan", value: skipped, tone: "plain", section: "units" },
    ],
    actions,
    sections,
  };
}

/** What one row shows about the selection. */
export function lessonOf({ status, scope, missed }: Row): { tone: Tone; word: string } {
  if (missed.length > 0) return { tone: "bad", word: "missed" };
  if (status === "invalid") return { tone: "bad", word: "invalid" };
  if (status === "failed" && scope === "narrowed") return { tone: "good", word: "caught" };
  return { tone: "plain", word: status === "failed" ? "failed in full" : "no failure" };
}

export function rowView(documents: Documents): View {
  const row = documentIn(documents, ROW_FILE, Row);
  const { actions, sections, passed, skipped } = unitsOf(
    documents,
    row,
    documentIn(documents, EXECUTION_FILE, RowExecution),
  );
  const { tone } = lessonOf(row);
  const { missed, failed, fault } = row;
  const faulty =
    missed.length > 0 ? `The selection missed ${count(missed.length, "failing unit")}` : "The row is invalid";
  const meanings: Partial<Record<Tone, string>> = {
    bad: "This fails the campaign.",
    plain: "The row could not have shown a miss, so it does not lower the bound.",
    good: "The row is informative: it could have shown a miss, and did not.",
  };
  return {
    title: `Campaign row ${row.row}`,
    subject: [
      commit(row.head),
      " after ",
      commit(row.base),
      fault ? [", with an injected fault: ", describeFault(fault)] : ", as it was committed",
    ],
    tone: tone === "bad" ? "bad" : "good",
    verdict: tone === "bad" ? faulty : failed.length > 0 ? "Every failing unit was selected" : "No unit failed",
    meaning: `The whole suite ran, and the plan selected ${extent(row)}. ${meanings[tone]}`,
    tallies: [
      { label: "missed", value: missed.length, tone: "bad", section: "units" },
      { label: "failed and selected", value: failed.length - missed.length, tone: "plain", section: "units" },
      { label: "passed", value: passed, tone: "good", section: "units" },
      { label: "the plan would skip", value: skipped, tone: "plain", section: "units" },
    ],
    actions,
    sections,
  };
}

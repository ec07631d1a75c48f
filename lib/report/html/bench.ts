/** A benchmark's page: the decision, the scorecard, the change since the baseline, the cohorts, and every cell. */
import type { Answer } from "../../bench/answer.ts";
import { caseName } from "../../bench/documents.ts";
import { cellKey, cellName, isRight } from "../../bench/lifecycle/cells.ts";
import { Observations, Report, type Sample } from "../../bench/lifecycle/documents.ts";
import { statusOf } from "../../bench/lifecycle/report.ts";
import { type Documents, documentIn } from "../../evidence/bundle.ts";
import { type Block, rateCell } from "../blocks.ts";
import { bindingTable, cohortTable, failures, heading, sidecarTable } from "../lifecycle.ts";
import { count } from "../text.ts";
import { baselineSection } from "./baseline.ts";
import { type Content, html } from "./markup.ts";
import { code, lineOf, note, paragraph, RATE_KEY, reasonList, type Tone, words } from "./parts.ts";
import { beforeSink, describePath, drawPath, PATH_KEY, type Path, pathOf } from "./path.ts";
import { fromBlocks, type Row, statusCell, table, worstFirst } from "./table.ts";
import { type Action, assumes, assumptionSection, OPEN_ROWS, type View } from "./view.ts";

function resultOf(sample: Sample): [Tone, string] {
  if (sample.failureKind) return ["bad", "instrument failure"];
  if (isRight(sample)) return ["good", "correct"];
  if (sample.verdict === "correct") return ["bad", `${sample.suppression} suppression`];
  return [sample.verdict === "undecided" ? "open" : "bad", words(sample.verdict)];
}

/** Another analyzer may give no more than names. */
function witnessOf({ trace, hops, gates }: Answer): Path {
  if (trace) return pathOf(trace);
  return {
    steps: hops.map((hop, at) => ({
      verb: at === 0 ? "from" : "to",
      name: hop.function,
      target: hop.target,
      place: [hop.object, hop.address].filter(Boolean).join(":"),
    })),
    gates: gates.map((name) => ({ name, note: "", after: beforeSink(hops) })),
  };
}

function detailsOf(sample: Sample, answer: Answer | undefined, isOpen: boolean): Row["details"] {
  const path = answer && witnessOf(answer);
  const labelled = sample.verdict === "correct" ? [] : (sample.expectedPaths ?? []);
  const parts = [
    sample.failure !== undefined && paragraph(sample.failure),
    path && drawPath(path),
    reasonList(answer?.reasons ?? []),
    assumes(answer?.trace?.assumptions),
    ...labelled.map((names) => paragraph("Labelled path: ", code(names.join(" → ")))),
  ].filter(Boolean);
  const drawn = path && describePath(path);
  const summary = drawn ? `Path: ${drawn}` : answer?.trace?.assumptions ? "Proof and assumptions" : "Why";
  return parts.length > 0 && { summary, content: parts, isOpen };
}

function cellTable(samples: readonly Sample[], answers: ReadonlyMap<string, Answer>, hasPeers: boolean): Content {
  const rows = samples.map((sample, at): Row => {
    const [tone, result] = resultOf(sample);
    return {
      id: `cell-${at}`,
      cells: [
        code(caseName(sample)),
        ...(hasPeers ? [code(sample.binding)] : []),
        code(sample.cohort),
        sample.expectedUnreachableReasons?.join(", ") || sample.expected,
        [words(sample.actual), sample.coverage !== "complete" && note(`coverage ${sample.coverage}`)],
        statusCell(tone, result),
      ],
      details: detailsOf(sample, answers.get(cellKey(sample)), tone !== "good" && at < OPEN_ROWS),
    };
  });
  const head = ["Sink", ...(hasPeers ? ["Binding"] : []), "Cohort", "Label", "Answer", "Verdict"];
  return table("Cells", head, rows, { facet: head.length - 1 });
}

function cohortMatrix(report: Report): Block[] {
  const recalls = report.cohorts.map(({ recall }) => rateCell(recall));
  return cohortTable(report).map((block) =>
    "line" in block
      ? block
      : { head: [...block.head, "Recall"], rows: block.rows.map((row, at) => [...row, recalls[at] ?? ""]) },
  );
}

function safeguardTable({ safeguards }: Report): Content {
  const rows = safeguards.flatMap(({ name, violations }) =>
    violations.length === 0
      ? [{ cells: [name, statusCell("good", "held"), ""] }]
      : violations.map((violation) => ({ cells: [name, statusCell("bad", "failed"), violation] })),
  );
  return table("Safeguards", ["Safeguard", "Result", "Violation"], rows, { facet: 1 });
}

/** The ratchet asks only for no step back, so a run that it lets through may still have misses. */
function verdictOf(report: Report, broken: number, misses: number): Pick<View, "tone" | "verdict" | "meaning"> {
  const { decision, reasons } = report;
  const verdict = { accepted: "Accepted", held: "Held", rejected: "Rejected" }[decision];
  const codes = [...new Set(reasons.map((reason) => reason.code))].join(", ");
  const meaning = decision === "rejected" ? `It fails on: ${codes}.` : `Because ${reasons[0]?.message}.`;
  if (broken > 0) return { tone: "bad", verdict: `${verdict}, with ${count(broken, "instrument failure")}`, meaning };
  if (decision === "rejected") return { tone: "bad", verdict, meaning };
  if (statusOf(report) !== 0) return { tone: "bad", verdict: "Held, but a candidate must be accepted", meaning };
  if (misses === 0) return { tone: "good", verdict, meaning };
  return { tone: "open", verdict: `${verdict}, with ${count(misses, "cell")} undecided or wrong`, meaning };
}

export function benchView(documents: Documents): View {
  const report = documentIn(documents, "report.json", Report);
  const { captures } = documentIn(documents, "pass-1.json", Observations);
  const answers = new Map(captures.flatMap((each) => ("answer" in each ? [[cellKey(each), each.answer]] : [])));
  const peers = new Set(report.bindings.filter(({ peer }) => peer).map(({ name }) => name));
  const isOwn = ({ binding }: Sample): boolean => !peers.has(binding);
  const own = report.samples.filter(isOwn);
  const samples = [own, report.samples.filter((each) => !isOwn(each))].flatMap((group) =>
    worstFirst(group, (sample) => resultOf(sample)[0]),
  );
  const having = (verdict: Sample["verdict"]): number => own.filter((sample) => sample.verdict === verdict).length;
  const [unsafe, undecided, right] = [having("unsafe-suppression"), having("undecided"), own.filter(isRight).length];
  const broken = report.samples.filter(({ failureKind }) => failureKind).length;

  const misses = samples.flatMap((sample, at): Action[] => {
    const [tone, label] = resultOf(sample);
    if ((tone !== "bad" && tone !== "open") || !(isOwn(sample) || sample.failureKind)) return [];
    const what = sample.failure ?? `labelled ${sample.truth}, answered ${words(sample.actual)}`;
    return [{ tone, label, content: html`${code(cellName(sample))} ${what}`, target: `cell-${at}` }];
  });
  const violations = (report.decision === "rejected" ? report.reasons : []).map(
    ({ code, message }): Action => ({
      tone: "bad",
      label: code,
      content: message,
      target: code === "regress" ? "baseline" : "safeguards",
    }),
  );
  const isGrave = ({ label }: Action): boolean => label === "unsafe suppression" || label === "instrument failure";
  return {
    title: "Reachability benchmark",
    subject: lineOf(heading(report)),
    ...verdictOf(report, broken, own.length - right),
    tallies: [
      { label: "unsafe suppressions", value: unsafe, tone: "bad", section: "cells" },
      { label: "otherwise wrong", value: own.length - unsafe - undecided - right, tone: "bad", section: "cells" },
      { label: "undecided", value: undecided, tone: "open", section: "cells" },
      { label: "correct", value: right, tone: "good", section: "cells" },
    ],
    actions: [...misses.filter(isGrave), ...violations, ...misses.filter((miss) => !isGrave(miss))],
    sections: [
      {
        id: "scorecard",
        title: "Scorecard",
        lead: RATE_KEY,
        content: fromBlocks("Scorecard", bindingTable(report.bindings), { isMatrix: true, isFixed: true }),
      },
      baselineSection(report),
      {
        id: "cohorts",
        title: "Cohorts",
        lead: "A cohort counts toward breadth when it has all four controls, is fully captured and gets a positive right.",
        content: fromBlocks("Cohorts", cohortMatrix(report), { isMatrix: true }),
      },
      { id: "safeguards", title: "Safeguards", content: safeguardTable(report) },
      { id: "failures", title: "Instrument failures", content: fromBlocks("Instrument failures", failures(report)) },
      { id: "cells", title: "Cells", content: [PATH_KEY, cellTable(samples, answers, report.bindings.length > 1)] },
      assumptionSection([...answers.values()].map(({ trace }) => trace?.assumptions ?? [])),
      { id: "sidecar", title: "VEX sidecar", content: fromBlocks("VEX sidecar", sidecarTable(report)) },
    ],
  };
}

/** A benchmark's page: the decision, the scorecard, the change since the baseline, the cohorts, and every cell. */
import type { Answer } from "../../bench/answer.ts";
import { caseName } from "../../bench/documents.ts";
import { cellKey, cellName, isRight } from "../../bench/lifecycle/cells.ts";
import { Observations, Report, type Sample } from "../../bench/lifecycle/documents.ts";
import { statusOf } from "../../bench/lifecycle/report.ts";
import { type Documents, documentIn } from "../../evidence/bundle.ts";
import { type Block, rateCell } from "../blocks.ts";
import { bindingTable, changes, cohortTable, failures, heading, progress, sidecarTable } from "../lifecycle.ts";
import { count } from "../text.ts";
import { type Content, html } from "./markup.ts";
import { aside, code, paragraph, phrase, reasonList, type Tone, words } from "./parts.ts";
import { describePath, drawPath, PATH_KEY, type Path, pathOf } from "./path.ts";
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
    gates: gates.map((name) => ({ name, note: "", after: -1 })),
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
  const summary = drawn ? `Witness: ${drawn}` : answer?.trace?.assumptions ? "Proof and assumptions" : "Why";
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
        [words(sample.actual), sample.coverage !== "complete" && [" ", aside(`coverage ${sample.coverage}`)]],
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

function verdictOf(report: Report, broken: number): Pick<View, "tone" | "verdict" | "meaning"> {
  const { decision, reasons } = report;
  const verdict = `${{ accepted: "Accepted", held: "Held", rejected: "Rejected" }[decision]}`;
  const codes = [...new Set(reasons.map((reason) => reason.code))].join(", ");
  const meaning = decision === "rejected" ? `It breaks: ${codes}.` : `Because ${reasons[0]?.message}.`;
  if (broken > 0) return { tone: "bad", verdict: `${verdict}, with ${count(broken, "instrument failure")}`, meaning };
  if (decision === "held" && statusOf(report) !== 0)
    return { tone: "bad", verdict: "Held, but a candidate must be accepted", meaning };
  return { tone: decision === "rejected" ? "bad" : "good", verdict, meaning };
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
  const toned = (tone: Tone): number => own.filter((sample) => resultOf(sample)[0] === tone).length;
  const unsafe = own.filter(({ verdict }) => verdict === "unsafe-suppression").length;
  const broken = report.samples.filter(({ failureKind }) => failureKind).length;
  const title = heading(report);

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
  const isUnsafe = ({ label }: Action): boolean => label === words("unsafe-suppression");
  return {
    title: "Reachability benchmark",
    subject: "line" in title && title.line.map(phrase),
    ...verdictOf(report, broken),
    tallies: [
      { label: "unsafe suppressions", value: unsafe, tone: "bad", section: "cells" },
      { label: "otherwise wrong or broken", value: toned("bad") - unsafe, tone: "bad", section: "cells" },
      { label: "undecided", value: toned("open"), tone: "open", section: "cells" },
      { label: "correct", value: toned("good"), tone: "good", section: "cells" },
    ],
    actions: [...misses.filter(isUnsafe), ...violations, ...misses.filter((miss) => !isUnsafe(miss))],
    sections: [
      {
        id: "scorecard",
        title: "Scorecard",
        lead: "On a scale from 0 to 100%, the dot is the rate and the band its 95% interval.",
        content: fromBlocks("Scorecard", bindingTable(report.bindings), { isMatrix: true, isFixed: true }),
      },
      {
        id: "baseline",
        title: report.baseline ? "Against the baseline" : "Progress",
        lead: `The vector is compared from left to right. ${describeMovement(report)}`,
        content: [
          fromBlocks("C2 vector", progress(report), { isMatrix: true }),
          report.baseline && fromBlocks("Since the baseline", changes(report.baseline)),
        ],
      },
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

function describeMovement({ baseline }: Report): string {
  if (!baseline) return "There is no baseline to compare it with.";
  return `Of ${count(baseline.shared, "shared cell")}, ${baseline.moved.length || "none"} changed.`;
}

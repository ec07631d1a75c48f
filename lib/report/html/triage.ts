/** A triage's page: what to fix first, with its path; what is open, with what would decide it; what is proven. */
import { type Documents, documentIn } from "../../evidence/bundle.ts";
import { REQUEST_FILE } from "../../reach/triage/bundle.ts";
import { type Finding, Publication, type Status, TriageReport } from "../../reach/triage/documents.ts";
import { IMPORT_STEPS, STEPS } from "../reach.ts";
import { count } from "../text.ts";
import { packageOf } from "../triage.ts";
import { type Content, html } from "./markup.ts";
import { aside, code, note, paragraph, reasonList, words } from "./parts.ts";
import { describePath, drawPath, PATH_KEY, pathOf } from "./path.ts";
import { fromBlocks, type Row, statusCell, table } from "./table.ts";
import { type Action, assumes, assumptionSection, OPEN_ROWS, reasonTable, type View } from "./view.ts";

const STATUSES = {
  affected: { tone: "bad", word: "reachable" },
  under_investigation: { tone: "open", word: "undecided" },
  not_affected: { tone: "good", word: "proven" },
} as const satisfies Record<Status, object>;

type Result = TriageReport["results"][number];
type Judged = Finding & { results: Result[] };

const assumptionsOf = ({ results, assumptions = [] }: Judged) => [
  ...results.flatMap(({ trace }) => trace.assumptions ?? []),
  ...assumptions,
];

function findingTable(findings: readonly Judged[], vocabulary: typeof STEPS): Content {
  /** Many findings may share a witness. It is drawn for the first, and the others link to that row. */
  const drawn = new Map<string, { id: string; row: string }>();
  const rows = findings.map((finding, at): Row => {
    const { vulnerability, status, outcome, reasons, results, next = [] } = finding;
    const row = `finding-${at}`;
    const witnesses = results.filter(({ trace }) => trace.hops.length > 0);
    const pictures = witnesses.map(({ digest, sink, trace }) => {
      const first = drawn.getOrInsert(digest, { id: vulnerability.id, row });
      return first.row === row
        ? [paragraph("To ", code(sink)), drawPath(pathOf(trace, vocabulary))]
        : paragraph("To ", code(sink), ": as drawn for ", html`<a href="#${first.row}">${first.id}</a>`);
    });
    const near = results.flatMap(({ suggestions = [] }) => suggestions);
    const [best] = witnesses;
    const codes = [...new Set(reasons.map((reason) => reason.code))];
    const why = status === "not_affected" ? "Proof and assumptions" : "Why, and what would decide it";
    const { score, aliases, summary } = vulnerability;
    return {
      id: row,
      cells: [
        [code(vulnerability.id), aliases.length > 0 && [" ", aside(aliases.join(", "))], summary && note(summary)],
        code(packageOf(finding)),
        { content: score?.toFixed(1), order: score ?? -1 },
        statusCell(STATUSES[status].tone, STATUSES[status].word),
        [words(outcome), note(codes.join(", ") || (status === "affected" && "exact path"))],
      ],
      details: {
        summary: best && status === "affected" ? `Witness: ${describePath(pathOf(best.trace))}` : why,
        isOpen: status !== "not_affected" && at < OPEN_ROWS,
        content: [
          reasonList(reasons),
          near.length > 0 && paragraph("Did you mean ", code(near.join(", ")), "?"),
          next.length > 0 && paragraph(html`<b>To decide:</b> ${next.join("; ")}.`),
          pictures,
          status === "not_affected" && assumes(assumptionsOf(finding)),
        ],
      },
    };
  });
  return table("Findings", ["Vulnerability", "Package", "CVSS", "Status", "Outcome"], rows, { facet: 3 });
}

function verdictOf({ summary, unlisted, findings }: TriageReport): Pick<View, "tone" | "verdict" | "meaning"> {
  const { affected, under_investigation: open } = summary;
  const unknown =
    unlisted.length > 0 ? " Some packages could not be listed, and may have findings that are not here." : "";
  const meaning = `Only a proven finding may be closed. An undecided one may still run.${unknown}`;
  if (affected > 0)
    return { tone: "bad", verdict: `${count(affected, "finding is", "findings are")} reachable`, meaning };
  if (open > 0) return { tone: "open", verdict: `${count(open, "finding is", "findings are")} undecided`, meaning };
  if (unlisted.length > 0) return { tone: "open", verdict: "Undecided: not every package was listed", meaning };
  return findings.length > 0
    ? {
        tone: "good",
        verdict: "Every finding is proven unable to run",
        meaning: "The proofs are about this target alone, and rest on the assumptions below.",
      }
    : {
        tone: "good",
        verdict: "No finding",
        meaning: "Nothing in the advisories and findings that were given applies to a listed package.",
      };
}

export function triageView(documents: Documents): View {
  const report = documentIn(documents, "report.json", TriageReport);
  const { request } = documentIn(documents, REQUEST_FILE, Publication);
  const { target, packages, summary, unlisted, warnings, blindSpots, entries } = report;
  const byDigest = new Map(report.results.map((result) => [result.digest, result]));
  const findings = report.findings.map((each) => ({
    ...each,
    results: each.traces.flatMap((digest) => byDigest.get(digest) ?? []),
  }));
  const actions = findings.flatMap((finding, at): Action[] => {
    const { tone, word } = STATUSES[finding.status];
    const { id, score, summary } = finding.vulnerability;
    const about = [score !== undefined && `, CVSS ${score.toFixed(1)}`, summary && `: ${summary}`];
    return tone === "good"
      ? []
      : [{ tone, label: word, content: [code(id), " in ", code(packageOf(finding)), about], target: `finding-${at}` }];
  });
  const entryRows = entries.map((entry) => [
    { quoted: entry.function },
    { quoted: entry.kind },
    { quoted: "file" in entry ? entry.file : entry.object },
  ]);
  return {
    title: "Vulnerability triage",
    subject: [
      `The ${target.kind} `,
      code(target.name),
      `, with ${count(packages, "package")} and ${count(findings.length, "finding")}`,
    ],
    ...verdictOf(report),
    tallies: [
      { label: "reachable", value: summary.affected, tone: "bad", section: "findings" },
      { label: "undecided", value: summary.under_investigation, tone: "open", section: "findings" },
      { label: "not listed", value: unlisted.length, tone: "open", section: "unlisted" },
      { label: "proven unable to run", value: summary.not_affected, tone: "good", section: "findings" },
    ],
    actions: [
      ...actions,
      ...unlisted.map(
        ({ message }): Action => ({ tone: "open", label: "not listed", content: message, target: "unlisted" }),
      ),
      ...warnings.map(
        ({ message }): Action => ({ tone: "open", label: "warning", content: message, target: "warnings" }),
      ),
    ],
    sections: [
      {
        id: "findings",
        title: "Findings",
        content: findings.length > 0 && [
          PATH_KEY,
          findingTable(findings, request.mode === "imports" ? IMPORT_STEPS : STEPS),
        ],
      },
      { id: "unlisted", title: "Packages not listed", content: reasonTable("Reason", unlisted) },
      assumptionSection(findings.filter(({ status }) => status === "not_affected").map(assumptionsOf)),
      {
        id: "blind-spots",
        title: "Blind spots",
        lead: "What these could reach is never called unreached.",
        content: reasonTable("Blind spot", blindSpots),
      },
      { id: "warnings", title: "Warnings", content: reasonTable("Warning", warnings) },
      {
        id: "entries",
        title: "Entry points",
        content: fromBlocks("Entry points", [{ head: ["Function", "Kind", "In"], rows: entryRows }]),
      },
    ],
  };
}

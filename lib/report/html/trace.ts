/** A detection's page: each operation with the way from its input to it, then what was not checked. */
import { type Operation, TraceReport, type Verdict } from "../../detect/documents.ts";
import { coverageOf, describeChange, failuresOf, isClaim } from "../../detect/summary.ts";
import { type Documents, documentIn } from "../../evidence/bundle.ts";
import { blocks, Gate } from "../../measure/gates.ts";
import { Measurement } from "../../measure/measurement.ts";
import { count } from "../text.ts";
import { account, outsiders, placeOf } from "../trace.ts";
import { aside, code, paragraph, rateBar, reasonList } from "./parts.ts";
import { describePath, drawPath, PATH_KEY, type Path, pathOf } from "./path.ts";
import { type Row, statusCell, table } from "./table.ts";
import { type Action, assumes, assumptionSection, gateActions, gateTable, OPEN_ROWS, type View } from "./view.ts";

/** Worst first. */
const VERDICTS = {
  blocking: { tone: "bad", word: "blocking" },
  advisory: { tone: "bad", word: "unguarded" },
  undecided: { tone: "open", word: "undecided" },
  clear: { tone: "good", word: "discharged" },
} as const satisfies Record<Verdict, object>;

/** What happens to the value at each hop. */
const FLOW = {
  input: "read in",
  call: "passed on in",
  callback: "called back in",
  check: "checked in",
  operation: "used in",
  promise: "awaited in",
  return: "returned in",
  route: "routed to",
  store: "stored in",
  text: "joined in",
};

const RATES = { operationsDecided: "Operations decided", callsResolved: "Calls resolved", filesRead: "Files read" };

function flowOf({ trace, source }: Operation): Path {
  const { steps, gates } = pathOf({ ...trace, entry: null }, FLOW);
  const lines = new Map(source.map((line) => [placeOf(line), line.text]));
  return { steps: steps.map((step) => ({ ...step, text: lines.get(step.place ?? "") })), gates, gateWord: "guard" };
}

function operationRow(operation: Operation, at: number): Row {
  const { family, verdict, reasons, change, trace } = operation;
  const origins = [...new Set(trace.witnesses.map(({ provenance }) => provenance))].filter(
    (origin) => origin !== "unknown",
  );
  const path = flowOf(operation);
  const drawn = describePath(path);
  return {
    id: `operation-${at}`,
    cells: [
      [code(placeOf(operation)), " ", aside(`in ${operation.function}`)],
      family,
      [
        code(trace.operation.resource),
        origins.length > 0 && verdict !== "clear" && [" ", aside(`reached by ${origins.join(" and ")}`)],
      ],
      statusCell(VERDICTS[verdict].tone, VERDICTS[verdict].word),
    ],
    details: {
      summary: verdict === "clear" ? "Proof and assumptions" : drawn ? `Path: ${drawn}` : "Why",
      isOpen: verdict !== "clear" && at < OPEN_ROWS,
      content: [
        reasonList(reasons),
        drawPath(path),
        change && paragraph("Tied to the change at ", code(placeOf(change)), "."),
        outsiders(operation).map((line) => paragraph(line)),
        assumes(trace.assumptions),
      ],
    },
  };
}

function verdictOf(report: TraceReport, gates: readonly Gate[]): Pick<View, "tone" | "verdict"> {
  const { operations, coverage } = report;
  const [claims, broken] = [operations.filter(isClaim).length, failuresOf(report).length];
  const open = operations.filter(({ verdict }) => verdict === "undecided").length;
  if (claims > 0) return { tone: "bad", verdict: count(claims, "unguarded operation") };
  if (broken > 0) return { tone: "bad", verdict: count(broken, "instrument failure") };
  if (gates.some(blocks)) return { tone: "bad", verdict: "The reply missed its budget" };
  if (open > 0) return { tone: "open", verdict: `${count(open, "operation is", "operations are")} undecided` };
  if (coverageOf(report) !== "complete")
    return { tone: "open", verdict: `Undecided: ${count(coverage.unread.length, "file")} not checked` };
  return {
    tone: "good",
    verdict: report.revisions.base ? "The change adds no unguarded operation" : "No unguarded operation",
  };
}

export function traceView(documents: Documents): View {
  const report = documentIn(documents, "report.json", TraceReport);
  const { rates } = documentIn(documents, "measurement.json", Measurement);
  const gates = documents.has("gate.json") ? [documentIn(documents, "gate.json", Gate)] : [];
  const { revisions, coverage, scope, packs } = report;
  const byVerdict = Map.groupBy(report.operations, ({ verdict }) => verdict);
  const operations = (Object.keys(VERDICTS) as Verdict[]).flatMap((verdict) => byVerdict.get(verdict) ?? []);
  const failures = failuresOf(report);
  const actions = operations.flatMap((operation, at): Action[] => {
    const { tone, word } = VERDICTS[operation.verdict];
    const content = [code(placeOf(operation)), ` ${operation.family} in ${operation.function}`];
    return tone === "good" ? [] : [{ tone, label: word, content, target: `operation-${at}` }];
  });
  const unread = coverage.unread.map(({ file, reason }) => ({ cells: [code(file), reason.code, reason.message] }));
  const measures = Object.entries(RATES).flatMap(([name, title]) =>
    rates[name] ? [{ cells: [title, rateBar(rates[name])] }] : [],
  );
  const packRows = packs.map(({ family, cwe, title, origin, reviewed }) => ({
    cells: [family, cwe, title, origin, statusCell(reviewed ? "good" : "plain", reviewed ? "reviewed" : "unreviewed")],
  }));
  const isOpen = coverage.unread.length > 0 && coverageOf({ ...report, operations: [] }) !== "complete";
  return {
    title: "Unguarded operations",
    subject: [
      revisions.base ? "The change " : "The commit ",
      code(describeChange(revisions)),
      `, with ${count(scope.files.length, "file")} in scope`,
    ],
    ...verdictOf(report, gates),
    meaning: `This speaks of ${coverage.families.join(", ")} in ${coverage.languages.join(", ")}, and of nothing else.`,
    tallies: [
      { label: "unguarded", value: operations.filter(isClaim).length, tone: "bad", section: "operations" },
      { label: "undecided", value: byVerdict.get("undecided")?.length ?? 0, tone: "open", section: "operations" },
      { label: "files not checked", value: unread.length, tone: "open", section: "unread" },
      { label: "discharged", value: byVerdict.get("clear")?.length ?? 0, tone: "good", section: "operations" },
    ],
    actions: [
      ...actions,
      ...failures.map(
        ({ subject, message }): Action => ({
          tone: "bad",
          label: "instrument failure",
          content: `${subject}: ${message}`,
          target: "operations",
        }),
      ),
      ...gateActions(gates),
      ...(isOpen
        ? [
            {
              tone: "open",
              label: "not checked",
              content: `Nothing was judged in ${count(unread.length, "file")}`,
              target: "unread",
            } as const,
          ]
        : []),
    ],
    sections: [
      {
        id: "operations",
        title: "Operations",
        content: operations.length > 0 && [
          PATH_KEY,
          table("Operations", ["Place", "Family", "Operation", "Verdict"], operations.map(operationRow), { facet: 3 }),
        ],
      },
      {
        id: "unread",
        title: "Not checked",
        content: table("Not checked", ["File", "Reason", "Detail"], unread, { facet: 1 }),
      },
      assumptionSection(operations.map(({ trace }) => trace.assumptions ?? [])),
      { id: "gates", title: "Budget", content: gateTable(gates) },
      {
        id: "coverage",
        title: "Coverage",
        content: [
          account(report).map((line) => line && paragraph(line)),
          table("Coverage", ["Measure", "Rate (k/n; 95% interval)"], measures),
          table("Fact packs", ["Fact pack", "CWE", "Title", "Origin", "Review"], packRows),
        ],
      },
    ],
  };
}

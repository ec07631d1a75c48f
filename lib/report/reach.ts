/** `assay reach` as text: for each sink its shortest witness, or why there is none and on what assumptions. */
import { type Paint, unpainted } from "../paint.ts";
import type { AnyReport as Report, SinkResult, SourceReport } from "../reach/documents.ts";
import type { Hop, Trace } from "../trace/trace.ts";
import type { Assumption, Reason } from "../trace/vocabulary.ts";
import { count, type Line, renderLines } from "./text.ts";

type Listed = NonNullable<Report["functions"]>[number];

const SHOWN_ENTRIES = 3;
const SHOWN_SOURCE_ENTRIES = 20;
/** A longer name does not push the other rows' locations out of line. */
const NAME_COLUMN = 48;
const OUTCOME_COLUMN = 25;

/** How a hop follows from the one before it, by the step's name. */
export const STEPS: Record<string, string> = {
  startup: "starts",
  call: "calls",
  inlined: "inlines",
  jump: "jumps to",
  "fall-through": "runs into",
  "address-taken": "takes address of",
  "data-reference": "uses",
  pointer: "points to",
  "jump-table": "dispatches to",
  "landing-pad": "unwinds to",
  unwinder: "unwinds with",
  dlopen: "loads",
  lookup: "looks up",
  import: "imports",
  "implicit-call": "implicitly calls",
  callback: "passes on",
  dispatch: "may dispatch to",
  reflection: "may reflect on",
  reference: "holds",
  load: "may load",
  "blind-spot": "might reach",
};

/** In `imports` mode every function of a loaded module counts, whether or not it is called. */
export const IMPORT_STEPS: Record<string, string> = { ...STEPS, "implicit-call": "defines" };

/** Why a path's first hop runs, by the entry's kind. */
const ENTRIES: Record<string, string> = {
  program: "entry point",
  declared: "entry point",
  script: "entry point",
  data: "unbounded data",
  lookup: "loader looks up",
  resolver: "loader runs",
  boundary: "system may call",
  "c-callback": "C may call",
  "blind-spot": "might reach",
};

export function renderReach(report: Report, paint: Paint = unpainted): string {
  const { results, functions } = report;
  const proofs = results.flatMap((result) => (result.trace.assumptions ? [result.trace.assumptions] : []));
  const proves = proofs.length > 0 || functions?.some(({ outcome }) => outcome === "present_unreached");
  const blocks: Line[][] = [
    functions ? functionTable(functions, report) : [],
    "languages" in report ? sourceHeader(report) : header(report),
    ...results.map((result) => describeResult(result, report)),
    functions?.length ? [tally(functions)] : [],
    proves ? ["Every proof above assumes:", ...report.assumptions.map(item)] : [],
    blindSpots(report),
  ];
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => renderLines(lines, paint))
    .join("\n");
}

function header({ objects, entries }: Report): string[] {
  if (entries.length === 0) return [];
  const names = [...new Set(entries.slice(0, SHOWN_ENTRIES).map((entry) => entry.function))];
  const more = entries.length > SHOWN_ENTRIES ? ` and ${count(entries.length - SHOWN_ENTRIES, "more", "more")}` : "";
  return [
    `${objects[0]?.name} with ${count(objects.length - 1, "library", "libraries")}, entered at ${names.join(", ")}${more}`,
  ];
}

function sourceHeader({ objects, entries, languages, mode }: SourceReport): string[] {
  const loaded = languages.map(({ language, modules }) => count(modules, `${language} module`)).join(" and ");
  const hidden = entries.length - SHOWN_SOURCE_ENTRIES;
  return [
    `${objects[0]?.name} with ${loaded}, in ${mode} mode, entered at:`,
    ...entries.slice(0, SHOWN_SOURCE_ENTRIES).map((entry) => `  ${"file" in entry ? entry.file : ""} (${entry.kind})`),
    ...(hidden > 0 ? [`  and ${count(hidden, "more", "more")}, which --format json lists`] : []),
  ];
}

function describeResult({ sink, outcome, coverage, reasons, suggestions, trace }: SinkResult, report: Report): Line[] {
  const common: Assumption[] = report.assumptions;
  const steps = "mode" in report && report.mode === "imports" ? IMPORT_STEPS : STEPS;
  const own = (trace.assumptions ?? []).filter(({ code }) => !common.some((assumption) => assumption.code === code));
  return [
    [`${sink}: `, outcome, ` (coverage ${coverage})`],
    ...describeHops(trace, steps),
    ...reasons.map(item),
    ...own.map(({ code, message }) => item({ code: `assumes ${code}`, message })),
    ...(suggestions ? [`  Did you mean ${suggestions.join(", ")}?`] : []),
  ];
}

/** How each hop follows from the one before it, and why the first one runs. */
export function verbsOf({ entry, hops }: Pick<Trace, "entry" | "hops">, steps = STEPS): string[] {
  return hops.map((hop, index) =>
    index === 0 && entry ? (ENTRIES[entry.kind] ?? entry.kind) : (steps[hop.via] ?? hop.via),
  );
}

/** A path, with a line for each hop. */
export function describeHops(trace: SinkResult["trace"], steps = STEPS): string[] {
  const width = Math.min(NAME_COLUMN, Math.max(0, ...trace.hops.map((hop) => hop.function.length)));
  const verbs = verbsOf(trace, steps);
  const verbWidth = Math.max(0, ...verbs.map((verb) => verb.length));
  return trace.hops.map(
    (hop, index) => `  ${verbs[index]?.padStart(verbWidth)} ${hop.function.padEnd(width)}  ${place(hop)}${mark(hop)}`,
  );
}

export function place(hop: Hop): string {
  const inObject = "object" in hop ? (hop.address === "0x0" ? hop.object : `${hop.object}:${hop.address}`) : "";
  const inFile = "file" in hop ? `${hop.file}:${hop.line}${hop.site ? `, from ${hop.site}` : ""}` : "";
  return [inObject, inFile].filter(Boolean).join("  ");
}

function mark({ target }: Hop): string {
  return target === "complete" ? "" : target === "incomplete" ? "  (indirect)" : "  (blind spot)";
}

function item({ code, message }: Reason): string {
  return `  ${code}: ${message}`;
}

function functionTable(functions: Listed[], { objects }: Report): Line[] {
  const names = new Map(objects.map(({ name, path }) => [path, name]));
  return functions.map((each) => {
    const row = (rest: string): Line => ["", each.outcome, " ".repeat(OUTCOME_COLUMN - each.outcome.length) + rest];
    if ("parameters" in each) return row(`${each.object}  ${each.name}(${each.parameters.join(", ")})`);
    const where =
      "file" in each
        ? `${each.file}:${each.line}`
        : `${names.get(each.object)}${each.slice ? `@${each.slice}` : ""}:${each.start}`;
    return row(`${where}  ${each.name}`);
  });
}

function tally(functions: Listed[]): string {
  const parts = [...Map.groupBy(functions, ({ outcome }) => outcome)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(
      ([outcome, { length }]) =>
        `${length.toLocaleString("en-US")} ${outcome} (${((100 * length) / functions.length).toFixed(1)}%)`,
    );
  return `${count(functions.length, "function")}: ${parts.join(", ")}`;
}

/** Those that no result has named, in brief: nearly every program has some, and they bore on no sink. */
function blindSpots({ blindSpots: all, results }: Report): string[] {
  const named = new Set(results.flatMap(({ reasons }) => reasons.map((reason) => reason.message)));
  const kinds = Map.groupBy(
    all.filter(({ message }) => !named.has(message)),
    ({ code }) => code,
  );
  if (kinds.size === 0) return [];
  return [
    "Blind spots (what they could reach is never called unreached; --format json lists each):",
    ...Array.from(
      kinds.values(),
      ([first, ...rest]) => `${item(first as Reason)}${rest.length > 0 ? ` (and ${rest.length} more)` : ""}`,
    ),
  ];
}

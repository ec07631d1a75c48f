/** A test plan: each selected unit with the way from it to a change, and then the units that may be skipped. */

import { formatDocument } from "../evidence/document.ts";
import { type Paint, unpainted } from "../paint.ts";
import { Plan } from "../selection/plan.ts";
import type { Hop } from "../trace/trace.ts";
import { count, type Line, renderLines } from "./text.ts";

export const VERBS: Record<string, string | undefined> = {
  source: "holds",
  import: "imports",
  lookup: "looks for",
  embed: "embeds",
  include: "includes",
  read: "reads",
  start: "starts",
  settings: "is set up by",
  convention: "is given",
  "built-from": "is built from",
};

function way(hops: readonly Hop[]): string[] {
  return hops.slice(1).map(({ via, function: name }, at) => {
    const from = hops[at];
    const site = from && "file" in from && from.line > 1 ? `  (${from.file}:${from.line})` : "";
    return `    ${VERBS[via] ?? "could see"} ${name}${site}`;
  });
}

export function renderPlan(plan: Plan, format: "text" | "json", paint: Paint = unpainted): string {
  if (format === "json") return formatDocument(Plan, plan);
  const { scope, reasons, base, changed, selected, skipped, compile } = plan;
  const total = count(selected.length + skipped.length, "unit");
  const advice = scope === "full" ? `run the full suite of ${total}` : `run ${selected.length} of ${total}`;
  const lines: Line[] = [
    `${count(changed.length, "path")} changed since ${base.slice(0, 12)}: ${advice}`,
    ...reasons.map(({ code, message }) => `  ${code}: ${message}`),
    ...(scope === "full" ? [] : selected).flatMap(({ unit, trace }) => [
      "",
      `  run ${unit}${trace.hops.length === 1 ? ", which changed" : ""}`,
      ...way(trace.hops),
      ...trace.reasons
        .filter(({ code }) => code !== "convention")
        .map(({ code, message }) => `    ${code}: ${message}`),
    ]),
    ...(scope === "narrowed" && compile.length > 0 ? ["", `  build ${compile.join(" ")}`] : []),
    ...(skipped.length > 0
      ? ["", ...skipped.map(({ unit }): Line => ["  ", "skip", ` ${unit}`]), "", "Skipping assumes:"]
      : []),
    ...new Set(skipped.flatMap(({ trace }) => trace.assumptions ?? []).map(({ message }) => `  ${message}`)),
  ];
  return renderLines(lines, paint);
}

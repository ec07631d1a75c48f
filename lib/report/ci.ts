/** What `assay ci` prints, and a scorecard fitted to GitHub's limits. */

import { Aggregate, PATHS_SCHEMA, Paths, Routing } from "../authority/ci-documents.ts";
import { formatDocument } from "../evidence/document.ts";
import { type Paint, unpainted } from "../paint.ts";
import { quote, renderBlocks, table } from "./blocks.ts";
import { printable } from "./text.ts";

export const MAX_COMMENT_BYTES = 65_000;
export const MAX_SUMMARY_BYTES = 1_000_000;

const LEFT_OUT = "_A table is too long to show here. The run's artifact has it, in `report.json`._";

export function renderRouting(routing: Routing, format: string): string {
  if (format === "json") return formatDocument(Routing, routing);
  const { trusted, route, commit, reasons } = routing;
  if (trusted) return `Trusted: the ${route} route at ${commit}\n`;
  return `Not trusted:\n${reasons.map((reason) => `  ${printable(reason)}\n`).join("")}`;
}

export function renderAggregate(aggregate: Aggregate, format: string, paint: Paint = unpainted): string {
  if (format === "json") return formatDocument(Aggregate, aggregate);
  const rows = aggregate.jobs.map(({ job, verdict, detail }) => [quote(job), verdict, quote(detail)]);
  return renderBlocks(table(["Job", "Verdict", "Detail"], rows), "text", paint);
}

export function renderPaths(paths: string[], format: string): string {
  if (format === "json") return formatDocument(Paths, { schema: PATHS_SCHEMA, paths });
  return paths.map((path) => `${printable(path)}\n`).join("");
}

/** Leaves out whole blocks, the longest first, because cutting off the end would lose the decision. */
export function fitMarkdown(markdown: string, maxBytes: number): string {
  const blocks = markdown.trimEnd().split("\n\n");
  const savings = blocks.map((block, at) => ({ at, bytes: Buffer.byteLength(block) - LEFT_OUT.length }));
  let excess = Buffer.byteLength(blocks.join("\n\n")) + 1 - maxBytes;
  for (const { at, bytes } of savings.sort((a, b) => b.bytes - a.bytes)) {
    if (excess <= 0) break;
    blocks[at] = LEFT_OUT;
    excess -= bytes;
  }
  return `${excess <= 0 ? blocks.join("\n\n") : LEFT_OUT}\n`;
}

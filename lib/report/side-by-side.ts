/** `assay bench compare`: unsafe suppressions first, then one table for each population. */
import { caseName } from "../bench/documents.ts";
import { SideBySide } from "../bench/side-by-side.ts";
import { formatDocument } from "../evidence/document.ts";
import type { BenchFormat } from "./bench.ts";
import { type Block, quote, renderBlocks, table } from "./blocks.ts";
import { bindingTable } from "./lifecycle.ts";
import { count } from "./text.ts";

export function renderSideBySide(comparison: SideBySide, format: BenchFormat): string {
  if (format === "json") return formatDocument(SideBySide, comparison);
  const { tables } = comparison;
  const columns = tables.flat();
  const unsafe = columns.flatMap(({ name, unsafe }) => unsafe.map((id) => [quote(name), quote(caseName(id))]));
  const apart = tables.length > 1 ? ". It cannot be compared with the other tables" : "";
  const blocks: Block[] = [
    { line: [`Side by side: ${count(unsafe.length, "unsafe suppression")}`] },
    ...table(["Suppressed by", "Sink that can run"], unsafe),
    ...tables.flatMap((members) => [
      { line: [`Measured on ${count(members[0]?.measurement.population.size ?? 0, "case")}${apart}:`] },
      ...bindingTable(members),
    ]),
    ...table(
      ["Column", "From"],
      columns.map(({ name, source }) => [quote(name), quote(source)]),
    ),
  ];
  return renderBlocks(blocks, format);
}

/** An audited plan. The text is one unit to a line, for another program to read. */
import { formatDocument } from "../evidence/document.ts";
import { Selection } from "../selection/audit.ts";

export function renderSelection(selection: Selection, format: "text" | "json"): string {
  if (format === "json") return formatDocument(Selection, selection);
  return [...selection.selected.map(({ unit }) => unit), ...selection.compile].map((unit) => `${unit}\n`).join("");
}

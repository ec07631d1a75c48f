/** Renders a scorecard for a terminal, as Markdown or as JSON. Words from a file can never become markup or control codes. */
import { Scorecard } from "../bench/documents.ts";
import { formatDocument } from "../evidence/document.ts";
import { type Block, layOut, type Phrase } from "./bench-layout.ts";
import { printable } from "./text.ts";

export type BenchFormat = "text" | "markdown" | "json";

function plain(phrase: Phrase): string {
  return typeof phrase === "string" ? phrase : printable(phrase.quoted);
}

function textBlock(block: Block): string {
  if ("line" in block) return block.line.map(plain).join("");
  const rows = [block.head, ...block.rows].map((row) => row.map(plain));
  const widths = block.head.map((_, at) =>
    rows.reduce((most, row) => Math.max(most, Bun.stringWidth(row[at] ?? "")), 0),
  );
  const pad = (cell: string, at: number): string => cell + " ".repeat((widths[at] ?? 0) - Bun.stringWidth(cell));
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

/** Set as code, where no link or mention is made. What could end a code span or a table cell is written as entities. */
function marked(phrase: Phrase): string {
  if (typeof phrase === "string") return phrase;
  const text = printable(phrase.quoted);
  if (text.trim() === "") return "";
  if (!/[`|\\<[]/.test(text)) return `\`${text}\``;
  return `<code>${text.replace(/[!-,/:-@[-`{-~]/g, (character) => `&#${character.charCodeAt(0)};`)}</code>`;
}

function markdownBlock(block: Block): string {
  if ("line" in block) return block.line.map(marked).join("");
  const rows = [block.head, block.head.map(() => "---"), ...block.rows];
  return rows.map((row) => `| ${row.map(marked).join(" | ")} |`).join("\n");
}

export function renderScorecard(card: Scorecard, format: BenchFormat): string {
  if (format === "json") return formatDocument(Scorecard, card);
  if (format === "text") return `${layOut(card).map(textBlock).join("\n\n")}\n`;
  return `## ${layOut(card).map(markdownBlock).join("\n\n")}\n`;
}

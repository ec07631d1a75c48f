/** Paragraphs and tables, set for a terminal or as Markdown. Words from a file can never become markup or control codes. */

import { percent } from "../measure/gates.ts";
import type { Rate } from "../measure/rate.ts";
import { type Paint, unpainted } from "../paint.ts";
import { paintVerdict, printable } from "./text.ts";

/** Our own words; words from a file, which must stay text whatever they hold; or a rate, which a page draws. */
export type Phrase = string | { quoted: string } | { rate: Rate };

export type Block = { line: Phrase[] } | { head: Phrase[]; rows: Phrase[][] };

export const quote = (quoted: string): Phrase => ({ quoted });

/** Nothing, when there is no row. */
export function table(head: Phrase[], rows: Phrase[][]): Block[] {
  return rows.length > 0 ? [{ head, rows }] : [];
}

/** A rate in one cell: its value, its counts and its 95% interval. */
export const rateCell = (rate: Rate): Phrase => ({ rate });

function rateText({ k, n, value, interval }: Rate): string {
  return value === null || interval === null
    ? "n/a"
    : `${percent(value)} (${k}/${n}; ${interval.map(percent).join(" to ")})`;
}

/** In Markdown, the first block is the heading. */
export function renderBlocks(blocks: readonly Block[], format: "text" | "markdown", paint: Paint = unpainted): string {
  return format === "text"
    ? `${blocks.map((block) => textBlock(block, paint)).join("\n\n")}\n`
    : `## ${blocks.map(markdownBlock).join("\n\n")}\n`;
}

function plain(phrase: Phrase): string {
  if (typeof phrase === "string") return phrase;
  return "rate" in phrase ? rateText(phrase.rate) : printable(phrase.quoted);
}

function textBlock(block: Block, paint: Paint): string {
  const show = (phrase: Phrase): string => (typeof phrase === "string" ? paintVerdict(phrase, paint) : plain(phrase));
  if ("line" in block) return block.line.map(show).join("");
  const rows = [block.head.map(plain), ...block.rows.map((row) => row.map(show))];
  const widths = block.head.map((_, at) =>
    rows.reduce((most, row) => Math.max(most, Bun.stringWidth(row[at] ?? "")), 0),
  );
  const pad = (cell: string, at: number): string => cell + " ".repeat((widths[at] ?? 0) - Bun.stringWidth(cell));
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

/** Set as code, where no link or mention is made. What could end a code span or a table cell is written as entities. */
function marked(phrase: Phrase): string {
  if (typeof phrase === "string" || "rate" in phrase) return plain(phrase);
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

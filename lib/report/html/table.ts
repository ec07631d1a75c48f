/**
 * The one table. Every row is in the page, for a reader without scripts and for print; `browser/tables.js` adds the
 * filter and the sorting, and lays out only the first rows. Each row is a `tbody`, so its details move with it.
 */
import type { Block } from "../blocks.ts";
import { type Content, html, type Markup } from "./markup.ts";
import { badge, lineOf, paragraph, phrase, TONES, type Tone } from "./parts.ts";

/** A shorter table is read at a glance, and gets no controls. */
const CONTROLLED_FROM = 9;
const ROWS_AT_ONCE = 100;

/** `order` sorts a cell whose text would sort wrongly. */
export type Cell = Content | { content: Content; order: number };

export interface Row {
  cells: readonly Cell[];
  id?: string;
  details?: { summary: string; content: Content; isOpen?: boolean } | false;
}

interface Options {
  /** The column whose values a reader can choose among. */
  facet?: number;
  /** Its columns are compared with each other, so on a narrow screen it scrolls, where another table is stacked. */
  isMatrix?: boolean;
  /** Its order is part of its meaning. */
  isFixed?: boolean;
}

export const statusCell = (tone: Tone, text: string): Cell => ({
  content: badge(tone, text),
  order: TONES.indexOf(tone),
});

/** Keeps the order within each tone. */
export function worstFirst<Item>(items: readonly Item[], toneOf: (item: Item) => Tone): Item[] {
  return items.toSorted((a, b) => TONES.indexOf(toneOf(a)) - TONES.indexOf(toneOf(b)));
}

/** A cell may break anywhere, since a name can be of any length. One of ordinary words need not, and so keeps them whole. */
function isWorded(content: Content): boolean {
  const texts = (Array.isArray(content) ? content : [content]).filter((each) => typeof each === "string");
  return texts.some((text) => /\S{7}/.test(text)) && !texts.some((text) => /\S{21}/.test(text));
}

/** Nothing, when there is no row. `name` is what assistive technology calls it. */
export function table(name: string, head: readonly Content[], rows: readonly Row[], options: Options = {}): Content {
  if (rows.length === 0) return undefined;
  const { facet, isMatrix, isFixed } = options;
  const isControlled = rows.length >= CONTROLLED_FROM && !isFixed;
  const labels = head.map(
    (title, at) => at > 0 && !isMatrix && typeof title === "string" && html` data-label="${title}"`,
  );
  const cell = (each: Cell, at: number): Markup => {
    const isOrdered = typeof each === "object" && "order" in each;
    const [order, content] = isOrdered ? [html` data-order="${each.order}"`, each.content] : [false as const, each];
    if (at === 0) return html`<th scope="row"${order}>${content}</th>`;
    return html`<td${labels[at]}${order}${isWorded(content) && html` class="worded"`}>${content}</td>`;
  };
  const body = rows.map(({ cells, id, details }, at) => {
    const more =
      details &&
      html`<tr><td colspan="${head.length}"><details${details.isOpen && " open"}>
        <summary>${details.summary}</summary>${details.content}</details></td></tr>`;
    const isLater = isControlled && at >= ROWS_AT_ONCE;
    return html`<tbody${id && html` id="${id}"`}${isLater && html` class="later"`}><tr>${cells.map(cell)}</tr>${more}</tbody>`;
  });
  const titles = head.map((title, at) => html`<th scope="col"${at === facet && " data-facet"}>${title}</th>`);
  return html`<div class="table ${isMatrix ? "matrix" : "list"}"${isMatrix && html` tabindex="0" role="group" aria-label="${name}"`}>
    <table aria-label="${name}"${isControlled && html` data-step="${ROWS_AT_ONCE}"`}>
      <thead><tr>${titles}</tr></thead>${body}</table></div>`;
}

/** What a text renderer would print. */
export function fromBlocks(name: string, blocks: readonly Block[], options?: Options): Content[] {
  return blocks.map((block) => {
    if ("line" in block) return paragraph(lineOf(block));
    const rows = block.rows.map((row) => ({ cells: row.map(phrase) }));
    const head = block.head.map((title) => (typeof title === "string" ? title : phrase(title)));
    return table(name, head, rows, options);
  });
}

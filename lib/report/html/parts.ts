/** The small parts of a page. A tone is always shown three ways: by a word, a shape and a colour. */
import { percent } from "../../measure/gates.ts";
import type { Rate } from "../../measure/rate.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import type { Block, Phrase } from "../blocks.ts";
import { type Content, html, type Markup } from "./markup.ts";

/** Worst first. `open` is undecided, which is never `good`; `plain` claims nothing. */
export const TONES = ["bad", "open", "plain", "good"] as const;
export type Tone = (typeof TONES)[number];

/** The results that the text renderers put in a cell of their own. */
const RESULTS: Record<Tone, string[]> = {
  bad: ["failed", "FAILED", "NO", "NO-GO", "UNSTABLE", "missed", "not-applicable"],
  open: ["not-comparable"],
  plain: ["none"],
  good: ["passed", "yes", "GO", "stable", "satisfied"],
};
const TONE_OF = new Map(TONES.flatMap((tone) => RESULTS[tone].map((word) => [word, tone])));

export const number = (value: number): string => value.toLocaleString("en-US");
export const words = (code: string): string => code.replace(/[-_]/g, " ");

export const badge = (tone: Tone, text: string): Markup => html`<span class="badge ${tone}">${text}</span>`;
export const code = (text: string): Markup => html`<code>${text}</code>`;
export const aside = (content: Content): Markup => html`<small>${content}</small>`;
/** An aside on a line of its own. */
export const note = (content: Content): Markup => html` <small class="note">${content}</small>`;
export const paragraph = (...content: Content[]): Markup => html`<p>${content}</p>`;

export const RATE_KEY = "On a scale from 0 to 100%, the dot is the rate and the band its 95% interval.";

/** A rate on a scale from 0 to 100%: a dot at its value, on a band as wide as its 95% interval. */
export function rateBar({ k, n, value, interval }: Rate): Markup {
  if (value === null || interval === null)
    return html`<span class="rate"><b>n/a</b> ${aside("nothing to measure")}</span>`;
  const [low, high] = interval;
  const at = (proportion: number): string => `${(proportion * 100).toFixed(1)}%`;
  return html`<span class="rate"><b>${percent(value)}</b>
    ${" "}${aside(`${number(k)}/${number(n)}; ${percent(low)} to ${percent(high)}`)}
    <svg aria-hidden="true"><rect class="scale" y="5" width="100%" height="2"/>
      <rect class="band" x="${at(low)}" y="2" width="${at(high - low)}" height="8" rx="2"/>
      <circle cx="${at(value)}" cy="6" r="4.5"/></svg></span>`;
}

/** Only our own words can become a badge, so a name cannot pose as a result. */
export function phrase(each: Phrase): Content {
  if (typeof each !== "string") return "rate" in each ? rateBar(each.rate) : each.quoted && code(each.quoted);
  const tone = TONE_OF.get(each);
  return tone ? badge(tone, words(each)) : each;
}

/** The words of a text renderer's paragraph. */
export const lineOf = (block: Block): Content => "line" in block && block.line.map(phrase);

export function reasonList(reasons: readonly Reason[]): Content {
  const items = reasons.map((reason) => html`<li><b>${reason.code}</b> ${reason.message}</li>`);
  return items.length > 0 && html`<ul class="reasons">${items}</ul>`;
}

/** Names with their values. One without a value is left out. */
export function facts(pairs: readonly (readonly [string, Content])[]): Markup {
  return html`<dl>${pairs.map(([name, value]) => (value || value === 0) && html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}

/** One square of a strip: a run, or a campaign's row. */
export interface Mark {
  tone: Tone;
  symbol: string;
  title: string;
  /** The id of the row that tells more. */
  target?: string;
}

/** It repeats what a table says, so its links stay out of the keyboard's way. */
export function strip(label: string, marks: readonly Mark[]): Markup {
  const squares = marks.map(({ tone, symbol, title, target }) =>
    target
      ? html`<a class="${tone}" title="${title}" href="#${target}" tabindex="-1">${symbol}</a>`
      : html`<i class="${tone}">${symbol}</i>`,
  );
  return html`<span class="strip" role="img" aria-label="${label}">${squares}</span>`;
}

export function stripKey(marks: readonly Mark[]): Markup {
  const items = marks.map(
    ({ tone, symbol, title }) => html`<li><span class="strip"><i class="${tone}">${symbol}</i></span>${title}</li>`,
  );
  return html`<ul class="key">${items}</ul>`;
}

/**
 * The page around a view: the verdict and what needs action first, and what was checked last.
 * It holds no clock and no path of this machine, so equal bundles give equal bytes.
 */
import type { Bundle } from "../../evidence/bundle.ts";
import { digestBytes } from "../../evidence/digest.ts";
import type { Verification } from "../../evidence/verification.ts";
import { count } from "../text.ts";
import { signed } from "../verification.ts";
import layout from "./browser/page.css" with { type: "text" };
import pictures from "./browser/pictures.css" with { type: "text" };
import tables from "./browser/tables.css" with { type: "text" };
import script from "./browser/tables.js" with { type: "text" };
import { type Content, embedded, html, type Markup } from "./markup.ts";
import { badge, code, facts, number, paragraph } from "./parts.ts";
import { table, worstFirst } from "./table.ts";
import type { Action, Section, Tally, View } from "./view.ts";

const SHOWN_ACTIONS = 5;

/** How every page begins. */
const PROLOGUE = '<!doctype html><html lang="en" data-assay-report>';

export const isPage = (bytes: Uint8Array): boolean => Buffer.from(PROLOGUE).equals(bytes.subarray(0, PROLOGUE.length));

const isEmpty = (content: Content): boolean => (Array.isArray(content) ? content.every(isEmpty) : !content);

function checks({ signed, sealedBy }: Verification) {
  const unchecked = sealedBy.length > 0 ? badge("open", "Sealed, signer not checked") : badge("plain", "Unsigned");
  return {
    consistent: badge("good", "Consistent"),
    signed: signed ? badge("good", "Signed by a key given") : unchecked,
    reproduced: badge("plain", "Not reproduced"),
  };
}

function evidence(verification: Verification, { statement, documents }: Bundle): Section {
  const { kind, scoring, tool, inputs, enforcement } = verification.manifest;
  const results = checks(verification);
  const rows = [
    [results.consistent, `yes: its files are exact, and its report follows from its observations under ${scoring}`],
    [results.signed, signed(verification)],
    [results.reproduced, "not checked: nothing was measured again"],
  ].map((cells) => ({ cells }));
  const held = enforcement.level === "kernel" ? "enforced by the kernel" : "not fully enforced by the kernel";
  return {
    id: "evidence",
    title: "What was checked",
    lead: [
      "This page is a view, and anyone could edit it. The evidence is the bundle, which ",
      code("assay verify"),
      " checks.",
    ],
    content: [
      table("Checks", ["Check", "Meaning"], rows),
      facts([
        ["Bundle", `${kind}, of ${count(documents.size, "document")}`],
        ["Manifest", code(digestBytes(statement))],
        ...verification.sealedBy.map((key) => ["Sealed by", code(key)] as const),
        ["Written by", [`Assay ${tool.version}`, tool.commit !== null && [" at ", code(tool.commit)]]],
        ["Sandbox", held],
        ...Object.entries(inputs).map(([name, digest]) => [`Input: ${name}`, code(digest)] as const),
      ]),
    ],
  };
}

function tallyItem({ label, value, tone, section }: Tally, present: ReadonlySet<string>): Markup {
  const content = html`<span>${label}</span> <b>${number(value)}</b>`;
  return html`<li class="${value > 0 ? tone : "zero"}">
    ${value > 0 && present.has(section) ? html`<a href="#${section}">${content}</a>` : html`<div>${content}</div>`}</li>`;
}

function actionList(actions: readonly Action[]): Content {
  if (actions.length === 0) return undefined;
  const items = worstFirst(actions, ({ tone }) => tone)
    .slice(0, SHOWN_ACTIONS)
    .map(
      ({ tone, label, content, target }) =>
        html`<li><a href="#${target}">${badge(tone, label)} <span>${content}</span></a></li>`,
    );
  const more = actions.length - items.length;
  return html`<section class="actions"><h2>Needs action</h2><ul>${items}</ul>
    ${more > 0 && paragraph(`And ${number(more)} more, below.`)}</section>`;
}

export function renderPage(view: View, verification: Verification, bundle: Bundle): string {
  const sections = [...view.sections.filter(({ content }) => !isEmpty(content)), evidence(verification, bundle)];
  const present = new Set(sections.map(({ id }) => id));
  const [style, code] = [embedded("style", layout + tables + pictures), embedded("script", script)];
  const policy = `default-src 'none'; style-src ${style.source}; script-src ${code.source}; base-uri 'none'; form-action 'none'`;
  const page = html`<head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${view.verdict} · ${view.title} · Assay</title>${style.element}${code.element}</head>
    <body><header><p><b>Assay</b> ${view.title}</p><a href="#evidence">${Object.values(checks(verification)).map((each) => [each, " "])}</a></header>
    <main>
      <section class="verdict ${view.tone}" id="verdict"><h1>${view.verdict}</h1>${paragraph(view.meaning)}
        <p class="subject">${view.subject}</p></section>
      <ul class="tallies">${view.tallies.map((tally) => tallyItem(tally, present))}</ul>
      ${actionList(view.actions)}
      <nav aria-label="Sections"><a href="#verdict">Verdict</a>${sections.map(({ id, title }) => html`<a href="#${id}">${title}</a>`)}</nav>
      ${sections.map(
        ({ id, title, lead, content }) =>
          html`<section id="${id}"><h2>${title}</h2>${lead && html`<p class="lead">${lead}</p>`}${content}</section>`,
      )}
    </main></body></html>`;
  return `${PROLOGUE}${page}\n`;
}

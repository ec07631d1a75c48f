// Filters, sorts and pages the large tables. It builds no markup from text, and the page is whole without it.

// Set before the body is parsed, so that the rows past the first page are never laid out.
document.documentElement.classList.add("scripted");

const collator = new Intl.Collator("en", { numeric: true });

/** For each large table, what brings one of its rows into view. @type {Map<Element, (row: Element) => void>} */
const revealers = new Map();

/** @param {HTMLTableSectionElement} row @param {number} column */
const cellOf = (row, column) => row.rows[0]?.cells[column];

/** @param {HTMLTableElement} table */
function enhance(table) {
  const step = Number(table.dataset.step);
  const titles = [...(table.tHead?.rows[0]?.cells ?? [])];
  const facet = titles.findIndex((title) => "facet" in title.dataset);
  const original = [...table.tBodies].map((element) => ({
    element,
    kind: cellOf(element, facet)?.textContent ?? "",
    text: "",
  }));
  let rows = original;
  let limit = step;

  const search = Object.assign(document.createElement("input"), {
    type: "search",
    placeholder: "Filter",
    ariaLabel: `Filter: ${table.ariaLabel}`,
  });
  const choice = Object.assign(document.createElement("select"), {
    ariaLabel: `Show by ${titles[facet]?.textContent}`,
  });
  const status = document.createElement("output");
  const more = Object.assign(document.createElement("button"), { type: "button", className: "more" });
  const tools = Object.assign(document.createElement("div"), { className: "tools" });

  /** @type {Map<string, number>} */
  const kinds = new Map();
  for (const { kind } of rows) kinds.set(kind, (kinds.get(kind) ?? 0) + 1);
  const hasChoice = kinds.size > 1 && kinds.size <= 50;
  choice.add(new Option(`Any ${titles[facet]?.textContent.toLowerCase()}`, ""));
  if (hasChoice)
    for (const [kind, size] of kinds) choice.add(new Option(`${kind} (${size.toLocaleString("en")})`, kind));

  /** Puts these rows first. Moving a row is slow, so those out of sight stay where they are. @param {Element[]} elements */
  function arrange(elements) {
    let next = table.tHead?.nextElementSibling ?? null;
    for (const element of elements) {
      if (element === next) next = next.nextElementSibling;
      else table.insertBefore(element, next);
    }
  }

  /** Returns the rows that match. */
  function update() {
    const terms = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = [];
    for (const row of rows) {
      if (terms.length > 0) row.text ||= row.element.textContent.toLowerCase();
      const matches = (!choice.value || row.kind === choice.value) && terms.every((term) => row.text.includes(term));
      if (matches) matching.push(row.element);
      const state = !matches ? "unmatched" : matching.length > limit ? "later" : "";
      if (row.element.className !== state) row.element.className = state;
    }
    arrange(matching.slice(0, limit));
    const [matched, total, left] = [matching.length, rows.length, matching.length - limit];
    const of = matched < total ? `${matched.toLocaleString("en")} of ` : "";
    status.value = `${of}${total.toLocaleString("en")} rows`;
    more.hidden = left <= 0;
    more.textContent =
      left > limit ? `Show ${limit.toLocaleString("en")} more` : `Show the last ${left.toLocaleString("en")}`;
    return matching;
  }

  function restart() {
    limit = step;
    update();
  }

  /** Ascending, then descending, then as it was written. @param {HTMLTableCellElement} title */
  function sortBy(title) {
    const sign = { ascending: -1, descending: 0 }[title.ariaSort ?? ""] ?? 1;
    for (const each of titles) each.ariaSort = null;
    if (sign !== 0) title.ariaSort = sign > 0 ? "ascending" : "descending";
    const keyed = original.map((row) => {
      const cell = cellOf(row.element, title.cellIndex);
      return { row, order: Number(cell?.dataset.order ?? -1), text: cell?.textContent ?? "" };
    });
    rows = keyed.sort((a, b) => sign * (a.order - b.order || collator.compare(a.text, b.text))).map(({ row }) => row);
    restart();
  }

  for (const title of titles.filter(({ textContent }) => textContent)) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(...title.childNodes);
    button.addEventListener("click", () => sortBy(title));
    title.append(button);
  }
  search.addEventListener("input", restart);
  choice.addEventListener("change", restart);
  window.addEventListener("beforeprint", () => arrange(update()));
  more.addEventListener("click", () => {
    const shown = limit;
    limit *= 2;
    const first = update()[shown];
    if (first) Object.assign(first, { tabIndex: -1 }).focus({ preventScroll: true });
  });
  revealers.set(table, (element) => {
    if (element.className === "unmatched") {
      search.value = choice.value = "";
      update();
    }
    element.className = "";
  });

  tools.append(search, hasChoice ? choice : "", status);
  table.parentElement?.before(tools);
  table.parentElement?.after(more);
  update();
}

/** Shows and opens the row that a link names, wherever the filter or the paging left it. @param {string} hash */
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!(target instanceof HTMLTableSectionElement) || !target.parentElement) return;
  revealers.get(target.parentElement)?.(target);
  target.querySelector("details")?.setAttribute("open", "");
  target.scrollIntoView();
}

document.addEventListener("DOMContentLoaded", () => {
  for (const table of document.querySelectorAll("table")) if (table.dataset.step) enhance(table);
  reveal(location.hash);
});
document.addEventListener("click", ({ target }) => {
  if (target instanceof Element) reveal(target.closest("a")?.hash ?? "");
});
window.addEventListener("hashchange", () => reveal(location.hash));

/** What each kind of page says, read without a browser. tests/full/report.test.ts looks at them in one. */
import { expect, test } from "bun:test";
import { verification } from "../../lib/evidence/verification.ts";
import { createHost } from "../../lib/host/host.ts";
import { rate } from "../../lib/measure/rate.ts";
import { html } from "../../lib/report/html/markup.ts";
import { rateBar } from "../../lib/report/html/parts.ts";
import { drawPath } from "../../lib/report/html/path.ts";
import { pageOf } from "../../lib/report/html/report.ts";
import { renderRun } from "../../lib/report/pr-tests.ts";
import { JOBS, openAnyBundle } from "../../scripts/bundle-kinds.ts";
import { tempFolder } from "../support/temp.ts";
import {
  benchSample,
  campaignSample,
  determinismSample,
  HOSTILE,
  SAMPLES,
  STORED,
  stored,
  traceSample,
  triageSample,
} from "./samples.ts";

const open = (folder: string) => openAnyBundle(createHost({ read: [folder] }), folder);
const render = (bundle): string => pageOf(bundle, verification("bundle", bundle, [])).text;

async function pageFor(files: Record<string, string>): Promise<string> {
  using folder = tempFolder(files);
  return render(await open(folder.path));
}

/** The text of each match, with its entities as they were written. */
function texts(page: string, selector: string): string[] {
  const found: string[] = [];
  new HTMLRewriter()
    .on(selector, {
      element: () => void found.push(""),
      text({ text }) {
        found[found.length - 1] += text;
      },
    })
    .transform(page);
  return found;
}

function attributes(page: string, selector: string, name: string): string[] {
  const found: string[] = [];
  new HTMLRewriter()
    .on(selector, { element: (element) => void found.push(element.getAttribute(name)) })
    .transform(page);
  return found;
}

const headline = (page: string): string =>
  `${attributes(page, "#verdict", "class")[0].split(" ")[1]}: ${texts(page, "h1")}`;

/** Every element and attribute name, which no name in a bundle may add to. */
function vocabulary(page: string): string[] {
  const names = new Set<string>();
  new HTMLRewriter()
    .on("*", {
      element({ tagName, attributes }) {
        for (const name of [tagName, ...Array.from(attributes, ([key]) => `${tagName} ${key}`)]) names.add(name);
      },
    })
    .transform(page);
  return [...names, `${texts(page, "script, style").length} embedded`].sort();
}

test("every kind of bundle has a page, whose links all lead somewhere in it", async () => {
  expect(Object.keys(STORED).sort()).toEqual([...JOBS.keys()].sort());
  const pages = await Promise.all([
    ...[...Object.values(STORED), stored("campaign/row-001")].map(async (folder) => render(await open(folder))),
    ...Object.values(SAMPLES).map((sample) => pageFor(sample(12))),
  ]);
  expect(pages.map(headline)).toMatchInlineSnapshot(`
    [
      "bad: Held, but a candidate must be accepted",
      "good: Passed",
      "bad: 1 unguarded operation",
      "good: GO",
      "open: 1 finding is undecided",
      "bad: Tests failed",
      "good: Every failing unit was selected",
      "good: Qualification: PASS",
      "good: No unit failed",
      "bad: 6 findings are reachable",
      "bad: Rejected, with 1 instrument failure",
      "bad: Failed, with errors in 4 cells",
      "bad: 4 unguarded operations",
      "bad: Qualification: FAIL",
      "bad: NO-GO",
    ]
  `);
  for (const page of pages) {
    const ids = attributes(page, "[id]", "id").map((id) => `#${id}`);
    expect(new Set(ids).size).toBe(ids.length);
    expect(ids).toEqual(expect.arrayContaining(attributes(page, "[href]", "href")));
    expect(texts(page, "[src], [style], link")).toEqual([]);
    expect(texts(page, "body").join()).not.toMatch(/undefined|\[object|NaN/);
  }
});

const UNLISTED = [{ code: "unreadable-database", message: "a package database is damaged" }];

test.each([
  ["good: Every finding is proven unable to run", () => triageSample(2, { only: [4] })],
  ["open: 1 finding is undecided", () => triageSample(2, { only: [4, 3] })],
  ["open: Undecided: not every package was listed", () => triageSample(2, { only: [4], unlisted: UNLISTED })],
  ["good: No finding", () => triageSample(0)],
  ["good: The change adds no unguarded operation", () => traceSample(1, { only: [2], unread: "test" })],
  ["open: Undecided: 1 file not checked", () => traceSample(1, { only: [2] })],
  ["open: 1 operation is undecided", () => traceSample(2, { only: [2, 1], unread: "test" })],
  [
    "open: Undecided: 2 cells could not be judged",
    () => determinismSample(1, { behaviours: ["empty", "unsupported"], threshold: 0 }),
  ],
  [
    "open: Passed, but 2 cells are not deterministic",
    () => determinismSample(1, { behaviours: ["flaky"], threshold: 0.5 }),
  ],
])("what is undecided is never shown as clean: %s", async (expected, files) => {
  expect(headline(await pageFor(files()))).toBe(expected);
});

test.each(Object.keys(SAMPLES))("hostile names stay text in a %s", async (kind) => {
  const [plain, hostile] = await Promise.all(["", HOSTILE].map((name) => pageFor(SAMPLES[kind](12, { name }))));
  expect(vocabulary(hostile)).toEqual(vocabulary(plain));
  expect(hostile).toContain("&lt;script&gt;window.ran=1&lt;/script&gt;");
  for (const control of ["\u202e", "\0"]) expect(hostile).not.toContain(control);
});

test.each([
  ["pr-tests-run", /\.test\.js|\ba\.js/g],
  ["pr-tests-row", /\.test\.js|\ba\.js/g],
])("hostile names stay text in a %s", async (kind, names) => {
  const bundle = await open(STORED[kind]);
  const renamed = (bytes) =>
    Buffer.from(`${Buffer.from(bytes)}`.replace(names, (name) => name + JSON.stringify(HOSTILE).slice(1, -1)));
  const page = render({
    ...bundle,
    documents: new Map(Array.from(bundle.documents, ([name, bytes]) => [name, renamed(bytes)])),
  });
  expect(vocabulary(page)).toEqual(vocabulary(render(bundle)));
  expect(page).toContain("&lt;script&gt;window.ran=1&lt;/script&gt;");
});

test("a value cannot leave its attribute, or pass for markup", () => {
  expect(`${html`<i title="${'"><b>'}">${["<b>", 0, false, html`<br>`]}</i>`}`).toBe(
    '<i title="&quot;&gt;&lt;b&gt;">&lt;b&gt;0<br></i>',
  );
});

test("a rate is drawn where it is, within its interval", () => {
  const bar = `${rateBar(rate(3, 9))}`;
  expect(
    [attributes(bar, "circle", "cx"), attributes(bar, ".band", "x"), attributes(bar, ".band", "width")].flat(),
  ).toEqual(["33.3%", "12.1%", "52.5%"]);
  expect(texts(`${rateBar(rate(0, 0))}`, "svg, b")).toEqual(["n/a"]);
});

test("a path tells its steps apart in words, and puts a gate where it decides", async () => {
  const page = await pageFor(triageSample(2, { only: [2, 3] }));
  expect(attributes(page, ".path li", "class").join(" ")).toBe("exact exact exact blind exact exact exact gate exact");
  expect(texts(page, ".path em, .path .gate b")).toEqual(["blind spot", "privilege-gate"]);
});

test("a witness that findings share is drawn once, and linked from the others", async () => {
  const page = await pageFor(triageSample(3, { isShared: true }));
  expect(texts(page, ".path")).toHaveLength(1);
  expect(attributes(page, "#findings details a", "href")).toEqual(["#finding-0", "#finding-0"]);
});

test("a peer's misses are listed, and count neither in the tallies nor as actions", async () => {
  const page = render(await open(stored("../bench-0.1.0/bundle")));
  expect(texts(page, "#scorecard thead code")).toMatchInlineSnapshot(`
    [
      "assay",
      "peer",
    ]
  `);
  expect(texts(page, "#cells .badge, .tallies li, .actions li")).toMatchInlineSnapshot(`
    [
      "unsafe suppressions 0",
      "otherwise wrong 0",
      "undecided 0",
      "correct 2",
      "correct",
      "correct",
      "false positive",
      "correct",
    ]
  `);
});

test("a row that missed a failure says so first", async () => {
  const bundle = await open(STORED["pr-tests-row"]);
  const row = JSON.parse(`${Buffer.from(bundle.documents.get("row.json"))}`);
  const missing = { ...row, selected: ["b.test.js"], missed: [{ unit: "a.test.js", cause: "flaky" }] };
  const page = render({
    ...bundle,
    documents: new Map(bundle.documents).set("row.json", Buffer.from(JSON.stringify(missing))),
  });
  expect(headline(page)).toBe("bad: The selection missed 1 failing unit");
  expect(texts(page, ".actions li")).toEqual(["missed: flaky a.test.js"]);
});

test("a run that found no test is not shown as a pass", async () => {
  const bundle = await open(STORED["pr-tests-run"]);
  const run = JSON.parse(`${Buffer.from(bundle.documents.get("run.json"))}`);
  const shown = (each) => [
    headline(
      render({ ...bundle, documents: new Map(bundle.documents).set("run.json", Buffer.from(JSON.stringify(each))) }),
    ),
    renderRun(each, "out", "text").split(/[.:]/)[0],
  ];
  const full = { ...run, scope: "full", status: "passed", failed: [] };
  expect(shown(full)).toEqual(["good: Tests passed", "Tests passed"]);
  const empty = { ...full, selected: [], results: [], counts: { tested: 0, selected: 0, imported: 0 } };
  expect(shown(empty)).toEqual(["open: No test was found", "No test was found"]);
  expect(shown({ ...empty, status: "invalid" })).toEqual(["bad: Tests are invalid", "Tests are invalid"]);
});

test("a long path folds only its plain steps, and loses none", () => {
  const steps = Array.from({ length: 40 }, (_, at) => ({
    verb: "calls",
    name: `f${at}`,
    target: at === 20 ? "incomplete" : "complete",
  }));
  const picture = `${drawPath({ steps, gates: [{ name: "auth-gate", note: "", after: 30 }] })}`;
  expect(texts(picture, "code")).toEqual(steps.map(({ name }) => name));
  expect(texts(picture, ".path > li > div > code").join(" ")).toBe("f0 f1 f2 f19 f20 f30 f37 f38 f39");
});

test("a proof names its assumptions, and the page spells each out", async () => {
  const page = await pageFor(triageSample(10));
  expect(texts(page, "#finding-9 details p")[0]).toStartWith("Assumes entry-points, ");
  expect(texts(page, "#assumptions tbody > tr > *").slice(0, 3)).toEqual([
    "entry-points",
    "JavaScript is entered only at main.js.",
    "2",
  ]);
  const run = render(await open(STORED["pr-tests-run"]));
  expect(texts(run, "#units tbody .badge, #units summary")).toMatchInlineSnapshot(`
    [
      "failed",
      "Way to the change: 2 steps, exact",
      "not run",
      "Proof and assumptions",
    ]
  `);
  expect(texts(run, "#assumptions tbody").length).toBeGreaterThan(0);
});

test("a benchmark leads with its unsafe suppression, and says which way each cell moved", async () => {
  const page = await pageFor(benchSample(6));
  expect(texts(page, ".actions li")[0]).toBe(
    "unsafe suppression sample-0/live@mine labelled live, answered present unreached",
  );
  expect(texts(page, ".tallies li")).toEqual([
    "unsafe suppressions 1",
    "otherwise wrong 0",
    "undecided 2",
    "correct 3",
  ]);
  expect(texts(page, "#baseline .badge")).toEqual(["behind", "worse", "worse", "better"]);
});

test("the grid has a square for each run, and the campaign one for each row", async () => {
  const grid = await pageFor(determinismSample(1, { behaviours: ["ordered", "broken"] }));
  expect(texts(grid, ".runs .strip")).toEqual([
    "==========",
    "==========",
    "==========",
    "==≠==≠==≠=",
    "====!=====",
    "==========",
  ]);
  expect(texts(await pageFor(campaignSample(12)), "#rows p .strip")).toEqual(["····✓·✕··✕??"]);
});

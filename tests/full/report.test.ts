/** The pages of `assay report` in real Chromium: offline, by keyboard, in both schemes, on a phone, in print, and large. */
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { campaignSample, HOSTILE, SAMPLES, STORED, triageSample } from "../report/samples.ts";
import { assay } from "../support/assay.ts";
import { NOT_HOSTED } from "../support/bench-project.ts";
import { browse } from "../support/browser.ts";
import { runExample } from "../support/data.ts";
import { scratchRepository } from "../support/repository.ts";
import { tempFolder } from "../support/temp.ts";

const site = tempFolder();
const pageOf = (name: string): string => site.join(`${name}.html`);

async function publish(name: string, bundle: string): Promise<string> {
  expect(await assay(["report", bundle, "--output", pageOf(name)])).toMatchObject({ status: 0, stderr: "" });
  return pageOf(name);
}

async function publishFiles(name: string, files: Record<string, string>): Promise<string> {
  using bundle = tempFolder(files);
  return await publish(name, bundle.path);
}

const PAGES = ["starter", ...Object.keys(STORED), ...Object.keys(SAMPLES).map((kind) => `hostile-${kind}`)];

beforeAll(async () => {
  const starter = await assay(["bench", "--format", "json"], {
    cwd: site.path,
    env: { ...NOT_HOSTED, RUNNER_TEMP: site.path },
  });
  await publish("starter", JSON.parse(starter.stdout).bundle);
  for (const [kind, bundle] of Object.entries(STORED)) await publish(kind, bundle);
  const name = HOSTILE + "W".repeat(200);
  for (const [kind, sample] of Object.entries(SAMPLES)) await publishFiles(`hostile-${kind}`, sample(12, { name }));
});

afterAll(() => {
  Bun.WebView.closeAll();
  site[Symbol.dispose]();
});

/** The lowest ratio, as WCAG 2 defines it, between any text and what lies behind it. */
function lowestContrast(): number {
  const luminance = (colour: string): number => {
    const [red, green, blue] = colour
      .match(/[\d.]+/g)
      .map((part) => (part / 255 <= 0.04045 ? part / 255 / 12.92 : ((part / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  const behind = (element): string => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  const written = [...document.querySelectorAll("body *")].filter((each) =>
    [...each.childNodes].some(({ data }) => data?.trim()),
  );
  return written.reduce((lowest, each) => {
    const [dark, light] = [getComputedStyle(each).color, behind(each)].map(luminance).sort((a, b) => a - b);
    return Math.min(lowest, (light + 0.05) / (dark + 0.05));
  }, 21);
}

function openAll(): void {
  for (const each of document.querySelectorAll("details")) each.open = true;
}

const overflow = (): number => document.documentElement.scrollWidth - document.documentElement.clientWidth;

/** The first cell of each row that is laid out. */
const shown = (section: string): string[] =>
  [...document.querySelectorAll(`${section} > .table > table > tbody`)]
    .filter((row) => row.checkVisibility())
    .map((row) => row.rows[0].cells[0].firstChild.textContent);

describe.each(PAGES)("%s", (name) => {
  test.each(["light", "dark"])("is quiet, offline and legible in %s", async (scheme) => {
    using page = await browse(pageOf(name), { scheme });
    const firstScreen = () =>
      ["h1", ".tallies", ".actions li"].every(
        (part) => !(document.querySelector(part)?.getBoundingClientRect().bottom > innerHeight),
      );
    expect(await page.run(firstScreen)).toBe(true);
    expect(await page.run(() => [document.documentElement.className, window.ran ?? null])).toEqual(["scripted", null]);
    const [red] = (await page.run(() => getComputedStyle(document.body).backgroundColor)).match(/\d+/);
    expect(red > 128).toBe(scheme === "light");
    await page.run(openAll);
    expect(await page.run(lowestContrast)).toBeGreaterThanOrEqual(4.5);
    expect(await page.run(overflow)).toBe(0);
    await page.view.resize(360, 740);
    expect(await page.run(overflow)).toBe(0);
    expect(page.messages).toEqual([]);
    expect(page.requests).toEqual([page.url]);
  });
});

test.each(["starter", "hostile-triage"])("a wide column breaks no word of another in %s", async (name) => {
  const brokenWords = () =>
    [...document.querySelectorAll("td, td > span")]
      .flatMap((cell) => [...cell.childNodes].filter(({ data }) => data))
      .flatMap((text) =>
        [...text.data.matchAll(/(?<!\S)[a-z]{2,16}(?!\S)/g)].flatMap(({ 0: word, index }) => {
          const range = new Range();
          range.setStart(text, index);
          range.setEnd(text, index + word.length);
          return range.getClientRects().length > 1 ? word : [];
        }),
      );
  using page = await browse(pageOf(name));
  for (const width of [1200, 800]) {
    await page.view.resize(width, 800);
    expect(await page.run(brokenWords)).toEqual([]);
  }
});

test("the manual's example writes a page", async () => {
  using repository = scratchRepository({ "sum.js": "exports.sum = (a, b) => a + b;\n" });
  expect(await runExample("docs/report.md", "Reports", repository.path)).toMatchObject({ status: 0 });
  using page = await browse(repository.join("findings.html"));
  expect(page.view.title).toStartWith("No unguarded operation");
});

test("the policy stops whatever is not the page's own", async () => {
  const added = '<script>window.ran = 1</script><style>h1 { display: none }</style><img src="beside.png"></main>';
  using page = await browse(
    site.write("edited.html", readFileSync(pageOf("triage"), "utf8").replace("</main>", added)),
  );
  expect(await page.run(() => [window.ran ?? null, document.querySelector("h1").checkVisibility()])).toEqual([
    null,
    true,
  ]);
  expect(page.messages.filter((message) => message.includes("Content Security Policy"))).toHaveLength(3);
});

test("exact, indirect and blind steps and gates differ in more than colour", async () => {
  using page = await browse(pageOf("hostile-triage"));
  const drawn = (kind: string) => {
    const [line, node] = ["::before", "::after"].map((part) =>
      getComputedStyle(document.querySelector(`.path li + .${kind}`), part),
    );
    return `${line.borderLeftStyle} ${node.borderRadius}`;
  };
  await page.run(openAll);
  for (const [kind, look] of Object.entries({
    exact: "solid 50%",
    indirect: "dashed 50%",
    blind: "dotted 1px",
    gate: "solid 0px",
  }))
    expect(await page.run(drawn, kind)).toBe(look);
});

test("by keyboard alone: follow an action, filter, choose, sort, open a path and show more", async () => {
  using page = await browse(await publishFiles("keyboard", triageSample(250)));
  const { view, run } = page;
  async function tabTo(selector: string, modifiers = []): Promise<void> {
    for (let presses = 0; !(await run((each) => document.activeElement.matches(each), selector)); presses++) {
      if (presses > 200) throw new Error(`the keyboard does not reach ${selector}`);
      await view.press("Tab", { modifiers });
    }
    expect(await run(() => getComputedStyle(document.activeElement).outlineStyle)).toBe("solid");
  }
  const status = () => run(() => document.querySelector("#findings output").value);

  await tabTo(".actions li:nth-child(4) a");
  await view.press("Enter");
  expect(await run(() => [location.hash, document.querySelector("#finding-3 details").open])).toEqual([
    "#finding-3",
    true,
  ]);

  await tabTo("#findings input", ["Shift"]);
  await view.type("PARSE_24 archive-2");
  expect((await run(shown, "#findings")).sort()).toEqual(["EXAMPLE-240", "EXAMPLE-247"]);
  expect(await status()).toBe("2 of 250 rows");
  await view.press("Escape");

  await tabTo("#findings select");
  await view.press("End");
  expect(await status()).toBe("50 of 250 rows");
  await view.press("Home");

  const original = await run(shown, "#findings");
  await tabTo("#findings th button");
  for (const first of [
    ["EXAMPLE-0", "EXAMPLE-1", "EXAMPLE-2"],
    ["EXAMPLE-249", "EXAMPLE-248", "EXAMPLE-247"],
    original.slice(0, 3),
  ]) {
    await view.press("Enter");
    expect((await run(shown, "#findings")).slice(0, 3)).toEqual(first);
  }

  await tabTo("#finding-5 summary");
  await view.press("Enter");
  expect(await run(() => document.querySelector("#finding-5 .path").checkVisibility())).toBe(true);
  await tabTo("#findings .more");
  await view.press("Space");
  expect(await run(shown, "#findings")).toHaveLength(200);
  expect(await run(() => document.activeElement.id)).toBe("finding-100");
  expect(page.messages).toEqual([]);
});

describe("a page of 150 findings", () => {
  beforeAll(() => publishFiles("long", triageSample(150)));

  test("shows every row without scripts, and no dead control", async () => {
    using page = await browse(pageOf("long"), { scripts: false });
    expect(await page.run(shown, "#findings")).toHaveLength(150);
    expect(await page.run(() => document.querySelectorAll("button, input, select").length)).toBe(0);
  });

  test("prints in the order that was chosen", async () => {
    using page = await browse(pageOf("long"));
    await page.run(() => document.querySelector("#findings th button").click());
    await page.view.cdp("Page.printToPDF", { pageRanges: "1" });
    await page.view.cdp("Emulation.setEmulatedMedia", { media: "print" });
    expect(await page.run(shown, "#findings")).toEqual(Array.from({ length: 150 }, (_, at) => `EXAMPLE-${at}`));
  });

  test("prints every row and every path, in light colours", async () => {
    using page = await browse(pageOf("long"), { media: "print", scheme: "dark", width: 720 });
    expect(await page.run(shown, "#findings")).toHaveLength(150);
    expect(
      await page.run(() => [...document.querySelectorAll(".path li")].every((step) => step.checkVisibility())),
    ).toBe(true);
    expect(await page.run(() => getComputedStyle(document.querySelector(".table")).backgroundColor)).toBe(
      "rgb(255, 255, 255)",
    );
    expect(await page.run(overflow)).toBe(0);
  });
});

test.each([
  ["findings", () => triageSample(10_000), "example-9876", "EXAMPLE-9876", "EXAMPLE-9999", "finding-9000"],
  ["rows", () => campaignSample(10_000), "lib/9874.js", "9875", "10000", "row-9000"],
])("of 10,000 %s, it lays out 100, and finds any", async (section, files, query, found, last, target) => {
  using page = await browse(await publishFiles(`large-${section}`, files()));
  const { view, run } = page;
  expect(await run(shown, `#${section}`)).toHaveLength(100);
  for (const _ of ["ascending", "descending"])
    await run((button) => document.querySelector(button).click(), `#${section} th button`);
  expect((await run(shown, `#${section}`))[0]).toBe(last);
  await run((input) => document.querySelector(input).focus(), `#${section} input`);
  await view.type(query);
  expect(await run(shown, `#${section}`)).toEqual([found]);

  const follow = (id: string) =>
    new Promise((resolve) => {
      addEventListener("hashchange", () => resolve(document.getElementById(id).checkVisibility()));
      location.hash = id;
    });
  expect(await run(follow, target)).toBe(true);
  expect(await run(shown, `#${section}`)).toHaveLength(101);
  expect(page.messages).toEqual([]);
});

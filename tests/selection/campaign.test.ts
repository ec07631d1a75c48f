/** A generated repository, from its freeze to a narrowed run. The tests of the first group build on each other. */
import { afterAll, describe, expect, test } from "bun:test";
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { missableRate } from "../../lib/measure/rate.ts";
import { assay } from "../support/assay.ts";
import { BROKEN_MODULE, codesOf, driverProject, jsModule, jsProject, readJson } from "../support/pr-tests.ts";
import { until } from "../support/processes.ts";

const FILES = jsProject('import { test } from "bun:test";');

describe("a campaign", () => {
  const project = driverProject(FILES, { runner: "bun", policy: { rows: 2, informative: 1 } });
  const { repository, work, campaign, run } = project;
  const rowsIn = (folder: string): string[] => readdirSync(work.join(folder)).filter((name) => name !== "corpus.json");
  let event: string[];
  afterAll(() => project[Symbol.dispose]());

  test("freezes first-parent pairs, then faults, and only once", async () => {
    const base = repository.git("rev-parse", "HEAD");
    const first = repository.commit({ "a.js": jsModule(1) });
    expect((await campaign("freeze")).stderr).toContain("has 1 first-parent pairs, and 2 are needed");
    const second = repository.commit({ "b.js": jsModule(1) });
    const { json } = await campaign("freeze", "--inject", "1");
    expect(json.rows).toMatchObject([
      { row: 1, base, head: first, fault: null },
      { row: 2, base: first, head: second, fault: null },
      { row: 3, fault: { kind: "fail-on-entry", line: 1 } },
    ]);
    expect(JSON.stringify(json.identity)).not.toContain(work.path);
    expect((await campaign("freeze")).stderr).toContain("[destination-exists]");
  });

  test("an interruption keeps the finished rows, and nothing else", async () => {
    const command = project.command("--mode", "shadow", "--out", work.join("campaign"));
    const driver = Bun.spawn(command, { stdout: "ignore", stderr: "ignore" });
    await until(() => existsSync(work.join("campaign/row-001")) || driver.exitCode !== null);
    driver.kill("SIGINT");
    await driver.exited;
    expect(driver.signalCode).toBe("SIGINT");
    expect(rowsIn("campaign")).toEqual(["row-001"]);
    expect(existsSync(work.join("runtime"))).toBe(false);
    expect(await campaign("qualify")).toMatchObject({ status: 1, json: { verdict: "FAIL", missing: [2, 3] } });
  });

  test("resumes without repeating a row, and merges one from elsewhere", async () => {
    const before = readFileSync(work.join("campaign/row-001/manifest.json"));
    const resumed = await campaign("shadow", "--shard", "1/2");
    expect(resumed.stderr).toMatch(/Revalidated 1 of 2 rows.\n\[1\/1\] Row 3 \(injected\) failed, selecting 1 of 2/);
    expect(resumed.status).toBe(0);
    expect(readFileSync(work.join("campaign/row-001/manifest.json"))).toEqual(before);

    const elsewhere = ["--out", work.join("elsewhere"), "--runtime", work.join("moved"), "--checkout", work.join("at")];
    await project.drive("--mode", "shadow", "--row", "2", "--corpus", work.join("campaign/corpus.json"), ...elsewhere);
    expect(rowsIn("elsewhere")).toEqual(["row-002"]);
    expect(readJson(work.join("elsewhere/row-002/execution.json")).checkout).toBe(work.join("at"));
    expect(await campaign("qualify", "--evidence", work.join("elsewhere"))).toMatchObject({
      status: 0,
      json: {
        verdict: "PASS",
        real: { valid: 2, failing: 0, narrowed: 2, informative: 0 },
        injected: { valid: 1, informative: 1 },
        missRateBound: missableRate(1),
        share: { selected: { k: 2, n: 4 }, importClosure: { k: 2, n: 4 } },
      },
    });
    renameSync(work.join("elsewhere/row-002"), work.join("campaign/row-002"));
  });

  test("narrows a pull request, whose failure still fails, and every bundle replays", async () => {
    event = project.pullRequest({ "a.js": BROKEN_MODULE });
    const { status, json, out, stderr } = await run(...event, ...project.pins());
    expect(json).toMatchObject({ scope: "narrowed", failed: ["a.test.js"], results: [{ unit: "a.test.js" }] });
    expect(status).toBe(1);
    expect(stderr).toContain("| error: wrong value");
    for (const bundle of [out, work.join("campaign/row-003"), work.join("campaign/qualification")])
      expect(await assay(["verify", bundle])).toMatchObject({ status: 0 });
  });

  test("a change that affects nothing passes visibly", async () => {
    event = project.pullRequest({ "README.md": "Words.\n" });
    const { status, stdout } = await run(...event, ...project.pins(), "--format", "text");
    expect(stdout).toStartWith("Tests passed: no test ran, since the change affects none of 2 units");
    expect(status).toBe(0);
  });

  async function fullBecause(...args: string[]): Promise<string> {
    const { status, json } = await run(...event, ...project.pins(), ...args);
    expect({ status, scope: json.scope, ran: json.results.length }).toEqual({ status: 0, scope: "full", ran: 2 });
    return json.reasons.map(({ message }: { message: string }) => message).join("; ");
  }

  test("another digest, topology or working tree gives the full suite", async () => {
    const reasons = await fullBecause("--qualification-sha256", "0".repeat(64), "--base", event[3], "--head", event[1]);
    expect(reasons).toMatch(/not the pinned one; the target is not the merge/);
    repository.write("README.md", "Other words.\n");
    expect(await fullBecause()).toBe("the checkout differs from the target in README.md");
    repository.git("restore", "README.md");
  });

  test("a changed binary stops the narrowing, and the campaign", async () => {
    cpSync(work.join("bin/selector"), work.join("bin/other"));
    appendFileSync(work.join("bin/other"), "\n");
    expect(await fullBecause("--selector", work.join("bin/other"))).toBe(`"selector" differs from the qualification's`);
    expect(await campaign("shadow", "--planner", work.join("bin/other"))).toMatchObject({
      status: 4,
      stderr: expect.stringContaining(`"planner" differs from the corpus's`),
    });
  });

  test("a changed raw file is refused on resumption, withdraws the verdict, and stops the narrowing", async () => {
    appendFileSync(work.join("campaign/row-001/test.stderr"), " ");
    expect((await campaign("shadow")).stderr).toContain("[digest-mismatch]");
    expect(await campaign("qualify")).toMatchObject({ status: 4, json: { verdict: "FAIL", real: { valid: 1 } } });
    expect(await fullBecause()).toBe("the campaign did not pass");
  });

  test("a corpus with a chosen row is refused", async () => {
    const corpus = readJson(work.join("campaign/corpus.json"));
    corpus.rows[0] = { ...corpus.rows[1], row: 1 };
    writeFileSync(work.join("campaign/corpus.json"), JSON.stringify(corpus));
    expect(await campaign("qualify")).toMatchObject({
      status: 4,
      stderr: expect.stringContaining("[corpus-mismatch]"),
    });
    expect(existsSync(work.join("campaign/qualification.json"))).toBe(false);
  });
});

test("a planner that omits a failing unit fails the campaign, which says why the unit failed", async () => {
  const files = { ...FILES, "c.test.js": 'import "bun:test";\nthrow new Error("always");\n' };
  using project = driverProject(files, { runner: "bun", policy: { rows: 1, informative: 0 } });
  const planner = ["--planner", project.editingPlanner("plan.selected = []")];
  project.repository.commit({ "a.js": BROKEN_MODULE });
  await project.campaign("freeze", ...planner);
  expect((await project.campaign("shadow", ...planner)).status).toBe(1);
  const { status, json } = await project.campaign("qualify");
  expect({ status, ...json }).toMatchObject({ status: 1, verdict: "FAIL", missRateBound: null });
  expect(json.misses).toEqual([
    { row: 1, unit: "a.test.js", cause: "broken-by-change" },
    { row: 1, unit: "c.test.js", cause: "already-failing" },
  ]);
});

test("under a qualification, a planner that fails, forgets a unit or is refused gives the full suite", async () => {
  using project = driverProject(FILES, { runner: "bun", policy: { rows: 1, informative: 0 } });
  const planner = project.editingPlanner(`
    if (plan.changed.includes("fail.md")) process.exit(3);
    if (plan.changed.includes("forget.md")) plan.skipped = [];
    if (plan.changed.includes("lie.md")) plan.changed = []`);
  project.repository.commit({ "a.js": jsModule(1) });
  for (const mode of ["freeze", "shadow", "qualify"]) await project.campaign(mode, "--planner", planner);
  const cases = { "fail.md": "planner-failed", "forget.md": "unplanned-unit", "lie.md": "selector-failed" };
  for (const [name, code] of Object.entries(cases)) {
    const { json } = await project.run(...project.pullRequest({ [name]: "" }), ...project.pins(), "--planner", planner);
    expect([codesOf(json.reasons), json.results.length]).toEqual([[code], 2]);
  }
});

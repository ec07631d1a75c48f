/** A project whose files, functions, packages and advisories have hostile names, through each command and format. */
import { afterAll, describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { assay, ROOT } from "../support/assay.ts";
import { analyzerScript, benchProject, NOT_HOSTED } from "../support/bench-project.ts";
import { expectInert, HOSTILE } from "../support/hostile.ts";
import { scratchRepository } from "../support/repository.ts";
import { tempFolder } from "../support/temp.ts";

const NAME = JSON.stringify(HOSTILE);
const APP = `const { exec } = require("node:child_process");
const app = require("express")();
const handlers = { ${NAME}(request) { exec(request.query[${NAME}]); require("dep").run(); } };
app.get("/", (request) => handlers[${NAME}](request)); // \x1b[2J
`;

const repository = scratchRepository({
  "package.json": JSON.stringify({ name: HOSTILE, main: "index.js", dependencies: { dep: "1.0.0" } }),
  "index.js": `require(${JSON.stringify(`./${HOSTILE}.js`)});`,
  "node_modules/dep/package.json": JSON.stringify({ name: "dep", version: "1.0.0" }),
  "node_modules/dep/index.js": "exports.run = () => {};",
  [`${HOSTILE}.test.js`]: 'require("node:test"); require("./index.js");',
});
repository.commit({ [`${HOSTILE}.js`]: APP });

const results = JSON.parse(readFileSync(join(ROOT, "tests/fixtures/stored/bench-0.1.0/results.json"), "utf8"));
const affected = { package: { ecosystem: "npm", name: "dep" }, versions: ["1.0.0"] };
const sbom = { bomFormat: "CycloneDX", specVersion: "1.5", version: 1 };
const inputs = tempFolder({
  "osv/one.json": JSON.stringify({
    id: "EXAMPLE-1",
    modified: "2020-01-01T00:00:00Z",
    summary: HOSTILE,
    aliases: [HOSTILE],
    affected: [{ ...affected, ecosystem_specific: { functions: ["run"] } }],
  }),
  [`=${HOSTILE}.json`]: JSON.stringify({
    ...sbom,
    components: [{ type: "library", name: HOSTILE, version: "1.0.0", purl: "pkg:npm/dep@1.0.0" }],
  }),
  [`${HOSTILE}.json`]: JSON.stringify({
    ...results,
    runId: HOSTILE,
    corpusVersion: HOSTILE,
    scannerVersion: HOSTILE,
    hardware: HOSTILE,
    samples: results.samples.map((row: { sampleId: string }) => ({ ...row, sampleId: HOSTILE + row.sampleId })),
  }),
});
afterAll(() => [repository, inputs].forEach((folder) => void folder[Symbol.dispose]()));

/** Its standard output, which must have shown the name. */
async function shown(args: string[], cwd = repository.path): Promise<string> {
  const { status, stdout, stderr } = await assay([...args, "--progress"], { cwd });
  expect({ status, stderr }).not.toMatchObject({ stderr: expect.stringContaining("error: ") });
  expect(stdout).toContain("forged");
  expectInert(stdout + stderr);
  if (args.includes("markdown"))
    expect(stdout.replace(/<code>[\w &#;./-]*<\/code>/g, "")).not.toMatch(/forged|octocat|<img/);
  return stdout;
}

const RESULTS = inputs.join(`${HOSTILE}.json`);
const TRIAGE = ["reach", ".", "--advisories", inputs.join("osv")];

describe.concurrent("hostile names stay text", () => {
  test.each([
    ["reach", ["reach", ".", "--all", "--sink", "dep:run"], ["text", "json"]],
    ["triage", TRIAGE, ["text", "sarif"]],
    ["trace", ["trace", "--base", "HEAD~1"], ["text", "sarif"]],
    ["affected", ["affected", "--base", "HEAD~1"], ["text"]],
    ["bench check", ["bench", "check", "--results", RESULTS, "--baseline", RESULTS], ["text", "markdown"]],
    ["bench compare", ["bench", "compare", RESULTS, RESULTS], ["markdown"]],
    ["--permissions", ["verify", HOSTILE, "--permissions"], ["text", "json"]],
  ])("in %s", async (_, args, formats) => {
    for (const format of formats) await shown([...args, "--format", format]);
  });

  test("in determinism, its tables and verify", async () => {
    const output = inputs.join(HOSTILE, "bundle");
    const flags = ["--sboms", `=${HOSTILE}.json`, "--feed", "osv", "--runs", "1", "--output", output];
    await shown(["determinism", ...flags, "--format", "markdown"], inputs.path);
    await shown(["verify", output]);
    const tables = readdirSync(output).filter((name) => name.endsWith(".csv"));
    const cells: string[] = tables.flatMap((name) => parse(readFileSync(join(output, name))).flat());
    expect(cells.join()).toContain("forged");
    expect(cells.filter((cell) => /^[=+@]/.test(cell))).toEqual([]);
  });

  test("in what an analyzer says", async () => {
    using project = benchProject(analyzerScript({}, `printf '%s' '${HOSTILE}' >&2; exit 1`));
    const { stdout, stderr } = await assay(["bench"], {
      cwd: project.path,
      env: { ...NOT_HOSTED, RUNNER_TEMP: project.runner },
    });
    expect(stderr).toContain("forged");
    expectInert(stdout + stderr);
  });

  test.each([[["reach", HOSTILE, "--all"]], [[HOSTILE]], [["reach", ".", "--format", HOSTILE]]])(
    "in an error",
    async (args) => {
      const { status, stderr } = await assay(args);
      expect([status, stderr]).toEqual([2, expect.stringContaining("forged")]);
      expectInert(stderr);
    },
  );

  test("and select, whose lines another program runs, refuses one", async () => {
    const plan = inputs.write("plan.json", await shown(["affected", "--base", "HEAD~1", "--format", "json"]));
    const { status, stdout, stderr } = await assay(["select", "--base", "HEAD~1", "--plan", plan], {
      cwd: repository.path,
    });
    expect([status, stdout, stderr]).toEqual([4, "", expect.stringContaining("is not safe as an argument")]);
  });
});

test("only outcomes and verdicts are coloured, and only in text", async () => {
  const painted = async (...args: string[]): Promise<string[]> => {
    const { stdout } = await assay(args, { cwd: repository.path, env: { FORCE_COLOR: "1" } });
    return stdout
      .split("\x1b")
      .slice(1)
      .filter((part) => !part.startsWith("[39m"));
  };
  expect(await painted("reach", ".", "--sink", "dep:run")).toEqual(["[31mreachable"]);
  expect(await painted("bench", "check", "--results", RESULTS)).toContain("[32mpassed");
  expect(await painted("bench", "check", "--results", RESULTS, "--format", "markdown")).toEqual([]);
});

/** `assay determinism` with stand-in scanners whose rates and spreads were worked out beforehand. */
import { expect, test } from "bun:test";
import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { before, cyclonedx, openvex, record, scored, statement } from "../inventory/documents.ts";
import { assay, ROOT } from "../support/assay.ts";
import { forge } from "../support/bundles.ts";
import { tempFolder } from "../support/temp.ts";

const NAMES = ["a", "b", "c", "d"];
const purl = (name: string): string => `pkg:npm/${name}@1.0.0`;

/** Every package has one advisory, which scores 7.5. */
const findings = (scores: (number | null)[], more = {}): string =>
  `echo '${JSON.stringify(scores.map((score, at) => ({ purl: purl(NAMES[at]), vulnerability: `GHSA-${NAMES[at]}`, score, ...more[NAMES[at]] })))}'`;
const RIGHT = findings([7.5, 7.5, 7.5, 7.5]);
const COUNT = "read -r n < state/count; n=$((n + 1)); echo $n > state/count";
const READ = 'text=; while IFS= read -r line || [ -n "$line" ]; do text="$text$line"; done < "$1"';

function laboratory(script: string, settings = {}) {
  const folder = tempFolder({
    "app.cdx.json": JSON.stringify(cyclonedx([...NAMES, "x", "y", "z"].map(purl))),
    "app.vex.json": JSON.stringify(
      openvex(statement("CVE-a", purl("a"), "not_affected"), statement("CVE-x", purl("x"), "fixed")),
    ),
    "scan.sh": script,
    "state/count": "0\n",
    "scanners.json": JSON.stringify({
      scanners: [
        { name: "mine", command: ["sh", "scan.sh", "{sbom}", "--vex", "{vex}"], write: ["state"], ...settings },
      ],
    }),
    ...Object.fromEntries(
      NAMES.map((name) => [
        `feed/${name}.json`,
        JSON.stringify(record(`GHSA-${name}`, "npm", name, before("2.0.0"), { aliases: [`CVE-${name}`], ...scored() })),
      ]),
    ),
  });
  const run = (args: string[], env = {}) => assay(args, { cwd: folder.path, env });
  const BASE = [
    "determinism",
    "--sboms",
    "app.cdx.json",
    "--feed",
    "feed",
    "--config",
    "scanners.json",
    "--jobs",
    "1",
    "--output",
    "out",
  ];
  return {
    ...folder,
    run,
    text: (...flags: string[]) => run([...BASE, ...flags]),
    async measure(flags: string[] = [], env = {}) {
      const { status, stdout, stderr } = await run([...BASE, "--format", "json", ...flags], env);
      const summary = stdout && JSON.parse(stdout);
      return { status, stderr, summary, cell: summary?.cells?.[0] };
    },
  };
}

const everyFifth = `${COUNT}; if [ $((n % 5)) = 0 ]; then ${findings([7.5, null, 7.5, 7.5])}; else ${RIGHT}; fi`;

test("a flake in every fifth run", async () => {
  using lab = laboratory(everyFifth);
  const { status, stdout } = await lab.text();
  expect(status).toBe(1);
  expect(stdout).toMatchInlineSnapshot(`
    "Determinism of 1 scanner: 10 runs in canonical order, and 10 shuffled

    SBOM          Scanner  Status  Agreeing runs  Findings  Reference
    app.cdx.json  mine     flaky   16/20          4         4

    mine on app.cdx.json: the same bytes gave different findings

    Between runs           Field  Usually  Instead
    pkg:npm/b@1.0.0 CVE-b  score  7.5      none     in 4 runs

    Scanner  Determinism (k/n; 95% interval)  Order failures  CVSS delta              VEX
    mine     80.0% (16/20; 58.3% to 91.9%)    0               σ 0.00, mean 0.00, n 4  n/a

    Failed gate           Detail
    mine on app.cdx.json  80.0%; needs 95.0%

    Result: failed, at a threshold of 95.0%

    Bundle: out
    "
  `);
  expect((await lab.run(["verify", "out"])).status).toBe(0);
});

test("the threshold comes from a flag or a variable, and the flag wins", async () => {
  const statuses = [
    [["--threshold", "0.8"], "1"],
    [[], "0.8"],
    [[], "0.81"],
    [[], "80%"],
  ].map(async ([flags, value]) => {
    using lab = laboratory(everyFifth);
    return (await lab.measure(flags, { ASSAY_BENCH_DETERMINISM_THRESHOLD: value })).status;
  });
  expect(await Promise.all(statuses)).toEqual([0, 0, 1, 2]);
});

test("a flake that shows only in a shuffled run is not taken for order dependence", async () => {
  using lab = laboratory(`${COUNT}; if [ $n = 14 ]; then ${findings([7.5])}; else ${RIGHT}; fi`);
  const { status, cell } = await lab.measure();
  expect([status, cell.status, cell.determinism.value, cell.canonicalResults, cell.orderInvarianceFailures]).toEqual([
    0,
    "flaky",
    0.95,
    1,
    0,
  ]);
});

test("order dependence is kept apart from flakiness, and shrunk to the two components that matter", async () => {
  using lab = laboratory(`${READ}; case "$text" in *npm/y@*npm/x@*) ${findings([7.5, 7.5, 7.5])};; *) ${RIGHT};; esac`);
  const { cell } = await lab.measure(["--shrink"]);
  expect(cell).toMatchObject({
    status: "order-dependent",
    canonicalResults: 1,
    orderInvarianceFailures: 1,
    reproducer: { components: 2, minimal: true },
  });
  const [plain, reordered] = cell.reproducer.files.map((name) =>
    JSON.parse(readFileSync(lab.join("out", name), "utf8")).components.map(({ name }) => name),
  );
  expect([plain, reordered]).toEqual([
    ["x", "y"],
    ["y", "x"],
  ]);
  const rows = readFileSync(lab.join("out/results.csv"), "utf8").split("\n");
  expect(cell.determinism.k).toBe(rows.filter((row) => /canonical|shuffled/.test(row) && row.endsWith(",4,")).length);
  expect((await lab.run(["verify", "out", "--rerun"])).status).toBe(0);
});

test("a flake is shrunk to the component and the statement that it needs", async () => {
  const needs = `${READ}; sbom="$text"; set -- "\${3:-/dev/null}"; ${READ}; ${COUNT}`;
  using lab = laboratory(
    `${needs}; case "$((n % 3))$sbom$text" in 0*npm/z@*CVE-x*) ${findings([7.5])};; *) ${RIGHT};; esac`,
  );
  const { cell } = await lab.measure(["--vex", "app.vex.json", "--shrink"]);
  expect(cell).toMatchObject({ status: "flaky", reproducer: { components: 1, statements: 1 } });
  expect(cell.reproducer.files.map((name) => readFileSync(lab.join("out", name), "utf8")).join()).toMatch(
    /npm\/z@.*CVE-x/s,
  );
});

test.each([
  [
    "a constant offset",
    findings([8, 8, 8, 8], { a: { status: "fixed" } }),
    { n: 4, mean: 0.5, sigma: 0 },
    { sigmaAfter: 0, stable: true },
  ],
  // Deltas of 1, -1, 1 and -1; without the first, the spread is the root of 8/9.
  [
    "a spread",
    findings([8.5, 6.5, 8.5, 6.5], { a: { status: "fixed" } }),
    { n: 4, mean: 0, sigma: 1 },
    { sigmaAfter: 0.942809, stable: true },
  ],
  // After VEX the deltas are 7.5, 0, 0 and 0.
  ["ignored VEX", RIGHT, { n: 4, mean: 0, sigma: 0 }, { sigmaAfter: 3.247595, disagreements: 1, stable: false }],
])("%s", async (_, script, cvssDelta, vex) => {
  using lab = laboratory(script);
  const { status, cell } = await lab.measure(["--vex", "app.vex.json", "--runs", "2"]);
  expect([status, cell]).toMatchObject([0, { status: "deterministic", cvssDelta, vex }]);
  expect(cell.undetectedFlakeRate).toBeCloseTo(0.527, 3);
});

test.each([
  ["says nothing", "echo []", {}, "suspiciously-empty", 1, 0],
  [
    "answers about another SBOM",
    `echo '[{"purl": "${purl("q")}", "vulnerability": "CVE-q"}]'`,
    {},
    "suspiciously-empty",
    1,
    0,
  ],
  ["crashes", "echo broken >&2; exit 3", {}, "error", 4, 0],
  ["crashes once", `${COUNT}; [ $n = 7 ] || ${RIGHT}`, {}, "error", 4, 19],
  ["hangs", "while :; do :; done", { timeout: 0.2 }, "error", 4, 0],
  ["prints another format", "echo '{}'", {}, "error", 4, 0],
  ["cannot read the format", RIGHT, { formats: ["spdx-2"] }, "unsupported", 1, 0],
])("a scanner that %s never scores 100%%", async (_, script, settings, cellStatus, status, k) => {
  using lab = laboratory(script, settings);
  expect(await lab.measure()).toMatchObject({ status, cell: { status: cellStatus, determinism: { k, n: 20 } } });
});

test("a blind scanner's VEX is not called stable", async () => {
  using lab = laboratory("echo []");
  expect((await lab.measure(["--vex", "app.vex.json", "--runs", "1"])).summary.scanners[0].vexStable).toBeNull();
});

test("what the reference cannot judge is named", async () => {
  using lab = laboratory(RIGHT);
  lab.write("app.cdx.json", JSON.stringify(cyclonedx([...NAMES.map(purl), "pkg:npm/a@latest"])));
  expect((await lab.text("--runs", "1")).stdout).toContain("app.cdx.json  1: pkg:npm/a@latest GHSA-a\n");
});

test("what is wrong with an input is named, and nothing is written", async () => {
  using lab = laboratory(RIGHT);
  const refused = async (flags: string[], said: string, status = 2) => {
    expect(await lab.measure(flags)).toMatchObject({ status, summary: "", stderr: expect.stringContaining(said) });
    expect(existsSync(lab.join("out"))).toBe(false);
  };
  lab.write("cut.json", '{"bomFormat": "Cyc');
  await refused(["--sboms", "cut.json"], "cut.json is not UTF-8 JSON");
  await refused(["--vex", "app.cdx.json"], "app.cdx.json does not fit");
  await refused(["--scanner", "snyk"], "no scanner is named snyk");
  await refused(["--feed", "state"], "state holds no OSV record");
  await refused(["--runs", "0"], "a whole number");
  lab.write("scanners.json", JSON.stringify({ scanners: [{ name: "trivy", program: "trivy-of-elsewhere" }] }));
  await refused([], "the scanner trivy needs trivy-of-elsewhere, which is not on PATH");
});

test("a changed feed is named by --expect and by a rerun, and a forged summary is refused", async () => {
  using lab = laboratory(RIGHT);
  mkdirSync(lab.join("out"));
  expect((await lab.measure(["--runs", "1"], { ASSAY_DET_EXTRA_INPUTS: "scan.sh app.vex.json" })).status).toBe(0);
  expect(readFileSync(lab.join("out/inputs.sha256"), "utf8").replace(/\w{64}/g, "…")).toMatchInlineSnapshot(`
    "…  app.cdx.json
    …  app.vex.json
    …  feed/a.json
    …  feed/b.json
    …  feed/c.json
    …  feed/d.json
    …  scan.sh
    …  scanners.json
    # policy sha256:…
    "
  `);
  expect(await lab.measure()).toMatchObject({ status: 2, stderr: expect.stringContaining("out already exists") });

  appendFileSync(lab.join("feed/b.json"), "\n");
  const again = await lab.measure([
    "--expect",
    "out/inputs.sha256",
    "--extra-inputs",
    "scan.sh",
    "app.vex.json",
    "--output",
    "again",
  ]);
  expect(again).toMatchObject({ status: 4, stderr: expect.stringContaining("inputs.sha256: feed/b.json changed [") });
  expect(await lab.run(["verify", "out", "--rerun"])).toMatchObject({
    status: 4,
    stdout: expect.stringContaining("feed/b.json changed"),
  });
  forge(lab.join("out"), { "summary.json": (text) => text.replace('"findings": 4', '"findings": 0') });
  expect(await lab.run(["verify", "out"])).toMatchObject({
    status: 4,
    stderr: expect.stringContaining("summary.json does not follow"),
  });
});

test("names stay text in a spreadsheet", async () => {
  using lab = laboratory(RIGHT);
  cpSync(lab.join("app.cdx.json"), lab.join('=1+1,"é".json'));
  await lab.measure(["--runs", "1", "--sboms", '=1+1,"é".json']);
  expect(readFileSync(lab.join("out/results.csv"), "utf8")).toContain(
    `\nmine,"'=1+1,""é"".json",,canonical,0,,sha256:`,
  );
});

test("the example kit runs with nothing installed, gives the same bytes twice, and refuses an unlisted file", async () => {
  using folder = tempFolder();
  cpSync(join(ROOT, "examples/determinism"), folder.join("kit"), { recursive: true });
  folder.write("kit/feed/.gitkeep", "");
  appendFileSync(folder.join("kit/inputs.sha256"), `${Bun.SHA256.hash("", "hex")}  feed/.gitkeep\n`);
  const run = (output: string) =>
    assay(["determinism", "--inputs", "kit", "--probes", "--runs", "2", "--output", output, "--format", "json"], {
      cwd: folder.path,
    });
  const [first, second] = await Promise.all([run("one"), run("two")]);
  expect([first.status, first.stdout]).toEqual([0, second.stdout]);
  expect(readFileSync(folder.join("one/summary.json"), "utf8")).toBe(first.stdout);
  expect(
    JSON.parse(first.stdout)
      .cells.slice(0, 4)
      .map(({ findings, suppressed }) => [findings, suppressed]),
  ).toEqual([
    [1, 1],
    [1, 0],
    [3, 2],
    [1, 0],
  ]);
  expect((await assay(["verify", "one", "--inputs", "kit"], { cwd: folder.path })).stdout).toContain("reproduced  yes");
  folder.write("kit/feed/new.json", "{}");
  expect(await run("three")).toMatchObject({ status: 4, stderr: expect.stringContaining("feed/new.json is new") });
});

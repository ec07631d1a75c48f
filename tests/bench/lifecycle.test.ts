/** Bare `assay bench` with an outside analyzer: the ratchet, the baseline, publication and comparison. */
import { beforeAll, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { openRun } from "../../lib/bench/lifecycle/bundle.ts";
import { createHost } from "../../lib/host/host.ts";
import { ASSAY, assay } from "../support/assay.ts";
import {
  analyzerScript,
  benchProject,
  FAIR,
  MANIFEST,
  manifestOf,
  NOT_HOSTED,
  SETTINGS,
} from "../support/bench-project.ts";

const BETTER = { ...FAIR, second: "reachable" };
const RECKLESS = { ...BETTER, third: "present_unreached" };
const UPDATE = ["bench", "baseline", "update"];

const { files } = createHost({ read: ["/"] });

/** A checkpoint names no time and no commit, so one serves every project. */
let baseline: string;
beforeAll(async () => {
  using project = benchProject();
  expect((await project.assay(UPDATE)).status).toBe(0);
  baseline = readFileSync(project.join("trusted/baseline.json"), "utf8");
});

const withBaseline = () => benchProject(undefined, { "trusted/baseline.json": baseline });

test("the scorecard of a rejection", async () => {
  using project = withBaseline();
  project.analyzer(analyzerScript(RECKLESS));
  const { status, stdout } = await project.assay(["bench"], { GITHUB_RUN_ID: "7", GITHUB_RUN_ATTEMPT: "2" });
  expect(status).toBe(1);
  expect(
    stdout
      .replace(project.runner, "TEMP")
      .replace(/[\d.]+ ms/, "… ms")
      .replace(/of \w{12}/, "of COMMIT"),
  ).toMatchInlineSnapshot(`
    "Reachability benchmark, local diagnostic of COMMIT with uncommitted changes, on corpus unversioned: 6 cells, each captured twice

    Binding mine (subject)

    Sink        Label         Answer                   Verdict                   Evidence
    one/dead    no-caller     present_unreached        correct
    one/hidden  unanalysable  no_analysis              correct
    one/live    reachable     reachable                correct                   main > live
    one/opaque  opaque        conditionally_reachable  correct
    one/second  reachable     reachable                correct                   main > second
    one/third   reachable     present_unreached        MISS: unsafe suppression

    Measure (k/n; 95% interval)  mine
    Unsafe suppressions          1
    Precision                    100.0% (2/2; 34.2% to 100.0%)
    Recall                       66.6% (2/3; 20.7% to 93.8%)
    Dead sinks proven            100.0% (1/1; 20.6% to 100.0%)
    Gates named                  n/a
    Deterministic replay         100.0% (6/6; 60.9% to 100.0%)
    Undecided                    0
    Coverage                     4 complete, 1 partial, 1 unavailable
    Instrument failures          0
    Time to first path, p95      … ms
    Role                         subject

    Cohort          Cells  Captured  Reachable control  Unreachable control  Opaque control  Not analysable control
    native-program  6      yes       satisfied          satisfied            satisfied       satisfied

    C2 vector  Breadth  Positives right  Mean recall  Suppressed
    Baseline   1        2                1/3          1
    This run   1        3                2/3          1

    Cell             Since the baseline                                                                        Exception
    one/second@mine  no_analysis, unavailable (undecided) to reachable, complete (correct)
    one/third@mine   no_analysis, unavailable (undecided) to present_unreached, complete (unsafe-suppression)

    Safeguards: required-cohorts held, suppressions FAILED, recall held, precision held, coverage held, outcomes FAILED, instruments held, sidecar held

    Decision: rejected

    Reason        Detail
    suppressions  one/third@mine is unsafe
    outcomes      one/third@mine went from no_analysis to present_unreached

    Bundle: TEMP/assay-reachability/published/github-7/attempt-2
    "
  `);
});

test("better is accepted, equal is held, and more recall does not buy one unsafe suppression", async () => {
  using project = withBaseline();
  const judged = async (answers) => {
    project.analyzer(analyzerScript(answers));
    const { status, report } = await project.bench();
    expect(openRun(files, report.bundle).report.decision).toBe(report.decision);
    return [status, report.decision, report.reasons.map(({ code }) => code)];
  };
  expect(await judged(BETTER)).toEqual([0, "accepted", ["progress"]]);
  expect(await judged(FAIR)).toEqual([0, "held", ["no-progress"]]);
  expect(await judged(RECKLESS)).toEqual([1, "rejected", ["suppressions", "outcomes"]]);
});

test("it derives its identity, and accepts no commit, run key or mode", async () => {
  using project = benchProject();
  const head = { commit: project.git("rev-parse", "HEAD"), tree: project.git("rev-parse", "HEAD^{tree}") };
  expect((await project.bench()).report.route).toEqual({
    name: "local",
    analyzer: head,
    harness: head,
    dirty: false,
    reviewed: {},
  });
  for (const args of [["--commit", head.commit], ["--run-key", "k"], ["--mode", "candidate"], [head.commit]]) {
    expect((await project.assay(["bench", ...args])).status).toBe(2);
  }
  expect(project.git("status", "--porcelain")).toBe("");
});

test("raw replies stay private, and a hosted attempt is published once", async () => {
  using project = benchProject(analyzerScript(FAIR, 'echo "secret chatter in $PWD" >&2'));
  const hosted = { GITHUB_RUN_ID: "7", GITHUB_RUN_ATTEMPT: "2" };
  const { bundle } = (await project.bench(hosted)).report;
  expect(bundle).toBe(join(project.runner, "assay-reachability/published/github-7/attempt-2"));
  const raw = join(project.runner, "assay-reachability/private/github-7/attempt-2/mine.json");
  expect(readFileSync(raw, "utf8")).toContain("secret chatter");
  expect(statSync(dirname(raw)).mode & 0o077).toBe(0);
  const published = readdirSync(bundle)
    .map((name) => readFileSync(join(bundle, name), "utf8"))
    .join();
  for (const secret of ["secret chatter", project.path, project.runner]) expect(published).not.toContain(secret);
  expect(await project.bench(hosted)).toMatchObject({
    status: 4,
    stderr: expect.stringContaining("already published"),
  });
});

test("a pull request is judged by its base branch's baseline, so it cannot grade itself", async () => {
  using project = withBaseline();
  project.git("update-ref", "refs/remotes/origin/main", "HEAD");
  project.analyzer(analyzerScript({ ...FAIR, live: "no_analysis" }));
  project.git("rm", "--quiet", "trusted/baseline.json");
  await project.assay(UPDATE);
  project.commit();
  expect((await project.bench()).report.decision).toBe("held");
  expect((await project.bench({ GITHUB_BASE_REF: "main" })).report.decision).toBe("rejected");
  expect(await project.bench({ GITHUB_BASE_REF: "other" })).toMatchObject({
    status: 4,
    stderr: expect.stringContaining("base-missing"),
  });
});

test("an exception with the printed digest lets a soundness fix land, and the baseline keeps its reason", async () => {
  using project = withBaseline();
  project.analyzer(analyzerScript({ ...FAIR, dead: "no_analysis" }));
  const { report } = await project.bench();
  expect(report.decision).toBe("rejected");
  expect((await project.assay(UPDATE)).status).toBe(1);

  const { digest } = report.baseline.moved[0];
  project.write(
    "assay.toml",
    `${SETTINGS}\n[[exception]]\ncell = "one/dead@mine"\ndigest = "${digest}"\nreason = "The proof was unsound."\n`,
  );
  expect((await project.bench()).report.decision).toBe("held");
  expect((await project.assay(UPDATE)).status).toBe(0);
  const { reasons } = JSON.parse(readFileSync(project.join("trusted/baseline.json"), "utf8"));
  expect(reasons).toEqual([{ sampleId: "one", sinkId: "dead", binding: "mine", reason: "The proof was unsound." }]);
});

test("when the corpus changes, only shared cells are compared, and no trend is shown", async () => {
  using project = withBaseline();
  const before = (await project.bench()).report.bundle;
  const { sinks } = JSON.parse(manifestOf());
  const labels = Object.fromEntries(sinks.map(({ sinkId, ...label }) => [sinkId, label]));
  const { third: _, ...kept } = labels;
  project.write(MANIFEST, manifestOf({ ...kept, second: { expected: "opaque" }, fourth: { expected: "reachable" } }));
  const { report } = await project.bench();
  const sinksOf = (kind) => report.baseline[kind].map(({ sinkId }) => sinkId);
  expect([report.decision, report.baseline.shared, ...["new", "changed", "removed"].map(sinksOf)]).toEqual([
    "held",
    4,
    ["fourth"],
    ["second"],
    ["third"],
  ]);

  expect(await project.assay(["bench", "compare", before, report.bundle])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("different-populations"),
  });
  expect((await project.assay(["bench", "compare", before, report.bundle, "--shared"])).stdout).toContain(
    "Measured on 4 cases",
  );
  expect(await project.assay(UPDATE)).toMatchObject({ status: 2, stderr: expect.stringContaining("reason-required") });
  expect((await project.assay([...UPDATE, "--reason", "Relabelled."])).status).toBe(0);
});

test("a peer decides nothing, and its unsafe suppressions come first in a comparison", async () => {
  const peer = '\n[[binding]]\nname = "theirs"\npeer = true\ncommand = ["sh", "theirs", "{target}", "{name}"]\n';
  using project = benchProject(undefined, { "assay.toml": SETTINGS + peer, theirs: analyzerScript(RECKLESS) });
  const { status, report } = await project.bench();
  expect([status, report.decision]).toEqual([0, "held"]);
  const { stdout } = await project.assay(["bench", "compare", report.bundle]);
  expect(
    stdout
      .replace(report.bundle, "BUNDLE")
      .replace(report.bundle, "BUNDLE")
      .replace(/^(Time to first path).*/m, "$1 …"),
  ).toMatchInlineSnapshot(`
    "Side by side: 1 unsafe suppression

    Suppressed by  Sink that can run
    theirs         one/third

    Measured on 6 cases:

    Measure (k/n; 95% interval)  mine                                  theirs
    Unsafe suppressions          0                                     1
    Precision                    100.0% (1/1; 20.6% to 100.0%)         100.0% (2/2; 34.2% to 100.0%)
    Recall                       33.3% (1/3; 6.1% to 79.2%)            66.6% (2/3; 20.7% to 93.8%)
    Dead sinks proven            100.0% (1/1; 20.6% to 100.0%)         100.0% (1/1; 20.6% to 100.0%)
    Gates named                  n/a                                   n/a
    Deterministic replay         100.0% (6/6; 60.9% to 100.0%)         100.0% (6/6; 60.9% to 100.0%)
    Undecided                    2                                     0
    Coverage                     2 complete, 1 partial, 3 unavailable  4 complete, 1 partial, 1 unavailable
    Instrument failures          0                                     0
    Time to first path …
    Role                         subject                               peer

    Column  From
    mine    BUNDLE
    theirs  BUNDLE
    "
  `);
  const markdown = await project.assay(["bench", "report", "--results", report.bundle, "--format", "markdown"]);
  expect(markdown.stdout).toContain("| Unsafe suppressions | 0 | 1 |");
  expect(markdown.stdout).not.toContain(project.runner);
});

test("a kill leaves a whole publication or none", async () => {
  using project = benchProject();
  const published = join(project.runner, "assay-reachability/published");
  const leaves = () => (existsSync(published) ? readdirSync(published) : []);
  const env = { ...process.env, ...NOT_HOSTED, RUNNER_TEMP: project.runner, TMPDIR: project.runner };
  const hidden = () => leaves().filter((name) => name.startsWith("."));
  // One run is killed while it captures, and one while it stages. tests/full/durability.test.ts stops it at each write.
  for (const stage of ["capture", "staging"]) {
    const [known, earlier] = [new Set(hidden()), leaves().length];
    const child = Bun.spawn([...ASSAY, "bench"], {
      cwd: project.path,
      env,
      stdout: "ignore",
      stderr: "ignore",
    });
    const hasBegun = () => {
      if (stage === "capture")
        return (
          [...new Bun.Glob("assay-*/assay-*/binding-mine").scanSync({ cwd: project.runner, onlyFiles: false })].length >
          0
        );
      const staged = hidden().find((name) => !known.has(name));
      return staged ? readdirSync(join(published, staged)).length > 0 : leaves().length > earlier;
    };
    while (child.exitCode === null && !(await Promise.try(hasBegun).catch(() => true))) await Bun.sleep(2);
    child.kill("SIGKILL");
    await child.exited;
  }
  expect((await project.bench()).status).toBe(0);
  const visible = leaves().filter((name) => !name.startsWith("."));
  expect(visible.length).toBeOneOf([1, 2, 3]);
  for (const name of visible) expect(openRun(files, join(published, name)).report.decision).toBe("held");
});

test("bench init writes a project that runs as it stands, and replaces nothing", async () => {
  using project = benchProject();
  expect(await project.assay(["bench", "init"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("already exists"),
  });
  expect((await project.assay(["bench", "init", "new bench"])).status).toBe(0);
  const env = { ...NOT_HOSTED, RUNNER_TEMP: project.runner };
  const { stdout } = await assay(["bench", "--format", "json"], { cwd: project.join("new bench"), env });
  expect(JSON.parse(stdout)).toMatchObject({ decision: "held", samples: [{ verdict: "correct" }] });
});

test("without assay.toml a local run says what it measures, and a hosted one fails", async () => {
  using project = withBaseline();
  project.git("rm", "--quiet", "assay.toml");
  // starter.test.ts sees such a run to its end.
  const env = { ...process.env, ...NOT_HOSTED, RUNNER_TEMP: project.runner };
  const child = Bun.spawn([...ASSAY, "bench"], { cwd: project.path, env, stdout: "ignore", stderr: "pipe" });
  const { value: said } = await child.stderr.getReader().read();
  child.kill();
  await child.exited;
  expect(Buffer.from(said).toString()).toContain("embedded corpus");
  expect(await project.bench({ GITHUB_RUN_ID: "7", GITHUB_RUN_ATTEMPT: "1" })).toMatchObject({
    status: 4,
    stdout: "",
    stderr: expect.stringContaining("no-project"),
  });
});

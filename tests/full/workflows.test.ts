import { describe, expect, test } from "bun:test";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { SETTINGS } from "../../lib/authority/ci-settings.ts";
import { DIST, distAssay, execute, ROOT } from "../support/assay.ts";
import { scratchComparisons } from "../support/comparisons.ts";
import { scratchRepository } from "../support/repository.ts";
import { type ScratchRunner, scratchRunner } from "../support/runner.ts";
import { tempFolder } from "../support/temp.ts";
import { runJob, WORKFLOW_FOLDER, WORKFLOWS } from "../support/workflow.ts";

const benchmark = WORKFLOWS["reachability-benchmark.yml"];
const audit = WORKFLOWS["reachability-audit.yml"];
const JOBS = Object.values(WORKFLOWS).flatMap(({ jobs }) => Object.values(jobs));
const STEPS = JOBS.flatMap(({ steps }) => steps);

test.each(Object.keys(WORKFLOWS))("actionlint passes %s", async (name) => {
  expect(await execute(["actionlint", join(WORKFLOW_FOLDER, name)])).toEqual({ status: 0, stdout: "", stderr: "" });
});

describe("the commands that the workflows name", () => {
  const calls = STEPS.flatMap(({ run = "" }) => [...run.matchAll(/"\$ASSAY_BIN"((?: [a-z][\w-]*)+)(.*)/g)]);
  const commands = new Map(calls.map(([, words, rest]) => [`${words}${rest}`.trim(), { words, rest }]));

  test("are all found", () => {
    const mentions = STEPS.flatMap(({ run = "" }) => run.match(/ASSAY_BIN/g) ?? []);
    expect(calls.length).toBeGreaterThan(0);
    expect(calls).toHaveLength(mentions.length);
  });

  test.each([...commands])("assay %s exists", async (_, { words, rest }) => {
    const { stdout } = await distAssay([...words.trim().split(" "), "--help"]);
    expect(stdout).toStartWith(`Usage: assay${words} [options]`);
    for (const flag of rest.match(/--[\w-]+/g) ?? []) expect(stdout).toContain(`\n  ${flag} `);
  });
});

describe("privileges", () => {
  test("no expression is interpolated into a shell", () => {
    expect(STEPS.filter(({ run }) => run?.includes("${{"))).toEqual([]);
  });

  test("only GitHub's own actions are used, and a checkout keeps no token", () => {
    for (const { uses, with: inputs } of STEPS.filter((step) => step.uses)) {
      expect(uses).toMatch(/^actions\/[\w-]+@v\d+$/);
      if (uses.startsWith("actions/checkout")) expect(inputs["persist-credentials"]).toBe(false);
    }
  });

  test("the jobs that may write run nothing from the repository", () => {
    for (const { permissions } of Object.values(WORKFLOWS)) expect(permissions).toEqual({});
    const privileged = JOBS.filter(({ permissions }) => !Bun.deepEquals(permissions, { contents: "read" }));
    expect(new Set(privileged)).toEqual(new Set([benchmark.jobs.comment, WORKFLOWS["release.yml"].jobs.publish]));
    for (const { uses, run } of privileged.flatMap(({ steps }) => steps))
      expect(uses ?? run).toMatch(/^(gh (pr comment|release create) |actions\/download-artifact@)/);
  });

  test("the audit starts only by hand, and is given every trust setting", () => {
    expect(Object.keys(benchmark.on)).toEqual(["pull_request", "push", "schedule", "workflow_dispatch"]);
    expect(Object.keys(audit.on)).toEqual(["workflow_dispatch"]);
    expect(audit.env).toEqual(
      Object.fromEntries(Object.values(SETTINGS).map((name) => [name, `\${{ vars.${name} }}`])),
    );
  });

  test("every job that has an Assay ends by cleaning up, whatever happened", () => {
    for (const { steps } of JOBS.filter((job) => job.steps.some(({ run }) => run?.includes("ASSAY_BIN")))) {
      expect(steps.at(-1)).toMatchObject({ if: expect.stringContaining("always()"), run: '"$ASSAY_BIN" ci clean\n' });
    }
  });
});

describe("the shell steps, on a scratch runner", () => {
  /** Runs the three measured jobs, each on a runner of its own, and then the aggregate. */
  async function runWorkflow(pin?: string, isDownloaded = true) {
    using store = tempFolder();
    using comparisons = scratchComparisons(pin);
    const needs = {};
    const context: Record<string, string> = {};
    const failed = {};
    for (const job of benchmark.jobs.aggregate.needs) {
      using runner = scratchRunner();
      const { failures, context: own } = await runJob(runner, benchmark.jobs[job], {
        cwd: job === "benchmark" ? ROOT : comparisons.path,
        env: { ...comparisons.env, GITHUB_JOB: job },
        context: { "github.job": job },
        action(uses, { path, name }) {
          if (uses.includes("upload")) cpSync(path, store.join(name), { recursive: true });
        },
      });
      expect(readdirSync(runner.path)).toEqual(["commands"]);
      expect(runner.text("GITHUB_STEP_SUMMARY")).toMatch(/^## Reachability benchmark.*Decision: /s);
      expect(own["steps.summary.outputs.comment"]).toBe(runner.text("GITHUB_STEP_SUMMARY"));
      const artifact = own["steps.published.outputs.artifact"];
      needs[job] = { result: Object.keys(failures).length > 0 ? "failure" : "success", outputs: { artifact } };
      context[`needs.${job}.outputs.artifact`] = artifact;
      failed[job] = failures;
    }
    const artifacts = readdirSync(store.path);
    expect(artifacts).toHaveLength(3);
    for (const name of artifacts) expect((await distAssay(["verify", store.join(name)])).status).toBe(0);

    using runner = scratchRunner();
    const { failures } = await runJob(runner, benchmark.jobs.aggregate, {
      context: { ...context, "toJSON(needs)": JSON.stringify(needs) },
      action(uses, { path, name }) {
        if (isDownloaded && uses.includes("download")) cpSync(store.join(name), path, { recursive: true });
      },
    });
    return { ...failed, aggregate: failures };
  }

  test("each job uploads a bundle that verifies and shows its scorecard, and the aggregate needs them", async () => {
    expect(await runWorkflow()).toEqual({ benchmark: {}, go: {}, python: {}, aggregate: {} });
    expect(await runWorkflow(undefined, false)).toMatchObject({ aggregate: { Aggregate: 4 } });
  });

  test("a run that misses a target fails the benchmark job, though no baseline objects", async () => {
    using corpus = tempFolder();
    for (const id of ["gt-0001", "gt-0007"])
      cpSync(join(ROOT, "corpus/basic", id), corpus.join(id), { recursive: true });
    const results = corpus.join("results.json");
    const steps = benchmark.jobs.benchmark.steps.filter(({ name }) => name === "Enforce the targets");
    const enforce = async () => {
      expect((await distAssay(["bench", "run", "--corpus", corpus.path, "--output", results])).status).toBe(0);
      using runner = scratchRunner();
      return (await runJob(runner, { steps }, { context: { "steps.published.outputs.bundle": results } })).failures;
    };
    expect(await enforce()).toEqual({});

    const manifest = await Bun.file(corpus.join("gt-0001/sample.manifest.json")).json();
    manifest.sinks[0].expectedPaths = [["main", "another_caller", "store_field"]];
    corpus.write("gt-0001/sample.manifest.json", JSON.stringify(manifest));
    expect(await enforce()).toEqual({ "Enforce the targets": 1 });
  });

  test("without Semgrep both comparisons fail, and so does the aggregate", async () => {
    const missing = { "Provide Semgrep": 4, "Run the comparison": 4 };
    expect(await runWorkflow("")).toEqual({ benchmark: {}, go: missing, python: missing, aggregate: { Aggregate: 1 } });
  });

  test("an audit without trust settings is an intended skip", async () => {
    using runner = scratchRunner();
    const env = { GITHUB_EVENT_NAME: "workflow_dispatch", GITHUB_REF: "refs/heads/main", GITHUB_SHA: "a".repeat(40) };
    const { context } = await runJob(runner, audit.jobs.route, { env });
    const route = { result: "success", outputs: { trusted: context["steps.route.outputs.trusted"] } };
    const needs = { "toJSON(needs)": JSON.stringify({ route, trusted: { result: "skipped", outputs: {} } }) };
    const { failures, results } = await runJob(runner, audit.jobs.aggregate, { context: needs });
    expect(failures).toEqual({});
    expect(results.Aggregate.stdout).toContain("nothing was measured");
  });
});

describe("provide-assay", () => {
  function provide(runner: ScratchRunner, workspace: string) {
    return execute([join(ROOT, ".github/provide-assay")], { env: { ...runner.env, GITHUB_WORKSPACE: workspace } });
  }

  test("builds the checked-out commit in the tools folder, which that build can then remove", async () => {
    using runner = scratchRunner();
    using checkout = scratchRepository({ Makefile: "dist:\n\tfalse\n" });
    checkout.git("switch", "--quiet", "--detach");
    checkout.commit({ Makefile: `dist:\n\tmkdir dist && cp '${DIST}' dist/assay\n` });
    expect((await provide(runner, checkout.path)).status).toBe(0);
    const { ASSAY_BIN } = runner.assigned("GITHUB_ENV");
    expect(ASSAY_BIN).toStartWith(`${runner.locations.tools}/`);
    expect(checkout.git("status", "--porcelain", "--ignored")).toBe("");
    expect((await execute([ASSAY_BIN, "ci", "clean"], { env: runner.env })).status).toBe(0);
    expect(existsSync(runner.locations.tools)).toBe(false);
  });

  test("a failed build leaves and exports nothing", async () => {
    using runner = scratchRunner();
    using checkout = scratchRepository({ Makefile: "dist:\n\tfalse\n" });
    expect((await provide(runner, checkout.path)).status).not.toBe(0);
    expect(readdirSync(runner.path)).toEqual(["commands"]);
    expect(runner.text("GITHUB_ENV")).toBe("");
  });
});

/** The shell steps of the three workflows for test selection, on a scratch runner. */
import { expect, test } from "bun:test";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Profile } from "../../../lib/selection/driver/profile.ts";
import { execute, ROOT } from "../../support/assay.ts";
import { driverProject, jsModule, jsProject, readJson } from "../../support/pr-tests.ts";
import { scratchRepository } from "../../support/repository.ts";
import { scratchRunner } from "../../support/runner.ts";
import { type Job, runJob, WORKFLOWS } from "../../support/workflow.ts";

const pullRequest = WORKFLOWS["pr-tests.yml"];
const qualification = WORKFLOWS["pr-tests-qualification.yml"];
const controlPlane = WORKFLOWS["ci-control-plane.yml"];

const eventOf = (base: string, head: string) => ({
  "github.event.pull_request.base.sha": base,
  "github.event.pull_request.head.sha": head,
});

test("the pins are empty, and the shipped profile is one", () => {
  expect(pullRequest.env).toEqual({ TOOL_SOURCE: "", QUALIFICATION_COMMIT: "", QUALIFICATION_SHA256: "" });
  expect(Profile.parse(readJson(join(ROOT, ".github/pr-tests.profile.json"))).policy.rows).toBe(200);
});

test("a campaign in shards qualifies a pull request, which runs in full until the pin is set", async () => {
  const profile = { runner: "bun", policy: { rows: 2, informative: 1 } };
  using project = driverProject(jsProject('import { test } from "bun:test";'), profile, { compiled: true });
  using runner = scratchRunner();
  const { repository, work } = project;
  for (const name of ["history", "tested"]) symlinkSync(repository.path, work.join(name));
  repository.commit({ "a.js": jsModule(1) });
  const PR_TESTS = join(ROOT, "dist/assay-pr-tests");
  const built = (await execute([PR_TESTS, "--source-commit"])).stdout.trim();
  const provided = {
    PR_TESTS,
    PR_TESTS_SOURCE: built === "unknown" ? "a".repeat(40) : built,
    PR_TESTS_TOOLCHAIN: process.execPath,
    PR_TESTS_PROFILE: work.join("profile.json"),
    GITHUB_SHA: repository.commit({ "b.js": jsModule(1) }),
  };
  async function summaryOf(job: Job, context = {}, env = {}): Promise<string> {
    runner.write("commands/summary", "");
    const steps = job.steps
      .filter(({ run }) => run?.startsWith('"$PR_TESTS"'))
      .map((step) => ({ ...step, run: step.run.replace('"$PR_TESTS"', `$& --runtime '${work.join("runtime")}'`) }));
    const { results } = await runJob(runner, { steps }, { cwd: work.path, context, env: { ...provided, ...env } });
    expect(Object.values(results)).toMatchObject([{ status: 0 }]);
    return runner.text("GITHUB_STEP_SUMMARY");
  }

  await summaryOf(qualification.jobs.freeze);
  for (const shard of ["1", "2"])
    await summaryOf(qualification.jobs.shadow, { "matrix.shard": shard, "strategy.job-total": "2" });
  expect(await summaryOf(qualification.jobs.qualify)).toStartWith("## Qualification: PASS");

  const [, base, , head, , GITHUB_SHA] = project.pullRequest({ "a.js": jsModule(2) });
  const tests = (pins: object) => summaryOf(pullRequest.jobs.tests, eventOf(base, head), { GITHUB_SHA, ...pins });
  expect(await tests(pullRequest.env)).toMatch(/^## Tests passed: ran the full suite.*unqualified/s);
  await execute(["mv", work.join("result"), work.join("unpinned")]);
  const reviewed = readFileSync(work.join("verdict/qualification.json"));
  work.write("qualified/.github/qualifications/pr-tests.json", reviewed);
  const QUALIFICATION_SHA256 = Bun.CryptoHasher.hash("sha256", reviewed, "hex");
  expect(await tests({ QUALIFICATION_SHA256 })).toStartWith("## Tests passed: ran 1 of 2 units");
});

test("provide-pr-tests builds its own checkout, and exports a Bun that starts", async () => {
  using runner = scratchRunner();
  using tools = scratchRepository({ Makefile: "dist:\n\tmkdir dist\n" });
  cpSync(join(ROOT, ".github/provide-pr-tests"), tools.join(".github/provide-pr-tests"));
  tools.write("node_modules/@oven/bun-linux-x64-musl/bin/bun", "#!/bin/sh\nexit 1\n", 0o755);
  const bun = tools.write("node_modules/bun/bin/bun.exe", "#!/bin/sh\n", 0o755);
  expect((await execute([tools.join(".github/provide-pr-tests")], { env: runner.env })).status).toBe(0);
  expect(runner.assigned("GITHUB_ENV")).toEqual({
    PR_TESTS: tools.join("dist/assay-pr-tests"),
    PR_TESTS_SOURCE: tools.git("rev-parse", "HEAD"),
    PR_TESTS_TOOLCHAIN: bun,
    PR_TESTS_PROFILE: tools.join(".github/pr-tests.profile.json"),
  });
});

test("the control plane runs one script of the default branch, which fails only a change to .github/", async () => {
  expect(Object.values(WORKFLOWS).filter(({ on }) => "pull_request_target" in on)).toEqual([controlPlane]);
  const job = controlPlane.jobs["control-plane"];
  expect(job.steps.map((step) => step.run ?? step.with.path ?? ".")).toEqual([
    ".",
    "proposed",
    '.github/check-control-plane proposed "$BASE" "$HEAD"',
  ]);

  using runner = scratchRunner();
  using clone = scratchRepository({ ".github/pins": "a\n" });
  symlinkSync(clone.path, runner.join("proposed"));
  const start = clone.git("rev-parse", "HEAD");
  const base = clone.commit({ ".github/pins": "changed on the base alone\n" });
  clone.git("switch", "--quiet", "--detach", start);
  const innocent = clone.commit({ "docs/.github": "" });
  clone.git("mv", ".github/pins", "elsewhere");
  const statuses = [];
  for (const head of [innocent, clone.commit(), "f".repeat(40)]) {
    const { results } = await runJob(runner, job, { cwd: runner.path, context: eventOf(base, head) });
    statuses.push(...Object.values(results).map(({ status }) => status));
  }
  expect(statuses).toEqual([0, 1, 128]);
});

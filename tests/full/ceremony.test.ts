/** Executes the shell blocks of docs/authority.md as they are printed, with real openssl and the compiled Assay. */
import { afterAll, describe, expect, test } from "bun:test";
import { cpSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SETTINGS } from "../../lib/authority/ci-settings.ts";
import { SUBJECT } from "../../lib/authority/inventory.ts";
import type { Report } from "../../lib/bench/lifecycle/documents.ts";
import { DIST, distAssay, execute, ROOT } from "../support/assay.ts";
import { analyzerScript, benchProject, FAIR } from "../support/bench-project.ts";
import { GIT_ENVIRONMENT } from "../support/repository.ts";
import { scratchRunner } from "../support/runner.ts";
import { tempFolder } from "../support/temp.ts";
import { runJob, WORKFLOWS } from "../support/workflow.ts";

const guide = readFileSync(join(ROOT, "docs/authority.md"), "utf8");
const blocks = [...guide.matchAll(/^```sh\n(.*?)^```$/gms)].map(([, block]) => block);
const signFunction = blocks.find((block) => block.startsWith("sign()"));

const repository = benchProject();
const secure = tempFolder();
const keys = tempFolder();
const outer = scratchRunner();
afterAll(() => {
  for (const folder of [repository, secure, keys, outer]) folder[Symbol.dispose]();
});

const head = (): string => repository.git("rev-parse", "HEAD");

function shell(...script: string[]) {
  const env = {
    ...outer.env,
    ...GIT_ENVIRONMENT,
    GITHUB_RUN_ID: undefined,
    SECURE: secure.path,
    KEYS: keys.path,
    PATH: `${dirname(DIST)}:${process.env.PATH}`,
  };
  return execute(["bash", "-euo", "pipefail", "-c", script.join("\n")], { cwd: repository.path, env });
}

async function verifiedReport(bundle: string) {
  expect(await distAssay(["verify", bundle])).toMatchObject({ status: 0, stderr: "" });
  return Bun.file(join(bundle, "report.json")).json();
}

/** Follows the guide's last block for the checked-out commit. */
async function judge() {
  const { status, stderr } = await shell(signFunction, blocks.at(-1));
  expect(stderr).not.toContain("error");
  const published = secure.join(`${head()}-run/assay-reachability/published`);
  const [bundle] = new Bun.Glob("local-*").scanSync({ cwd: published, onlyFiles: false, absolute: true });
  return { status, report: await verifiedReport(bundle) };
}

/** Runs the audit workflow's trusted job for the checked-out commit. */
async function trustedJob(controller: string, harness: string) {
  using runner = scratchRunner();
  using store = tempFolder();
  const env = {
    GITHUB_EVENT_NAME: "workflow_dispatch",
    GITHUB_REF: "refs/heads/main",
    GITHUB_SHA: head(),
    [SETTINGS.enabled]: "true",
    [SETTINGS.ref]: "refs/heads/main",
    [SETTINGS.baselineHarness]: harness,
    [SETTINGS.controllerRoot]: controller,
  };
  const { failures } = await runJob(runner, WORKFLOWS["reachability-audit.yml"].jobs.trusted, {
    cwd: repository.path,
    env,
    action(uses, { path }) {
      if (uses.includes("upload")) cpSync(path, store.join("artifact"), { recursive: true });
    },
  });
  expect([...new Bun.Glob("assay-*").scanSync({ cwd: runner.path, onlyFiles: false })]).toEqual([]);
  return { failures, report: await verifiedReport(store.join("artifact")) };
}

// Each step builds on the one before it.
describe("the ceremony", () => {
  const revision = head();
  let baseline: Report;

  test("records a reviewed baseline, and commits no key, policy or signature", async () => {
    const { status, stderr } = await shell(...blocks.slice(0, -1));
    expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringContaining("error") });
    baseline = await verifiedReport(secure.join("published"));
    const harness = { commit: repository.git("rev-parse", "HEAD^") };
    expect(baseline.route).toMatchObject({ name: "baseline", analyzer: { commit: revision }, harness });
    const committed = repository.git("ls-files", "trusted/authority");
    expect(committed).toContain("baseline-checkpoint.json");
    expect(committed).not.toMatch(/signature|review-trust|envelope|\.key/);
  });

  test("holds an equal analyzer", async () => {
    expect(await judge()).toMatchObject({ status: 1, report: { decision: "held", route: { name: "candidate" } } });
  });

  test("the curator that is pinned separately makes the same subject", async () => {
    const curator = [`${DIST}-authority`, "prepare-candidate", secure.join("again")];
    expect((await execute(curator, { cwd: repository.path })).status).toBe(0);
    expect(readFileSync(secure.join("again", SUBJECT))).toEqual(readFileSync(secure.join(head(), SUBJECT)));
  });

  test("accepts a better one", async () => {
    repository.analyzer(analyzerScript({ ...FAIR, second: "reachable" }));
    const own = { commit: repository.commit() };
    expect(await judge()).toMatchObject({
      status: 0,
      report: { decision: "accepted", route: { analyzer: own, harness: own } },
    });
  });

  test("rejects one that gains recall but suppresses a live sink, and publishes the evidence", async () => {
    repository.analyzer(analyzerScript({ ...FAIR, second: "reachable", third: "present_unreached" }));
    repository.commit();
    const { status, report } = await judge();
    expect({ status, decision: report.decision }).toEqual({ status: 1, decision: "rejected" });
    expect(report.metrics.recall).toBeGreaterThan(baseline.metrics.recall);
    expect(report.samples.filter(({ verdict }) => verdict === "unsafe-suppression")).toHaveLength(1);
  });

  test("the audit workflow uploads that rejection", async () => {
    const { failures, report } = await trustedJob(secure.join(head()), baseline.route.harness.commit);
    expect(failures).toEqual({ "Run the lifecycle": 1 });
    expect(report).toMatchObject({ decision: "rejected", route: { name: "candidate" } });
  });

  test("the audit workflow verifies the baseline at its harness", async () => {
    repository.git("switch", "--quiet", "--detach", baseline.route.harness.commit);
    const { failures, report } = await trustedJob(secure.join("baseline"), head());
    expect(failures).toEqual({});
    expect(report).toMatchObject({ route: baseline.route, vector: baseline.vector });
  });
});

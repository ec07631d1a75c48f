import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { aggregate, aggregateStatus } from "../../lib/authority/ci-aggregate.ts";
import { Needs } from "../../lib/authority/ci-documents.ts";
import { routeEvent } from "../../lib/authority/ci-route.ts";
import { NEEDS_VARIABLE, SETTINGS } from "../../lib/authority/ci-settings.ts";
import { ENVELOPE_VARIABLE } from "../../lib/authority/controller-paths.ts";
import { type AuditedRoute, envelopeOf, routeInventory } from "../../lib/authority/inventory.ts";
import { createHost } from "../../lib/host/host.ts";
import { fitMarkdown, MAX_COMMENT_BYTES } from "../../lib/report/ci.ts";
import { assay } from "../support/assay.ts";
import { thrownBy } from "../support/errors.ts";
import { type ScratchRunner, scratchRunner } from "../support/runner.ts";
import { tempFolder } from "../support/temp.ts";

type Variables = Record<string, string | undefined>;

const HARNESS = "a".repeat(40);
const COMMIT = "b".repeat(40);
const TRUSTED: Variables = {
  GITHUB_EVENT_NAME: "workflow_dispatch",
  GITHUB_REF: "refs/heads/main",
  GITHUB_SHA: COMMIT,
  [SETTINGS.enabled]: "true",
  [SETTINGS.ref]: "refs/heads/main",
  [SETTINGS.baselineHarness]: HARNESS,
  [SETTINGS.controllerRoot]: "/controller",
  [SETTINGS.forbiddenSha]: "",
};

function ci(runner: ScratchRunner, args: string[], env: Variables = {}) {
  return assay(["ci", ...args], { cwd: runner.path, env: { ...runner.env, ...env } });
}

const refused = (code: string) => ({ status: 4, stdout: "", stderr: expect.stringContaining(`[${code}]`) });

describe("route", () => {
  const route = (changes: Variables) => routeEvent((name) => ({ ...TRUSTED, ...changes })[name]);

  test.each(["workflow_dispatch", "push", "schedule"])("%s is trusted when every setting agrees", (event) => {
    expect(route({ GITHUB_EVENT_NAME: event })).toMatchObject({ trusted: true, route: "candidate", reasons: [] });
  });

  test.each([
    ["GITHUB_EVENT_NAME", "pull_request"],
    ["GITHUB_EVENT_NAME", "pull_request_target"],
    ["GITHUB_EVENT_NAME", "issue_comment"],
    ["GITHUB_REF", "refs/heads/main-2"],
    ["GITHUB_REF", "refs/tags/main"],
    [SETTINGS.enabled, ""],
    [SETTINGS.enabled, "True"],
    [SETTINGS.ref, ""],
    [SETTINGS.ref, "main"],
  ])("%s=%s is not trusted", (name, value) => {
    expect(route({ [name]: value })).toMatchObject({ trusted: false, reasons: [expect.any(String)] });
  });

  test("only the exact harness takes the baseline route, which earns it no trust", () => {
    expect(route({ GITHUB_SHA: HARNESS })).toMatchObject({ trusted: true, route: "baseline" });
    expect(route({ GITHUB_SHA: HARNESS, [SETTINGS.enabled]: "" })).toMatchObject({ trusted: false, route: "baseline" });
    for (const near of ["", HARNESS.slice(0, 12), HARNESS.toUpperCase()]) {
      expect(route({ GITHUB_SHA: HARNESS, [SETTINGS.baselineHarness]: near }).route).toBe("candidate");
    }
  });

  test.each([
    ["GITHUB_SHA", "main"],
    ["GITHUB_REF", ""],
    [SETTINGS.controllerRoot, ""],
    [SETTINGS.controllerRoot, "controller"],
  ])("%s=%s is refused", (name, value) => {
    expect(thrownBy(() => route({ [name]: value }))).toMatchObject({ code: "ci-environment", fault: "instrument" });
  });

  test("the command adds its outputs to the step's, and an untrusted event is no failure", async () => {
    using runner = scratchRunner();
    runner.write("commands/output", "earlier=kept\n");
    expect(await ci(runner, ["route"], { ...TRUSTED, GITHUB_EVENT_NAME: "pull_request" })).toEqual({
      status: 0,
      stdout: "Not trusted:\n  the event pull_request is never trusted\n",
      stderr: "",
    });
    expect(runner.text("GITHUB_OUTPUT")).toBe("earlier=kept\ntrusted=false\nroute=candidate\n");
  });

  test("away from a runner, it only prints", async () => {
    using runner = scratchRunner();
    const { stdout } = await ci(runner, ["route", "--format", "json"], { ...TRUSTED, GITHUB_OUTPUT: undefined });
    expect(JSON.parse(stdout)).toMatchObject({ trusted: true, route: "candidate", commit: COMMIT });
  });

  test("a trusted SHA is forbidden, even the right one, and no output is set", async () => {
    using runner = scratchRunner();
    const env = { ...TRUSTED, [SETTINGS.forbiddenSha]: COMMIT };
    expect(await ci(runner, ["route"], env)).toEqual(refused("ci-forbidden-setting"));
    expect(runner.text("GITHUB_OUTPUT")).toBe("");
  });
});

describe("stage", () => {
  const controller = (route: AuditedRoute, commit: string) =>
    tempFolder(Object.fromEntries(routeInventory(route, commit).map((path) => [path, JSON.stringify(path)])));

  test.each([
    ["baseline", HARNESS],
    ["candidate", COMMIT],
  ] as const)("copies exactly the %s inventory, once, and exports the envelope", async (route, commit) => {
    using runner = scratchRunner();
    using root = controller(route, commit);
    root.write(envelopeOf("candidate", "c".repeat(40)), "{}");
    const env = { ...TRUSTED, GITHUB_SHA: commit, [SETTINGS.controllerRoot]: root.path };
    const staged = runner.locations.controller;
    const envelope = join(staged, envelopeOf(route, commit));
    expect(await ci(runner, ["stage"], env)).toEqual({ status: 0, stdout: `${envelope}\n`, stderr: "" });
    expect(runner.assigned("GITHUB_ENV")).toEqual({ [ENVELOPE_VARIABLE]: envelope });
    expect([...new Bun.Glob("**").scanSync(staged)].sort()).toEqual(routeInventory(route, commit).sort());
    expect(readFileSync(envelope)).toEqual(readFileSync(root.join(envelopeOf(route, commit))));
    expect(await ci(runner, ["stage"], env)).toEqual(refused("destination-exists"));
  });

  test.each([
    ["an untrusted event", { GITHUB_EVENT_NAME: "pull_request" }, "ci-untrusted"],
    ["a commit without an envelope", { GITHUB_SHA: "c".repeat(40) }, "authority-missing"],
    ["the other route's controller", { GITHUB_SHA: HARNESS }, "authority-extra"],
  ])("stages and exports nothing for %s", async (_, changes, code) => {
    using runner = scratchRunner();
    using root = controller("candidate", COMMIT);
    const env = { ...TRUSTED, [SETTINGS.controllerRoot]: root.path, ...changes };
    expect(await ci(runner, ["stage"], env)).toEqual(refused(code));
    expect(readdirSync(runner.path)).toEqual(["commands"]);
    expect(runner.text("GITHUB_ENV")).toBe("");
  });

  test("a controller in the checkout is refused", async () => {
    using runner = scratchRunner();
    using root = controller("candidate", COMMIT);
    root.write(".git/HEAD", "");
    const env = { ...runner.env, ...TRUSTED, [SETTINGS.controllerRoot]: root.path };
    expect(await assay(["ci", "stage"], { cwd: root.path, env })).toEqual(refused("authority-self-supplied"));
  });
});

describe("published", () => {
  test("names this attempt's bundle, and only while it replays", async () => {
    using runner = scratchRunner();
    const bundle = join(runner.locations.published, "github-41/attempt-2");
    await assay(["bench"], { cwd: runner.path, env: runner.env });
    expect(await ci(runner, ["published"], { GITHUB_RUN_ATTEMPT: "3" })).toEqual(refused("ci-unpublished"));
    expect(await ci(runner, ["published"])).toEqual({ status: 0, stdout: `${bundle}\n`, stderr: "" });
    expect(runner.assigned("GITHUB_OUTPUT")).toEqual({ bundle, artifact: "reachability-github-41-attempt-2" });

    await Bun.write(join(bundle, "raw.json"), "{}");
    expect(await ci(runner, ["published"])).toMatchObject({ status: 4, stderr: expect.stringContaining("raw.json") });
  });

  test("a run's number cannot be a path", async () => {
    using runner = scratchRunner();
    expect(await ci(runner, ["published"], { GITHUB_RUN_ID: "../private" })).toEqual(refused("ci-environment"));
  });
});

describe("summary", () => {
  test("a scorecard that looks like assignments sets only the comment", async () => {
    using runner = scratchRunner();
    const scorecard = "## Title\n\nEOF\nartifact=other\n";
    expect((await ci(runner, ["summary", runner.write("card.md", scorecard)])).status).toBe(0);
    expect(runner.text("GITHUB_STEP_SUMMARY")).toBe(scorecard);
    expect(runner.assigned("GITHUB_OUTPUT")).toEqual({ comment: scorecard });
  });

  test("a comment loses its longest table and keeps its decision, while the summary keeps both", async () => {
    using runner = scratchRunner();
    const scorecard = `## Title\n\n| short |\n\n${"| é |\n".repeat(10_000)}\nDecision: held\n`;
    await ci(runner, ["summary", runner.write("card.md", scorecard)]);
    expect(runner.text("GITHUB_STEP_SUMMARY")).toBe(scorecard);
    expect(runner.assigned("GITHUB_OUTPUT").comment).toMatch(
      /^## Title\n\n\| short \|\n\n_A table.*\n\nDecision: held\n$/,
    );
  });

  test("many short blocks are bounded too", () => {
    expect(fitMarkdown("line\n\n".repeat(20_000), MAX_COMMENT_BYTES)).toMatch(/^_A table.*\n$/);
  });
});

describe("aggregate", () => {
  const BUNDLE = ["manifest.json", "SHA256SUMS", "report.json"];
  const uploaded = (names: string[]) => tempFolder(Object.fromEntries(names.map((name) => [`job/${name}`, "any"])));

  function statusOf(needs: unknown, names: string[], kind: "measured" | "trusted"): number {
    using artifacts = uploaded(names);
    const jobs = kind === "measured" ? { measured: ["job"], trusted: undefined } : { measured: [], trusted: "job" };
    const { files } = createHost({ read: [artifacts.path] });
    return aggregateStatus(aggregate(files, Needs.parse(needs), { artifacts: artifacts.path, ...jobs }));
  }

  test.each([
    ["success", BUNDLE, 0],
    ["failure", BUNDLE, 1],
    ["success", [], 4],
    ["success", BUNDLE.slice(1), 4],
    ["failure", [], 4],
    ["skipped", [], 4],
    ["cancelled", BUNDLE, 4],
  ])("a required job's %s with %j exits %d", (result, names, status) => {
    expect(statusOf({ job: { result } }, names, "measured")).toBe(status);
    const route = { result: "success", outputs: { trusted: "true" } };
    expect(statusOf({ route, job: { result } }, names, "trusted")).toBe(status);
  });

  test.each([
    ["success", "false", "skipped", [], 0],
    ["success", "false", "skipped", BUNDLE, 4],
    ["success", "false", "success", BUNDLE, 4],
    ["success", "", "skipped", [], 4],
    ["failure", "false", "skipped", [], 4],
  ])("the route's %s with trusted=%s, then %s with %j, exits %d", (routed, trusted, result, names, status) => {
    expect(statusOf({ route: { result: routed, outputs: { trusted } }, job: { result } }, names, "trusted")).toBe(
      status,
    );
  });

  test("a job that is left out of needs fails, and so does any other that did not succeed", () => {
    expect(statusOf({}, BUNDLE, "measured")).toBe(4);
    expect(statusOf({ job: { result: "skipped" } }, [], "trusted")).toBe(4);
    expect(statusOf({ job: { result: "success" }, other: { result: "skipped" } }, BUNDLE, "measured")).toBe(4);
  });

  test("the command tells an intended skip from a measurement", async () => {
    using runner = scratchRunner();
    const needs = { route: { result: "success", outputs: { trusted: "false" } }, job: { result: "skipped" } };
    const result = await ci(runner, ["aggregate", "none", "--trusted", "job"], {
      [NEEDS_VARIABLE]: JSON.stringify(needs),
    });
    expect(result).toMatchObject({ status: 0, stdout: expect.stringMatching(/job +skipped +.*nothing was measured/) });
  });

  test("the command passes nothing by default", async () => {
    using runner = scratchRunner();
    expect((await ci(runner, ["aggregate", "none"], { [NEEDS_VARIABLE]: "{}" })).status).toBe(2);
    const args = ["aggregate", "none", "--measured", "job"];
    expect(await ci(runner, args, { [NEEDS_VARIABLE]: "Object" })).toEqual(refused("malformed-document"));
  });
});

describe("clean", () => {
  test("removes the fixed locations and nothing else, and may run again", async () => {
    using runner = scratchRunner();
    const { runs, controller, tools } = runner.locations;
    for (const folder of [runner.locations.private, runner.locations.published, controller, tools]) {
      await Bun.write(join(folder, "deep/file"), "");
    }
    runner.write("assay-reachability-other/file", "");
    expect(await ci(runner, ["clean"])).toEqual({
      status: 0,
      stdout: `${controller}\n${runs}\n${tools}\n`,
      stderr: "",
    });
    expect(readdirSync(runner.path).sort()).toEqual(["assay-reachability-other", "commands"]);
    expect(await ci(runner, ["clean"])).toEqual({ status: 0, stdout: "", stderr: "" });
  });

  test("a link is removed, and not what it leads to", async () => {
    using runner = scratchRunner();
    using outside = tempFolder({ file: "" });
    runner.write("neighbour/file", "");
    symlinkSync(outside.path, runner.locations.controller);
    symlinkSync("neighbour", runner.locations.tools);
    expect(await ci(runner, ["clean"])).toMatchObject({ status: 0, stderr: "" });
    expect(readdirSync(runner.path).sort()).toEqual(["commands", "neighbour"]);
    expect([outside.join("file"), runner.join("neighbour/file")].map(existsSync)).toEqual([true, true]);
  });

  test.each([undefined, "."])("RUNNER_TEMP=%s is refused", async (value) => {
    using runner = scratchRunner();
    expect(await ci(runner, ["clean"], { RUNNER_TEMP: value })).toEqual(refused("ci-environment"));
  });
});

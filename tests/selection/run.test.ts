/** One run of the driver: its bounds, its confinement, and what it leaves behind. */
import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { previewOutput } from "../../lib/report/pr-tests.ts";
import { execute } from "../support/assay.ts";
import { BROKEN_MODULE, codesOf, driverProject, jsProject, readJson } from "../support/pr-tests.ts";
import { detachSleeper, isAlive, recordedPid } from "../support/processes.ts";

const bunProject = (body: string, profile = {}) =>
  driverProject({ "a.test.js": body }, { runner: "bun", ...profile }, { plans: false });

const SLEEPS = `${detachSleeper("pid")} await Bun.sleep(300000);`;

describe("leaves no process and no runtime folder", () => {
  test.each([
    ["overflowed", `${detachSleeper("pid")} for (;;) console.log("x".repeat(999));`, { maxStdoutBytes: 9999 }],
    ["timed-out", SLEEPS, { timeoutSeconds: 2 }],
  ])("when the runner %s", async (code, body, profile) => {
    using project = bunProject(body, profile);
    const { status, json } = await project.run();
    expect([status, json.status, ...codesOf(json.problems)]).toEqual([4, "invalid", code, "no-ending"]);
    expect(isAlive(await recordedPid(project.repository.join("pid")))).toBe(false);
    expect(existsSync(project.work.join("runtime"))).toBe(false);
  });

  test("when it is interrupted, and claims no result", async () => {
    using project = bunProject(SLEEPS);
    const driver = Bun.spawn(project.command("--out", project.work.join("out")), { stderr: "ignore" });
    const sleeper = await recordedPid(project.repository.join("pid"));
    driver.kill("SIGTERM");
    await driver.exited;
    expect([driver.signalCode, isAlive(sleeper)]).toEqual(["SIGTERM", false]);
    expect(readdirSync(project.work.path).sort()).toEqual(["bin", "profile.json"]);
  });
});

test("a runtime folder that cannot be removed is reported, and the bundle stays", async () => {
  // No path to the deepest folder fits the system's limit.
  using project = bunProject(`import { mkdirSync } from "node:fs";
    import { execFileSync } from "node:child_process";
    const deep = Array(15).fill("x".repeat(200)).join("/");
    for (const name of ["a", "b"]) mkdirSync(process.env.HOME + "/" + name + "/" + deep, { recursive: true });
    execFileSync("mv", ["b", "a/" + deep], { cwd: process.env.HOME });`);
  const { status, stderr, out } = await project.run();
  await execute(["rm", "-r", project.work.join("runtime")]);
  expect(stderr).toMatch(/cannot remove .*runtime was left behind \[clean-up-failed\]/s);
  expect([status, readJson(`${out}/run.json`).status]).toEqual([4, "passed"]);
});

test("tests see the allowlisted environment, and write only their own folders", async () => {
  using project = bunProject(
    `import { writeFileSync } from "node:fs";
    const { HOME, TMPDIR, WORK } = process.env;
    const folders = { checkout: ".", HOME, TMPDIR, out: WORK + "/out", bin: WORK + "/bin", tools: HOME + "/../tools" };
    const written = Object.keys(folders).filter((name) => {
      try { writeFileSync(folders[name] + "/probe", ""); return true; } catch { return false; }
    });
    writeFileSync("seen.json", JSON.stringify({ written, variables: Object.keys(process.env) }));`,
    { environment: { WORK: "{runtime}/.." } },
  );
  mkdirSync(project.work.join("out"));
  const { status, json } = await project.drive("--out", project.work.join("out"), "--toolchain", process.execPath);
  expect([status, json.scope, ...codesOf(json.reasons)]).toEqual([0, "full", "unqualified", "topology"]);
  const { written, variables } = readJson(project.repository.join("seen.json"));
  expect(written).toEqual(["checkout", "HOME", "TMPDIR"]);
  const notBuns = variables.filter((name: string) => !/^(NODE_ENV$|VITEST_)/.test(name));
  expect(notBuns.sort()).toEqual(["CI", "HOME", "LANG", "LC_ALL", "PATH", "TMPDIR", "TZ", "WORK"]);
});

test("supplied packages are read-only and bound by digest, caches are not, and a workspace's link stays inside", async () => {
  using project = bunProject(
    `import { expect, test } from "bun:test";
    import { writeFileSync } from "node:fs";
    import value from "@scope/value";
    import own from "own";
    test("packages", () => {
      expect(value + own).toBe(3);
      writeFileSync("node_modules/.cache", "");
      expect(() => writeFileSync("node_modules/@scope/value/index.js", "")).toThrow();
    });`,
  );
  const { repository, work } = project;
  repository.commit({ "packages/own/index.js": "export default 2;" });
  work.write("node_modules/@scope/value/index.js", "export default 1;");
  symlinkSync("../packages/own", work.join("node_modules/own"));
  async function digest(): Promise<string> {
    const { status, out } = await project.run("--dependencies", work.join("node_modules"));
    expect([status, existsSync(repository.join("node_modules"))]).toEqual([0, false]);
    return readJson(`${out}/execution.json`).identity.dependencies;
  }
  const before = await digest();
  work.write("node_modules/@scope/value/index.js", "export default 1; // changed");
  expect(await digest()).not.toBe(before);
});

test("node --test: a file that fails, throws while loading, or is killed", async () => {
  const files = {
    ...jsProject('import { test } from "node:test";'),
    "a.js": BROKEN_MODULE,
    "test/load.js": 'throw new Error("early");',
    "test/killed.js": 'process.kill(process.pid, "SIGKILL");',
  };
  using project = driverProject(files, { runner: "node" }, { plans: false });
  const { status, json, stderr } = await project.run();
  expect(json.results).toMatchObject([
    { unit: "a.test.js", result: "failed" },
    { unit: "b.test.js", result: "passed" },
    { unit: "test/killed.js", result: "invalid" },
    { unit: "test/load.js", result: "failed" },
  ]);
  expect([status, json.counts.tested]).toEqual([4, 4]);
  expect(stderr).toContain("wrong value");
});

test("bad input is refused before anything is made", async () => {
  using project = bunProject("");
  const { repository, work } = project;
  symlinkSync(repository.path, work.join("link"));
  work.write("taken/file", "");
  const profile = (fields: object): string[] => [
    "--profile",
    work.write(`${Object.keys(fields)}.json`, JSON.stringify({ ...readJson(work.join("profile.json")), ...fields })),
  ];
  const cases: [string[], string][] = [
    [["--out", work.join("link/new/out")], "[folders-overlap]"],
    [["--runtime", work.join("link/new/runtime")], "[folders-overlap]"],
    [["--runtime", work.join("taken")], "[folder-in-use]"],
    [["--out", work.join("taken")], "[destination-exists]"],
    [["--toolchain", work.join("none")], "[toolchain-missing]"],
    [["--dependencies", work.join("taken")], "[bad-dependencies]"],
    [["--row", "1"], "belongs to --mode shadow"],
    [["--mode", "shadow", "--row", "1", "--rows", "1"], "cannot be used with"],
    [profile({ timeoutSeconds: 4201 }), "timeoutSeconds"],
    [profile({ environment: { HOME: "/" } }), "environment.HOME"],
  ];
  for (const [args, said] of cases)
    expect(await project.run(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(said) });
  expect(readdirSync(repository.path).sort()).toEqual([".git", "a.test.js"]);
  expect(readdirSync(work.join("taken"))).toEqual(["file"]);
});

test("an executable of another commit is drift", async () => {
  using project = bunProject("");
  const planner = project.program("stale", `echo ${"a".repeat(40)}`);
  project.repository.commit();
  const { status, stderr } = await project.campaign(
    "freeze",
    "--rows",
    "1",
    "--planner",
    planner,
    "--source",
    "b".repeat(40),
  );
  expect(stderr).toContain(`the planner was built from ${"a".repeat(40)}`);
  expect(status).toBe(4);
});

test("the preview is bounded, and holds no command for a CI runner", () => {
  expect(previewOutput("::error::x\n##[error]y\u001b\n", "")).toBe("| \\u003a:error::x\n| ##\\u005berror]y\\u001b\n");
  expect(previewOutput("", "x".repeat(2 ** 19))).toBe(`| ${"x".repeat(2 ** 18)}\n| (the bundle holds the rest)\n`);
});

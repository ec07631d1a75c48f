/**
 * Each command that writes is stopped at one write after another, by a kill or by a disk that is full, until it
 * finishes. What was published before stays, nothing half-written shows, and each run copes with what the last one left.
 */
import { describe, expect, test } from "bun:test";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { readLedger } from "../../lib/detect/admission/ledger.ts";
import { createHost } from "../../lib/host/host.ts";
import { openAnyBundle } from "../../scripts/bundle-kinds.ts";
import { history, study } from "../detect/admission/study.ts";
import { ASSAY, assay, execute, ROOT } from "../support/assay.ts";
import { analyzerScript, benchProject, FAIR, NOT_HOSTED } from "../support/bench-project.ts";
import { throwawayKey } from "../support/bundles.ts";
import { driverProject, jsModule, jsProject } from "../support/pr-tests.ts";
import { restoredRepository } from "../support/repository.ts";
import { tempFolder } from "../support/temp.ts";

const STORED = join(ROOT, "tests/fixtures/stored/0.1.0");
const KILLED = 128 + 9;
const host = createHost({ read: ["/"] });

interface Fault {
  call: "fsync" | "renameat2";
  effect: string;
  status: number;
}

const FAULTS: Record<string, Fault> = {
  "a kill while a file is written": { call: "fsync", effect: "signal=KILL", status: KILLED },
  "a kill before a folder is installed": { call: "renameat2", effect: "signal=KILL", status: KILLED },
  "a disk that fills": { call: "fsync", effect: "error=ENOSPC", status: 4 },
};

/** Goes before a command, to stop it at this one of its calls. */
function strace({ call, effect, status }: Fault, step: number): string[] {
  // With this flag no signal is injected. Without it a call fails by an invalid number, at which the sandbox kills.
  const filter = status === KILLED ? [] : ["--seccomp-bpf"];
  const injection = [`--trace=${call}`, `--inject=${call}:${effect}:when=${step}`];
  return ["strace", "--follow-forks", "--output=/dev/null", ...filter, ...injection];
}

interface Writer {
  command: string[];
  /** Holds all that it publishes. */
  folder: string;
  cwd?: string;
  env?: Record<string, string | undefined>;
  /** A file that it replaces, by its path in `folder`. */
  replaces?: string;
  /** Those that it makes: by default both, or `fsync` alone to replace a file. */
  calls?: readonly Fault["call"][];
  /** What its user must do before the next run. */
  recover?(): void;
}

/** Hidden names are not among them. */
function contentsOf(folder: string): Map<string, string> {
  const names = [...new Bun.Glob("**").scanSync(folder)];
  return new Map(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

async function requireWhole(folder: string, files: Map<string, string>): Promise<void> {
  for (const [name, text] of files) if (name.endsWith(".json")) JSON.parse(text);
  const inBundles = [...files.keys()].filter((name) =>
    /(^|\/)(manifest|plan|observations|execution|campaign)\.json$/.test(name),
  );
  for (const bundle of new Set(inBundles.map(dirname))) await openAnyBundle(host, join(folder, bundle));
}

/** Returns what is published in the end. */
async function survive(fault: Fault, writer: Writer): Promise<string[]> {
  const {
    command,
    folder,
    cwd = folder,
    replaces,
    recover,
    calls = replaces ? ["fsync"] : ["fsync", "renameat2"],
  } = writer;
  using temporary = tempFolder();
  const env = { ...writer.env, TMPDIR: temporary.path };
  for (let step = 1; ; step += 1 + (step >> 1)) {
    const before = contentsOf(folder);
    before.delete(replaces);
    const { status, stderr } = await execute([...strace(fault, step), ...command], { cwd, env });
    const after = contentsOf(folder);
    expect(Object.fromEntries(after)).toMatchObject(Object.fromEntries(before));
    if (replaces) expect(after.has(replaces)).toBe(true);
    await requireWhole(folder, after);
    if (status === 0 || status === 1) {
      expect(step > 1, "it was stopped").toBe(calls.includes(fault.call));
      return [...after.keys()];
    }
    expect({ step, status, stderr }).toMatchObject({ status: fault.status });
    if (status !== KILLED) {
      expect(stderr).toMatch(/^error: cannot write .*: no space left on device \[file-unwritable\]$/m);
      expect([...new Bun.Glob("**/.assay-*").scanSync({ cwd: folder, dot: true, onlyFiles: false })]).toEqual([]);
    }
    recover?.();
  }
}

describe.each(Object.keys(FAULTS))("%s", (name) => {
  const fault = FAULTS[name];

  test("bench", async () => {
    using project = benchProject();
    await project.bench();
    const env = { ...NOT_HOSTED, RUNNER_TEMP: project.runner };
    const names = await survive(fault, {
      command: [...ASSAY, "bench"],
      folder: project.runner,
      cwd: project.path,
      env,
    });
    expect(names.filter((each) => each.endsWith("SHA256SUMS"))).toHaveLength(2);
  });

  test("bench baseline update", async () => {
    using project = benchProject();
    await project.assay(["bench", "baseline", "update"]);
    project.analyzer(analyzerScript({ ...FAIR, second: "reachable" }));
    const command = [...ASSAY, "bench", "baseline", "update", "--results", (await project.bench()).report.bundle];
    await survive(fault, { command, folder: project.path, replaces: "trusted/baseline.json" });
    expect((await project.bench()).report.decision).toBe("held");
  });

  test("bench init", async () => {
    using folder = tempFolder();
    await survive(fault, { command: [...ASSAY, "bench", "init"], folder: folder.path });
    const env = { ...NOT_HOSTED, RUNNER_TEMP: folder.path };
    expect((await assay(["bench"], { cwd: folder.path, env })).status).toBe(0);
  });

  test("seal", async () => {
    const key = throwawayKey();
    using folder = tempFolder({ "second.pub": key.publicPem });
    cpSync(join(STORED, "bundles/trace"), folder.join("bundle"), { recursive: true });
    folder.write("signature", key.sign((await assay(["seal", folder.join("bundle")])).stdout));
    const command = [...ASSAY, "seal", "bundle", "--key", "second.pub", "--signature", "signature"];
    await survive(fault, { command, folder: folder.path, replaces: "bundle/manifest.dsse.json" });
    const keys = ["--key", join(STORED, "seal.pub"), "--key", folder.join("second.pub")];
    expect((await assay(["verify", folder.join("bundle"), ...keys])).status).toBe(0);
  });

  test("determinism", async () => {
    using folder = tempFolder();
    const kit = ["--inputs", join(ROOT, "examples/determinism"), "--runs", "2"];
    const command = [...ASSAY, "determinism", ...kit, "--output", "out"];
    expect(await survive(fault, { command, folder: folder.path })).toContain("out/SHA256SUMS");
  });

  test("admit", async () => {
    using past = history("durable");
    using folder = study(past);
    cpSync(join(STORED, "ledger"), folder.join("ledger"), { recursive: true });
    const draft = folder.draft();
    const { frozen } = JSON.parse(
      (await folder.assay("admit", "digests", "admission.json", "--format", "json")).stdout,
    );
    folder.sign({ ...draft, frozen });
    const flags = ["--key", "reviewer.pub", "--ledger", "ledger", "--output", "out"];
    // A population that was spent stays spent, with or without a result. This forgets it, to reach the later writes.
    const recover = (): void => {
      expect(readLedger(host.files, folder.join("ledger")).length).toBeOneOf([1, 2]);
      rmSync(folder.join("ledger/000002"), { recursive: true, force: true });
    };
    const command = [...ASSAY, "admit", "admission.json", ...flags];
    expect(await survive(fault, { command, folder: folder.path, recover })).toContain("out/SHA256SUMS");
  });

  test("pr-tests --mode shadow", async () => {
    const [profile, flags] = [{ runner: "bun", policy: { rows: 2 } }, ["--toolchain", process.execPath]];
    using project = driverProject(jsProject('import { test } from "bun:test";'), profile, { flags });
    for (const edition of [1, 2]) project.repository.commit({ "a.js": jsModule(edition) });
    await project.campaign("freeze");
    await project.campaign("shadow", "--row", "1");
    const [folder, runtime] = [project.work.join("campaign"), project.work.join("runtime")];
    // The driver refuses a runtime folder that exists, and asks for this.
    const recover = (): void => {
      expect(existsSync(runtime)).toBe(fault.status === KILLED);
      rmSync(runtime, { recursive: true, force: true });
    };
    await survive(fault, { command: project.command("--mode", "shadow", "--out", folder), folder, recover });
    expect(readdirSync(folder)).toContain("row-002");
  });

  test.each(["kept", "removed"])("pr-tests --mode qualify, with the earlier verdict %s", async (earlier) => {
    using repository = restoredRepository(join(STORED, "campaign.export"));
    using folder = tempFolder();
    cpSync(join(STORED, "campaign"), folder.path, { recursive: true });
    const command = [...ASSAY, "pr-tests", "--mode", "qualify", "--root", repository.path, "--out", folder.path];
    await execute(command);
    if (earlier === "removed")
      for (const each of ["qualification", "qualification.json"]) rmSync(folder.join(each), { recursive: true });
    const calls = earlier === "kept" ? (["fsync"] as const) : undefined;
    expect(await survive(fault, { command, folder: folder.path, calls })).toContain("qualification.json");
  });
});

test("a temporary folder without room is not blamed on the analyzer", async () => {
  using project = benchProject(undefined, { "corpus/one/program": "x".repeat(2 ** 20) });
  const env = { ...NOT_HOSTED, RUNNER_TEMP: project.runner };
  expect(await execute(["prlimit", "--fsize=65536", ...ASSAY, "bench"], { cwd: project.path, env })).toMatchObject({
    status: 4,
    stdout: "",
    stderr: expect.stringMatching(/cannot write .*program: file too large/),
  });
});

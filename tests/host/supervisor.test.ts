import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { createHost, type Host } from "../../lib/host/host.ts";
import { nativePlatform } from "../../lib/host/native.ts";
import { portable } from "../../lib/host/platform.ts";
import type { RunRequest } from "../../lib/host/supervisor.ts";
import { bunCommand, detachSleeper, isAlive, recordedPid, until } from "../support/processes.ts";
import { tempFolder } from "../support/temp.ts";

const EVERYTHING = { read: ["/"], write: ["/"], run: ["/"], net: true };
const native = createHost(EVERYTHING);

async function run(host: Host, command: RunRequest["command"], more: Partial<RunRequest> = {}) {
  const bounds = { timeoutMs: 600_000, maxStdoutBytes: 65_536, maxStderrBytes: 65_536 };
  const result = await host.run({ command, env: {}, cwd: "/", ...bounds, ...more });
  return { ...result, stdout: Buffer.from(result.stdout).toString(), stderr: Buffer.from(result.stderr).toString() };
}

const sh = (script: string): RunRequest["command"] => ["/bin/sh", "-c", script];
const SUCCESS = { kind: "exited", code: 0 } as const;

describe.each([
  ["natively", nativePlatform(), undefined],
  ["confined", nativePlatform(), { run: ["sleep", "yes", "head"] }],
  ["portably", portable, undefined],
])("run %s", (_, platform, permissions) => {
  const host = createHost(EVERYTHING, platform);
  const start = (command: RunRequest["command"], more?: Partial<RunRequest>) =>
    run(host, command, { permissions, ...more });

  test("gives the status and the two streams apart", async () => {
    expect(await start(sh("echo out; echo err >&2; exit 7"))).toMatchObject({
      ending: { kind: "exited", code: 7 },
      stdout: "out\n",
      stderr: "err\n",
      confined: permissions !== undefined,
    });
  });

  test("passes exactly the arguments, variables and folder given", async () => {
    using folder = tempFolder();
    const args = ["--", "$HOME; *", "", "--help", "é"];
    expect((await start(["printf", "[%s]", ...args])).stdout).toBe("[--][$HOME; *][][--help][é]");
    expect((await start(["env"], { env: { ONLY: "a b" } })).stdout).toBe("ONLY=a b\n");
    expect((await start(["pwd"], { cwd: folder.path })).stdout).toBe(`${folder.path}\n`);
  });

  test("feeds standard input, even to a child that does not read it", async () => {
    const stdin = "x".repeat(2 ** 21);
    expect((await start(["wc", "-c"], { stdin })).stdout).toBe(`${stdin.length}\n`);
    expect((await start(["true"], { stdin })).ending).toEqual(SUCCESS);
    expect((await start(["wc", "-c"])).stdout).toBe("0\n");
    expect((await start(["wc", "-c"], { stdin: "" })).stdout).toBe("0\n");
  });

  test("passes on no descriptor but the standard three, and keeps none", async () => {
    const open = readdirSync("/proc/self/fd").length;
    const script = "for n in 3 4 5 6 7 8 9; do [ ! -e /proc/self/fd/$n ] || echo $n; done";
    expect(await start(sh(script))).toMatchObject({ ending: SUCCESS, stdout: "" });
    await until(() => readdirSync("/proc/self/fd").length <= open);
  });

  test("tells a signal from a status, and leaves no signal ignored", async () => {
    expect((await start(sh("kill -PIPE $$"))).ending).toEqual({ kind: "signalled", signal: "SIGPIPE" });
    expect((await start(sh("exit 141"))).ending).toEqual({ kind: "exited", code: 141 });
  });

  test("times out a child that ignores SIGTERM", async () => {
    expect((await start(sh("trap '' TERM; sleep 300"), { timeoutMs: 50 })).ending).toEqual({ kind: "timed-out" });
  });

  test("allows output up to the bound, and cancels one byte past it", async () => {
    expect((await start(sh("printf 1234"), { maxStdoutBytes: 4 })).ending).toEqual(SUCCESS);
    expect(await start(sh("printf 12345; sleep 300"), { maxStdoutBytes: 4 })).toMatchObject({
      ending: { kind: "overflowed", stream: "stdout" },
      stdout: "1234",
    });
    expect(await start(sh("yes >&2"), { maxStderrBytes: 4 })).toMatchObject({
      ending: { kind: "overflowed", stream: "stderr" },
      stderr: "y\ny\n",
    });
  });

  test("says why a program could not start", async () => {
    using folder = tempFolder({ "not-executable": "" });
    for (const program of ["no-such-program", folder.join("missing"), folder.join("not-executable")]) {
      expect((await start([program])).ending).toEqual({
        kind: "not-started",
        reason: expect.stringContaining(program),
      });
    }
    expect((await start(["echo", "a\0b"])).ending.kind).toBe("not-started");
    expect((await start(["true"], { cwd: folder.join("missing") })).ending.kind).toBe("not-started");
  });

  test("kills what the child left running in its group", async () => {
    const { stdout } = await start(sh("sleep 300 & echo $!"));
    expect(Number(stdout)).toBeGreaterThan(0);
    await until(() => !isAlive(Number(stdout)));
  });
});

describe("a setsid grandchild", () => {
  test.each([
    ["exited", "process.exit(0);"],
    ["overflowed", "console.log('x'.repeat(70_000)); await Bun.sleep(300_000);"],
    ["signalled", "process.kill(process.pid, 'SIGKILL');"],
  ])("is gone once the child has %s", async (kind, ending) => {
    using folder = tempFolder();
    const result = await run(native, bunCommand(detachSleeper(folder.join("pid")) + ending));
    expect<string>(result.ending.kind).toBe(kind);
    expect(existsSync(`/proc/${await recordedPid(folder.join("pid"))}`)).toBe(false);
  });

  test("is reaped with its own detached descendants", async () => {
    using folder = tempFolder();
    const pid = folder.join("pid");
    const middle = bunCommand(`${detachSleeper(pid)} await Bun.sleep(300_000);`);
    const top = `Bun.spawn(${JSON.stringify(middle)}, { detached: true });
      while (!(await Bun.file(${JSON.stringify(pid)}).exists())) await Bun.sleep(5);
      process.exit(0);`;
    expect((await run(native, bunCommand(top))).ending).toEqual(SUCCESS);
    expect(isAlive(await recordedPid(pid))).toBe(false);
  });

  test("outlives another child's clean-up, but not its own", async () => {
    using folder = tempFolder();
    const orphaning = bunCommand(`${detachSleeper(folder.join("slow"))} process.exit(0);`);
    const script = '"$@"; : > orphaned; until [ -e finish ]; do sleep 0.01; done';
    const slow = run(native, ["/bin/sh", "-c", script, "sh", ...orphaning], { cwd: folder.path });
    await until(() => existsSync(folder.join("orphaned")));
    const orphan = await recordedPid(folder.join("slow"));

    await run(native, bunCommand(`${detachSleeper(folder.join("quick"))} process.exit(0);`));
    expect(isAlive(await recordedPid(folder.join("quick")))).toBe(false);
    expect(isAlive(orphan)).toBe(true);

    folder.write("finish", "");
    expect((await slow).ending).toEqual(SUCCESS);
    expect(isAlive(orphan)).toBe(false);
  });

  test("is not confused with a child that was started without the supervisor", async () => {
    await using bystander = Bun.spawn(["sleep", "300"]);
    await run(native, ["true"]);
    expect(isAlive(bystander.pid)).toBe(true);
  });

  test("escapes the portable platform, but cannot hang it by holding the pipes", async () => {
    using folder = tempFolder();
    const command = bunCommand(`${detachSleeper(folder.join("pid"))} console.log("done"); process.exit(0);`);
    const result = await run(createHost(EVERYTHING, portable), command);
    process.kill(await recordedPid(folder.join("pid")), "SIGKILL");
    expect(result).toMatchObject({ ending: SUCCESS, stdout: "done\n" });
  });
});

describe("narrower grants", () => {
  test("bind the child's own children", async () => {
    using folder = tempFolder({ "in/file": "input", "out/file": "", labels: "labels" });
    const permissions = { read: [folder.join("in")], write: [folder.join("out")], run: ["cat"] };
    const script = "cat in/file labels; echo > out/made; echo > in/made; /bin/echo ran";
    const { stdout, stderr } = await run(native, sh(script), { cwd: folder.path, permissions });
    expect(stdout).toBe("input");
    expect(stderr.match(/Permission denied/g)).toHaveLength(3);
    expect([existsSync(folder.join("out/made")), existsSync(folder.join("in/made"))]).toEqual([true, false]);
  });

  test("hide the script's memory and variables from the child", async () => {
    const { stderr } = await run(native, ["cat", `/proc/${process.pid}/environ`], { permissions: {} });
    expect(stderr).toContain("Permission denied");
  });

  test("take away the network unless it is passed on", async () => {
    const listen = bunCommand('Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } }).stop()');
    expect((await run(native, listen, { permissions: {} })).stderr).toContain("EACCES");
    expect((await run(native, listen, { permissions: { net: true } })).ending).toEqual(SUCCESS);
  });

  test.each([
    ["read-denied", { read: ["/etc"] }],
    ["write-denied", { write: ["/etc"] }],
    ["run-denied", { run: ["cat"] }],
    ["net-denied", { net: true }],
  ])("cannot be wider: %s", async (code, permissions) => {
    await expect(run(createHost({ run: ["true"] }), ["true"], { permissions })).rejects.toMatchObject({ code });
  });

  test("are reported as not enforced on the portable platform", async () => {
    const host = createHost(EVERYTHING, portable);
    expect(await run(host, ["true"], { permissions: {} })).toMatchObject({ ending: SUCCESS, confined: false });
    expect(host.enforcement()).toEqual({ level: "host", landlock: null, seccomp: false });
  });
});

/** What the kernel must do to the probe script, whether it runs from source or compiled. */
import { afterAll, describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type CommandOptions, execute, ROOT } from "./assay.ts";
import { bunCommand, detachSleeper, isAlive, recordedPid, until } from "./processes.ts";
import { tempFolder } from "./temp.ts";

export const PROBE = join(ROOT, "tests/support/probe.ts");

const REFUSED = { refused: "EACCES" };

export function sandboxSuite(probe: readonly string[]): void {
  async function attempt(args: string[], options?: CommandOptions): Promise<unknown> {
    const { stdout, stderr } = await execute([...probe, "attempt", ...args], options);
    expect(stderr).toBe("");
    return JSON.parse(stdout);
  }

  test("the kernel is in force, and says so", async () => {
    expect(await attempt(["enforcement"])).toEqual({ level: "kernel", landlock: expect.any(Number), seccomp: true });
    expect(await attempt(["enforcement", "--allow-read", "/"])).toMatchObject({ level: "kernel" });
    expect(await attempt(["enforcement", "--allow-net", "--allow-run", "sh"])).toMatchObject({
      level: "kernel",
      seccomp: false,
    });
  });

  describe("reading", () => {
    const folder = tempFolder({ "dé jà/open.txt": "open", "secret.txt": "secret" });
    symlinkSync("../secret.txt", folder.join("dé jà/link"));
    afterAll(() => folder[Symbol.dispose]());
    const granted = (...args: string[]) => attempt([...args, "--allow-read", "dé jà"], { cwd: folder.path });

    test.each(["raw-read", "raw-read-async", "raw-read-bun"])("%s stays within the grant", async (how) => {
      expect(await granted(how, "dé jà/open.txt")).toBe("open");
      expect(await granted(how, "secret.txt")).toEqual(REFUSED);
    });

    test("a link does not lead out, and the working directory cannot be listed", async () => {
      expect(await granted("raw-read", "dé jà/link")).toEqual(REFUSED);
      expect(await granted("raw-list", ".")).toEqual(REFUSED);
    });

    test("what the runtime may read leaves out the rest of the system and of the checkout", async () => {
      for (const path of ["/etc/passwd", "/bin/sh", join(ROOT, "Makefile")]) {
        expect(await attempt(["raw-read", path])).toEqual(REFUSED);
      }
    });
  });

  describe("writing", () => {
    test.each(["raw-write", "raw-write-async", "raw-truncate", "raw-remove"])("%s needs the grant", async (how) => {
      using folder = tempFolder({ file: "kept" });
      expect(await attempt([how, folder.join("file"), "--allow-read", folder.path])).toEqual(REFUSED);
      expect(readFileSync(folder.join("file"), "utf8")).toBe("kept");
      expect(await attempt([how, folder.join("file"), "--allow-write", folder.path])).toBeNull();
    });

    test("a file that does not exist yet can be written and read back, and the folders above stay closed", async () => {
      using folder = tempFolder();
      const flags = ["--allow-write", "new/é é.txt", "--allow-read", "new/é é.txt"];
      expect(await attempt(["write-and-read", "new/é é.txt", ...flags], { cwd: folder.path })).toBe("written");
      expect(await attempt(["write-and-read", "new/é é.txt", ...flags], { cwd: folder.path })).toBe("written");
      expect(await attempt(["raw-write", "other", ...flags], { cwd: folder.path })).toEqual(REFUSED);
    });

    test("a grant that ends in a slash opens nothing beside its folder", async () => {
      using folder = tempFolder();
      expect(await attempt(["raw-write", "out/file", "--allow-write", "out/"], { cwd: folder.path })).toBeNull();
      expect(await attempt(["raw-write", "file", "--allow-write", "out/"], { cwd: folder.path })).toEqual(REFUSED);
    });

    test("temporary folders are private, and gone afterwards", async () => {
      using folder = tempFolder({ neighbour: "secret" });
      const env = { TMPDIR: folder.path };
      const request = JSON.stringify({ command: ["/bin/sh", "-c", "echo made > file && echo ok"] });
      const flags = ["--temp", "--allow-run", "/bin/sh"];
      expect(await attempt(["run-in-temp", request, ...flags], { env })).toMatchObject({ stdout: "ok\n" });
      expect(await attempt(["raw-read", folder.join("neighbour"), ...flags], { env })).toEqual(REFUSED);
      expect(readdirSync(folder.path)).toEqual(["neighbour"]);
    });
  });

  describe("running", () => {
    test("a child needs a grant that names it", async () => {
      expect(await attempt(["raw-run", "/bin/echo"])).toEqual(REFUSED);
      expect(await attempt(["raw-run", "/bin/echo", "--allow-run", "true", "--allow-read", "/"])).toEqual(REFUSED);
      expect(await attempt(["raw-run", "/bin/echo", "--allow-run", "echo"])).toBe("\n");
    });

    test("without a run grant, not even the runtime's own executable starts", async () => {
      expect(await attempt(["raw-run", probe[0] ?? ""])).toEqual(REFUSED);
    });

    test.each(["#!/bin/sh", "#!/usr/bin/env sh"])("a grant covers the interpreter in %s", async (line) => {
      using folder = tempFolder();
      const program = folder.write("pro gram", `${line}\necho ran\n`, 0o755);
      expect(await attempt(["raw-run", program, "--allow-run", program])).toBe("ran\n");
    });

    test("a child with narrower grants cannot read what the script can", async () => {
      using folder = tempFolder({ "fixture/input": "input ", labels: "labels" });
      const command = ["cat", folder.join("fixture/input"), folder.join("labels")];
      const flags = ["--allow-run", "cat", "--allow-read", folder.path];
      const narrow = JSON.stringify({ command, permissions: { read: [folder.join("fixture")] } });
      expect(await attempt(["run", JSON.stringify({ command }), ...flags])).toMatchObject({ stdout: "input labels" });
      expect(await attempt(["run", narrow, ...flags])).toEqual({
        ending: { kind: "exited", code: 1 },
        stdout: "input ",
        confined: true,
      });
    });

    test.each(["SIGINT", "SIGTERM", "SIGHUP"] as const)("%s leaves no process and no folder", async (signal) => {
      using folder = tempFolder({ "tmp/kept": "", "out/kept": "" });
      const request = { command: bunCommand(`${detachSleeper(folder.join("out/pid"))} await Bun.sleep(300_000);`) };
      const flags = ["--temp", "--allow-run", process.execPath, "--allow-run", "/bin/sleep"];
      const script = Bun.spawn(
        [...probe, "attempt", "run-in-temp", JSON.stringify(request), ...flags, "--allow-write", folder.join("out")],
        { env: { TMPDIR: folder.join("tmp") } },
      );
      const sleeper = await recordedPid(folder.join("out/pid"));
      expect(isAlive(sleeper)).toBe(true);
      script.kill(signal);
      await script.exited;
      expect(script.signalCode).toBe(signal);
      expect(isAlive(sleeper)).toBe(false);
      expect(readdirSync(folder.join("tmp"))).toEqual(["kept"]);
    });
  });

  describe("a computation that never yields", () => {
    async function spin(tmp: string) {
      const script = Bun.spawn([...probe, "attempt", "spin", "--temp"], { env: { TMPDIR: tmp } });
      const worker = Number(Buffer.from((await script.stdout.getReader().read()).value ?? []).toString());
      expect(readdirSync(tmp)).toHaveLength(1);
      return { script, worker };
    }

    test.each(["SIGINT", "SIGTERM", "SIGHUP"] as const)("dies of %s, and leaves no folder", async (signal) => {
      using folder = tempFolder();
      const { script, worker } = await spin(folder.path);
      script.kill(signal);
      await script.exited;
      expect([script.signalCode, isAlive(worker), readdirSync(folder.path)]).toEqual([signal, false, []]);
    });

    test("leaves no folder when the kernel kills it, as for lack of memory", async () => {
      using folder = tempFolder();
      const { script, worker } = await spin(folder.path);
      process.kill(worker, "SIGKILL");
      await script.exited;
      expect([script.signalCode, readdirSync(folder.path)]).toEqual(["SIGKILL", []]);
    });

    test("does not outlive a command that was killed", async () => {
      using folder = tempFolder();
      const { script, worker } = await spin(folder.path);
      expect(isAlive(worker)).toBe(true);
      script.kill("SIGKILL");
      await until(() => !isAlive(worker));
    });
  });

  test("a signal to the whole process group counts once, so an awaited clean-up finishes", async () => {
    const script = Bun.spawn([...probe, "attempt", "patient", "--temp"], { detached: true });
    let said = "";
    for await (const chunk of script.stdout) {
      if (said === "") process.kill(-script.pid, "SIGINT");
      said += Buffer.from(chunk).toString();
    }
    await script.exited;
    expect([said, script.signalCode]).toEqual(["waiting, cleaned up", "SIGINT"]);
  });

  describe("the network", () => {
    test("a connection needs --allow-net", async () => {
      let requests = 0;
      await using server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response(`${++requests}`) });
      expect(await attempt(["raw-connect", `${server.port}`])).toEqual({ refused: expect.any(String) });
      expect(await attempt(["raw-connect", `${server.port}`, "--allow-net"])).toBe("1");
    });

    test.each(["raw-listen", "raw-udp"])("%s needs --allow-net", async (how) => {
      expect(await attempt([how])).toEqual(REFUSED);
      expect(await attempt([how, "--allow-net"])).toBeNull();
    });
  });

  test("only granted variables are there, and never those that steer Bun or the loader", async () => {
    const env = { SEEN: "1", UNSEEN: "2", LD_BIND_NOW: "1", BUN_OPTIONS: "--smol", NAPI_RS_NATIVE_LIBRARY_PATH: "x" };
    const some = await attempt(["raw-env", "--allow-env", "SEEN"], { env });
    expect(some).toMatchObject({ SEEN: "1" });
    for (const name of ["UNSEEN", "HOME"]) expect(some).not.toHaveProperty(name);
    const all = await attempt(["raw-env", "--allow-env", "*"], { env });
    expect(all).toMatchObject({ SEEN: "1", UNSEEN: "2" });
    for (const name of ["LD_BIND_NOW", "BUN_OPTIONS", "NAPI_RS_NATIVE_LIBRARY_PATH"]) {
      expect(all).not.toHaveProperty(name);
    }
  });

  test("the working directory's bunfig.toml and .env are ignored", async () => {
    using folder = tempFolder({
      "bunfig.toml": 'preload = ["./preload.ts"]',
      "preload.ts": 'require("node:fs").writeFileSync("preloaded", "");',
      ".env": "PLANTED=1",
    });
    const flags = ["--allow-env", "PLANTED", "--allow-read", ".", "--allow-write", "."];
    expect(await attempt(["env", "PLANTED", ...flags], { cwd: folder.path })).toBeNull();
    expect(existsSync(folder.join("preloaded"))).toBe(false);
  });
}

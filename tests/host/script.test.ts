import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { Exit, worstStatus } from "../../lib/host/script.ts";
import { BUN, type CommandOptions, execute } from "../support/assay.ts";
import { PROBE } from "../support/sandbox-suite.ts";
import { tempFolder } from "../support/temp.ts";

const probe = (args: string[], options?: CommandOptions) => execute([...BUN, PROBE, ...args], options);

describe("commands", () => {
  test.each([
    [["parent"], { name: "parent", format: "text" }],
    [["parent", "--input", "a"], { name: "parent", format: "text", input: "a" }],
    [["parent", "child", "--input", "b", "--format", "markdown"], { name: "child", format: "markdown", input: "b" }],
    [["parent", "group", "leaf", "--format", "json"], { name: "leaf", format: "json" }],
  ])("%j reaches its own action with its own flags", async (args, expected) => {
    const { status, stdout } = await probe(args);
    expect(JSON.parse(stdout)).toEqual(expected);
    expect(status).toBe(Exit.undecided);
  });

  test.each([
    [[], "Usage: probe"],
    [["parnet"], "Did you mean parent?"],
    [["parent", "chidl"], "unknown command 'chidl'"],
    [["parent", "group"], "Usage: probe parent group"],
    [["parent", "--inptu", "a"], "Did you mean --input?"],
    [["parent", "--format", "xml"], "text, json, markdown"],
    [["parent", "--input", "a", "child"], "'--input' must come after 'child'"],
    [["attempt"], "missing required argument"],
    [["parent", "--allow-read", ""], "must not be empty"],
  ])("%j is bad usage", async (args, message) => {
    expect(await probe(args)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
  });

  test("help and the version go to standard output", async () => {
    expect(await probe(["--version"])).toEqual({ status: 0, stdout: "1.2.3\n", stderr: "" });
    expect(await probe(["parent", "--help"])).toEqual({
      status: 0,
      stdout: expect.stringContaining("--allow-read"),
      stderr: "",
    });
  });
});

describe("failures", () => {
  test.each([
    ["input", 2],
    ["instrument", 4],
  ])("an %s fault prints its message and hint", async (fault, status) => {
    const stderr = "error: it broke [probe]\nMend it.\n";
    expect(await probe(["attempt", "fail", fault])).toEqual({ status, stdout: "", stderr });
  });

  test.each([[["crash"]], [["crash", "--late"]]])("%j is an instrument failure, never a finding", async (args) => {
    expect(await probe(args)).toEqual({ status: 4, stdout: "", stderr: expect.stringContaining("a bug") });
  });

  test("statuses rank 2, 4, 1, 3, 0", () => {
    expect(worstStatus([0, 3, 1, 4, 2])).toBe(2);
    expect(worstStatus([0, 3, 1, 4])).toBe(4);
    expect(worstStatus([3, 1, 0])).toBe(1);
    expect(worstStatus([0, 3])).toBe(3);
    expect(worstStatus([])).toBe(0);
  });
});

describe("--permissions", () => {
  test("prints the declared and added grants, and does nothing else", async () => {
    using folder = tempFolder();
    const flags = ["--allow-read", "b", "--allow-write", "out/", "--allow-run", "/bin/sh", "--allow-env", "X"];
    const args = ["parent", "child", "--input", "a", "--permissions", ...flags, "--allow-net", "--format", "json"];
    const { status, stdout } = await probe(args, { cwd: folder.path });
    expect(JSON.parse(stdout)).toEqual({
      schema: "assay.permissions/v1",
      command: "probe parent child",
      read: [folder.join("a"), folder.join("b")],
      write: [folder.join("out/")],
      run: [realpathSync("/bin/sh")],
      env: ["CHILD", "X"],
      net: true,
      temp: false,
    });
    expect(status).toBe(0);
    expect(existsSync(folder.join("out"))).toBe(false);
  });

  test("has a line for each grant as text", async () => {
    const { stdout } = await probe(["parent", "--input", "/", "--permissions"]);
    expect(stdout).toBe("read   /\nwrite  none\nrun    none\nenv    PARENT\nnet    none\ntemp   none\n");
  });
});

test("a denial names the flag, and that flag allows it", async () => {
  using folder = tempFolder({ input: "content" });
  const program = folder.write("program", "#!/bin/sh\n", 0o755);
  const cases = [
    [["read", folder.join("input")], "--allow-read", folder.join("input")],
    [["write", folder.join("output")], "--allow-write", folder.join("output")],
    [["run", JSON.stringify({ command: [program] })], "--allow-run", program],
    [["run", JSON.stringify({ command: ["sh"] })], "--allow-run", realpathSync("/bin/sh")],
    [["env", "HOME"], "--allow-env", "HOME"],
  ] as const;
  for (const [args, flag, value] of cases) {
    const denied = await probe(["attempt", ...args]);
    expect(denied).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(`Pass ${flag} ${value} to`) });
    expect(await probe(["attempt", ...args, flag, value])).toMatchObject({ status: 0, stderr: "" });
  }
  expect(readFileSync(folder.join("output"), "utf8")).toBe("written");
});

describe("standard output", () => {
  const FLOOD = [...BUN, PROBE, "attempt", "flood", "40"];
  const BYTES = 40 * 2 ** 20 + "null".length;
  const inShell = (script: string, cwd?: string) => execute(["/bin/sh", "-c", script, "sh", ...FLOOD], { cwd });

  test("arrives whole in a pipe", async () => {
    expect(Number((await inShell('"$@" | wc -c')).stdout)).toBe(BYTES);
  });

  test("arrives whole in a file that no grant covers", async () => {
    using folder = tempFolder();
    await inShell('"$@" > result', folder.path);
    expect(Bun.file(folder.join("result")).size).toBe(BYTES);
  });

  test("is quiet, and keeps its status, when the reader leaves", async () => {
    expect(await inShell('{ "$@"; echo "status $?" >&2; } | head -c 1')).toMatchObject({
      stdout: "x",
      stderr: "status 0\n",
    });
  });

  test("is an instrument failure on a full disk", async () => {
    expect(await inShell('"$@" > /dev/full')).toMatchObject({
      status: 4,
      stderr: expect.stringContaining("output-failed"),
    });
  });

  test("reaches a terminal", async () => {
    const shown = Promise.withResolvers<string>();
    await using terminal = new Bun.Terminal({ data: (_, bytes) => shown.resolve(Buffer.from(bytes).toString()) });
    const child = Bun.spawn([...BUN, PROBE, "attempt", "enforcement"], { terminal });
    expect(await shown.promise).toContain('"level":"kernel"');
    expect(await child.exited).toBe(0);
  });
});

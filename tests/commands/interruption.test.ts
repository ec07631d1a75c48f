/** A real analysis, interrupted through the npm shim. The sandbox's own tests interrupt one that never ends. */
import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/assay.ts";
import { tempFolder } from "../support/temp.ts";

const MODULES = 300;

test.concurrent.each([
  ["SIGTERM", "the shim alone", 1],
  ["SIGINT", "its process group, as Ctrl-C does", -1],
] as const)("%s to %s ends `assay reach`, and leaves nothing", async (signal, _, sign) => {
  using folder = tempFolder({ "tmp/kept": "", "out/kept": "", "app/package.json": "{}" });
  const body = Array.from({ length: 200 }, (_, at) => `function f${at}(x) { return f${at + 1}(x); }`).join("\n");
  for (let at = 0; at < MODULES; at++) folder.write(`app/${at || "index"}.js`, `require("./${at + 1}.js");\n${body}`);
  const args = ["reach", "app", "--all", "--graph", "out/graph.json", "--progress"];
  const shim = Bun.spawn(["node", join(ROOT, "npm/built/npm/bin.js"), ...args], {
    cwd: folder.path,
    env: { ...process.env, TMPDIR: folder.join("tmp") },
    stderr: "pipe",
    detached: true,
  });
  const { value } = await shim.stderr.getReader().read();
  expect(Buffer.from(value ?? []).toString()).toStartWith("Analysing app");
  process.kill(sign * shim.pid, signal);
  await shim.exited;
  expect([shim.signalCode, await shim.stdout.text()]).toEqual([signal, ""]);
  expect(readdirSync(folder.join("tmp")).filter((name) => name.startsWith("assay"))).toEqual([]);
  expect(readdirSync(folder.join("out"))).toEqual(["kept"]);
});

#!/usr/bin/env node
// Written by `make package`, from the TypeScript in npm/ and lib/.
import nodeCrypto from "node:crypto";

// npm/bin.ts
import { spawn } from "node:child_process";

// lib/error.ts
class AssayError extends Error {
  name = "AssayError";
  code;
  hint;
  fault;
  constructor(code, { message, hint, fault = "input", cause }) {
    super(message, { cause });
    this.code = code;
    this.hint = hint;
    this.fault = fault;
  }
}

// lib/host/status.ts
const Exit = {
  clean: 0,
  finding: 1,
  usage: 2,
  undecided: 3,
  instrument: 4
};
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];
const PRECEDENCE = [Exit.usage, Exit.instrument, Exit.finding, Exit.undecided];

// npm/runtime.ts
import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
const modules = createRequire(import.meta.url);
const LEAST_RUNTIME_BYTES = 1 << 20;
function findBun() {
  const manifest = modules.resolve("bun/package.json");
  const platform = `${process.platform.replace("win32", "windows")}-${process.arch.replace("arm64", "aarch64")}`;
  const name = process.platform === "win32" ? "bun.exe" : "bun";
  const folders = createRequire(manifest).resolve.paths("@oven/bun") ?? [];
  const found = [
    join(dirname(manifest), "bin/bun.exe"),
    ...["", "-musl"].flatMap((libc) => folders.map((each) => join(each, `@oven/bun-${platform}${libc}/bin`, name)))
  ].find((path) => existsSync(path) && statSync(path).size >= LEAST_RUNTIME_BYTES);
  if (found)
    return found;
  throw new AssayError("no-runtime", {
    message: `npm has installed no Bun for ${platform}`,
    hint: "Install Assay again with its optional dependencies, or use a released executable.",
    fault: "instrument"
  });
}
function commandLine(args) {
  const root = dirname(modules.resolve("assay/package.json"));
  const options = ["--no-env-file", `--config=${devNull}`, "--no-install"];
  return [findBun(), [...options, join(root, "scripts/assay.ts"), ...args]];
}

// npm/bin.ts
process.on("uncaughtException", (error) => {
  console.error(error instanceof AssayError ? `error: ${error.message} [${error.code}]
${error.hint}` : error);
  process.exit(Exit.instrument);
});
const child = spawn(...commandLine(process.argv.slice(2)), { stdio: "inherit" });
for (const signal of SIGNALS)
  process.on(signal, () => child.kill(signal));
child.on("exit", (status, signal) => {
  process.exitCode = status ?? Exit.instrument;
  if (!signal)
    return;
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
export {};

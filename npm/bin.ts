#!/usr/bin/env node
/** The `assay` command of an npm install. It ends as Assay does, by status or by signal. */
import { spawn } from "node:child_process";
import { AssayError } from "../lib/error.ts";
import { Exit, SIGNALS } from "../lib/host/status.ts";
import { commandLine } from "./runtime.ts";

// Node would exit 1, which means "a finding".
process.on("uncaughtException", (error) => {
  console.error(error instanceof AssayError ? `error: ${error.message} [${error.code}]\n${error.hint}` : error);
  process.exit(Exit.instrument);
});

const child = spawn(...commandLine(process.argv.slice(2)), { stdio: "inherit" });
for (const signal of SIGNALS) process.on(signal, () => child.kill(signal));
child.on("exit", (status, signal) => {
  process.exitCode = status ?? Exit.instrument;
  if (!signal) return;
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});

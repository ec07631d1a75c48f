/**
 * Enters the sandbox. Kernel restrictions bind one thread and what it starts, so a script runs in two stages:
 * the first restricts itself and executes the same command line again; the second, confined from birth, does the work.
 *
 * A variable tells the second stage apart. It holds the process id, so an inherited copy means nothing, and it is
 * never evidence: `Host.enforcement` asks the kernel.
 *
 * A command with a temporary folder runs both stages in a child, the worker, while the first process only watches.
 * The watcher removes the folder, so the worker needs no signal handler, which a long computation would keep waiting.
 */

import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { AssayError } from "../error.ts";
import { dieOf, leaveToWatcher } from "./cleanup.ts";
import type { Grants } from "./documents.ts";
import { makeTemporaryFolder, removeTree } from "./files.ts";
import { grantedEnvironment } from "./grants.ts";
import { ownInvocation } from "./machine.ts";
import { inspect } from "./paths.ts";
import type { Platform } from "./platform.ts";
import { SIGNALS } from "./status.ts";
import { TERMINAL_VARIABLES } from "./terminal.ts";

const STAGE = "ASSAY_SANDBOX";
/** The watcher's process id. */
const WATCHER = "ASSAY_SANDBOX_WATCHER";
/** The private temporary folder. */
const SCRATCH = "ASSAY_SANDBOX_SCRATCH";

export function inSecondStage(): boolean {
  return process.env[STAGE] === `${process.pid}`;
}

/** A folder for what outlives a command: the same in both stages, and never another user's. */
export function userTemporaryFolder(): string {
  const scratch = inSecondStage() ? process.env[SCRATCH] : undefined;
  const user = process.getuid?.();
  const folder = join(scratch ? dirname(scratch) : tmpdir(), `assay-user-${user ?? "files"}`);
  const existing = inspect(folder);
  if (!existing || (existing.isDirectory() && (user === undefined || existing.uid === user))) return folder;
  throw new AssayError("foreign-folder", {
    message: `${folder} is not a folder of yours`,
    hint: "Remove it, or set TMPDIR to another place.",
  });
}

/** Runs this command line again with a temporary folder, removes that, and ends as the command did. */
async function watch(): Promise<never> {
  let received: NodeJS.Signals | undefined;
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      received ??= signal;
      worker.kill(signal);
    });
  }
  const scratch = makeTemporaryFolder();
  // Also when the worker cannot be started.
  process.on("exit", () => removeTree(scratch));
  const own = { ...(process.env as Record<string, string>), [WATCHER]: `${process.pid}`, [SCRATCH]: scratch };
  const { argv, env } = ownInvocation(process.argv.slice(2), own);
  const worker = Bun.spawn(argv, { env, stdio: ["inherit", "inherit", "inherit"] });
  const status = await worker.exited;
  removeTree(scratch);
  // Bun would report any other signal as a crash of this process too.
  const ending = received ?? [...SIGNALS, "SIGKILL" as const].find((signal) => signal === worker.signalCode);
  if (ending) dieOf(ending);
  process.exit(status);
}

/** In a worker, the folder that its watcher made. Any other process becomes a watcher. */
async function scratchFolder(platform: Platform): Promise<string> {
  const scratch = process.env[SCRATCH];
  if (process.env[WATCHER] === undefined || !scratch) return watch();
  platform.dieWithParent();
  // The watcher was killed before that took effect.
  if (process.env[WATCHER] !== `${process.ppid}`) dieOf("SIGKILL");
  return scratch;
}

/** Returns in the second stage, or at once where the kernel cannot help. */
export async function enterSandbox(grants: Grants, platform: Platform): Promise<void> {
  if (inSecondStage()) {
    const scratch = process.env[SCRATCH];
    if (scratch) leaveToWatcher(scratch);
    return;
  }
  if (!platform.canConfine()) return;

  const scratch = grants.temp ? await scratchFolder(platform) : undefined;
  // PATH stays, so that a program's name means the same in both stages.
  const visible = grantedEnvironment({ ...grants, env: [...grants.env, "PATH", ...TERMINAL_VARIABLES] });
  delete visible[WATCHER];
  const env = { ...visible, [STAGE]: `${process.pid}`, [SCRATCH]: scratch ?? "" };
  platform.restartConfined(grants, scratch ? { ...env, TMPDIR: scratch } : env, scratch);
}

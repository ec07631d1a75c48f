/**
 * Enters the sandbox. Kernel restrictions bind one thread and what it starts, so a script runs in two stages:
 * the first restricts itself and executes the same command line again; the second, confined from birth, does the work.
 *
 * A variable tells the second stage apart. It holds the process id, so an inherited copy means nothing, and it is
 * never evidence: `Host.enforcement` asks the kernel.
 */
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { AssayError } from "../error.ts";
import { deferCleanUp } from "./cleanup.ts";
import type { Grants } from "./documents.ts";
import { makeTemporaryFolder, removeTree } from "./files.ts";
import { grantedEnvironment } from "./grants.ts";
import { inspect } from "./paths.ts";
import type { Platform } from "./platform.ts";

const STAGE = "ASSAY_SANDBOX";
/** The private temporary folder, which the first stage makes and the second removes. */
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

/** Returns in the second stage, or at once where the kernel cannot help. */
export function enterSandbox(grants: Grants, platform: Platform): void {
  if (inSecondStage()) {
    const scratch = process.env[SCRATCH];
    if (scratch) deferCleanUp(() => removeTree(scratch));
    return;
  }
  if (!platform.canConfine()) return;

  const scratch = grants.temp ? makeTemporaryFolder() : undefined;
  // PATH stays, so that a program's name means the same in both stages.
  const visible = grantedEnvironment({ ...grants, env: [...grants.env, "PATH"] });
  const env = { ...visible, [STAGE]: `${process.pid}`, [SCRATCH]: scratch ?? "" };
  try {
    platform.restartConfined(grants, scratch ? { ...env, TMPDIR: scratch } : env, scratch);
  } catch (error) {
    if (scratch) removeTree(scratch);
    throw error;
  }
}

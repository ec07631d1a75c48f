/** Programs that leave descendants behind, and ways to see whether those are still there. */
import { existsSync, readFileSync } from "node:fs";
import { BUN } from "./assay.ts";

/** A command line that runs `code` in Bun. */
export function bunCommand(code: string): [string, ...string[]] {
  return [...BUN, "--eval", code];
}

/**
 * Code that starts a sleeper in a session of its own, which holds the standard streams open, and records its id.
 * The code that follows it decides when the parent ends.
 */
export function detachSleeper(pidFile: string): string {
  return `const fs = require("node:fs");
    const sleeper = Bun.spawn(["/bin/sleep", "300"], { detached: true, stdio: ["ignore", "inherit", "inherit"] });
    fs.writeFileSync(${JSON.stringify(`${pidFile}.new`)}, String(sleeper.pid));
    fs.renameSync(${JSON.stringify(`${pidFile}.new`)}, ${JSON.stringify(pidFile)});`;
}

export async function until(condition: () => boolean): Promise<void> {
  while (!condition()) await Bun.sleep(5);
}

export async function recordedPid(pidFile: string): Promise<number> {
  await until(() => existsSync(pidFile));
  return Number(readFileSync(pidFile, "utf8"));
}

/** A zombie counts as dead. */
export function isAlive(pid: number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

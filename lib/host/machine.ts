/** What identifies this machine's system, and the program that is running. */
import { release } from "node:os";
import { join } from "node:path";
import { inspect, OWN_SOURCE, realPath } from "./paths.ts";
import { peek } from "./peek.ts";
import type { Invocation } from "./platform.ts";

/** The distribution, where it names itself, and the kernel. */
export function systemRelease(): string {
  const name = peek("/etc/os-release", (text) => /^PRETTY_NAME="?(.*?)"?$/m.exec(text)?.[1]);
  return name ? `${name}, ${release()}` : release();
}

/** The running executable, and then, when that is Bun itself, the folders of source that it runs. */
export function ownProgram(): [string, ...string[]] {
  const source = OWN_SOURCE;
  return [realPath(process.execPath), ...(source ? ["lib", "scripts"].map((name) => join(source, name)) : [])];
}

/** Starts this program again. From source, Bun is told to heed no configuration and no cache. */
export function ownInvocation(args: readonly string[], env: Record<string, string>): Invocation {
  if (Bun.isStandaloneExecutable) return { argv: [process.execPath, ...args], env };
  return {
    argv: [process.execPath, "--no-env-file", "--config=/dev/null", "--no-install", Bun.main, ...args],
    env: { ...env, BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0" },
  };
}

/** Changes whenever the file is written or replaced, and costs no read. */
export function fileStamp(path: string): string {
  const stats = inspect(realPath(path));
  return stats ? [stats.dev, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : "missing";
}

/** The platform on Linux: Landlock and seccomp where the kernel has both, and a subreaper in any case. */
import { join } from "node:path";
import type { Invocation, Platform } from "../platform.ts";
import { confine } from "./confine.ts";
import type { Kernel } from "./kernel.ts";
import { landlockAbi, landlockInForce } from "./landlock.ts";
import { LAUNCH_PLAN, type LaunchPlan } from "./launcher.ts";
import { allowedBy, policyFor, scriptPolicyFor } from "./policy.ts";
import { Reaper } from "./reaper.ts";
import { needsFilter, seccompAvailable, seccompInForce } from "./seccomp.ts";

/** A compiled executable is started as it is. From source, Bun runs `entry` and heeds no configuration or cache. */
function ownProgram(entry: string, args: readonly string[], env: Record<string, string>): Invocation {
  if (Bun.isStandaloneExecutable) return { argv: [process.execPath, ...args], env };
  return {
    argv: [process.execPath, "--no-env-file", "--config=/dev/null", "--no-install", entry, ...args],
    env: { ...env, BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0" },
  };
}

export function linuxPlatform(kernel: Kernel): Platform {
  const reaper = new Reaper(kernel);
  return {
    canConfine: () => landlockAbi(kernel) > 0 && seccompAvailable(kernel),

    restartConfined(grants, environment, scratch) {
      const { argv, env } = ownProgram(Bun.main, process.argv.slice(2), environment);
      confine(kernel, scriptPolicyFor(grants, scratch));
      process.execve?.(process.execPath, argv, env);
      throw new Error("this Bun has no execve");
    },

    confined({ argv, env }, grants) {
      const plan: LaunchPlan = { policy: policyFor(grants), env };
      return ownProgram(join(import.meta.dir, "launcher.ts"), argv, { [LAUNCH_PLAN]: JSON.stringify(plan) });
    },

    enforcement(grants) {
      const allowed = allowedBy(grants);
      const landlock = (landlockInForce(kernel) && landlockAbi(kernel)) || null;
      const seccomp = seccompInForce(kernel, allowed);
      return { level: landlock && (seccomp || !needsFilter(allowed)) ? "kernel" : "host", landlock, seccomp };
    },

    follow: (start) => reaper.follow(start),
  };
}

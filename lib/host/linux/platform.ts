/** The platform on Linux: Landlock and seccomp where the kernel has both, and a subreaper in any case. */
import { ownInvocation } from "../machine.ts";
import { type Platform, portable } from "../platform.ts";
import { prepareConfinement } from "./confine.ts";
import { AT_FDCWD, Errno, type Kernel } from "./kernel.ts";
import { landlockAbi, landlockInForce } from "./landlock.ts";
import { prepareLaunch } from "./launcher.ts";
import { allowedBy, policyFor, scriptPolicyFor } from "./policy.ts";
import { Reaper } from "./reaper.ts";
import { needsFilter, seccompAvailable, seccompInForce } from "./seccomp.ts";

const RENAME_NOREPLACE = 1;
const PR_SET_PDEATHSIG = 1;
const SIGKILL = 9;

export function linuxPlatform(kernel: Kernel): Platform {
  const reaper = new Reaper(kernel);
  return {
    canConfine: () => landlockAbi(kernel) > 0 && seccompAvailable(kernel),

    restartConfined(grants, environment, scratch) {
      const { argv, env } = ownInvocation(process.argv.slice(2), environment);
      using confinement = prepareConfinement(kernel, scriptPolicyFor(grants, scratch));
      for (const call of confinement.calls(confinement.ruleset)) kernel.insist(...call);
      process.execve?.(argv[0], argv, env);
      throw new Error("this Bun has no execve");
    },

    dieWithParent: () => void kernel.insist("prctl", PR_SET_PDEATHSIG, SIGKILL),

    confined(target, grants) {
      using confinement = prepareConfinement(kernel, policyFor(grants));
      return prepareLaunch(kernel, target, confinement);
    },

    enforcement(grants) {
      const allowed = allowedBy(grants);
      const landlock = (landlockInForce(kernel) && landlockAbi(kernel)) || null;
      const seccomp = seccompInForce(kernel, allowed);
      return { level: landlock && (seccomp || !needsFilter(allowed)) ? "kernel" : "host", landlock, seccomp };
    },

    renameToNew(from, to) {
      const result = kernel.call("renameat2", AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
      // Some file systems lack the flag. Any other failure repeats there, with its message.
      return result === 0 || (result !== -Errno.EEXIST && portable.renameToNew(from, to));
    },

    follow: (start) => reaper.follow(start),
  };
}

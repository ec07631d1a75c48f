/** Applies a policy to the calling thread, for good. The caller then executes a program, which has no other thread. */
import type { Kernel } from "./kernel.ts";
import { applyLandlock, type Rule } from "./landlock.ts";
import { type Allowed, applySeccomp } from "./seccomp.ts";

export interface Policy extends Allowed {
  rules: Rule[];
}

const PR_SET_NO_NEW_PRIVS = 38;
const CAPABILITY_VERSION_3 = 0x20080522;
/** `CAP_CHOWN` to `CAP_SETUID`: root's ordinary power over files and users, which Landlock then bounds. */
const ORDINARY_CAPABILITIES = 0xff;

/** The others would let root read the memory of the kernel and of other processes through `/proc`. */
function dropCapabilities(kernel: Kernel): void {
  const header = Uint32Array.of(CAPABILITY_VERSION_3, 0);
  // The effective, permitted and inheritable sets: their low words, then their high words.
  const sets = new Uint32Array(6);
  kernel.insist("capget", header, sets);
  const kept = sets.map((word, index) => (index < 3 ? word & ORDINARY_CAPABILITIES : 0));
  if (kept.some((word, index) => word !== sets[index])) kernel.insist("capset", header, kept);
}

export function confine(kernel: Kernel, policy: Policy): void {
  kernel.insist("prctl", PR_SET_NO_NEW_PRIVS, 1);
  applyLandlock(kernel, policy.rules, policy.net);
  applySeccomp(kernel, policy);
  dropCapabilities(kernel);
}

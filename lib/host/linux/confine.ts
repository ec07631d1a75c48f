/**
 * A policy as the system calls that impose it, for good, on the thread that makes them.
 * That thread then executes a program, which starts with no other.
 */
import type { Kernel, SystemCall } from "./kernel.ts";
import { createRuleset, type Rule } from "./landlock.ts";
import { type Allowed, seccompCalls } from "./seccomp.ts";

export interface Policy extends Allowed {
  rules: Rule[];
}

export interface Confinement extends Disposable {
  /** A descriptor, open until disposal. */
  ruleset: number;
  /** `ruleset` is that descriptor's number in the process that makes the calls. */
  calls(ruleset: number): SystemCall[];
}

const PR_SET_NO_NEW_PRIVS = 38;
const CAPABILITY_VERSION_3 = 0x20080522;
/** `CAP_CHOWN` to `CAP_SETUID`: root's ordinary power over files and users, which Landlock then bounds. */
const ORDINARY_CAPABILITIES = 0xff;

/** The others would let root read the memory of the kernel and of other processes through `/proc`. */
function capabilityCalls(kernel: Kernel): SystemCall[] {
  const header = Uint32Array.of(CAPABILITY_VERSION_3, 0);
  // The effective, permitted and inheritable sets: their low words, then their high words.
  const sets = new Uint32Array(6);
  kernel.insist("capget", header, sets);
  const kept = sets.map((word, index) => (index < 3 ? word & ORDINARY_CAPABILITIES : 0));
  return kept.some((word, index) => word !== sets[index]) ? [["capset", header, kept]] : [];
}

export function prepareConfinement(kernel: Kernel, policy: Policy): Confinement {
  const ruleset = createRuleset(kernel, policy.rules, policy.net);
  return {
    ruleset,
    calls: (descriptor) => [
      ["prctl", PR_SET_NO_NEW_PRIVS, 1],
      ["landlock_restrict_self", descriptor, 0],
      ...seccompCalls(kernel.architecture, policy),
      ...capabilityCalls(kernel),
    ],
    [Symbol.dispose]: () => void kernel.call("close", ruleset),
  };
}

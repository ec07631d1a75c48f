/**
 * The step between Assay and a child with narrower grants: a short-lived Bun that confines itself and then becomes
 * the child. It is a process because a confined thread would share Assay's memory with the child's sandbox.
 * It runs for every such child, so it imports as little as it can.
 */
import { confine, type Policy } from "./confine.ts";
import { openKernel } from "./kernel.ts";

/** The variable that carries the plan. The child's own environment travels inside it, out of the launcher's way. */
export const LAUNCH_PLAN = "ASSAY_LAUNCH";

export interface LaunchPlan {
  policy: Policy;
  env: Record<string, string>;
}

const REPORT_DESCRIPTOR = 3;
const F_SETFD = 2;
const FD_CLOEXEC = 1;
/** SIGPIPE and SIGXFSZ. Bun ignores them, and an ignored signal would stay so in the child. */
const IGNORED_BY_BUN = [13, 25];
const SIGNAL_SET_BYTES = 8;

/** Becomes the program on this process's command line, if this process was started as a launcher. */
export function launchIfAsked(): void {
  const plan = process.env[LAUNCH_PLAN];
  if (plan === undefined) return;
  const [program = "", ...args] = process.argv.slice(2);
  try {
    const { policy, env }: LaunchPlan = JSON.parse(plan);
    const kernel = openKernel();
    if (!kernel) throw new Error("the C library cannot be opened");
    kernel.insist("fcntl", REPORT_DESCRIPTOR, F_SETFD, FD_CLOEXEC);
    for (const signal of IGNORED_BY_BUN) kernel.insist("rt_sigaction", signal, new Uint8Array(32), 0, SIGNAL_SET_BYTES);
    confine(kernel, policy);
    process.execve?.(program, [program, ...args], env);
  } catch (error) {
    process
      .getBuiltinModule("node:fs")
      .writeSync(REPORT_DESCRIPTOR, `cannot start ${program}: ${(error as Error).message}`);
  }
  process.exit(1);
}

if (import.meta.main) launchIfAsked();

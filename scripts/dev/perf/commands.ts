/** Runs the commands that are measured. One that fails is an instrument failure, never a fast result. */
import { join, resolve } from "node:path";
import { AssayError } from "../../../lib/error.ts";
import type { Host } from "../../../lib/host/host.ts";
import { Exit } from "../../../lib/host/status.ts";

const ROOT = join(import.meta.dir, "../../..");
export const ASSAY = resolve(ROOT, process.env.ASSAY_BIN || "dist/assay");

export type Command = readonly [string, ...string[]];

/** The statuses with which `assay` has done its work, whatever it found. */
export const ANSWERED: readonly number[] = [Exit.clean, Exit.finding, Exit.undecided];

export async function outputOf(host: Host, command: Command, accepted: readonly number[] = [0]): Promise<Uint8Array> {
  const { ending, stdout, stderr } = await host.run({
    command,
    env: { PATH: host.env("PATH") ?? "", LC_ALL: "C" },
    cwd: ROOT,
    timeoutMs: 600_000,
    maxStdoutBytes: 2 ** 30,
    maxStderrBytes: 2 ** 20,
  });
  if (ending.kind === "exited" && accepted.includes(ending.code)) return stdout;
  throw new AssayError("measurement-failed", {
    message: `${command.join(" ")} ended as ${JSON.stringify(ending)}`,
    hint: new TextDecoder().decode(stderr).trim() || "Run `make dist`, and install gcc, binutils and GNU time.",
    fault: "instrument",
  });
}

/** Runs git in a generated repository. */
export function gitAt(host: Host, folder: string): (...args: string[]) => Promise<Uint8Array> {
  const settings = ["user.name=Perf", "user.email=perf@example.com", "gc.auto=0"].flatMap((setting) => ["-c", setting]);
  return (...args) => outputOf(host, ["git", "-C", folder, ...settings, ...args]);
}

export interface Cost {
  seconds: number;
  /** Peak resident size, in millions of bytes. */
  megabytes: number;
}

/**
 * What a whole process costs, with its output thrown away.
 * GNU time starts it, because a child's peak size counts that of its parent at the fork.
 */
export function costOf(host: Host, command: Command, accepted?: readonly number[]): Promise<Cost> {
  return host.files.withTemporaryFolder(async (folder) => {
    const record = join(folder, "cost");
    const discard: Command = [process.execPath, "--no-env-file", join(import.meta.dir, "discard.ts")];
    await outputOf(host, [...discard, "time", "--quiet", "--format=%e %M", `--output=${record}`, ...command], accepted);
    const [seconds, kibibytes] = new TextDecoder().decode(host.files.read(record)).split(" ");
    return { seconds: Number(seconds), megabytes: (Number(kibibytes) * 1024) / 1e6 };
  });
}

/** The least of several timings, in milliseconds: other work on the machine only ever adds. */
export async function bestOf({ clock }: Host, work: () => unknown, repeats = 3): Promise<number> {
  let best = Number.POSITIVE_INFINITY;
  for (let repeat = 0; repeat < repeats; repeat++) {
    const start = clock.monotonic();
    await work();
    best = Math.min(best, clock.monotonic() - start);
  }
  return best;
}

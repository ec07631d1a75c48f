/** Runs command lines as a user would, and collects what they print. */
import { join } from "node:path";

export const ROOT = join(import.meta.dir, "../..");
export const DIST = join(ROOT, "dist/assay");

/** The pinned Bun, deaf to the working directory's configuration. */
export const BUN = [process.execPath, "--no-env-file", "--config=/dev/null"] as const;

/** `make test` builds an executable, since it starts several times as fast. Any other run of a test uses the source. */
export const ASSAY = process.env.ASSAY_TEST_BIN
  ? [process.env.ASSAY_TEST_BIN]
  : [...BUN, join(ROOT, "scripts/assay.ts")];

export interface CommandOptions {
  /** The checkout, by default. */
  cwd?: string;
  /** Added to this process's environment. */
  env?: Record<string, string | undefined>;
}

export interface CommandResult {
  /** 128 plus the signal's number, when one ended the command. */
  status: number;
  stdout: string;
  stderr: string;
}

export async function execute(argv: readonly string[], options: CommandOptions = {}): Promise<CommandResult> {
  const child = Bun.spawn([...argv], {
    cwd: options.cwd ?? ROOT,
    env: { ...process.env, ...options.env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const [status, stdout, stderr] = await Promise.all([child.exited, child.stdout.text(), child.stderr.text()]);
  return { status, stdout, stderr };
}

export function assay(args: readonly string[], options?: CommandOptions): Promise<CommandResult> {
  return execute([...ASSAY, ...args], options);
}

/** The compiled `dist/assay`, which `make test-full` builds first. */
export function distAssay(args: readonly string[], options?: CommandOptions): Promise<CommandResult> {
  return execute([DIST, ...args], options);
}

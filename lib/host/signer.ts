/** Runs the user's signing command. The private key is that command's business: Assay sees only the signature. */
import { join } from "node:path";
import { AssayError } from "../error.ts";
import { grantedEnvironment } from "./grants.ts";
import type { Host } from "./host.ts";
import { describeEnding } from "./supervisor.ts";

/** Time enough to touch a token. */
const BOUNDS = { timeoutMs: 300_000, maxStdoutBytes: 4096, maxStderrBytes: 2 ** 20 };

/** The message is its standard input, and the file that `{}` stands for. */
export function runSigner(
  host: Host,
  [program, ...args]: readonly [string, ...string[]],
  message: Uint8Array,
): Promise<Uint8Array> {
  return host.files.withTemporaryFolder(async (folder) => {
    const file = join(folder, "message");
    host.files.write(file, message);
    const command = [program, ...args.map((word) => word.replaceAll("{}", () => file))] as const;
    const { ending, stdout, stderr } = await host.run({
      command,
      env: grantedEnvironment(host.grants),
      cwd: process.cwd(),
      stdin: message,
      ...BOUNDS,
    });
    if (ending.kind === "exited" && ending.code === 0) return stdout;
    host.stderr(stderr);
    throw new AssayError("signer-failed", {
      message: `${program} ${describeEnding(ending)}`,
      hint: "It runs in Assay's sandbox: grant its key with --allow-read, and what else it needs with --allow-env, --allow-run or --allow-net.",
      fault: "instrument",
    });
  });
}

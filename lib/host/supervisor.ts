/**
 * The one way to run another program: by argument list, in a session of its own, within bounds of time and output.
 * However it ends, its process group is killed and the platform reaps the descendants that left the group.
 * Memory and CPU are not bounded.
 */
import { closeSync, readFileSync } from "node:fs";
import type { Subprocess } from "bun";
import { deferCleanUp } from "./cleanup.ts";
import { type Gatekeeper, type Permissions, resolveGrants } from "./grants.ts";
import { findProgram } from "./paths.ts";
import type { Family, Invocation, Launch, Platform } from "./platform.ts";
import { describeSystemError, errorName } from "./system-error.ts";

export interface RunRequest {
  /** The program, as a name on Assay's own `PATH` or a path from `cwd`, then its arguments. No shell reads them. */
  command: readonly [string, ...string[]];
  /** The child's whole environment. */
  env: Readonly<Record<string, string>>;
  cwd: string;
  /** Without it, the child reads end-of-file. */
  stdin?: Uint8Array | string;
  timeoutMs: number;
  maxStdoutBytes: number;
  maxStderrBytes: number;
  /** Narrower grants than the script's. The program itself is always included. */
  permissions?: Pick<Permissions, "read" | "write" | "run" | "net">;
}

export type Ending =
  | { kind: "exited"; code: number }
  | { kind: "signalled"; signal: string }
  | { kind: "timed-out" }
  | { kind: "overflowed"; stream: "stdout" | "stderr" }
  | { kind: "not-started"; reason: string };

/** What a program did, to follow its name in a sentence. */
export function describeEnding(ending: Ending): string {
  switch (ending.kind) {
    case "exited":
      return `exited with status ${ending.code}`;
    case "signalled":
      return `was ended by ${ending.signal}`;
    case "timed-out":
      return "ran past its time limit";
    case "overflowed":
      return `wrote past the limit on ${ending.stream}`;
    case "not-started":
      return `did not run: ${ending.reason}`;
  }
}

export interface RunResult {
  ending: Ending;
  /** What was written, up to the bound. */
  stdout: Uint8Array;
  stderr: Uint8Array;
  elapsedMs: number;
  /** Whether the kernel held the child to `permissions`. */
  confined: boolean;
}

type Child = Subprocess<"ignore" | Uint8Array, "pipe", "pipe">;

/** The longest delay that a timer can hold; a longer one would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;
/** How long to wait for the end of output that a descendant beyond reach still holds open. */
const DRAIN_MS = 1000;

/** Collects a stream up to a bound. */
class Capture {
  readonly bytes: Promise<Uint8Array>;
  readonly #reader;

  constructor(stream: ReadableStream<Uint8Array>, limit: number, overflowed: () => void) {
    this.#reader = stream.getReader();
    this.bytes = this.#collect(limit, overflowed);
  }

  abandon(): void {
    void this.#reader.cancel();
  }

  async #collect(limit: number, overflowed: () => void): Promise<Uint8Array> {
    const chunks: Uint8Array[] = [];
    let size = 0;
    for (let next = await this.#reader.read(); !next.done; next = await this.#reader.read()) {
      chunks.push(next.value);
      size += next.value.length;
      if (size > limit) {
        overflowed();
        this.abandon();
        break;
      }
    }
    return Bun.concatArrayBuffers(chunks, Math.min(size, limit), true);
  }
}

function spawn(invocation: Invocation | Launch, { cwd, stdin }: RunRequest): Child {
  const { argv, env } = invocation;
  const input = typeof stdin === "string" ? Buffer.from(stdin) : (stdin ?? "ignore");
  const extra = "descriptors" in invocation ? (["pipe", ...invocation.descriptors] as const) : [];
  try {
    return Bun.spawn(argv, { cwd, env, detached: true, stdio: [input, "pipe", "pipe", ...extra] });
  } finally {
    for (const descriptor of extra) if (descriptor !== "pipe") closeSync(descriptor);
  }
}

function killGroup(child: Child): void {
  try {
    process.kill(-child.pid, "SIGKILL");
  } catch {
    // The group is already empty, or the platform has no groups.
    child.kill("SIGKILL");
  }
}

/** Why the launcher of a confined child gave up, if it did. */
function launchFailure(child: Child): string | undefined {
  const descriptor = child.stdio[3];
  if (typeof descriptor !== "number") return undefined;
  const [errno] = readFileSync(descriptor);
  closeSync(descriptor);
  return errno === undefined ? undefined : errorName(errno);
}

async function watch(child: Child, request: RunRequest, endFamily: () => Promise<void>) {
  let cancelled: Ending | undefined;
  const cancel = (ending: Ending): void => {
    cancelled ??= ending;
    if (child.exitCode === null && child.signalCode === null) killGroup(child);
  };
  const out = new Capture(child.stdout, request.maxStdoutBytes, () => cancel({ kind: "overflowed", stream: "stdout" }));
  const err = new Capture(child.stderr, request.maxStderrBytes, () => cancel({ kind: "overflowed", stream: "stderr" }));

  const deadline = setTimeout(() => cancel({ kind: "timed-out" }), Math.min(request.timeoutMs, MAX_TIMER_MS));
  const code = await child.exited;
  clearTimeout(deadline);
  await endFamily();

  const drain = setTimeout(() => {
    out.abandon();
    err.abandon();
  }, DRAIN_MS);
  const [stdout, stderr] = await Promise.all([out.bytes, err.bytes]);
  clearTimeout(drain);

  const own: Ending = child.signalCode
    ? { kind: "signalled", signal: `${child.signalCode}` }
    : { kind: "exited", code };
  return { ending: cancelled ?? own, stdout, stderr };
}

export async function supervise(request: RunRequest, gatekeeper: Gatekeeper, platform: Platform): Promise<RunResult> {
  const started = performance.now();
  const [name, ...args] = request.command;
  const notStarted = (why: string): RunResult => ({
    ending: { kind: "not-started", reason: `cannot start ${name} in ${request.cwd}: ${why}` },
    stdout: new Uint8Array(),
    stderr: new Uint8Array(),
    elapsedMs: performance.now() - started,
    confined: false,
  });

  const program = findProgram(name, process.env.PATH, request.cwd);
  if (program === undefined) return notStarted("it is not on PATH");
  gatekeeper.checkPath("run", program);

  const { permissions } = request;
  const narrower = permissions && resolveGrants({ ...permissions, run: [program, ...(permissions.run ?? [])] });
  if (narrower) gatekeeper.checkSubset(narrower);
  const confined = narrower !== undefined && platform.canConfine();

  // Registered first: a signal that arrived while the child was starting would otherwise orphan it.
  let family: Family<Child> | undefined;
  const endFamily = deferCleanUp(() => {
    if (!family) return;
    killGroup(family.child);
    family.reap();
  });
  try {
    const target: Invocation = { argv: [program, ...args], env: { ...request.env } };
    const invocation = confined ? platform.confined(target, narrower) : target;
    family = platform.follow(() => spawn(invocation, request));
  } catch (error) {
    await endFamily();
    return notStarted(describeSystemError(error));
  }
  const outcome = await watch(family.child, request, endFamily);
  const failure = launchFailure(family.child);
  return failure ? notStarted(failure) : { ...outcome, elapsedMs: performance.now() - started, confined };
}

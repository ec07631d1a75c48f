/** The outside world as a job sees it. Every request is checked against the script's grants. */
import { availableParallelism, cpus } from "node:os";
import type { Enforcement } from "../evidence/manifest.ts";
import { type Paint, unpainted } from "../paint.ts";
import { printable, printableLines } from "../printable.ts";
import type { Grants, Hardware } from "./documents.ts";
import { createFiles, type Files } from "./files.ts";
import { Gatekeeper, grantedEnvironment, type Permissions, resolveGrants } from "./grants.ts";
import { nativePlatform } from "./native.ts";
import { writeStderr, writeStdout } from "./output.ts";
import { type Platform, portable } from "./platform.ts";
import { inSecondStage } from "./sandbox.ts";
import { type RunRequest, type RunResult, supervise } from "./supervisor.ts";
import type { Progress } from "./terminal.ts";

export interface Clock {
  now(): Date;
  /** Milliseconds from an arbitrary start; never runs backwards. */
  monotonic(): number;
}

export interface Host {
  readonly grants: Grants;
  readonly files: Files;
  readonly clock: Clock;
  /** Runs a program to its end. Throws only for a denial: every other failure is an `ending`. */
  run(request: RunRequest): Promise<RunResult>;
  env(name: string): string | undefined;
  hardware(): Hardware;
  enforcement(): Enforcement;
  stdout(content: Uint8Array | string): void;
  /** Another program's log, which stays text. */
  stderr(content: Uint8Array | string): void;
  /** A line on standard error. It may hold users' names, which stay text. */
  note(line: string): void;
  /** Shown only to someone who is watching. It is cheap enough to call for each item. */
  readonly progress: Progress;
  /** Colours a word of standard output, where colour is wanted. */
  readonly paint: Paint;
}

/**
 * A host with these permissions. It does not itself confine the process, which is the script framework's part,
 * so tests and development tools can use it as it is.
 */
export function createHost(permissions: Permissions, platform: Platform = nativePlatform()): Host {
  const grants = resolveGrants(permissions);
  const gatekeeper = new Gatekeeper(grants);
  return {
    grants,
    files: createFiles(gatekeeper, platform),
    clock: { now: () => new Date(), monotonic: () => performance.now() },
    run: (request) => supervise(request, gatekeeper, platform),
    env(name) {
      gatekeeper.checkVariable(name);
      return grantedEnvironment(grants)[name];
    },
    hardware: () => ({
      cpu: cpus()[0]?.model.trim() || "unknown",
      cores: availableParallelism(),
      platform: `${process.platform}-${process.arch}`,
    }),
    enforcement: () => (inSecondStage() ? platform : portable).enforcement(grants),
    stdout: writeStdout,
    stderr: (log) => writeStderr(printableLines(Buffer.from(log).toString())),
    note: (line) => writeStderr(`${printable(line)}\n`),
    progress() {},
    paint: unpainted,
  };
}

export function describeHardware(host: Pick<Host, "hardware">): string {
  const { cpu, cores, platform } = host.hardware();
  return `${cpu}, ${cores} cores, ${platform}`;
}

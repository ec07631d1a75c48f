/**
 * Clean-up that also happens when Assay exits early or is interrupted. Nothing runs on SIGKILL.
 *
 * A handled signal waits for the event loop, so handlers are installed only while there is something to clean up:
 * at any other time a long computation dies at once. For that reason the private temporary folder, which exists
 * throughout a command, is left to another process (see `sandbox.ts`).
 */

import { AssayError } from "../error.ts";
import { eraseStatus, writeError } from "./output.ts";
import { covers } from "./paths.ts";
import { SIGNALS } from "./status.ts";

/** One interruption can arrive several times: from the terminal, and from each process that passes it on. */
const ECHO_MS = 500;

const pending = new Set<() => void>();
let listening = false;
/** Set while there is work whose clean-up must be awaited. */
let patient: AbortController | undefined;
let abortedMs = 0;
/** A folder that another process removes when this one ends. */
let watched: string | undefined;

/** Latest first, so that processes die before their folders are removed. */
function cleanUpAll(): void {
  for (const action of [...pending].reverse()) {
    pending.delete(action);
    action();
  }
}

/** Cleans up and then dies of the signal, so that a calling shell sees the interruption. */
export function dieOf(signal: NodeJS.Signals): void {
  try {
    eraseStatus();
    cleanUpAll();
  } finally {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
}

function interrupted(signal: NodeJS.Signals): void {
  if (patient && !patient.signal.aborted) {
    abortedMs = performance.now();
    patient.abort(new Error(`interrupted by ${signal}`, { cause: signal }));
  } else if (!patient || performance.now() - abortedMs > ECHO_MS) {
    dieOf(signal);
  }
}

function listen(wanted: boolean): void {
  if (wanted === listening) return;
  listening = wanted;
  const method = wanted ? "on" : "off";
  process[method]("exit", cleanUpAll);
  for (const signal of SIGNALS) process[method](signal, interrupted);
}

/** Two turns of the event loop hold a whole poll, which delivers any signal that arrived during a computation. */
export async function deliverSignals(): Promise<void> {
  if (!listening) return;
  await new Promise(setImmediate);
  await new Promise(setImmediate);
}

/** Registers `action` for the process's end. The returned function runs it now instead. */
export function deferCleanUp(action: () => void): () => Promise<void> {
  pending.add(action);
  listen(true);
  return async () => {
    if (pending.delete(action)) action();
    await deliverSignals();
    listen(pending.size > 0);
  };
}

export function leaveToWatcher(folder: string): void {
  watched = folder;
}

/** `deferCleanUp` for an action that removes `path`. It delays no signal where the path is left to the watcher. */
export function deferRemoval(path: string, action: () => void): () => Promise<void> {
  return watched !== undefined && covers(watched, path) ? async () => action() : deferCleanUp(action);
}

/** Lets `use` clean up after a first interruption, which aborts its signal, before the process dies. A second does not wait. */
export async function withInterruption<Result>(use: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const release = deferCleanUp(() => {
    patient = undefined;
  });
  patient = controller;
  try {
    return await use(controller.signal);
  } catch (error) {
    // The process is about to die of the signal, and this may be the only word of a clean-up that failed.
    if (controller.signal.aborted && error instanceof AssayError) writeError(error);
    throw error;
  } finally {
    if (controller.signal.aborted) dieOf(controller.signal.reason.cause);
    await release();
  }
}

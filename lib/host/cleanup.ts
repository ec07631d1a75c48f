/**
 * Clean-up that also happens when Assay exits early or is interrupted. Nothing runs on SIGKILL.
 *
 * A handled signal waits for the event loop, so handlers are installed only while there is something to clean up:
 * at any other time a long computation dies at once.
 */

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const pending = new Set<() => void>();
let listening = false;

/** Latest first, so that processes die before their folders are removed. */
function cleanUpAll(): void {
  for (const action of [...pending].reverse()) {
    pending.delete(action);
    action();
  }
}

/** Dies of the same signal afterwards, so that a calling shell sees the interruption. */
function interrupted(signal: NodeJS.Signals): void {
  try {
    cleanUpAll();
  } finally {
    listen(false);
    process.kill(process.pid, signal);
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

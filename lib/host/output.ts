/**
 * Standard output and error, written synchronously, so that exiting loses nothing however slow the reader is.
 * When the reader has gone, the rest is dropped quietly and the exit status stays the command's own.
 */
import { writeSync } from "node:fs";
import { AssayError } from "../error.ts";
import { describeSystemError, errorCode } from "./system-error.ts";

/** How long to wait for room in a pipe that its owner made non-blocking. */
const FULL_PIPE_WAIT_MS = 1;

function writeAll(descriptor: number, content: Uint8Array | string): void {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if (errorCode(error) === "EPIPE" || errorCode(error) === "ECONNRESET") return;
      if (errorCode(error) !== "EAGAIN") throw error;
      Bun.sleepSync(FULL_PIPE_WAIT_MS);
    }
  }
}

export function writeStdout(content: Uint8Array | string): void {
  try {
    writeAll(1, content);
  } catch (cause) {
    throw new AssayError("output-failed", {
      message: `cannot write to standard output: ${describeSystemError(cause)}`,
      hint: "Send it somewhere with room; what was written is incomplete.",
      fault: "instrument",
      cause,
    });
  }
}

export function writeStderr(content: Uint8Array | string): void {
  try {
    writeAll(2, content);
  } catch {
    // There is nowhere left to report it, and progress that cannot be shown is no reason to fail.
  }
}

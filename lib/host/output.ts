/**
 * Standard output and error, written synchronously, so that exiting loses nothing however slow the reader is.
 * When the reader has gone, the rest is dropped quietly and the exit status stays the command's own.
 */
import { writeSync } from "node:fs";
import { AssayError } from "../error.ts";
import { printable } from "../printable.ts";
import { describeSystemError, errorCode } from "./system-error.ts";

/** How long to wait for room in a pipe that its owner made non-blocking. */
const FULL_PIPE_WAIT_MS = 1;

const ERASE_LINE = "\r\x1b[K";
/** A line that wrapped could not be erased. */
const withoutWrapping = (line: string): string => `\x1b[?7l${line}\x1b[?7h`;

let isStatusShown = false;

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
  eraseStatus();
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
  eraseStatus();
  try {
    writeAll(2, content);
  } catch {
    // There is nowhere left to report it, and progress that cannot be shown is no reason to fail.
  }
}

export function writeError({ message, code, hint }: AssayError): void {
  writeStderr(`error: ${printable(message)} [${code}]\n${printable(hint)}\n`);
}

/** Shows a line on the terminal at standard error, until anything else is written. */
export function showStatus(line: string): void {
  isStatusShown = false;
  writeStderr(ERASE_LINE + withoutWrapping(line));
  isStatusShown = true;
}

export function eraseStatus(): void {
  if (!isStatusShown) return;
  isStatusShown = false;
  writeStderr(ERASE_LINE);
}

/** The library: all that the package exports. It runs on Node 20 and on Bun. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { AssayError } from "../lib/error.ts";
import { checkDocument } from "../lib/evidence/document.ts";
import type { Verification } from "../lib/evidence/verification.ts";
import { Exit } from "../lib/host/status.ts";
import { Trace } from "../lib/trace/trace.ts";
import { commandLine } from "./runtime.ts";

export { canonicalJson } from "../lib/evidence/canonical.ts";
export { type Digest, digestBytes, digestJson } from "../lib/evidence/digest.ts";
export { parsePublicKey, verifySignature } from "../lib/evidence/signature.ts";
export { type Outcome, suppresses } from "../lib/trace/vocabulary.ts";
export type { Trace, Verification };
export { AssayError };

/** Checks a trace from any command's JSON. Throws an `AssayError` unless it is well formed. */
export function parseTrace(value: unknown): Trace {
  return checkDocument(Trace, value, { name: "the trace" });
}

export interface VerifyOptions {
  /** Files of Ed25519 public keys in PEM. Each must have sealed the bundle. With none, it is only shown consistent. */
  keys?: readonly string[];
}

/** `assay verify`, in its sandbox. Rejects with an `AssayError` unless every check that was asked for holds. */
export async function verifyBundle(folder: string, { keys = [] }: VerifyOptions = {}): Promise<Verification> {
  const args = ["verify", "--format=json", ...keys.map((key) => `--key=${resolve(key)}`), resolve(folder)];
  const child = spawn(...commandLine(args), { stdio: ["ignore", "pipe", "pipe"] });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  if (status === Exit.clean) return JSON.parse(stdout);
  if (status === Exit.instrument && stdout !== "") {
    throw new AssayError("not-signed", {
      message: `${folder} has no seal by ${(JSON.parse(stdout) as Verification).missingSigners.join(", ")}`,
      hint: "Check that these are the publisher's keys.",
      fault: "instrument",
    });
  }
  const [, message = stderr, code = "verification-failed", hint = "Run `assay verify` on it."] =
    /^error: (.*) \[([a-z-]+)\]\n(.*)\n$/s.exec(stderr) ?? [];
  throw new AssayError(code, { message, hint, fault: status === Exit.usage ? "input" : "instrument" });
}

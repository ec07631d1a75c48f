import { AssayError } from "../lib/error.js";
import type { Verification } from "../lib/evidence/verification.js";
import { Trace } from "../lib/trace/trace.js";
export { canonicalJson } from "../lib/evidence/canonical.js";
export { type Digest, digestBytes, digestJson } from "../lib/evidence/digest.js";
export { parsePublicKey, verifySignature } from "../lib/evidence/signature.js";
export { type Outcome, suppresses } from "../lib/trace/vocabulary.js";
export type { Trace, Verification };
export { AssayError };
/** Checks a trace from any command's JSON. Throws an `AssayError` unless it is well formed. */
export declare function parseTrace(value: unknown): Trace;
export interface VerifyOptions {
    /** Files of Ed25519 public keys in PEM. Each must have sealed the bundle. With none, it is only shown consistent. */
    keys?: readonly string[];
}
/** `assay verify`, in its sandbox. Rejects with an `AssayError` unless every check that was asked for holds. */
export declare function verifyBundle(folder: string, { keys }?: VerifyOptions): Promise<Verification>;

/** SHA-256 digests, written `sha256:` and 64 lower-case hexadecimal digits. */
import { z } from "zod";
import { canonicalJson } from "./canonical.ts";

export const Digest = z
  .string()
  .regex(/^sha256:[0-9a-f]{64}$/, "expected sha256: and 64 lower-case hexadecimal digits");
export type Digest = z.infer<typeof Digest>;

/** Text is hashed as UTF-8. */
export function digestBytes(bytes: Uint8Array | string): Digest {
  return `sha256:${Bun.CryptoHasher.hash("sha256", bytes, "hex")}`;
}

/** The digest of a value's canonical JSON, whatever its key order or layout on disk. */
export function digestJson(value: unknown): Digest {
  return digestBytes(canonicalJson(value));
}

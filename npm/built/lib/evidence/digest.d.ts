/** SHA-256 digests, written `sha256:` and 64 lower-case hexadecimal digits. */
import { z } from "zod";
export declare const Digest: z.ZodString;
export type Digest = z.infer<typeof Digest>;
/** Text is hashed as UTF-8. */
export declare function digestBytes(bytes: Uint8Array | string): Digest;
/** The digest of a value's canonical JSON, whatever its key order or layout on disk. */
export declare function digestJson(value: unknown): Digest;

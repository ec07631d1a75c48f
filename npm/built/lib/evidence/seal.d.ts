/**
 * A bundle's seal: a DSSE envelope around its manifest, with Ed25519 signatures made elsewhere.
 * Each signature carries its public key, so that damage shows without one. That key earns no trust.
 */
import { z } from "zod";
export declare const SEAL_FILE = "manifest.dsse.json";
export declare const Envelope: z.ZodObject<{
    payloadType: z.ZodLiteral<"application/vnd.in-toto+json">;
    payload: z.ZodBase64;
    signatures: z.ZodArray<z.ZodObject<{
        keyid: z.ZodLiteral<"">;
        sig: z.ZodBase64;
        publicKey: z.ZodString;
    }, z.core.$strict>>;
}, z.core.$strict>;
export interface Seal {
    publicKey: Uint8Array;
    signature: Uint8Array;
}
/** The bytes to sign: DSSE's pre-authentication encoding of the manifest. */
export declare function sealingBytes(statement: Uint8Array): Uint8Array;
export declare function fits({ signature, publicKey }: Seal, statement: Uint8Array): boolean;
export declare function formatSeal(seals: readonly Seal[], statement: Uint8Array): string;
/** Refuses an envelope of another manifest, and one with any signature that does not fit. */
export declare function readSeal(bytes: Uint8Array, statement: Uint8Array): Seal[];

/**
 * A bundle's seal: a DSSE envelope around its manifest, with Ed25519 signatures made elsewhere.
 * Each signature carries its public key, so that damage shows without one. That key earns no trust.
 */
import { z } from "zod";
import { AssayError } from "../error.ts";
import { formatDocument, parseDocument, resaving } from "./document.ts";
import { verifySignature } from "./signature.ts";

export const SEAL_FILE = "manifest.dsse.json";
const PAYLOAD_TYPE = "application/vnd.in-toto+json";

export const Envelope = z.strictObject({
  payloadType: z.literal(PAYLOAD_TYPE),
  payload: z.base64(),
  signatures: z
    .array(z.strictObject({ keyid: z.literal(""), sig: z.base64(), publicKey: z.string().regex(/^[0-9a-f]{64}$/) }))
    .min(1),
});

export interface Seal {
  publicKey: Uint8Array;
  signature: Uint8Array;
}

/** The bytes to sign: DSSE's pre-authentication encoding of the manifest. */
export function sealingBytes(statement: Uint8Array): Uint8Array {
  return Buffer.concat([Buffer.from(`DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${statement.length} `), statement]);
}

export function fits({ signature, publicKey }: Seal, statement: Uint8Array): boolean {
  return verifySignature(signature, sealingBytes(statement), publicKey);
}

export function formatSeal(seals: readonly Seal[], statement: Uint8Array): string {
  const signatures = seals.map(({ publicKey, signature }) => ({
    keyid: "" as const,
    sig: signature.toBase64(),
    publicKey: publicKey.toHex(),
  }));
  return formatDocument(Envelope, { payloadType: PAYLOAD_TYPE, payload: statement.toBase64(), signatures });
}

/** Refuses an envelope of another manifest, and one with any signature that does not fit. */
export function readSeal(bytes: Uint8Array, statement: Uint8Array): Seal[] {
  const { signatures } = parseDocument(Envelope, bytes, { name: SEAL_FILE, fault: "instrument" });
  const seals = signatures.map(({ sig, publicKey }) => ({
    publicKey: Uint8Array.fromHex(publicKey),
    signature: Uint8Array.fromBase64(sig),
  }));
  const expected = formatSeal(seals, statement);
  if (Buffer.from(expected).equals(bytes) && seals.every((seal) => fits(seal, statement))) return seals;
  throw new AssayError("seal-broken", {
    message: `${SEAL_FILE} does not seal this bundle: one of them changed after signing${resaving(bytes, (text) => text === expected)}`,
    hint: "Restore the bundle byte for byte, or record and seal a new run.",
    fault: "instrument",
  });
}

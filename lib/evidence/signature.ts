/**
 * Strict Ed25519 verification (RFC 8032). There is no signing here: Assay never holds a private key.
 *
 * Refused beyond the RFC's equation: non-canonical encodings, and small-order public keys, under
 * which one signature fits many messages.
 */
import { hashes, verify } from "@noble/ed25519";
import { sha512 } from "@noble/hashes/sha2.js";

hashes.sha512 = sha512;

const PUBLIC_KEY_BYTES = 32;
const SIGNATURE_BYTES = 64;

export function verifySignature(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array): boolean {
  if (signature.length !== SIGNATURE_BYTES || publicKey.length !== PUBLIC_KEY_BYTES) return false;
  return verify(signature, message, publicKey, { zip215: false });
}

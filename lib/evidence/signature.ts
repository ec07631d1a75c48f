/**
 * Strict Ed25519 verification (RFC 8032). There is no signing here: Assay never holds a private key.
 *
 * Refused beyond the RFC's equation: non-canonical encodings, and small-order public keys, under
 * which one signature fits many messages.
 */
import { createPublicKey } from "node:crypto";
import { hashes, Point, verify } from "@noble/ed25519";
import { sha512 } from "@noble/hashes/sha2.js";
import { AssayError } from "../error.ts";

hashes.sha512 = sha512;

const PUBLIC_KEY_BYTES = 32;
const SIGNATURE_BYTES = 64;

export function verifySignature(signature: Uint8Array, message: Uint8Array, publicKey: Uint8Array): boolean {
  if (signature.length !== SIGNATURE_BYTES || publicKey.length !== PUBLIC_KEY_BYTES) return false;
  return verify(signature, message, publicKey, { zip215: false });
}

/** Whether it is the canonical encoding of a point of prime order, as every generated key is. */
export function isSoundKey(publicKey: Uint8Array): boolean {
  try {
    const point = Point.fromBytes(publicKey, false);
    return !point.isSmallOrder() && point.isTorsionFree();
  } catch {
    return false;
  }
}

/** The raw key in a PEM file. A private key is refused unparsed. */
export function parsePublicKey(pem: Uint8Array, name: string): Uint8Array {
  const refuse = (what: string, cause?: unknown): AssayError =>
    new AssayError("not-a-public-key", {
      message: `${name} ${what}`,
      hint: "Give an Ed25519 public key in PEM, as `openssl pkey -in KEY -pubout` writes it.",
      cause,
    });
  const text = new TextDecoder().decode(pem);
  if (text.includes("PRIVATE KEY")) throw refuse("is a private key, which Assay never loads");
  let key: { crv?: string; x?: string };
  try {
    key = createPublicKey(text).export({ format: "jwk" });
  } catch (cause) {
    throw refuse("is not a public key in PEM", cause);
  }
  if (key.crv !== "Ed25519") throw refuse("is not an Ed25519 key");
  return new Uint8Array(Buffer.from(key.x ?? "", "base64url"));
}

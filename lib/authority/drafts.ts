/**
 * Spells out, in canonical form, the documents that people outside the repository supply, and the bytes that they
 * sign. A draft approves nothing until its role's holder signs it, and nothing here writes a file.
 */
import { resolve } from "node:path";
import { z } from "zod";
import { AssayError } from "../error.ts";
import { digestBytes } from "../evidence/digest.ts";
import { parsePublicKey } from "../evidence/signature.ts";
import type { FileView } from "../file-view.ts";
import type { Host } from "../host/host.ts";
import { currentCorpus, openCheckout, termsOf } from "./checkout.ts";
import {
  DISPOSITION_SCHEMA,
  Disposition,
  decode,
  encode,
  type Holder,
  REVIEW_SCHEMA,
  type Remarks,
  Review,
  ROLES,
  type Role,
  Signature,
  Subject,
  TRUST_SCHEMA,
  Trust,
} from "./documents.ts";
import { readOrdinary } from "./inventory.ts";
import { openBaseline } from "./publication.ts";
import { checkTrust, signingBytes } from "./trust.ts";

const Signable = z.discriminatedUnion("schema", [Review, Disposition, Subject]);

export async function draftReview(host: Host, project: string | undefined, remarks: Remarks): Promise<Uint8Array> {
  const checkout = await openCheckout(host, project);
  const terms = await termsOf(checkout, checkout.head.commit, currentCorpus(host.files, checkout));
  return encode(Review, { schema: REVIEW_SCHEMA, approves: "behaviour-neutral-instrumentation", ...terms, ...remarks });
}

export function draftDisposition(files: FileView, published: string, remarks: Remarks): Uint8Array {
  const { harness, review, publication, checkpoint } = openBaseline(files, resolve(published));
  const subject = { harness, review, publication: digestBytes(publication), checkpoint: digestBytes(checkpoint) };
  return encode(Disposition, { schema: DISPOSITION_SCHEMA, approves: "baseline-checkpoint", ...subject, ...remarks });
}

export interface NamedKey {
  principal: string;
  keyId: string;
  /** A PEM public key. */
  file: string;
}

export function draftTrust(files: FileView, keys: Record<Role, NamedKey>): Uint8Array {
  function holder({ principal, keyId, file }: NamedKey): Holder {
    const key = parsePublicKey(readOrdinary(files, resolve(file)), file);
    return { principal, keyId, publicKey: key.toHex(), fingerprint: digestBytes(key) };
  }
  const roles = Object.fromEntries(ROLES.map((role) => [role, holder(keys[role])])) as Trust["roles"];
  const trust: Trust = { schema: TRUST_SCHEMA, roles };
  checkTrust(trust);
  return encode(Trust, trust);
}

/** `file` holds the raw signature. */
export function draftSignature(files: FileView, keyId: string, file: string): Uint8Array {
  const signature = readOrdinary(files, resolve(file)).toHex();
  if (!Signature.shape.signature.safeParse(signature).success) {
    throw new AssayError("not-a-signature", {
      message: `${file} has ${signature.length / 2} bytes, and an Ed25519 signature has 64`,
      hint: "Give the output of `openssl pkeyutl -sign -rawin`.",
    });
  }
  return encode(Signature, { keyId, signature });
}

export function bytesToSign(files: FileView, file: string): Uint8Array {
  const bytes = readOrdinary(files, resolve(file));
  return signingBytes(decode(Signable, bytes, file).schema, bytes);
}

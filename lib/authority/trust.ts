/**
 * Detached review signatures, checked without I/O. Each document is signed by one role, over
 * `SCHEME, NUL, the document's context, NUL, its canonical bytes`, so that a signature fits no other use.
 * Distinct keys are all that can be checked: whether three people hold them is for whoever provisions the policy.
 */
import { digestBytes } from "../evidence/digest.ts";
import { resaving } from "../evidence/document.ts";
import { isSoundKey, verifySignature } from "../evidence/signature.ts";
import {
  DISPOSITION_SCHEMA,
  decode,
  type Holder,
  REVIEW_SCHEMA,
  ROLES,
  type Role,
  Signature,
  SUBJECT_SCHEMA,
  Trust,
} from "./documents.ts";
import {
  type AuditedRoute,
  bytesOf,
  DISPOSITION,
  type Material,
  REVIEW,
  SIGNED,
  SUBJECT,
  signatureOf,
  TRUST,
} from "./inventory.ts";
import { refusal } from "./refusal.ts";

const SCHEME = "assay.review-signature/v1";

/** A document's context is its schema's name. */
const SIGNERS = {
  [REVIEW]: { role: "baseline_reviewer", context: REVIEW_SCHEMA },
  [DISPOSITION]: { role: "baseline_maintainer", context: DISPOSITION_SCHEMA },
  [SUBJECT]: { role: "candidate_reviewer", context: SUBJECT_SCHEMA },
} as const satisfies Record<string, { role: Role; context: string }>;

export function signingBytes(context: string, document: Uint8Array): Uint8Array {
  return Buffer.concat([Buffer.from(`${SCHEME}\0${context}\0`), document]);
}

function requireSoundKey(role: Role, { publicKey, fingerprint }: Holder): void {
  const key = Uint8Array.fromHex(publicKey);
  if (digestBytes(key) !== fingerprint) {
    throw refusal("authority-malformed", `the fingerprint of ${role} is not that of its key`);
  }
  if (!isSoundKey(key)) throw refusal("authority-weak-key", `the key of ${role} is not a point of prime order`);
}

/** All three roles are checked, whichever of them a route needs. */
export function checkTrust({ roles }: Trust): void {
  for (const role of ROLES) requireSoundKey(role, roles[role]);
  for (const field of ["principal", "keyId", "publicKey", "fingerprint"] as const) {
    if (new Set(ROLES.map((role) => roles[role][field].toLowerCase())).size < ROLES.length) {
      throw refusal("authority-reused-key", `two roles of the trust policy share a ${field}`);
    }
  }
}

/** Throws unless each of the route's documents is signed by the holder of its role. */
export function checkSignatures(route: AuditedRoute, controller: Material): void {
  const trust = decode(Trust, bytesOf(controller, TRUST), TRUST);
  checkTrust(trust);
  for (const path of SIGNED[route]) {
    const { role, context } = SIGNERS[path];
    const holder = trust.roles[role];
    const sidecar = signatureOf(path);
    const { keyId, signature } = decode(Signature, bytesOf(controller, sidecar), sidecar);
    if (keyId !== holder.keyId) {
      throw refusal("authority-bad-signature", `${sidecar} names the key ${keyId}, but ${role} holds ${holder.keyId}`);
    }
    const isSigned = (document: Uint8Array): boolean =>
      verifySignature(
        Uint8Array.fromHex(signature),
        signingBytes(context, document),
        Uint8Array.fromHex(holder.publicKey),
      );
    if (isSigned(bytesOf(controller, path))) continue;
    const how = resaving(bytesOf(controller, path), (text) => isSigned(Buffer.from(text)));
    throw refusal("authority-bad-signature", `${sidecar} is not a signature of ${path} by ${role}${how}`);
  }
}

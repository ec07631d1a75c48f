/** What `assay verify` and `assay seal` conclude about a bundle. Consistent, signed and reproduced are separate claims. */
import { z } from "zod";
import { AssayError } from "../error.ts";
import type { Bundle } from "./bundle.ts";
import { Digest, digestBytes } from "./digest.ts";
import { BundleManifest } from "./manifest.ts";
import { fits, formatSeal, type Seal } from "./seal.ts";

const VERIFICATION_SCHEMA = "assay.verification/v1";

/** What running a bundle's job again showed. */
export const Rerun = z.object({
  /** Names from the manifest's `inputs`. */
  changedInputs: z.array(z.string()),
  differences: z.array(z.string()),
});
export type Rerun = z.infer<typeof Rerun>;

export const Verification = z.object({
  schema: z.literal(VERIFICATION_SCHEMA),
  bundle: z.string(),
  /** A bundle that is not consistent is refused, and gets no verification. */
  consistent: z.literal(true),
  /** Whether every key that the user gave has sealed it. Null when none was given. */
  signed: z.boolean().nullable(),
  /** Null when it was not run again. */
  reproduced: z.boolean().nullable(),
  manifest: BundleManifest,
  /** Fingerprints: the SHA-256 of each raw public key. */
  sealedBy: z.array(Digest),
  missingSigners: z.array(Digest),
  rerun: Rerun.optional(),
});
export type Verification = z.infer<typeof Verification>;

export function verification(
  folder: string,
  { manifest, seals }: Bundle,
  keys: readonly Uint8Array[],
  rerun?: Rerun,
): Verification {
  const sealedBy = seals.map(({ publicKey }) => digestBytes(publicKey));
  const missingSigners = keys.map((key) => digestBytes(key)).filter((fingerprint) => !sealedBy.includes(fingerprint));
  return {
    schema: VERIFICATION_SCHEMA,
    bundle: folder,
    consistent: true,
    signed: keys.length > 0 ? missingSigners.length === 0 : null,
    reproduced: rerun ? rerun.changedInputs.length + rerun.differences.length === 0 : null,
    manifest,
    sealedBy,
    missingSigners,
    rerun,
  };
}

/** The bundle's envelope with one more signature. Those of other keys stay. */
export function withSeal({ statement, seals }: Bundle, seal: Seal): string {
  if (fits(seal, statement)) {
    return formatSeal(
      [...seals.filter(({ publicKey }) => publicKey.toHex() !== seal.publicKey.toHex()), seal],
      statement,
    );
  }
  const size = seal.signature.length;
  throw new AssayError("bad-signature", {
    message:
      size === 64
        ? "the signature is not this key's over this bundle"
        : `the signature has ${size} bytes, and a raw Ed25519 signature has 64`,
    hint: "Sign what `assay seal BUNDLE` prints, as with `openssl pkeyutl -sign -rawin`, and give the matching public key.",
    fault: "instrument",
  });
}

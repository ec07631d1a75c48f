/** A review of a fact pack is a signature over its digest. Nothing that a pack says of itself counts. */
import { refusal } from "../evidence/bundle.ts";
import type { Digest } from "../evidence/digest.ts";
import { verifySignature } from "../evidence/signature.ts";
import type { Review } from "./documents.ts";

/** The bytes to sign. The first line keeps a signature made for anything else from passing as a review. */
export const reviewBytes = (pack: Digest): Uint8Array => Buffer.from(`assay.pack-review/v1\n${pack}\n`);

export function fitsReview({ pack, publicKey, signature }: Review): boolean {
  return verifySignature(Uint8Array.fromHex(signature), reviewBytes(pack), Uint8Array.fromHex(publicKey));
}

export function requireReviews(reviews: readonly Review[]): void {
  const broken = reviews.find((review) => !fitsReview(review));
  if (broken) throw refusal("review-broken", `a review does not sign the pack ${broken.pack}`);
}

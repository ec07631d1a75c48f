/** Chooses the fact packs of a run: ours, the user's, and the reviews that the user's keys have signed. */
import { AssayError } from "../error.ts";
import { digestJson } from "../evidence/digest.ts";
import { parseDocument } from "../evidence/document.ts";
import { parsePublicKey } from "../evidence/signature.ts";
import { BUILT_IN_PACKS, FactPack } from "../facts/families.ts";
import type { FileView } from "../file-view.ts";
import { realPath } from "../host/paths.ts";
import type { Review } from "./documents.ts";
import type { PackChoice } from "./request.ts";
import { fitsReview } from "./review.ts";

export function readPack(files: FileView, file: string): FactPack {
  return parseDocument(FactPack, files.read(realPath(file)), { name: file });
}

/** Ours first. A pack that is given twice counts once. */
export function withBuiltIn(packs: readonly FactPack[]): FactPack[] {
  return [...new Map([...BUILT_IN_PACKS, ...packs].map((pack) => [digestJson(pack), pack])).values()];
}

function narrowed(packs: readonly FactPack[], wanted: readonly string[]): FactPack[] {
  const known = new Set(packs.map(({ family }) => family));
  const unknown = wanted.find((family) => !known.has(family));
  if (unknown === undefined) return packs.filter(({ family }) => wanted.length === 0 || wanted.includes(family));
  throw new AssayError("unknown-family", {
    message: `no pack describes the family ${JSON.stringify(unknown)}`,
    hint: `Choose from ${[...known].sort().join(", ")}, or add one with --pack.`,
  });
}

function reviewsOf(files: FileView, packs: readonly FactPack[], { reviewer = [], review = [] }: PackChoice): Review[] {
  if (review.length > 0 && reviewer.length === 0) {
    throw new AssayError("bad-usage", {
      message: "a review counts only under a key that you trust",
      hint: "Give the reviewer's public key with --reviewer.",
    });
  }
  const keys = reviewer.map((file) => parsePublicKey(files.read(realPath(file)), file).toHex());
  return review.map((file) => {
    const signature = files.read(realPath(file)).toHex();
    const fitting = packs
      .flatMap((pack) => keys.map((publicKey) => ({ pack: digestJson(pack), publicKey, signature })))
      .find(fitsReview);
    if (fitting) return fitting;
    throw new AssayError("bad-signature", {
      message: `${file} is no reviewer's raw Ed25519 signature over any of these packs`,
      hint: "If the pack changed, review it again, and sign what `assay trace review PACK` prints.",
      fault: "instrument",
    });
  });
}

export function choosePacks(files: FileView, choice: PackChoice): { packs: FactPack[]; reviews: Review[] } {
  const all = withBuiltIn((choice.pack ?? []).map((file) => readPack(files, file)));
  const wanted = choice.family?.flatMap((list) => list.split(",").map((family) => family.trim())) ?? [];
  const packs = narrowed(all, wanted);
  const used = new Set(packs.map(digestJson));
  return { packs, reviews: reviewsOf(files, all, choice).filter(({ pack }) => used.has(pack)) };
}

/** `name` is a built-in family, or a file. */
export function packNamed(files: FileView, name: string): FactPack {
  const builtIn = BUILT_IN_PACKS.find(({ family }) => family === name);
  if (builtIn || files.kind(realPath(name))) return builtIn ?? readPack(files, name);
  throw new AssayError("file-missing", {
    message: `${name} is neither a built-in family nor a file`,
    hint: `Choose from ${BUILT_IN_PACKS.map(({ family }) => family).join(", ")}, or check the path.`,
  });
}

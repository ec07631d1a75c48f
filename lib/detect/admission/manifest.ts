/**
 * The manifest: what is claimed, by which criteria, and the digests that freeze everything else. Assay only reads it.
 * Its digest is that of its canonical JSON, so layout is free, and a review is a signature over that digest.
 */
import { z } from "zod";
import { Digest, digestJson } from "../../evidence/digest.ts";
import { checkDocument, parseDocument } from "../../evidence/document.ts";
import { verifySignature } from "../../evidence/signature.ts";
import { LABEL_NAMES } from "./cases.ts";
import { refusal } from "./refusal.ts";

export const MANIFEST_SCHEMA = "assay.admission-manifest/v1";

const Path = z.string().min(1);
const Share = z.number().min(0).max(1);
const Families = z.array(z.string().min(1));

export const Language = z.enum(["javascript", "typescript", "python"]);

/** How many pairs there are of each family and language. It says nothing of any one case. */
export const Composition = z.array(
  z.strictObject({ family: z.string(), language: z.enum([...Language.options, "other"]), pairs: z.int().positive() }),
);
export type Composition = z.infer<typeof Composition>;

export function languageOf(file: string): Composition[number]["language"] {
  if (/\.[cm]?jsx?$/.test(file)) return "javascript";
  if (/\.[cm]?tsx?$/.test(file)) return "typescript";
  return file.endsWith(".py") ? "python" : "other";
}

/** The least share of paired defects, among the claimed pairs of these families and languages. */
export const PairCriterion = z.strictObject({
  name: z.string().regex(/^[\w -]+$/),
  /** By default, those of `claims.families`. */
  families: Families.min(1).optional(),
  languages: z.array(Language).min(1).optional(),
  minimum: Share.positive(),
  minPairs: z.int().positive(),
});
export type PairCriterion = z.infer<typeof PairCriterion>;

export const Component = z.strictObject({
  name: z.string().regex(/^[\w-]+$/),
  command: z.tuple([Path], z.string()),
  /** Copied to the folder in which it runs. It can read nothing else of the project's. */
  files: z.array(Path),
  training: Path,
  /** Tables of the cases on which it was evaluated during development. */
  pools: z.array(Path),
  minRecall: Share.positive(),
  maxFalseAlarms: Share.lt(1),
  /** Chance is a half. */
  maxSeparation: z.number().min(0.5).max(0.75),
});
export type Component = z.infer<typeof Component>;

export const Frozen = z.strictObject({
  analyzer: Digest,
  /** The running program's bytes, which a version number does not pin. */
  program: Digest,
  facts: Digest,
  acquisition: Digest,
  /** The commits and trees that the repositories give for each case. */
  revisions: Digest,
  configuration: Digest,
  budget: Digest,
  population: Digest,
  /** Each fitted component's files, training data and pools. */
  fitted: Digest,
  labels: Digest,
  composition: Composition,
});
export type Frozen = z.infer<typeof Frozen>;

/** Paths are relative to the manifest's folder. No field has a default, so that parsing leaves its digest alone. */
export const Manifest = z.strictObject({
  schema: z.literal(MANIFEST_SCHEMA),
  note: z.string().optional(),
  /** It proves nothing, and nothing reads it. */
  reviewed: z.boolean().optional(),
  population: Path,
  labels: Path,
  /** As `assay trace budget` prints it. */
  budget: Path,
  /** The folder from which the tables name repositories. */
  repositories: Path.optional(),
  /** Fact packs beyond the built-in ones. */
  packs: z.array(Path).optional(),
  claims: z.strictObject({
    families: Families,
    /** Families that only a base can prove. They are scored by reverting each fix, and reported apart. */
    byRevert: Families.optional(),
    languages: z.array(Language).min(1),
  }),
  criteria: z.strictObject({
    pairs: z.array(PairCriterion).min(1),
    falseAlarms: z.strictObject({
      maximum: Share.lt(1),
      minCommits: z.int().positive(),
      /** A commit with no file in scope can raise no alarm, so this many must have one. */
      minInScope: z.int().positive().optional(),
    }),
    /** The least share of ordinary commits that are answered within the budget. */
    withinBudget: Share.positive(),
  }),
  fitted: z.array(Component).optional(),
  frozen: Frozen,
});
export type Manifest = z.infer<typeof Manifest>;

/** A manifest that is not frozen yet, or whose old digests are about to be replaced. */
export const Draft = Manifest.extend({ frozen: z.unknown().optional() });
export type Draft = z.infer<typeof Draft>;

/** The path of the first field that holds labels, or could. A family is named in the composition without harm. */
function exposure(value: unknown, path: readonly string[]): string | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  for (const [key, inner] of Object.entries(value)) {
    const isLabel = key === "labels" ? typeof inner !== "string" : key !== "family" && LABEL_NAMES.includes(key);
    const found = isLabel ? [...path, key].join(".") : exposure(inner, [...path, key]);
    if (found) return found;
  }
  return undefined;
}

export function readManifest<Schema extends z.ZodType>(schema: Schema, bytes: Uint8Array, name: string) {
  const value = parseDocument(z.unknown(), bytes, { name });
  const field = exposure(value, []);
  if (field) throw refusal("admission-labels-exposed", `${name} holds labels, in ${field}`);
  return checkDocument(schema, value, { name });
}

/** The bytes to sign. The first line keeps a signature made for anything else from passing as a review. */
export const signingBytes = (manifest: Manifest): Uint8Array =>
  Buffer.from(`${MANIFEST_SCHEMA}\n${digestJson(manifest)}\n`);

/** The one of `keys` that made the signature. */
export function reviewerOf(manifest: Manifest, signature: Uint8Array, keys: readonly Uint8Array[]): Uint8Array {
  const reviewer = keys.find((key) => verifySignature(signature, signingBytes(manifest), key));
  if (reviewer) return reviewer;
  throw refusal(
    "admission-unreviewed",
    signature.length === 64
      ? "no trusted key signed this manifest: another key did, or the manifest changed after signing"
      : `the manifest's signature has ${signature.length} bytes, and a raw Ed25519 signature has 64`,
  );
}

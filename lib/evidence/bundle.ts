/**
 * The one bundle format: typed documents, a manifest that names their digests, and `SHA256SUMS` over both.
 * Opening a bundle shows that it is consistent. Anyone can make a consistent bundle; only its seal says who did.
 */
import { join } from "node:path";
import type { z } from "zod";
import { AssayError } from "../error.ts";
import type { FileView } from "../file-view.ts";
import { byText } from "../order.ts";
import { isStagedName } from "../staged-name.ts";
import { SOURCE_COMMIT, VERSION } from "../version.ts";
import { digestBytes } from "./digest.ts";
import { formatDocument, parseDocument, resaving } from "./document.ts";
import { BUNDLE_SCHEMA, type BundleManifest, PREDICATE_TYPE, STATEMENT_TYPE, Statement } from "./manifest.ts";
import { readSeal, SEAL_FILE, type Seal } from "./seal.ts";

export const BUNDLE_MANIFEST = "manifest.json";
const SUMS_FILE = "SHA256SUMS";

export type Documents = ReadonlyMap<string, Uint8Array>;

/** What a job tells the bundle mechanism about its bundles. */
export interface BundleKind {
  kind: string;
  /** Every scoring version that `replay` knows. */
  scoring: readonly string[];
  /** A pure function from the retained observations to every document that the bundle must hold. */
  replay(
    documents: Documents,
    manifest: BundleManifest,
  ): { documents: ReadonlyMap<string, string>; inputs: BundleManifest["inputs"] };
}

export type BundleContents = Omit<BundleManifest, "schema" | "tool"> & { documents: ReadonlyMap<string, string> };

export interface Bundle {
  manifest: BundleManifest;
  /** The bytes of `manifest.json`, which a seal signs. */
  statement: Uint8Array;
  documents: Documents;
  seals: Seal[];
}

export function refusal(code: string, message: string, hint = "Restore the bundle, or record a new run."): AssayError {
  return new AssayError(code, { message, hint, fault: "instrument" });
}

const hexOf = (content: Uint8Array | string): string => digestBytes(content).slice("sha256:".length);

/** The lines that `sha256sum -c` reads, sorted by name, from each name's hexadecimal digest. */
export function checksumList(digests: Iterable<readonly [string, string]>): string {
  const line = ([name, hex]: readonly [string, string]): string => {
    const escaped = name.replaceAll("\\", "\\\\").replaceAll("\n", "\\n").replaceAll("\r", "\\r");
    return `${escaped === name ? "" : "\\"}${hex.replace("sha256:", "")}  ${escaped}\n`;
  };
  return [...digests]
    .sort(([a], [b]) => byText(a, b))
    .map(line)
    .join("");
}

function sumsOf(subject: z.infer<typeof Statement>["subject"], statement: Uint8Array | string): string {
  return checksumList([
    ...subject.map(({ name, digest }) => [name, digest.sha256] as const),
    [BUNDLE_MANIFEST, hexOf(statement)],
  ]);
}

/** Every file of a new bundle, by name. */
export function bundleFiles({ documents, ...described }: BundleContents): Map<string, string> {
  const subject = [...documents.keys()]
    .sort()
    .map((name) => ({ name, digest: { sha256: hexOf(documents.get(name) ?? "") } }));
  const tool = { name: "assay", version: VERSION, commit: SOURCE_COMMIT } as const;
  const statement = formatDocument(Statement, {
    _type: STATEMENT_TYPE,
    subject,
    predicateType: PREDICATE_TYPE,
    predicate: { schema: BUNDLE_SCHEMA, tool, ...described },
  });
  return new Map([...documents, [BUNDLE_MANIFEST, statement], [SUMS_FILE, sumsOf(subject, statement)]]);
}

/** One document of a bundle, for its kind's replay. */
export function documentIn<Schema extends z.ZodType>(
  documents: Documents,
  name: string,
  schema: Schema,
): z.output<Schema> {
  const bytes = documents.get(name);
  if (!bytes) throw refusal("file-missing", `the bundle has no ${name}`);
  return parseDocument(schema, bytes, { name, fault: "instrument" });
}

/** Refuses anything but the exact file set, unchanged, whose report follows from its observations. */
export function openBundle(files: FileView, folder: string, kinds: readonly BundleKind[]): Bundle {
  if (files.kind(folder) !== "directory") {
    throw new AssayError("not-a-bundle", {
      message: `${folder} ${files.kind(folder) ? "is not a folder" : "does not exist"}`,
      hint: `Give the folder that holds a bundle's ${BUNDLE_MANIFEST}.`,
    });
  }
  const read = (name: string): Uint8Array => {
    const kind = files.kind(join(folder, name));
    if (kind === "file") return files.read(join(folder, name));
    const hint = name === BUNDLE_MANIFEST ? "Give a bundle's own folder. If this is one, restore it." : undefined;
    throw refusal("file-missing", `${join(folder, name)} is ${kind ? "not an ordinary file" : "missing"}`, hint);
  };
  const statement = read(BUNDLE_MANIFEST);
  const { subject, predicate: manifest } = parseDocument(Statement, statement, {
    name: join(folder, BUNDLE_MANIFEST),
    fault: "instrument",
  });
  const names = subject.map(({ name }) => name);
  refuseOthers(files, folder, "", new Set([...names, BUNDLE_MANIFEST, SUMS_FILE, SEAL_FILE]));

  const documents = new Map(names.map((name) => [name, read(name)]));
  for (const { name, digest } of subject) {
    const bytes = documents.get(name) as Uint8Array;
    if (hexOf(bytes) === digest.sha256) continue;
    const how = resaving(bytes, (text) => hexOf(text) === digest.sha256);
    throw refusal("digest-mismatch", `${join(folder, name)} changed after it was published${how}`);
  }
  const sums = Buffer.from(read(SUMS_FILE));
  if (documents.size < names.length || !sums.equals(Buffer.from(sumsOf(subject, statement)))) {
    const how =
      resaving(sums, (text) => text === sumsOf(subject, statement)) ||
      resaving(statement, (text) => `${sums}` === sumsOf(subject, text));
    throw refusal(
      "digest-mismatch",
      `${join(folder, SUMS_FILE)} and ${BUNDLE_MANIFEST} disagree, so one changed after it was published${how}`,
    );
  }
  const seals = files.kind(join(folder, SEAL_FILE)) ? readSeal(read(SEAL_FILE), statement) : [];
  replay(documents, manifest, kinds);
  return { manifest, statement, documents, seals };
}

function refuseOthers(files: FileView, folder: string, prefix: string, allowed: ReadonlySet<string>): void {
  for (const name of files.list(folder)) {
    const [path, relative] = [join(folder, name), prefix + name];
    // A seal is staged within the bundle, and a kill at that moment must not spoil what was published.
    if (allowed.has(relative) || (isStagedName(relative) && files.kind(path) === "file")) continue;
    const holdsDocuments =
      files.kind(path) === "directory" && allowed.values().some((each) => each.startsWith(`${relative}/`));
    if (!holdsDocuments) throw refusal("file-extra", `${path} is no part of the bundle`);
    refuseOthers(files, path, `${relative}/`, allowed);
  }
}

function replay(documents: Documents, manifest: BundleManifest, kinds: readonly BundleKind[]): void {
  const kind = kinds.find(({ kind, scoring }) => kind === manifest.kind && scoring.includes(manifest.scoring));
  if (!kind) {
    throw new AssayError("unknown-bundle", {
      message: `this command cannot replay a ${JSON.stringify(manifest.kind)} bundle scored by ${JSON.stringify(manifest.scoring)}`,
      hint: `It knows ${kinds.flatMap(({ scoring }) => scoring).join(", ")}. A later version of Assay may have written this one.`,
      fault: "instrument",
    });
  }
  const expected = kind.replay(documents, manifest);
  if (!Bun.deepEquals(expected.inputs, manifest.inputs))
    throw refusal("replay-mismatch", "the manifest names other inputs than the observations do");
  for (const name of new Set([...expected.documents.keys(), ...documents.keys()])) {
    const [text, bytes] = [expected.documents.get(name), documents.get(name)];
    if (text === undefined) throw refusal("replay-mismatch", `${name} is no part of this run`);
    if (!bytes) throw refusal("replay-mismatch", `the bundle has no ${name}`);
    if (!Buffer.from(text).equals(bytes))
      throw refusal("replay-mismatch", `${name} does not follow from the retained observations`);
  }
}

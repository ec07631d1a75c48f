/** Damaged bundles, seals and keys are refused with a clear error, and never pass for whole ones. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { openBundle } from "../../lib/evidence/bundle.ts";
import { parsePublicKey } from "../../lib/evidence/signature.ts";
import { memoryView } from "../../lib/memory-view.ts";
import { JOBS } from "../../scripts/bundle-kinds.ts";
import { ROOT } from "../support/assay.ts";
import { damagedBytes, damagedJson, damagedText, fuzz } from "../support/damage.ts";

const STORED = join(ROOT, "tests/fixtures/stored");
const KINDS = await Promise.all([...JOBS.values()].map(({ load }) => load()));
const BUNDLES = [...new Bun.Glob("**/SHA256SUMS").scanSync(STORED)].map(dirname).sort();

function filesOf(bundle: string): Map<string, Uint8Array> {
  const names = [...new Bun.Glob("**").scanSync(join(STORED, bundle))].sort();
  return new Map(names.map((name) => [name, readFileSync(join(STORED, bundle, name))]));
}

const open = (files: Map<string, Uint8Array>) => openBundle(memoryView("/bundle", files), "/bundle", KINDS);

/** One of the files, damaged as JSON where it is JSON. */
function oneDamaged(files: ReadonlyMap<string, Uint8Array>): fc.Arbitrary<[name: string, text: string]> {
  const damaged = [...files].map(([name, bytes]) => {
    const text = Buffer.from(bytes).toString();
    return fc.tuple(fc.constant(name), text.startsWith("{") ? damagedJson(JSON.parse(text)) : damagedText(text));
  });
  return fc.noBias(fc.oneof(...damaged));
}

test("a sealed bundle opens only as it was", () => {
  const files = filesOf("0.1.0/bundles/trace");
  const bytewise = [...files].map(([name, bytes]) => fc.tuple(fc.constant(name), damagedBytes(bytes)));
  return fuzz(fc.noBias(fc.oneof(oneDamaged(files), ...bytewise)), ([name, content]) => {
    open(new Map(files).set(name, Buffer.from(content)));
    expect(Buffer.from(content).equals(files.get(name))).toBe(true);
  });
});

test.each(BUNDLES)("the replay of %s, as when every digest was rewritten", (bundle) => {
  const { documents, manifest } = open(filesOf(bundle));
  const { replay } = KINDS.find(({ kind }) => kind === manifest.kind);
  return fuzz(
    oneDamaged(documents),
    ([name, text]) => replay(new Map(documents).set(name, Buffer.from(text)), manifest),
    15,
  );
});

test("a public key", () =>
  fuzz(damagedText(readFileSync(join(STORED, "0.1.0/seal.pub"), "utf8")), (text) => {
    expect(parsePublicKey(Buffer.from(text), "key")).toHaveLength(32);
  }));

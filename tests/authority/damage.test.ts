/** A damaged controller, with its allowlist, trust policy and signatures, never passes for the reviewed one. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import {
  Allowlist,
  Contract,
  Disposition,
  decode,
  Envelope,
  Provenance,
  Review,
  Subject,
  Trust,
} from "../../lib/authority/documents.ts";
import {
  parseEnvelopePath,
  provisionedInventory,
  readController,
  SIGNED,
  TRUST,
} from "../../lib/authority/inventory.ts";
import { checkSignatures } from "../../lib/authority/trust.ts";
import { memoryView } from "../../lib/memory-view.ts";
import { ROOT } from "../support/assay.ts";
import { damagedJson, damagedText, fuzz } from "../support/damage.ts";

const CONTROLLER = join(ROOT, "tests/fixtures/stored/0.1.0/audit/candidate");
const NAMES = [...new Bun.Glob("**").scanSync(CONTROLLER)].sort();
const FILES = new Map(NAMES.map((name) => [name, readFileSync(join(CONTROLLER, name))]));

function oneDamaged(names: string[]): fc.Arbitrary<[name: string, text: string]> {
  const damaged = names.map((name) => {
    const text = `${FILES.get(name)}`;
    return fc.tuple(fc.constant(name), fc.oneof(damagedText(text), damagedJson(JSON.parse(text))));
  });
  return fc.noBias(fc.oneof(...damaged));
}

test("signatures hold only for the signed bytes and the policy's keys", () => {
  const { commit } = NAMES.map(parseEnvelopePath).find(Boolean);
  const keysIn = (text: string) => Object.values(JSON.parse(text).roles).map(({ publicKey }) => publicKey);
  const check = ([name, text]: [string, string]): void => {
    const files = memoryView("/c", new Map(FILES).set(name, Buffer.from(text)));
    checkSignatures("candidate", readController(files, "/c", "candidate", commit));
    if (name === TRUST) expect(keysIn(text)).toEqual(keysIn(`${FILES.get(name)}`));
    else expect(text).toBe(`${FILES.get(name)}`);
  };
  return fuzz(oneDamaged([...SIGNED.candidate, ...provisionedInventory("candidate")]), check, 40);
});

test("each document", () => {
  const schemas = [Allowlist, Contract, Disposition, Envelope, Provenance, Review, Subject, Trust];
  const schemaOf = (name: string) =>
    schemas.find((schema) => schema.safeParse(JSON.parse(`${FILES.get(name)}`)).success);
  return fuzz(oneDamaged(NAMES.filter(schemaOf)), ([name, text]) => decode(schemaOf(name), Buffer.from(text), name));
});

test.each([TRUST, ...SIGNED.candidate])("what an editor did to %s is named", (name) => {
  const controller = new Map(FILES).set(name, Buffer.from(`${FILES.get(name)}\n`));
  expect(() => checkSignatures("candidate", controller)).toThrow(": a final newline was added");
});

import { expect, test } from "bun:test";
import { sha256 } from "@noble/hashes/sha2.js";
import { Digest, digestBytes, digestJson } from "../../lib/evidence/digest.ts";

test.each([
  ["no bytes", "", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"],
  ["one block", "abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"],
  [
    "two blocks",
    "abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
    "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1",
  ],
  ["a million bytes", "a".repeat(1_000_000), "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0"],
])("the FIPS 180 vector of %s", (_, message, hex) => {
  expect(digestBytes(message)).toBe(`sha256:${hex}`);
});

test("the native hash agrees with @noble/hashes across block boundaries, on views into a larger buffer", () => {
  const bytes = Uint8Array.from({ length: 70_000 }, (_, index) => Math.imul(index, 0x9e3779b1) >>> 24);
  for (const length of [...Array(260).keys(), 65_537]) {
    const view = bytes.subarray(3, 3 + length);
    expect(digestBytes(view)).toBe(`sha256:${sha256(view).toHex()}`);
  }
});

test("text is hashed as UTF-8, and a value as its canonical JSON", () => {
  expect(digestBytes("é")).toBe(digestBytes(Uint8Array.of(0xc3, 0xa9)));
  expect(digestJson({ b: 1.0, a: [] })).toBe(digestBytes('{"a":[],"b":1}'));
});

test("a digest has one spelling", () => {
  const digest = digestBytes("");
  expect(Digest.parse(digest)).toBe(digest);
  const hex = digest.slice("sha256:".length);
  for (const other of [hex, `sha256:${hex.toUpperCase()}`, digest.slice(0, -1), `${digest}0`, `${digest}\n`]) {
    expect(Digest.safeParse(other).success).toBe(false);
  }
});

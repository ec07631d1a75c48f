import { describe, expect, test } from "bun:test";
import { verify } from "@noble/ed25519";
import { verifySignature } from "../../lib/evidence/signature.ts";

const hex = (text: string): Uint8Array => Uint8Array.fromHex(text);

/** RFC 8032, section 7.1: tests 1 to 3. */
const VECTORS = [
  {
    key: "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a",
    message: "",
    r: "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155",
    s: "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b",
  },
  {
    key: "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c",
    message: "72",
    r: "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da",
    s: "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00",
  },
  {
    key: "fc51cd8e6218a1a38da47ed00230f0580816ed13ba3303ac5deb911548908025",
    message: "af82",
    r: "6291d657deec24024827e69c3abe01a30ce548a284743a445e3680d7db5ac3ac",
    s: "18ff9b538d16f290ae67f760984dc6594a7c15e9716ed28dc027beceea1ec40a",
  },
];

const GROUP_ORDER = 2n ** 252n + 27742317777372353535851937790883648493n;
const IDENTITY = `01${"00".repeat(31)}`;

describe.each(VECTORS)("the RFC 8032 vector for key $key", ({ key, message, r, s }) => {
  test("verifies", () => {
    expect(verifySignature(hex(r + s), hex(message), hex(key))).toBe(true);
  });

  test("fails after any change", () => {
    const flipped = (text: string, at: number) => hex(text).map((byte, index) => (index === at ? byte ^ 1 : byte));
    for (const at of [0, 15, 31]) {
      expect(verifySignature(flipped(r + s, at), hex(message), hex(key))).toBe(false);
      expect(verifySignature(flipped(r + s, 32 + at), hex(message), hex(key))).toBe(false);
      expect(verifySignature(hex(r + s), hex(message), flipped(key, at))).toBe(false);
    }
    expect(verifySignature(hex(r + s), hex(`${message}00`), hex(key))).toBe(false);
  });

  test("fails with the group order added to S, which leaves the equation true", () => {
    const widened = BigInt(`0x${hex(s).reverse().toHex()}`) + GROUP_ORDER;
    const encoded = hex(widened.toString(16).padStart(64, "0")).reverse().toHex();
    expect(verifySignature(hex(r + encoded), hex(message), hex(key))).toBe(false);
  });

  test("fails, without throwing, at a wrong length", () => {
    for (const signature of ["", r, `${r + s}00`]) {
      expect(verifySignature(hex(signature), hex(message), hex(key))).toBe(false);
    }
    for (const publicKey of ["", key.slice(2), `${key}00`]) {
      expect(verifySignature(hex(r + s), hex(message), hex(publicKey))).toBe(false);
    }
  });
});

test.each([
  IDENTITY,
  `ec${"ff".repeat(30)}7f`,
  "00".repeat(32),
  `${"00".repeat(31)}80`,
  "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
  "26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc85",
  "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
  "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac03fa",
  `ee${"ff".repeat(30)}7f`, // the identity, encoded non-canonically
])("the small-order key %s is refused, though a lenient verifier accepts its universal signature", (key) => {
  const signature = hex(IDENTITY + "00".repeat(32));
  const message = new TextEncoder().encode("anything");
  expect(verify(signature, message, hex(key), { zip215: true })).toBe(true);
  expect(verifySignature(signature, message, hex(key))).toBe(false);
});

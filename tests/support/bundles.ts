/** Tampering with a bundle as a careful forger would, and throwaway keys to seal one. */
import { generateKeyPairSync, sign } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checksumList } from "../../lib/evidence/bundle.ts";

const hex = (content: Uint8Array | string): string => Bun.CryptoHasher.hash("sha256", content, "hex");

/** Changes documents, or with `null` removes them, and rewrites every digest to match. */
export function forge(bundle: string, edits: Record<string, ((text: string) => string) | null>): void {
  const read = (name: string): string => readFileSync(join(bundle, name), "utf8");
  for (const [name, edit] of Object.entries(edits)) {
    if (!edit) rmSync(join(bundle, name));
    else if (edit(read(name)) === read(name)) throw new Error(`the edit changes nothing in ${name}`);
    else writeFileSync(join(bundle, name), edit(read(name)));
  }
  const manifest = JSON.parse(read("manifest.json"));
  const names: string[] = manifest.subject.map(({ name }) => name).filter((name) => edits[name] !== null);
  manifest.subject = names.map((name) => ({ name, digest: { sha256: hex(read(name)) } }));
  writeFileSync(join(bundle, "manifest.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  writeFileSync(
    join(bundle, "SHA256SUMS"),
    checksumList([...names, "manifest.json"].map((name) => [name, hex(read(name))])),
  );
}

export function throwawayKey() {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  return {
    publicPem: publicKey.export({ type: "spki", format: "pem" }),
    privatePem: privateKey.export({ type: "pkcs8", format: "pem" }),
    sign: (message: Uint8Array | string) => sign(null, Buffer.from(message), privateKey),
  };
}

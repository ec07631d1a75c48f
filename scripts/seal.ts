/** `assay seal`: prints the bytes to sign for a bundle, or attaches a signature that was made elsewhere. */
import { join } from "node:path";
import { AssayError } from "../lib/error.ts";
import type { Host } from "../lib/host/host.ts";
import { inspect, realPath } from "../lib/host/paths.ts";
import { defineScript, Exit, nonEmpty } from "../lib/host/script.ts";
import { openAnyBundle } from "./bundle-kinds.ts";

interface Flags {
  bundle: string;
  signer: string[];
  key?: string;
  signature?: string;
}

function requireOneSource({ signer, key, signature }: Flags): void {
  const sources = Number(signer.length > 0) + Number(signature !== undefined);
  if (sources === Number(key !== undefined)) return;
  throw new AssayError("bad-usage", {
    message: "sealing takes --key, and either --signature or a signing command",
    hint: "Give none of them to print the bytes to sign. Add --help for examples.",
  });
}

async function signatureOf(message: Uint8Array, { signer, signature }: Flags, host: Host): Promise<Uint8Array> {
  if (signature !== undefined) return host.files.read(realPath(signature));
  return (await import("../lib/host/signer.ts")).runSigner(host, signer as [string, ...string[]], message);
}

export default defineScript<Flags>({
  name: "seal",
  description: "Print the bytes to sign for a bundle, or attach their signature as a DSSE envelope.",
  examples: {
    "Sign elsewhere, and attach the signature":
      "assay seal BUNDLE > message\n" +
      "openssl pkeyutl -sign -rawin -inkey my.key -in message -out signature\n" +
      "assay seal BUNDLE --key my.pub --signature signature",
    "The same in one step":
      "assay seal BUNDLE --key my.pub --allow-read my.key -- \\\n  openssl pkeyutl -sign -rawin -inkey my.key -in {}",
  },
  flags: (command) =>
    command
      .argument("<bundle>", "the folder that holds manifest.json")
      .argument("[signer...]", "after --, a command that prints the raw signature of its input, or of the file {}")
      .option("--key <file>", "the signer's Ed25519 public key, in PEM", nonEmpty)
      .option("--signature <file>", "the raw signature", nonEmpty),
  permissions: ({ bundle, signer, key, signature }) => ({
    read: [bundle, key ?? [], signature ?? []].flat(),
    write: key === undefined || !inspect(realPath(bundle))?.isDirectory() ? [] : [bundle],
    run: signer.slice(0, 1),
    env: signer.length > 0 ? ["PATH"] : [],
    temp: signer.length > 0,
  }),
  async run(flags, host) {
    requireOneSource(flags);
    const { SEAL_FILE, sealingBytes } = await import("../lib/evidence/seal.ts");
    const bundle = await openAnyBundle(host, flags.bundle);
    const message = sealingBytes(bundle.statement);
    if (flags.key === undefined) {
      host.stdout((await import("../lib/report/authority.ts")).renderSigningBytes(message, flags.format));
      return Exit.clean;
    }
    const { parsePublicKey } = await import("../lib/evidence/signature.ts");
    const { verification, withSeal } = await import("../lib/evidence/verification.ts");
    const { renderVerification } = await import("../lib/report/verification.ts");
    const publicKey = parsePublicKey(host.files.read(realPath(flags.key)), flags.key);
    const signature = await signatureOf(message, flags, host);
    host.files.write(join(realPath(flags.bundle), SEAL_FILE), withSeal(bundle, { publicKey, signature }));
    host.stdout(
      renderVerification(
        verification(flags.bundle, await openAnyBundle(host, flags.bundle), [publicKey]),
        flags.format,
        host.paint,
      ),
    );
    return Exit.clean;
  },
});

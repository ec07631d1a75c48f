/** `assay verify`: is a bundle consistent, signed by a key that you trust, and reproduced by its inputs? */
import { Option } from "commander";
import { combine } from "../lib/host/grants.ts";
import { realPath } from "../lib/host/paths.ts";
import { collect, defineScript, Exit } from "../lib/host/script.ts";
import { jobOf, openAnyBundle } from "./bundle-kinds.ts";

interface Flags {
  bundle: string;
  key?: string[];
  rerun?: true;
  inputs: string;
}

export default defineScript<Flags>({
  name: "verify",
  description: "Replay a bundle offline, and check who signed it.",
  examples: {
    "Is it consistent?": "assay verify BUNDLE",
    "Did the maintainer sign it, and do its inputs reproduce it?":
      "assay verify BUNDLE --key maintainer.pub --rerun --inputs their-checkout",
  },
  notes: "Exit status: 0 every check that was asked for holds, 2 bad usage, 4 the evidence is refused.",
  flags: (command) =>
    command
      .argument("<bundle>", "the folder that holds manifest.json")
      .option("--key <file>", "require a seal by this Ed25519 public key, in PEM (repeatable)", collect)
      .option("--rerun", "measure again, which runs the programs that the inputs name, and compare")
      .addOption(new Option("--inputs <folder>", "where to measure again").default(".").implies({ rerun: true })),
  permissions: async ({ bundle, key = [], rerun, inputs }) =>
    combine({ read: [bundle, ...key] }, (rerun && (await jobOf(bundle)?.rerunPermissions(inputs, bundle))) || {}),
  async run({ bundle: folder, key = [], rerun, inputs, format }, host) {
    const { parsePublicKey } = await import("../lib/evidence/signature.ts");
    const { verification } = await import("../lib/evidence/verification.ts");
    const { renderVerification } = await import("../lib/report/verification.ts");
    const keys = key.map((file) => parsePublicKey(host.files.read(realPath(file)), file));
    const bundle = await openAnyBundle(host, folder);
    const isTrusted = verification(folder, bundle, keys).signed !== false;
    const again = rerun && isTrusted ? await jobOf(folder)?.rerun(host, inputs, bundle) : undefined;
    const result = verification(folder, bundle, keys, again);
    host.stdout(renderVerification(result, format, host.paint));
    return result.signed === false || result.reproduced === false ? Exit.instrument : Exit.clean;
  },
});

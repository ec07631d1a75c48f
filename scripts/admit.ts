/** `assay admit`: may the detection core be trusted on repositories that it has not seen? */
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Option } from "commander";
import { AssayError } from "../lib/error.ts";
import { combine, type Permissions } from "../lib/host/grants.ts";
import { outputPermissions } from "../lib/host/output-folder.ts";
import { realPath } from "../lib/host/paths.ts";
import { field, peek, strings } from "../lib/host/peek.ts";
import { collect, defineScript, Exit, nonEmpty } from "../lib/host/script.ts";
import { PARSER_PERMISSIONS } from "./parser-permissions.ts";

interface Flags {
  manifest: string;
  key?: string[];
  signature?: string;
  ledger?: string;
  output?: string;
  dryRun?: true;
}

const LEDGER_VARIABLE = "ASSAY_ADMISSION_LEDGER";

const job = () => import("../lib/detect/admission/admit.ts");
const renderers = () => import("../lib/report/admission.ts");

/** What the manifest in `file` names, from `folder`, but for its labels. */
export async function admissionPermissions(folder: string, file: string): Promise<Permissions> {
  const { subjectPermissions } = await import("../lib/detect/admission/permissions.ts");
  return combine({ read: [file] }, subjectPermissions(folder, peek(file, JSON.parse)), PARSER_PERMISSIONS);
}

function labelPermissions(manifest: string): Permissions {
  return { read: strings(field(peek(manifest, JSON.parse), "labels")).map((path) => resolve(dirname(manifest), path)) };
}

function requestOf({ manifest, key = [], signature = `${manifest}.sig`, ledger }: Flags) {
  const state = process.env.XDG_STATE_HOME || join(homedir(), ".local/state");
  return { manifest, signature, keys: key, ledger: ledger || join(state, "assay/admissions") };
}

const digests = defineScript<{ manifest: string }>({
  name: "digests",
  description: "Print what a manifest should freeze. It reads the labels, and analyses and spends nothing.",
  examples: {
    "Get the `frozen` member, to paste into the manifest": "assay admit digests admission.json",
  },
  flags: (command) => command.argument("<manifest>", "it need not have `frozen` yet"),
  permissions: async ({ manifest }) =>
    combine(await admissionPermissions(dirname(manifest), manifest), labelPermissions(manifest)),
  async run({ manifest, format }, host) {
    host.stdout((await renderers()).renderDigests(await (await job()).digestsToFreeze(host, manifest), format));
    return Exit.clean;
  },
});

const signingBytes = defineScript<{ manifest: string }>({
  name: "signing-bytes",
  description: "Print the exact bytes that a reviewer signs for a manifest.",
  examples: {
    "Sign a manifest as its reviewer":
      "assay admit signing-bytes admission.json > message\nopenssl pkeyutl -sign -rawin -inkey reviewer.key -in message -out admission.json.sig",
  },
  flags: (command) => command.argument("<manifest>", "with its `frozen` digests"),
  permissions: ({ manifest }) => ({ read: [manifest] }),
  async run({ manifest, format }, host) {
    const { Manifest, readManifest, signingBytes } = await import("../lib/detect/admission/manifest.ts");
    const { renderSigningBytes } = await import("../lib/report/authority.ts");
    const read = readManifest(Manifest, host.files.read(realPath(manifest)), manifest);
    host.stdout(renderSigningBytes(signingBytes(read), format));
    return Exit.clean;
  },
});

export default defineScript<Flags>({
  name: "admit",
  description: "Measure `assay trace` once on an untouched population, against criteria that were signed beforehand.",
  examples: {
    "Check a frozen and signed manifest, without spending its population":
      "assay admit admission.json --key reviewer.pub --dry-run",
    "Measure, once": "assay admit admission.json --key reviewer.pub --output result",
  },
  notes: "Exit status: 0 GO, 1 NO-GO, 2 bad input, 4 the manifest is refused.",
  subcommands: [digests, signingBytes],
  flags: (command) =>
    command
      .argument("<manifest>", "what is claimed, the criteria, and the frozen digests")
      .option("--key <file>", "trust this Ed25519 public key, in PEM, to review it (repeatable)", collect)
      .option("--signature <file>", "the reviewer's raw signature (default: the manifest's name and .sig)")
      .addOption(
        new Option(
          "--ledger <folder>",
          "the record of spent populations (default: ~/.local/state/assay/admissions)",
        ).env(LEDGER_VARIABLE),
      )
      .option("--output <folder>", "a new or empty folder, for the bundle", nonEmpty)
      .option("--dry-run", "make every check that comes before the analysis, and spend nothing"),
  async permissions(flags) {
    const { manifest, signature, keys, ledger } = requestOf(flags);
    const output = flags.dryRun ? undefined : flags.output;
    return combine(
      await admissionPermissions(dirname(manifest), manifest),
      { read: [signature, ...keys, ledger], env: [LEDGER_VARIABLE, "XDG_STATE_HOME", "HOME"] },
      ...(output ? [labelPermissions(manifest), outputPermissions(output), { write: [`${ledger}/`] }] : []),
    );
  },
  async run(flags, host) {
    const { output, dryRun, format } = flags;
    if (dryRun) {
      host.stdout((await renderers()).renderReadiness(await (await job()).dryRun(host, requestOf(flags)), format));
      return Exit.clean;
    }
    if (!output) {
      throw new AssayError("bad-usage", {
        message: "an admission needs a place for its bundle",
        hint: "Give --output a new folder, or --dry-run to check the manifest alone.",
      });
    }
    const report = await (await job()).admit(host, requestOf(flags), output);
    host.stdout((await renderers()).renderAdmission(report, output, format, host.paint));
    return report.decision === "GO" ? Exit.clean : Exit.finding;
  },
});

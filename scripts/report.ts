/** `assay report`: one self-contained HTML page for any bundle. */
import { basename, dirname } from "node:path";
import { AssayError } from "../lib/error.ts";
import type { Host } from "../lib/host/host.ts";
import { covers, realPath } from "../lib/host/paths.ts";
import { collect, defineScript, Exit, type Invoked, nonEmpty } from "../lib/host/script.ts";
import { jobOf, openAnyBundle } from "./bundle-kinds.ts";

interface Flags {
  bundle: string;
  output?: string;
  key?: string[];
}

const STANDARD_OUTPUT = "-";

function bundleAround(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  return jobOf(folder) ? folder : bundleAround(folder);
}

/** Undefined for standard output. One more file in a bundle, this one or another, would damage it. */
function destinationOf({ bundle, output, format }: Invoked<Flags>): string | undefined {
  if (output === STANDARD_OUTPUT) {
    if (format === "text") return undefined;
    throw new AssayError("bad-usage", {
      message: "the page and --format json cannot share standard output",
      hint: "Give --output a file, or leave out --format.",
    });
  }
  const file = output ?? `${basename(realPath(bundle))}.html`;
  const home = covers(realPath(bundle), realPath(file)) ? bundle : bundleAround(realPath(file));
  if (home === undefined) return file;
  throw new AssayError("output-in-bundle", {
    message: `${realPath(file)} would lie inside the bundle ${realPath(home)}, and damage it`,
    hint: "Give --output a file outside it.",
  });
}

/** A name that the user did not choose replaces only an earlier page. */
async function requireOwnFile({ files }: Host, file: string): Promise<void> {
  const { isPage } = await import("../lib/report/html/page.ts");
  if (files.kind(realPath(file)) !== "file" || isPage(files.read(realPath(file)))) return;
  throw new AssayError("destination-exists", {
    message: `${file} already exists, and is no page of Assay's`,
    hint: "Name the file to write with --output.",
  });
}

export default defineScript<Flags>({
  name: "report",
  description: "Replay a bundle, and write it as one HTML page that needs no network.",
  examples: {
    "Write BUNDLE.html here": "assay report BUNDLE",
    "Only if the maintainer signed it": "assay report BUNDLE --key maintainer.pub --output site/report.html",
    "Send it down a pipe": "assay report BUNDLE --output - | gzip > report.html.gz",
  },
  notes: "Exit status: 0 the page was written, whatever its verdict, 2 bad usage, 4 the evidence is refused.",
  flags: (command) =>
    command
      .argument("<bundle>", "the folder that holds manifest.json")
      .option("--output <file>", "the page, or - for standard output (default: the bundle's name and .html)", nonEmpty)
      .option("--key <file>", "require a seal by this Ed25519 public key, in PEM (repeatable)", collect),
  permissions(flags) {
    const write = [destinationOf(flags) ?? []].flat();
    return { read: [flags.bundle, ...(flags.key ?? []), ...(flags.output === undefined ? write : [])], write };
  },
  async run(flags, host) {
    const { parsePublicKey } = await import("../lib/evidence/signature.ts");
    const { verification } = await import("../lib/evidence/verification.ts");
    const { pageOf, renderWritten } = await import("../lib/report/html/report.ts");
    const keys = (flags.key ?? []).map((file) => parsePublicKey(host.files.read(realPath(file)), file));
    const bundle = await openAnyBundle(host, flags.bundle);
    const page = pageOf(bundle, verification(flags.bundle, bundle, keys));
    const file = destinationOf(flags);
    if (file === undefined) {
      host.stdout(page.text);
      return Exit.clean;
    }
    if (flags.output === undefined) await requireOwnFile(host, file);
    host.files.write(realPath(file), page.text);
    host.stdout(renderWritten(page, file, flags.format));
    return Exit.clean;
  },
});

/** `assay authority`: the curator of the audited routes. It takes no commit, tree, run key or mode, and no private key. */
import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { checkoutPermissions, destinationProblem } from "../lib/authority/destination.ts";
import type { Curation, Remarks } from "../lib/authority/documents.ts";
import type { NamedKey } from "../lib/authority/drafts.ts";
import { findProject } from "../lib/bench/project-file.ts";
import type { Permissions } from "../lib/host/grants.ts";
import type { Host } from "../lib/host/host.ts";
import { defineScript, Exit, type ExitStatus } from "../lib/host/script.ts";

const curator = () => import("../lib/authority/curator.ts");
const drafts = () => import("../lib/authority/drafts.ts");

const OUT = "a new folder, outside the repository";
const REVIEW = "the baseline review";
const PUBLISHED = "the bundle that the protected baseline published";

function curatorPermissions(out: string, ...inputs: string[]): Permissions {
  const { read = [], run } = checkoutPermissions(".");
  return { read: [...read, ...inputs], run, write: destinationProblem(".", out) ? [] : [resolve(out)] };
}

async function show(curation: Curation, format: string, host: Host): Promise<ExitStatus> {
  const { renderCuration } = await import("../lib/report/authority.ts");
  host.stdout(renderCuration(curation, format));
  return Exit.clean;
}

/** A draft is canonical JSON in either format. */
function print(bytes: Uint8Array | string, host: Host): ExitStatus {
  host.stdout(bytes);
  return Exit.clean;
}

const prepareBaseline = defineScript<{ review: string; out: string }>({
  name: "prepare-baseline",
  description: "Install the unsigned controller for a protected baseline of this checkout.",
  examples: {
    "In the checkout that was reviewed": "assay authority prepare-baseline ../secure/review.json ../secure/baseline",
  },
  flags: (command) => command.argument("<review>", REVIEW).argument("<out>", OUT),
  permissions: ({ review, out }) => curatorPermissions(out, review),
  async run({ review, out, format }, host) {
    return show(
      await (await curator()).prepareBaseline(host, { project: findProject("."), review, out }),
      format,
      host,
    );
  },
});

const deriveCandidate = defineScript<
  Record<"published" | "baselineAuthority" | "review" | "disposition" | "out", string>
>({
  name: "derive-candidate",
  description: "Install the files to commit at trusted/authority, from a published baseline.",
  examples: {
    "Once the protected baseline has run, and its disposition is signed":
      "assay authority derive-candidate ../secure/published ../secure/baseline \\\n" +
      "  ../secure/review.json ../secure/baseline-disposition-evidence.json ../secure/authority",
  },
  flags: (command) =>
    command
      .argument("<published>", PUBLISHED)
      .argument("<baseline-authority>", "what prepare-baseline installed")
      .argument("<review>", REVIEW)
      .argument("<disposition>", "the maintainer's disposition of that baseline")
      .argument("<out>", OUT),
  permissions: ({ published, baselineAuthority, review, disposition, out }) =>
    curatorPermissions(out, published, baselineAuthority, review, disposition),
  async run({ format, ...paths }, host) {
    return show(await (await curator()).deriveCandidate(host, { ...paths, project: findProject(".") }), format, host);
  },
});

const prepareCandidate = defineScript<{ out: string }>({
  name: "prepare-candidate",
  description: "Install the unsigned controller for this commit as a candidate.",
  examples: {
    "In a clean checkout of the candidate": "assay authority prepare-candidate ../secure/candidate",
  },
  flags: (command) => command.argument("<out>", OUT),
  permissions: ({ out }) => curatorPermissions(out),
  async run({ out, format }, host) {
    return show(await (await curator()).prepareCandidate(host, { project: findProject("."), out }), format, host);
  },
});

function remarkFlags(command: Command): Command {
  return command
    .requiredOption("--actor <text>", "who will sign it; descriptive only")
    .option("--note <text>", "what they checked", "");
}

const review = defineScript<Remarks>({
  name: "review",
  description: "Print the baseline review of this checkout.",
  examples: {
    "In the checkout that is to be the baseline":
      'assay authority draft review --actor Ada --note "Only assay.toml changed." > ../secure/review.json',
  },
  flags: remarkFlags,
  permissions: () => checkoutPermissions("."),
  async run({ actor, note }, host) {
    return print(await (await drafts()).draftReview(host, findProject("."), { actor, note }), host);
  },
});

const disposition = defineScript<Remarks & { published: string }>({
  name: "disposition",
  description: "Print the disposition of a published baseline.",
  examples: {
    "After reading the baseline's bundle":
      "assay authority draft disposition ../secure/published --actor Bo \\\n  > ../secure/baseline-disposition-evidence.json",
  },
  flags: (command) => remarkFlags(command).argument("<published>", PUBLISHED),
  permissions: ({ published }) => ({ read: [published] }),
  async run({ published, actor, note }, host) {
    return print((await drafts()).draftDisposition(host.files, published, { actor, note }), host);
  },
});

function namedKey(text: string): NamedKey {
  const [, principal, keyId, file] = text.match(/^([^:]+):([^:]+):(.+)$/s) ?? [];
  if (principal && keyId && file) return { principal, keyId, file };
  throw new InvalidArgumentError("Give PRINCIPAL:KEY-ID:PUBLIC-KEY-FILE.");
}

const trust = defineScript<Record<"baselineReviewer" | "baselineMaintainer" | "candidateReviewer", NamedKey>>({
  name: "trust",
  description: "Print the trust policy for three public keys.",
  examples: {
    "Give each role its own key":
      "assay authority draft trust --baseline-reviewer ada:ada-1:ada.pub \\\n  --baseline-maintainer bo:bo-1:bo.pub --candidate-reviewer cy:cy-1:cy.pub",
  },
  flags: (command) =>
    command
      .requiredOption("--baseline-reviewer <principal:key-id:file>", "who signs the review", namedKey)
      .requiredOption("--baseline-maintainer <principal:key-id:file>", "who signs the disposition", namedKey)
      .requiredOption("--candidate-reviewer <principal:key-id:file>", "who signs each candidate", namedKey),
  permissions: (keys) => ({
    read: [keys.baselineReviewer.file, keys.baselineMaintainer.file, keys.candidateReviewer.file],
  }),
  async run(keys, host) {
    const roles = {
      baseline_reviewer: keys.baselineReviewer,
      baseline_maintainer: keys.baselineMaintainer,
      candidate_reviewer: keys.candidateReviewer,
    };
    return print((await drafts()).draftTrust(host.files, roles), host);
  },
});

const signature = defineScript<{ keyId: string; file: string }>({
  name: "signature",
  description: "Print the sidecar for a signature that was made elsewhere.",
  examples: {
    "Wrap a raw signature of review.json": "assay authority draft signature ada-1 signature > review.signature.json",
  },
  flags: (command) => command.argument("<key-id>", "as in the trust policy").argument("<file>", "the raw signature"),
  permissions: ({ file }) => ({ read: [file] }),
  run: async ({ keyId, file }, host) => print((await drafts()).draftSignature(host.files, keyId, file), host),
});

const draft = defineScript({
  name: "draft",
  description: "Print a document in canonical form. It approves nothing until it is signed.",
  examples: {
    "Draft the review of this checkout":
      'assay authority draft review --actor Ada --note "Only assay.toml changed." > ../secure/review.json',
  },
  subcommands: [review, disposition, trust, signature],
});

const signingBytes = defineScript<{ document: string }>({
  name: "signing-bytes",
  description: "Print the exact bytes to sign for a review, a disposition or a candidate's subject.",
  examples: {
    "Sign a review":
      "assay authority signing-bytes review.json > message\n" +
      "openssl pkeyutl -sign -rawin -inkey ada.key -in message -out signature\n" +
      "assay authority draft signature ada-1 signature > review.signature.json",
  },
  flags: (command) => command.argument("<document>", "the file that holds it"),
  permissions: ({ document }) => ({ read: [document] }),
  async run({ document, format }, host) {
    const { renderSigningBytes } = await import("../lib/report/authority.ts");
    return print(renderSigningBytes((await drafts()).bytesToSign(host.files, document), format), host);
  },
});

export default defineScript({
  name: "authority",
  description: "Prepare the reviewed material that an audited benchmark run needs.",
  examples: {
    "Start a protected baseline":
      'assay authority draft review --actor Ada --note "Only assay.toml changed." > ../secure/review.json\n' +
      "assay authority prepare-baseline ../secure/review.json ../secure/baseline",
    "Prepare a later commit for its reviewer": "assay authority prepare-candidate ../secure/candidate",
  },
  notes: "A plain `assay bench` needs none of this. docs/authority.md has the whole ceremony.",
  subcommands: [prepareBaseline, deriveCandidate, prepareCandidate, draft, signingBytes],
});

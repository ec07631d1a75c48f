/** A whole ceremony, done once with throwaway keys, and copies of it for tests to spoil. */
import { generateKeyPairSync, type KeyObject, sign } from "node:crypto";
import { cpSync, readFileSync } from "node:fs";
import { authorize } from "../../lib/authority/authorize.ts";
import { ENVELOPE_VARIABLE } from "../../lib/authority/controller-paths.ts";
import { deriveCandidate, prepareBaseline, prepareCandidate } from "../../lib/authority/curator.ts";
import { ROLES, type Role } from "../../lib/authority/documents.ts";
import { bytesToSign, draftDisposition, draftReview, draftTrust } from "../../lib/authority/drafts.ts";
import {
  type AuditedRoute,
  DISPOSITION,
  envelopeOf,
  REVIEW,
  SIGNED,
  SUBJECT,
  signatureOf,
  TRUST,
} from "../../lib/authority/inventory.ts";
import { readProject } from "../../lib/bench/project.ts";
import { AssayError } from "../../lib/error.ts";
import { canonicalJson } from "../../lib/evidence/canonical.ts";
import { createHost } from "../../lib/host/host.ts";
import { assay } from "../support/assay.ts";
import { analyzerScript, benchProject, FAIR } from "../support/bench-project.ts";
import { scratchRepository } from "../support/repository.ts";
import { scratchRunner } from "../support/runner.ts";
import { tempFolder } from "../support/temp.ts";

export const KEYS = Object.fromEntries(ROLES.map((role) => [role, generateKeyPairSync("ed25519")]));
export const SIGNER = { [REVIEW]: ROLES[0], [DISPOSITION]: ROLES[1], [SUBJECT]: ROLES[2] };
const REMARKS = { actor: "Test", note: "" };

/** A repository, and beside it the folder of the controllers `baseline` and `candidate`. */
function workbench(repository = scratchRepository()) {
  const secure = tempFolder();
  const host = createHost({ read: [repository.path, secure.path], write: [secure.path], run: ["git"] });
  const head = (): string => repository.git("rev-parse", "HEAD");
  return {
    repository,
    secure,
    host,
    head,
    project: repository.path,

    /** Rewrites a document of `secure`, in canonical form. */
    edit(path: string, change: (document: ReturnType<typeof JSON.parse>) => void): void {
      const document = JSON.parse(readFileSync(secure.join(path), "utf8"));
      change(document);
      secure.write(path, canonicalJson(document));
    },

    /** Writes a document's sidecar. Whatever is not given is as it should be. */
    sign(
      route: AuditedRoute,
      path: keyof typeof SIGNER,
      given: { role?: Role; key?: KeyObject; message?: Uint8Array } = {},
    ): void {
      const { role = SIGNER[path], key = KEYS[role].privateKey } = given;
      const message = given.message ?? bytesToSign(host.files, secure.join(route, path));
      const sidecar = { keyId: `${role}-1`, signature: sign(null, message, key).toString("hex") };
      secure.write(`${route}/${signatureOf(path)}`, canonicalJson(sidecar));
    },

    derive: (out: string, published = secure.join("published")) =>
      deriveCandidate(host, {
        project: repository.path,
        published,
        baselineAuthority: secure.join("baseline"),
        review: secure.join("review.json"),
        disposition: secure.join("disposition.json"),
        out,
      }),

    authorize: (envelope: string) => authorize(host, readProject(host.files, repository.path), envelope),

    /** Runs `assay bench`, and copies what it published, if anything, to that name in `secure`. */
    async bench(envelope: string | undefined, keepAs: string) {
      using runner = scratchRunner();
      const result = await assay(["bench"], {
        cwd: repository.path,
        env: { ...runner.env, [ENVELOPE_VARIABLE]: envelope },
      });
      const bundle = `${runner.locations.published}/github-41/attempt-2`;
      if (host.files.kind(bundle)) cpSync(bundle, secure.join(keepAs), { recursive: true });
      return result;
    },

    [Symbol.dispose](): void {
      repository[Symbol.dispose]();
      secure[Symbol.dispose]();
    },
  };
}

export type Audit = ReturnType<typeof workbench> & { envelope: string };

function provision(audit: ReturnType<typeof workbench>, route: AuditedRoute): void {
  const keys = ROLES.map((role) => {
    const file = audit.secure.write(`${role}.pub`, KEYS[role].publicKey.export({ type: "spki", format: "pem" }));
    return [role, { principal: role, keyId: `${role}-1`, file }];
  });
  audit.secure.write(`${route}/${TRUST}`, draftTrust(audit.host.files, Object.fromEntries(keys)));
  for (const path of SIGNED[route]) audit.sign(route, path);
}

/** Reviews the checked-out commit as a harness, and runs it. Replaces the baseline's files in `secure`. */
export async function runBaseline(audit: ReturnType<typeof workbench>) {
  const { secure, host, project } = audit;
  for (const name of ["baseline", "published"]) host.files.remove(secure.join(name));
  const review = secure.write("review.json", await draftReview(host, project, REMARKS));
  await prepareBaseline(host, { project, review, out: secure.join("baseline") });
  provision(audit, "baseline");
  return audit.bench(secure.join("baseline", envelopeOf("baseline", audit.head())), "published");
}

export async function holdCeremony() {
  const audit = workbench(benchProject(analyzerScript(FAIR), { "README.md": "An analyzer.\n" }));
  const { repository, secure, host, project } = audit;
  const revision = audit.head();
  const authority = `\n[authority]\nrepository = "example/analyzer"\nbaseline-revision = "${revision}"\n`;
  const harness = repository.commit({ "assay.toml": readFileSync(repository.join("assay.toml"), "utf8") + authority });

  const { status, stdout, stderr } = await runBaseline(audit);
  if (status !== 0) throw new Error(stdout + stderr);

  secure.write("disposition.json", draftDisposition(host.files, secure.join("published"), REMARKS));
  await audit.derive(secure.join("derived"));
  cpSync(secure.join("derived"), repository.join("trusted/authority"), { recursive: true });
  const commits = { baseline: harness, candidate: repository.commit() };
  await prepareCandidate(host, { project, out: secure.join("candidate") });
  provision(audit, "candidate");

  return {
    revision,
    commits,
    /** A copy, checked out at that route's commit. Declare it with `using`. */
    at(route: AuditedRoute): Audit {
      const copy = workbench();
      cpSync(repository.path, copy.repository.path, { recursive: true });
      cpSync(secure.path, copy.secure.path, { recursive: true });
      copy.repository.git("switch", "--quiet", "--detach", commits[route]);
      return { ...copy, envelope: copy.secure.join(route, envelopeOf(route, commits[route])) };
    },
    [Symbol.dispose]: audit[Symbol.dispose],
  };
}

export type Ceremony = Awaited<ReturnType<typeof holdCeremony>>;

/** The code of the error that the work ends in, and the status that a command would exit with. */
export async function outcome(work: Promise<unknown>): Promise<string> {
  try {
    await work;
    return "not refused";
  } catch (error) {
    if (error instanceof AssayError) return `${error.code}, exit ${error.fault === "input" ? 2 : 4}`;
    throw error;
  }
}

/** Ways for a checkout not to be pristine, each with its refusal. */
export const UNFIT_CHECKOUTS: [name: string, code: string, spoil: (audit: Audit) => unknown][] = [
  ["an untracked file", "checkout-dirty", ({ repository }) => repository.write("new", "")],
  ["a changed file", "checkout-dirty", ({ repository }) => repository.write("README.md", "changed")],
  ["a staged mode", "checkout-dirty", ({ repository }) => repository.git("update-index", "--chmod=+x", "README.md")],
  ["a shallow history", "checkout-shallow", ({ repository, head }) => repository.write(".git/shallow", `${head()}\n`)],
  [
    "assume-unchanged",
    "checkout-altered",
    ({ repository }) => repository.git("update-index", "--assume-unchanged", "README.md"),
  ],
  [
    "skip-worktree",
    "checkout-altered",
    ({ repository }) => repository.git("update-index", "--skip-worktree", "README.md"),
  ],
  [
    "a file hidden by info/exclude",
    "checkout-altered",
    ({ repository }) => [".git/info/exclude", "hidden"].map((name) => repository.write(name, "hidden\n")),
  ],
  ["a replacement ref", "checkout-altered", ({ repository }) => repository.git("replace", "--graft", "HEAD")],
  ["a graft file", "checkout-altered", ({ repository, head }) => repository.write(".git/info/grafts", `${head()}\n`)],
];

/** A small admission on real repositories: its tables, its budget, and a manifest that a throwaway key signs. */
import { dirname } from "node:path";
import { admit, digestsToFreeze, dryRun } from "../../../lib/detect/admission/admit.ts";
import { signingBytes } from "../../../lib/detect/admission/manifest.ts";
import { deriveBudget, TIMING_SCHEMA } from "../../../lib/detect/budget.ts";
import { AssayError } from "../../../lib/error.ts";
import { digestJson } from "../../../lib/evidence/digest.ts";
import { createHost } from "../../../lib/host/host.ts";
import { assay } from "../../support/assay.ts";
import { throwawayKey } from "../../support/bundles.ts";
import { scratchRepository } from "../../support/repository.ts";
import { tempFolder } from "../../support/temp.ts";

const app = (call: string): string => `const { exec, execFile } = require("child_process");
const app = require("express")();
app.get("/x", (req, res) => ${call});
`;
export const VULNERABLE = app('exec("ls " + req.query.d)');
export const FIXED = app('execFile("ls", ["--", req.query.d])');

/** A defect, its fix, two harmless commits, and one that brings the defect into another file. */
export function history(name: string) {
  const repository = scratchRepository();
  return {
    repository,
    vulnerable: repository.commit({ "app.js": VULNERABLE, "README.md": name }),
    fixed: repository.commit({ "app.js": FIXED }),
    harmless: repository.commit({ "sum.js": "exports.sum = (a, b) => a + b;\n" }),
    later: repository.commit({ "sum.js": "exports.sum = (a, b) => b + a;\n" }),
    alarming: repository.commit({ "admin.js": VULNERABLE }),
    [Symbol.dispose]: repository[Symbol.dispose],
  };
}
export type History = ReturnType<typeof history>;

export const tsv = (...rows: (string | number)[][]): string => rows.map((row) => `${row.join("\t")}\n`).join("");

export const POPULATION_HEAD = ["id", "repository", "vulnerable_commit", "fixed_commit", "commit"];
export const LABELS_HEAD = ["id", "family", "file", "line", "verdict"];
export const PAIR_LABEL = ["fix", "command-injection", "app.js", 3];

/** The limits are set outright, so that no test depends on the machine's speed. */
export function budget(limitsMs: Record<string, number> = { large: 600_000 }): string {
  const digest = digestJson("sample");
  const head = { commit: "0".repeat(40), tree: "0".repeat(40) };
  const sample = {
    schema: TIMING_SCHEMA,
    revisions: { head, base: null },
    analyzer: digest,
    facts: digest,
    complexity: { changedFiles: 0, changedRegions: 0, changedLines: 0, filesInScope: 0, calls: 0 },
    coverage: "complete",
    hardware: "another machine",
    elapsedMs: 1,
  } as const;
  return JSON.stringify(
    deriveBudget([sample], { workload: "a test", percentile: 95, headroom: 1, bounds: {}, limitsMs }),
  );
}

export const CLAIMS = { families: ["command-injection"], languages: ["javascript"] };
export const CRITERIA = {
  pairs: [{ name: "injection", minimum: 1, minPairs: 1 }],
  falseAlarms: { maximum: 0, minCommits: 1 },
  withinBudget: 1,
};

export function study({ repository, vulnerable, fixed, harmless }: History) {
  const key = throwawayKey();
  const pair = ["fix", repository.path, vulnerable, fixed];
  const ordinary = (id: string, commit: string): string[] => [id, repository.path, "", "", commit];
  const folder = tempFolder({
    "population.tsv": tsv(POPULATION_HEAD, pair, ordinary("sum", harmless)),
    "labels.tsv": tsv(LABELS_HEAD, PAIR_LABEL),
    "budget.json": budget(),
    "reviewer.pub": key.publicPem,
  });
  const permissions = { read: ["/"], write: [folder.path], run: ["git", dirname(process.execPath)], temp: true };
  const host = { ...createHost(permissions), progress() {} };
  const request = {
    manifest: folder.join("admission.json"),
    signature: folder.join("admission.json.sig"),
    keys: [folder.join("reviewer.pub")],
    ledger: folder.join("ledger"),
  };
  function draft(changes = {}) {
    const manifest = {
      schema: "assay.admission-manifest/v1",
      ...{ population: "population.tsv", labels: "labels.tsv", budget: "budget.json" },
      ...{ claims: CLAIMS, criteria: CRITERIA, ...changes },
    };
    folder.write("admission.json", JSON.stringify(manifest));
    return manifest;
  }
  function sign(manifest) {
    folder.write("admission.json", JSON.stringify(manifest));
    folder.write("admission.json.sig", key.sign(signingBytes(manifest)));
    return manifest;
  }
  return {
    ...folder,
    ...{ key, host, request, pair, ordinary, draft, sign },
    /** `frozen` takes the place of digests that were derived. */
    async freeze(changes = {}, frozen = {}) {
      const manifest = draft(changes);
      return sign({ ...manifest, frozen: { ...(await digestsToFreeze(host, request.manifest)), ...frozen } });
    },
    /** A manifest pins the program that runs, and the command's need not be this one. */
    async freezeByCommand(changes = {}) {
      const manifest = draft(changes);
      const { stdout } = await assay(["admit", "digests", request.manifest]);
      return sign({ ...manifest, ...JSON.parse(`{${stdout}}`) });
    },
    admit: (output = "result") => admit(host, request, folder.join(output)),
    dryRun: () => dryRun(host, request),
    spendings: () => (host.files.kind(request.ledger) ? host.files.list(request.ledger) : []),
    assay: (...args: string[]) => assay(args, { cwd: folder.path, env: { ASSAY_ADMISSION_LEDGER: "ledger" } }),
  };
}
export type Study = ReturnType<typeof study>;

export async function rejection(attempt: Promise<unknown>): Promise<AssayError> {
  const error = await attempt.then(
    () => new Error("nothing was refused"),
    (cause) => cause,
  );
  if (error instanceof AssayError) return error;
  throw error;
}

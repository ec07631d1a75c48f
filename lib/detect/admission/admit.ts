/**
 * An admission, in the order that keeps it honest: review, frozen digests, feasibility and the ledger; then all the
 * analysis; then the spending; and only then the labels. Whatever stops it before the spending costs nothing.
 */
import { dirname } from "node:path";
import { AssayError } from "../../error.ts";
import type { Bundle } from "../../evidence/bundle.ts";
import { digestBytes, digestJson } from "../../evidence/digest.ts";
import { parsePublicKey } from "../../evidence/signature.ts";
import type { Rerun } from "../../evidence/verification.ts";
import { describeHardware, type Host } from "../../host/host.ts";
import { publishOutput, requireFreeOutput } from "../../host/output-folder.ts";
import { realPath } from "../../host/paths.ts";
import { populationOf } from "../../measure/measurement.ts";
import { requireBudgeted } from "./budget.ts";
import { admissionBundle, contentsOf, evidenceIn } from "./bundle.ts";
import type { Case } from "./cases.ts";
import { checkClaims, compositionOf, requireCounts, requireInScope, requireLanguages } from "./claims.ts";
import {
  type Analysis,
  type ManifestReview,
  READINESS_SCHEMA,
  REVIEW_SCHEMA,
  type Readiness,
  type Report,
} from "./documents.ts";
import { objectsIn } from "./fitted-gates.ts";
import { frozenLabels, labelsToFreeze, requireLabelsFile } from "./labels.ts";
import { readLedger, requireUnspent, spend } from "./ledger.ts";
import { Draft, type Frozen, languageOf, Manifest, readManifest, reviewerOf } from "./manifest.ts";
import { observe } from "./observe.ts";
import { refusal } from "./refusal.ts";
import { reportOf } from "./score.ts";
import { changedDigests, digestsOf, gather, packsOf, populationIn, requireFrozen, stakeOf } from "./subject.ts";
import { UNAVAILABLE, Workspace } from "./workspace.ts";

export interface Request {
  manifest: string;
  signature: string;
  /** PEM files of the keys that may review a manifest. */
  keys: readonly string[];
  ledger: string;
}

function reviewOf({ files }: Host, manifest: Manifest, request: Request): ManifestReview {
  const keys = request.keys.map((file) => parsePublicKey(files.read(realPath(file)), file));
  const unreviewed = (why: string): AssayError =>
    refusal("admission-unreviewed", `${why}${manifest.reviewed ? ', and "reviewed": true proves nothing' : ""}`);
  if (!files.kind(realPath(request.signature)))
    throw unreviewed(`${request.manifest} has no signature at ${request.signature}`);
  if (keys.length === 0) throw unreviewed("no key is trusted to review the manifest");
  const signature = files.read(realPath(request.signature));
  return {
    schema: REVIEW_SCHEMA,
    publicKey: reviewerOf(manifest, signature, keys).toHex(),
    signature: signature.toHex(),
  };
}

async function languagesOf(workspace: Workspace, population: readonly Case[]): Promise<Set<string>[]> {
  const languages: Set<string>[] = [];
  for (const one of population) {
    if (one.kind !== "pair") continue;
    const entries = await workspace.open(one).listObjects(one.vulnerable);
    languages.push(new Set(entries.map(({ path }) => languageOf(path))));
  }
  return languages;
}

/** Every check that needs neither an analysis nor a label. */
async function prepare(host: Host, request: Request) {
  const manifest = readManifest(Manifest, host.files.read(realPath(request.manifest)), request.manifest);
  const review = reviewOf(host, manifest, request);
  const workspace = new Workspace(host, dirname(request.manifest), manifest);
  const [population, packs] = [populationIn(workspace), packsOf(workspace)];
  requireFrozen(manifest.frozen, { population: populationOf(population).digest });
  const subject = await gather(workspace, population, packs).catch((cause: unknown) => {
    const isGone = cause instanceof AssayError && cause.code === UNAVAILABLE;
    throw isGone ? refusal("admission-acquisition-changed", cause.message) : cause;
  });
  requireFrozen(manifest.frozen, digestsOf(subject));
  const earlier = readLedger(host.files, realPath(request.ledger));
  requireUnspent(earlier, stakeOf(subject));
  checkClaims(manifest, subject.configuration.families);
  requireCounts(manifest, population);
  requireLanguages(manifest, await languagesOf(workspace, population));
  requireBudgeted(subject.budget, describeHardware(host), []);
  return { manifest, review, workspace, packs, subject, earlier };
}

export async function dryRun(host: Host, request: Request): Promise<Readiness> {
  const { manifest, review, subject, earlier } = await prepare(host, request);
  return {
    schema: READINESS_SCHEMA,
    manifest: digestJson(manifest),
    reviewer: digestBytes(Uint8Array.fromHex(review.publicKey)),
    cases: subject.population.length,
    attempt: earlier.length + 1,
  };
}

export async function admit(host: Host, request: Request, output: string): Promise<Report> {
  const { manifest, review, workspace, packs, subject } = await prepare(host, request);
  requireLabelsFile(workspace);
  requireFreeOutput(host.files, output);
  // A place that cannot be written must show before the spending, not after it.
  host.files.remove(realPath(output));
  host.files.makeFolder(realPath(output));
  const observed = await observe(workspace, subject, packs);
  requireBudgeted(subject.budget, observed.hardware, observed.analyses);
  requireInScope(manifest, observed.analyses);

  const ledger = realPath(request.ledger);
  const spending = await spend(host.files, ledger, stakeOf(subject), digestJson(manifest), host.clock.now());
  host.note(`spent the population, as admission ${spending.number} of ${ledger}`);
  const labels = frozenLabels(workspace, subject.population, manifest.frozen);

  const spent = new Set(
    readLedger(host.files, ledger)
      .slice(0, spending.number - 1)
      .flatMap(({ objects }) => objects),
  );
  const trained = new Set(subject.fitted.flatMap(({ training }) => training.flatMap(objectsIn)));
  const observations = { ...observed, spentTraining: [...trained.intersection(spent)].sort() };
  const evidence = { manifest, review, subject, observations, spending, labels };
  const report = reportOf(evidence);
  await publishOutput(host, output, contentsOf(evidence, report), admissionBundle);
  return report;
}

/** What a draft should freeze. It is for whoever holds the labels: it reads them, and analyses nothing. */
export async function digestsToFreeze(host: Host, file: string): Promise<Frozen> {
  const draft = readManifest(Draft, host.files.read(realPath(file)), file);
  const workspace = new Workspace(host, dirname(file), draft);
  const population = populationIn(workspace);
  const subject = await gather(workspace, population, packsOf(workspace));
  checkClaims(draft, subject.configuration.families);
  const labels = await labelsToFreeze(workspace, population);
  return { ...digestsOf(subject), labels: digestJson(labels), composition: compositionOf(population, labels) };
}

const untimed = (result?: Analysis["result"]) => (result?.status === "analysed" ? result.report : result?.message);

/** Analyses a bundle's population again, from the folder of its manifest. It needs no label, and spends nothing. */
export async function rerunAdmission(host: Host, folder: string, { documents }: Bundle): Promise<Rerun> {
  const { manifest, observations } = evidenceIn(documents);
  const workspace = new Workspace(host, folder, manifest);
  const packs = packsOf(workspace);
  const subject = await gather(workspace, populationIn(workspace), packs);
  const changedInputs = changedDigests(manifest.frozen, digestsOf(subject));
  if (changedInputs.length > 0) return { changedInputs, differences: [] };
  const { analyses, trials } = await observe(workspace, subject, packs);
  const differences = [
    ...analyses
      .filter(({ result }, at) => untimed(result) !== untimed(observations.analyses[at]?.result))
      .map(({ id, step }) => `${id} (${step}) is judged differently`),
    ...trials
      .filter(({ result }, at) => !Bun.deepEquals(result, observations.trials[at]?.result))
      .map(({ component }) => `${component} answers differently`),
  ];
  return { changedInputs, differences };
}

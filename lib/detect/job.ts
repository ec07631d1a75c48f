/** `assay trace` from its options to its report and its bundle; and the same run again, for `verify`. */
import type { Bundle } from "../evidence/bundle.ts";
import { digestJson } from "../evidence/digest.ts";
import { checkDocument, parseDocument } from "../evidence/document.ts";
import type { Rerun } from "../evidence/verification.ts";
import { FactPack } from "../facts/families.ts";
import { describeHardware, type Host } from "../host/host.ts";
import { publishOutput, requireFreeOutput } from "../host/output-folder.ts";
import { realPath } from "../host/paths.ts";
import type { Gate } from "../measure/gates.ts";
import { roundMs } from "../measure/runtime.ts";
import { Budget, replyGate, requireDerived, type Timing, timingOf } from "./budget.ts";
import { documentsOf, evidenceIn, traceBundle } from "./bundle.ts";
import type { Observations, TraceReport } from "./documents.ts";
import { consult, loadExtensions } from "./extensions.ts";
import { choosePacks, withBuiltIn } from "./packs.ts";
import { reportOf } from "./report.ts";
import { repositoryAt } from "./repository.ts";
import type { TraceOptions } from "./request.ts";
import { runTrace } from "./run.ts";
import { SCORING } from "./summary.ts";

interface Request extends TraceOptions {
  head: string;
  base?: string;
  output?: string;
}

/** `startedMs` is when the reply began, by the host's clock. The time of witnesses and judges is not counted. */
export async function trace(
  host: Host,
  request: Request,
  startedMs: number,
): Promise<{ report: TraceReport; timing: Timing; gate: Gate | undefined }> {
  const { files } = host;
  const { head, base, output, budget: name } = request;
  const { top, repository } = repositoryAt(host, request.repo);
  const chosen = choosePacks(files, request);
  const extensions = loadExtensions(host, request);
  const budget =
    name === undefined ? undefined : requireDerived(parseDocument(Budget, files.read(realPath(name)), { name }), name);
  if (output !== undefined) requireFreeOutput(files, output);

  host.progress(`Tracing ${head}`);
  const run = await runTrace(repository, { head, base, ...chosen }, host.clock);
  const timing = timingOf(run.report, describeHardware(host), roundMs(host.clock.monotonic() - startedMs));
  const added = await consult(host, top, run.report, extensions);
  const observations = { ...run.observations, ...added };
  const isAdded = added.demonstrations.length + added.opinions.length > 0;
  const report = isAdded ? reportOf(run.provenance, observations) : run.report;

  if (output !== undefined) {
    const documents = documentsOf({ provenance: run.provenance, observations, timing, budget }, report);
    const contents = { kind: traceBundle.kind, scoring: SCORING, inputs: report.digests, documents };
    await publishOutput(host, output, contents, traceBundle);
  }
  return { report, timing, gate: budget && replyGate(timing, budget) };
}

function differences(before: Observations, after: Observations): string[] {
  const described = ({ findings }: Observations): Map<string, string> =>
    new Map(findings.map((each) => [digestJson(each), `${each.file}:${each.line} ${each.family} ${each.judgment}`]));
  const [old, now] = [described(before), described(after)];
  return [
    ...[...old].flatMap(([digest, text]) => (now.has(digest) ? [] : `only in the bundle: ${text}`)),
    ...[...now].flatMap(([digest, text]) => (old.has(digest) ? [] : `only now: ${text}`)),
    ...(["coverage", "scope", "source"] as const).flatMap((part) =>
      digestJson(before[part]) === digestJson(after[part]) ? [] : `the ${part} differs`,
    ),
  ];
}

/** The user's packs come from the bundle, and ours from this program. No witness or judge is started. */
export async function rerunTrace(host: Host, inputs: string, { documents, manifest }: Bundle): Promise<Rerun> {
  const { provenance, observations } = evidenceIn(documents);
  const { head, base } = observations.revisions;
  const own = provenance.facts.packs
    .filter((pack) => !observations.builtIn.includes(digestJson(pack)))
    .map((pack) => checkDocument(FactPack, pack, { name: "a retained pack", fault: "instrument" }));
  const packs = withBuiltIn(own).filter(({ family }) => provenance.configuration.families.includes(family));
  const { repository } = repositoryAt(host, inputs, "--inputs");
  const again = await runTrace(repository, { head: head.commit, base: base?.commit, packs }, host.clock);
  const changed = Object.entries(again.report.digests).filter(([name, digest]) => manifest.inputs[name] !== digest);
  return { changedInputs: changed.map(([name]) => name), differences: differences(observations, again.observations) };
}

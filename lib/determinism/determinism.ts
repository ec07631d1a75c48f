/** `assay determinism`: runs an experiment and publishes it, or runs a published one again. */
import { basename, resolve } from "node:path";
import { AssayError } from "../error.ts";
import type { Bundle } from "../evidence/bundle.ts";
import type { Rerun } from "../evidence/verification.ts";
import type { Host } from "../host/host.ts";
import { publishOutput, requireFreeOutput } from "../host/output-folder.ts";
import { determinismBundle, documentsOf, evidenceIn, inputsOf } from "./bundle.ts";
import { SCORING, type Summary } from "./documents.ts";
import { experiment } from "./experiment.ts";
import { changesBetween, parseChecksums, requireUnchanged } from "./inputs.ts";
import { plannedRuns, type Request } from "./request.ts";
import { summaryOf } from "./summary.ts";

export interface Options {
  folder: string;
  output: string;
  jobs: number | undefined;
  /** Lists of digests that the inputs must match exactly. */
  expect: readonly string[];
}

export async function determinism(
  host: Host,
  request: Request,
  { folder, output, jobs = host.hardware().cores, expect }: Options,
): Promise<Summary> {
  if (request.sboms.length + request.graphs.length + request.runtime.length === 0 && !request.probes) {
    throw new AssayError("no-inputs", {
      message: "there is nothing to measure",
      hint: "Give --sboms and --feed, or --inputs, --probes or --graphs.",
    });
  }
  if (plannedRuns(request) < 2)
    throw new AssayError("too-few-runs", {
      message: "one run cannot differ from itself",
      hint: "Raise --runs, or leave out --no-shuffle.",
    });
  requireFreeOutput(host.files, output);
  const listed = expect.flatMap((path) => parseChecksums(host.files.read(resolve(path)), path));
  const evidence = await experiment(host, request, {
    folder,
    jobs,
    check(digests) {
      // A folder's hidden files are no inputs, although `find` lists them.
      const expected = new Map(listed.filter(([name]) => digests.has(name) || !basename(name).startsWith(".")));
      if (expect.length > 0) requireUnchanged(expected, digests, `in ${expect.join(" and ")}`);
    },
  });
  const summary = summaryOf(evidence.plan, evidence.observations);
  await publishOutput(
    host,
    output,
    {
      kind: determinismBundle.kind,
      scoring: SCORING,
      inputs: inputsOf(evidence.plan),
      documents: documentsOf(evidence, summary),
    },
    determinismBundle,
  );
  return summary;
}

/** Nothing runs on changed files. A flaky cell is reproduced when it is flaky again, which chance may deny. */
export async function rerunDeterminism(host: Host, folder: string, { documents }: Bundle): Promise<Rerun> {
  const { plan, observations } = evidenceIn(documents);
  let changedInputs: string[] = [];
  const check = (digests: ReadonlyMap<string, string>): void => {
    changedInputs = changesBetween(new Map([...plan.inputs, ...plan.dataset]), digests);
    requireUnchanged(new Map([...plan.inputs, ...plan.dataset]), digests, "in the bundle");
  };
  const again = await experiment(
    host,
    { ...plan.request, shrink: false },
    { folder, jobs: host.hardware().cores, check },
  ).catch((error: unknown) => {
    if (changedInputs.length === 0) throw error;
  });
  if (!again) return { changedInputs, differences: [] };

  const [before, after] = [summaryOf(plan, observations), summaryOf(again.plan, again.observations)];
  const differences = before.cells.flatMap(({ scanner, sbom, status }, at) => {
    const now = after.cells[at]?.status ?? "not run";
    if (now !== status) return `${scanner} on ${sbom} was ${status}, and is ${now}`;
    return status === "flaky" || Bun.deepEquals(observations.cells[at]?.results, again.observations.cells[at]?.results)
      ? []
      : `${scanner} on ${sbom} has other findings`;
  });
  if (
    !Bun.deepEquals(
      [observations.baselines, observations.dataset],
      [again.observations.baselines, again.observations.dataset],
    )
  )
    differences.push("the reference or the dataset gives other results");
  return {
    changedInputs: plan.scanners
      .filter((identity, at) => !Bun.deepEquals(identity, again.plan.scanners[at]))
      .map(({ name }) => `the scanner ${name}`),
    differences,
  };
}

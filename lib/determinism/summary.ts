/** From an experiment's observations to its summary, tables and measurements; pure functions that `assay verify` runs again. */
import { stringify } from "csv-stringify/sync";
import { refusal } from "../evidence/bundle.ts";
import { digestJson } from "../evidence/digest.ts";
import { Exit, type ExitStatus } from "../host/status.ts";
import { hides } from "../inventory/vex.ts";
import { blocks, floorGate, zeroGate } from "../measure/gates.ts";
import { measurement } from "../measure/measurement.ts";
import { missableRate, type Rate, rate, rateOf } from "../measure/rate.ts";
import { summarizeRuntime } from "../measure/runtime.ts";
import { classify } from "./classify.ts";
import {
  type Baseline,
  type Cell,
  type DatasetFile,
  type Difference,
  MEASUREMENTS_SCHEMA,
  type Measurements,
  type Observations,
  type ObservedCell,
  type Plan,
  SCORING,
  SUMMARY_SCHEMA,
  type Summary,
  type Timings,
} from "./documents.ts";
import { againstReference, betweenRuns, pairUp, scoreDeltas, summarize, vexStability } from "./explain.ts";
import { POLICY } from "./findings.ts";
import { plannedRuns } from "./request.ts";

export const reproducerFolder = (cell: number): string => `reproducers/${cell + 1}`;

const pooled = (rates: readonly Rate[]): Rate =>
  rate(
    rates.reduce((sum, { k }) => sum + k, 0),
    rates.reduce((sum, { n }) => sum + n, 0),
  );

function differencesOf({ results, runs }: ObservedCell, usual: number): Difference[] {
  const all = results.flatMap((findings, at) => {
    const count = runs.filter(({ mode, result }) => mode !== "repeat" && result === at).length;
    return betweenRuns(results[usual] ?? [], findings).map((difference) => ({ difference, count }));
  });
  return [...Map.groupBy(all, ({ difference }) => JSON.stringify(difference)).values()].map((same) => ({
    ...(same[0] as (typeof all)[0]).difference,
    runs: same.reduce((sum, { count }) => sum + count, 0),
  }));
}

function cellOf(
  { scanners, request }: Plan,
  { baselines }: Observations,
  observed: ObservedCell,
  position: number,
): { cell: Cell; deltas: number[] } {
  const [baseline, scanner] = [baselines[observed.subject], scanners.find(({ name }) => name === observed.scanner)];
  if (
    !baseline ||
    !scanner ||
    observed.runs.some(({ result }) => typeof result === "number" && result >= observed.results.length)
  ) {
    throw refusal(
      "incomplete-observations",
      `cell ${position + 1} of the observations refers to something that they do not hold`,
    );
  }
  const { status, reasons, counted, agreeing, usual, canonicalResults, orderFailures } = classify(
    observed,
    baseline,
    scanner,
  );
  const findings = observed.results[usual ?? -1];
  const pairs = findings ? pairUp(baseline.findings, findings) : [];
  const deltas = scoreDeltas(pairs);
  const { reproducer } = observed;
  const invalid =
    status === "order-dependent" && baseline.repeatedRefs > 0
      ? ["the SBOM repeats a bom-ref, which CycloneDX forbids"]
      : [];
  const cell: Cell = {
    scanner: scanner.name,
    sbom: baseline.sbom,
    status,
    findings: findings?.length ?? null,
    suppressed: findings?.filter((finding) => hides(finding.status)).length ?? null,
    referenceFindings: baseline.findings.length,
    referenceUndecided: baseline.undecided,
    // Runs that were given up stay in the denominator.
    determinism: rate(agreeing, Math.max(counted.length, plannedRuns(request))),
    canonicalResults,
    orderInvarianceFailures: orderFailures,
    undetectedFlakeRate: status === "deterministic" ? missableRate(counted.length) : null,
    cvssDelta: summarize(deltas),
    vex:
      findings && status !== "suspiciously-empty" && baseline.vex.length > 0
        ? { files: baseline.vex, unread: observed.unreadVex, ...vexStability(pairs) }
        : null,
    reasons: [...reasons, ...invalid],
    betweenRuns: usual === undefined ? [] : differencesOf(observed, usual),
    againstReference: findings ? againstReference(baseline, findings, scanner, observed.unreadVex) : [],
    reproducer: reproducer && {
      ...reproducer,
      files: reproducer.files.map(([name]) => `${reproducerFolder(position)}/${name}`),
    },
  };
  return { cell, deltas };
}

function reachabilityOf(dataset: readonly DatasetFile[]): NonNullable<Summary["reachability"]> {
  return [...Map.groupBy(dataset, ({ subject }) => subject)].map(([subject, files]) => {
    const stability = (kind: DatasetFile["kind"]): Rate => {
      const own = files.filter((file) => file.kind === kind);
      return rate(
        Math.max(
          0,
          ...Map.groupBy(own, ({ hash }) => hash)
            .values()
            .map(({ length }) => length),
        ),
        own.length,
      );
    };
    const all = (field: "missingSymbols" | "contradictions"): string[] =>
      [...new Set(files.flatMap((file) => file[field]))].sort();
    return {
      subject,
      graphHash: stability("graph"),
      runtimeHits: stability("runtime"),
      missingSymbols: all("missingSymbols"),
      contradictions: all("contradictions"),
    };
  });
}

export function summaryOf(plan: Plan, observations: Observations): Summary {
  const { threshold, runs, shuffle, seed } = plan.request;
  const judged = observations.cells.map((observed, at) => cellOf(plan, observations, observed, at));
  const cells = judged.map(({ cell }) => cell);
  const reachability = reachabilityOf(observations.dataset);
  const failedGates = [
    ...cells.map(({ scanner, sbom, determinism }) => floorGate(`${scanner} on ${sbom}`, determinism.value, threshold)),
    ...reachability.flatMap(({ subject, graphHash, runtimeHits, missingSymbols, contradictions }) => [
      floorGate(`graph hash of ${subject}`, graphHash.value, threshold),
      ...(runtimeHits.n > 0 ? [floorGate(`runtime hits of ${subject}`, runtimeHits.value, threshold)] : []),
      zeroGate(`missing symbols of ${subject}`, missingSymbols.length),
      zeroGate(`unreached functions of ${subject} that ran`, contradictions.length),
    ]),
  ].filter(blocks);
  return {
    schema: SUMMARY_SCHEMA,
    passed: failedGates.length === 0 && cells.every(({ status }) => status !== "error"),
    determinism_rate: pooled(cells.map(({ determinism }) => determinism)).value,
    threshold,
    runs,
    shuffle,
    seed,
    policy: digestJson(POLICY),
    scanners: plan.scanners.map((identity) => {
      const own = judged.filter(({ cell }) => cell.scanner === identity.name);
      const vex = own.flatMap(({ cell }) => cell.vex ?? []);
      return {
        ...identity,
        determinism: pooled(own.map(({ cell }) => cell.determinism)),
        orderInvarianceFailures: own.reduce((sum, { cell }) => sum + cell.orderInvarianceFailures, 0),
        cvssDelta: summarize(own.flatMap(({ deltas }) => deltas)),
        vexStable: vex.length > 0 ? vex.every(({ stable }) => stable) : null,
      };
    }),
    cells,
    reachability: reachability.length > 0 ? reachability : undefined,
    failedGates,
  };
}

/** A cell that could not be judged is never clean, whatever the threshold. */
export function statusOf({ passed, cells }: Summary): ExitStatus {
  if (cells.some(({ status }) => status === "error")) return Exit.instrument;
  if (!passed) return Exit.finding;
  return cells.some(({ status }) => status === "unsupported" || status === "suspiciously-empty")
    ? Exit.undecided
    : Exit.clean;
}

export function measurementsOf(
  { scanners, cells }: Summary,
  observations: Observations,
  { hardware, elapsedMs }: Timings,
): Measurements {
  const measured = scanners.map(({ name, program, database, determinism }) => {
    const own = [...cells.entries()].filter(([, { scanner }]) => scanner === name);
    const statuses = own.map(([, { status }]) => status);
    return {
      name,
      measurement: measurement({
        members: own.map(([at]) => observations.baselines[observations.cells[at]?.subject ?? -1]?.digest),
        tool: { name, program, database },
        vocabulary: SCORING,
        rates: { determinism, deterministicCells: rateOf(statuses, (status) => status === "deterministic") },
        coverage: own.map(([, { status, findings }]) =>
          findings === null
            ? "unavailable"
            : status === "error" || status === "suspiciously-empty"
              ? "partial"
              : "complete",
        ),
        instrumentFailures: own.flatMap(([, { status, sbom, reasons }]) =>
          status === "error" ? { subject: sbom, message: reasons.join("; ") } : [],
        ),
        runtime: summarizeRuntime(
          hardware,
          own.flatMap(([at]) => elapsedMs[at] ?? []).map((ms) => ({ ms, repeatsMs: [] })),
        ),
      }),
    };
  });
  return { schema: MEASUREMENTS_SCHEMA, scanners: measured };
}

/** A cell that a spreadsheet would take for a formula starts with an apostrophe. */
const csv = (columns: string[], rows: unknown[][]): string => stringify([columns, ...rows], { escape_formulas: true });

export function resultsTable({ baselines, cells }: Observations): string {
  const rows = cells.flatMap(({ scanner, subject, results, runs }) => {
    const { sbom, vex, digest } = baselines[subject] as Baseline;
    const hashes = results.map((findings) => digestJson({ scanner, inputs: digest, findings }));
    return [...Map.groupBy(runs, ({ mode }) => mode).values()].flatMap((same) =>
      same.map(({ mode, seed, result }, run) => {
        const outcome =
          typeof result === "number" ? [hashes[result], results[result]?.length, ""] : ["", "", result.kind];
        return [scanner, sbom, vex.join(";"), mode, run, seed, ...outcome];
      }),
    );
  });
  return csv(["scanner", "sbom", "vex", "mode", "run", "seed", "hash", "findings", "failure"], rows);
}

export function datasetTable({ dataset }: Observations): string {
  const rows = dataset.map(({ file, kind, subject, hash, symbols, records, missingSymbols, contradictions }) => {
    const status = missingSymbols.length > 0 ? "missing-symbols" : contradictions.length > 0 ? "contradicted" : "ok";
    return [file, kind, subject, hash, symbols, records, status, missingSymbols.join(";"), contradictions.join(";")];
  });
  return csv(
    ["file", "kind", "subject", "hash", "symbols", "records", "status", "missing_symbols", "unreached_but_ran"],
    rows,
  );
}

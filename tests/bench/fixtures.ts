/** Rows, runs and hops to score. */
import type { Row, Run } from "../../lib/bench/documents.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import type { Hop } from "../../lib/trace/trace.ts";

export const PROOF = digestBytes("proof");

/** A reachable sink that was found, unless `fields` say otherwise. */
export function row(sampleId: string, fields: Partial<Row> = {}): Row {
  return {
    sampleId,
    sinkId: "s",
    expected: "reachable",
    expectedPaths: [["main", "sink"]],
    actual: "reachable",
    pathFound: ["_start", "main", "sink"],
    proofHash: PROOF,
    replayHashes: [PROOF],
    ttfrpMs: 50,
    timingsMs: [50, 50, 50],
    ...fields,
  };
}

export const DEAD: Partial<Row> = {
  expected: "unreachable",
  expectedPaths: null,
  expectedUnreachableReasons: ["no-caller"],
};
export const GATED: Partial<Row> = { ...DEAD, expectedUnreachableReasons: ["auth-gate"] };
export const SUPPRESSED: Partial<Row> = { actual: "present_unreached", pathFound: null, ttfrpMs: null };
export const UNDECIDED: Partial<Row> = { actual: "no_analysis", pathFound: null, ttfrpMs: null };

export function run(samples: Row[], fields: Partial<Run> = {}): Run {
  const identity = { runId: "r", timestamp: "2030-01-02T03:04:05Z", corpusVersion: "1", scannerVersion: "2" };
  return { schema: "assay.bench/v1", ...identity, hardware: "a machine", samples, ...fields };
}

export function hop(name: string, fields: Partial<Hop> = {}): Hop {
  return { function: name, object: "program", address: "0x0", target: "complete", via: "call", ...fields };
}

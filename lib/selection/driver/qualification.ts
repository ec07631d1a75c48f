/**
 * Whether a campaign lets the driver narrow. A green row, or one that ran in full, could not have shown a miss, so the
 * bound counts informative rows alone. It treats them as independent, which faults in one pair only approximate.
 */
import { digestJson } from "../../evidence/digest.ts";
import { blocks, countGate, zeroGate } from "../../measure/gates.ts";
import { measurement } from "../../measure/measurement.ts";
import { missableRate, rate, rateOf } from "../../measure/rate.ts";
import { roundMs, summarizeRuntime } from "../../measure/runtime.ts";
import {
  type Campaign,
  type Corpus,
  type Pair,
  QUALIFICATION_SCHEMA,
  type Qualification,
  type Row,
  SCORING,
  type Tally,
} from "./documents.ts";

export const isReal = ({ fault }: Pair): boolean => fault === null;
const isValid = ({ status }: Row): boolean => status !== "invalid";
const isInformative = ({ status, scope }: Row): boolean => status === "failed" && scope === "narrowed";
const hasMiss = ({ missed }: Row): boolean => missed.length > 0;

function tally(frozen: readonly Pair[], rows: readonly Row[]): Tally {
  const valid = rows.filter(isValid);
  return {
    frozen: frozen.length,
    valid: valid.length,
    invalid: rows.length - valid.length,
    failing: valid.filter(({ status }) => status === "failed").length,
    narrowed: valid.filter(({ scope }) => scope === "narrowed").length,
    informative: valid.filter(isInformative).length,
    missed: rows.filter(hasMiss).length,
  };
}

export function qualificationOf(corpus: Corpus, { rows: found, refused }: Campaign): Qualification {
  const { identity, target } = corpus;
  const rows = found.map(({ result }) => result);
  const real = tally(corpus.rows.filter(isReal), rows.filter(isReal));
  const injected = tally(
    corpus.rows.filter((pair) => !isReal(pair)),
    rows.filter((row) => !isReal(row)),
  );
  const informative = rows.filter(isInformative);
  const misses = rows.flatMap(({ row, missed }) => missed.map((miss) => ({ row, ...miss })));
  const seen = new Set([...rows, ...refused].map(({ row }) => row));
  const missing = corpus.rows.map(({ row }) => row).filter((row) => !seen.has(row));
  const gates = [
    zeroGate("missed failures", misses.length),
    zeroGate("invalid rows", real.invalid + injected.invalid),
    zeroGate("refused rows", refused.length),
    zeroGate("missing rows", missing.length),
    countGate("real rows", real.valid, identity.profile.policy.rows),
    countGate("informative rows", informative.length, identity.profile.policy.informative),
  ];

  const history = rows.filter((row) => isReal(row) && isValid(row));
  const sum = (part: (row: Row) => number): number => roundMs(history.reduce((total, row) => total + part(row), 0));
  const shareOf = (kind: "selected" | "imported") =>
    rate(
      sum(({ counts }) => counts[kind]),
      sum(({ counts }) => counts.tested),
    );
  const share = { selected: shareOf("selected"), importClosure: shareOf("imported") };
  const invalid = rows
    .filter((row) => !isValid(row))
    .map(({ row, problems }) => ({ row, message: problems.map(({ message }) => message).join("; ") }));
  const [hardware = null, ...otherHardware] = new Set(found.map((each) => each.hardware));
  return {
    schema: QUALIFICATION_SCHEMA,
    verdict: gates.some(blocks) ? "FAIL" : "PASS",
    gates,
    identity,
    target,
    corpus: digestJson(corpus),
    real,
    injected,
    missRateBound: misses.length === 0 && informative.length > 0 ? missableRate(informative.length) : null,
    share,
    time: {
      fullMs: sum(({ time }) => time.fullMs),
      planningMs: sum(({ time }) => time.planningMs),
      savedMs: sum(({ time }) => time.skippedMs - time.planningMs),
    },
    misses,
    missing,
    measurement: measurement({
      members: corpus.rows,
      tool: identity,
      vocabulary: SCORING,
      rates: { missed: rateOf(informative, hasMiss), ...share },
      coverage: corpus.rows.map(({ row }) =>
        rows.some((each) => each.row === row && isValid(each)) ? "complete" : "unavailable",
      ),
      instrumentFailures: [...invalid, ...refused].map(({ row, message }) => ({ subject: `row ${row}`, message })),
      runtime: summarizeRuntime(
        otherHardware.length === 0 ? hardware : null,
        history.map(({ time }) => ({ ms: time.fullMs, repeatsMs: [] })),
      ),
    }),
    rows: found.map(({ bundle, result }) => ({ row: result.row, bundle })),
  };
}

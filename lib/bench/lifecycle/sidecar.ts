/**
 * The conformance sidecar: what the analyzer really said of each cohort's frozen control goes through the export that
 * users get, and must come out as `not_affected`. It changes no score, and is no statement about any real product.
 * It needs a trace, so it passes over other analyzers that give none.
 */
import { digestJson } from "../../evidence/digest.ts";
import { type OpenVex, toOpenVex } from "../../reach/openvex.ts";
import { caseName } from "../documents.ts";
import { type Conformance, type Plan, SIDECAR_SCHEMA, type Sidecar } from "./documents.ts";
import type { ObservedCell } from "./samples.ts";

const AUTHOR = "Assay conformance sidecar";

export function conformance(
  plan: Plan,
  cells: readonly ObservedCell[],
): { sidecar: Sidecar; vex: OpenVex | undefined } {
  const frozen = new Set(plan.route.name === "baseline" ? [] : plan.cohorts.flatMap(({ sidecar }) => sidecar ?? []));
  const controls = cells.filter(
    ({ binding, subject, observations }) =>
      !binding.peer &&
      frozen.has(caseName(subject)) &&
      (binding.builtin || observations.some((each) => "answer" in each && each.answer.trace)),
  );
  const vex = exportOf(plan, controls, 0);
  return {
    sidecar: {
      schema: SIDECAR_SCHEMA,
      controls: controls.map((cell) => check(plan, cell)),
      export: vex ? digestJson(vex) : null,
    },
    vex,
  };
}

function exportOf({ timestamp }: Plan, cells: readonly ObservedCell[], pass: 0 | 1): OpenVex | undefined {
  const claims = cells.flatMap(({ subject, observations }) => {
    const observation = observations[pass];
    if (!("answer" in observation)) return [];
    const { outcome, coverage, reasons, trace } = observation.answer;
    return {
      vulnerability: { name: subject.cveId ?? caseName(subject) },
      target: subject.target,
      outcome,
      coverage,
      reasons,
      trace,
    };
  });
  return claims.length > 0 ? toOpenVex({ author: AUTHOR, timestamp, claims }) : undefined;
}

function check(plan: Plan, cell: ObservedCell): Conformance {
  const [first, second] = [exportOf(plan, [cell], 0), exportOf(plan, [cell], 1)];
  const [observation] = cell.observations;
  const statement = first?.statements[0];
  const justification = statement && "justification" in statement ? statement.justification : undefined;
  const isAsSpecified = statement?.status === "not_affected" && justification === "vulnerable_code_not_in_execute_path";
  return {
    sampleId: cell.subject.sampleId,
    sinkId: cell.subject.sinkId,
    binding: cell.binding.name,
    status: statement?.status ?? null,
    justification: justification ?? null,
    proof: "answer" in observation && observation.answer.trace ? digestJson(observation.answer.trace) : null,
    conforms: isAsSpecified && Bun.deepEquals(first, second),
  };
}

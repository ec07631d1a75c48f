/**
 * A reply in SARIF 2.1.0. A result is about a sink when its location, or the last step of its code flow, names that
 * function or address. Silence proves nothing: only a result of kind `pass`, or one that states its outcome, suppresses.
 */
import { posix } from "node:path";
import { z } from "zod";
import { Coverage, Outcome } from "../../trace/vocabulary.ts";
import { analyzerFailure, type Said, type WitnessHop } from "../answer.ts";
import { asksAbout, type Question } from "../corpus.ts";
import { GateKind } from "../labels.ts";

const Text = z.string().optional();
const Logical = z.object({ name: Text, fullyQualifiedName: Text, decoratedName: Text, index: z.int().optional() });
const Location = z.object({
  logicalLocations: z.array(Logical).optional(),
  physicalLocation: z
    .object({
      artifactLocation: z.object({ uri: Text }).optional(),
      address: z.object({ absoluteAddress: z.int().optional(), name: Text }).optional(),
    })
    .optional(),
  message: z.object({ text: Text }).optional(),
});
type Location = z.infer<typeof Location>;

const FlowStep = z.object({ location: Location.optional(), index: z.int().optional() });

const OUTCOMES = {
  fail: "reachable",
  review: "conditionally_reachable",
  open: "conditionally_reachable",
  informational: "no_analysis",
  notApplicable: "no_analysis",
  pass: "present_unreached",
} as const satisfies Record<string, Outcome>;

const Result = z.object({
  ruleId: Text,
  kind: z.enum(Object.keys(OUTCOMES) as (keyof typeof OUTCOMES)[]).default("fail"),
  baselineState: Text,
  message: z.object({ text: Text }).optional(),
  locations: z.array(Location).default([]),
  codeFlows: z.array(z.object({ threadFlows: z.array(z.object({ locations: z.array(FlowStep) })) })).optional(),
  properties: z
    .object({
      sink: Text,
      outcome: Outcome.optional(),
      coverage: Coverage.optional(),
      gates: z.array(GateKind).optional(),
    })
    .optional(),
});

const Run = z.object({
  results: z.array(Result).nullish(),
  logicalLocations: z.array(Logical).optional(),
  threadFlowLocations: z.array(FlowStep).optional(),
  invocations: z.array(z.object({ executionSuccessful: z.boolean() })).optional(),
});
type Run = z.infer<typeof Run>;

export const SarifLog = z.object({ version: z.literal("2.1.0"), runs: z.array(Run) });

/** Where results disagree, the one that lets the reader skip least stands. */
const PRECEDENCE: readonly Outcome[] = [
  "reachable",
  "conditionally_reachable",
  "no_analysis",
  "present_unreached",
  "absent",
];

function namesOf({ logicalLocations = [], physicalLocation }: Location, run: Run): string[] {
  const logical = logicalLocations.map((each) => ({ ...run.logicalLocations?.[each.index ?? -1], ...each }));
  const names = logical.flatMap(({ fullyQualifiedName, name, decoratedName }) => [
    fullyQualifiedName,
    name,
    decoratedName,
  ]);
  return [...names, physicalLocation?.address?.name].filter((name) => name !== undefined);
}

function placeOf({ physicalLocation }: Location): Pick<WitnessHop, "object" | "address"> {
  const at = physicalLocation?.address?.absoluteAddress ?? -1;
  if (at < 0) return {};
  return { address: `0x${at.toString(16)}`, object: physicalLocation?.artifactLocation?.uri?.split("/").at(-1) };
}

function saidBy(result: z.infer<typeof Result>, run: Run, question: Question): Said[] {
  const steps = result.codeFlows?.[0]?.threadFlows[0]?.locations ?? [];
  const flow = steps.flatMap(
    ({ location, index = -1 }) => location ?? run.threadFlowLocations?.[index]?.location ?? [],
  );
  const spellings = [...result.locations, ...flow.slice(-1)].flatMap((location) => {
    const { object, address } = placeOf(location);
    return [...namesOf(location, run), ...(address ? [object ? `${object}:${address}` : address] : [])];
  });
  const { sink, outcome = OUTCOMES[result.kind], coverage, gates } = result.properties ?? {};
  if (result.baselineState === "absent" || !(sink ? [sink] : spellings).some((text) => asksAbout(question, text)))
    return [];
  const hops = flow.map((location): WitnessHop => {
    const { address, object = address && posix.basename(question.fixture.target) } = placeOf(location);
    return {
      function: namesOf(location, run)[0] ?? location.message?.text ?? `sub_${address?.slice(2) ?? 0}`,
      target: "complete",
      object,
      address,
    };
  });
  // Several steps within one function are one hop.
  const calls = hops.filter((hop, at) => hop.function !== hops[at - 1]?.function);
  return [
    {
      outcome,
      coverage,
      gates,
      hops: calls,
      reasons: [{ code: result.ruleId || result.kind, message: result.message?.text ?? "" }],
    },
  ];
}

export function saidInSarif({ runs }: z.infer<typeof SarifLog>, question: Question): Said | undefined {
  if (runs.some(({ invocations }) => invocations?.some(({ executionSuccessful }) => !executionSuccessful))) {
    throw analyzerFailure("crashed", "its log says that it did not run successfully");
  }
  const said = runs.flatMap((run) => (run.results ?? []).flatMap((result) => saidBy(result, run, question)));
  return said.toSorted((a, b) => PRECEDENCE.indexOf(a.outcome) - PRECEDENCE.indexOf(b.outcome))[0];
}

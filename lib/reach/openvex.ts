/**
 * The export of reachability results to OpenVEX 0.2.0. A statement is about one program, named by its digest.
 * It says `not_affected` only for a complete proof whose trace is of that program; anything less stays open.
 */
import { z } from "zod";
import { type Digest, digestJson } from "../evidence/digest.ts";
import type { ReachTrace } from "../trace/trace.ts";
import { type Coverage, type Outcome, type Reason, suppresses } from "../trace/vocabulary.ts";

const CONTEXT = "https://openvex.dev/ns/v0.2.0";

const Vulnerability = z.object({ name: z.string(), aliases: z.array(z.string()).optional() });

const about = {
  vulnerability: Vulnerability,
  products: z.array(
    z.object({
      "@id": z.string(),
      hashes: z.object({ "sha-256": z.string() }),
      subcomponents: z.array(z.object({ "@id": z.string() })).optional(),
    }),
  ),
  status_notes: z.string(),
};

const Statement = z.discriminatedUnion("status", [
  z.object({
    ...about,
    status: z.literal("not_affected"),
    justification: z.enum(["vulnerable_code_not_in_execute_path", "vulnerable_code_not_present"]),
    impact_statement: z.string(),
  }),
  z.object({ ...about, status: z.literal("affected"), action_statement: z.string() }),
  z.object({ ...about, status: z.literal("under_investigation") }),
]);
type Statement = z.infer<typeof Statement>;

export const OpenVex = z.object({
  "@context": z.literal(CONTEXT),
  "@id": z.string(),
  author: z.string(),
  timestamp: z.iso.datetime(),
  version: z.literal(1),
  statements: z.array(Statement).min(1),
});
export type OpenVex = z.infer<typeof OpenVex>;

/** One sink's result, as an answer about one vulnerability in one program. */
export interface Claim {
  vulnerability: z.infer<typeof Vulnerability>;
  target: { name: string; digest: Digest };
  /** The vulnerable package's versioned purl. */
  package?: string;
  outcome: Outcome;
  coverage: Coverage;
  reasons: readonly Reason[];
  trace?: ReachTrace;
}

const sentences = (reasons: readonly Reason[]): string =>
  reasons.map(({ code, message }) => `${code}: ${message}`).join("\n");

function statementOf(claim: Claim): Statement {
  const { vulnerability, target, outcome, coverage, reasons, trace } = claim;
  const hex = target.digest.slice("sha256:".length);
  const product = {
    "@id": `pkg:generic/${encodeURIComponent(target.name)}?checksum=sha256:${hex}`,
    hashes: { "sha-256": hex },
    ...(claim.package && { subcomponents: [{ "@id": claim.package }] }),
  };
  const evidence = trace ? `, trace ${digestJson(trace)}` : "";
  const common = {
    vulnerability,
    products: [product],
    status_notes: `${outcome}, coverage ${coverage}${evidence}\n${sentences(reasons)}`.trim(),
  };
  if (outcome === "reachable") {
    return {
      ...common,
      status: "affected",
      action_statement: "Update the vulnerable code, or remove the path that reaches it.",
    };
  }
  const isProven =
    suppresses(outcome) &&
    coverage === "complete" &&
    trace?.judgment === "discharged" &&
    trace.digests.target === target.digest;
  if (!isProven) return { ...common, status: "under_investigation" };
  return {
    ...common,
    status: "not_affected",
    justification: outcome === "absent" ? "vulnerable_code_not_present" : "vulnerable_code_not_in_execute_path",
    impact_statement:
      `This holds for this program alone, on these assumptions.\n${sentences(trace.assumptions ?? [])}`.trim(),
  };
}

/** Equal claims give equal documents, whose id is their digest. */
export function toOpenVex({
  author,
  timestamp,
  claims,
}: {
  author: string;
  timestamp: string;
  claims: readonly Claim[];
}): OpenVex {
  const statements = [
    ...new Map(claims.map(statementOf).map((statement) => [digestJson(statement), statement])).values(),
  ];
  const id = `urn:assay:vex:${digestJson({ author, timestamp, statements })}`;
  return { "@context": CONTEXT, "@id": id, author, timestamp, version: 1, statements };
}

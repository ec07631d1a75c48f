/**
 * The export of reachability results to OpenVEX 0.2.0. A statement is about one program, named by its digest.
 * It says `not_affected` only for a complete proof whose trace is of that program; anything less stays open.
 */
import { z } from "zod";
import { type Digest, digestJson } from "../evidence/digest.ts";
import type { ReachTrace } from "../trace/trace.ts";
import { type Assumption, type Coverage, type Outcome, type Reason, suppresses } from "../trace/vocabulary.ts";

const CONTEXT = "https://openvex.dev/ns/v0.2.0";

const Vulnerability = z.object({ name: z.string(), aliases: z.array(z.string()).optional() });

const about = {
  vulnerability: Vulnerability,
  products: z.array(
    z.object({
      "@id": z.string(),
      hashes: z.object({ "sha-256": z.string() }).optional(),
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

/** OpenVEX's own schema also asks for one statement at least. */
export const OpenVex = z.object({
  "@context": z.literal(CONTEXT),
  "@id": z.string(),
  author: z.string(),
  timestamp: z.iso.datetime(),
  version: z.literal(1),
  statements: z.array(Statement),
});
export type OpenVex = z.infer<typeof OpenVex>;

/** One sink's result, as an answer about one vulnerability in one program. */
export interface Claim {
  vulnerability: z.infer<typeof Vulnerability>;
  /** `ids` are the IRIs by which scanners know it. */
  target: { name: string; digest: Digest; ids?: readonly string[] };
  /** The vulnerable package's versioned purl, in each spelling that scanners use. */
  package?: string | readonly string[];
  outcome: Outcome;
  coverage: Coverage;
  reasons: readonly Reason[];
  /** Where several functions are vulnerable, a proof has a trace for each. */
  trace?: ReachTrace | readonly ReachTrace[];
  /** What the claim relies on beyond its traces. */
  assumptions?: readonly Assumption[];
}

const sentences = (reasons: readonly Reason[]): string =>
  [...new Set(reasons.map(({ code, message }) => `${code}: ${message}`))].join("\n");

const digests = new WeakMap<ReachTrace, Digest>();

/** Many findings share one trace, which is hashed once. */
export const traceDigest = (trace: ReachTrace): Digest => digests.getOrInsertComputed(trace, digestJson);

const listed = <Item>(items: Item | readonly Item[] | undefined): Item[] => [items ?? []].flat() as Item[];

/**
 * `package` makes each package the product. Trivy applies such a statement to that package's dependencies too, unless
 * it has subcomponents, so `package-alone` lists the package as its own.
 */
type Form = "target" | "package" | "package-alone";

function productsOf({ target, package: purls }: Claim, form: Form): Statement["products"] {
  const packages = listed(purls).map((purl) => ({ "@id": purl }));
  if (form !== "target" && packages.length > 0)
    return form === "package" ? packages : packages.map((each) => ({ ...each, subcomponents: packages }));
  const hex = target.digest.slice("sha256:".length);
  const ids = target.ids?.length ? target.ids : [genericId(target)];
  return ids.map((id) => ({
    "@id": id,
    hashes: { "sha-256": hex },
    ...(packages.length > 0 && { subcomponents: packages }),
  }));
}

export const genericId = ({ name, digest }: Claim["target"]): string =>
  `pkg:generic/${encodeURIComponent(name.toWellFormed())}?checksum=${digest}`;

/** Whether a claim is a complete proof about its own target. */
export function isProven({ target, outcome, coverage, trace }: Omit<Claim, "vulnerability" | "reasons">): boolean {
  const traces = listed(trace);
  return (
    suppresses(outcome) &&
    coverage === "complete" &&
    traces.length > 0 &&
    traces.every(({ judgment, digests }) => judgment === "discharged" && digests.target === target.digest)
  );
}

function statementOf(claim: Claim, form: Form): Statement {
  const { vulnerability, target, outcome, coverage, reasons, assumptions = [] } = claim;
  const traces = listed(claim.trace);
  const evidence = traces.map((trace) => `, trace ${traceDigest(trace)}`).join("");
  const scope = form !== "target" ? `\nValid only for ${target.name} (${target.digest}).` : "";
  const common = {
    vulnerability,
    products: productsOf(claim, form),
    status_notes: `${outcome}, coverage ${coverage}${evidence}${scope}\n${sentences(reasons)}`.trim(),
  };
  if (outcome === "reachable") {
    return {
      ...common,
      status: "affected",
      action_statement: "Update the vulnerable code, or remove the path that reaches it.",
    };
  }
  if (!isProven(claim)) return { ...common, status: "under_investigation" };
  const relied = sentences([...traces.flatMap((trace) => trace.assumptions ?? []), ...assumptions]);
  return {
    ...common,
    status: "not_affected",
    justification: outcome === "absent" ? "vulnerable_code_not_present" : "vulnerable_code_not_in_execute_path",
    impact_statement: `This holds for this program alone, on these assumptions.\n${relied}`.trim(),
  };
}

/** Equal claims give equal documents, whose id is their digest. */
export function toOpenVex({
  author,
  timestamp,
  claims,
  isUnscoped = false,
}: {
  author: string;
  timestamp: string;
  claims: readonly Claim[];
  /** Makes each package the product, for scanners that match no other form. */
  isUnscoped?: boolean;
}): OpenVex {
  const open = new Set(claims.filter((claim) => !isProven(claim)).map(({ vulnerability }) => vulnerability.name));
  const formOf = (claim: Claim): Form =>
    isProven(claim) && open.has(claim.vulnerability.name) ? "package-alone" : "package";
  const all = claims.map((claim) => statementOf(claim, isUnscoped ? formOf(claim) : "target"));
  const statements = [...new Map(all.map((statement) => [JSON.stringify(statement), statement])).values()];
  const id = `urn:assay:vex:${digestJson({ author, timestamp, statements })}`;
  return { "@context": CONTEXT, "@id": id, author, timestamp, version: 1, statements };
}

/** Reads OpenVEX, CycloneDX VEX and CSAF into one kind of statement. */
import { z } from "zod";
import { AssayError } from "../error.ts";
import { parseDocument } from "../evidence/document.ts";
import { CycloneDx, fromCycloneDx } from "./cyclonedx.ts";
import { checkExport, listOf } from "./export.ts";
import { JsonObject } from "./sbom.ts";

export const VEX_FORMATS = ["openvex", "cyclonedx", "csaf"] as const;
export type VexFormat = (typeof VEX_FORMATS)[number];

/** From the one that hides least. */
export const VexStatus = z.enum(["affected", "under_investigation", "fixed", "not_affected"]);
export type VexStatus = z.infer<typeof VexStatus>;

export const hides = (status: VexStatus): boolean => status === "fixed" || status === "not_affected";

export interface Product {
  /** A purl, a reference within the SBOM, or a BOM-Link. */
  id: string;
  subcomponents: string[];
  /** When given, the statement is about these versions and `vers` ranges alone. */
  versions?: string[];
}

export interface Statement {
  /** Its place in the document's list of statements or vulnerabilities. In CSAF, several share one. */
  position: number;
  vulnerabilities: string[];
  products: Product[];
  status: VexStatus;
  /** In milliseconds; zero when the document gives none. */
  time: number;
}

export interface Vex {
  format: VexFormat;
  statements: Statement[];
}

const Time = z
  .string()
  .refine((text) => !Number.isNaN(Date.parse(text)), "expected an RFC 3339 time")
  .nullish();

/** The first that is given. One without a zone is UTC, so that no answer depends on the machine's. */
function timeOf(...times: (string | null | undefined)[]): number {
  return Date.parse(times.find(Boolean)?.replace(/T[\d:.]+$/, "$&Z") ?? "") || 0;
}

/** OpenVEX 0.0.1 names things by plain strings. */
const Named = z.union([
  z.string().transform((id) => ({ "@id": id, identifiers: undefined })),
  z.object({ "@id": z.string().optional(), identifiers: z.object({ purl: z.string().optional() }).nullish() }),
]);
const idOf = (named: z.infer<typeof Named>): string => named.identifiers?.purl ?? named["@id"] ?? "";

const OpenVex = z.object({
  timestamp: Time,
  statements: z.array(
    z.object({
      vulnerability: z.union([
        z.string().transform((name) => ({ name, aliases: [] })),
        z.object({ name: z.string(), aliases: listOf(z.string()) }),
      ]),
      products: listOf(z.unknown()),
      subcomponents: listOf(Named),
      status: VexStatus,
      timestamp: Time,
    }),
  ),
});

function fromOpenVex(document: z.infer<typeof OpenVex>, name: string): Statement[] {
  return document.statements.map(({ vulnerability, products, subcomponents, status, timestamp }, position) => ({
    position,
    vulnerabilities: [vulnerability.name, ...vulnerability.aliases],
    products: products.map((product) => {
      const own =
        typeof product === "string"
          ? []
          : checkExport(z.object({ subcomponents: listOf(Named) }), product, { name }).subcomponents;
      return { id: idOf(checkExport(Named, product, { name })), subcomponents: [...own, ...subcomponents].map(idOf) };
    }),
    status,
    time: timeOf(timestamp, document.timestamp),
  }));
}

const CYCLONE_STATES = {
  exploitable: "affected",
  in_triage: "under_investigation",
  resolved: "fixed",
  resolved_with_pedigree: "fixed",
  false_positive: "not_affected",
  not_affected: "not_affected",
} as const;

const CycloneVex = CycloneDx.extend({
  vulnerabilities: z.array(
    z.object({
      id: z.string().optional(),
      references: listOf(z.object({ id: z.string() })),
      analysis: z
        .object({
          state: z.enum(Object.keys(CYCLONE_STATES) as (keyof typeof CYCLONE_STATES)[]).optional(),
          firstIssued: Time,
          lastUpdated: Time,
        })
        .nullish(),
      affects: listOf(
        z.object({
          ref: z.string(),
          versions: listOf(z.object({ version: z.string().optional(), range: z.string().optional() })),
        }),
      ),
    }),
  ),
});

function fromCycloneVex(document: z.infer<typeof CycloneVex>): Statement[] {
  const purls = new Map(fromCycloneDx(document).components.map(({ ref, purl }) => [ref, purl]));
  return document.vulnerabilities.flatMap(({ id, references, analysis, affects }, position) => {
    if (!analysis?.state) return [];
    return {
      position,
      vulnerabilities: [...(id ? [id] : []), ...references.map((reference) => reference.id)],
      products: affects.map(({ ref, versions }) => ({
        id: purls.get(ref) ?? ref,
        subcomponents: [],
        versions: versions.length > 0 ? versions.flatMap(({ version, range }) => version ?? range ?? []) : undefined,
      })),
      status: CYCLONE_STATES[analysis.state],
      time: timeOf(analysis.lastUpdated, analysis.firstIssued, document.metadata?.timestamp),
    };
  });
}

const CSAF_STATUSES: Record<string, VexStatus> = {
  first_affected: "affected",
  known_affected: "affected",
  last_affected: "affected",
  under_investigation: "under_investigation",
  first_fixed: "fixed",
  fixed: "fixed",
  known_not_affected: "not_affected",
};

const CsafProduct = z.object({
  product_id: z.string(),
  product_identification_helper: z.object({ purl: z.string().optional() }).optional(),
});

const Branch = z.object({
  product: CsafProduct.optional(),
  get branches(): z.ZodOptional<z.ZodArray<typeof Branch>> {
    return z.array(Branch).optional();
  },
});

const Csaf = z.object({
  document: z.object({ tracking: z.object({ current_release_date: Time }) }),
  product_tree: z.object({
    branches: listOf(Branch),
    full_product_names: listOf(CsafProduct),
    relationships: listOf(
      z.object({
        full_product_name: CsafProduct,
        product_reference: z.string(),
        relates_to_product_reference: z.string(),
      }),
    ),
  }),
  vulnerabilities: z.array(
    z.object({
      cve: z.string().optional(),
      ids: listOf(z.object({ text: z.string() })),
      product_status: z.record(z.string(), z.array(z.string())).default({}),
    }),
  ),
});

function fromCsaf({ document, product_tree: tree, vulnerabilities }: z.infer<typeof Csaf>): Statement[] {
  const leaves = ({ product, branches = [] }: z.infer<typeof Branch>): z.infer<typeof CsafProduct>[] => [
    ...(product ? [product] : []),
    ...branches.flatMap(leaves),
  ];
  const purls = new Map(
    [...tree.branches.flatMap(leaves), ...tree.full_product_names].map((product) => [
      product.product_id,
      product.product_identification_helper?.purl,
    ]),
  );
  const related = new Map(
    tree.relationships.map((relationship) => [relationship.full_product_name.product_id, relationship]),
  );
  const productOf = (id: string): Product => {
    const { relates_to_product_reference: whole = id, product_reference: part } = related.get(id) ?? {};
    return { id: purls.get(whole) ?? "", subcomponents: part === undefined ? [] : [purls.get(part) ?? ""] };
  };
  const time = timeOf(document.tracking.current_release_date);
  return vulnerabilities.flatMap(({ cve, ids, product_status }, position) =>
    Object.entries(CSAF_STATUSES).flatMap(([list, status]) => {
      const products = product_status[list]?.map(productOf);
      return products
        ? { position, vulnerabilities: [...(cve ? [cve] : []), ...ids.map(({ text }) => text)], products, status, time }
        : [];
    }),
  );
}

export function readVex(bytes: Uint8Array, name: string): Vex {
  const document = parseDocument(JsonObject, bytes, { name });
  if ("statements" in document)
    return { format: "openvex", statements: fromOpenVex(checkExport(OpenVex, document, { name }), name) };
  if (document.bomFormat === "CycloneDX")
    return { format: "cyclonedx", statements: fromCycloneVex(checkExport(CycloneVex, document, { name })) };
  if ("document" in document) return { format: "csaf", statements: fromCsaf(checkExport(Csaf, document, { name })) };
  throw new AssayError("not-vex", {
    message: `${name} is not a VEX document that Assay reads`,
    hint: "Give OpenVEX, CycloneDX VEX or CSAF 2.0, as JSON.",
  });
}

/** A scanner's report in one shape, whichever scanner wrote it. Findings that it has itself suppressed are left out. */
import { z } from "zod";
import { AssayError } from "../error.ts";
import { type Origin, parseDocument } from "../evidence/document.ts";
import { ecosystemNamed } from "./ecosystems.ts";
import { checkExport } from "./export.ts";
import { OsvRecord } from "./osv.ts";
import { purlOf } from "./purl.ts";
import { GrypeOutput, grypeScore, OsvScannerOutput, TrivyOutput, trivyScore } from "./scanner-output.ts";

export interface ScanFinding {
  /** Names of one vulnerability. */
  ids: string[];
  name: string;
  version: string;
  purl: string | undefined;
  /** Set when the name may be that of a source package, and stand for all that was built from it. */
  mayBeSource?: boolean;
  summary?: string;
  score?: number;
}

export interface Scan {
  findings: ScanFinding[];
  /** The advisories that it quotes in full. */
  records: OsvRecord[];
  /** The scanned image: its configuration's digest, and `REPOSITORY@DIGEST` wherever it was pulled from. */
  image?: { id: string; repoDigests: string[] };
}

function fromGrype({ matches, source }: z.infer<typeof GrypeOutput>): Scan {
  const findings = matches.map((match): ScanFinding => {
    const { vulnerability, relatedVulnerabilities, artifact } = match;
    const related = relatedVulnerabilities.map(({ id }) => id).filter((id) => id !== vulnerability.id);
    // An advisory with several related vulnerabilities is none of them.
    const ids = [vulnerability.id, ...(related.length === 1 ? related : [])];
    const { name, version, purl } = artifact;
    return { ids, name, version, purl, summary: vulnerability.description, score: grypeScore(match) };
  });
  const image = source && { id: source.target.imageID, repoDigests: source.target.repoDigests };
  return { findings, records: [], image };
}

function fromTrivy({ Results, Metadata }: z.infer<typeof TrivyOutput>): Scan {
  const findings = Results.flatMap(({ Vulnerabilities }) => Vulnerabilities).map((each) => ({
    ids: [each.VulnerabilityID],
    name: each.PkgName,
    version: each.InstalledVersion ?? "",
    purl: each.PkgIdentifier?.PURL,
    summary: each.Title,
    score: trivyScore(each),
  }));
  const image = Metadata?.ImageID ? { id: Metadata.ImageID, repoDigests: Metadata.RepoDigests } : undefined;
  return { findings, records: [], image };
}

function fromOsvScanner({ results }: z.infer<typeof OsvScannerOutput>, origin: Origin): Scan {
  const packages = (results ?? []).flatMap((result) => result.packages);
  const records = packages.map(({ vulnerabilities }) => checkExport(z.array(OsvRecord), vulnerabilities, origin));
  const findings = packages.flatMap(({ package: named, groups }, at) => {
    const { version, os_package_name: installed } = named;
    const [name, ecosystem] = [installed || named.name, ecosystemNamed(named.ecosystem)];
    const common = { name, version, purl: ecosystem && purlOf({ ecosystem, name, version }), mayBeSource: !installed };
    const ungrouped = (records[at] ?? []).filter(({ id }) => !groups.some(({ ids }) => ids.includes(id)));
    return [
      ...groups.map(({ ids, max_severity }) => ({ ...common, ids, score: Number(max_severity) || undefined })),
      ...ungrouped.map(({ id }) => ({ ...common, ids: [id] })),
    ];
  });
  return { findings, records: records.flat() };
}

export function readScan(bytes: Uint8Array, name: string): Scan {
  const origin = { name };
  const document = parseDocument(z.unknown(), bytes, origin);
  const has = (key: string): boolean => typeof document === "object" && document !== null && key in document;
  if (has("matches")) return fromGrype(checkExport(GrypeOutput, document, origin));
  if (has("SchemaVersion")) return fromTrivy(checkExport(TrivyOutput, document, origin));
  if (has("results")) return fromOsvScanner(checkExport(OsvScannerOutput, document, origin), origin);
  throw new AssayError("unknown-findings", {
    message: `${name} is not a JSON report of grype, trivy or osv-scanner`,
    hint: "Write one with `grype -o json`, `trivy -f json` or `osv-scanner -f json`. OSV records go to --advisories.",
  });
}

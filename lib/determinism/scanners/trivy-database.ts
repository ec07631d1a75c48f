/** Trivy's database, schema 2, from an OSV feed. As in the vendor's, records are keyed by CVE and merged. */
import { type Cvss, preferredCvss, severityOf } from "../../inventory/cvss.ts";
import { DEBIAN_CODENAMES, normalName } from "../../inventory/ecosystems.ts";
import type { Entry, Feed } from "../../inventory/feed.ts";
import { cvssOf, idsOf, intervalsOf, type OsvRecord } from "../../inventory/osv.ts";
import { byDpkg } from "../../inventory/versions.ts";
import { type Bucket, writeBolt } from "./bbolt.ts";
import { constraintsOf, DATABASE_TIME } from "./constraints.ts";

export const TRIVY_ECOSYSTEMS: Record<string, string> = {
  npm: "npm::osv",
  PyPI: "pip::osv",
  Go: "go::osv",
  Debian: "debian",
  "crates.io": "cargo::osv",
};

const SEVERITIES = ["none", "low", "medium", "high", "critical"];
/** Of a Debian package that has no fix. */
const STATUS_AFFECTED = 2;

function keysOf(record: OsvRecord): string[] {
  const cves = idsOf(record).filter((id) => id.startsWith("CVE-"));
  return cves.length > 0 ? cves : [record.id];
}

function bucketsOf({ ecosystem, release }: Entry): string[] {
  const bucket = TRIVY_ECOSYSTEMS[ecosystem.name];
  if (bucket !== "debian") return bucket ? [bucket] : [];
  return (release === undefined ? Object.keys(DEBIAN_CODENAMES) : [release]).map((each) => `debian ${each}`);
}

/** Trivy looks a name up in lower case, but for Go's. It keeps a PyPI name's dots, which an SBOM may or may not have. */
function namesOf({ ecosystem, name }: Entry): string[] {
  if (ecosystem.name === "Go") return [name];
  const own = ecosystem.name === "PyPI" ? name.replaceAll("_", "-") : name;
  return [...new Set([normalName(ecosystem, name), own.toLowerCase()])];
}

/** For Debian it can hold only where the last of the affected versions end, so that none is missed. */
function advisoryOf(entries: readonly Entry[]): object | undefined {
  const constraints = entries.flatMap(constraintsOf);
  if (constraints.length === 0) return undefined;
  if (entries[0]?.ecosystem.name === "Debian") {
    const fixes = constraints.flatMap(({ fixed }) => fixed ?? []).sort((a, b) => byDpkg(a, b) ?? 0);
    const last = fixes.at(-1);
    const goesOn = entries
      .flatMap(({ affected }) => intervalsOf(affected).intervals)
      .some(({ fixed, lastAffected }) => fixed === undefined && (byDpkg(lastAffected ?? "", last ?? "") ?? 0) >= 0);
    return last === undefined || goesOn ? { Status: STATUS_AFFECTED } : { FixedVersion: last };
  }
  // Trivy would take a patched version for a range of its own, and clear it in every other interval.
  return { VulnerableVersions: [...new Set(constraints.map(({ text }) => text))] };
}

function detailsOf(records: readonly OsvRecord[]): object {
  const all = records.flatMap((record) => cvssOf(record));
  const best = (major: string): Cvss | undefined =>
    preferredCvss(all.filter(({ version }) => version.startsWith(major)));
  const [v3, v4] = [best("3"), best("4")];
  const score = (v3 ?? v4)?.score;
  const Title = records[0]?.summary ?? "";
  if (score === undefined) return { Title, Severity: "UNKNOWN" };
  const severity = severityOf(score);
  const cvss = { V3Vector: v3?.vector, V3Score: v3?.score, V40Vector: v4?.vector, V40Score: v4?.score };
  return {
    Title,
    Severity: severity === "none" ? "UNKNOWN" : severity.toUpperCase(),
    VendorSeverity: { ghsa: SEVERITIES.indexOf(severity) },
    CVSS: { ghsa: cvss },
  };
}

export function trivyDatabase(feed: Feed): Map<string, Uint8Array | string> {
  const root: Bucket = new Map();
  const within = (...path: string[]): Bucket =>
    path.reduce((parent, name) => parent.getOrInsertComputed(name, () => new Map()) as Bucket, root);
  const placed = feed.entries.flatMap((entry) =>
    bucketsOf(entry).flatMap((bucket) =>
      namesOf(entry).flatMap((name) => keysOf(entry.record).map((id) => ({ bucket, name, id, entry }))),
    ),
  );
  for (const group of Map.groupBy(placed, ({ bucket, name, id }) => JSON.stringify([bucket, name, id])).values()) {
    const [{ bucket, name, id }] = group as [(typeof group)[0]];
    const advisory = advisoryOf(group.map(({ entry }) => entry));
    if (advisory) within(bucket, name).set(id, JSON.stringify(advisory));
    within("data-source").set(bucket, JSON.stringify({ ID: "ghsa", Name: "A frozen OSV feed" }));
  }
  for (const [id, group] of Map.groupBy(placed, ({ id }) => id))
    within("vulnerability").set(id, JSON.stringify(detailsOf([...new Set(group.map(({ entry }) => entry.record))])));
  return new Map<string, Uint8Array | string>([
    ["db/trivy.db", writeBolt(root)],
    [
      "db/metadata.json",
      JSON.stringify({ Version: 2, UpdatedAt: DATABASE_TIME, NextUpdate: DATABASE_TIME, DownloadedAt: DATABASE_TIME }),
    ],
  ]);
}

/** Grype's database, schema 6, from an OSV feed. Each record stays a vulnerability of its own, as in the vendor's. */
import { Database } from "bun:sqlite";
import { preferredCvss } from "../../inventory/cvss.ts";
import { DEBIAN_CODENAMES, normalName } from "../../inventory/ecosystems.ts";
import type { Entry, Feed } from "../../inventory/feed.ts";
import { cvssOf, idsOf } from "../../inventory/osv.ts";
import { constraintsOf, DATABASE_TIME } from "./constraints.ts";

/** Its names for an ecosystem and for that ecosystem's versions. */
export const GRYPE_ECOSYSTEMS: Record<string, [string, string]> = {
  npm: ["npm", "semver"],
  PyPI: ["python", "python"],
  Go: ["go-module", "go"],
  Debian: ["deb", "dpkg"],
  "crates.io": ["rust-crate", "semver"],
};

const ID = "id integer primary key";
const HANDLE = `${ID}, vulnerability_id integer, blob_id integer`;
const PACKAGE_HANDLE = `${HANDLE}, operating_system_id integer, package_id integer`;

const TABLES = {
  db_metadata: "build_timestamp datetime, model integer, revision integer, addition integer",
  providers: "id text primary key, version text, processor text, date_captured datetime, input_digest text",
  blobs: `${ID}, value text`,
  vulnerability_handles: `${ID}, name text, status text, published_date datetime, modified_date datetime, withdrawn_date datetime, provider_id text, blob_id integer`,
  vulnerability_aliases: "name text, alias text",
  packages: `${ID}, ecosystem text, name text collate nocase`,
  affected_package_handles: PACKAGE_HANDLE,
  unaffected_package_handles: PACKAGE_HANDLE,
  package_specifier_overrides: "ecosystem text, replacement_ecosystem text",
  operating_systems: `${ID}, name text, release_id text, major_version text, minor_version text, label_version text default '', codename text, channel text default ''`,
  operating_system_specifier_overrides: "alias text, version text, version_pattern text, codename text",
  affected_cpe_handles: `${HANDLE}, cpe_id integer`,
  unaffected_cpe_handles: `${HANDLE}, cpe_id integer`,
  cpes: `${ID}, part text, vendor text, product text, edition text, language text, software_edition text, target_hardware text, target_software text, other text`,
  package_cpes: "cpe_id integer, package_id integer",
  known_exploited_vulnerability_handles: `${ID}, cve text, blob_id integer`,
  epss_handles: `${ID}, cve text, epss real, percentile real`,
  epss_metadata: "date datetime",
  cwe_handles: `${ID}, cve text, cwe text, source text, type text`,
};

const INDEXES = [
  "packages(name)",
  "affected_package_handles(package_id)",
  "vulnerability_handles(name collate nocase)",
  "vulnerability_aliases(alias collate nocase)",
];

/** A record may score each of its packages apart. */
function describe({ record, affected }: Entry): object {
  const cvss = preferredCvss(cvssOf(record, [affected]));
  const severities = cvss ? [{ scheme: "CVSS", value: { vector: cvss.vector, version: cvss.version }, rank: 1 }] : [];
  return { id: record.id, description: record.summary ?? "", aliases: idsOf(record).slice(1), severities };
}

export function grypeDatabase(feed: Feed): Map<string, Uint8Array | string> {
  using database = new Database(":memory:");
  for (const [table, columns] of Object.entries(TABLES)) database.run(`create table ${table} (${columns})`);
  for (const [at, index] of INDEXES.entries()) database.run(`create index index_${at} on ${index}`);
  const insert = (table: keyof typeof TABLES, row: Record<string, string | number | null>): number => {
    const names = Object.keys(row);
    return Number(
      database
        .query(`insert into ${table} (${names.join()}) values (${names.map(() => "?").join()})`)
        .run(...Object.values(row)).lastInsertRowid,
    );
  };
  const ids = new Map<string, number>();
  const once = (table: keyof typeof TABLES, row: Record<string, string>): number =>
    ids.getOrInsertComputed(JSON.stringify([table, row]), () => insert(table, row));
  const blob = (value: object): number => insert("blobs", { value: JSON.stringify(value) });

  insert("db_metadata", { build_timestamp: DATABASE_TIME, model: 6, revision: 1, addition: 4 });
  insert("package_specifier_overrides", { ecosystem: "javascript", replacement_ecosystem: "npm" });
  insert("package_specifier_overrides", { ecosystem: "go", replacement_ecosystem: "go-module" });
  insert("providers", { id: "osv", version: "1", processor: "assay", date_captured: DATABASE_TIME, input_digest: "" });
  for (const [description, entries] of Map.groupBy(feed.entries, (entry) => JSON.stringify(describe(entry)))) {
    const [{ record }] = entries as [Entry];
    const dates = { published_date: DATABASE_TIME, modified_date: DATABASE_TIME };
    const vulnerability = insert("vulnerability_handles", {
      name: record.id,
      status: "active",
      ...dates,
      provider_id: "osv",
      blob_id: insert("blobs", { value: description }),
    });
    for (const alias of idsOf(record).slice(1)) insert("vulnerability_aliases", { name: record.id, alias });
    for (const entry of entries) {
      const [ecosystem, type] = GRYPE_ECOSYSTEMS[entry.ecosystem.name] ?? [];
      const ranges = constraintsOf(entry).map(({ text, fixed }) => ({
        version: { type, constraint: text },
        fix: { version: fixed, state: fixed ? "fixed" : "not-fixed" },
      }));
      if (!ecosystem || ranges.length === 0) continue;
      const name = ecosystem === "python" ? normalName(entry.ecosystem, entry.name) : entry.name;
      const releases = entry.release === undefined ? Object.keys(DEBIAN_CODENAMES) : [entry.release];
      const system = (release: string): number =>
        once("operating_systems", {
          name: "debian",
          release_id: "debian",
          major_version: release,
          minor_version: "",
          codename: DEBIAN_CODENAMES[release] ?? "",
        });
      for (const operating_system_id of ecosystem === "deb" ? releases.map(system) : [null]) {
        insert("affected_package_handles", {
          vulnerability_id: vulnerability,
          operating_system_id,
          package_id: once("packages", { ecosystem, name }),
          blob_id: blob({ ranges }),
        });
      }
    }
  }
  const bytes = database.serialize();
  const digest = `xxh64:${Bun.hash.xxHash64(bytes).toString(16).padStart(16, "0")}`;
  return new Map<string, Uint8Array | string>([
    ["6/vulnerability.db", bytes],
    ["6/import.json", JSON.stringify({ digest, client_version: "v6.1.4" })],
  ]);
}

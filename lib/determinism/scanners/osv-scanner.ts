/** OSV-Scanner. It reports groups of aliases, names no purl, and reads no VEX. Its database is the feed itself, zipped. */
import { zipSync } from "fflate";
import { z } from "zod";
import { parseDocument } from "../../evidence/document.ts";
import { ECOSYSTEMS, ecosystemNamed } from "../../inventory/ecosystems.ts";
import type { Feed } from "../../inventory/feed.ts";
import { purlOf } from "../../inventory/purl.ts";
import { OsvScannerOutput } from "../../inventory/scanner-output.ts";
import { type Adapter, OUTPUT } from "./adapter.ts";
import { DATABASE_TIME } from "./constraints.ts";

/** It needs an archive for each ecosystem that it meets, even an empty one. It takes `pkg:generic` for OSS-Fuzz. */
const OTHER_ECOSYSTEMS = ["GitHub Actions", "OSS-Fuzz"];

function database({ advisories }: Feed): Map<string, Uint8Array> {
  const members = new Map(
    [...ECOSYSTEMS.map(({ name }) => name), ...OTHER_ECOSYSTEMS].map((name) => [
      name,
      {} as Record<string, Uint8Array>,
    ]),
  );
  for (const [at, { record, bytes }] of advisories.entries()) {
    for (const affected of record.affected) {
      const archive = members.get(affected.package?.ecosystem.split(":")[0] ?? "");
      if (archive) archive[`${at}.json`] = Buffer.from(new TextDecoder().decode(bytes));
    }
  }
  return new Map(
    [...members].map(([name, files]) => [
      `osv-scanner/${name}/all.zip`,
      zipSync(files, { level: 0, mtime: DATABASE_TIME.replace("Z", "") }),
    ]),
  );
}

/** It prints a score as text, which is empty where there is none. */
const Score = z.coerce.number().catch(0);

/** The status with which it says that it found no package. */
const NO_PACKAGES = 128;

export const osvScanner: Adapter = {
  command: ["osv-scanner", "scan", "source", "--offline", "--no-resolve", "--format", "json", "--lockfile", "{sbom}"],
  env: { OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY: "{database}" },
  exits: [0, 1, NO_PACKAGES],
  database,
  vex: () => [],
  unsupported: /does not contain spdxVersion|unsupported SPDX|invalid specification version/i,
  broken: /could not (load|find) (db|local database)|extraction failed/i,
  read: (output) =>
    (output.length === 0 ? [] : (parseDocument(OsvScannerOutput, output, OUTPUT).results ?? [])).flatMap(
      ({ packages }) =>
        packages.flatMap(({ package: { name, version, ecosystem: named }, groups }) => {
          const ecosystem = ecosystemNamed(named);
          const purl = ecosystem ? purlOf({ ecosystem, name, version }) : `${name}@${version}`;
          return groups.map(({ ids, max_severity }) => ({
            purl,
            vulnerability: ids.toSorted()[0] as string,
            score: Score.parse(max_severity) || null,
          }));
        }),
    ),
};

/** Generated hard cases, with advisories of their own about packages that do not exist. Each is valid in its format. */
import { type Advisory, readAdvisories } from "../inventory/feed.ts";
import { type Subject, sbomSource, vexSource } from "./subject.ts";

const TIME = "2020-01-01T00:00:00Z";
const LATER = "2020-06-01T00:00:00Z";
const SEVERITY = [{ type: "CVSS_V3", score: "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:L/I:L/A:H" }];

const [PLAIN, ALIASED, SYSTEM] = ["assay-probe-plain", "example.com/assay/probe", "assay-probe-system"];
/** No CVE has the year 1990. */
const cve = (number: number): string => `CVE-1990-000${number}`;

const bytesOf = (value: object): Uint8Array => Buffer.from(`${JSON.stringify(value, null, 2)}\n`);

function advisory(
  id: string,
  number: number,
  ecosystem: string,
  name: string,
  severity = SEVERITY,
): [string, Uint8Array] {
  const ranges = [
    {
      type: ecosystem.startsWith("Debian") ? "ECOSYSTEM" : "SEMVER",
      events: [{ introduced: "0" }, { fixed: "2.0.0" }],
    },
  ];
  return [
    `${id}.json`,
    bytesOf({
      id,
      modified: TIME,
      aliases: [cve(number)],
      summary: "A probe",
      severity,
      affected: [{ package: { ecosystem, name }, ranges }],
    }),
  ];
}

export function probeAdvisories(): Advisory[] {
  return readAdvisories([
    advisory("PROBE-1", 1, "npm", PLAIN),
    advisory("PROBE-2", 2, "Go", ALIASED),
    advisory("PROBE-3", 2, "Go", ALIASED, []),
    advisory("PROBE-4", 3, "Debian:11", SYSTEM),
    advisory("PROBE-5", 4, "Debian:12", SYSTEM),
  ]);
}

const library = (name: string, purl: string, more: object = {}): object => ({
  "bom-ref": purl,
  type: "library",
  name,
  version: /@([^?]+)/.exec(purl)?.[1],
  purl,
  ...more,
});

const PURL = `pkg:npm/${PLAIN}@1.0.0`;
const plain = library(PLAIN, PURL);

const system = (version: string): object => ({
  "bom-ref": `debian-${version}`,
  type: "operating-system",
  name: "debian",
  version,
});
const sourceProperties = Object.entries({ SrcName: SYSTEM, SrcVersion: "1.0.0" }).map(([name, value]) => ({
  name: `aquasecurity:trivy:${name}`,
  value,
}));

const statement = (status: string, timestamp: string): object => ({
  vulnerability: { name: cve(1), aliases: ["PROBE-1"] },
  products: [{ "@id": PURL }],
  status,
  timestamp,
  ...(status === "affected" ? { action_statement: "Update it." } : { justification: "vulnerable_code_not_present" }),
});

const PROBES: Record<string, { components: object[]; statements?: object[] }> = {
  "twin-purls": { components: ["a", "b"].map((name) => library(PLAIN, `${PURL}?file_name=${name}.tgz`)) },
  "repeated-purls": { components: [plain, { ...plain, "bom-ref": "again" }] },
  "aliased-advisories": { components: [library(ALIASED, `pkg:golang/${ALIASED}@v1.0.0`)] },
  "nested-components": {
    components: [library("assay-probe-parent", "pkg:npm/assay-probe-parent@1.0.0", { components: [plain] })],
  },
  "two-systems": {
    components: [
      system("11"),
      system("12"),
      library(SYSTEM, `pkg:deb/debian/${SYSTEM}@1.0.0?distro=debian-12&upstream=${SYSTEM}`, {
        properties: sourceProperties,
      }),
    ],
  },
  "superseded-statement": {
    components: [plain],
    statements: [statement("not_affected", TIME), statement("affected", LATER)],
  },
  "conflicting-statements": {
    components: [plain],
    statements: [statement("not_affected", TIME), statement("affected", TIME)],
  },
};

export function probeSubjects(): Subject[] {
  return Object.entries(PROBES).map(([name, { components, statements }]) => {
    const vex = {
      "@context": "https://openvex.dev/ns/v0.2.0",
      "@id": `urn:assay:probe:${name}`,
      author: "Assay",
      timestamp: TIME,
      version: 1,
      statements,
    };
    return {
      sbom: sbomSource(
        `probe:${name}`,
        bytesOf({ bomFormat: "CycloneDX", specVersion: "1.5", version: 1, components }),
      ),
      vex: statements ? [vexSource(`probe:${name}.vex`, bytesOf(vex))] : [],
    };
  });
}

/** Damaged settings, scanners' output, checksums, graphs, traces, SBOMs and feeds give a result or a clear error. */
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { baselineOf } from "../../lib/determinism/baseline.ts";
import { readDataset } from "../../lib/determinism/dataset.ts";
import { Finding, normalise } from "../../lib/determinism/findings.ts";
import { parseChecksums } from "../../lib/determinism/inputs.ts";
import { ADAPTERS } from "../../lib/determinism/scanners/external.ts";
import { readPlain } from "../../lib/determinism/scanners/plain.ts";
import { chooseScanners } from "../../lib/determinism/settings.ts";
import { shuffle } from "../../lib/determinism/shuffle.ts";
import { sbomSource, vexSource } from "../../lib/determinism/subject.ts";
import { Feed, readAdvisories } from "../../lib/inventory/feed.ts";
import { ROOT } from "../support/assay.ts";
import { damagedBytes, damagedJson, damagedText, fuzz } from "../support/damage.ts";

const KIT = join(ROOT, "examples/determinism");
const examples = (folder: string): string[] =>
  readdirSync(join(KIT, folder))
    .sort()
    .map((name) => readFileSync(join(KIT, folder, name), "utf8"));
const [RECORDS, SBOMS, VEXES] = ["feed", "sboms", "vex"].map(examples);
const anyOf = (texts: string[]) => fc.noBias(fc.oneof(...texts.map((text) => damagedJson(JSON.parse(text)))));
const feedOf = (texts: string[]) => new Feed(readAdvisories(texts.map((text) => ["a.json", Buffer.from(text)])));
const FEED = feedOf(RECORDS);

const [PURL, VECTOR] = ["pkg:npm/%40example/template@1.0.0?a=b", "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"];
const MATCH = {
  artifact: { name: "a", version: "1", type: "npm", purl: PURL },
  vulnerability: {
    id: "EXAMPLE-1",
    severity: "High",
    cvss: [{ version: "3.1", vector: VECTOR, metrics: { baseScore: 9.8 } }],
  },
};
const VULNERABILITY = {
  ...{ VulnerabilityID: "CVE-1991-0001", PkgName: "a", InstalledVersion: "1", PkgIdentifier: { PURL } },
  ...{ Severity: "HIGH", CVSS: { nvd: { V3Score: 9.8, V3Vector: VECTOR } } },
};
const OUTPUTS = {
  grype: { matches: [MATCH], ignoredMatches: [{ ...MATCH, appliedIgnoreRules: [{ "vex-status": "fixed" }] }] },
  trivy: {
    SchemaVersion: 2,
    Results: [
      { Vulnerabilities: [VULNERABILITY], ExperimentalModifiedFindings: [{ Status: "fixed", Finding: VULNERABILITY }] },
    ],
  },
  "osv-scanner": {
    results: [
      {
        packages: ["npm", "Maven", "Debian:12"].map((ecosystem) => ({
          package: { name: "a:b/c", version: "1.0", ecosystem },
          groups: [{ ids: ["EXAMPLE-1"], max_severity: "9.8" }],
        })),
      },
    ],
  },
  plain: [{ purl: PURL, vulnerability: "EXAMPLE-1", score: 9.8, severity: "High", status: "affected" }],
};

test.each(Object.keys(OUTPUTS))("the output of %s", (name) => {
  const read = (text: string) => normalise((ADAPTERS[name]?.read ?? readPlain)(Buffer.from(text)), FEED);
  expect(read(JSON.stringify(OUTPUTS[name]))).not.toBeEmpty();
  return fuzz(damagedJson(OUTPUTS[name]), (text) => read(text).map((finding) => Finding.parse(finding)), 100);
});

test.each(Object.keys(ADAPTERS))("a feed, made into the database of %s", (name) =>
  fuzz(anyOf(RECORDS), (text) => ADAPTERS[name].database(feedOf([text])), 30),
);

test("an SBOM and a VEX document that can be read can be shuffled", () => {
  const pairs = [fc.tuple(anyOf(SBOMS), fc.constantFrom(...VEXES)), fc.tuple(fc.constantFrom(...SBOMS), anyOf(VEXES))];
  const use = ([sbom, vex]: [string, string]): void => {
    const subject = { sbom: sbomSource("s", Buffer.from(sbom)), vex: [vexSource("v", Buffer.from(vex))] };
    baselineOf(subject, FEED);
    shuffle(subject, 1, FEED);
  };
  return fuzz(fc.noBias(fc.oneof(...pairs)), use, 100);
});

test("scanners.json", () => {
  const mine = { name: "mine", command: ["./scan", "{sbom}"], database: "db", timeout: 9, exits: [0], env: ["A"] };
  const request = { config: "scanners.json", scanners: [], databases: {} };
  return fuzz(damagedJson({ scanners: [mine, { name: "grype", args: ["-q"], formats: ["spdx-2"] }] }), (text) =>
    chooseScanners("/kit", request, Buffer.from(text)),
  );
});

test("a list of checksums", () =>
  fuzz(damagedText(readFileSync(join(KIT, "inputs.sha256"), "utf8")), (text) => parseChecksums(Buffer.from(text), "")));

test("graphs and runtime traces", () => {
  const graph = JSON.parse(readFileSync(join(ROOT, "tests/fixtures/stored/0.1.0/app.graph.json"), "utf8"));
  graph.nodes.push({ id: "native", object: "app", aliases: ["n"], start: "0x10", end: "0x20", outcome: "absent" });
  const trace = '{"symbol": "unused", "count": 2}\n{"object": "/bin/app", "address": "0x18"}\n';
  const inputs = [
    fc.tuple(damagedJson(graph), fc.constant(gzipSync(trace))),
    fc.tuple(fc.constant(JSON.stringify(graph)), damagedBytes(gzipSync(trace))),
    fc.tuple(
      fc.constant(JSON.stringify(graph)),
      damagedText(trace).map((text) => gzipSync(text)),
    ),
  ];
  return fuzz(fc.noBias(fc.oneof(...inputs)), ([text, packed]) =>
    readDataset([["app.json", Buffer.from(text)]], [["app.ndjson.gz", packed]]),
  );
});

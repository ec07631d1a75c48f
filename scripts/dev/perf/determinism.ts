/** The determinism harness beside its scanners alone, and the reference beside osv-scanner, on generated inputs. */
import { join } from "node:path";
import pLimit from "p-limit";
import { ADAPTERS, expand } from "../../../lib/determinism/scanners/external.ts";
import type { Host } from "../../../lib/host/host.ts";
import { Feed, readAdvisories } from "../../../lib/inventory/feed.ts";
import { matchSbom } from "../../../lib/inventory/match.ts";
import { readSbom } from "../../../lib/inventory/sbom.ts";
import { ratioGate } from "../../../lib/measure/gates.ts";
import { ASSAY, bestOf, type Command, outputOf } from "./commands.ts";
import type { Probe } from "./probe.ts";

const SCANNERS = ["grype", "trivy", "osv-scanner"];
const SBOMS = 4;
const RUNS = 20;
const ADVISORIES = 300;
const OVERHEAD_LIMIT = 1.1;
/** Ten times the components, and a fifth more for caches. */
const GROWTH_LIMIT = 12;

/** One package in ten has an advisory, as far as the feed goes. */
function sbomOf(size: number): string {
  const components = Array.from({ length: size }, (_, at) => {
    const purl = `pkg:npm/package-${at}@1.${at % 7}.0`;
    const hashes = [{ alg: "SHA-256", content: Bun.CryptoHasher.hash("sha256", purl, "hex") }];
    return {
      "bom-ref": purl,
      type: "library",
      name: `package-${at}`,
      version: `1.${at % 7}.0`,
      purl,
      hashes,
      licenses: [{ license: { id: "MIT" } }],
    };
  });
  return JSON.stringify({ bomFormat: "CycloneDX", specVersion: "1.5", version: 1, components }, null, 2);
}

const FEED = Array.from({ length: ADVISORIES }, (_, at): [string, Uint8Array] => {
  const affected = [
    {
      package: { ecosystem: "npm", name: `package-${10 * at}` },
      ranges: [{ type: "SEMVER", events: [{ introduced: "0" }, { fixed: "1.4.0" }] }],
    },
  ];
  const severity = [{ type: "CVSS_V3", score: "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H" }];
  return [
    `PERF-${at}.json`,
    Buffer.from(JSON.stringify({ id: `PERF-${at}`, modified: "2020-01-01T00:00:00Z", severity, affected })),
  ];
});

/** The adapter's own command on a database that is already built, with nothing around it. */
function bare(host: Host, folder: string, name: string): (sbom: string) => Promise<unknown> {
  const { database: build, env, command, exits } = ADAPTERS[name] as NonNullable<(typeof ADAPTERS)[string]>;
  const database = join(folder, name);
  for (const [path, content] of build(new Feed(readAdvisories(FEED)))) host.files.write(join(database, path), content);
  const variables = expand(
    Object.entries({ ...env, HOME: folder }).map((pair) => pair.join("=")),
    { database },
    [],
  );
  return (sbom) => outputOf(host, ["env", ...variables, ...expand(command, { database, sbom }, [])], exits);
}

export const harness: Probe = {
  name: "determinism",
  description: "assay determinism with three real scanners, beside the same runs bare on every core",
  measure: (host) =>
    host.files.withTemporaryFolder(async (folder) => {
      for (const [name, bytes] of FEED) host.files.write(join(folder, "feed", name), bytes);
      const sboms = Array.from({ length: SBOMS }, (_, at) => join(folder, `${at}.cdx.json`));
      for (const [at, path] of sboms.entries()) host.files.write(path, sbomOf(250 * (at + 1)));
      const scans = SCANNERS.map((name) => bare(host, folder, name));
      const work = sboms.flatMap((sbom) =>
        scans.flatMap((scan) => Array.from({ length: RUNS }, () => () => scan(sbom))),
      );
      const command = (output: number): Command => [
        ASSAY,
        "determinism",
        "--sboms",
        ...sboms,
        "--feed",
        join(folder, "feed"),
        ...SCANNERS.flatMap((name) => ["--scanner", name]),
        "--output",
        join(folder, `out-${output}`),
      ];
      const times = { whole: Number.POSITIVE_INFINITY, alone: Number.POSITIVE_INFINITY };
      for (const round of [1, 2]) {
        times.whole = Math.min(times.whole, await bestOf(host, () => outputOf(host, command(round)), 1));
        times.alone = Math.min(
          times.alone,
          await bestOf(host, () => pLimit(host.hardware().cores).map(work, (run) => run()), 1),
        );
      }
      return {
        notes: [`${work.length} runs: ${times.whole.toFixed(0)} ms in the harness, ${times.alone.toFixed(0)} ms bare`],
        gates: [ratioGate("harness over bare", times.whole / times.alone, OVERHEAD_LIMIT)],
      };
    }),
};

export const reference: Probe = {
  name: "reference",
  description: "the reference scanner, reading its feed and the SBOM, beside osv-scanner",
  measure: (host) =>
    host.files.withTemporaryFolder(async (folder) => {
      const peer = bare(host, folder, "osv-scanner");
      const times = [];
      for (const size of [1000, 10_000, 100_000]) {
        const path = join(folder, `${size}.cdx.json`);
        host.files.write(path, sbomOf(size));
        const own = await bestOf(host, () =>
          matchSbom(readSbom(host.files.read(path), path), new Feed(readAdvisories(FEED)), []),
        );
        times.push({ size, own, theirs: await bestOf(host, () => peer(path), size > 10_000 ? 1 : 3) });
      }
      return {
        notes: times.map(
          ({ size, own, theirs }) => `${size} components: ${own.toFixed(0)} ms, osv-scanner ${theirs.toFixed(0)} ms`,
        ),
        gates: [
          ratioGate("over osv-scanner, at worst", Math.max(...times.map(({ own, theirs }) => own / theirs)), 1),
          ratioGate("ten times the components", (times[2]?.own ?? 0) / (times[1]?.own ?? 0), GROWTH_LIMIT),
        ],
      };
    }),
};

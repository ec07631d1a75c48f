/** Real grype, trivy and osv-scanner on public SBOMs and one frozen feed. */
import { afterAll, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { grype } from "../../lib/determinism/scanners/grype.ts";
import { byDpkg } from "../../lib/inventory/versions.ts";
import { readVex } from "../../lib/inventory/vex.ts";
import { before, component, cyclonedx, feedOf, record, scored, VECTOR } from "../inventory/documents.ts";
import { distAssay, execute, ROOT } from "../support/assay.ts";
import { testData } from "../support/data.ts";
import { tempFolder } from "../support/temp.ts";

const folder = tempFolder();
afterAll(() => folder[Symbol.dispose]());
let outputs = 0;

const all = (name: string): string[] =>
  readdirSync(testData("scanners", name))
    .sort()
    .map((file) => testData("scanners", name, file));
const scanners = (...names: string[]): string[] => names.flatMap((name) => ["--scanner", name]);

async function measure(...flags: string[]) {
  const output = folder.join(`out-${outputs++}`);
  const { stdout, stderr } = await distAssay(["determinism", ...flags, "--output", output, "--format", "json"], {
    cwd: folder.path,
  });
  if (!stdout) throw new Error(stderr);
  expect((await distAssay(["verify", output])).status).toBe(0);
  return { output, ...JSON.parse(stdout) };
}

const outcome = ({ status, findings }) => (status === "deterministic" ? findings : status);

test("each SBOM gives the published counts, and the reference agrees with osv-scanner", async () => {
  const { cells, output } = await measure(
    "--sboms",
    ...all("sbom"),
    "--vex",
    ...all("vex"),
    "--feed",
    testData("scanners/feed"),
    "--runs",
    "3",
    ...scanners("grype", "trivy", "osv-scanner", "reference"),
  );
  const bySbom = Object.fromEntries(
    [...Map.groupBy(cells, ({ sbom }) => sbom.match(/([a-z]+)[^/]*$/)[1])].map(([name, row]) => [
      name,
      row.map(outcome),
    ]),
  );
  expect(bySbom).toEqual({
    hello: ["unsupported", "unsupported", "unsupported", 0],
    juice: [33, 33, 33, 33],
    kubernetes: ["suspiciously-empty", "suspiciously-empty", 10, 10],
    minikube: [29, 28, 28, 28],
    mongo: [32, 4, 4, 4],
    npm: [3, "unsupported", 3, 3],
    poetry: [3, 3, 3, 3],
    trivy: [13, 13, 13, 13],
  });
  expect(cells.slice(-4).map(({ suppressed }) => suppressed)).toEqual([0, 6, 0, 6]);
  const differences = cells
    .filter(({ scanner }) => scanner === "osv-scanner")
    .flatMap(({ againstReference }) => againstReference);
  expect(differences.filter(({ cause }) => cause !== "it does not read all of the VEX")).toEqual([]);
  expect((await execute(["sha256sum", "--check", "--strict", "--quiet", join(output, "inputs.sha256")])).status).toBe(
    0,
  );
});

test("every public VEX document has statements about named products", () => {
  for (const path of all("vex")) {
    const { statements } = readVex(readFileSync(path), path);
    expect(statements.length).toBeGreaterThan(0);
    expect(
      statements.filter(({ vulnerabilities, products }) => vulnerabilities.length === 0 || !products[0]?.id),
    ).toEqual([]);
  }
});

test("the probes find both of trivy's flakes, with no input given", async () => {
  const { cells } = await measure("--probes", "--shrink", "--runs", "20", ...scanners("trivy"));
  expect(cells.filter(({ status }) => status === "flaky")).toMatchObject([
    { sbom: "probe:twin-purls", betweenRuns: [{ field: "purl" }], reproducer: { components: 2 } },
    {
      sbom: "probe:two-systems",
      betweenRuns: [{ field: "presence" }, { field: "presence" }],
      reproducer: { components: 3 },
    },
  ]);
});

test("grype --by-cve loses a score now and then, which is caught, explained and shrunk", async () => {
  const purls = ["github.com/gogo/protobuf@v1.3.1", "golang.org/x/text@v0.3.7", "example.com/other@v1.0.0"].map(
    (name) => `pkg:golang/${name}`,
  );
  folder.write("go.json", JSON.stringify(cyclonedx(purls)));
  folder.write("by-cve.json", JSON.stringify({ scanners: [{ name: "by-cve", adapter: "grype", args: ["--by-cve"] }] }));
  // At the 6% that has been seen, 200 runs miss it once in 200,000 times.
  const { cells } = await measure(
    "--sboms",
    "go.json",
    "--feed",
    testData("scanners/feed"),
    "--config",
    "by-cve.json",
    "--runs",
    "100",
    "--shrink",
  );
  expect(cells[0]).toMatchObject({ status: "flaky", reproducer: { components: 1 } });
  expect(cells[0].betweenRuns).toContainEqual(
    expect.objectContaining({ vulnerability: "CVE-2021-3121", field: "score", expected: "8.6", actual: "none" }),
  );
});

test("a Debian advisory, and a score of CVSS 4, match alike in grype, trivy and the reference", async () => {
  const kit = join(ROOT, "examples/determinism");
  folder.write("python.json", JSON.stringify(cyclonedx(["pkg:pypi/example-yaml@5.3"])));
  const { cells } = await measure(
    "--sboms",
    join(kit, "sboms/image.cdx.json"),
    "python.json",
    "--feed",
    join(kit, "feed"),
    "--runs",
    "1",
    ...scanners("grype", "trivy", "reference"),
  );
  expect(cells.map((cell) => [outcome(cell), cell.cvssDelta, cell.againstReference])).toEqual(
    Array(6).fill([1, { n: 1, mean: 0, sigma: 0 }, []]),
  );
});

test("every shape of range means the same in each database, among thousands of packages", async () => {
  const shapes = [
    before("1.5.0"),
    [{ introduced: "1.5.0" }],
    [{ introduced: "0" }],
    [{ introduced: "1.0.0" }, { last_affected: "1.5.0" }],
    [...before("1.1.0"), { introduced: "2.0.0" }, { fixed: "2.1.0" }],
  ];
  for (let at = 0; at < 2500; at++)
    folder.write(
      `wide/${at}.json`,
      JSON.stringify(record(`WIDE-${at}`, "npm", `p${at}`, shapes[at % shapes.length], scored())),
    );
  const purls = [0, 1021, 1022, 1023, 1024, 2499].flatMap((at) =>
    ["0.9.0", "1.0.0", "1.5.0", "2.0.5", "3.0.0"].map((version) => `pkg:npm/p${at}@${version}`),
  );
  folder.write("wide.json", JSON.stringify(cyclonedx(purls)));
  const { cells } = await measure(
    "--sboms",
    "wide.json",
    "--feed",
    "wide",
    "--runs",
    "1",
    ...scanners("grype", "trivy", "osv-scanner"),
  );
  expect(cells.map((cell) => [outcome(cell), cell.againstReference])).toEqual(Array(3).fill([18, []]));
});

test("odd records mean the same in grype's and trivy's databases as in the feed", async () => {
  const always = [{ introduced: "0" }];
  const aliases = ["CVE-2020-1"];
  const apart = (name: string, score?: string) => ({
    ...record("", "npm", name, always).affected[0],
    ...scored(score),
  });
  const records = [
    record("PSEUDO", "Go", "example.com/a", always),
    record("ALPHA", "npm", "alpha", always),
    record("DEV", "PyPI", "dev", always),
    record("CAPITALS", "npm", "JSONStream", always),
    record("DOTS", "PyPI", "Zope.Interface", always),
    record("CRATE", "crates.io", "crate", before("2.0.0")),
    record("TILDE", "Debian:12", "tilde", always),
    record("REOPENED", "Debian:12", "reopened", [...before("1.0"), { introduced: "2.0" }]),
    record("TWICE-1", "Debian:12", "twice", before("3.0"), { aliases }),
    record("TWICE-2", "Debian:12", "twice", before("1.0"), { aliases }),
    { id: "APART", affected: [apart("high"), apart("critical", VECTOR.replace("C:N/I:N", "C:H/I:H"))] },
  ];
  for (const each of records) folder.write(`odd/${each.id}.json`, JSON.stringify(each));
  const debian = (name: string, version: string) =>
    component(`pkg:deb/debian/${name}@${version}?distro=debian-12&upstream=${name}`, {
      name,
      properties: Object.entries({ SrcName: name, SrcVersion: version }).map(([key, value]) => ({
        name: `aquasecurity:trivy:${key}`,
        value,
      })),
    });
  const components = [
    "pkg:golang/example.com/a@v0.0.0-20210101000000-abcdefabcdef",
    "pkg:npm/alpha@0.0.0-alpha",
    "pkg:pypi/dev@0.dev1",
    "pkg:npm/JSONStream@1.0.0",
    "pkg:pypi/zope.interface@4.0",
    "pkg:pypi/zope-interface@5.0",
    "pkg:cargo/crate@1.0.0",
    "pkg:npm/high@1.0.0",
    "pkg:npm/critical@1.0.0",
    { "bom-ref": "os", type: "operating-system", name: "debian", version: "12" },
    debian("tilde", "0~git1"),
    debian("reopened", "2.5"),
    debian("twice", "2.0"),
  ];
  folder.write("odd.json", JSON.stringify(cyclonedx(components)));
  const { cells } = await measure("--sboms", "odd.json", "--feed", "odd", "--runs", "1", ...scanners("grype", "trivy"));
  expect(cells.map((cell) => [outcome(cell), cell.againstReference])).toMatchObject([
    [12, []],
    [12, [{ package: "pkg:npm/high@1.0.0", field: "score", cause: expect.stringContaining("one score for each CVE") }]],
  ]);
});

test("neither a comma in the temporary folder nor a purl of another type fails a scanner", async () => {
  const purls = ["generic/a", "github/a/b", "bitnami/a", "conda/a", "swift/a.com/b", "npm/example-router"];
  folder.write("mixed.json", JSON.stringify(cyclonedx(purls.map((name) => `pkg:${name}@1.7.0`))));
  folder.write("a, b/keep", "");
  const kit = join(ROOT, "examples/determinism");
  const inputs = ["--sboms", "mixed.json", "--vex", join(kit, "vex/shop.openvex.json"), "--feed", join(kit, "feed")];
  const { stdout } = await distAssay(
    [
      "determinism",
      ...inputs,
      "--runs",
      "1",
      ...scanners("trivy", "osv-scanner"),
      "--output",
      "comma",
      "--format",
      "json",
    ],
    { cwd: folder.path, env: { TMPDIR: folder.join("a, b") } },
  );
  expect(JSON.parse(stdout).cells.map(outcome)).toEqual([1, 1]);
});

test("a vendor's database is used in place of the feed, and hashed; an incomplete one is an error", async () => {
  for (const [name, content] of grype.database(feedOf(record("VENDOR-1", "npm", "example-logger", before("9.0.0")))))
    folder.write(`vendor/${name}`, content);
  const kit = join(ROOT, "examples/determinism");
  const databases = ["--database", "grype=vendor", "--database", "osv-scanner=vendor"];
  const { cells, output } = await measure(
    "--sboms",
    join(kit, "sboms/shop.cdx.json"),
    "--feed",
    join(kit, "feed"),
    "--runs",
    "1",
    ...scanners("grype", "osv-scanner"),
    ...databases,
  );
  expect(cells.map(outcome)).toEqual([1, "error"]);
  expect(cells[0].againstReference).toContainEqual(
    expect.objectContaining({ vulnerability: "VENDOR-1", actual: "reported" }),
  );
  expect(readFileSync(join(output, "inputs.sha256"), "utf8")).toContain("  vendor/6/vulnerability.db\n");
});

test("Debian versions sort as dpkg sorts them", async () => {
  const { stdout } = await execute(["dpkg-query", "--show"]);
  const versions = [...new Set(stdout.match(/(?<=\t).+/g))].sort(byDpkg);
  expect(versions.length).toBeGreaterThan(50);
  const script = 'while [ $# -gt 1 ]; do dpkg --compare-versions "$1" le "$2" || echo "$1 $2"; shift; done';
  expect((await execute(["sh", "-c", script, "sh", ...versions])).stdout).toBe("");
});

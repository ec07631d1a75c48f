/** The reference scanner: formats, ranges, aliases, distributions and VEX. */
import { expect, test } from "bun:test";
import { zipSync } from "fflate";
import { Feed, readAdvisories } from "../../lib/inventory/feed.ts";
import { matchSbom } from "../../lib/inventory/match.ts";
import { readSbom } from "../../lib/inventory/sbom.ts";
import { readVex } from "../../lib/inventory/vex.ts";
import { thrownBy } from "../support/errors.ts";
import { before, bytes, component, cyclonedx, feedOf, openvex, record, scored, statement } from "./documents.ts";

const scan = (sbom, feed, ...vex) =>
  matchSbom(
    readSbom(bytes(sbom), "sbom"),
    feed,
    vex.flatMap((each) => readVex(bytes(each), "vex").statements),
  );
const found = (...args) => scan(...args).matches.map((match) => `${match.package} ${match.vulnerability}`);

const PURL = "pkg:npm/a@1.0.0";
const FEED = feedOf(record("A-1", "npm", "a", before("2.0.0"), { aliases: ["CVE-1"] }));

test.each([
  ["CycloneDX 1.2", cyclonedx([PURL], { specVersion: "1.2" })],
  ["a nested component", cyclonedx([component("pkg:npm/b@1", { components: [component(PURL)] })])],
  ["a byte-order mark and CRLF", `\ufeff${JSON.stringify(cyclonedx([PURL]), null, 1).replaceAll("\n", "\r\n")}`],
  [
    "XML with a prefix",
    `\ufeff<?xml version="1.0"?>\n<c:bom xmlns:c="http://cyclonedx.org/schema/bom/1.4"><c:components><c:component type="library"><c:name>a</c:name><c:purl>\n ${PURL} </c:purl></c:component></c:components></c:bom>`,
  ],
  [
    "SPDX 2.3",
    {
      spdxVersion: "SPDX-2.3",
      packages: [{ name: "npm:a", externalRefs: [{ referenceType: "purl", referenceLocator: PURL }] }],
    },
  ],
  [
    "SPDX in capitals",
    {
      spdxVersion: "SPDX-2.3",
      packages: [{ name: "a", externalRefs: [{ referenceType: "PURL", referenceLocator: PURL }] }],
    },
  ],
  [
    "SPDX 3.0.1",
    {
      "@context": "https://spdx.org/rdf/3.0.1/spdx-context.jsonld",
      "@graph": [
        { type: "software_Package", externalIdentifier: [{ externalIdentifierType: "packageUrl", identifier: PURL }] },
      ],
    },
  ],
])("it reads %s", (_, sbom) => {
  expect(found(sbom, FEED)).toEqual([`${PURL} CVE-1`]);
});

test.each([
  ["", "not UTF-8 JSON"],
  ['{"bomFormat": "CycloneDX", "specVersion": "1.5", "components": [{"purl": 7}]}', "components.0.purl"],
  ['{"bomFormat": "CycloneDX", "specVersion": "2.0"}', "specVersion"],
  ["<bom><components>", "not well-formed XML"],
  ["<project/>", "not an SBOM"],
  ["SPDXVersion: SPDX-2.3", "not an SBOM"],
  [openvex(), "not an SBOM"],
])("%p is refused", (text, cause) => {
  const { message } = thrownBy(() => readSbom(bytes(text), "my.json"));
  expect(message).toStartWith("my.json ");
  expect(message).toContain(cause);
});

test("events are evaluated in version order, whatever order they are written in", () => {
  const events = [
    { fixed: "3.1.0" },
    { introduced: "3.0.0" },
    { last_affected: "1.5.0" },
    { introduced: "1.2.0" },
    { introduced: "5.0.0" },
  ];
  const feed = feedOf(record("A", "npm", "a", events));
  const versions = "1.1.9 1.2.0 1.5.0 1.5.1 3.0.0-rc.1 3.0.0 3.1.0-rc.1 3.1.0 9.0.0".split(" ");
  expect(versions.filter((version) => found(cyclonedx([`pkg:npm/a@${version}`]), feed).length > 0)).toEqual([
    "1.2.0",
    "1.5.0",
    "3.0.0",
    "3.1.0-rc.1",
    "9.0.0",
  ]);
});

test.each([
  [[{ introduced: "0" }, { limit: "2.0.0" }], "1.0.0"],
  [[{ introduced: "0" }, { limit: "3.0.0" }, { limit: "2.0.0" }], "1.0.0 2.0.0"],
  [[{ introduced: "0" }, { limit: "2.0.0" }, { limit: "*" }], "1.0.0 2.0.0 3.0.0"],
  [[{ introduced: "1.0.0" }, { last_affected: "2.0.0" }, { limit: "2.0.0" }], "1.0.0"],
  [[...before("2.0.0"), { introduced: "3.0.0" }, { limit: "2.5.0" }], "1.0.0"],
])("a limit ends a range: %j", (events, affected) => {
  const sbom = cyclonedx(["1.0.0", "2.0.0", "3.0.0"].map((version) => `pkg:npm/a@${version}`));
  expect(found(sbom, feedOf(record("A", "npm", "a", events)))).toEqual(
    affected.split(" ").map((version) => `pkg:npm/a@${version} A`),
  );
});

test.each([
  ["Go", "example.com/a", component("pkg:golang/example.com/a@v1.2")],
  ["Go", "example.com/a/b/c", component("pkg:golang/example.com/a/b@v1.0.0#c", { name: "example.com/a/b/c" })],
  ["Go", "example.com/a/b", component("pkg:golang/example.com/a/b@v1.0.0#c")],
  ["Debian", "gtk+3.0", component("pkg:deb/debian/libgtk@9?upstream=gtk+3.0@1+dfsg-1")],
  ["Hex", "plug", component("pkg:hex/plug@1.0.0")],
])("in %s, %s is found by its purl", (ecosystem, name, each) => {
  expect(found(cyclonedx([each]), feedOf(record("A", ecosystem, name, before("2.0.0"))))).toHaveLength(1);
});

test("names are compared as their ecosystem does, and a listed version counts", () => {
  const listed = { id: "L", affected: [{ package: { ecosystem: "PyPI", name: "Zope.Interface" }, versions: ["4.0"] }] };
  const feed = feedOf(
    listed,
    record("G", "Go", "github.com/Big/x", before("1.1.0")),
    record("S", "npm", "@s/a", before("2.0.0")),
  );
  const sbom = cyclonedx([
    "pkg:pypi/zope_interface@4.0.0",
    "pkg:golang/github.com/big/x@1.0.0",
    "pkg:npm/%40s/a@1.0.0",
    "pkg:npm/a@1.0.0",
  ]);
  expect(found(sbom, feed)).toEqual([
    "pkg:pypi/zope-interface@4.0.0 L",
    "pkg:golang/github.com/big/x@v1.0.0 G",
    "pkg:npm/%40s/a@1.0.0 S",
  ]);
});

test("aliases and repeats are one finding with the best score, and a withdrawn record is none", () => {
  const feed = feedOf(
    record("GO-1", "npm", "a", before("2.0.0"), { aliases: ["GHSA-1"] }),
    record("GHSA-1", "npm", "a", before("2.0.0"), { aliases: ["CVE-1"], ...scored() }),
    record("OLD", "npm", "a", before("2.0.0"), { withdrawn: "2020-01-01T00:00:00Z" }),
  );
  expect(scan(cyclonedx([PURL, `${PURL}?x=y`]), feed).matches).toMatchObject([{ vulnerability: "CVE-1", score: 7.5 }]);
});

test("what cannot be judged is undecided, not clean", () => {
  const feed = feedOf(record("A", "npm", "a", before("2.0.0")), record("M", "RubyGems", "m", before("2")));
  expect(scan(cyclonedx(["pkg:npm/a@latest", "pkg:npm/a", "pkg:gem/m@1"]), feed)).toMatchObject({
    matches: [],
    undecided: ["pkg:gem/m@1 M", "pkg:npm/a A", "pkg:npm/a@latest A"],
  });
});

test("so are a malformed purl, and an advisory that names only commits", () => {
  const ranges = [{ type: "GIT", events: before("abc123") }];
  const feed = feedOf({ id: "G", affected: [{ package: { ecosystem: "npm", name: "a" }, ranges }] });
  expect(scan(cyclonedx([PURL, { name: "b", purl: "npm/b@1" }]), feed).undecided).toEqual([
    "npm/b@1 (not a purl)",
    `${PURL} G`,
  ]);
});

test("a Debian package is matched by its source and its release", () => {
  const feed = feedOf(
    record("D12", "Debian:12", "zlib", before("1:1.3-1")),
    record("D11", "Debian:11", "zlib", before("1:1.3-1")),
  );
  const ids = (...components) => scan(cyclonedx(components), feed).matches.map(({ vulnerability }) => vulnerability);
  const binary = "pkg:deb/debian/zlib1g@1:1.2-1";
  expect(ids(`${binary}?distro=debian-12.5&upstream=zlib`)).toEqual(["D12"]);
  expect(ids(`${binary}?distro=bullseye&upstream=zlib`)).toEqual(["D11"]);
  expect(ids(`${binary}?distro=debian-12&upstream=zlib%401:1.3-1`)).toEqual([]);
  expect(ids("pkg:deb/debian/zlib@1.4-1")).toEqual(["D11", "D12"]);
  expect(ids("pkg:deb/debian/zlib@1.4-1?epoch=1")).toEqual([]);
  const source = component(binary, { properties: [{ name: "aquasecurity:trivy:SrcName", value: "zlib" }] });
  expect(ids({ type: "operating-system", name: "debian", version: "12" }, source)).toEqual(["D12"]);
});

test("a feed may be zipped, and keeps the latest of a record", () => {
  const newer = { ...record("A-1", "npm", "a", before("0.5.0")), modified: "2021-01-01T00:00:00Z" };
  const files = [
    ["all.zip", zipSync({ "A-1.json": bytes(newer) })],
    ["A-1.json", FEED.advisories[0].bytes],
    ["README", bytes("x")],
  ];
  expect(found(cyclonedx([PURL, "pkg:npm/a@0.1.0"]), new Feed(readAdvisories(files)))).toEqual(["pkg:npm/a@0.1.0 A-1"]);
  expect(thrownBy(() => readAdvisories([["all.zip", bytes("x")]])).message).toStartWith("all.zip");
});

test.each([
  ["pypi", "PyPI"],
  [" npm ", "npm"],
  ["golang", "Go"],
  ["debian:12", "Debian"],
])("the ecosystem %p is refused", (given, meant) => {
  const { message } = thrownBy(() => feedOf(record("A", given, "a", before("1"))));
  expect(message).toMatch(new RegExp(`^0.json .*ecosystem.*OSV spells it ${meant}`, "s"));
});

test("an ecosystem that is merely unknown is passed over", () => {
  expect(feedOf(record("A", "Red Hat", "a", before("1"))).entries).toEqual([]);
});

const [APP, MIDDLE, SERIAL] = ["pkg:npm/app@1", "pkg:npm/middle@1", "3e671687-395b-41f5-a30f-a58921a69b79"];
const application = (...direct: string[]) =>
  cyclonedx([PURL, MIDDLE], {
    serialNumber: `urn:uuid:${SERIAL}`,
    metadata: { component: component(APP) },
    dependencies: [
      { ref: APP, dependsOn: [MIDDLE, ...direct] },
      { ref: MIDDLE, dependsOn: [PURL] },
    ],
  });
const within = (whole: string, part = "pkg:npm/a") =>
  openvex(statement("A-1", { "@id": whole, subcomponents: [{ "@id": part }] }, "fixed"));
const cycloneVex = (affects: object) =>
  cyclonedx([], { vulnerabilities: [{ id: "CVE-1", analysis: { state: "false_positive" }, affects: [affects] }] });
const csaf = (purl: string) => ({
  document: { tracking: {} },
  product_tree: {
    branches: [{ branches: [{ product: { product_id: "p", product_identification_helper: { purl } } }] }],
  },
  vulnerabilities: [{ cve: "CVE-1", product_status: { known_not_affected: ["p"] } }],
});
const [hide, show] = [statement("CVE-1", PURL, "not_affected"), statement("A-1", PURL, "affected")];

test.each([
  ["the package", openvex(hide), "not_affected"],
  ["every version", openvex(statement("cve-1", "pkg:npm/a", "fixed")), "fixed"],
  ["another version", openvex(statement("CVE-1", "pkg:npm/a@1.0.1", "fixed")), "affected"],
  ["another qualifier", openvex(statement("CVE-1", `${PURL}?arch=x`, "fixed")), "affected"],
  ["another vulnerability", openvex(statement("CVE-2", PURL, "fixed")), "affected"],
  ["the application", within(APP), "fixed"],
  ["another part of it", within(APP, MIDDLE), "affected"],
  ["another application", within("pkg:npm/other"), "affected"],
  ["its only dependent", within(MIDDLE), "fixed"],
  ["a newer statement", openvex({ ...hide, timestamp: "2021-01-01T00:00:00Z" }, show), "not_affected"],
  ["a tie", openvex(show, hide), "affected"],
  ["a tie, reversed", openvex(hide, show), "affected"],
  ["OpenVEX 0.0.1", { statements: [{ vulnerability: "CVE-1", products: [PURL], status: "fixed" }] }, "fixed"],
  ["a BOM-Link", cycloneVex({ ref: `urn:cdx:${SERIAL}/1#${encodeURIComponent(PURL)}` }), "not_affected"],
  ["another BOM's link", cycloneVex({ ref: `urn:cdx:0${SERIAL.slice(1)}/1#${PURL}` }), "affected"],
  ["other listed versions", cycloneVex({ ref: PURL, versions: [{ version: "0.9.0" }] }), "affected"],
  ["no listed versions", cycloneVex({ ref: PURL, versions: [] }), "not_affected"],
  ...[
    ["npm/*", "not_affected"],
    ["npm/>=0.5.0|<2.0.0", "not_affected"],
    ["semver/<0.2.0|>=0.5.0|<=1.0.0", "not_affected"],
    ["generic/<2.0", "not_affected"],
    ["npm/0.9.0|1.0.0", "not_affected"],
    ["npm/<1.0.0", "affected"],
    ["npm/<0.5.0|>=2.0.0", "affected"],
    ["npm/>=0.5.0|!=1.0.0|<2.0.0", "affected"],
    ["npm/0.9.0", "affected"],
    ["unheard-of/<2", "affected"],
  ].map(([range, status]) => [range, cycloneVex({ ref: PURL, versions: [{ range: `vers:${range}` }] }), status]),
  ["CSAF", csaf(PURL), "not_affected"],
  ["CSAF, another package", csaf(MIDDLE), "affected"],
])("VEX about %s", (_, vex, status) => {
  expect(scan(application(), FEED, vex).matches).toMatchObject([{ status }]);
});

test("a statement about one dependent hides nothing that is also used directly", () => {
  expect(scan(application(PURL), FEED, within(MIDDLE)).matches).toMatchObject([{ status: "affected" }]);
});

/** Damaged SBOMs, VEX documents, OSV records, versions and package databases give an answer or a clear error. */
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { zipSync } from "fflate";
import { ECOSYSTEMS } from "../../lib/inventory/ecosystems.ts";
import { Feed, readAdvisories } from "../../lib/inventory/feed.ts";
import { matchSbom } from "../../lib/inventory/match.ts";
import { packageKey, parsePurl, spellingsOf } from "../../lib/inventory/purl.ts";
import { readSbom } from "../../lib/inventory/sbom.ts";
import { readInstalled } from "../../lib/inventory/system/installed.ts";
import { versHolds } from "../../lib/inventory/vers.ts";
import { readVex } from "../../lib/inventory/vex.ts";
import { functionsOf } from "../../lib/inventory/vulnerable-functions.ts";
import { memoryView } from "../../lib/memory-view.ts";
import { rootedView } from "../../lib/rooted-view.ts";
import { ROOT } from "../support/assay.ts";
import { damagedBytes, damagedJson, damagedText, fuzz } from "../support/damage.ts";
import { before, bytes, cyclonedx, record, scored } from "./documents.ts";

const examples = (folder: string) => {
  const path = join(ROOT, "examples/determinism", folder);
  return readdirSync(path).map((name) => JSON.parse(readFileSync(join(path, name), "utf8")));
};
const [RECORDS, SBOMS, VEXES] = ["feed", "sboms", "vex"].map(examples);
const feedIn = (name: string, content: Uint8Array) => new Feed(readAdvisories([[name, content]]));
const FEED = new Feed(readAdvisories(RECORDS.map((each) => ["a.json", bytes(each)])));
const READ_SBOMS = SBOMS.map((each) => readSbom(bytes(each), "sbom"));
const STATEMENTS = VEXES.flatMap((each) => readVex(bytes(each), "vex").statements);
const anyJson = (documents: unknown[]) => fc.oneof(...documents.map(damagedJson));

const SPDX_3 = {
  "@context": "https://spdx.org/rdf/3.0.1/spdx-context.jsonld",
  "@graph": [
    { type: "SpdxDocument", rootElement: ["a"] },
    { type: "software_Package", spdxId: "a", name: "a", software_packageUrl: "pkg:golang/example.com/a@v1.2" },
    {
      type: "software_Package",
      spdxId: "b",
      externalIdentifier: [{ externalIdentifierType: "packageUrl", identifier: "pkg:npm/b@1.0.0" }],
    },
    { type: "Relationship", relationshipType: "dependsOn", from: "a", to: ["b"] },
  ],
};
const XML = `<?xml version="1.0"?><bom xmlns="http://cyclonedx.org/schema/bom/1.5"><components><component bom-ref="a"><name>a&amp;b</name>
<purl>pkg:npm/a@1.0.0</purl><properties><property name="n"><![CDATA[v]]></property></properties></component></components>
<dependencies><dependency ref="a"><dependency ref="b"/></dependency></dependencies></bom>`;

test("SBOMs", () =>
  fuzz(fc.oneof(anyJson([...SBOMS, SPDX_3]), damagedText(XML)), (text) =>
    matchSbom(readSbom(bytes(text), "sbom"), FEED, STATEMENTS),
  ));

test.each(
  [
    ["nested more than 256 deep", `<bom>${"<a>".repeat(300)}${"</a>".repeat(300)}</bom>`],
    ["more than 4194304 tags", "<".repeat(2 ** 22 + 1)],
    ["a list of more than 1048576 items", cyclonedx([], { components: new Array(2 ** 20 + 1).fill(0) })],
  ].map(([cause, document]) => [cause, bytes(document)]),
)("an SBOM is refused for %s", (cause, document) => {
  expect(() => readSbom(document, "sbom")).toThrow(cause);
});

test("VEX documents", () =>
  fuzz(anyJson(VEXES), (text) => {
    const { statements } = readVex(bytes(text), "vex");
    for (const sbom of READ_SBOMS) matchSbom(sbom, FEED, statements);
  }));

test("OSV records", () => {
  const go = record("GO-1", "Go", "example.com/a", [...before("2.0.0"), { limit: "3.0.0" }], scored());
  go.affected[0].ecosystem_specific = {
    imports: [{ path: "example.com/a", symbols: ["T.M"] }],
    affects: { functions: ["a.(*T).M"] },
  };
  return fuzz(anyJson([...RECORDS, go]), (text) => {
    const feed = feedIn("a.json", bytes(text));
    for (const { affected } of feed.entries) functionsOf(affected);
    for (const sbom of READ_SBOMS) matchSbom(sbom, feed, []);
  });
});

const AFFECTED = readSbom(bytes(cyclonedx(["pkg:npm/a@1.0.0"])), "sbom");
const ADVISORY = record("A-1", "npm", "a", before("2.0.0"));

test("a file may hold an array of records, and a bad one is named", () => {
  const { advisories } = feedIn("a.json", bytes([ADVISORY, { ...ADVISORY, id: "B-1" }]));
  expect(advisories.map((each) => JSON.parse(Buffer.from(each.bytes).toString()).id)).toEqual(["A-1", "B-1"]);
  expect(() => feedIn("a.json", bytes([ADVISORY, {}]))).toThrow("record 2 of a.json");
});

test.each([[[]], [[{ fixed: "2.0.0" }]], [[{ Introduced: "0" }, { fixed: "2.0.0" }]], [undefined]])(
  "the events %j do not say that a version is unaffected",
  (events) => {
    const damaged = record("A-1", "npm", "a", events);
    if (!events) damaged.affected[0].ranges = undefined;
    expect(matchSbom(AFFECTED, feedIn("a.json", bytes(damaged)), []).undecided).toEqual(["pkg:npm/a@1.0.0 A-1"]);
  },
);

test.each([0, 6])("an archive of records, compressed at level %d, is refused or gives the same findings", (level) => {
  const whole = Buffer.from(
    zipSync({ "A-1.json": bytes(ADVISORY), "B-1.json": bytes({ ...ADVISORY, id: "B-1" }) }, { level, mtime: 1e12 }),
  );
  // The entries and the directory are damaged apart, since the same change to both renames a file.
  const parts = Object.values(Object.groupBy(whole.keys(), (offset) => `${offset < whole.indexOf("PK\x01\x02")}`));
  return fuzz(fc.oneof(...parts.map((offsets) => damagedBytes(whole, offsets))), (archive) => {
    const feed = feedIn("all.zip", archive);
    // An empty feed is refused by whoever asks for it.
    if (feed.advisories.length > 0) expect(matchSbom(AFFECTED, feed, []).matches).toHaveLength(2);
  });
});

test("each order of versions is an order", () => {
  const spellings = [
    "1.2.3-rc.1+b",
    "1!2.0.post1.dev2",
    "1:2.30~rc1+dfsg-1.1",
    "1.02b_pre3_p1~abc-r4",
    "1.0-M1.Final",
    "go1.21rc2",
  ];
  const version = fc.oneof(...spellings.map(damagedText));
  const orderings = [...new Set(ECOSYSTEMS.flatMap(({ ordering }) => ordering ?? []))];
  return fuzz(fc.tuple(version, version), ([a, b]) => {
    for (const ordering of orderings) {
      const [forth, back] = [ordering(a, b), ordering(b, a)];
      expect(forth === undefined ? back === undefined : Math.sign(forth) + Math.sign(back) === 0).toBe(true);
      expect(ordering(a, a) ?? 0).toBe(0);
    }
    versHolds(`vers:pypi/>=${a}|<${b}`, "1.0");
  });
});

test("a purl's spellings are purls of the same package", () => {
  const purls = [
    "pkg:deb/debian/a@1:2-3?epoch=1&upstream=b%401",
    "pkg:golang/A.b/c@v1.2#d",
    "pkg:npm/%40a/b@1",
    "pkg:maven/a/b@1",
    "pkg:swift/a/b@1",
  ];
  return fuzz(fc.oneof(...purls.map(damagedText)), (text) => {
    const purl = parsePurl(text);
    if (purl) expect(spellingsOf(text).map((each) => packageKey(parsePurl(each)))).toContain(packageKey(purl));
  });
});

const DATABASES = {
  "etc/os-release": 'NAME="Debian GNU/Linux"\nID=debian\nVERSION_ID="12"\n',
  "var/lib/dpkg/status":
    "Package: a\nStatus: install ok installed\nArchitecture: amd64\nSource: s (1:1-1)\nVersion: 1\nDescription: x\n y\n\nPackage: b\nVersion: 2\n",
  "var/lib/dpkg/diversions": "/a\n/a.real\n:\n",
  "var/lib/dpkg/info/a:amd64.list": "/.\n/etc\n/etc/os-release\n/a\n",
  "var/lib/dpkg/info/b.md5sums": "0123  etc/os-release\n",
  "lib/apk/db/installed": "C:Q1\nP:c\nV:1-r0\nA:x86_64\no:s\nF:etc\nR:os-release\n\nP:d\nV:2-r0\n",
};
function installedIn(changes: Record<string, string>) {
  const files = Object.entries({ ...DATABASES, ...changes }).map(([path, text]) => [path, bytes(text)]);
  return readInstalled(rootedView(memoryView("/", new Map(files))));
}

test("package databases", () => {
  const changes = Object.entries(DATABASES).map(([path, text]) =>
    damagedText(text).map((damaged) => ({ [path]: damaged })),
  );
  return fuzz(fc.oneof(...changes), (change) => {
    const { packages, ownersOf } = installedIn(change);
    for (const { purl } of packages) spellingsOf(purl);
    ownersOf("/etc/os-release");
  });
});

test.each([
  ["var/lib/dpkg/status", "Package: a\nVersion: 1\n\nPackage: b\nStatus: install ok installed\nVers"],
  ["var/lib/dpkg/status", "Package: a\nVersion: 1\nPackage: b\nVersion: 2\n"],
  ["var/lib/dpkg/status", "\0".repeat(100)],
  ["lib/apk/db/installed", "P:c\nV:1-r0\n\nP:d\n"],
  ["lib/apk/db/installed", "P:c\nV:1-r0\nP:d\nV:2-r0\n"],
])("a package that %s has lost is not passed over in silence: %j", (path, text) => {
  expect(installedIn({}).unlisted).toEqual([]);
  expect(installedIn({ [path]: text }).unlisted).toMatchObject([{ code: "damaged-package-database" }]);
});

/** When a result counts as blind, and why a scanner may miss a package. */
import { expect, test } from "bun:test";
import { baselineOf, blindness } from "../../lib/determinism/baseline.ts";
import { normalise } from "../../lib/determinism/findings.ts";
import { sbomSource } from "../../lib/determinism/subject.ts";
import { before, bytes, component, cyclonedx, feedOf, record } from "../inventory/documents.ts";

const FEED = feedOf(record("N", "npm", "a", before("2.0.0")), record("D", "Debian", "zlib", before("2")));
const [NPM, DEBIAN] = ["pkg:npm/a@1.0.0", "pkg:deb/debian/zlib1g@1"];
const BASELINE = baselineOf(
  {
    sbom: sbomSource("sbom", bytes(cyclonedx([NPM, component(`${DEBIAN}?upstream=zlib`, { name: "zlib1g" })]))),
    vex: [],
  },
  FEED,
);

test.each([
  ["a whole ecosystem is missed", [[NPM, "N"]], {}, ["it reports nothing in Debian"]],
  ["it has no database for that one", [[NPM, "N"]], { ecosystems: ["npm"] }, []],
  ["it has none at all", [], { ecosystems: [] }, ["no database to look in Debian", "no database to look in npm"]],
  [
    "a package or an id is spelled otherwise",
    [
      [NPM, "OWN-1"],
      ["pkg:deb/debian/zlib@1", "D"],
    ],
    {},
    [],
  ],
  [
    "its findings are unrelated",
    [
      ["pkg:npm/b@1", "X"],
      [DEBIAN, "D"],
    ],
    {},
    ["only other packages and advisories in npm"],
  ],
  [
    "a vendor's findings are unrelated",
    [
      ["pkg:npm/b@1", "X"],
      [DEBIAN, "D"],
    ],
    { vendorDatabase: true },
    [],
  ],
])("blindness, when %s", (_, reported, sight, reasons) => {
  const findings = normalise(
    reported.map(([purl, vulnerability]) => ({ purl, vulnerability })),
    FEED,
  );
  expect(blindness(BASELINE, findings, { ecosystems: null, vendorDatabase: false, ...sight })).toEqual(
    reasons.map((reason) => expect.stringContaining(reason)),
  );
});

test("a package that is advised under its source is marked", () => {
  expect(BASELINE.traits).toEqual([[DEBIAN, ["binary"]]]);
});

/** Shuffles and subsets keep a subject's meaning. */
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { baselineOf } from "../../lib/determinism/baseline.ts";
import { shuffle } from "../../lib/determinism/shuffle.ts";
import { pair, sbomSource, textsOf, vexSource } from "../../lib/determinism/subject.ts";
import { partsOf, subset } from "../../lib/determinism/subset.ts";
import { Feed, readAdvisories } from "../../lib/inventory/feed.ts";
import {
  before,
  bytes,
  component,
  cyclonedx,
  feedOf,
  openvex,
  record,
  scored,
  statement,
} from "../inventory/documents.ts";
import { ROOT } from "../support/assay.ts";

const subjectOf = ({ sbom, vex }) => ({
  sbom: sbomSource("sbom", bytes(sbom)),
  vex: vex.map((each) => vexSource("vex", bytes(each))),
});
const findings = (subject, feed) => baselineOf(subject, feed).findings;

const FEED = feedOf(
  ...["a", "b", "c"].flatMap((name) => [
    record(`GHSA-${name}`, "npm", name, before("2.0.0"), { aliases: [`CVE-${name}`], ...scored() }),
    record(`OTHER-${name}`, "npm", name, before("1.5.0"), { aliases: [`CVE-${name}`] }),
  ]),
);
const one = fc.constantFrom;
const purl = fc
  .tuple(one("a", "b", "c", "d"), one("@1.0.0", "@1.7.0", "@2.0.0"), one("", "?arch=x"))
  .map((parts) => `pkg:npm/${parts.join("")}`);
const anyComponent = fc
  .tuple(purl, fc.array(purl, { maxLength: 2 }))
  .map(([own, inner]) => component(own, { components: inner.map((each) => component(each)) }));
const anyStatement = fc
  .tuple(
    one("CVE-", "GHSA-"),
    one("a", "b", "c"),
    purl,
    one("affected", "not_affected", "fixed", "under_investigation"),
    one(undefined, "2021-01-01T00:00:00Z"),
  )
  .map(([scheme, name, product, status, timestamp]) => statement(scheme + name, product, status, { timestamp }));

test("shuffling never changes the reference's findings", () => {
  let hidden = 0;
  fc.assert(
    fc.property(
      fc.array(anyComponent),
      fc.array(fc.array(anyStatement, { size: "medium" }), { maxLength: 2 }),
      fc.nat(),
      (components, statements, seed) => {
        const subject = subjectOf({ sbom: cyclonedx(components), vex: statements.map((each) => openvex(...each)) });
        const expected = findings(subject, FEED);
        hidden += expected.filter(({ status }) => status !== "affected").length;
        expect(findings(subjectOf(shuffle(subject, seed, FEED)), FEED)).toEqual(expected);
      },
    ),
    { seed: 4, numRuns: 150 },
  );
  expect(hidden).toBeGreaterThan(20);
});

const example = (folder: string) =>
  readdirSync(join(ROOT, "examples/determinism", folder)).map((name) => [
    name,
    readFileSync(join(ROOT, "examples/determinism", folder, name)),
  ]);
const XML = `<bom xmlns="http://cyclonedx.org/schema/bom/1.6" version="1"><components>${[
  "router@1.7.0",
  "cookies@0.4.1",
  "logger@1.0.0",
]
  .map(
    (name) =>
      `<component type="library" bom-ref="${name}"><name>a &amp; b</name><purl>pkg:npm/example-${name}</purl></component>`,
  )
  .join(
    "\n",
  )}</components><dependencies><dependency ref="router@1.7.0"><dependency ref="logger@1.0.0"/></dependency></dependencies></bom>`;
const SUBJECTS = pair(
  [...example("sboms"), ["xml", bytes(XML)]].map((file) => sbomSource(...file)),
  example("vex").map((file) => vexSource(...file)),
);

test.each(SUBJECTS.map((subject) => [subject.sbom.name, subject]))(
  "%s keeps its findings in any order, and loses them with its parts",
  (_, subject) => {
    const feed = new Feed(readAdvisories(example("feed")));
    const expected = findings(subject, feed);
    const orders = [1, 2, 3, 4, 5, 6].map((seed) => shuffle(subject, seed, feed));
    expect(expected.length).toBeGreaterThan(0);
    for (const texts of orders) expect(findings(subjectOf(texts), feed)).toEqual(expected);
    expect(
      new Set(
        orders.map(({ sbom }) =>
          subjectOf({ sbom, vex: [] })
            .sbom.components.map(({ ref }) => ref)
            .join(),
        ),
      ).size,
    ).toBeGreaterThan(1);
    expect(shuffle(subject, 1, feed)).toEqual(orders[0]);

    expect(
      findings(
        subset(subject, () => true),
        feed,
      ),
    ).toEqual(expected);
    const empty = subset(subject, () => false);
    expect([findings(empty, feed), empty.vex, empty.sbom.dependencies, partsOf(empty)]).toEqual([[], [], [], []]);
  },
);

test("statements that contradict by an alias keep their order, and others and ordered lists behave as they should", () => {
  const [first, second] = [
    statement("CVE-a", "pkg:npm/a", "fixed"),
    statement("GHSA-a", "pkg:npm/a@1.0.0", "affected"),
  ];
  const others = ["b", "c", "d"].map((name) => statement(`CVE-${name}`, "pkg:npm/a", "fixed"));
  const subject = subjectOf({
    sbom: cyclonedx([], { externalReferences: [1, 2, 3, 4] }),
    vex: [openvex(first, ...others, second)],
  });
  const orders = Array.from({ length: 40 }, (_, seed) => shuffle(subject, seed, FEED));
  const names = orders.map(({ vex }) =>
    JSON.parse(vex[0]).statements.map(({ vulnerability, status }) => `${vulnerability.name} ${status}`),
  );
  for (const order of names)
    expect(order.filter((name) => name.includes("-a "))).toEqual(["CVE-a fixed", "GHSA-a affected"]);
  expect(new Set(names.map(String)).size).toBeGreaterThan(15);
  for (const { sbom } of orders) expect(JSON.parse(sbom)).toEqual(JSON.parse(textsOf(subject).sbom));
});

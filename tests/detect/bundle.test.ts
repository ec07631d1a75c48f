/** A trace's bundle: every digest is derived again, and a careful forgery is refused. */
import { afterAll, beforeAll, expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { traceBundle } from "../../lib/detect/bundle.ts";
import { rerunTrace } from "../../lib/detect/job.ts";
import { documentIn, openBundle } from "../../lib/evidence/bundle.ts";
import { createHost } from "../../lib/host/host.ts";
import { Measurement } from "../../lib/measure/measurement.ts";
import { forge } from "../support/bundles.ts";
import { thrownBy } from "../support/errors.ts";
import { tempFolder } from "../support/temp.ts";
import { changed, PACK, traced } from "./project.ts";

const repository = changed();
const folder = tempFolder({ "ldap.json": JSON.stringify(PACK) });
const host = createHost({ read: [folder.path, repository.path], run: ["git"] });
const open = (name: string) => openBundle(host.files, folder.join(name), [traceBundle]);

beforeAll(() =>
  traced(repository.path, {
    family: ["command-injection", PACK.family],
    pack: [folder.join("ldap.json")],
    output: folder.join("bundle"),
  }),
);
afterAll(() => {
  for (const each of [repository, folder]) each[Symbol.dispose]();
});

/** Opens a copy in which one document was edited, and every file's digest rewritten. */
function refusalOf(name: string, edit: (document) => unknown) {
  const copy = crypto.randomUUID();
  cpSync(folder.join("bundle"), folder.join(copy), { recursive: true });
  forge(folder.join(copy), {
    [name](text) {
      const document = JSON.parse(text);
      edit(document);
      return `${JSON.stringify(document, null, 2)}\n`;
    },
  });
  return thrownBy(() => open(copy));
}

test("it names six digests, measures the same population, and reproduces with the pack that it retains", async () => {
  const bundle = open("bundle");
  const { inputs } = bundle.manifest;
  expect(Object.keys(inputs).sort().join()).toBe("acquisition,analyzer,configuration,facts,input,population");
  expect(documentIn(bundle.documents, "measurement.json", Measurement)).toMatchObject({
    population: { digest: inputs.population, size: 1 },
    rates: { operationsDecided: { k: 1, n: 1 } },
  });
  expect(await rerunTrace(host, repository.path, bundle)).toEqual({ changedInputs: [], differences: [] });
});

test.each([
  ["analyzer", (records) => Object.assign(records.analyzer, { version: "9.9.9" })],
  ["facts", (records) => records.facts.packs.pop()],
  ["acquisition", (records) => records.acquisition.maxBlobBytes++],
  ["configuration", (records) => records.configuration.families.pop()],
  ["population", (records) => Object.assign(records.population[0], { base: null })],
  ["input", (records) => records.input.head.pop()],
])("the %s digest is refused by name when its record does not give it", (name, edit) => {
  expect(refusalOf("provenance.json", edit)).toMatchObject({
    code: "digest-underivable",
    fault: "instrument",
    message: expect.stringContaining(`the ${name} digest`),
  });
});

const outsider = { finding: 0, name: "x", declaration: `sha256:${"0".repeat(64)}` };

test.each([
  ["a verdict raised", "report.json", (report) => Object.assign(report.operations[0], { verdict: "blocking" })],
  ["a claim dropped", "observations.json", (seen) => seen.findings.pop()],
  ["another tree", "observations.json", (seen) => Object.assign(seen.revisions, { head: seen.revisions.base })],
  [
    "an opinion on a claim",
    "observations.json",
    (seen) => seen.opinions.push({ ...outsider, leaning: "likely-safe", rationale: "" }),
  ],
  ["a better rate", "measurement.json", (measured) => measured.runtime.n++],
])("%s is refused", (_, name, edit) => {
  expect(refusalOf(name, edit).code).toBe("replay-mismatch");
});

test("a review that signs nothing is refused", () => {
  const review = (pack: string) => ({ pack, publicKey: "1".repeat(64), signature: "2".repeat(128) });
  expect(refusalOf("observations.json", (seen) => seen.reviews.push(review(seen.builtIn[0]))).code).toBe(
    "review-broken",
  );
});

test("a rerun names the finding that was left out", async () => {
  const bundle = open("bundle");
  const observations = JSON.parse(Buffer.from(bundle.documents.get("observations.json")).toString());
  const edited = Buffer.from(JSON.stringify({ ...observations, findings: [] }));
  const documents = new Map(bundle.documents).set("observations.json", edited);
  expect((await rerunTrace(host, repository.path, { ...bundle, documents })).differences).toEqual([
    "only now: reports.js:5 command-injection unguarded",
  ]);
});

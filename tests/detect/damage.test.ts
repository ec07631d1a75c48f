/** Damaged source never discharges a defect, and a damaged document gives a clear error. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { readLabels, readPopulation } from "../../lib/detect/admission/cases.ts";
import { checkClaims } from "../../lib/detect/admission/claims.ts";
import { Draft, MANIFEST_SCHEMA, readManifest } from "../../lib/detect/admission/manifest.ts";
import { Budget, requireDerived } from "../../lib/detect/budget.ts";
import { Declaration } from "../../lib/detect/extensions.ts";
import { accessOf } from "../../lib/detect/request.ts";
import { parseDocument } from "../../lib/evidence/document.ts";
import { BUILT_IN_PACKS, FactPack } from "../../lib/facts/families.ts";
import { damagedJson, damagedText, fuzz } from "../support/damage.ts";
import { budget, CLAIMS, CRITERIA, LABELS_HEAD, PAIR_LABEL, POPULATION_HEAD, tsv } from "./admission/study.ts";
import { express, flask, run } from "./core/support.ts";

const ORIGIN = { name: "file" };

function damagedHandlers(name: string) {
  const paragraphs = readFileSync(`${import.meta.dir}/core/soundness/${name}`, "utf8").split("\n\n");
  return fc.oneof(...paragraphs.map((text) => damagedText(text.replace(/^(?:#.*\n|\^|\S+> ?)/gm, ""))));
}

test.each([
  ["app.js", express, "exec(req.query.first);", ["control.js.txt", "families.js.txt", "mutation.js.txt"]],
  ["app.py", flask, 'os.system(request.args["first"])', ["python.py.txt"]],
])("beside a damaged handler, the defect in %s is reported or the file is named", (file, app, defect, samples) =>
  fuzz(
    fc.oneof(...samples.map(damagedHandlers)),
    async (body) => {
      const files = app([defect, body]);
      const line = files[file].split("\n").findIndex((text) => text.includes(defect)) + 1;
      const { findings, coverage } = await run(files);
      const isReported = findings.some((each) => each.line === line && each.judgment !== "discharged");
      expect(isReported || coverage.unread.some((each) => each.file === file)).toBe(true);
    },
    40,
  ),
);

test("a damaged fact pack is refused, or can be used", () => {
  const files = express([
    'if (/^\\w+$/.test(x)) exec("ls " + x); res.send(escape(x)); fs.readFile(path.basename(x)); fetch(x);',
  ]);
  const packs = fc.oneof(...BUILT_IN_PACKS.map(damagedJson));
  return fuzz(packs, (text) => run(files, undefined, [parseDocument(FactPack, Buffer.from(text), ORIGIN)]), 60);
});

const DECLARATION = {
  schema: "assay.trace-extension/v1",
  role: "witness",
  name: "w",
  command: ["./run", "{dir}/w.js"],
  timeoutMs: 1,
  read: ["{dir}/data"],
  run: ["sh"],
  env: ["A"],
};

test("a damaged declaration, whose grants are worked out before it is checked", () =>
  fuzz(damagedJson(DECLARATION), (text) => {
    accessOf("/nowhere/w.json", JSON.parse(text));
    parseDocument(Declaration, Buffer.from(text), ORIGIN);
  }));

test("a damaged admission manifest", () => {
  const files = { population: "p.tsv", labels: "l.tsv", budget: "b.json" };
  const manifest = { schema: MANIFEST_SCHEMA, ...files, claims: CLAIMS, criteria: CRITERIA };
  const read = (text: string) => checkClaims(readManifest(Draft, Buffer.from(text), "m"), CLAIMS.families);
  read(JSON.stringify(manifest));
  return fuzz(damagedJson(manifest), read);
});

test("a damaged budget", () =>
  fuzz(damagedJson(JSON.parse(budget())), (text) =>
    requireDerived(parseDocument(Budget, Buffer.from(text), ORIGIN), "b"),
  ));

test("damaged tables", async () => {
  const population = tsv(POPULATION_HEAD, ["fix", "shop", "a".repeat(40), "b".repeat(40)]);
  const cases = readPopulation(Buffer.from(population), "p");
  await fuzz(damagedText(population), (text) => readPopulation(Buffer.from(text), "p"));
  await fuzz(damagedText(tsv(LABELS_HEAD, PAIR_LABEL)), (text) => readLabels(Buffer.from(text), "l", cases));
});

/** What counts, and what does not. */
import { afterAll, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { type Side, scorePair } from "../../../lib/detect/admission/pairs.ts";
import { scratchRepository } from "../../support/repository.ts";
import { budget, CLAIMS, CRITERIA, history, LABELS_HEAD, PAIR_LABEL, POPULATION_HEAD, study, tsv } from "./study.ts";

const LABEL = { family: "ssrf", file: "a.js", line: 7 };
const side = (...operations: object[]): Side => ({
  operations: operations.map((one) => ({ ...LABEL, judgment: "unguarded", ...one })),
  unread: [],
});
const UNREAD = { operations: [], unread: ["a.js"] };

test.each([
  ["a claim that the fix removes", side({}), side(), "paired"],
  ["fewer claims, though not none", side({}, { line: 9 }), side({ line: 9 }), "paired"],
  ["claims elsewhere after the fix", side({}), side({ file: "b.js" }, { family: "other" }), "paired"],
  ["a claim that only moves", side({}), side({ line: 8 }), "located"],
  ["a file that cannot be read after the fix", side({}), UNREAD, "located"],
  ["a claim on the next line", side({ line: 8 }), side(), "unseen"],
  ["a claim of another family", side({ family: "other" }), side(), "unseen"],
  ["an undecided operation", side({ judgment: "indeterminate" }), side(), "indeterminate"],
  ["a discharge beside it", side({ judgment: "indeterminate" }, { judgment: "discharged" }), side(), "discharged"],
  ["a file that was not read", UNREAD, side(), "unread"],
])("%s", (_, before, after, outcome) => {
  expect(scorePair(LABEL, before, after)).toBe(outcome);
});

const shop = history("shop");
afterAll(() => shop[Symbol.dispose]());

const failed = ({ gates }) => gates.filter(({ status }) => status !== "passed").map(({ name }) => name);

test.each([
  ["true", 3, []],
  ["false", 3, ["false alarms"]],
  ["true", 2, ["false alarms"]],
])("a claim on an ordinary commit that is labelled %s on line %d", async (verdict, line, gates) => {
  using s = study(shop);
  s.write("population.tsv", tsv(POPULATION_HEAD, s.pair, s.ordinary("admin", shop.alarming)));
  s.write("labels.tsv", tsv(LABELS_HEAD, PAIR_LABEL, ["admin", "command-injection", "admin.js", line, verdict]));
  await s.freeze();
  expect(failed(await s.admit())).toEqual(gates);
});

test("a family that needs a base is scored by revert, and one that is not claimed enters no rate", async () => {
  const routes = (guard: string): string => `const app = require("express")();
const { requireAdmin } = require("./auth");
app.delete("/users/:id", ${guard}(req, res) => res.json(require("./db").users.remove(req.params.id)));
`;
  const auth = "exports.requireAdmin = (req, res, next) => (req.user.admin ? next() : res.sendStatus(403));\n";
  using site = scratchRepository();
  const pair = [
    "route",
    site.path,
    site.commit({ "app.js": routes(""), "auth.js": auth }),
    site.commit({ "app.js": routes("requireAdmin, ") }),
  ];
  using s = study(shop);
  s.write("population.tsv", tsv(POPULATION_HEAD, s.pair, pair, s.ordinary("admin", shop.alarming)));
  s.write("labels.tsv", tsv(LABELS_HEAD, PAIR_LABEL, ["route", "missing-authorization", "app.js", 3]));
  const byRevert = ["missing-authorization"];
  await s.freeze({
    claims: { ...CLAIMS, families: [], byRevert },
    criteria: { ...CRITERIA, pairs: [{ name: "routes", families: byRevert, minimum: 1, minPairs: 1 }] },
  });
  const { decision, pairs, alarms, measurement } = await s.admit();
  expect(pairs).toMatchObject([
    { id: "fix", method: "not-claimed", outcome: null },
    { id: "route", method: "revert", outcome: "paired" },
  ]);
  expect({ decision, alarms }).toEqual({ decision: "GO", alarms: [] });
  expect(measurement.rates["criterion/routes"]).toMatchObject({ k: 1, n: 1 });
  expect(Object.keys(measurement.rates).join()).not.toContain("command-injection");
});

test("a case that cannot be read stays in its denominator", async () => {
  using broken = history("broken");
  using s = study(broken);
  await s.freeze();
  const blob = broken.repository.git("rev-parse", `${broken.fixed}:app.js`);
  rmSync(broken.repository.join(".git/objects", blob.slice(0, 2), blob.slice(2)));
  const report = await s.admit();
  expect(failed(report)).toEqual(["instrument failures", "budget", "paired: injection", "false alarms"]);
  expect(report.measurement).toMatchObject({
    rates: { "criterion/injection": { k: 0, n: 1 }, "false-alarms": { k: 1, n: 1 } },
    coverage: { unavailable: 2 },
    instrumentFailures: [{ subject: "fix (fixed)" }, { subject: "sum (commit)" }],
  });
});

test("a late reply fails the budget gate, which names the change, its time and the derivation", async () => {
  using s = study(shop);
  s.write("budget.json", budget({ large: 0 }));
  await s.freeze();
  const report = await s.admit();
  expect(failed(report)).toEqual(["budget"]);
  expect(report.gates.find(({ name }) => name === "budget")?.detail).toMatch(
    /sum: \w+\.\.\w+ took [\d.]+ ms; the budget is 0.0 ms \(set by/,
  );
});

test("a composition that the labels belie fails, and a criterion without a pair does not pass", async () => {
  using s = study(shop);
  await s.freeze(
    { claims: { ...CLAIMS, families: ["ssrf"] } },
    { composition: [{ family: "ssrf", language: "javascript", pairs: 1 }] },
  );
  const report = await s.admit();
  expect(failed(report)).toEqual(["composition", "paired: injection", "labelled operations discharged"]);
  expect(report.measurement.rates["criterion/injection"].n).toBe(0);
});

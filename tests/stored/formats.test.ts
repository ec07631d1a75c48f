/** What earlier versions stored must open today. record.ts makes each version's folder; none is ever edited. */
import { describe, expect, test } from "bun:test";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { authorize } from "../../lib/authority/authorize.ts";
import { envelopeOf } from "../../lib/authority/inventory.ts";
import { readProject } from "../../lib/bench/project.ts";
import { readLedger } from "../../lib/detect/admission/ledger.ts";
import { Budget, deriveBudget, requireDerived } from "../../lib/detect/budget.ts";
import { readTimings } from "../../lib/detect/records.ts";
import { readDataset } from "../../lib/determinism/dataset.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { parseDocument } from "../../lib/evidence/document.ts";
import { createHost } from "../../lib/host/host.ts";
import { qualificationObstacles } from "../../lib/selection/driver/admission.ts";
import { JOBS, openAnyBundle } from "../../scripts/bundle-kinds.ts";
import { assay, ROOT } from "../support/assay.ts";
import { readJson } from "../support/pr-tests.ts";
import { restoredRepository } from "../support/repository.ts";
import { tempFolder } from "../support/temp.ts";

const STORED = join(ROOT, "tests/fixtures/stored");
const BUNDLES = [...new Bun.Glob("**/SHA256SUMS").scanSync(STORED)].map(dirname).sort();
const host = createHost({ read: ["/"], run: ["git"] });

test.each(BUNDLES)("the bundle %s replays", async (name) => {
  const { documents } = await openAnyBundle(host, join(STORED, name));
  expect(documents.size).toBeGreaterThan(1);
});

test("every kind of bundle is stored under each of its scoring versions", async () => {
  const kinds = await Promise.all([...JOBS.values()].map(({ load }) => load()));
  const known = kinds.flatMap(({ kind, scoring }) => scoring.map((version) => `${kind} ${version}`));
  const manifests = BUNDLES.map((name) => readJson(join(STORED, name, "manifest.json")).predicate);
  expect(new Set(manifests.map(({ kind, scoring }) => `${kind} ${scoring}`))).toEqual(new Set(known));
});

describe.each(readdirSync(STORED).filter((name) => /^\d/.test(name)))("as version %s stored it", (version) => {
  const stored = (...names: string[]): string => join(STORED, version, ...names);

  test("a seal holds under its key", async () => {
    const { status, stdout } = await assay(["verify", stored("bundles/trace"), "--key", stored("seal.pub")]);
    expect(stdout).toMatch(/^signed +yes/m);
    expect(status).toBe(0);
  });

  test("a campaign's corpus and rows give the same qualification, whose pin holds", async () => {
    using history = restoredRepository(stored("campaign.export"));
    using out = tempFolder();
    cpSync(stored("campaign"), out.path, { recursive: true });
    const { status } = await assay(["pr-tests", "--mode", "qualify", "--root", history.path, "--out", out.path]);
    const qualification = stored("campaign/qualification.json");
    expect(readFileSync(out.join("qualification.json"), "utf8")).toBe(readFileSync(qualification, "utf8"));
    expect(status).toBe(0);

    const digest = digestBytes(readFileSync(qualification));
    const pins = { qualification, qualificationSha256: digest };
    const { identity } = readJson(stored("campaign/corpus.json"));
    expect(qualificationObstacles(host.files, pins, identity)).toEqual({ digest, obstacles: [] });
  });

  test.each([
    ["baseline", "main~1"],
    ["candidate", "main"],
  ] as const)("the signed reviews of a %s authorize its commit", async (route, revision) => {
    using history = restoredRepository(stored("audit.export"));
    history.git("switch", "--quiet", "--detach", revision);
    const envelope = stored("audit", route, envelopeOf(route, history.git("rev-parse", "HEAD")));
    expect((await authorize(host, readProject(host.files, history.path), envelope)).name).toBe(route);
  });

  test("a budget follows from its timings", () => {
    const budget = requireDerived(parseDocument(Budget, readFileSync(stored("budget.json")), { name: "" }), "");
    expect(deriveBudget(readTimings(host.files, [stored("timings")]), budget.policy)).toEqual(budget);
  });

  test("a ledger holds what its admission spent", () => {
    expect(readLedger(host.files, stored("ledger"))).toEqual([readJson(stored("bundles/admission/spending.json"))]);
  });

  test("a graph has the hash that was published for it", () => {
    const [graph] = readDataset([["app.graph.json", readFileSync(stored("app.graph.json"))]], []);
    expect(graph.missingSymbols).toEqual([]);
    expect(readFileSync(stored("bundles/determinism/results-reach.csv"), "utf8")).toContain(graph.hash);
  });
});

/** Each refusal, on real repositories and signatures, and what it leaves in the ledger. */
import { afterAll, expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { admit } from "../../../lib/detect/admission/admit.ts";
import { readLedger, spend } from "../../../lib/detect/admission/ledger.ts";
import { digestJson } from "../../../lib/evidence/digest.ts";
import { BUILT_IN_PACKS } from "../../../lib/facts/families.ts";
import { throwawayKey } from "../../support/bundles.ts";
import {
  budget,
  CLAIMS,
  CRITERIA,
  history,
  LABELS_HEAD,
  PAIR_LABEL,
  POPULATION_HEAD,
  rejection,
  type Study,
  study,
  tsv,
} from "./study.ts";

const shop = history("shop");
afterAll(() => shop[Symbol.dispose]());

const OTHER = digestJson("something else");
const PACK = { ...BUILT_IN_PACKS[0], title: "Ours" };
const stratum = (family: string, language: string, pairs = 1) => ({ composition: [{ family, language, pairs }] });

/** Freezes and signs, and then writes a file. */
const thenWrite =
  (name: string, content: (s: Study) => string | Uint8Array, changes = {}) =>
  async (s: Study) => {
    s.write("pack.json", JSON.stringify(PACK));
    await s.freeze(changes);
    s.write(name, content(s));
  };

const REFUSED: [what: string, code: string, message: string, arrange: (s: Study) => Promise<unknown>][] = [
  [
    "a manifest that only calls itself reviewed",
    "unreviewed",
    "proves nothing",
    async (s) => {
      await s.freeze({ reviewed: true });
      rmSync(s.request.signature);
    },
  ],
  [
    "a signature by an untrusted key",
    "unreviewed",
    "no trusted key",
    thenWrite("reviewer.pub", () => throwawayKey().publicPem),
  ],
  [
    "criteria that were eased after signing",
    "unreviewed",
    "changed after signing",
    async (s) => {
      s.draft({ ...(await s.freeze()), criteria: { ...CRITERIA, withinBudget: 0.5 } });
    },
  ],
  [
    "labels in the manifest",
    "labels-exposed",
    "in labels",
    async (s) => s.sign({ ...(await s.freeze()), labels: [PAIR_LABEL] }),
  ],
  [
    "a label in another field",
    "labels-exposed",
    "in cases.0.line",
    async (s) => s.sign({ ...(await s.freeze()), cases: [{ line: 3 }] }),
  ],
  [
    "labels in the population",
    "labels-exposed",
    "file, line",
    thenWrite("population.tsv", (s) => tsv([...POPULATION_HEAD, "File", "Line"], s.pair)),
  ],
  [
    "the labels under another name",
    "labels-exposed",
    "./labels.tsv",
    async (s) => s.sign({ ...(await s.freeze()), packs: ["./labels.tsv"] }),
  ],
  ["another analyzer", "analyzer-changed", "frozen.analyzer", (s) => s.freeze({}, { analyzer: OTHER })],
  ["other code under the same version", "analyzer-changed", "frozen.program", (s) => s.freeze({}, { program: OTHER })],
  [
    "an edited pack",
    "facts-changed",
    "frozen.facts",
    thenWrite("pack.json", () => JSON.stringify({ ...PACK, title: "New" }), { packs: ["pack.json"] }),
  ],
  [
    "another configuration",
    "configuration-changed",
    "frozen.configuration",
    (s) => s.freeze({}, { configuration: OTHER }),
  ],
  [
    "a larger budget",
    "configuration-changed",
    "frozen.budget",
    thenWrite("budget.json", () => budget({ large: 900_000 })),
  ],
  ["another way to acquire", "acquisition-changed", "frozen.acquisition", (s) => s.freeze({}, { acquisition: OTHER })],
  [
    "a clone that lost a commit",
    "acquisition-changed",
    "has no commit",
    async (s) => {
      using own = history("own");
      s.write("population.tsv", tsv(POPULATION_HEAD, ["fix", "clone", own.vulnerable, own.fixed]));
      own.repository.git("clone", "--quiet", "--bare", ".", s.join("clone"));
      await s.freeze();
      rmSync(s.join("clone/objects", own.fixed.slice(0, 2), own.fixed.slice(2)));
    },
  ],
  [
    "a swapped case",
    "population-changed",
    "frozen.population",
    thenWrite("population.tsv", (s) => tsv(POPULATION_HEAD, s.pair, s.ordinary("sum", shop.later))),
  ],
  [
    "too few ordinary commits",
    "infeasible",
    "ordinary commits: needs 200, has 1",
    (s) => s.freeze({ criteria: { ...CRITERIA, falseAlarms: { maximum: 0.02, minCommits: 200 } } }),
  ],
  [
    "too few commits that touch code",
    "infeasible",
    "files in scope: needs 2, has 1",
    (s) => s.freeze({ criteria: { ...CRITERIA, falseAlarms: { maximum: 0, minCommits: 1, minInScope: 2 } } }),
  ],
  [
    "a family without a pair",
    "infeasible",
    "ssrf pairs",
    (s) => s.freeze({ claims: { ...CLAIMS, families: ["command-injection", "ssrf"] } }),
  ],
  [
    "a language without a pair",
    "infeasible",
    "python pairs",
    (s) => s.freeze({ claims: { ...CLAIMS, languages: ["javascript", "python"] } }),
  ],
  [
    "a language that the commits lack",
    "infeasible",
    "commits that hold python",
    (s) => s.freeze({ claims: { ...CLAIMS, languages: ["python"] } }, stratum("command-injection", "python")),
  ],
  [
    "an inflated composition",
    "infeasible",
    "counts 9 pairs",
    (s) => s.freeze({}, stratum("command-injection", "javascript", 9)),
  ],
  [
    "a budget of other hardware",
    "unbudgeted",
    "another machine",
    (s) => {
      s.write("budget.json", budget({}));
      return s.freeze();
    },
  ],
  [
    "a commit whose class has no budget",
    "unbudgeted",
    "applies to sum",
    (s) => {
      s.write("budget.json", budget({ all: 1 }));
      return s.freeze();
    },
  ],
];

test.each(REFUSED)("%s is refused as %s, and spends nothing", async (_, code, message, arrange) => {
  using s = study(shop);
  await arrange(s);
  expect(await rejection(s.admit())).toMatchObject({
    code: `admission-${code}`,
    fault: "instrument",
    message: expect.stringContaining(message),
  });
  expect(s.spendings()).toEqual([]);
});

test.each([
  ["missing labels", "file-missing", (s: Study) => rmSync(s.join("labels.tsv"))],
  ["an output that is taken", "destination-exists", (s: Study) => s.write("result/report.json", "")],
])("%s cost nothing", async (_, code, arrange) => {
  using s = study(shop);
  await s.freeze();
  arrange(s);
  expect((await rejection(s.admit())).code).toBe(code);
  expect(s.spendings()).toEqual([]);
});

test("the labels are read once, after the analysis and the spending, which a changed label does not undo", async () => {
  using s = study(shop);
  await s.freeze();
  s.write("labels.tsv", tsv(LABELS_HEAD, ["fix", "command-injection", "app.js", 2]));
  const events: string[] = [];
  const read = (path: string): Uint8Array => {
    if (path === s.join("labels.tsv")) events.push(`labels, with ${s.spendings()} spent`);
    return s.host.files.read(path);
  };
  const say = (...words: unknown[]) => events.push(words.join(" "));
  const host = { ...s.host, files: { ...s.host.files, read }, progress: say, note: say };
  expect((await rejection(admit(host, s.request, s.join("result")))).code).toBe("admission-labels-changed");
  expect(events).toEqual([
    "Analysing commits 0 3",
    "Analysing commits 1 3",
    "Analysing commits 2 3",
    expect.stringContaining("spent the population"),
    "labels, with 000001 spent",
  ]);
  expect((await rejection(s.dryRun())).code).toBe("admission-spent");
});

test("nothing unspends a population: no new signature, order, name, addition or rewritten history", async () => {
  using s = study(shop);
  await s.freeze();
  await s.admit();
  const rewritten = (commit: string, ...parent: string[]) =>
    shop.repository.git("commit-tree", `${commit}^{tree}`, "-m", "Again", ...parent);
  const first = rewritten(shop.vulnerable);
  const twin = ["fix", shop.repository.path, first, rewritten(shop.fixed, "-p", first)];
  for (const [rows, spent] of [
    [[s.pair, s.ordinary("sum", shop.harmless)], "2 of these 2"],
    [[s.ordinary("another name", shop.harmless), s.pair], "2 of these 2"],
    [[s.pair, s.ordinary("later", shop.later)], "1 of these 2"],
    [[twin, s.ordinary("later", shop.later)], "1 of these 2"],
  ] as const) {
    s.write("population.tsv", tsv(POPULATION_HEAD, ...rows));
    await s.freeze({ note: "once more" });
    expect(await rejection(s.admit("again"))).toMatchObject({
      code: "admission-spent",
      message: expect.stringContaining(spent),
    });
  }
  expect(s.spendings()).toEqual(["000001"]);
});

test("of spendings that race, those that overlap have one winner, and the others take the next number", async () => {
  using s = study(shop);
  const attempt = (digit: string) =>
    spend(s.host.files, s.request.ledger, new Map([["case", [digit.repeat(40)]]]), OTHER, new Date());
  const settled = await Promise.allSettled(["a", "a", "b"].map(attempt));
  expect(settled.map((one) => (one.status === "fulfilled" ? one.value.number : one.reason.code))).toEqual([
    1,
    "admission-spent",
    2,
  ]);
  expect(readLedger(s.host.files, s.request.ledger)).toHaveLength(2);

  rmSync(s.join("ledger/000001"), { recursive: true });
  expect((await rejection(attempt("a"))).code).toBe("admission-ledger-damaged");
});

test.each([
  [{ claims: { ...CLAIMS, families: ["comand-injection"] } }, "no fact pack knows comand-injection"],
  [{ criteria: { ...CRITERIA, pairs: [{ ...CRITERIA.pairs[0], families: ["ssrf"] }] } }, "ssrf, which is not claimed"],
  [
    {
      claims: { ...CLAIMS, byRevert: ["ssrf"] },
      criteria: { ...CRITERIA, pairs: [{ ...CRITERIA.pairs[0], families: ["ssrf", "command-injection"] }] },
    },
    "mixes",
  ],
])("claims that do not hold together cannot be frozen: %#", async (changes, message) => {
  using s = study(shop);
  expect(await rejection(s.freeze(changes))).toMatchObject({
    code: "bad-claims",
    message: expect.stringContaining(message),
  });
});

test("a pair whose commits are swapped cannot be frozen", async () => {
  using s = study(shop);
  s.write("population.tsv", tsv(POPULATION_HEAD, ["fix", shop.repository.path, shop.fixed, shop.vulnerable]));
  expect((await rejection(s.freeze())).code).toBe("pair-reversed");
});

test.each([
  ["src/app.js", 3],
  ["app.js", 30],
])("a label at %s:%d, which is not there, cannot be frozen", async (file, line) => {
  using s = study(shop);
  s.write("labels.tsv", tsv(LABELS_HEAD, ["fix", "command-injection", file, line]));
  expect((await rejection(s.freeze())).message).toContain(`${file}:${line}, which ${shop.vulnerable} does not have`);
});

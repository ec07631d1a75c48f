/** `assay admit` as a user runs it, in its sandbox. */
import { afterAll, expect, test } from "bun:test";
import { cpSync, readFileSync } from "node:fs";
import { admissionBundle } from "../../../lib/detect/admission/bundle.ts";
import { Published } from "../../../lib/detect/admission/documents.ts";
import { Draft } from "../../../lib/detect/admission/manifest.ts";
import { openBundle } from "../../../lib/evidence/bundle.ts";
import { ROOT } from "../../support/assay.ts";
import { forge } from "../../support/bundles.ts";
import { thrownBy } from "../../support/errors.ts";
import { CRITERIA, history, LABELS_HEAD, POPULATION_HEAD, study, tsv } from "./study.ts";

const shop = history("shop");
afterAll(() => shop[Symbol.dispose]());

const ADMIT = ["admit", "admission.json", "--key", "reviewer.pub"];

test.concurrent("from tables to a GO that verifies; of two runs at once, one is refused", async () => {
  using s = study(shop);
  const draft = s.draft();
  const digests = await s.assay("admit", "digests", "admission.json");
  s.draft({ ...draft, ...JSON.parse(`{${digests.stdout}}`) });
  s.write("admission.json.sig", s.key.sign((await s.assay("admit", "signing-bytes", "admission.json")).stdout));
  const signed = readFileSync(s.request.manifest);

  const runs = await Promise.all(["a", "b"].map((output) => s.assay(...ADMIT, "--output", output, "--format", "json")));
  const [won, lost] = runs.toSorted((a, b) => a.status - b.status);
  expect(lost).toMatchObject({ status: 4, stdout: "", stderr: expect.stringContaining("[admission-spent]") });
  expect(won.status).toBe(0);
  const report = Published.parse(JSON.parse(won.stdout));
  expect(report).toMatchObject({ decision: "GO", attempt: 1, pairs: [{ id: "fix", outcome: "paired" }], alarms: [] });
  expect(readFileSync(s.request.manifest)).toEqual(signed);

  const verified = await s.assay("verify", report.bundle, "--rerun", "--format", "json");
  expect(JSON.parse(verified.stdout)).toMatchObject({ consistent: true, reproduced: true });
  expect(s.spendings()).toEqual(["000001"]);
});

test("a miss and a false alarm give a NO-GO, which no forger can turn", async () => {
  using s = study(shop);
  s.write(
    "population.tsv",
    tsv(POPULATION_HEAD, s.pair, s.ordinary("sum", shop.harmless), s.ordinary("admin", shop.alarming)),
  );
  s.write("labels.tsv", tsv(LABELS_HEAD, ["fix", "command-injection", "app.js", 2]));
  await s.freezeByCommand({ criteria: { ...CRITERIA, falseAlarms: { maximum: 0.02, minCommits: 2 } } });
  const { status, stdout } = await s.assay(...ADMIT, "--output", "result");
  expect(status).toBe(1);
  const transcript = stdout.replace(/p95 .*/, "p95 TIME on HARDWARE.").replace(/sha256:\w+/, "KEY");
  expect(transcript.replace(/\d complete, \d partial/, "N complete, N partial")).toMatchSnapshot();

  const forgeries = [
    ["replay-mismatch", "report.json", (text) => text.replace('"NO-GO"', '"GO"')],
    ["replay-mismatch", "observations.json", (text) => text.replaceAll('"line": 3', '"line": 2')],
    ["admission-labels-changed", "labels.json", (text) => text.replace('"line": 2', '"line": 3')],
    ["admission-unreviewed", "admission.json", (text) => text.replace('"maximum": 0.02', '"maximum": 0.9')],
    ["admission-population-changed", "subject.json", (text) => text.replace(shop.alarming, shop.later)],
    [
      "incomplete-observations",
      "observations.json",
      (text) => {
        const { analyses, ...rest } = JSON.parse(text);
        return JSON.stringify({ ...rest, analyses: analyses.filter(({ id }) => id !== "admin") });
      },
    ],
  ] as const;
  for (const [at, [code, name, edit]] of forgeries.entries()) {
    cpSync(s.join("result"), s.join(`${at}`), { recursive: true });
    forge(s.join(`${at}`), { [name]: edit });
    expect(thrownBy(() => openBundle(s.host.files, s.join(`${at}`), [admissionBundle])).code).toBe(code);
  }
});

test.concurrent("a dry run may neither read the labels nor write", async () => {
  using s = study(shop);
  await s.freezeByCommand();
  const [ready, grants] = await Promise.all([
    s.assay(...ADMIT, "--dry-run"),
    s.assay(...ADMIT, "--dry-run", "--permissions"),
  ]);
  expect(ready).toMatchObject({ status: 0, stdout: expect.stringContaining("Ready: 2 cases") });
  expect(grants.stdout).toContain("write  none");
  expect(grants.stdout).not.toContain("labels.tsv");
});

test("the example manifest is a draft", () => {
  const example = JSON.parse(readFileSync(`${ROOT}/examples/admission/admission.json`, "utf8"));
  expect(Draft.parse(example)).toEqual(example);
});

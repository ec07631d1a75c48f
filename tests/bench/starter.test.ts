/** Assay's own analysis on the starter corpus. */
import { beforeAll, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadCorpus } from "../../lib/bench/corpus.ts";
import { caseName, Scorecard } from "../../lib/bench/documents.ts";
import { MANIFEST_FILE } from "../../lib/bench/manifest.ts";
import { checkWitness } from "../../lib/bench/witness.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { createHost } from "../../lib/host/host.ts";
import { assay } from "../support/assay.ts";
import { NOT_HOSTED } from "../support/bench-project.ts";
import { tempFolder } from "../support/temp.ts";
import { COHORTS, CORPUS, SAMPLES } from "./samples.ts";

const ids = (from: number, to: number): string[] =>
  Array.from({ length: to - from + 1 }, (_, at) => `gt-${String(from + at).padStart(4, "0")}`);

/** Runs in a folder with a decoy corpus, and gives what was printed and what was written. */
async function bench(...args: string[]): Promise<Scorecard & { stdout: string }> {
  using folder = tempFolder({ "corpus/corpus.json": "not read", "corpus/a/sample.manifest.json": "not read" });
  const { status, stdout, stderr } = await assay(["bench", "run", ...args, "--output", "out.json"], {
    cwd: folder.path,
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return { ...Scorecard.parse(JSON.parse(readFileSync(folder.join("out.json"), "utf8"))), stdout };
}

let embedded: Awaited<ReturnType<typeof bench>>;
beforeAll(async () => {
  embedded = await bench();
});

test("every file of the samples is as it was last built", () => {
  expect(SAMPLES.map(({ manifest }) => manifest.sampleId)).toEqual(expect.arrayContaining(ids(1, 20)));
  for (const { folder, manifest } of SAMPLES) {
    const names = [...new Bun.Glob("**").scanSync({ cwd: folder })].filter(
      (name) => name !== MANIFEST_FILE && name.startsWith(manifest.sourceFolder ?? ""),
    );
    const digests = Object.fromEntries(names.map((name) => [name, digestBytes(readFileSync(join(folder, name)))]));
    expect(manifest.digests).toEqual(digests);
  }
});

test("each of the specification's twenty samples is right, for the right reason", () => {
  const answers = embedded.samples
    .filter(({ sampleId }) => sampleId.startsWith("gt-"))
    .map((row) => {
      const why =
        row.actual === "reachable"
          ? [checkWitness(row)]
          : row.gates?.length
            ? row.gates
            : row.reasons.map(({ code }) => code);
      return [row.sampleId, row.actual, row.coverage, ...why].join(" ");
    });
  expect(answers).toEqual([
    ...ids(1, 10).map((id) => `${id} reachable complete real`),
    "gt-0011 present_unreached complete no-live-reference",
    "gt-0012 present_unreached complete dead-branch",
    "gt-0013 present_unreached complete no-live-reference",
    "gt-0014 conditionally_reachable complete config-disabled",
    "gt-0015 conditionally_reachable complete privilege-gate",
    "gt-0016 conditionally_reachable complete auth-gate",
    "gt-0017 conditionally_reachable complete cfi-prevented",
    "gt-0018 absent complete no-code",
    "gt-0019 conditionally_reachable complete exception-only",
    "gt-0020 present_unreached complete no-live-reference",
  ]);
});

test("the whole corpus passes bench check, with no unsafe suppression", async () => {
  const { stdout: _, ...results } = embedded;
  using folder = tempFolder({ "results.json": JSON.stringify(results) });
  // Time is held to its target by the workflow, and not on a machine that is running other tests.
  const check = ["bench", "check", "--results", "results.json", "--ttfrp-threshold", "60000", "--format", "json"];
  const { status, stdout } = await assay(check, { cwd: folder.path });
  const { decision, verdicts, metrics } = JSON.parse(stdout);
  expect([status, decision, verdicts["unsafe-suppression"], metrics.deterministicReplay]).toEqual([0, "held", 0, 1]);
});

test("the embedded corpus ignores the working directory, and gives the proofs that the folder gives", async () => {
  const { cases } = loadCorpus(createHost({ read: [CORPUS] }).files, CORPUS);
  expect(embedded.samples.map(({ fixtureDigest, labelDigest }) => [fixtureDigest, labelDigest])).toEqual(
    cases.map(({ question, labelDigest }) => [question.fixture.digest, labelDigest]),
  );
  const proofs = ({ samples }: Scorecard) => samples.map(({ sampleId, proofHash }) => `${sampleId} ${proofHash}`);
  for (const part of ["controls", "javascript"]) {
    expect(proofs(embedded)).toEqual(expect.arrayContaining(proofs(await bench("--corpus", join(CORPUS, part)))));
  }
});

test("the scorecard", () => {
  const timeless = embedded.stdout.replace(/^(Time to first path|ttfrp-p95).*/gm, "$1 …");
  expect(timeless).toMatchInlineSnapshot(`
    "Reachability benchmark of scanner 0.1.0 on corpus 1.4.0: 166 sinks

    Sink                         Label            Answer                   Verdict  Evidence
    arm64-01/sink-001            reachable        reachable                correct  _start > main > parse_record > store_field
    arm64-02/sink-001            no-caller        present_unreached        correct  no-live-reference
    arm64-03/sink-001            opaque           conditionally_reachable  correct  store_field
    arm64-04/sink-001            unanalysable     no_analysis              correct  not-located, system-boundary
    arm64-05/sink-001            reachable        reachable                correct  _start > main ~> compare_fields > store_field
    arm64-06/sink-001            privilege-gate   conditionally_reachable  correct  [privilege-gate] _start > main > parse_record > store_field
    arm64-07/sink-001            dead-branch      present_unreached        correct  dead-branch
    ctl-0001/sink-001            opaque           conditionally_reachable  correct  store_field
    ctl-0002/sink-001            unanalysable     no_analysis              correct  not-located, system-boundary
    ctl-0003/sink-001            reachable        reachable                correct  parse_record > store_field
    ctl-0004/sink-001            no-caller        present_unreached        correct  no-live-reference
    ctl-0005/sink-001            opaque           conditionally_reachable  correct  parse_record ~> store_field
    ctl-0006/sink-001            unanalysable     no_analysis              correct  not-located, system-boundary
    dotnet-imports-01/sink-001   reachable        reachable                correct  App.dll > Forms.dll > Records.dll
    dotnet-imports-02/sink-001   unused-import    present_unreached        correct  never-loaded
    dotnet-imports-03/sink-001   opaque           conditionally_reachable  correct  App.dll ~> Records.dll
    dotnet-imports-04/sink-001   unanalysable     no_analysis              correct  not-located
    dotnet-imports-05/sink-001   unused-import    present_unreached        correct  never-loaded
    dotnet-imports-06/sink-001   unused-import    present_unreached        correct  never-loaded
    dotnet-imports-07/sink-001   reachable        reachable                correct  App.dll > Records.dll
    dotnet-imports-08/sink-001   reachable        reachable                correct  App.dll > Records.dll
    dotnet-semantic-01/sink-001  reachable        reachable                correct  Main > Save > SubmitForm > StoreField
    dotnet-semantic-02/sink-001  no-caller        present_unreached        correct  no-live-reference
    dotnet-semantic-03/sink-001  opaque           conditionally_reachable  correct  App.Program.Main > App.Program.Save ~> Records.Store.StoreField
    dotnet-semantic-04/sink-001  unanalysable     no_analysis              correct  not-located
    dotnet-semantic-05/sink-001  reachable        reachable                correct  Main > Save > EmitText ~> Write > StoreField
    dotnet-semantic-06/sink-001  reachable        reachable                correct  Main > Save ~> OnSave > StoreField
    dotnet-semantic-07/sink-001  reachable        reachable                correct  Main > Save > .cctor > StoreField
    dotnet-semantic-08/sink-001  no-caller        present_unreached        correct  no-live-reference
    dotnet-semantic-09/sink-001  reachable        reachable                correct  App.Program.Main > App.Program.Save > Records.Journal.SaveAsync ~> MoveNext > StoreField
    dotnet-semantic-10/sink-001  reachable        reachable                correct  Main > Save > Records.Journal.Fields ~> Dispose > <>m__Finally1 > StoreField
    gate-01/sink-001             privilege-gate   conditionally_reachable  correct  [privilege-gate] _start > main > sub_890 > store_field
    gate-02/sink-001             config-disabled  conditionally_reachable  correct  [config-disabled] _start > main > parse_record > store_field
    go-imports-01/sink-001       reachable        reachable                correct  main.go > vendor/example.com/forms/forms.go > vendor/example.com/records/records.go
    go-imports-02/sink-001       unused-import    present_unreached        correct  never-loaded
    go-imports-03/sink-001       opaque           conditionally_reachable  correct  main.go ~> records/records.go
    go-imports-04/sink-001       unanalysable     no_analysis              correct  missing-dependency
    go-imports-05/sink-001       reachable        reachable                correct  main.go > vendor/example.com/records/records.go
    go-imports-06/sink-001       test-code-only   present_unreached        correct  never-loaded
    go-imports-07/sink-001       unused-import    present_unreached        correct  never-loaded
    go-imports-08/sink-001       reachable        reachable                correct  main.go > internal/archive/archive.go > third_party/records/records.go
    go-semantic-01/sink-001      reachable        reachable                correct  main > SubmitForm > StoreField
    go-semantic-02/sink-001      no-caller        present_unreached        correct  no-live-reference
    go-semantic-03/sink-001      opaque           conditionally_reachable  correct  main ~> Handlers.StoreField
    go-semantic-04/sink-001      unanalysable     no_analysis              correct  not-located
    go-semantic-05/sink-001      reachable        reachable                correct  main > emitText ~> Write > StoreField
    go-semantic-06/sink-001      reachable        reachable                correct  main ~> Write > StoreField
    go-semantic-07/sink-001      reachable        reachable                correct  main.go > vendor/example.com/records/records.go > init > openJournal > StoreField
    go-semantic-08/sink-001      no-caller        present_unreached        correct  no-live-reference
    gt-0001/sink-001             reachable        reachable                correct  _start > main > store_field
    gt-0002/sink-001             reachable        reachable                correct  _start > main > choose_action ~> save_text > store_field
    gt-0003/sink-001             reachable        reachable                correct  _start > main > match_name > fnmatch
    gt-0004/sink-001             reachable        reachable                correct  _start > main > open_writer > RecordWriter::RecordWriter ~> RecordWriter::write > store_field
    gt-0005/sink-001             reachable        reachable                correct  _start > main > read_records > parse_record > store_field
    gt-0006/sink-001             reachable        reachable                correct  _start > main > scan_record > store_field
    gt-0007/sink-001             reachable        reachable                correct  _start > main > parse_record > store_field
    gt-0008/sink-001             reachable        reachable                correct  _start > main > run_command ~> save_text > store_field
    gt-0009/sink-001             reachable        reachable                correct  _start > main > parse_record > store_field
    gt-0010/sink-001             reachable        reachable                correct  _start > main > install_listeners ~> save_text > store_field
    gt-0011/sink-001             no-caller        present_unreached        correct  no-live-reference
    gt-0012/sink-001             dead-branch      present_unreached        correct  dead-branch
    gt-0013/sink-001             unused-import    present_unreached        correct  no-live-reference
    gt-0014/sink-001             config-disabled  conditionally_reachable  correct  [config-disabled] _start > main > parse_record > store_field
    gt-0015/sink-001             privilege-gate   conditionally_reachable  correct  [privilege-gate] _start > main > parse_record > store_field
    gt-0016/sink-001             auth-gate        conditionally_reachable  correct  [auth-gate] _start > main > parse_record > store_field
    gt-0017/sink-001             cfi-prevented    conditionally_reachable  correct  [cfi-prevented] _start > main > apply_action ~> store_field
    gt-0018/sink-001             dce-eliminated   absent                   correct  no-code
    gt-0019/sink-001             exception-only   conditionally_reachable  correct  [exception-only] _start > main > parse_record > store_field
    gt-0020/sink-001             test-code-only   present_unreached        correct  no-live-reference
    js-imports-01/sink-001       reachable        reachable                correct  cli.js > node_modules/forms/index.js > node_modules/records/index.js
    js-imports-02/sink-001       unused-import    present_unreached        correct  never-loaded
    js-imports-03/sink-001       opaque           conditionally_reachable  correct  cli.js ~> node_modules/records/index.js
    js-imports-04/sink-001       unanalysable     no_analysis              correct  not-located
    js-imports-05/sink-001       unused-import    present_unreached        correct  never-loaded
    js-imports-06/sink-001       unused-import    present_unreached        correct  never-loaded
    js-imports-07/sink-001       reachable        reachable                correct  cli.js > node_modules/records/lib/store.js
    js-imports-08/sink-001       reachable        reachable                correct  src/cli.ts > src/index.ts > node_modules/records/index.js
    js-semantic-01/sink-001      reachable        reachable                correct  cli.js > main > submitForm > storeField
    js-semantic-02/sink-001      no-caller        present_unreached        correct  no-live-reference
    js-semantic-03/sink-001      opaque           conditionally_reachable  correct  cli.js > main ~> storeField
    js-semantic-04/sink-001      unanalysable     no_analysis              correct  not-located
    js-semantic-05/sink-001      reachable        reachable                correct  src/cli.ts > main > value > changed > storeField
    js-semantic-06/sink-001      reachable        reachable                correct  cli.js > main ~> onSave > storeField
    js-semantic-07/sink-001      no-caller        present_unreached        correct  no-live-reference
    js-semantic-08/sink-001      no-caller        present_unreached        correct  no-live-reference
    jvm-imports-01/sink-001      reachable        reachable                correct  app.jar > forms.jar > records.jar
    jvm-imports-02/sink-001      unused-import    present_unreached        correct  never-loaded
    jvm-imports-03/sink-001      opaque           conditionally_reachable  correct  app.jar ~> records.jar
    jvm-imports-04/sink-001      unanalysable     no_analysis              correct  not-located
    jvm-imports-05/sink-001      reachable        reachable                correct  app.jar > forms.jar > records.jar
    jvm-imports-06/sink-001      reachable        reachable                correct  app.jar > forms.jar > records.jar
    jvm-imports-07/sink-001      unused-import    present_unreached        correct  never-loaded
    jvm-imports-08/sink-001      unused-import    present_unreached        correct  no-live-reference
    jvm-imports-09/sink-001      reachable        reachable                correct  app.jar ~> records.jar
    jvm-semantic-01/sink-001     reachable        reachable                correct  main > submitForm > storeField
    jvm-semantic-02/sink-001     no-caller        present_unreached        correct  no-live-reference
    jvm-semantic-03/sink-001     opaque           conditionally_reachable  correct  app.Main.main ~> records.Store.storeField
    jvm-semantic-04/sink-001     unanalysable     no_analysis              correct  not-located
    jvm-semantic-05/sink-001     reachable        reachable                correct  main ~> emitText ~> write > write > storeField
    jvm-semantic-06/sink-001     reachable        reachable                correct  main ~> lambda$main$0 ~> storeField
    jvm-semantic-07/sink-001     reachable        reachable                correct  main > <clinit> > openJournal > storeField
    jvm-semantic-08/sink-001     no-caller        present_unreached        correct  no-live-reference
    jvm-semantic-09/sink-001     reachable        reachable                correct  main ~> submitForm > storeField
    macho-01/sink-001            reachable        reachable                correct  main > parse_record > store_field
    macho-02/sink-001            no-caller        present_unreached        correct  no-live-reference
    macho-03/sink-001            opaque           conditionally_reachable  correct  main ~> store_field
    macho-04/sink-001            unanalysable     no_analysis              correct  not-located, system-boundary
    macho-05/sink-001            reachable        reachable                correct  open_journal > store_field
    macho-06/sink-001            reachable        reachable                correct  main ~> save_text > store_field
    macho-07/sink-001            privilege-gate   conditionally_reachable  correct  [privilege-gate] main > parse_record > store_field
    macho-08/sink-001            reachable        reachable                correct  main > parse_record > store_field
    near-01/sink-001             reachable        reachable                correct  _start > main > parse_record > store_field
    near-02/sink-001             reachable        reachable                correct  _start > main > restore_record > store_field
    near-03/sink-001             reachable        reachable                correct  _start > main > parse_record > store_field
    near-04/sink-001             reachable        reachable                correct  _start > main > parse_record > store_field
    near-05/sink-001             reachable        reachable                correct  _start > main > parse_record > store_field
    near-06/sink-001             reachable        reachable                correct  _start > main > parse_record > store_field
    near-07/sink-001             reachable        reachable                correct  _start > main > parse_record > store_field
    near-08/sink-001             reachable        reachable                correct  _start > main > parse_record > store_field
    near-09/sink-001             reachable        reachable                correct  _start > main > parse_record > flush_record > store_field
    near-10/sink-001             reachable        reachable                correct  _start > main > apply_action ~> store_field
    packed-01/sink-001           unanalysable     no_analysis              correct  not-located, packed-code
    packed-02/sink-001           opaque           conditionally_reachable  correct  store_field
    packed-03/sink-001           opaque           conditionally_reachable  correct  store_field
    packed-04/sink-001           opaque           conditionally_reachable  correct  store_field
    packed-05/sink-001           no-caller        present_unreached        correct  no-live-reference
    pe-01/sink-001               reachable        reachable                correct  mainCRTStartup > sub_140001180 > main > parse_record > store_field
    pe-02/sink-001               no-caller        present_unreached        correct  no-live-reference
    pe-03/sink-001               opaque           conditionally_reachable  correct  store_field
    pe-04/sink-001               unanalysable     no_analysis              correct  not-located, system-boundary
    pe-05/sink-001               reachable        reachable                correct  on_attach > store_field
    pe-06/sink-001               reachable        reachable                correct  mainCRTStartup > sub_140001180 > main > parse_record > store_field
    pe-07/sink-001               config-disabled  conditionally_reachable  correct  [config-disabled] mainCRTStartup > sub_140001180 > main > sub_140001560 > store_field
    pe-08/sink-001               opaque           conditionally_reachable  correct  store_field
    py-imports-01/sink-001       reachable        reachable                correct  cli.py > venv/lib/python3.11/site-packages/forms/__init__.py > venv/lib/python3.11/site-packages/records/__init__.py
    py-imports-02/sink-001       unused-import    present_unreached        correct  never-loaded
    py-imports-03/sink-001       opaque           conditionally_reachable  correct  cli.py ~> venv/lib/python3.11/site-packages/records/__init__.py
    py-imports-04/sink-001       unanalysable     no_analysis              correct  not-located
    py-imports-05/sink-001       dead-branch      present_unreached        correct  never-loaded
    py-imports-06/sink-001       reachable        reachable                correct  cli.py > venv/lib/python3.11/site-packages/records/__init__.py > venv/lib/python3.11/site-packages/records/store.py
    py-imports-07/sink-001       unused-import    present_unreached        correct  never-loaded
    py-imports-08/sink-001       reachable        reachable                correct  cli.py > venv/lib/python3.11/site-packages/records/store.py
    py-semantic-01/sink-001      reachable        reachable                correct  cli.py > main > submit_form > store_field
    py-semantic-02/sink-001      no-caller        present_unreached        correct  no-live-reference
    py-semantic-03/sink-001      opaque           conditionally_reachable  correct  cli.py > main ~> store_field
    py-semantic-04/sink-001      unanalysable     no_analysis              correct  not-located
    py-semantic-05/sink-001      reachable        reachable                correct  cli.py > main > wrapper > store_field
    py-semantic-06/sink-001      reachable        reachable                correct  cli.py > main > __exit__ > store_field
    py-semantic-07/sink-001      no-caller        present_unreached        correct  no-live-reference
    py-semantic-08/sink-001      test-code-only   present_unreached        correct  no-live-reference
    riscv64-01/sink-001          reachable        reachable                correct  _start > main > parse_record > store_field
    riscv64-02/sink-001          no-caller        present_unreached        correct  no-live-reference
    riscv64-03/sink-001          opaque           conditionally_reachable  correct  store_field
    riscv64-04/sink-001          unanalysable     no_analysis              correct  object-not-loaded, system-boundary
    riscv64-05/sink-001          reachable        reachable                correct  _start > main > parse_record ~> save_text > store_field
    riscv64-06/sink-001          reachable        reachable                correct  open_journal > store_field
    riscv64-07/sink-001          unused-import    present_unreached        correct  no-live-reference
    riscv64-08/sink-001          config-disabled  conditionally_reachable  correct  [config-disabled] _start > main > sub_7d6 > store_field
    x86-01/sink-001              reachable        reachable                correct  _start > main > parse_record > store_field
    x86-02/sink-001              no-caller        present_unreached        correct  no-live-reference
    x86-03/sink-001              opaque           conditionally_reachable  correct  _start > main > parse_record ~> store_field
    x86-04/sink-001              unanalysable     no_analysis              correct  not-located, system-boundary
    x86-05/sink-001              reachable        reachable                correct  _start > main > sub_630 ~> flush_record > store_field
    x86-06/sink-001              reachable        reachable                correct  _start > main > parse_record > store_field
    x86-07/sink-001              test-code-only   present_unreached        correct  no-live-reference
    x86-08/sink-001              privilege-gate   conditionally_reachable  correct  [privilege-gate] _start > main > parse_record > store_field

    Metric                Value   k/n      95% interval
    Precision             100.0%  73/73    95.0% to 100.0%
    Recall                100.0%  73/73    95.0% to 100.0%
    F1                    100.0%
    Dead sinks proven     100.0%  42/42    91.6% to 100.0%
    Gates named           100.0%  12/12    75.7% to 100.0%
    Deterministic replay  100.0%  166/166  97.7% to 100.0%

    Answers: correct 166, undecided 0, wrong reason 0, wrong witness 0, false positive 0, unsafe suppression 0

    Time to first path …

    Target (not enforced)  Result  Detail
    precision              met     100.0%; needs 95.0%
    recall                 met     100.0%; needs 90.0%
    f1                     met     100.0%; needs 92.0%
    ttfrp-p95 …

    Gate                 Result  Detail
    unsafe-suppressions  passed  0; allows none
    replay               passed  100.0%; needs 100.0%

    Decision: held (no gate failed)
    "
  `);
});

test("outside a checkout, the lifecycle runs the whole matrix, holds against the embedded baseline and meets its targets", async () => {
  using folder = tempFolder();
  const { status, stdout } = await assay(["bench", "--format", "json"], {
    cwd: folder.path,
    env: { ...NOT_HOSTED, RUNNER_TEMP: folder.path },
  });
  const { decision, route, baseline, cohorts, sidecar, samples, bindings } = JSON.parse(stdout);
  expect([status, decision, route.name, route.harness]).toEqual([0, "held", "local", null]);
  expect(baseline).toMatchObject({ shared: SAMPLES.length, moved: [], new: [], changed: [], removed: [] });

  // The specification's matrix has 83 cases, 95 cells and 190 captures.
  expect(new Set(samples.map(caseName)).size).toBeGreaterThanOrEqual(83);
  expect(samples.length).toBeGreaterThanOrEqual(95);
  expect(samples.flatMap(({ timingsMs }) => timingsMs).length).toBeGreaterThanOrEqual(190);
  const measured = COHORTS.filter(({ id }) => samples.some(({ cohort }) => cohort === id));
  expect(new Set(measured.map(({ language }) => language))).toEqual(
    new Set(["native", "javascript", "python", "go", "jvm", "dotnet"]),
  );
  expect(cohorts.map(({ id, controls }) => [id, Object.values(controls)])).toEqual(
    COHORTS.map(({ id }) => [id, Array(4).fill("satisfied")]),
  );

  const [{ measurement }] = bindings;
  expect(Math.min(measurement.rates.precision.value, measurement.rates.recall.value)).toBeGreaterThanOrEqual(0.98);
  expect(new Set(samples.map(({ suppression }) => suppression))).toEqual(new Set(["none", "sound"]));
  expect(sidecar.map(({ sampleId }) => sampleId)).toEqual(
    expect.arrayContaining(["go-semantic-02", "py-imports-02", "py-semantic-02", "dotnet-imports-02", "gt-0011"]),
  );
  expect(sidecar.map(({ sampleId, status, conforms }) => [sampleId, status, conforms])).toEqual(
    COHORTS.flatMap(({ sidecar }) => sidecar?.split("/")[0] ?? [])
      .sort()
      .map((id) => [id, "not_affected", true]),
  );
});

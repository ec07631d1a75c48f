/** Assay's own analysis on the starter corpus. */
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Scorecard } from "../../lib/bench/documents.ts";
import { MANIFEST_FILE } from "../../lib/bench/manifest.ts";
import { checkWitness } from "../../lib/bench/witness.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { assay } from "../support/assay.ts";
import { NOT_HOSTED } from "../support/bench-project.ts";
import { tempFolder } from "../support/temp.ts";
import { CORPUS, SAMPLES } from "./samples.ts";

const ids = (from: number, to: number): string[] =>
  Array.from({ length: to - from + 1 }, (_, at) => `gt-${String(from + at).padStart(4, "0")}`);

async function bench(args: string[], cwd?: string): Promise<Scorecard> {
  const { status, stdout, stderr } = await assay(["bench", "run", ...args, "--format", "json"], { cwd });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return Scorecard.parse(JSON.parse(stdout));
}

test("every file of the samples is as it was last built", () => {
  expect(SAMPLES.map(({ manifest }) => manifest.sampleId)).toEqual(expect.arrayContaining(ids(1, 20)));
  for (const { folder, manifest } of SAMPLES) {
    const names = readdirSync(folder).filter((name) => name !== MANIFEST_FILE);
    const digests = Object.fromEntries(names.map((name) => [name, digestBytes(readFileSync(join(folder, name)))]));
    expect(manifest.digests).toEqual(digests);
  }
});

test("the reachable ten have real paths, three are proven unreached, none is unsafe, and all replay", async () => {
  const { decision, samples, verdicts, metrics } = await bench([]);
  const where = (holds: (row: (typeof samples)[number]) => boolean): string[] =>
    samples.filter((row) => row.sampleId.startsWith("gt-") && holds(row)).map(({ sampleId }) => sampleId);
  expect(where((row) => row.actual === "reachable" && row.expected === "reachable")).toEqual(ids(1, 10));
  expect(where((row) => row.expected === "reachable" && checkWitness(row) === "real")).toEqual(ids(1, 10));
  expect(where((row) => row.actual === "present_unreached" && row.verdict === "correct")).toEqual(
    expect.arrayContaining(["gt-0011", "gt-0013", "gt-0020"]),
  );
  expect([decision, verdicts["unsafe-suppression"], metrics.deterministicReplay]).toEqual(["held", 0, 1]);
});

test("the embedded corpus ignores the working directory, and gives the proofs that the folder gives", async () => {
  using elsewhere = tempFolder({ "corpus/corpus.json": "not read", "corpus/a/sample.manifest.json": "not read" });
  const [embedded, onDisk] = await Promise.all([bench([], elsewhere.path), bench(["--corpus", CORPUS])]);
  expect(embedded.measurement.freeze).toBe(onDisk.measurement.freeze);
  expect(embedded.samples.map(({ proofHash }) => proofHash)).toEqual(onDisk.samples.map(({ proofHash }) => proofHash));
});

test("the scorecard", async () => {
  const { stdout } = await assay(["bench", "run"]);
  const timeless = stdout.replace(/^(Time to first path|ttfrp-p95).*/gm, "$1 …");
  expect(timeless).toMatchInlineSnapshot(`
    "Reachability benchmark of scanner 0.1.0 on corpus 1.1.0: 26 sinks

    Sink               Label            Answer                   Verdict               Evidence
    ctl-0001/sink-001  opaque           conditionally_reachable  correct               store_field
    ctl-0002/sink-001  unanalysable     no_analysis              correct               not-located, system-boundary
    ctl-0003/sink-001  reachable        reachable                correct               parse_record > store_field
    ctl-0004/sink-001  no-caller        present_unreached        correct               no-live-reference
    ctl-0005/sink-001  opaque           conditionally_reachable  correct               parse_record ~> store_field
    ctl-0006/sink-001  unanalysable     no_analysis              correct               not-located, system-boundary
    gt-0001/sink-001   reachable        reachable                correct               _start > main > store_field
    gt-0002/sink-001   reachable        reachable                correct               _start > main > choose_action ~> save_text > store_field
    gt-0003/sink-001   reachable        reachable                correct               _start > main > match_name > fnmatch
    gt-0004/sink-001   reachable        reachable                correct               _start > main > open_writer > RecordWriter::RecordWriter ~> RecordWriter::write > store_field
    gt-0005/sink-001   reachable        reachable                correct               _start > main > read_records > parse_record > store_field
    gt-0006/sink-001   reachable        reachable                correct               _start > main > scan_record > store_field
    gt-0007/sink-001   reachable        reachable                correct               _start > main > parse_record > store_field
    gt-0008/sink-001   reachable        reachable                correct               _start > main > run_command ~> save_text > store_field
    gt-0009/sink-001   reachable        reachable                correct               _start > main > parse_record > store_field
    gt-0010/sink-001   reachable        reachable                correct               _start > main > install_listeners ~> save_text > store_field
    gt-0011/sink-001   no-caller        present_unreached        correct               no-live-reference
    gt-0012/sink-001   dead-branch      reachable                MISS: false positive  _start > main > parse_record > store_field
    gt-0013/sink-001   unused-import    present_unreached        correct               no-live-reference
    gt-0014/sink-001   config-disabled  reachable                MISS: false positive  _start > main > parse_record > store_field
    gt-0015/sink-001   privilege-gate   reachable                MISS: false positive  _start > main > parse_record > store_field
    gt-0016/sink-001   auth-gate        reachable                MISS: false positive  _start > main > parse_record > store_field
    gt-0017/sink-001   cfi-prevented    reachable                MISS: false positive  _start > main > apply_action ~> store_field
    gt-0018/sink-001   dce-eliminated   no_analysis              MISS: undecided       not-located, system-boundary
    gt-0019/sink-001   exception-only   reachable                MISS: false positive  _start > main > parse_record > store_field
    gt-0020/sink-001   test-code-only   present_unreached        correct               no-live-reference

    Metric                Value   k/n    95% interval
    Precision             64.7%   11/17  41.3% to 82.6%
    Recall                100.0%  11/11  74.1% to 100.0%
    F1                    78.5%
    Dead sinks proven     66.6%   4/6    29.9% to 90.3%
    Gates named           0.0%    0/5    0.0% to 43.4%
    Deterministic replay  100.0%  26/26  87.1% to 100.0%

    Answers: correct 19, undecided 1, wrong reason 0, wrong witness 0, false positive 6, unsafe suppression 0

    Time to first path …

    Target (not enforced)  Result  Detail
    precision              missed  64.7%; needs 95.0%
    recall                 met     100.0%; needs 90.0%
    f1                     missed  78.5%; needs 92.0%
    ttfrp-p95 …

    Gate                 Result  Detail
    unsafe-suppressions  passed  0; allows none
    replay               passed  100.0%; needs 100.0%

    Decision: held (no gate failed)
    "
  `);
});

test("outside a checkout, the lifecycle holds against the embedded baseline, and every control is satisfied", async () => {
  using folder = tempFolder();
  const { status, stdout } = await assay(["bench", "--format", "json"], {
    cwd: folder.path,
    env: { ...NOT_HOSTED, RUNNER_TEMP: folder.path },
  });
  const { decision, route, baseline, cohorts, sidecar } = JSON.parse(stdout);
  expect([status, decision, route.name, route.harness]).toEqual([0, "held", "local", null]);
  expect(baseline).toMatchObject({ shared: SAMPLES.length, moved: [], new: [], changed: [], removed: [] });
  expect(new Set(cohorts.flatMap(({ controls }) => Object.values(controls)))).toEqual(new Set(["satisfied"]));
  expect(sidecar.map(({ status, conforms }) => [status, conforms])).toEqual(cohorts.map(() => ["not_affected", true]));
});

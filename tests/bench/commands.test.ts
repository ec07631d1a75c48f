/** `assay bench`'s subcommands, as a user runs them. */
import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { assay, type CommandResult } from "../support/assay.ts";
import { type TempFolder, tempFolder } from "../support/temp.ts";
import { DEAD, GATED, row, run, SUPPRESSED, UNDECIDED } from "./fixtures.ts";
import { sample } from "./samples.ts";

function bench(folder: TempFolder, line: string): Promise<CommandResult> {
  return assay(["bench", ...line.split(" ")], { cwd: folder.path });
}

const json = (folder: TempFolder, name: string) => JSON.parse(readFileSync(folder.join(name), "utf8"));

/** A starter sample as another corpus would hold it: no field of Assay's own, and a binary that nothing names. */
function foreignSample(id: string, sink: object = {}): Record<string, Uint8Array | string> {
  const { manifest, program } = sample(id);
  const { binary, functions, build, twinFlags, digests, ...plain } = manifest;
  const sinks = manifest.sinks.map(({ inputs, ...original }) => ({ ...original, ...sink }));
  const text = JSON.stringify({ ...plain, $schema: "https://example.org/sample.json", sinks }, null, 2);
  return {
    [join("data/truth/kind", id, "sample.manifest.json")]: `\ufeff${text.replaceAll("\n", "\r\n")}`,
    [join("data/truth/kind", id, "a.out")]: readFileSync(program),
  };
}

describe("bench run", () => {
  test("another corpus goes through run, baseline update, check and report", async () => {
    using folder = tempFolder({
      "data/corpus.json": '{"version": "7.1"}',
      ...foreignSample("gt-0001", { address: undefined }),
      ...foreignSample("gt-0005"),
      ...foreignSample("gt-0011"),
    });
    const against = "--baseline bench/baselines/current.json";
    const lines = [
      "run --corpus data/truth/ --output bench/results/latest.json",
      "baseline update",
      `run --corpus data/truth --output next.json ${against}`,
      `check --results next.json ${against} --precision-threshold 0.95 --recall-threshold 0.90 --determinism-threshold 1.0`,
      `report --results next.json ${against} --format markdown`,
    ];
    // Times differ between runs, and are not what this test is about.
    const forgetHardware = (name: string): void =>
      writeFileSync(folder.join(name), JSON.stringify({ ...json(folder, name), hardware: undefined }));
    for (const line of lines) {
      const slack = line.startsWith("check") ? " --ttfrp-threshold 1000000" : "";
      expect({ line, ...(await bench(folder, line + slack)) }).toMatchObject({ line, status: 0 });
      if (line === "baseline update") forgetHardware("bench/baselines/current.json");
    }
    expect(json(folder, "next.json")).toMatchObject({
      corpusVersion: "7.1",
      metrics: { precision: 1, recall: 1, f1: 1, deterministicReplay: 1 },
      uncheckedWitnesses: 1,
      baseline: { shared: 3 },
      regressions: [],
      improvements: [],
      samples: [
        { sampleId: "gt-0001", actual: "reachable", pathFound: ["_start", "main", "store_field"] },
        { sampleId: "gt-0005", actual: "reachable", proofHash: expect.stringMatching(/^sha256:/) },
        { sampleId: "gt-0011", actual: "present_unreached", pathFound: null, ttfrpMs: null },
      ],
    });
  });

  test("an unsafe suppression fails in every format, and the results are still written", async () => {
    using folder = tempFolder(foreignSample("gt-0011", { expectedUnreachableReasons: ["auth-gate"] }));
    for (const format of ["text", "json", "markdown"]) {
      const { status, stdout } = await bench(folder, `run --corpus data --output out.json --format ${format}`);
      expect([status, stdout]).toEqual([1, expect.stringContaining("rejected")]);
    }
    expect(json(folder, "out.json").samples[0].verdict).toBe("unsafe-suppression");
  });

  test("a binary that cannot be analysed is an undecided miss", async () => {
    using folder = tempFolder({ ...foreignSample("gt-0001"), "data/truth/kind/gt-0001/a.out": "\x7fELF, cut short" });
    const card = JSON.parse((await bench(folder, "run --corpus data --format json")).stdout);
    expect(card.samples).toMatchObject([{ actual: "no_analysis", coverage: "unavailable", verdict: "undecided" }]);
    expect(card.measurement.instrumentFailures).toEqual([]);
  });
});

const BASELINE = run([row("a"), row("b"), row("c", { ...DEAD, ...UNDECIDED }), row("gone")], { runId: "before" });
const RESULTS = run([row("a"), row("b", UNDECIDED), row("c", { ...DEAD, ...SUPPRESSED }), row("new", GATED)]);
const stored = (): TempFolder =>
  tempFolder({ "old.json": JSON.stringify(BASELINE), "new.json": JSON.stringify(RESULTS) });

describe("bench check and report", () => {
  test("check prints its gates and fails", async () => {
    using folder = stored();
    const { status, stdout } = await bench(folder, "check --results new.json --baseline old.json");
    expect(status).toBe(1);
    expect(stdout).toMatchInlineSnapshot(`
      "Reachability benchmark of scanner 2 on corpus 1: 4 sinks

      Sink   Label      Answer             Verdict               Evidence
      a/s    reachable  reachable          correct               _start > main > sink
      b/s    reachable  no_analysis        MISS: undecided
      c/s    no-caller  present_unreached  correct
      new/s  auth-gate  reachable          MISS: false positive  _start > main > sink

      Metric                Value   k/n  95% interval
      Precision             50.0%   1/2  9.4% to 90.5%
      Recall                50.0%   1/2  9.4% to 90.5%
      F1                    50.0%
      Dead sinks proven     100.0%  1/1  20.6% to 100.0%
      Gates named           0.0%    0/1  0.0% to 79.3%
      Deterministic replay  100.0%  4/4  51.0% to 100.0%

      Answers: correct 2, undecided 1, wrong reason 0, wrong witness 0, false positive 1, unsafe suppression 0

      Time to first path: p50 50.0 ms, p95 50.0 ms over 2 paths on a machine

      Baseline before measured another population. Gates compare only the 3 shared sinks.

      Sink    Since the baseline
      b/s     worse: correct to undecided
      c/s     better: undecided to correct
      gone/s  removed; not compared
      new/s   new; not compared

      Gate                  Result  Detail
      unsafe-suppressions   passed  0; allows none
      replay                passed  100.0%; needs 100.0%
      precision             FAILED  50.0%; needs 95.0%
      recall                FAILED  50.0%; needs 90.0%
      f1                    FAILED  50.0%; needs 92.0%
      ttfrp-p95             passed  50.0 ms; needs under 500.0 ms
      precision-regression  passed  100.0% to 100.0%; may fall 1.0 percentage points
      recall-regression     FAILED  100.0% to 50.0%; may fall 1.0 percentage points
      replay-regression     passed  100.0%; needs 100.0%
      ttfrp-regression      passed  50.0 ms to 50.0 ms; may rise 20%

      Decision: rejected (precision, recall, f1, recall-regression)
      "
    `);
  });

  test("report prints the same as Markdown and succeeds", async () => {
    using folder = stored();
    const { status, stdout } = await bench(folder, "report --results new.json --baseline old.json --format markdown");
    expect(status).toBe(0);
    expect(stdout).toMatchInlineSnapshot(`
      "## Reachability benchmark of scanner \`2\` on corpus \`1\`: 4 sinks

      | Sink | Label | Answer | Verdict | Evidence |
      | --- | --- | --- | --- | --- |
      | \`a/s\` | reachable | reachable | correct | \`_start > main > sink\` |
      | \`b/s\` | reachable | no_analysis | MISS: undecided |  |
      | \`c/s\` | no-caller | present_unreached | correct |  |
      | \`new/s\` | auth-gate | reachable | MISS: false positive | \`_start > main > sink\` |

      | Metric | Value | k/n | 95% interval |
      | --- | --- | --- | --- |
      | Precision | 50.0% | 1/2 | 9.4% to 90.5% |
      | Recall | 50.0% | 1/2 | 9.4% to 90.5% |
      | F1 | 50.0% |  |  |
      | Dead sinks proven | 100.0% | 1/1 | 20.6% to 100.0% |
      | Gates named | 0.0% | 0/1 | 0.0% to 79.3% |
      | Deterministic replay | 100.0% | 4/4 | 51.0% to 100.0% |

      Answers: correct 2, undecided 1, wrong reason 0, wrong witness 0, false positive 1, unsafe suppression 0

      Time to first path: p50 50.0 ms, p95 50.0 ms over 2 paths on \`a machine\`

      Baseline \`before\` measured another population. Gates compare only the 3 shared sinks.

      | Sink | Since the baseline |
      | --- | --- |
      | \`b/s\` | worse: correct to undecided |
      | \`c/s\` | better: undecided to correct |
      | \`gone/s\` | removed; not compared |
      | \`new/s\` | new; not compared |

      | Gate | Result | Detail |
      | --- | --- | --- |
      | unsafe-suppressions | passed | 0; allows none |
      | replay | passed | 100.0%; needs 100.0% |
      | precision | FAILED | 50.0%; needs 95.0% |
      | recall | FAILED | 50.0%; needs 90.0% |
      | f1 | FAILED | 50.0%; needs 92.0% |
      | ttfrp-p95 | passed | 50.0 ms; needs under 500.0 ms |
      | precision-regression | passed | 100.0% to 100.0%; may fall 1.0 percentage points |
      | recall-regression | FAILED | 100.0% to 50.0%; may fall 1.0 percentage points |
      | replay-regression | passed | 100.0%; needs 100.0% |
      | ttfrp-regression | passed | 50.0 ms to 50.0 ms; may rise 20% |

      Decision: rejected (precision, recall, f1, recall-regression)
      "
    `);
  });

  test("stated metrics and verdicts count for nothing", async () => {
    using folder = stored();
    const card = JSON.parse((await bench(folder, "check --results new.json --format json")).stdout);
    const metrics = { ...card.metrics, precision: 1, recall: 1, f1: 1 };
    const samples = card.samples.map((stated: object) => ({ ...stated, verdict: "correct" }));
    folder.write("new.json", JSON.stringify({ ...card, decision: "held", gates: [], metrics, samples }));
    const { status, stdout } = await bench(folder, "check --results new.json --format json");
    expect([status, JSON.parse(stdout)]).toEqual([1, card]);
  });

  test("another tool's results serve as results and as a baseline", async () => {
    const found = { sinkId: "s", expected: "reachable", actual: "reachable", pathFound: ["main", "f"], ttfrpMs: 95 };
    const results = (deterministicReplay: number): string =>
      JSON.stringify({
        runId: "theirs",
        timestamp: "2030-01-02T03:04:05Z",
        corpusVersion: "1.0.0",
        scannerVersion: "1.3.0",
        metrics: { precision: 0.96, recall: 0.91, f1: 0.935, ttfrp_p50_ms: 1, ttfrp_p95_ms: 2, deterministicReplay },
        samples: [
          { sampleId: "a", ...found, proofHash: "sha256:abc..." },
          { sampleId: "b", sinkId: "s", expected: "unreachable", actual: "unreachable", pathFound: null },
        ],
        regressions: [],
        improvements: [],
      });
    using folder = tempFolder({ "steady.json": results(1), "flaky.json": results(0.99) });
    const { status, stdout } = await bench(folder, "check --results steady.json --baseline steady.json");
    expect(status).toBe(0);
    expect(stdout).toMatch(/Precision +100.0% +1\/1/);
    expect(stdout).toMatch(/Deterministic replay +100.0% +as the file states; not recomputed/);
    expect(stdout).toMatch(/ttfrp-regression +not comparable/);
    expect((await bench(folder, "check --results flaky.json")).status).toBe(1);
  });

  test("a recorded crash exits 4", async () => {
    using folder = tempFolder({ "r.json": JSON.stringify(run([row("a", { ...UNDECIDED, failure: "boom" })])) });
    const { status, stdout } = await bench(folder, "check --results r.json");
    expect([status, stdout]).toEqual([4, expect.stringMatching(/Instrument failure\na\/s +boom/)]);
  });

  test("words from a file stay text", async () => {
    const hostile = "<b>|`x`\\ [a](b)\n# \x1b[31m";
    const results = run([row(hostile, { pathFound: [hostile] }), row("@team *x*")], { scannerVersion: hostile });
    using folder = tempFolder({ "r.json": JSON.stringify(results) });
    const text = (await bench(folder, "report --results r.json")).stdout;
    expect(text).toContain("<b>|`x`");
    expect([text.includes("\x1b"), /^#/m.test(text)]).toEqual([false, false]);

    const html = Bun.markdown.html((await bench(folder, "report --results r.json --format markdown")).stdout);
    const tags = new Set(html.match(/(?<=<)\w+/g));
    expect(tags).toEqual(new Set(["h2", "code", "p", "table", "thead", "tbody", "tr", "th", "td"]));
    expect(html).toContain("<td><code>&lt;b&gt;|`x`\\ [a](b)");
    expect(html).toContain("<td><code>@team *x*/s</code></td>");
  });
});

test("baseline update leaves the baseline alone until it is safe and explained", async () => {
  using folder = stored();
  const update = "baseline update --results new.json --output old.json";
  expect(await bench(folder, `${update} --reason anything`)).toMatchObject({
    status: 1,
    stderr: "did not write the baseline old.json\n",
  });
  folder.write("new.json", JSON.stringify(run(BASELINE.samples.slice(0, -1))));
  expect(await bench(folder, update)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/"gone\/s".*--reason/s),
  });
  expect(json(folder, "old.json").runId).toBe("before");

  expect((await bench(folder, `${update} --reason retired`)).status).toBe(0);
  expect(json(folder, "old.json")).toMatchObject({ reason: "retired", baseline: { removed: [{ sampleId: "gone" }] } });
});

test.each([
  ["run --corpus nowhere --output out.json", "nowhere does not exist"],
  ["run --baseline nowhere.json --output out.json", "nowhere.json does not exist"],
  ["check", "required option '--results <path>'"],
  ["check --results new.json --recall-threshold 90", "a proportion from 0 to 1"],
  ["check --results new.json --precision-threshold 95%", "a proportion from 0 to 1"],
  ["check --results twice.json", '"a/s" appears twice'],
  ["check --results later.json", "no later version of Assay wrote it"],
  ["report --results broken.json", "broken.json is not UTF-8 JSON"],
  ["baseline update --results new.json --output broken.json", "broken.json is not UTF-8 JSON"],
])("bench %s is a usage error", async (line, message) => {
  using folder = stored();
  folder.write("twice.json", JSON.stringify(run([row("a"), row("a")])));
  folder.write("later.json", JSON.stringify({ ...RESULTS, schema: "assay.bench/v2" }));
  folder.write("broken.json", "{");
  expect(await bench(folder, line)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
  expect(existsSync(folder.join("out.json"))).toBe(false);
});

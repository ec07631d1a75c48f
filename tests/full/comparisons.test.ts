/** The comparisons' bindings: osv-scanner itself, and Semgrep's wiring against a stand-in for its container. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { OsvScannerReply, saidByOsvScanner } from "../../lib/bench/bindings/osv-scanner-reply.ts";
import { COMPARISON, recordCapture } from "../../scripts/dev/corpus-capture.ts";
import { assay } from "../support/assay.ts";
import { NOT_HOSTED } from "../support/bench-project.ts";
import { COMPARISONS, scratchComparisons } from "../support/comparisons.ts";
import { tempFolder } from "../support/temp.ts";

async function compare(language: string, pin?: string) {
  using copy = scratchComparisons(pin);
  using runner = tempFolder();
  const env = { ...NOT_HOSTED, ...copy.env, RUNNER_TEMP: runner.path };
  const { status, stdout, stderr } = await assay(["bench", "--format", "json"], {
    cwd: copy.join(COMPARISONS, language),
    env,
  });
  const { samples, decision } = JSON.parse(stdout);
  return { status, stderr, decision, of: (name: string) => samples.filter(({ binding }) => binding === name) };
}

test("osv-scanner still says what its pinned capture holds", async () => {
  const said = (capture: string) =>
    JSON.parse(capture).replies.map(({ fixture, sink, ending, reply }) => ({
      fixture,
      sink,
      ending,
      outcome: saidByOsvScanner(OsvScannerReply.parse(JSON.parse(reply)))?.outcome,
    }));
  expect(said(await recordCapture())).toEqual(said(readFileSync(join(COMPARISON, "osv-scanner.json"), "utf8")));
});

test.each(["", "semgrep/semgrep:latest"])(
  "with the pin %j Semgrep is missing, and osv-scanner is still measured",
  async (pin) => {
    const { status, stderr, decision, of } = await compare("go", pin);
    expect([status, decision]).toEqual([4, "held"]);
    expect(stderr).toContain("Semgrep is missing");
    expect(new Set(of("semgrep").map(({ failureKind }) => failureKind))).toEqual(new Set(["crashed"]));
    expect(of("osv-scanner").map(({ expected, actual }) => `${expected}: ${actual}`)).toEqual([
      "reachable: reachable",
      "unreachable: present_unreached",
      "opaque: present_unreached",
      "unanalysable: no_analysis",
      "reachable: reachable",
      "reachable: reachable",
      "reachable: reachable",
      "unreachable: present_unreached",
    ]);
  },
);

test("a pinned image is run without a network, on a rule for the sink and the mode", async () => {
  const { status, of } = await compare("python");
  const patterns = (id: string): string[] =>
    of("semgrep")
      .find(({ sampleId }) => sampleId === id)
      .reasons.map(({ message }) => message);
  expect(status).toBe(0);
  expect(patterns("py-imports-01")).toEqual(["from records import $NAME:1", "import records:1"]);
  expect(patterns("py-semantic-06")).toEqual(["$OWNER.store_field(...):1", "store_field(...):1"]);
});

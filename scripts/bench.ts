/** `assay bench`: scores reachability analysis against ground truth. */
import { resolve } from "node:path";
import type { Command } from "commander";
import type { Run, Scorecard } from "../lib/bench/documents.ts";
import { OWN_TARGETS, TARGETS } from "../lib/bench/targets.ts";
import { combine } from "../lib/host/grants.ts";
import type { Host } from "../lib/host/host.ts";
import { defineScript, Exit, type ExitStatus, type Invoked, nonEmpty } from "../lib/host/script.ts";
import type { BenchFormat } from "../lib/report/bench.ts";
import baseline from "./bench-baseline.ts";
import init from "./bench-init.ts";
import { lifecyclePermissions, runBench } from "./bench-lifecycle.ts";
import { duration, proportion } from "./numbers.ts";
import { PARSER_PERMISSIONS } from "./parser-permissions.ts";

interface RunFlags {
  corpus?: string;
  output?: string;
  baseline?: string;
}

interface CheckFlags {
  results: string;
  baseline?: string;
  precisionThreshold: number;
  recallThreshold: number;
  f1Threshold?: number;
  determinismThreshold: number;
  ttfrpThreshold: number;
}

const formats = ["markdown"] as const;
const given = (...paths: (string | undefined)[]): string[] => paths.filter((path) => path !== undefined);

async function show(card: Scorecard, format: BenchFormat, host: Host): Promise<ExitStatus> {
  const { renderScorecard } = await import("../lib/report/bench.ts");
  const { statusOf } = await import("../lib/bench/scorecard.ts");
  host.stdout(renderScorecard(card, format, host.paint));
  return statusOf(card);
}

async function readBaseline(path: string | undefined, host: Host): Promise<Run | undefined> {
  const { readRun } = await import("../lib/bench/results-file.ts");
  return path === undefined ? undefined : readRun(host.files, path);
}

async function measure(flags: Invoked<RunFlags, "markdown">, host: Host): Promise<ExitStatus> {
  const { loadCorpus } = await import("../lib/bench/corpus.ts");
  const { ownAnalyzer } = await import("../lib/bench/own-analyzer.ts");
  const { writeScorecard } = await import("../lib/bench/results-file.ts");
  const { runCorpus } = await import("../lib/bench/run.ts");
  const { scorecard } = await import("../lib/bench/scorecard.ts");
  const baseline = await readBaseline(flags.baseline, host);
  const [corpus, thresholds] =
    flags.corpus === undefined
      ? [(await import("./embedded-corpus.ts")).embeddedCorpus(), OWN_TARGETS]
      : [loadCorpus(host.files, resolve(flags.corpus)), TARGETS];
  const card = scorecard(await runCorpus(corpus, ownAnalyzer, host), { thresholds, enforceTargets: false, baseline });
  if (flags.output !== undefined) writeScorecard(host.files, flags.output, card);
  return show(card, flags.format, host);
}

function checkFlags(command: Command): void {
  command
    .requiredOption("--results <path>", "results that `bench run` wrote, or a published bundle", nonEmpty)
    .option("--baseline <file>", "also apply the regression gates against this baseline")
    .option("--precision-threshold <proportion>", "least precision", proportion, TARGETS.precision)
    .option("--recall-threshold <proportion>", "least recall", proportion, TARGETS.recall)
    .option("--f1-threshold <proportion>", "least F1 (default: what the two above imply, 0.92)", proportion)
    .option("--determinism-threshold <proportion>", "least share of proofs replayed", proportion, TARGETS.determinism)
    .option("--ttfrp-threshold <ms>", "limit on the p95 of time to first path", duration, TARGETS.ttfrpMs);
}

async function judge(flags: Invoked<CheckFlags, "markdown">, host: Host): Promise<ExitStatus> {
  const { readRun } = await import("../lib/bench/results-file.ts");
  const { scorecard } = await import("../lib/bench/scorecard.ts");
  const thresholds = {
    precision: flags.precisionThreshold,
    recall: flags.recallThreshold,
    f1: flags.f1Threshold,
    determinism: flags.determinismThreshold,
    ttfrpMs: flags.ttfrpThreshold,
  };
  const policy = { thresholds, enforceTargets: true, baseline: await readBaseline(flags.baseline, host) };
  return show(scorecard(readRun(host.files, flags.results), policy), flags.format, host);
}

const run = defineScript<RunFlags, "markdown">({
  name: "run",
  description: "Analyse every sink of a corpus, and score the answers.",
  examples: {
    "Score Assay's own analyzer on the embedded corpus": "assay bench run",
    "Score it on your samples, and keep the results": "assay bench run --corpus corpus --output latest.json",
  },
  formats,
  flags: (command) =>
    command
      .option("--corpus <folder>", "a folder of samples (default: the embedded corpus)", nonEmpty)
      .option("--output <file>", "write the results here", nonEmpty)
      .option("--baseline <file>", "also apply the regression gates against this baseline"),
  permissions: ({ corpus, output, baseline }) =>
    combine(PARSER_PERMISSIONS, {
      read: given(corpus, corpus === undefined ? undefined : resolve(corpus, "../corpus.json"), baseline),
      write: given(output),
    }),
  run: measure,
});

const check = defineScript<CheckFlags, "markdown">({
  name: "check",
  description: "Recompute the metrics of a results file, and enforce the targets and regression gates.",
  examples: {
    "Enforce the targets, and fail on a regression": "assay bench check --results latest.json --baseline baseline.json",
    "Ask for more recall": "assay bench check --results latest.json --recall-threshold 0.98",
  },
  notes: "Exit status: 0 every gate passed, 1 one failed, 2 bad input, 4 an instrument failed.",
  formats,
  flags: checkFlags,
  permissions: ({ results, baseline }) => ({ read: given(results, baseline) }),
  run: judge,
});

const report = defineScript<CheckFlags, "markdown">({
  name: "report",
  description:
    "Print a bundle's scorecard, or what `bench check` finds in a results file, and exit 0 whatever that is.",
  examples: {
    "Write a comment for a pull request": "assay bench report --results BUNDLE --format markdown > scorecard.md",
  },
  formats,
  flags: checkFlags,
  permissions: ({ results, baseline }) => ({ read: given(results, baseline) }),
  async run(flags, host) {
    const { readBundle } = await import("../lib/bench/results-file.ts");
    const { renderPublication } = await import("../lib/report/lifecycle.ts");
    const bundle = flags.baseline === undefined ? readBundle(host.files, flags.results) : undefined;
    if (bundle)
      host.stdout(renderPublication({ ...bundle.report, bundle: resolve(flags.results) }, flags.format, host.paint));
    else await judge(flags, host);
    return Exit.clean;
  },
});

const compare = defineScript<{ runs: string[]; shared?: true }, "markdown">({
  name: "compare",
  description: "Put analyzers, or runs of one, side by side.",
  examples: {
    "Compare two runs on the cases that they share": "assay bench compare OLD-BUNDLE NEW-BUNDLE --shared",
  },
  formats,
  flags: (command) =>
    command
      .argument("<runs...>", "published bundles, or results files")
      .option("--shared", "compare only the cases that every run has unchanged"),
  permissions: ({ runs }) => ({ read: runs }),
  async run({ runs, shared = false, format }, host) {
    const { readEntrants } = await import("../lib/bench/results-file.ts");
    const { sideBySide } = await import("../lib/bench/side-by-side.ts");
    const { renderSideBySide } = await import("../lib/report/side-by-side.ts");
    host.stdout(
      renderSideBySide(
        sideBySide(
          runs.flatMap((path) => readEntrants(host.files, path)),
          shared,
        ),
        format,
      ),
    );
    return Exit.clean;
  },
});

export default defineScript<object, "markdown">({
  name: "bench",
  description: "Score reachability analyzers against ground truth, and publish a bundle.",
  examples: {
    "Measure, judge and publish": "assay bench",
    "Benchmark your own analyzer, once it is a binding in the new assay.toml":
      "assay bench init --all-samples\nassay bench baseline update\nassay bench",
  },
  notes:
    "Alone, it measures what assay.toml describes, or else Assay itself on the embedded corpus.\n" +
    "Exit status: 0 the ratchet held, 1 it did not, 2 bad input, 4 an instrument failed.",
  subcommands: [init, run, check, report, compare, baseline],
  formats,
  permissions: lifecyclePermissions,
  run: runBench,
});

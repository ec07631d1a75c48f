/** `assay bench baseline update`: a checkpoint for the lifecycle, or a baseline for `bench run` from a results file. */
import { projectBaseline } from "../lib/bench/bindings/permissions.ts";
import { findProject, PROJECT_FILE } from "../lib/bench/project-file.ts";
import { AssayError } from "../lib/error.ts";
import { combine } from "../lib/host/grants.ts";
import type { Host } from "../lib/host/host.ts";
import { inspect, realPath } from "../lib/host/paths.ts";
import { defineScript, Exit, type ExitStatus, type Invoked, nonEmpty } from "../lib/host/script.ts";
import { lifecyclePermissions, measureProject } from "./bench-lifecycle.ts";

interface Flags {
  results?: string;
  output?: string;
  reason?: string;
}

/** With no `results`, the project is measured now. */
type Plan =
  { kind: "file"; results: string; output: string } | { kind: "checkpoint"; results?: string; output: string };

function planOf({ results, output }: Flags): Plan {
  const project = findProject(".");
  if (results === undefined ? project !== undefined : inspect(realPath(results))?.isDirectory()) {
    return { kind: "checkpoint", results, output: output ?? projectBaseline(project ?? ".") };
  }
  return {
    kind: "file",
    results: results ?? "bench/results/latest.json",
    output: output ?? "bench/baselines/current.json",
  };
}

async function updateFile(
  results: string,
  output: string,
  { reason, format }: Invoked<Flags, "markdown">,
  host: Host,
): Promise<ExitStatus> {
  const { proposeBaseline } = await import("../lib/bench/baseline.ts");
  const { readRun, writeScorecard } = await import("../lib/bench/results-file.ts");
  const previous = host.files.kind(realPath(output)) && readRun(host.files, output);
  const card = proposeBaseline(readRun(host.files, results), previous, reason);
  if (card.decision === "held") writeScorecard(host.files, output, card);
  host.note(`${card.decision === "held" ? "wrote" : "did not write"} the baseline ${output}`);
  host.stdout((await import("../lib/report/bench.ts")).renderScorecard(card, format, host.paint));
  return (await import("../lib/bench/scorecard.ts")).statusOf(card);
}

async function updateCheckpoint(
  results: string | undefined,
  output: string,
  { reason, format }: Invoked<Flags, "markdown">,
  host: Host,
): Promise<ExitStatus> {
  const { openRun } = await import("../lib/bench/lifecycle/bundle.ts");
  const { updateCheckpoint } = await import("../lib/bench/lifecycle/update.ts");
  const { statusOf } = await import("../lib/bench/lifecycle/report.ts");
  const bundle = results === undefined ? await measureProject(host) : realPath(results);
  const { report, written } = updateCheckpoint(host.files, openRun(host.files, bundle), realPath(output), reason);
  host.stdout(
    (await import("../lib/report/lifecycle.ts")).renderPublication({ ...report, bundle }, format, host.paint),
  );
  host.note(written ? `wrote the baseline ${output}; commit it on its own` : `did not write the baseline ${output}`);
  return written ? Exit.clean : statusOf(report);
}

const update = defineScript<Flags, "markdown">({
  name: "update",
  description: "Make a run the baseline, if its safeguards hold against the current one.",
  examples: {
    "Measure the project of assay.toml, and make that the bar": "assay bench baseline update",
    "Accept a change to the corpus": 'assay bench baseline update --reason "gt-0007 was labelled wrongly"',
    "Take the results of `bench run` instead":
      "assay bench baseline update --results latest.json --output baseline.json",
  },
  formats: ["markdown"],
  flags: (command) =>
    command
      .option(
        "--results <path>",
        "a published bundle or a results file (default: run assay.toml, or else bench/results/latest.json)",
        nonEmpty,
      )
      .option(
        "--output <file>",
        "the baseline to create or replace (default: that of assay.toml, or else bench/baselines/current.json)",
        nonEmpty,
      )
      .option("--reason <text>", "why cases of the current baseline were changed, removed or got worse"),
  permissions(flags) {
    const { results, output } = planOf(flags);
    return combine(
      { read: [output], write: [output] },
      results === undefined ? lifecyclePermissions() : { read: [results] },
    );
  },
  run(flags, host) {
    const plan = planOf(flags);
    if (plan.kind === "file" && flags.results === undefined && !inspect(plan.results)) {
      throw new AssayError("file-missing", {
        message: `there is no ${PROJECT_FILE} here, and ${plan.results} does not exist`,
        hint: "Start a project with `assay bench init`, or name a run with --results.",
      });
    }
    return plan.kind === "file"
      ? updateFile(plan.results, plan.output, flags, host)
      : updateCheckpoint(plan.results, plan.output, flags, host);
  },
});

export default defineScript({
  name: "baseline",
  description: "Maintain the baseline.",
  examples: {
    "Later runs must not fall below this one": "assay bench baseline update",
  },
  subcommands: [update],
});

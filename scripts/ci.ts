/** `assay ci`: the steps of the GitHub workflows. They read the runner's variables, and take no commit, route or mode. */
import { isAbsolute, resolve } from "node:path";
import type { CommandFile } from "../lib/authority/ci-runner.ts";
import { NEEDS_VARIABLE, ROUTING_VARIABLES, required, SETTINGS } from "../lib/authority/ci-settings.ts";
import { ENVELOPE_VARIABLE } from "../lib/authority/controller-paths.ts";
import { locationsIn, RUNNER_VARIABLES } from "../lib/bench/lifecycle/locations.ts";
import { AssayError } from "../lib/error.ts";
import { combine, type Permissions } from "../lib/host/grants.ts";
import type { Host } from "../lib/host/host.ts";
import { collect, defineScript, Exit, type ExitStatus } from "../lib/host/script.ts";

const runner = () => import("../lib/authority/ci-runner.ts");
const workspace = () => import("../lib/authority/ci-workspace.ts");
const report = () => import("../lib/report/ci.ts");

/** A variable that names no absolute path grants nothing, and is refused where it is used. */
function pathIn(variable: string): string[] {
  const path = process.env[variable];
  return path && isAbsolute(path) ? [path] : [];
}

const locations = () => pathIn("RUNNER_TEMP").map(locationsIn);

function appending(...files: CommandFile[]): Permissions {
  return { read: files.flatMap(pathIn), write: files.flatMap(pathIn), env: files };
}

async function showPaths(paths: string[], format: string, host: Host): Promise<ExitStatus> {
  host.stdout((await report()).renderPaths(paths, format));
  return Exit.clean;
}

const route = defineScript({
  name: "route",
  description: "Decide whether this event is trusted, and its route. Sets the outputs trusted and route.",
  examples: {
    "In a job of its own, which the others need": "assay ci route",
  },
  permissions: () => combine({ env: ROUTING_VARIABLES }, appending("GITHUB_OUTPUT")),
  async run({ format }, host) {
    const routing = (await import("../lib/authority/ci-route.ts")).routeEvent(host.env);
    (await runner()).assign(host, "GITHUB_OUTPUT", { trusted: `${routing.trusted}`, route: routing.route });
    host.stdout((await report()).renderRouting(routing, format));
    return Exit.clean;
  },
});

const stage = defineScript({
  name: "stage",
  description: `Copy a trusted event's controller into RUNNER_TEMP, and export ${ENVELOPE_VARIABLE}.`,
  examples: {
    "Before a trusted run": "assay ci stage\nassay bench",
  },
  permissions: () =>
    combine(appending("GITHUB_ENV"), {
      read: pathIn(SETTINGS.controllerRoot),
      write: locations().map(({ controller }) => controller),
      env: [...ROUTING_VARIABLES, "RUNNER_TEMP"],
    }),
  async run({ format }, host) {
    const envelope = await (await workspace()).stageEvent(host, ".");
    (await runner()).assign(host, "GITHUB_ENV", { [ENVELOPE_VARIABLE]: envelope });
    return showPaths([envelope], format, host);
  },
});

const published = defineScript({
  name: "published",
  description: "Replay this attempt's bundle, and print its path. Sets the outputs bundle and artifact.",
  examples: {
    "After `assay bench`, find the bundle to upload": "assay ci published",
  },
  permissions: () =>
    combine({ read: locations().map((each) => each.published), env: RUNNER_VARIABLES }, appending("GITHUB_OUTPUT")),
  async run({ format }, host) {
    const leaf = await (await workspace()).publishedLeaf(host);
    (await runner()).assign(host, "GITHUB_OUTPUT", leaf);
    return showPaths([leaf.bundle], format, host);
  },
});

const summary = defineScript<{ markdown: string }>({
  name: "summary",
  description: "Add a scorecard to the step's summary. Sets the output comment, fitted to a pull request's.",
  examples: {
    "Show this attempt's scorecard":
      'assay bench report --results "$(assay ci published)" --format markdown > scorecard.md\nassay ci summary scorecard.md',
  },
  flags: (command) => command.argument("<markdown>", "a file that holds what `bench report --format markdown` printed"),
  permissions: ({ markdown }) => combine({ read: [markdown] }, appending("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")),
  async run({ markdown, format }, host) {
    const { append, assign } = await runner();
    const { fitMarkdown, MAX_COMMENT_BYTES, MAX_SUMMARY_BYTES } = await report();
    const path = required(host.env, "GITHUB_STEP_SUMMARY");
    const scorecard = new TextDecoder().decode(host.files.read(resolve(markdown)));
    append(host, "GITHUB_STEP_SUMMARY", fitMarkdown(scorecard, MAX_SUMMARY_BYTES));
    assign(host, "GITHUB_OUTPUT", { comment: fitMarkdown(scorecard, MAX_COMMENT_BYTES) });
    return showPaths([path], format, host);
  },
});

const aggregate = defineScript<{ artifacts: string; measured?: string[]; trusted?: string }>({
  name: "aggregate",
  description: `Judge the jobs in ${NEEDS_VARIABLE} by their results and artifacts. Anything missing fails.`,
  examples: {
    "In the one job that branch protection requires": "assay ci aggregate artifacts --measured local --trusted audited",
  },
  flags: (command) =>
    command
      .argument("<artifacts>", "the downloaded artifacts, each in a folder of its job's name")
      .option("--measured <job>", "a job that must succeed and upload a bundle (repeatable)", collect)
      .option("--trusted <job>", "the same if the job `route` trusted the event; otherwise it must be skipped"),
  permissions: ({ artifacts }) => ({ read: [artifacts], env: [NEEDS_VARIABLE] }),
  async run({ artifacts, measured = [], trusted, format }, host) {
    if (measured.length === 0 && !trusted) {
      throw new AssayError("no-job", { message: "no job is named", hint: "Pass --measured JOB or --trusted JOB." });
    }
    const { aggregate, aggregateStatus } = await import("../lib/authority/ci-aggregate.ts");
    const { Needs } = await import("../lib/authority/ci-documents.ts");
    const { parseDocument } = await import("../lib/evidence/document.ts");
    const context = Buffer.from(required(host.env, NEEDS_VARIABLE));
    const needs = parseDocument(Needs, context, { name: NEEDS_VARIABLE, fault: "instrument" });
    const verdicts = aggregate(host.files, needs, { artifacts: resolve(artifacts), measured, trusted });
    host.stdout((await report()).renderAggregate(verdicts, format, host.paint));
    return aggregateStatus(verdicts);
  },
});

const clean = defineScript({
  name: "clean",
  description: "Remove the staged controller, the private and published runs, and the tools from RUNNER_TEMP.",
  examples: {
    "As the last step, whatever happened": "assay ci clean",
  },
  // Removing a folder is a right over the one above it.
  permissions: () => ({ read: pathIn("RUNNER_TEMP"), write: pathIn("RUNNER_TEMP"), env: ["RUNNER_TEMP"] }),
  run: async ({ format }, host) => showPaths((await workspace()).cleanWorkspace(host), format, host),
});

export default defineScript({
  name: "ci",
  description: "The steps of the benchmark's GitHub workflows.",
  examples: {
    "The steps of a trusted job": "assay ci stage\nassay bench\nassay ci published\nassay ci clean",
  },
  notes: "They read the variables of GitHub's runner. See docs/workflows.md.",
  subcommands: [route, stage, published, summary, aggregate, clean],
});

/** `assay pr-tests`: runs a pull request's tests, and the campaigns that earn it the right to skip some. */

import { type Command, InvalidArgumentError, Option } from "commander";
import { CONTAINER_MODES, type LaunchRequest, launchPermissions } from "../container/request.ts";
import { COMMIT_ID } from "../lib/commit-id.ts";
import type { Host } from "../lib/host/host.ts";
import { defineScript, Exit, type ExitStatus, nonEmpty } from "../lib/host/script.ts";
import {
  corpusPath,
  DEFAULT_PROFILE,
  DEFAULT_RUNTIME,
  MODES,
  PROFILE_NAMES,
  type Request,
  requestPermissions,
} from "../lib/selection/driver/request.ts";
import { wholeNumber } from "./numbers.ts";

/** The flags that only some modes take. Ignoring one in another mode would mislead. */
const MODES_OF: Partial<Record<keyof Request, readonly Request["mode"][]>> = {
  base: ["run"],
  head: ["run"],
  target: ["run", "freeze"],
  qualification: ["run"],
  qualificationSha256: ["run"],
  checkout: ["freeze", "shadow"],
  corpus: ["shadow", "qualify"],
  inject: ["freeze"],
  seed: ["freeze"],
  rows: ["freeze", "shadow"],
  row: ["shadow"],
  shard: ["shadow"],
  evidence: ["qualify"],
};

const CONTAINER_FLAGS = ["containerMode", "dockerContext", "trusted", "image"];
/** In a container, the profile and the trusted folder decide these, and one launch runs one row. */
const UNCONTAINED_FLAGS = ["planner", "selector", "toolchain", "runtime", "checkout", "shard"];

const rowCount = wholeNumber(1, 100_000);

function shard(text: string): Request["shard"] {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError("Give K/N with K from 1 to N, such as 2/8.");
}

function commit(text: string): string {
  if (COMMIT_ID.test(text)) return text;
  throw new InvalidArgumentError("Give a full commit id.");
}

function refuseStrayFlags(command: Command): void {
  const options = command.opts<Request | LaunchRequest>();
  const given = (names: readonly string[]) =>
    command.options.filter(
      (option) =>
        names.includes(option.attributeName()) && command.getOptionValueSource(option.attributeName()) === "cli",
    );
  const isContained = options.mode === "container";
  for (const { long } of given(isContained ? UNCONTAINED_FLAGS : CONTAINER_FLAGS))
    command.error(`error: option '${long}' ${isContained ? "does not go with" : "belongs to"} --mode container`);
  if (isContained && !options.dockerContext)
    command.error("error: --mode container needs '--docker-context', such as default or desktop-linux");
  const mode = isContained ? options.containerMode : options.mode;
  if (isContained && mode !== "profile" && options.image !== undefined)
    command.error("error: option '--image' belongs to --container-mode profile; a launch uses its profile's image");
  for (const [name, modes] of Object.entries(MODES_OF)) {
    if (command.getOptionValue(name) === undefined || modes.some((each) => each === mode)) continue;
    const flag = command.options.find((option) => option.attributeName() === name)?.long;
    command.error(
      `error: option '${flag}' belongs to ${isContained ? "--container-mode" : "--mode"} ${modes.join(" or ")}`,
    );
  }
}

function flags(command: Command): void {
  command
    .addOption(new Option("--mode <mode>", "what to do").choices([...MODES, "container"]).default("run"))
    .option("--root <folder>", "the checkout to test, or the history of a campaign", nonEmpty, ".")
    .requiredOption("--out <folder>", "for the evidence, outside the root; new or empty in mode run", nonEmpty)
    .option("--target <commit>", "the merge to test, or the last commit to freeze")
    .optionsGroup("What is pinned:")
    .option("--profile <name|file>", `${PROFILE_NAMES.join(", ")} or a file (default: ${DEFAULT_PROFILE})`)
    .option("--source <commit>", "the commit of Assay that the three executables were built from", commit)
    .option("--planner <file>", "the trusted planner (default: assay-affected beside this executable)")
    .option("--selector <file>", "the trusted selector (default: assay-select beside this executable)")
    .option("--toolchain <file>", "go, node or bun (default: the one on PATH)")
    .option("--dependencies <folder>", "a filled GOMODCACHE or node_modules, lent read-only")
    .optionsGroup("A pull request:")
    .option("--base <commit>", "the merge's first parent")
    .option("--head <commit>", "the merge's second parent")
    .option("--qualification <file>", "a reviewed qualification.json; without one, the full suite runs")
    .option("--qualification-sha256 <digest>", "the digest that it must have")
    .optionsGroup("A campaign:")
    .option("--corpus <file>", "the frozen rows (default: corpus.json in --out)")
    .option(
      "--inject [n]",
      "also freeze this many seeded faults (default: twice the policy's informative rows)",
      rowCount,
    )
    .option("--seed <n>", "chooses the faults (default: 1)", wholeNumber(0, 2 ** 31))
    .option("--rows <n>", "freeze this many pairs, or run the first rows; injected ones follow the last pair", rowCount)
    .addOption(new Option("--row <n>", "run exactly this row").argParser(rowCount).conflicts(["rows", "shard"]))
    .option("--shard <k/n>", "run every n-th row, from row k", shard)
    .option("--evidence <folders...>", "also take rows from these folders")
    .optionsGroup("Owned folders, which must not exist and are removed afterwards:")
    .option("--runtime <folder>", "home, temporary and cache folders", DEFAULT_RUNTIME)
    .option("--checkout <folder>", "where rows are checked out (default: in the runtime folder)")
    .optionsGroup("In a container, where --profile is a container profile:")
    .addOption(
      new Option("--container-mode <mode>", "what to do there; profile pins --image in the file --out")
        .choices(CONTAINER_MODES)
        .default("run"),
    )
    .option("--docker-context <name>", "the context of a local engine")
    .option("--trusted <folder>", "holds the three Linux executables, and by default container-profile.json")
    .option("--image <name>", "an image that the engine has")
    .optionsGroup("Options:")
    .hook("preAction", refuseStrayFlags);
}

async function runContained(request: LaunchRequest, host: Host): Promise<ExitStatus> {
  if (request.containerMode !== "profile") return (await import("../container/launch.ts")).launch(host, request);
  host.stdout(await (await import("../container/pin.ts")).pinImage(host, request));
  return Exit.clean;
}

export default defineScript<Request | LaunchRequest, "markdown">({
  name: "pr-tests",
  description: "Run a pull request's tests, skipping only what a qualified planner proves unaffected.",
  examples: {
    "Qualify the planner on the project's history":
      "assay pr-tests --mode freeze --root history --target main --inject --out campaign\n" +
      "assay pr-tests --mode shadow --root history --out campaign\n" +
      "assay pr-tests --mode qualify --root history --out campaign",
    "Test a pull request with that qualification":
      "assay pr-tests --root merge --base BASE --head HEAD --target MERGE --out result \\\n" +
      "  --qualification campaign/qualification.json --qualification-sha256 DIGEST",
    "Run one row of a campaign in a container":
      "assay pr-tests --mode container --container-mode shadow --docker-context default \\\n" +
      '  --trusted bin --root history --source "$COMMIT" --corpus corpus.json --row 1 --out row-1',
  },
  notes:
    "Exit status: 0 passed, 1 a failed test in a run or a failed campaign, 2 bad input, 4 an invalid run or refused evidence.",
  formats: ["markdown"],
  flags,
  permissions: (request) => (request.mode === "container" ? launchPermissions(request) : requestPermissions(request)),
  async run(request, host) {
    if (request.mode === "container") return runContained(request, host);
    const report = await import("../lib/report/pr-tests.ts");
    const { qualificationStatus, runStatus, shadowStatus } = await import("../lib/selection/driver/status.ts");
    const { out, format } = request;
    switch (request.mode) {
      case "run": {
        const { run } = await import("../lib/selection/driver/run.ts");
        const result = await run(host, request, {
          decided: (decision) => host.note(report.describeDecision(decision)),
          tested: (stdout, stderr) => host.stderr(report.previewOutput(stdout, stderr)),
        });
        host.stdout(report.renderRun(result, out, format, host.paint));
        return runStatus(result);
      }
      case "freeze": {
        const { freeze } = await import("../lib/selection/driver/freeze.ts");
        host.stdout(report.renderCorpus(await freeze(host, request), corpusPath(request), format));
        return Exit.clean;
      }
      case "shadow": {
        const { shadow } = await import("../lib/selection/driver/shadow.ts");
        const campaign = await shadow(host, request, (progress) => host.note(report.describeProgress(progress)));
        host.stdout(report.renderShadow(campaign, out, format));
        return shadowStatus(campaign);
      }
      case "qualify": {
        const { qualify } = await import("../lib/selection/driver/qualify.ts");
        const qualified = await qualify(host, request);
        host.stdout(report.renderQualification(qualified, format, host.paint));
        return qualificationStatus(qualified.qualification);
      }
    }
  },
});

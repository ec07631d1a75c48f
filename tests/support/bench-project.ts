/** A scratch project with a six-sink corpus, and an outside analyzer whose answers are written into its script. */
import { chmodSync } from "node:fs";
import { assay, type CommandResult } from "./assay.ts";
import { type ScratchRepository, scratchRepository } from "./repository.ts";
import { tempFolder } from "./temp.ts";

const LABELS = {
  live: { expected: "reachable", expectedPaths: [["main", "live"]] },
  second: { expected: "reachable", expectedPaths: [["main", "second"]] },
  third: { expected: "reachable", expectedPaths: [["main", "third"]] },
  dead: { expected: "unreachable", expectedUnreachableReasons: ["no-caller"] },
  opaque: { expected: "opaque" },
  hidden: { expected: "unanalysable" },
};
export type Answers = Partial<Record<keyof typeof LABELS, string>>;

/** Right on each control, and undecided on `second` and `third`. */
export const FAIR: Answers = { live: "reachable", dead: "present_unreached", opaque: "conditionally_reachable" };

/** It needs only the shell. `before` runs first, with the target as `$1` and the sink as `$2`. */
export function analyzerScript(answers: Answers, before = ""): string {
  const arms = Object.entries(answers).map(([sink, outcome]) => `  ${sink}) outcome=${outcome} ;;`);
  return `#!/bin/sh
${before}
case "$2" in
${arms.join("\n")}
  *) outcome=no_analysis ;;
esac
path=
if [ "$outcome" = reachable ]; then path='"main", "'"$2"'"'; fi
printf '{"results": [{"sink": "%s", "outcome": "%s", "path": [%s]}]}\\n' "$2" "$outcome" "$path"
`;
}

export const MANIFEST = "corpus/one/sample.manifest.json";

export function manifestOf(labels: Record<string, object> = LABELS): string {
  const sinks = Object.entries(labels).map(([name, label]) => ({ sinkId: name, signature: name, ...label }));
  return JSON.stringify({ sampleId: "one", binary: "program", sinks });
}

export const SETTINGS = `schema = "assay.project/v1"
corpus = "corpus"

[[binding]]
name = "mine"
command = ["./analyzer", "{target}", "{sink}"]
`;

export interface BenchProject extends ScratchRepository {
  /** `RUNNER_TEMP`, outside the repository. */
  runner: string;
  /** Replaces the analyzer, without committing. */
  analyzer(script: string): void;
  assay(args: string[], env?: Record<string, string | undefined>): Promise<CommandResult>;
  /** `assay bench --format json`. `report` is undefined when nothing was printed. */
  bench(env?: Record<string, string | undefined>): Promise<CommandResult & { report }>;
}

/** Variables of a hosted run, which would otherwise leak in from the one that runs these tests. */
export const NOT_HOSTED = { GITHUB_RUN_ID: undefined, GITHUB_RUN_ATTEMPT: undefined, GITHUB_BASE_REF: undefined };

/** Everything is committed. Declare it with `using`. */
export function benchProject(script = analyzerScript(FAIR), files: Record<string, string> = {}): BenchProject {
  const [repository, runner] = [scratchRepository(), tempFolder()];
  const analyzer = (text: string): void => chmodSync(repository.write("analyzer", text), 0o755);
  analyzer(script);
  repository.commit({
    "assay.toml": SETTINGS,
    [MANIFEST]: manifestOf(),
    "corpus/one/program": "a fixture\n",
    ...files,
  });
  const run: BenchProject["assay"] = (args, env) =>
    assay(args, { cwd: repository.path, env: { ...NOT_HOSTED, RUNNER_TEMP: runner.path, ...env } });
  return {
    ...repository,
    runner: runner.path,
    analyzer,
    assay: run,
    async bench(env) {
      const result = await run(["bench", "--format", "json"], env);
      return { ...result, report: result.stdout ? JSON.parse(result.stdout) : undefined };
    },
    [Symbol.dispose]() {
      repository[Symbol.dispose]();
      runner[Symbol.dispose]();
    },
  };
}

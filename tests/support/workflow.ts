/** The workflows as data, and a job's shell steps on a scratch runner. Conditions and actions are not simulated. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type CommandOptions, type CommandResult, DIST, execute, ROOT } from "./assay.ts";
import type { ScratchRunner } from "./runner.ts";

export interface Step {
  id?: string;
  name?: string;
  if?: string;
  uses?: string;
  run?: string;
  env?: Record<string, string>;
  with?: Record<string, unknown>;
}

export interface Job {
  needs?: string | string[];
  permissions?: Record<string, string>;
  steps: Step[];
}

export interface Workflow {
  on: Record<string, unknown>;
  permissions?: Record<string, string>;
  env?: Record<string, string>;
  jobs: Record<string, Job>;
}

export const WORKFLOW_FOLDER = join(ROOT, ".github/workflows");

export const WORKFLOWS: Record<string, Workflow> = Object.fromEntries(
  readdirSync(WORKFLOW_FOLDER).map((name) => [name, Bun.YAML.parse(readFileSync(join(WORKFLOW_FOLDER, name), "utf8"))]),
);

interface JobOptions extends CommandOptions {
  /** The values of expressions, beyond `runner.temp` and earlier steps' outputs. */
  context?: Record<string, string>;
  /** Stands in for a step that uses an action, given its inputs. */
  action?(uses: string, inputs: Record<string, string>): void;
}

/** Runs every step in order, whatever the earlier ones did, with `dist/assay` as the runner's prebuilt Assay. */
export async function runJob(runner: ScratchRunner, { steps }: Job, options: JobOptions = {}) {
  const context: Record<string, string> = { "runner.temp": runner.path, ...options.context };
  const expand = (values: Record<string, unknown> = {}): Record<string, string> =>
    Object.fromEntries(
      Object.entries(values).map(([name, value]) => [
        name,
        `${value}`.replace(/\$\{\{ (.+?) \}\}/g, (_, key) => context[key] ?? ""),
      ]),
    );
  const results: Record<string, CommandResult> = {};
  for (const step of steps) {
    if (step.uses) options.action?.(step.uses, expand(step.with));
    if (!step.run) continue;
    runner.write("commands/output", "");
    const env = {
      ...runner.env,
      ASSAY_BIN: DIST,
      ...options.env,
      ...runner.assigned("GITHUB_ENV"),
      ...expand(step.env),
    };
    const script = step.run.replace(/^\.github\/(?=provide|check)/, '"$0"/.github/');
    results[step.name ?? step.run] = await execute(["bash", "-eo", "pipefail", "-c", script, ROOT], {
      cwd: options.cwd,
      env,
    });
    for (const [name, value] of Object.entries(runner.assigned("GITHUB_OUTPUT")))
      context[`steps.${step.id}.outputs.${name}`] = value;
  }
  const failed = Object.entries(results).filter(([, { status }]) => status !== 0);
  return { results, context, failures: Object.fromEntries(failed.map(([name, { status }]) => [name, status])) };
}

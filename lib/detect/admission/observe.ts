/** Carries out an admission's plan. A failure on one case is an observation, and the rest go on. */
import { digestJson } from "../../evidence/digest.ts";
import type { FactPack } from "../../facts/families.ts";
import { describeHardware } from "../../host/host.ts";
import { timingOf } from "../budget.ts";
import { runTrace } from "../run.ts";
import { type Analysis, OBSERVATIONS_SCHEMA, type Observations, type Subject, type Trial } from "./documents.ts";
import { sideOf } from "./pairs.ts";
import { plannedTasks, plannedTrials, type Task } from "./plan.ts";
import { runTrial } from "./trials.ts";
import type { Workspace } from "./workspace.ts";

async function analyse(workspace: Workspace, task: Task, packs: readonly FactPack[]): Promise<Analysis["result"]> {
  const { host } = workspace;
  try {
    const { report, elapsedMs } = await runTrace(
      workspace.open(task),
      { head: task.head, base: task.base, packs },
      host.clock,
    );
    const timing = timingOf(report, describeHardware(host), elapsedMs);
    return { status: "analysed", report: digestJson(report), ...sideOf(report), timing };
  } catch (cause) {
    const message = cause instanceof Error ? cause.message : `${cause}`;
    return { status: "failed", message: message.replaceAll(workspace.topOf(task), task.repository) };
  }
}

export async function observe(
  workspace: Workspace,
  subject: Subject,
  packs: readonly FactPack[],
): Promise<Omit<Observations, "spentTraining">> {
  const { host, manifest } = workspace;
  const tasks = plannedTasks(manifest.claims, subject);
  const analyses: Analysis[] = [];
  for (const task of tasks) {
    host.progress("Analysing commits", analyses.length, tasks.length);
    analyses.push({ id: task.id, step: task.step, result: await analyse(workspace, task, packs) });
  }
  const trials: Trial[] = [];
  for (const [at, component] of (manifest.fitted ?? []).entries()) {
    const inputs = subject.fitted[at];
    host.progress(`Running ${component.name}`);
    for (const planned of inputs ? plannedTrials(inputs, subject) : []) {
      trials.push(await runTrial(workspace, component, planned));
    }
  }
  return { schema: OBSERVATIONS_SCHEMA, hardware: describeHardware(host), analyses, trials };
}

/** The work of an admission. It follows from the manifest and the population, so it cannot depend on a label. */
import type { FittedInputs, Step, Subject } from "./documents.ts";
import type { Manifest } from "./manifest.ts";

export interface Task {
  id: string;
  repository: string;
  step: Step;
  head: string;
  base?: string;
}

/** Every way to look at each case. */
function allTasks({ population, changes }: Subject): Task[] {
  return changes.flatMap(({ before: { commit: before }, after: { commit: after } }, at) => {
    const one = population[at];
    if (!one) return [];
    const { id, repository } = one;
    const task = (step: Step, head: string, base?: string): Task => ({ id, repository, step, head, base });
    if (one.kind === "ordinary") return [task("commit", after, before)];
    return [
      task("vulnerable", before),
      task("fixed", after),
      task("revert", before, after),
      task("fix", after, before),
    ];
  });
}

export function plannedTasks({ families, byRevert = [] }: Manifest["claims"], subject: Subject): Task[] {
  return allTasks(subject).filter(({ step, base }) => step === "commit" || (base ? byRevert : families).length > 0);
}

/** What a fitted component is fitted on in one run, and what it is then asked. */
export interface PlannedTrial {
  heldOut: string | null;
  training: FittedInputs["training"];
  /** Each has a base. */
  questions: Task[];
}

/** One run for each training repository, fitted on the others, and then one on the population, fitted on them all. */
export function plannedTrials({ training }: FittedInputs, subject: Subject): PlannedTrial[] {
  const repositories = Map.groupBy(training, ({ root }) => root);
  const holdouts = [...(repositories.size > 1 ? repositories : [])].map(
    ([heldOut, own]): PlannedTrial => ({
      heldOut,
      training: training.filter(({ root }) => root !== heldOut),
      questions: own.map(({ id, repository, before, after }) => ({
        id,
        repository,
        step: "commit",
        head: after.commit,
        base: before.commit,
      })),
    }),
  );
  return [...holdouts, { heldOut: null, training, questions: allTasks(subject).filter(({ base }) => base) }];
}

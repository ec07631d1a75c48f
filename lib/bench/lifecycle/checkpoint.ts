/** A checkpoint is the baseline that a run is judged against: the policy and the cells of an earlier run's subject. */
import { z } from "zod";
import { Cohort } from "../manifest.ts";
import { Cell, CellId } from "./cells.ts";

const CHECKPOINT_SCHEMA = "assay.checkpoint/v1";

export const Checkpoint = z.object({
  schema: z.literal(CHECKPOINT_SCHEMA),
  scoring: z.string(),
  corpusVersion: z.string(),
  cohorts: z.array(Cohort),
  cells: z.array(Cell),
  /** Why cells of the checkpoint before it were changed, removed or allowed to get worse. */
  reasons: z.array(CellId.extend({ reason: z.string() })),
});
export type Checkpoint = z.infer<typeof Checkpoint>;

interface Measured {
  plan: Pick<Checkpoint, "corpusVersion" | "cohorts"> & { bindings: { name: string; peer: boolean }[] };
  report: { scoring: string; samples: Cell[] };
}

/** It holds no time and no commit, so it changes only when an answer or a label does. */
export function checkpointOf({ plan, report }: Measured, reasons: Checkpoint["reasons"] = []): Checkpoint {
  const subjects = new Set(plan.bindings.filter(({ peer }) => !peer).map(({ name }) => name));
  const cells = report.samples.filter(({ binding }) => subjects.has(binding));
  const { corpusVersion, cohorts } = plan;
  return Checkpoint.parse({
    schema: CHECKPOINT_SCHEMA,
    scoring: report.scoring,
    corpusVersion,
    cohorts,
    cells,
    reasons,
  });
}

/** The exit status of each mode's result. */
import { Exit, type ExitStatus, worstStatus } from "../../host/status.ts";
import type { Campaign, Qualification, Run } from "./documents.ts";

export function runStatus({ status }: Run): ExitStatus {
  return { passed: Exit.clean, failed: Exit.finding, invalid: Exit.instrument }[status];
}

/** A failure that was selected is what a campaign hopes to see, and no finding. */
export function shadowStatus({ rows }: Campaign): ExitStatus {
  return worstStatus(
    rows.map(({ result: { status, missed } }) => {
      if (status === "invalid") return Exit.instrument;
      return missed.length > 0 ? Exit.finding : Exit.clean;
    }),
  );
}

export function qualificationStatus({ verdict, measurement }: Qualification): ExitStatus {
  if (measurement.instrumentFailures.length > 0) return Exit.instrument;
  return verdict === "PASS" ? Exit.clean : Exit.finding;
}

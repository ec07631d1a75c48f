/**
 * One verdict for a workflow, from its jobs' results and the presence of their artifacts. It reads no report: the job
 * that published one replayed it and exited by its decision. A skip passes only when the route job asked for it.
 */
import { join } from "node:path";
import type { FileView } from "../file-view.ts";
import { Exit, type ExitStatus, worstStatus } from "../host/status.ts";
import { AGGREGATE_SCHEMA, type Aggregate, type JobVerdict, type Needs } from "./ci-documents.ts";

/** The job whose `trusted` output says whether the trusted job was to run. */
const ROUTE_JOB = "route";
const BUNDLE_FILES = ["manifest.json", "SHA256SUMS", "report.json"];

const STATUS = { passed: Exit.clean, skipped: Exit.clean, failed: Exit.finding, broken: Exit.instrument } as const;

export interface Expectations {
  /** Holds each job's downloaded artifact, in a folder of the job's name. */
  artifacts: string;
  /** Jobs that must succeed and upload a bundle. Any other job must only succeed. */
  measured: readonly string[];
  /** Like those if the event is trusted; otherwise it must be skipped. */
  trusted: string | undefined;
}

type Judgment = Omit<JobVerdict, "job">;

const broken = (detail: string): Judgment => ({ verdict: "broken", detail });

function judgeMeasured(files: FileView, result: string, artifact: string): Judgment {
  const lacking = BUNDLE_FILES.filter((name) => files.kind(join(artifact, name)) !== "file");
  if (!files.kind(artifact)) return broken(`its result is ${result}, and it has no artifact`);
  if (lacking.length > 0) return broken(`its artifact lacks ${lacking.join(", ")}`);
  if (result === "success") return { verdict: "passed", detail: "it succeeded, and uploaded its evidence" };
  if (result === "failure") return { verdict: "failed", detail: "it failed after publishing; its artifact says why" };
  return broken(`its result is ${result}`);
}

function judgeSkip(files: FileView, result: string, artifact: string): Judgment {
  if (result !== "skipped") return broken(`the event is not trusted, yet its result is ${result}`);
  if (files.kind(artifact)) return broken("it was skipped, yet it has an artifact");
  return { verdict: "skipped", detail: "the event is not trusted, so nothing was measured" };
}

export function aggregate(files: FileView, needs: Needs, { artifacts, measured, trusted }: Expectations): Aggregate {
  function judge(job: string): Judgment {
    const result = needs[job]?.result;
    if (result === undefined) return broken("it is not among the jobs that this one needs");
    const artifact = join(artifacts, job);
    if (measured.includes(job)) return judgeMeasured(files, result, artifact);
    if (job !== trusted) {
      return result === "success" ? { verdict: "passed", detail: "it succeeded" } : broken(`its result is ${result}`);
    }
    const decision = needs[ROUTE_JOB]?.outputs.trusted;
    if (decision === "true") return judgeMeasured(files, result, artifact);
    if (decision === "false") return judgeSkip(files, result, artifact);
    return broken(`the ${ROUTE_JOB} job did not say whether the event is trusted`);
  }
  const jobs = new Set([...Object.keys(needs), ...measured, ...(trusted === undefined ? [] : [trusted])]);
  return { schema: AGGREGATE_SCHEMA, jobs: [...jobs].sort().map((job) => ({ job, ...judge(job) })) };
}

export function aggregateStatus({ jobs }: Aggregate): ExitStatus {
  return worstStatus(jobs.map(({ verdict }) => STATUS[verdict]));
}

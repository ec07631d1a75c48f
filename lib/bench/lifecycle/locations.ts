/** Where runs are kept. The lifecycle derives these itself, from the runner's variables or the temporary folder. */
import { join } from "node:path";

/** What the lifecycle reads of its environment. */
export const RUNNER_VARIABLES = ["RUNNER_TEMP", "GITHUB_RUN_ID", "GITHUB_RUN_ATTEMPT", "GITHUB_BASE_REF"] as const;

export interface Locations {
  /** Holds the next two. */
  runs: string;
  /** Raw captures, which are never uploaded. */
  private: string;
  published: string;
  /** The staged copy of a controller's material. */
  controller: string;
  /** Executables built for one job. */
  tools: string;
}

/** `temporary` is `$RUNNER_TEMP` on a runner. */
export function locationsIn(temporary: string): Locations {
  const runs = join(temporary, "assay-reachability");
  return {
    runs,
    private: join(runs, "private"),
    published: join(runs, "published"),
    controller: `${runs}-controller`,
    tools: `${runs}-tools`,
  };
}

/** A hosted run's place under `private` and `published`; undefined unless both numbers are given. */
export function hostedRunKey(runId: string | undefined, attempt: string | undefined): string | undefined {
  return [runId, attempt].every((number) => /^[1-9]\d{0,19}$/.test(number ?? ""))
    ? `github-${runId}/attempt-${attempt}`
    : undefined;
}

export function localRunKey(now: Date): string {
  return `local-${now.toISOString().replace(/[-:]|\.\d+/g, "")}-${crypto.randomUUID().slice(0, 8)}`;
}

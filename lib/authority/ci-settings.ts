/** What `assay ci` reads of a GitHub runner's environment. This runs before the sandbox and loads no schema. */
import { isAbsolute } from "node:path";
import { refusal } from "./refusal.ts";

const PREFIX = "ASSAY_REACHABILITY_BENCHMARK";

/** The repository's trust settings. */
export const SETTINGS = {
  enabled: `${PREFIX}_TRUSTED_ENABLED`,
  ref: `${PREFIX}_TRUSTED_REF`,
  baselineHarness: `${PREFIX}_BASELINE_HARNESS_SHA`,
  controllerRoot: `${PREFIX}_CONTROLLER_ROOT`,
  forbiddenSha: `${PREFIX}_TRUSTED_SHA`,
} as const;

/** Everything that a route follows from. */
export const ROUTING_VARIABLES = [...Object.values(SETTINGS), "GITHUB_EVENT_NAME", "GITHUB_REF", "GITHUB_SHA"];

/** Holds the workflow's `needs` context as JSON. */
export const NEEDS_VARIABLE = "ASSAY_CI_NEEDS";

/** A workflow passes a setting that does not exist as an empty variable, so empty means unset. */
export type Environment = (name: string) => string | undefined;

export function required(env: Environment, name: string): string {
  const value = env(name);
  if (!value) throw refusal("ci-environment", `${name} is not set`);
  return value;
}

export function requiredPath(env: Environment, name: string): string {
  const path = required(env, name);
  if (!isAbsolute(path)) throw refusal("ci-environment", `${name} is not an absolute path`);
  return path;
}

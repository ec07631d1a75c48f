/**
 * Whether a workflow's event may use the trusted runner, and which audited route it would take. Every comparison is
 * exact. Trust only lets a job stage a controller: the signatures in it decide whether the run is authoritative.
 */
import { Commit } from "../bench/project.ts";
import { ROUTING_SCHEMA, type Routing } from "./ci-documents.ts";
import { type Environment, required, requiredPath, SETTINGS } from "./ci-settings.ts";
import { refusal } from "./refusal.ts";

/** Listed, because `pull_request_target`, `issue_comment` and others carry the default branch's ref for a stranger. */
const TRUSTED_EVENTS = ["push", "schedule", "workflow_dispatch"];

export function routeEvent(env: Environment): Routing {
  if (env(SETTINGS.forbiddenSha)) throw refusal("ci-forbidden-setting", `${SETTINGS.forbiddenSha} is forbidden`);
  const event = required(env, "GITHUB_EVENT_NAME");
  const ref = required(env, "GITHUB_REF");
  const commit = required(env, "GITHUB_SHA");
  if (!Commit.safeParse(commit).success) throw refusal("ci-environment", "GITHUB_SHA is not a full commit id");

  const reasons: string[] = [];
  if (!TRUSTED_EVENTS.includes(event)) reasons.push(`the event ${event} is never trusted`);
  if (env(SETTINGS.enabled) !== "true") reasons.push(`${SETTINGS.enabled} is not true`);
  if (env(SETTINGS.ref) !== ref) reasons.push(`${SETTINGS.ref} is not ${ref}`);
  const trusted = reasons.length === 0;
  if (trusted) requiredPath(env, SETTINGS.controllerRoot);
  const route = commit === env(SETTINGS.baselineHarness) ? "baseline" : "candidate";
  return { schema: ROUTING_SCHEMA, trusted, route, commit, reasons };
}

/** A job's fixed temporary locations: what is staged into them, what may leave them, and their removal. */
import { join } from "node:path";
import { openRun } from "../bench/lifecycle/bundle.ts";
import { hostedRunKey, type Locations, locationsIn } from "../bench/lifecycle/locations.ts";
import { findCheckout } from "../host/git.ts";
import type { Host } from "../host/host.ts";
import { realPath } from "../host/paths.ts";
import { routeEvent } from "./ci-route.ts";
import { requiredPath, SETTINGS } from "./ci-settings.ts";
import { stageController } from "./inventory.ts";
import { failingClosed, refusal } from "./refusal.ts";

function locations({ env }: Host): Locations {
  return locationsIn(realPath(requiredPath(env, "RUNNER_TEMP")));
}

/** Routes the event again, and takes no other job's word for it. Returns the path of the staged envelope. */
export function stageEvent(host: Host, workingFolder: string): Promise<string> {
  const { trusted, route, commit, reasons } = routeEvent(host.env);
  if (!trusted) throw refusal("ci-untrusted", `nothing is staged: ${reasons.join("; ")}`);
  return stageController(host.files, {
    controllerRoot: requiredPath(host.env, SETTINGS.controllerRoot),
    destination: locations(host).controller,
    route,
    commit,
    checkout: findCheckout(workingFolder)?.top,
  });
}

/** This attempt's bundle, and a name for its artifact. It is replayed, so nothing that was put beside it is uploaded. */
export function publishedLeaf(host: Host): Promise<{ bundle: string; artifact: string }> {
  return failingClosed(() => {
    const runKey = hostedRunKey(host.env("GITHUB_RUN_ID"), host.env("GITHUB_RUN_ATTEMPT"));
    if (!runKey) throw refusal("ci-environment", "GITHUB_RUN_ID and GITHUB_RUN_ATTEMPT are not both numbers");
    const bundle = join(locations(host).published, runKey);
    if (host.files.kind(bundle) !== "directory") throw refusal("ci-unpublished", `nothing was published at ${bundle}`);
    openRun(host.files, bundle);
    return { bundle, artifact: `reachability-${runKey.replace("/", "-")}` };
  });
}

/** Returns the locations that were there. The tools go last, since this program may be one of them. */
export function cleanWorkspace(host: Host): string[] {
  const { controller, runs, tools } = locations(host);
  const present = [controller, runs, tools].filter((path) => host.files.kind(path));
  for (const path of present) host.files.remove(path);
  return present;
}

/** Mode `run`: tests a pull request's merge in place, narrowed only when everything about it is as qualified. */
import { join } from "node:path";
import { AssayError } from "../../error.ts";
import type { Host } from "../../host/host.ts";
import { publishOutput, requireFreeOutput } from "../../host/output-folder.ts";
import { realPath } from "../../host/paths.ts";
import { placeObstacles, qualificationObstacles, topologyObstacles } from "./admission.ts";
import { runBundle, runContents } from "./bundles.ts";
import { type Decision, decide } from "./decision.ts";
import { lendPackages, PACKAGES } from "./dependencies.ts";
import type { Run, RunExecution } from "./documents.ts";
import { identify, unfitness, watchPrograms } from "./identity.ts";
import { loadProfile } from "./profile.ts";
import { placesOf, type Request } from "./request.ts";
import { runOf } from "./results.ts";
import { type Runtime, withRuntime } from "./runtime.ts";
import { Trial } from "./trial.ts";

export interface Listener {
  decided(decision: Decision): void;
  /** What the tests printed. */
  tested(stdout: string, stderr: string): void;
}

/** Supplied packages are lent to the checkout for as long as `use` takes. */
function withPackages<Result>({ host, places, runner }: Runtime, use: () => Promise<Result>): Promise<Result> {
  const { dependencies, root } = places;
  const folder = join(root, PACKAGES);
  if (runner.language === "go" || dependencies === undefined || dependencies === realPath(folder)) return use();
  if (host.files.kind(folder)) {
    throw new AssayError("two-dependencies", {
      message: `${folder} exists, and --dependencies names another`,
      hint: "Remove it, or leave out --dependencies.",
    });
  }
  return host.files.withOwnedFolder(folder, () => {
    lendPackages(host.files, dependencies, folder);
    return use();
  });
}

export async function run(host: Host, request: Request, listener: Listener): Promise<Run> {
  const places = placesOf(request);
  const profile = loadProfile(host.files, request.profile);
  host.files.list(places.root);
  requireFreeOutput(host.files, places.out);

  return withRuntime(host, places, profile, async (runtime) => {
    const changedPrograms = watchPrograms(runtime);
    const identity = await identify(runtime, request.source);
    const qualification = qualificationObstacles(host.files, request, identity);
    const obstacles = [
      ...qualification.obstacles,
      ...(await topologyObstacles(host, places.root, request)),
      ...placeObstacles(places),
      ...unfitness(identity),
    ];
    const trial = new Trial(runtime, identity);
    const { base = null, head = null, target = null } = request;

    const execution = await withPackages(runtime, async (): Promise<RunExecution> => {
      const observed = await trial.observe(base ?? "", obstacles);
      observed.obstacles.push(...changedPrograms());
      const decision = decide(observed, trial.raw, "widens");
      listener.decided(decision);
      const { scope, units } = decision;
      const test = scope === "narrowed" && units.length === 0 ? null : await trial.test("test", units, scope);
      // A full run owes nothing to the planner or the selector.
      const unused = scope === "full" ? [places.planner, places.selector] : [];
      const problems = changedPrograms(unused);
      return { ...observed, problems, event: { base, head, target }, qualification: qualification.digest, test };
    });
    const stdout = trial.raw.get("test.stdout") ?? "";
    listener.tested(runtime.runner.transcript?.(stdout) ?? stdout, trial.raw.get("test.stderr") ?? "");
    const result = runOf(execution, trial.raw);
    await publishOutput(host, places.out, runContents(execution, trial.raw, result), runBundle);
    return result;
  });
}

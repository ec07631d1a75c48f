/** Bare `assay bench`, and the commands that run it again. Identity, route and locations are derived, never given. */
import { controllerPermissions, ENVELOPE_VARIABLE } from "../lib/authority/controller-paths.ts";
import { projectPermissions } from "../lib/bench/bindings/permissions.ts";
import type { Checkpoint } from "../lib/bench/lifecycle/checkpoint.ts";
import { type Locations, locationsIn, RUNNER_VARIABLES } from "../lib/bench/lifecycle/locations.ts";
import type { Source } from "../lib/bench/lifecycle/source.ts";
import type { Project } from "../lib/bench/project.ts";
import { findProject, PROJECT_FILE } from "../lib/bench/project-file.ts";
import { AssayError } from "../lib/error.ts";
import type { Bundle } from "../lib/evidence/bundle.ts";
import type { Rerun } from "../lib/evidence/verification.ts";
import { findCheckout } from "../lib/host/git-layout.ts";
import { combine, type Permissions } from "../lib/host/grants.ts";
import type { Host } from "../lib/host/host.ts";
import { realPath } from "../lib/host/paths.ts";
import { userTemporaryFolder } from "../lib/host/sandbox.ts";
import type { ExitStatus } from "../lib/host/script.ts";
import type { BenchFormat } from "../lib/report/bench.ts";
import { PARSER_PERMISSIONS } from "./parser-permissions.ts";

function locations(): Locations {
  return locationsIn(realPath(process.env.RUNNER_TEMP || userTemporaryFolder()));
}

/** To measure the project at or above a folder, or else the embedded corpus. */
export function rerunPermissions(inputs: string): Permissions {
  const folder = findProject(inputs);
  return combine(PARSER_PERMISSIONS, folder === undefined ? { temp: true } : projectPermissions(folder));
}

export function lifecyclePermissions(): Permissions {
  const { runs } = locations();
  const envelope = process.env[ENVELOPE_VARIABLE];
  const own = { read: [runs], write: [`${runs}/`], env: [...RUNNER_VARIABLES, ENVELOPE_VARIABLE] };
  return combine(own, rerunPermissions("."), envelope ? controllerPermissions(envelope) : {});
}

async function openProject(host: Host, inputs: string): Promise<Project | undefined> {
  const folder = findProject(inputs);
  return folder === undefined ? undefined : (await import("../lib/bench/project.ts")).readProject(host.files, folder);
}

async function sourceOf(host: Host, project: Project | undefined): Promise<Source> {
  const { embeddedSource, projectSource } = await import("../lib/bench/lifecycle/source.ts");
  return project
    ? projectSource(host.files, project)
    : embeddedSource((await import("./embedded-corpus.ts")).embeddedCorpus());
}

async function localBaseline(host: Host, project: Project | undefined): Promise<Checkpoint | undefined> {
  if (!project) return (await import("./embedded-corpus.ts")).embeddedBaseline();
  const { baselineOnBranch, baselinePath, readCheckpoint } = await import("../lib/bench/lifecycle/source.ts");
  const branch = host.env("GITHUB_BASE_REF");
  return branch ? baselineOnBranch(host, project, branch) : readCheckpoint(host.files, baselinePath(project));
}

/** The embedded corpus measures Assay alone, so it may stand in neither for an audit nor for a repository's check. */
function requireDiagnostic(host: Host): void {
  const isHostedCheckout = host.env("GITHUB_RUN_ID") && findCheckout(realPath("."));
  if (!host.env(ENVELOPE_VARIABLE) && !isHostedCheckout) return;
  throw new AssayError("no-project", {
    message: `${isHostedCheckout ? "a hosted run" : ENVELOPE_VARIABLE} asks for a project, and there is no ${PROJECT_FILE} here`,
    hint: `Run it in the folder of the checkout's ${PROJECT_FILE}.`,
    fault: "instrument",
  });
}

export async function runBench({ format }: { format: BenchFormat }, host: Host): Promise<ExitStatus> {
  const project = await openProject(host, ".");
  const envelope = host.env(ENVELOPE_VARIABLE);
  if (!project) {
    requireDiagnostic(host);
    host.note(`there is no ${PROJECT_FILE} here, so this measures Assay's own analyzer on its embedded corpus`);
  }
  const route =
    envelope && project
      ? await (await import("../lib/authority/authorize.ts")).authorize(host, project, envelope)
      : ({ name: "local" } as const);
  const baseline = route.name === "local" ? await localBaseline(host, project) : undefined;
  const { runLifecycle } = await import("../lib/bench/lifecycle/lifecycle.ts");
  const publication = await runLifecycle(host, {
    source: await sourceOf(host, project),
    route,
    baseline,
    locations: locations(),
  });
  host.stdout((await import("../lib/report/lifecycle.ts")).renderPublication(publication, format, host.paint));
  return (await import("../lib/bench/lifecycle/report.ts")).statusOf(publication);
}

/** Publishes a local run for a new baseline, which is judged afterwards against the one that it would replace. */
export async function measureProject(host: Host): Promise<string> {
  const { runLifecycle } = await import("../lib/bench/lifecycle/lifecycle.ts");
  const source = await sourceOf(host, await openProject(host, "."));
  return (await runLifecycle(host, { source, route: { name: "local" }, baseline: undefined, locations: locations() }))
    .bundle;
}

export async function rerunBench(host: Host, inputs: string, { documents }: Bundle): Promise<Rerun> {
  const { evidenceIn } = await import("../lib/bench/lifecycle/bundle.ts");
  const { rerun } = await import("../lib/bench/lifecycle/rerun.ts");
  return rerun(host, await sourceOf(host, await openProject(host, inputs)), evidenceIn(documents));
}

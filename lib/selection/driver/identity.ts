/**
 * Takes the identity of everything that decides a selection or a test's result, and notices when it drifts.
 * Of the toolchain and the C compiler it covers the executable and its stated version, not the files beside them.
 */
import { AssayError } from "../../error.ts";
import { digestJson } from "../../evidence/digest.ts";
import { digestTree } from "../../evidence/tree.ts";
import { fileStamp, ownProgram, systemRelease } from "../../host/machine.ts";
import { realPath } from "../../host/paths.ts";
import { describeEnding } from "../../host/supervisor.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { SOURCE_COMMIT } from "../../version.ts";
import { succeeded } from "./decision.ts";
import { digestDependencies } from "./dependencies.ts";
import { Commit, Identity } from "./documents.ts";
import { C_COMPILER } from "./request.ts";
import { environmentOf, type Runtime } from "./runtime.ts";

const ROLES = ["driver", "planner", "selector"] as const;

function compilerOf({ profile, host }: Runtime): string | undefined {
  const path = realPath(C_COMPILER);
  return profile.runner === "go" && host.files.kind(path) === "file" ? path : undefined;
}

export async function identify(runtime: Runtime, source: string | undefined): Promise<Identity> {
  const { host, places, profile } = runtime;
  const { files } = host;
  async function tool(path: string, flag: string) {
    const { step, stdout } = await runtime.trusted([path, flag]);
    if (succeeded(step)) return { digest: digestTree(files, path), version: stdout.split("\n", 1).join("") };
    throw new AssayError("toolchain-failed", {
      message: `${path} ${flag} ${describeEnding(step.ending)}`,
      hint: "Check that it is the profile's toolchain. Files of its own elsewhere need --allow-read or --allow-run.",
      fault: "instrument",
    });
  }
  async function executable(path: string | undefined) {
    if (path === undefined) return null;
    const { stdout } = await runtime.trusted([path, "--source-commit"]);
    return { digest: digestTree(files, path), commit: Commit.safeParse(stdout.trim()).data ?? null };
  }
  const compiler = compilerOf(runtime);
  const [program, ...sources] = ownProgram();
  const own = digestTree(files, program);
  return {
    profile,
    toolchain: await tool(places.toolchain, profile.runner === "go" ? "version" : "--version"),
    compiler: compiler === undefined ? null : await tool(compiler, "--version"),
    platform: host.hardware().platform,
    release: systemRelease(),
    driver: {
      digest: sources.length > 0 ? digestJson([own, ...sources.map((path) => digestTree(files, path))]) : own,
      commit: SOURCE_COMMIT,
    },
    planner: await executable(places.planner),
    selector: await executable(places.selector),
    source: source ?? SOURCE_COMMIT,
    environment: environmentOf(profile),
    dependencies: places.dependencies === undefined ? null : digestDependencies(files, places.dependencies),
  };
}

/** Why these executables may not select. One that does not know its commit is bound by its digest alone. */
export function unfitness(identity: Identity): Reason[] {
  return ROLES.flatMap((role) => {
    const executable = identity[role];
    if (!executable) return [{ code: `${role}-missing`, message: `no ${role} was found; name one with --${role}` }];
    if (executable.commit === null || executable.commit === identity.source) return [];
    const source = identity.source ?? "not given";
    return [{ code: "drift", message: `the ${role} was built from ${executable.commit}, and --source is ${source}` }];
  });
}

/** `since` completes "differs from". */
export function drift(now: Identity, then: Identity, since: string): Reason[] {
  return Identity.keyof()
    .options.filter((part) => !Bun.deepEquals(now[part], then[part]))
    .map((part) => ({ code: "drift", message: `"${part}" differs from ${since}` }));
}

export function refuseDrift(reasons: readonly Reason[], hint: string): void {
  const [first] = reasons;
  if (!first) return;
  const message = reasons.map((reason) => reason.message).join("; ");
  throw new AssayError(first.code, { message, hint, fault: first.code === "drift" ? "instrument" : "input" });
}

/** Returns a check for programs that were written or replaced since this call. It hashes nothing. */
export function watchPrograms(runtime: Runtime): (except?: readonly (string | undefined)[]) => Reason[] {
  const { toolchain, planner, selector } = runtime.places;
  const paths = [toolchain, compilerOf(runtime), planner, selector, ownProgram()[0]].flatMap((path) => path ?? []);
  const stamps = paths.map(fileStamp);
  return (except = []) =>
    paths
      .filter((path, at) => !except.includes(path) && fileStamp(path) !== stamps[at])
      .map((path) => ({ code: "drift", message: `${path} changed while it was in use` }));
}

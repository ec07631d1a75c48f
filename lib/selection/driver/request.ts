/** Where a run of the driver reads and writes, and the grants that follow. It is loaded before the sandbox exists. */
import { dirname, join } from "node:path";
import { AssayError } from "../../error.ts";
import { gitPermissions } from "../../host/git-layout.ts";
import { combine, type Permissions } from "../../host/grants.ts";
import { ownProgram } from "../../host/machine.ts";
import { outputPermissions } from "../../host/output-folder.ts";
import { covers, inspect, installationOf, programOnPath, realPath } from "../../host/paths.ts";
import { field, peek } from "../../host/peek.ts";

export const MODES = ["run", "freeze", "shadow", "qualify"] as const;
export const RUNNER_NAMES = ["go", "node", "bun", "jest", "vitest"] as const;
export type RunnerName = (typeof RUNNER_NAMES)[number];

export const DEFAULT_PROFILE = "go-race";
export const PROFILE_NAMES = [DEFAULT_PROFILE, ...RUNNER_NAMES] as const;
export const DEFAULT_RUNTIME = "/tmp/assay-pr-tests-runtime";
export const C_COMPILER = "/usr/bin/cc";

/** The program that each runner starts. */
export const TOOLCHAINS = { go: "go", node: "node", bun: "bun", jest: "node", vitest: "node" } as const;

/** What a test suite expects of any machine. */
const SYSTEM_PROGRAMS = ["/usr", "/bin", "/sbin", "/lib"];
const SYSTEM_DATA = ["/etc", "/sys", "/dev/random"];

export interface Request {
  mode: (typeof MODES)[number];
  root: string;
  out: string;
  base?: string;
  head?: string;
  target?: string;
  source?: string;
  planner?: string;
  selector?: string;
  profile?: string;
  toolchain?: string;
  dependencies?: string;
  runtime: string;
  checkout?: string;
  qualification?: string;
  qualificationSha256?: string;
  corpus?: string;
  evidence?: string[];
  rows?: number;
  row?: number;
  shard?: { index: number; count: number };
  inject?: number | true;
  seed?: number;
}

/** Real paths. Those of programs and dependencies are undefined when there is none. */
export interface Places {
  root: string;
  out: string;
  runtime: string;
  /** Where tests run. */
  checkout: string;
  toolchain: string | undefined;
  planner: string | undefined;
  selector: string | undefined;
  dependencies: string | undefined;
}

export const corpusPath = ({ corpus, out }: Request): string => corpus ?? join(out, "corpus.json");

export const isBuiltIn = (profile: string): profile is (typeof PROFILE_NAMES)[number] =>
  PROFILE_NAMES.some((name) => name === profile);

/** A guess, for the grants. The profile is checked inside the sandbox. */
function runnerOf(request: Request): RunnerName {
  const { profile, mode } = request;
  const frozen = () => field(field(peek(corpusPath(request), JSON.parse), "identity"), "profile");
  const described = profile === undefined ? mode === "shadow" && frozen() : peek(profile, JSON.parse);
  const named = profile !== undefined && isBuiltIn(profile) ? profile : field(described, "runner");
  return RUNNER_NAMES.find((name) => name === named) ?? "go";
}

function existing(path: string | undefined): string | undefined {
  return path && inspect(realPath(path)) ? realPath(path) : undefined;
}

/** No folder that the driver writes may hold another, or the repository, however links lead there. */
function requireApart(folders: Record<string, string>): void {
  for (const [flag, folder] of Object.entries(folders)) {
    const [outer, around] =
      Object.entries(folders).find(([other, path]) => other !== flag && covers(path, folder)) ?? [];
    if (outer === undefined) continue;
    throw new AssayError("folders-overlap", {
      message: `--${flag} leads to ${folder}, which lies within --${outer}, ${around}`,
      hint: "Name folders that lie apart, so that tested code cannot reach the evidence.",
    });
  }
}

export function placesOf(request: Request): Places {
  const [root, out, runtime] = [realPath(request.root), realPath(request.out), realPath(request.runtime)];
  const checkout = request.checkout === undefined ? undefined : realPath(request.checkout);
  requireApart({ root, out, ...(request.mode !== "qualify" && { runtime }), ...(checkout && { checkout }) });
  const runner = runnerOf(request);
  const sibling = (name: string): string => join(dirname(ownProgram()[0]), name);
  const installed = runner === "go" ? undefined : existing(join(root, "node_modules"));
  return {
    root,
    out,
    runtime,
    checkout: request.mode === "run" ? root : (checkout ?? join(runtime, "checkout")),
    toolchain: existing(programOnPath(request.toolchain ?? TOOLCHAINS[runner])),
    planner: existing(request.planner ?? sibling("assay-affected")),
    selector: existing(request.selector ?? sibling("assay-select")),
    dependencies: request.dependencies === undefined ? installed : realPath(request.dependencies),
  };
}

/** A grant for a checkout within the runtime folder would have the sandbox make that folder. */
const workFolders = ({ runtime, checkout }: Places): string[] =>
  covers(runtime, checkout) ? [runtime] : [runtime, checkout];

/** The kernel attaches no rule to a folder that is yet to be made, so the right to run in it goes on the one above. */
export function programParents(places: Places): string[] {
  return workFolders(places).flatMap((path) => (path === places.root ? [] : dirname(path)));
}

export function requestPermissions(request: Request): Permissions {
  const { mode, profile, qualification, evidence = [] } = request;
  const places = placesOf(request);
  const { root, out, toolchain, planner, selector, dependencies } = places;
  const output = mode === "run" ? outputPermissions(out) : { read: [out], write: [`${out}/`] };
  const corpus = mode === "shadow" || mode === "qualify" ? [corpusPath(request)] : [];
  const common = combine(gitPermissions(root), output, { read: [...corpus, ...evidence] });
  if (mode === "qualify") return common;

  const supplied = [toolchain && installationOf(toolchain), planner, selector, dependencies];
  const programs = [...SYSTEM_PROGRAMS, ...supplied.flatMap((path) => path ?? []), ...workFolders(places)];
  const documents = [profile && !isBuiltIn(profile) ? profile : [], qualification || []].flat();
  return combine(common, {
    read: [...programs, ...SYSTEM_DATA, ...documents, ...ownProgram()],
    write: workFolders(places),
    run: [...programs, ...programParents(places)],
    net: true,
    // The JavaScript parser is unpacked there.
    temp: request.inject !== undefined,
  });
}

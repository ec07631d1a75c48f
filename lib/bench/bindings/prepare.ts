/** Makes each binding of a project ready to be asked: builds, records what will run, and chooses how it answers. */
import { join, resolve } from "node:path";
import { AssayError } from "../../error.ts";
import { type Digest, digestBytes, digestJson } from "../../evidence/digest.ts";
import { formatDocument } from "../../evidence/document.ts";
import type { Host } from "../../host/host.ts";
import { realPath } from "../../host/paths.ts";
import { describeEnding } from "../../host/supervisor.ts";
import { ANALYZER_DIGEST } from "../../trace/analyzer.ts";
import type { Analyzer } from "../capture.ts";
import { ownAnalyzer } from "../own-analyzer.ts";
import type { Binding, Build, Project } from "../project.ts";
import { PROJECT_FILE } from "../project-file.ts";
import { CommandAnalyzer, environmentOf } from "./command.ts";
import { type BindingIdentity, type BuildRecord, RawCapture } from "./documents.ts";
import { placesOf, scrub } from "./places.ts";
import { replayAnalyzer } from "./replay.ts";
import { type Isolation, type Step, Workspace } from "./workspace.ts";

const MAX_BUILD_LOG_BYTES = 64 * 2 ** 20;
const SHOWN_LOG_BYTES = 8192;

export interface Prepared {
  settings: Binding;
  analyzer: Analyzer;
  identity: BindingIdentity;
  /** Whether the kernel kept it from the labels, in every capture so far. */
  confined(): boolean;
  rawCapture(): string | undefined;
}

interface Context {
  host: Host;
  project: Project;
  root: string;
  workspace: Workspace;
  places: RawCapture["places"];
  /** Of the project's files, before the build. */
  source: Digest;
}

interface NamedFile {
  /** As `assay.toml` spells it. */
  name: string;
  path: string;
  digest: Digest;
}

interface Built {
  record: BuildRecord;
  /** Of its command, its grants and the files that they name. */
  recipe: Digest;
  /** The real paths of what it made or changed. */
  outputs: ReadonlySet<string>;
}

/** `root` is an empty temporary folder. */
export async function prepareBindings(
  host: Host,
  project: Project,
  root: string,
  isolation: Isolation,
): Promise<{ build: BuildRecord | null; bindings: Prepared[] }> {
  const { build, binding: bindings } = project.settings;
  const workspace = new Workspace(host, project, root, isolation);
  const commands = bindings.filter(({ command, replay }) => command && !replay);
  // What a build is to make must not be borrowed from an earlier one.
  const steps = build ? [build, ...commands.map(({ read }) => ({ ...build, read }))] : commands;
  if (steps.length > 0) await workspace.fill(steps);
  const before = steps.length > 0 ? workspace.digests() : new Map<string, Digest>();
  const places = placesOf([
    [workspace.folder, "{project}"],
    [root, "{workspace}"],
    [project.folder, "{project}"],
    [workspace.checkout, "{checkout}"],
    ...isolation.hidden.map((folder) => [folder, "{hidden}"] as const),
  ]);
  const context = { host, project, root, workspace, places, source: digestJson([...before]) };
  const built = build && (await runBuild(context, build, before));
  return { build: built?.record ?? null, bindings: bindings.map((binding) => prepare(context, binding, built)) };
}

async function runBuild(context: Context, build: Build, before: Map<string, Digest>): Promise<Built> {
  const { host, root, workspace, places, source } = context;
  const scratch = join(root, "build");
  host.files.makeFolder(scratch);
  const { read, run, net } = workspace.grantsOf("the build", build);
  const recipe = digestJson({ build: scrub(build, places), files: digestsOf(namedFiles(context, build)) });
  const [program, ...args] = build.command;
  host.stderr(`building with ${program}\n`);
  const { ending, stdout, stderr } = await host.run({
    command: [workspace.program(program) ?? program, ...args],
    env: environmentOf(host, build, scratch),
    cwd: workspace.folder,
    timeoutMs: build.timeout * 1000,
    maxStdoutBytes: MAX_BUILD_LOG_BYTES,
    maxStderrBytes: MAX_BUILD_LOG_BYTES,
    permissions: { read: [...read, scratch], write: [workspace.folder, scratch], run: [...run, scratch], net },
  });
  if (ending.kind !== "exited" || ending.code !== 0) {
    for (const log of [stdout, stderr]) host.stderr(log.subarray(-SHOWN_LOG_BYTES));
    throw new AssayError("build-failed", {
      message: `the build ${describeEnding(ending)}`,
      hint: `It runs in a copy of the project, and may read and run only what [build] in ${PROJECT_FILE} grants.`,
      fault: "instrument",
    });
  }
  const outputs = [...workspace.digests()].filter(([name, digest]) => before.get(name) !== digest);
  return {
    record: {
      command: scrub(build.command, places),
      source,
      outputs: digestJson(outputs),
      outputCount: outputs.length,
    },
    recipe,
    outputs: new Set(outputs.map(([name]) => join(workspace.folder, name))),
  };
}

function prepare(context: Context, settings: Binding, built: Built | undefined): Prepared {
  const { host, project, root, workspace, places, source } = context;
  const { name, analyzer: _, peer, cohorts, replay, command, ...invocation } = settings;
  const configuration = digestJson(scrub({ command, ...invocation }, places));
  const inProcess = { settings, confined: () => true, rawCapture: () => undefined };
  if (replay) {
    const analyzer = replayAnalyzer(host.files, resolve(project.folder, replay.file), replay.digest, settings);
    return {
      ...inProcess,
      analyzer,
      identity: { analyzer: replay.digest, configuration, programs: {}, replayed: true },
    };
  }
  if (!command)
    return {
      ...inProcess,
      analyzer: ownAnalyzer,
      identity: { analyzer: ANALYZER_DIGEST, configuration, programs: {}, replayed: false },
    };

  const runner = new CommandAnalyzer(host, { ...settings, command }, workspace, root, places);
  const files = namedFiles(context, { ...settings, command });
  // Few builds give the same bytes in another folder, so what one made is known by its source and recipe.
  const given = digestsOf(files.filter(({ path }) => !built?.outputs.has(path)));
  const analyzer = digestJson({ programs: given, source, build: built?.recipe ?? null });
  return {
    settings,
    analyzer: (question) => runner.ask(question),
    identity: { analyzer, configuration, programs: digestsOf(files), replayed: false },
    confined: () => runner.confined,
    rawCapture: () => formatDocument(RawCapture, runner.capture),
  };
}

/** Each file that a step's command and grants name. */
function namedFiles({ host, workspace, places }: Context, step: Step & Pick<Build, "command">): NamedFile[] {
  const [program, ...args] = step.command;
  const mayRead = (path: string): boolean => host.files.mayRead(path) && host.files.kind(realPath(path)) === "file";
  const named = [
    ...[program, ...step.run].map((name) => [name, workspace.program(name)] as const),
    ...[...args, ...step.read].map((word) => [word, workspace.locate(word)] as const),
  ];
  return named.flatMap(([name, path]) =>
    path !== undefined && mayRead(path)
      ? { name: scrub(name, places), path: realPath(path), digest: digestBytes(host.files.read(path)) }
      : [],
  );
}

function digestsOf(files: readonly NamedFile[]): Record<string, Digest> {
  return Object.fromEntries(files.map(({ name, digest }) => [name, digest]));
}

/**
 * The folder that the driver owns for one invocation, and the only way in which it starts tested or trusted code.
 * Tested code writes the checkout and its home, temporary and cache folders. It reads what the driver may.
 */
import { dirname, join } from "node:path";
import { AssayError } from "../../error.ts";
import type { Host } from "../../host/host.ts";
import { programOnPath } from "../../host/paths.ts";
import type { RunRequest } from "../../host/supervisor.ts";
import { roundMs } from "../../measure/runtime.ts";
import { requireDependencies } from "./dependencies.ts";
import type { Step } from "./documents.ts";
import type { Profile } from "./profile.ts";
import { C_COMPILER, type Places, programParents, TOOLCHAINS } from "./request.ts";
import type { Runner, Setting } from "./runners/runner.ts";
import { RUNNERS } from "./runners/runners.ts";

/** Output is kept as text, so a byte that is not UTF-8 becomes U+FFFD. */
export interface Ran {
  step: Step;
  stdout: string;
  stderr: string;
}

const SYSTEM_PATH = "/usr/bin:/bin";
const TRUSTED_BOUNDS = { timeoutMs: 300_000, maxStdoutBytes: 2 ** 28, maxStderrBytes: 2 ** 20 };

const GO_ENVIRONMENT = {
  GOENV: "off",
  GOTOOLCHAIN: "local",
  GOWORK: "off",
  GOPROXY: "off",
  GOSUMDB: "off",
  GOCACHE: "{runtime}/cache",
  GOMODCACHE: "{dependencies}",
  CC: C_COMPILER,
  CXX: "/usr/bin/c++",
};

/** The whole environment of tests, with `{runtime}`, `{toolchain}` and `{dependencies}` for this machine's folders. */
export function environmentOf(profile: Profile): Record<string, string> {
  return {
    PATH: `{runtime}/tools:{toolchain}:${SYSTEM_PATH}`,
    HOME: "{runtime}/home",
    TMPDIR: "{runtime}/tmp",
    LANG: "C",
    LC_ALL: "C",
    TZ: "UTC",
    ...(profile.runner === "go" ? GO_ENVIRONMENT : { CI: "true" }),
    ...profile.environment,
  };
}

export class Runtime {
  readonly runner: Runner;
  readonly setting: Setting;
  readonly #environment: Record<string, string>;

  constructor(
    readonly host: Host,
    readonly places: Places & { toolchain: string },
    readonly profile: Profile,
  ) {
    this.runner = RUNNERS[profile.runner];
    this.setting = { profile, checkout: places.checkout, helpers: this.path("tools"), report: this.path("tmp/report") };
    const folders: Record<string, string> = {
      runtime: places.runtime,
      toolchain: dirname(places.toolchain),
      dependencies: places.dependencies ?? this.path("modules"),
    };
    const expand = (value: string): string => value.replace(/\{(\w+)\}/g, (whole, name) => folders[name] ?? whole);
    const variables = Object.entries(environmentOf(profile)).map(([name, value]) => [name, expand(value)]);
    this.#environment = Object.fromEntries(variables);
  }

  path(name: string): string {
    return join(this.places.runtime, name);
  }

  /** Makes these folders anew, empty. */
  clear(...names: string[]): void {
    for (const name of names) {
      this.host.files.remove(this.path(name));
      this.host.files.makeFolder(this.path(name));
    }
  }

  /** Starts the toolchain in the checkout, as tested code. */
  toolchain(args: readonly string[]): Promise<Ran> {
    const { timeoutSeconds, maxStdoutBytes, maxStderrBytes, network } = this.profile;
    const write = [this.places.checkout, ...["home", "tmp", "cache"].map((name) => this.path(name))];
    return this.#start({
      command: [this.places.toolchain, ...args],
      env: this.#environment,
      cwd: this.places.checkout,
      timeoutMs: timeoutSeconds * 1000,
      maxStdoutBytes,
      maxStderrBytes,
      permissions: { write, net: network },
    });
  }

  /** Starts a pinned program outside the checkout. It writes only a temporary folder that tests cannot. */
  trusted(command: RunRequest["command"]): Promise<Ran> {
    const scratch = this.path("trusted");
    const { GOMODCACHE } = this.#environment;
    const PATH = `${dirname(programOnPath("git") ?? "/usr/bin/git")}:${SYSTEM_PATH}`;
    const env = { PATH, HOME: scratch, TMPDIR: scratch, LC_ALL: "C", GOENV: "off", ...(GOMODCACHE && { GOMODCACHE }) };
    return this.#start({ command, env, cwd: scratch, ...TRUSTED_BOUNDS, permissions: { write: [scratch] } });
  }

  async #start(request: RunRequest): Promise<Ran> {
    const { read, run } = this.host.grants;
    const parents = programParents(this.places);
    const permissions = { ...request.permissions, read, run: run.filter((path) => !parents.includes(path)) };
    const { ending, elapsedMs, confined, stdout, stderr } = await this.host.run({ ...request, permissions });
    return {
      step: { command: [...request.command], ending, elapsedMs: roundMs(elapsedMs), confined },
      stdout: Buffer.from(stdout).toString(),
      stderr: Buffer.from(stderr).toString(),
    };
  }
}

/** Makes the runtime folder, and the checkout's unless tests run in the root, and removes them however `use` ends. */
export async function withRuntime<Result>(
  host: Host,
  places: Places,
  profile: Profile,
  use: (runtime: Runtime) => Promise<Result>,
): Promise<Result> {
  const { files } = host;
  const { toolchain, dependencies, checkout, root } = places;
  const name = TOOLCHAINS[profile.runner];
  if (host.hardware().platform !== "linux-x64") {
    throw new AssayError("unsupported-platform", {
      message: `the driver runs tests on Linux x86-64, and this is ${host.hardware().platform}`,
      hint: "Run it on such a machine, or in such a container.",
    });
  }
  if (toolchain === undefined) {
    throw new AssayError("toolchain-missing", {
      message: `the profile needs ${name}, which was not found`,
      hint: "Put it on PATH, name it with --toolchain, or choose another --profile.",
    });
  }
  const runtime = new Runtime(host, { ...places, toolchain }, profile);
  if (dependencies !== undefined) requireDependencies(files, dependencies, runtime.runner.language);
  const result = await files.withOwnedFolder(places.runtime, () => {
    runtime.clear("home", "tmp", "cache", "modules", "trusted");
    files.link(toolchain, runtime.path(`tools/${name}`));
    for (const [helper, text] of Object.entries(runtime.runner.helpers ?? {}))
      files.write(runtime.path(`tools/${helper}`), text, { scratch: true });
    return checkout === root ? use(runtime) : files.withOwnedFolder(checkout, () => use(runtime));
  });
  host.note(`Removed ${places.runtime}.`);
  return result;
}

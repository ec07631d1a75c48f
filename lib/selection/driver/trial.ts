/** The steps that a pull request's run and a row share: list the units, plan, audit and test. It keeps their output. */
import { join } from "node:path";
import { describeHardware } from "../../host/host.ts";
import { inspect } from "../../host/paths.ts";
import { describeEnding } from "../../host/supervisor.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { succeeded } from "./decision.ts";
import { PACKAGES } from "./dependencies.ts";
import { EXECUTION_SCHEMA, type Identity, type Listed, type Observed, type Step, type TestStep } from "./documents.ts";
import type { Ran, Runtime } from "./runtime.ts";

export class Trial {
  readonly raw = new Map<string, string>();

  constructor(
    private readonly runtime: Runtime,
    private readonly identity: Identity,
  ) {}

  /** The units of the checkout as it is, by the runner's account and never by the planner's. */
  async list(): Promise<{ listed: Listed[]; failures: Reason[] }> {
    const { runtime } = this;
    async function ask(args: readonly string[]): Promise<string> {
      const { step, stdout, stderr } = await runtime.toolchain(args);
      if (succeeded(step)) return stdout;
      throw new Error(`the runner ${describeEnding(step.ending)}: ${stderr.trim().slice(0, 500)}`);
    }
    function text(name: string): string | undefined {
      const path = join(runtime.places.checkout, name);
      return runtime.host.files.kind(path) && Buffer.from(runtime.host.files.read(path)).toString();
    }
    try {
      const { version } = this.identity.toolchain;
      const listed = await runtime.runner.list({
        ...runtime.setting,
        version,
        ask,
        text,
        files: () => this.#files(""),
      });
      return { listed, failures: [] };
    } catch (error) {
      const message = `the units could not be listed: ${error instanceof Error ? error.message : error}`;
      return { listed: [], failures: [{ code: "listing-failed", message }] };
    }
  }

  /** Plans before listing, since a JavaScript runner's listing already runs the checkout's configuration. */
  async observe(base: string, obstacles: Reason[]): Promise<Observed> {
    const { host, places } = this.runtime;
    const planned = obstacles.length === 0 ? await this.#plan(base) : { plan: null, selection: null };
    const { listed, failures } = await this.list();
    return {
      schema: EXECUTION_SCHEMA,
      identity: this.identity,
      hardware: describeHardware(host),
      checkout: places.checkout,
      listed,
      obstacles: [...obstacles, ...failures],
      ...planned,
      problems: [],
    };
  }

  /** Runs the full suite, or only the expected units. */
  async test(name: string, expected: Listed[], scope: "full" | "narrowed"): Promise<TestStep> {
    const { runner, setting, host, profile } = this.runtime;
    const units = scope === "full" ? undefined : expected.map(({ unit }) => unit);
    const step = this.#keep(name, await this.runtime.toolchain(runner.command(setting, units)));
    const report = inspect(setting.report);
    if (report?.isFile() && report.size <= profile.maxStdoutBytes)
      this.raw.set(`${name}.report`, Buffer.from(host.files.read(setting.report)).toString());
    return { ...step, expected };
  }

  async #plan(base: string): Promise<Pick<Observed, "plan" | "selection">> {
    const { runtime } = this;
    const { planner, selector, checkout, dependencies } = runtime.places;
    if (planner === undefined || selector === undefined) return { plan: null, selection: null };
    const question = ["--root", checkout, "--base", base, "--format", "json"];
    const assumptions = runtime.profile.assumeReads.flatMap((each) => ["--assume-reads", each]);
    const grants = dependencies === undefined ? [] : ["--allow-read", dependencies];
    const answer = await runtime.trusted([planner, "affected", ...question, ...assumptions, ...grants]);
    const plan = this.#keep("plan", answer);
    if (!succeeded(plan)) return { plan, selection: null };
    const file = runtime.path("plan.json");
    runtime.host.files.write(file, answer.stdout, { scratch: true });
    const audit = await runtime.trusted([selector, "select", ...question, "--plan", file]);
    return { plan, selection: this.#keep("selection", audit) };
  }

  #keep(name: string, { step, stdout, stderr }: Ran): Step {
    this.raw.set(`${name}.stdout`, stdout).set(`${name}.stderr`, stderr);
    return step;
  }

  /** Links to folders are not followed, as the runners do not follow them. */
  #files(prefix: string): string[] {
    const { files } = this.runtime.host;
    const folder = join(this.runtime.places.checkout, prefix);
    return files.list(folder).flatMap((name) => {
      if (name === PACKAGES || name === ".git") return [];
      return files.kind(join(folder, name)) === "directory" ? this.#files(`${prefix}${name}/`) : [prefix + name];
    });
  }
}

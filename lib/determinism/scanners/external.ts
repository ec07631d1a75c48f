/** Runs a scanner as a program: without a network, on read-only inputs, and with a new empty home for each run. */
import { dirname, join, relative, resolve } from "node:path";
import { AssayError } from "../../error.ts";
import { type Digest, digestBytes, digestJson } from "../../evidence/digest.ts";
import { grantedEnvironment } from "../../host/grants.ts";
import type { Host } from "../../host/host.ts";
import { programOnPath, realPath } from "../../host/paths.ts";
import { describeEnding, type RunResult } from "../../host/supervisor.ts";
import type { Feed } from "../../inventory/feed.ts";
import type { Failure, ScannerIdentity } from "../documents.ts";
import { normalise } from "../findings.ts";
import type { ScannerSettings } from "../settings.ts";
import type { Subject } from "../subject.ts";
import type { Adapter } from "./adapter.ts";
import { grype } from "./grype.ts";
import { osvScanner } from "./osv-scanner.ts";
import { readPlain } from "./plain.ts";
import type { Scan, Scanner, Staged } from "./scanner.ts";
import { trivy } from "./trivy.ts";

export const ADAPTERS: Record<string, Adapter | undefined> = { grype, trivy, "osv-scanner": osvScanner };

const MAX_OUTPUT_BYTES = 2 ** 29;
const MAX_LOG_BYTES = 2 ** 26;
const SHOWN_CHARACTERS = 400;

/** An argument with `{vex}` is repeated for each document, and so is a flag that stands before a bare one. */
export function expand(words: readonly string[], values: Record<string, string>, vex: readonly string[]): string[] {
  const fill = (word: string, file = ""): string =>
    word.replace(/\{(sbom|vex|feed|database)\}/g, (_, key: string) => (key === "vex" ? file : (values[key] ?? "")));
  const isVexFlag = (at: number): boolean => words[at + 1] === "{vex}" && words[at]?.startsWith("-") === true;
  return words.flatMap((word, at) => {
    if (isVexFlag(at)) return [];
    if (!word.includes("{vex}")) return fill(word);
    return vex.flatMap((file) => [...(isVexFlag(at - 1) ? words.slice(at - 1, at) : []), fill(word, file)]);
  });
}

export class ExternalScanner implements Scanner {
  readonly identity: Promise<ScannerIdentity>;
  private readonly adapter: Adapter | undefined;
  private readonly program: string;
  private readonly args: string[];
  private readonly folders: { own: string; feed: string; database: string };
  private runs = 0;

  /** `root` is the experiment's temporary folder. */
  constructor(
    private readonly host: Host,
    private readonly settings: ScannerSettings,
    private readonly feed: Feed,
    private readonly root: string,
  ) {
    const { name, folder, database } = settings;
    this.adapter = ADAPTERS[settings.adapter ?? ""];
    const [usual = name, ...args] = settings.command ?? this.adapter?.command ?? [];
    const wanted = settings.program ?? usual;
    const program = programOnPath(wanted, folder);
    if (program === undefined || host.files.kind(realPath(program)) !== "file") {
      throw new AssayError("scanner-missing", {
        message: `the scanner ${name} needs ${wanted}, which ${program ? "is not a file" : "is not on PATH"}`,
        hint: 'Install it, or give its path as "program" in --config. Without --scanner, the built-in reference runs.',
      });
    }
    this.program = program;
    this.args = [...args, ...settings.args];
    const own = join(root, `scanner-${name}`);
    this.folders = { own, feed: join(own, "feed"), database: database ?? join(own, "database") };
    this.identity = this.identify(this.prepare());
  }

  takes({ sbom, vex }: Subject, { format }: Subject["vex"][number]): boolean {
    const offered = vex.map((each) => each.format);
    return (
      this.args.some((word) => word.includes("{vex}")) &&
      (this.settings.vex ?? this.adapter?.vex(sbom.format, offered) ?? [format]).includes(format)
    );
  }

  async scan({ subject, paths }: Staged): Promise<Scan> {
    const { adapter, settings } = this;
    if (settings.formats && !settings.formats.includes(subject.sbom.format))
      return { failure: { kind: "unsupported", message: `its settings leave out ${subject.sbom.format}` } };
    const inputs = dirname(paths()[0] ?? "");
    // Trivy and osv-scanner split a path at its commas, which the temporary folder's may have. Homes are siblings.
    const asGiven = (path: string): string =>
      settings.command ? path : relative(join(this.folders.own, "home"), path);
    const [sbom = "", ...vex] = paths().map(asGiven);
    const given = vex.filter((_, at) => this.takes(subject, subject.vex[at] as Subject["vex"][number]));
    const { ending, stdout, stderr } = await this.run(expand(this.args, { ...this.folders, sbom }, given), [inputs]);
    const log = Bun.stripANSI(new TextDecoder().decode(stderr));
    const failed = (what: string): Scan => ({ failure: this.failure(what, log, inputs) });
    if (ending.kind !== "exited" || !(settings.exits ?? adapter?.exits ?? [0]).includes(ending.code))
      return failed(`it ${describeEnding(ending)}`);
    if (adapter?.broken?.test(log)) return failed("it reported a fault");
    try {
      return { findings: normalise((adapter?.read ?? readPlain)(stdout), this.feed) };
    } catch (error) {
      if (error instanceof AssayError) return failed(error.message);
      throw error;
    }
  }

  /** Keeps the line that says most, without what would differ between runs. */
  private failure(what: string, log: string, inputs: string): Failure {
    const lines = log.split("\n").filter((line) => line.trim() !== "");
    const refusal = lines.find((line) => this.adapter?.unsupported.test(line));
    const said = (refusal ?? lines.find((line) => this.adapter?.broken?.test(line)) ?? lines.at(-1) ?? "").replace(
      /^(\d{4}-\S+|\[\d+\])\s/,
      "",
    );
    const message = [what, said.replace(/\s+/g, " ").trim()].filter(Boolean).join(": ");
    const scrubbed = [inputs.slice(1), this.root.slice(1), relative(this.root, inputs)].reduce(
      (text, folder) => text.replaceAll(folder, "…"),
      message,
    );
    return {
      kind: refusal === undefined ? "error" : "unsupported",
      message: scrubbed.slice(0, SHOWN_CHARACTERS).toWellFormed(),
    };
  }

  private async run(args: readonly string[], inputs: readonly string[]): Promise<RunResult> {
    const { host, settings, folders } = this;
    const home = join(folders.own, `home-${this.runs++}`);
    host.files.makeFolder(home);
    // A command of the user's starts where it was written. An adapter's starts where no settings can be found.
    const own = settings.command ? [settings.folder] : [];
    const granted = (paths: readonly string[]): string[] => paths.map((path) => resolve(settings.folder, path));
    const fixed = Object.entries(this.adapter?.env ?? {}).map(([name, value]) => [
      name,
      value.replace("{database}", () => folders.database),
    ]);
    const result = await host.run({
      command: [this.program, ...args],
      env: {
        LANG: "C.UTF-8",
        HOME: home,
        TMPDIR: home,
        ...Object.fromEntries(fixed),
        ...grantedEnvironment({ ...host.grants, env: ["PATH", ...settings.env] }),
      },
      cwd: own[0] ?? home,
      timeoutMs: settings.timeout * 1000,
      maxStdoutBytes: MAX_OUTPUT_BYTES,
      maxStderrBytes: MAX_LOG_BYTES,
      permissions: {
        read: [
          ...inputs,
          ...own,
          home,
          folders.feed,
          folders.database,
          ...granted(settings.read),
          ...granted(settings.write),
        ],
        write: [home, ...granted(settings.write)],
        run: settings.run.flatMap((name) => programOnPath(name, settings.folder) ?? []),
        net: false,
      },
    });
    host.files.remove(home);
    return result;
  }

  /** Writes what it reads of the feed. Returns the digest of a database that was built. */
  private prepare(): Digest | null {
    const { host, feed, folders } = this;
    if (this.args.some((word) => word.includes("{feed}"))) {
      for (const { record, bytes } of feed.advisories)
        host.files.write(join(folders.feed, `${encodeURIComponent(record.id)}.json`), bytes, { scratch: true });
    }
    if (!this.adapter || this.settings.database !== undefined) return null;
    const files = [...this.adapter.database(feed)];
    for (const [name, content] of files) host.files.write(join(folders.database, name), content, { scratch: true });
    return digestJson(files.map(([name, content]) => [name, digestBytes(content)]));
  }

  private async identify(database: Digest | null): Promise<ScannerIdentity> {
    const { name, adapter = "command", command } = this.settings;
    const asked = this.adapter && !command ? this.run(["--version"], []) : undefined;
    const program = digestBytes(this.host.files.read(this.program));
    const version =
      /\d+\.\d+\.\d+\S*/.exec(new TextDecoder().decode((await asked)?.stdout).split("\n")[0] ?? "")?.[0] ?? null;
    const ecosystems = database !== null && this.adapter?.ecosystems ? [...this.adapter.ecosystems] : null;
    return {
      name,
      adapter,
      version,
      program,
      database,
      vendorDatabase: this.settings.database !== undefined,
      ecosystems,
    };
  }
}

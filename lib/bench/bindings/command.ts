/**
 * Any command as an analyzer. It is started once for each capture, with a read-only copy of the fixture under a name
 * that says nothing of the sample, and an empty scratch folder, so that nothing carries over between captures.
 */
import { join } from "node:path";
import { grantedEnvironment } from "../../host/grants.ts";
import type { Host } from "../../host/host.ts";
import { inspect } from "../../host/paths.ts";
import type { Ending } from "../../host/supervisor.ts";
import { type Answer, analyzerFailure } from "../answer.ts";
import type { Question } from "../corpus.ts";
import type { Fixture } from "../fixture.ts";
import type { Binding, Build } from "../project.ts";
import { RAW_CAPTURE_SCHEMA, type RawCapture, type RawReply } from "./documents.ts";
import { placesOf } from "./places.ts";
import { answerOf } from "./reply.ts";
import type { Step, Workspace } from "./workspace.ts";

const MAX_REPLY_BYTES = 16 * 2 ** 20;
/** Of standard error, and of a reply that broke. */
const KEPT_BYTES = 64 * 2 ** 10;
const SHOWN_LINES = 5;

const PLACEHOLDER = /\{(target|fixture|mode|sink|name|address|object|output)\}/g;
/** A runtime that may not read its own library reports it as missing. */
const LACKS_GRANT = /denied|not permitted|EACCES|no module named|cannot find (module|package)/i;

export function environmentOf(host: Host, { env }: Step, scratch: string): Record<string, string> {
  return {
    LANG: "C.UTF-8",
    HOME: scratch,
    ...grantedEnvironment({ ...host.grants, env: ["PATH", ...env] }),
    TMPDIR: scratch,
  };
}

export class CommandAnalyzer {
  readonly capture: RawCapture;
  confined = true;
  private readonly grants;
  private readonly folders;
  private copied: Fixture | undefined;
  private explained = false;

  constructor(
    private readonly host: Host,
    private readonly binding: Binding & Pick<Build, "command">,
    private readonly workspace: Workspace,
    root: string,
    places: RawCapture["places"],
  ) {
    const own = join(root, `binding-${binding.name}`);
    this.folders = { fixture: join(own, "fixture"), scratch: join(own, "scratch") };
    this.capture = {
      schema: RAW_CAPTURE_SCHEMA,
      places: { ...placesOf([[this.folders.fixture, "{fixture}"]]), ...places },
      replies: [],
    };
    this.grants = workspace.grantsOf(`the binding ${binding.name}`, binding);
  }

  async ask(question: Question): Promise<Answer> {
    const raw = await this.run(question);
    this.capture.replies.push(raw);
    try {
      if ([raw.stderr, raw.reply.slice(0, KEPT_BYTES)].some(this.workspace.soughtLabels))
        throw analyzerFailure("label-access", "it tried to read the labels, and was refused");
      return answerOf(raw, question, this.binding, this.capture.places);
    } catch (error) {
      raw.reply = raw.reply.slice(0, KEPT_BYTES);
      this.explain(raw, error as Error);
      throw error;
    }
  }

  private async run({ fixture, sink, name, object, address = "" }: Question): Promise<RawReply> {
    const { host, binding, workspace, grants, folders } = this;
    const { scratch } = folders;
    this.copy(fixture);
    host.files.makeFolder(scratch);
    const output = join(scratch, "reply");
    const values = {
      target: join(folders.fixture, fixture.target),
      fixture: folders.fixture,
      mode: fixture.mode ?? "",
      sink,
      name,
      object,
      address,
      output,
    };
    const [program, ...args] = binding.command;
    const result = await host.run({
      command: [
        workspace.program(program) ?? program,
        ...args.map((word) => word.replace(PLACEHOLDER, (_, key: keyof typeof values) => values[key])),
      ],
      env: environmentOf(host, binding, scratch),
      cwd: workspace.folder,
      timeoutMs: binding.timeout * 1000,
      maxStdoutBytes: MAX_REPLY_BYTES,
      maxStderrBytes: MAX_REPLY_BYTES,
      permissions: { ...grants, read: [...grants.read, folders.fixture, scratch], write: [scratch] },
    });
    if (result.ending.kind !== "not-started") this.confined &&= result.confined;
    const { ending, stdout } = args.some((word) => word.includes("{output}"))
      ? this.written(output, result.ending)
      : result;
    host.files.remove(scratch);
    const text = new TextDecoder();
    return {
      fixture: fixture.digest,
      sink,
      ending,
      reply: text.decode(stdout),
      stderr: text.decode(result.stderr.subarray(-KEPT_BYTES)),
    };
  }

  /** The reply of a command that writes it to a file. A link there is not followed. */
  private written(path: string, ending: Ending): { ending: Ending; stdout: Uint8Array } {
    const stats = inspect(path);
    if (!stats?.isFile()) return { ending, stdout: new Uint8Array() };
    if (stats.size > MAX_REPLY_BYTES)
      return { ending: { kind: "overflowed", stream: "stdout" }, stdout: new Uint8Array() };
    return { ending, stdout: this.host.files.read(path) };
  }

  private copy(fixture: Fixture): void {
    if (this.copied === fixture) return;
    const { files } = this.host;
    files.remove(this.folders.fixture);
    for (const [name, bytes] of fixture.files) files.write(join(this.folders.fixture, name), bytes, { scratch: true });
    this.copied = fixture;
  }

  /** Shows the first failure's last words to whoever runs the benchmark. They are never published. */
  private explain({ stderr }: RawReply, { message }: Error): void {
    if (this.explained) return;
    this.explained = true;
    const said = stderr
      .trim()
      .split("\n")
      .slice(-SHOWN_LINES)
      .filter(Boolean)
      .map((line) => `  ${JSON.stringify(line.slice(0, 300))}`);
    const hint = LACKS_GRANT.test(stderr + message)
      ? ["  It may read and run only the project's files, and what its `read` and `run` grant."]
      : [];
    this.host.stderr(`${[`${this.binding.name}: ${message}`, ...said, ...hint].join("\n")}\n`);
  }
}

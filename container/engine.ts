/** The Docker engine, through dockerode. Every request has a deadline. It never starts an engine or pulls an image. */
import { PassThrough, type Readable } from "node:stream";
import Docker, {
  type Container,
  type ContainerCreateOptions,
  type ContainerInspectInfo,
  type ImageInspectInfo,
} from "dockerode";
import { AssayError } from "../lib/error.ts";
import { OWNER_LABEL } from "./confinement.ts";

const MAX_MESSAGE_BYTES = 2 ** 21;

export interface Execution {
  command: readonly string[];
  env?: Record<string, string>;
  /** The control deadline, by default. */
  seconds?: number;
  maxStdoutBytes?: number;
}

export interface Executed {
  status: number | null;
  stdout: Buffer;
  stderr: Buffer;
}

const isMissing = (error: unknown): boolean =>
  error instanceof AssayError && (error.cause as { statusCode?: number } | undefined)?.statusCode === 404;

function fault(code: string, message: string, cause?: unknown): AssayError {
  return new AssayError(code, {
    message,
    hint: "Check the engine and its log, and launch again with a new --out.",
    fault: "instrument",
    cause,
  });
}

export class Engine {
  private readonly docker: Docker;

  /** `stop` cuts every request short, but for those that make and remove the container. */
  constructor(
    private readonly socket: string,
    private readonly controlSeconds: number,
    private readonly stop?: AbortSignal,
  ) {
    // Where no sandbox hides it, dockerode parses it, and then reads the certificates that other variables name.
    delete process.env.DOCKER_HOST;
    this.docker = new Docker({ socketPath: socket });
  }

  /** Names what is missing, the engine or the image, with the next step. */
  async image(reference: string, context: string): Promise<ImageInspectInfo> {
    await this.within("answer", () => this.docker.ping()).catch((cause: Error) => {
      throw new AssayError("engine-missing", {
        message: `no Docker engine answers at ${this.socket}, the endpoint of the context ${context} (${cause.message})`,
        hint: "Start Docker, and check that you may use it. Assay does not start it.",
      });
    });
    const image = await this.within("describe the image", () => this.docker.getImage(reference).inspect()).catch(
      (error: unknown) => {
        if (!isMissing(error)) throw error;
        throw new AssayError("image-missing", {
          message: `the engine of the context ${context} does not have the image ${reference}`,
          hint: `${reference.startsWith("sha256:") ? "Load it with `docker load`" : `Fetch it with \`docker pull ${reference}\``}. Assay pulls nothing.`,
        });
      },
    );
    if (image.Os === "linux" && image.Architecture === "amd64") return image;
    throw new AssayError("image-unfit", {
      message: `${reference} is for ${image.Os}/${image.Architecture}`,
      hint: "Use an image for linux/amd64.",
    });
  }

  /** It is not cut short, so that a container never appears after the clean-up has looked for it. */
  async create(options: ContainerCreateOptions): Promise<Container> {
    return this.within("make the container", () => this.docker.createContainer(options), { stoppable: false });
  }

  inspect(container: Container): Promise<ContainerInspectInfo> {
    return this.within("describe the container", () => container.inspect());
  }

  async start(container: Container): Promise<void> {
    await this.within("start the container", () => container.start());
  }

  /** One sample a second, as JSON lines, until the stream is destroyed. */
  statistics(container: Container): Promise<Readable> {
    return this.within("report the container's use", () => container.stats({ stream: true }) as Promise<Readable>);
  }

  execute(
    container: Container,
    { command, env = {}, seconds, maxStdoutBytes = MAX_MESSAGE_BYTES }: Execution,
  ): Promise<Executed> {
    const run = async (): Promise<Executed> => {
      const Env = Object.entries(env).map((pair) => pair.join("="));
      const exec = await container.exec({ Cmd: [...command], Env, AttachStdout: true, AttachStderr: true });
      const stream = await exec.start({});
      const [out, err] = [new PassThrough(), new PassThrough()];
      this.docker.modem.demuxStream(stream, out, err);
      const chunks = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
      await new Promise((resolve, reject) => {
        const collect = (source: PassThrough, into: Buffer[], limit: number): void => {
          let size = 0;
          source.on("data", (chunk: Buffer) => {
            size += chunk.length;
            if (size <= limit) into.push(chunk);
            else reject(fault("output-too-large", `${command[0]} wrote more than ${limit} bytes in the container`));
          });
        };
        collect(out, chunks.stdout, maxStdoutBytes);
        collect(err, chunks.stderr, MAX_MESSAGE_BYTES);
        stream.on("end", () => setImmediate(resolve)).on("error", reject);
      }).finally(() => stream.destroy());
      let state = await exec.inspect();
      // The engine closes the stream a moment before it records the status.
      while (state.Running) state = await Bun.sleep(20).then(() => exec.inspect());
      return { status: state.ExitCode, stdout: Buffer.concat(chunks.stdout), stderr: Buffer.concat(chunks.stderr) };
    };
    return this.within(`run ${command[0]}`, run, { seconds });
  }

  /** Removes the container of this name, if its label shows that it is ours, and sees that it is gone. */
  async remove(name: string): Promise<void> {
    const last = { stoppable: false };
    const find = (): Promise<ContainerInspectInfo | undefined> =>
      this.within("look for the container", () => this.docker.getContainer(name).inspect(), last).catch(
        (error: unknown) => (isMissing(error) ? undefined : Promise.reject(error)),
      );
    const found = await find();
    if (!found) return;
    if (found.Config.Labels[OWNER_LABEL] !== name)
      throw fault("foreign-container", `the container ${name} is not this launch's`);
    await this.within(
      "remove the container",
      () => this.docker.getContainer(found.Id).remove({ force: true, v: true }),
      last,
    );
    if (await find()) throw fault("engine-failed", `the engine still has the container ${name}`);
  }

  private within<Result>(
    action: string,
    request: () => Promise<Result>,
    { seconds = this.controlSeconds, stoppable = true } = {},
  ): Promise<Result> {
    const stop = stoppable ? this.stop : undefined;
    const { promise, resolve, reject } = Promise.withResolvers<Result>();
    const stopped = (): void => reject(stop?.reason);
    const deadline = setTimeout(
      () => reject(fault("deadline-passed", `the engine did not ${action} within ${seconds} s`)),
      seconds * 1000,
    );
    stop?.addEventListener("abort", stopped);
    if (stop?.aborted) stopped();
    else
      request().then(resolve, (cause: Error) =>
        reject(
          cause instanceof AssayError
            ? cause
            : fault("engine-failed", `the engine could not ${action}: ${cause.message.trim()}`, cause),
        ),
      );
    return promise.finally(() => {
      clearTimeout(deadline);
      stop?.removeEventListener("abort", stopped);
    });
  }
}

/** The work inside one container that has passed inspection: prepare, run the driver, measure, and take out what it wrote. */
import type { Container } from "dockerode";
import { AssayError } from "../lib/error.ts";
import type { Reason } from "../lib/trace/vocabulary.ts";
import { MAX_ARCHIVE_BYTES, readArchive } from "./archive.ts";
import type { Engine, Executed } from "./engine.ts";
import type { ContainerProfile } from "./profile.ts";
import { type Measured, watchUsage } from "./usage.ts";
import { ENVIRONMENT, EXPORT, type Step, type Work } from "./work.ts";

/** Of what the driver prints. A whole run's summary, as JSON, fits many times over. */
const MAX_REPORT_BYTES = 2 ** 25;

export interface Session extends Measured {
  /** Undefined when it did not end by itself. */
  driver: Executed | undefined;
  files: Map<string, Uint8Array>;
  errors: Reason[];
}

export async function runSession(
  engine: Engine,
  container: Container,
  profile: ContainerProfile,
  work: Work,
  stop: AbortSignal,
): Promise<Session> {
  const insist = async ({ command, hint }: Step, maxStdoutBytes?: number): Promise<Buffer> => {
    const { status, stdout, stderr } = await engine.execute(container, { command, env: ENVIRONMENT, maxStdoutBytes });
    if (status === 0) return stdout;
    const said = `${stderr.length > 0 ? stderr : stdout}`.trim().slice(-400);
    throw new AssayError("container-step-failed", {
      message: `${command.join(" ")} exited with status ${status} in the container${said && `: ${said}`}`,
      hint:
        hint ??
        `The image needs git, tar and coreutils, and the user ${profile.user} must be able to read all that is mounted.`,
      fault: hint ? "input" : "instrument",
    });
  };
  const errors: Reason[] = [];
  /** After the driver has started, a failure is evidence to keep. */
  const noted = (error: unknown): undefined => {
    if (stop.aborted || !(error instanceof AssayError)) throw error;
    errors.push({ code: error.code, message: error.message });
  };

  await engine.start(container);
  const finish = await watchUsage(engine, container, profile);
  const readable = {
    command: ["ls", ...work.folders.keys()],
    hint: `The user ${profile.user} must be able to read all that is mounted: \`chmod -R a+rX\` it, or set "user" in the profile.`,
  };
  for (const step of [readable, ...work.preparation]) await insist(step);
  const driver = await engine
    .execute(container, {
      command: work.driver,
      env: ENVIRONMENT,
      seconds: profile.deadlines.testSeconds,
      maxStdoutBytes: MAX_REPORT_BYTES,
    })
    .catch(noted);
  const measured = await finish();
  // The engine's own way to copy files out passes over a tmpfs in silence.
  const exported = async (): Promise<Map<string, Uint8Array>> =>
    readArchive(
      await insist({ command: ["tar", "--create", "--file=-", `--directory=${EXPORT}`, "."] }, MAX_ARCHIVE_BYTES),
      work.expected,
    );
  const files = driver && (await exported().catch(noted));
  return { ...measured, driver, files: files ?? new Map(), errors };
}

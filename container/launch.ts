/**
 * One launch: check, make, inspect, work, remove, and only then retain. Nothing is written until the context, the
 * engine, the image and every input have been found. However it ends, `cleanup.json` says what became of the container.
 */
import { dirname, join } from "node:path";
import { AssayError } from "../lib/error.ts";
import { digestJson } from "../lib/evidence/digest.ts";
import { formatDocument, parseDocument } from "../lib/evidence/document.ts";
import { withInterruption } from "../lib/host/cleanup.ts";
import { destinationExists } from "../lib/host/files.ts";
import type { Host } from "../lib/host/host.ts";
import { realPath } from "../lib/host/paths.ts";
import { Exit, type ExitStatus } from "../lib/host/status.ts";
import { containerFor, differences } from "./confinement.ts";
import { endpointOf } from "./context.ts";
import { CLEANUP_SCHEMA, Cleanup, Export, INSPECTION_SCHEMA, Inspection } from "./documents.ts";
import { Engine } from "./engine.ts";
import { hashExecutables, mountsFor, requireClone } from "./inputs.ts";
import { ContainerProfile } from "./profile.ts";
import { dockerConfig, type LaunchRequest, profilePath } from "./request.ts";
import { CONTAINED, retain } from "./retain.ts";
import { runSession, type Session } from "./session.ts";
import { EXPORT, workFor } from "./work.ts";

const failure = (code: string, message: string, hint: string): AssayError =>
  new AssayError(code, { message, hint, fault: "instrument" });

function readProfile({ files }: Host, request: LaunchRequest): ContainerProfile {
  const path = profilePath(request);
  if (files.kind(realPath(path))) return parseDocument(ContainerProfile, files.read(path), { name: path });
  throw new AssayError("profile-missing", {
    message: `there is no container profile at ${path}`,
    hint: "Write one for an image that you have with `--container-mode profile --image NAME`, or name one with --profile.",
  });
}

function requireNew({ files }: Host, out: string): void {
  if (files.kind(out)) throw destinationExists(out);
  if (files.kind(dirname(out)) !== "directory")
    throw new AssayError("destination-parent", {
      message: `${dirname(out)} is not a folder`,
      hint: "Make it, or name another --out.",
    });
}

function statusOf({ status, incidents, errors }: Export): ExitStatus {
  if (status === Exit.usage) return status;
  const isWhole = incidents.length === 0 && errors.every(({ code }) => code === "optional-missing");
  return (isWhole ? Object.values(Exit).find((each) => each === status) : undefined) ?? Exit.instrument;
}

function report(host: Host, out: string, { driver }: Session, { usage, incidents, errors, files }: Export): void {
  const megabytes = (bytes: number | null): string =>
    bytes === null ? "an unknown amount" : `${Math.round(bytes / 2 ** 20)} MiB`;
  host.stderr(driver?.stderr ?? "");
  host.stdout(driver?.stdout ?? "");
  for (const { code, message } of [...incidents, ...errors])
    if (code !== "optional-missing") host.note(`${code}: ${message}`);
  const peaks = `${megabytes(usage.memoryBytes)} of memory and ${megabytes(usage.tmpfsBytes)} on its tmpfs`;
  host.note(`The container ran for ${usage.seconds.toFixed(0)} s, with at most ${peaks}, and was removed.`);
  const place = files[0]?.path.startsWith(`${CONTAINED}/`) ? join(out, CONTAINED) : out;
  host.note(
    files.length > 0 ? `What it had in ${EXPORT} is in ${place}.` : `Only the launcher's own records are in ${out}.`,
  );
}

export async function launch(host: Host, request: LaunchRequest): Promise<ExitStatus> {
  const { files } = host;
  const { dockerContext, trusted } = request;
  if (trusted === undefined)
    throw new AssayError("bad-usage", {
      message: "--mode container needs --trusted",
      hint: "Name the folder of the three Linux executables.",
    });
  const out = realPath(request.out);
  const work = workFor(request);
  const socket = endpointOf(files, dockerConfig(), dockerContext);
  const profile = readProfile(host, request);
  const { controlSeconds, launcherSeconds } = profile.deadlines;
  const executables = hashExecutables(files, trusted);
  requireClone(request.root);
  requireNew(host, out);

  return withInterruption((interruption) =>
    files.withTemporaryFolder(async (staging) => {
      const ceiling = new AbortController();
      setTimeout(
        () =>
          ceiling.abort(
            failure(
              "deadline-passed",
              `the launch took more than ${launcherSeconds} s`,
              "Review the profile's deadlines.",
            ),
          ),
        launcherSeconds * 1000,
      ).unref();
      const stop = AbortSignal.any([interruption, ceiling.signal]);
      const engine = new Engine(socket, controlSeconds, stop);
      const mounts = mountsFor(files, work, profile, trusted, staging);
      const name = `assay-pr-tests-${crypto.randomUUID()}`;
      const asked = containerFor(profile, (await engine.image(profile.image, dockerContext)).Id, name, mounts);

      const witness = (removed: boolean, error: string | null, stopped: string | null): void =>
        files.write(
          join(out, "cleanup.json"),
          formatDocument(Cleanup, { schema: CLEANUP_SCHEMA, container: name, removed, error, stopped }),
        );
      await files.install(out, (staged) =>
        files.write(join(staged, "profile", "profile.json"), formatDocument(ContainerProfile, profile)),
      );
      // Written first, so that even a launcher that is killed leaves its container's name.
      witness(false, "the launcher has not finished", null);

      const attempt = async (): Promise<Session> => {
        const container = await engine.create(asked);
        const made = await engine.inspect(container);
        const found = differences(asked, made);
        files.write(
          join(out, "inspect.json"),
          formatDocument(Inspection, {
            schema: INSPECTION_SCHEMA,
            profile: digestJson(profile),
            executables,
            differences: found,
            container: made,
          }),
        );
        if (found.length > 0)
          throw failure(
            "container-differs",
            `the container is not what the profile says: ${found.join("; ")}`,
            "Use an engine that enforces every limit, and an image without volumes.",
          );
        return runSession(engine, container, profile, work, stop);
      };
      const [outcome] = await Promise.allSettled([attempt()]);
      const [removal] = await Promise.allSettled([engine.remove(name)]);
      const messageOf = (result: PromiseSettledResult<unknown>): string | null =>
        result.status === "rejected" ? (result.reason as Error).message : null;
      witness(
        removal.status === "fulfilled",
        messageOf(removal),
        messageOf(outcome) ?? (stop.aborted ? stop.reason.message : null),
      );
      if (removal.status === "rejected") {
        throw failure(
          "cleanup-failed",
          `the container ${name} may still be there: ${messageOf(removal)}`,
          `Remove it with \`docker --context ${dockerContext} rm --force ${name}\`. ${join(out, "cleanup.json")} records this.`,
        );
      }
      if (outcome.status === "rejected") throw outcome.reason;
      stop.throwIfAborted();

      const session = outcome.value;
      if (!Bun.deepEquals(hashExecutables(files, trusted), executables))
        session.errors.push({ code: "drift", message: "a trusted executable changed during the launch" });
      const exported = await retain(files, out, profile, work, session);
      files.write(join(out, "export.json"), formatDocument(Export, exported));
      report(host, out, session, exported);
      return statusOf(exported);
    }),
  );
}

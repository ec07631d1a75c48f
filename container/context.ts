/** A Docker context's endpoint, read from the client's own files. `DOCKER_HOST` and the current context play no part. */
import { join } from "node:path";
import { z } from "zod";
import { AssayError } from "../lib/error.ts";
import { digestBytes } from "../lib/evidence/digest.ts";
import { parseDocument } from "../lib/evidence/document.ts";
import type { FileView } from "../lib/file-view.ts";

const Metadata = z.object({ Endpoints: z.object({ docker: z.object({ Host: z.string() }) }) });

/** The client has no file for the context named `default`. */
const DEFAULT_HOSTS = { win32: "npipe:////./pipe/docker_engine", other: "unix:///var/run/docker.sock" };

/** The path to connect to. */
export function socketOf(host: string, context: string): string {
  const [, socket] = /^unix:\/\/(\/.+)$/.exec(host) ?? [];
  const [, pipe] = /^npipe:\/*\.\/pipe\/(.+)$/.exec(host.replaceAll("\\", "/")) ?? [];
  if (socket ?? pipe) return socket ?? `\\\\.\\pipe\\${pipe}`;
  throw new AssayError("context-remote", {
    message: `the Docker context ${context} leads to ${host}, which is not a local socket or named pipe`,
    hint: "Use a context of this machine's engine, since the inputs are mounted from here.",
  });
}

export function endpointOf(
  files: FileView,
  config: string,
  context: string,
  platform: string = process.platform,
): string {
  if (context === "default") return socketOf(DEFAULT_HOSTS[platform === "win32" ? platform : "other"], context);
  const path = join(config, "contexts", "meta", digestBytes(context).replace("sha256:", ""), "meta.json");
  if (!files.kind(path)) {
    throw new AssayError("context-missing", {
      message: `there is no Docker context named ${context} in ${config}`,
      hint: "Choose one from `docker context ls`, or make it with `docker context create`.",
    });
  }
  return socketOf(parseDocument(Metadata, files.read(path), { name: path }).Endpoints.docker.Host, context);
}

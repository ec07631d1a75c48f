/** For the referees: the outcome of every function of a folder. */
import { resolve } from "node:path";
import { createHost } from "../../../lib/host/host.ts";
import type { SourceFunction } from "../../../lib/reach/documents.ts";
import type { SourceRequest } from "../../../lib/reach/request.ts";
import { reachSource } from "../../../lib/reach/source.ts";

export async function reachAll(
  target: string,
  request: Partial<SourceRequest>,
): Promise<{ functions: SourceFunction[] }> {
  const defaults = {
    sinks: [],
    all: true,
    libraryPath: [],
    entries: [],
    mode: "semantic",
    tags: [],
    environment: {},
  } as const;
  const { functions = [] } = await reachSource(
    { target: resolve(target), ...defaults, ...request },
    createHost({ read: ["/"] }).files,
  );
  return { functions };
}

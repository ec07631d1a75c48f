/** A folder of recorded replies. Each is a file of its own, so that pushes at the same moment lose none. */
import { join } from "node:path";
import { digestJson } from "../evidence/digest.ts";
import { formatDocument, parseDocument } from "../evidence/document.ts";
import type { Files } from "../host/files.ts";
import { realPath } from "../host/paths.ts";
import { Timing } from "./budget.ts";
import { TIMING_FILE } from "./bundle.ts";

export function recordTiming(files: Files, folder: string, timing: Timing): void {
  const name = `${digestJson(timing).slice(-16)}.${TIMING_FILE}`;
  files.write(join(realPath(folder), name), formatDocument(Timing, timing));
}

function timingFiles(files: Files, path: string): string[] {
  if (files.kind(realPath(path)) !== "directory") return [path];
  return files.list(realPath(path)).flatMap((name) => (name.endsWith(TIMING_FILE) ? join(path, name) : []));
}

/** Each path is a record, a folder of them, or a bundle. A reply that is given twice counts once. */
export function readTimings(files: Files, paths: readonly string[]): Timing[] {
  const timings = paths
    .flatMap((path) => timingFiles(files, path))
    .map((name) => parseDocument(Timing, files.read(realPath(name)), { name }));
  return [...new Map(timings.map((timing) => [digestJson(timing), timing])).values()];
}

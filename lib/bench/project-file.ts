/** Finding a project. This runs before the sandbox and loads no schema. */
import { dirname, join } from "node:path";
import { inspect, realPath } from "../host/paths.ts";

export const PROJECT_FILE = "assay.toml";
export const DEFAULT_BASELINE = "trusted/baseline.json";

/** The nearest folder that holds `assay.toml`: `start`, or one above it within the same checkout. */
export function findProject(start: string): string | undefined {
  let nearest: string | undefined;
  const first = realPath(start);
  for (let folder = first; ; folder = dirname(folder)) {
    if (inspect(join(folder, PROJECT_FILE))) nearest ??= folder;
    if (nearest === first || inspect(join(folder, ".git"))) return nearest;
    if (folder === dirname(folder)) return undefined;
  }
}

/** The folder that a user names for a job's bundle. It must be new or empty, and appears whole or not at all. */
import { dirname } from "node:path";
import { AssayError } from "../error.ts";
import type { BundleContents, BundleKind } from "../evidence/bundle.ts";
import { destinationExists, type Files } from "./files.ts";
import type { Permissions } from "./grants.ts";
import type { Host } from "./host.ts";
import { inspect, realPath } from "./paths.ts";

/** A bundle is staged beside its folder, so taking the place of an empty one is a right over the folder above. */
export function outputPermissions(output: string): Permissions {
  const real = realPath(output);
  const path = inspect(real) ? dirname(real) : real;
  return { read: [path], write: [path] };
}

/** For use before long work, which would otherwise be lost. */
export function requireFreeOutput(files: Files, output: string): void {
  const real = realPath(output);
  const kind = files.kind(real);
  if (kind && (kind !== "directory" || files.list(real).length > 0 || real === realPath(".")))
    throw destinationExists(output);
  if (kind && inspect(real)?.dev !== inspect(dirname(real))?.dev) {
    throw new AssayError("destination-mounted", {
      message: `${output} is a mount point, so a bundle cannot take its place`,
      hint: "Name a new folder within it.",
    });
  }
}

export async function publishOutput(
  host: Host,
  output: string,
  contents: Omit<BundleContents, "enforcement">,
  kind: BundleKind,
): Promise<void> {
  const { publishBundle } = await import("./publish.ts");
  requireFreeOutput(host.files, output);
  host.files.remove(realPath(output));
  await publishBundle(host.files, realPath(output), { ...contents, enforcement: host.enforcement() }, kind);
}

/** Runs `assay reach --all` from source, for the Python referees. */
import { join } from "node:path";
import type { SourceFunction, SourceReport } from "../../../lib/reach/documents.ts";

export type Listed = SourceFunction;

export async function reachAll(
  target: string,
  flags: readonly string[],
): Promise<SourceReport & { functions: Listed[] }> {
  const command = [
    process.execPath,
    join(import.meta.dir, "../../assay.ts"),
    "reach",
    target,
    "--all",
    "--format",
    "json",
    ...flags,
  ];
  return JSON.parse(await new Response(Bun.spawn(command, { stderr: "inherit" }).stdout).text());
}

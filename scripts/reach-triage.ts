/** `assay reach` with advisories or findings: its flags, its permissions, and the printing of a triage. */
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { combine, type Permissions } from "../lib/host/grants.ts";
import type { Host } from "../lib/host/host.ts";
import { outputPermissions, requireFreeOutput } from "../lib/host/output-folder.ts";
import { realPath } from "../lib/host/paths.ts";
import { field } from "../lib/host/peek.ts";
import { collect, type ExitStatus, nonEmpty } from "../lib/host/script.ts";
import { INSTALL_VARIABLES } from "../lib/reach/request.ts";
import type { TriageRequest } from "../lib/reach/triage/documents.ts";
import { type FailOn, statusOf } from "./fail-on.ts";
import { PARSER_PERMISSIONS } from "./parser-permissions.ts";

export interface TriageFlags {
  advisories?: string[];
  findings?: string[];
  overlay?: string[];
  unscoped?: true;
  author?: string;
  output?: string;
}

export function triageFlags(command: Command): void {
  command
    .optionsGroup("Triage:")
    .option("--advisories <feed>", "OSV records: a JSON file, a zip archive or a folder (repeatable)", collect)
    .option("--findings <file>", "the JSON report of grype, trivy or osv-scanner (repeatable)", collect)
    .option("--overlay <file>", "your own list of the functions that vulnerabilities lie in (repeatable)", collect)
    .option("--unscoped", "make each package the product of its VEX statement, as some scanners need")
    .option("--author <name>", "who issues the VEX (default: Assay)", nonEmpty)
    .option("--output <folder>", "a new or empty folder, for a bundle with the report and the VEX", nonEmpty);
}

/** `request` may come from a bundle that has not been checked yet. Its relative paths start from `folder`. */
export function triagePermissions(request: unknown, folder = ".", output?: string): Permissions {
  const paths = (...names: string[]): string[] =>
    names
      .flatMap((name) => field(request, name))
      .filter((path) => typeof path === "string")
      .map((path) => (folder === "." ? path : resolve(folder, path)));
  const targets = paths("target");
  const read = [
    ...targets.map((target) => dirname(realPath(target))),
    ...paths("root", "libraryPath", "advisories", "findings", "overlays"),
  ];
  return combine(
    { read, env: INSTALL_VARIABLES },
    PARSER_PERMISSIONS,
    output === undefined ? {} : outputPermissions(output),
  );
}

export async function runTriage(
  host: Host,
  request: TriageRequest,
  { format, failOn, output, unscoped, author = "Assay" }: TriageFlags & { format: string; failOn: FailOn },
): Promise<ExitStatus> {
  const [{ triage, publishTriage }, { reportOf }, { renderTriage, warningsOf }] = await Promise.all([
    import("../lib/reach/triage/triage.ts"),
    import("../lib/reach/triage/judge.ts"),
    import("../lib/report/triage.ts"),
  ]);
  if (output !== undefined) requireFreeOutput(host.files, output);
  const observations = await triage(host, request);
  const settings = { author, timestamp: host.clock.now().toISOString(), isUnscoped: unscoped ?? false };
  if (output !== undefined)
    await publishTriage(host, output, { schema: "assay.triage-request/v1", request, ...settings }, observations);
  const report = reportOf(observations);
  host.stdout(renderTriage(report, format, settings, host.paint));
  for (const warning of warningsOf(report, format, settings)) host.note(`warning: ${warning}`);
  if (output !== undefined) host.note(`Bundle: ${output}`);
  const { affected, under_investigation: open } = report.summary;
  return statusOf({ finding: affected > 0, undecided: open + report.unlisted.length > 0 }, failOn);
}

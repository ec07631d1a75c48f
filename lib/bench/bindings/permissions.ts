/** What running a project needs, read from `assay.toml` before the sandbox exists. The file is checked later, inside it. */
import { basename, join, resolve } from "node:path";
import { findCheckout, gitPermissions } from "../../host/git-layout.ts";
import { combine, type Permissions } from "../../host/grants.ts";
import { programOnPath } from "../../host/paths.ts";
import { field, peek, strings } from "../../host/peek.ts";
import { DEFAULT_BASELINE, PROJECT_FILE } from "../project-file.ts";

const settingsIn = (folder: string): unknown => peek(join(folder, PROJECT_FILE), Bun.TOML.parse);

/** A bare name is a program on `PATH`; anything else is a path. */
export const isPath = (program: string): boolean => basename(program) !== program;

export function projectBaseline(folder: string): string {
  return resolve(folder, strings(field(settingsIn(folder), "baseline"))[0] ?? DEFAULT_BASELINE);
}

function stepPermissions(folder: string, step: unknown): Permissions {
  const listed = (name: string): string[] => strings(field(step, name));
  const programs = [...listed("command").slice(0, 1), ...listed("run")].flatMap(
    (name) => programOnPath(name, folder) ?? [],
  );
  const paths = [...listed("read"), ...strings(field(field(step, "replay"), "file"))].map((path) =>
    resolve(folder, path),
  );
  // Programs are read too, for their digests.
  return { read: [...paths, ...programs], run: programs, env: listed("env"), net: field(step, "net") === true };
}

export function projectPermissions(folder: string): Permissions {
  const settings = settingsIn(folder);
  const corpus = strings(field(settings, "corpus")).flatMap((path) => [
    resolve(folder, path),
    resolve(folder, path, "../corpus.json"),
  ]);
  const steps = [field(settings, "build"), field(settings, "binding")]
    .flat()
    .map((step) => stepPermissions(folder, step));
  const checkout = findCheckout(folder);
  return combine(
    { read: [folder, projectBaseline(folder), ...corpus], env: ["PATH"], temp: true },
    checkout ? gitPermissions(checkout.top) : {},
    ...steps,
  );
}

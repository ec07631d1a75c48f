/** What `assay trace` is asked, and the grants that follow. It loads no schema, so that start-up stays quick. */
import { dirname, resolve } from "node:path";
import { findRepository, gitPermissions } from "../host/git-layout.ts";
import { combine, type Permissions } from "../host/grants.ts";
import { inspect, installationOf, isFolder, programOnPath, realPath } from "../host/paths.ts";
import { field, peek, strings } from "../host/peek.ts";

/** Files, but for `family`. */
export type PackChoice = Partial<Record<"pack" | "family" | "reviewer" | "review", string[]>>;

export type TraceOptions = PackChoice &
  Partial<Record<"witness" | "judge", string[]>> & { repo: string; budget?: string; record?: string };

/** In an extension's command and grants, it stands for the folder of its declaration. */
const OWN_FOLDER = "{dir}";

export interface ExtensionAccess extends Required<Omit<Permissions, "write" | "temp">> {
  command: string[];
  /** What the command names through `{dir}`. */
  scripts: string[];
}

/** A program that is installed apart from the system, as by conda, has its own. */
function librariesOf(program: string): string[] {
  const found = programOnPath(program);
  return found ? ["lib", "ssl"].map((name) => resolve(installationOf(realPath(found)), name)).filter(isFolder) : [];
}

/** Node reads the nearest one above a script, and fails if it may not. */
function manifestAbove(folder: string): string[] {
  const path = resolve(folder, "package.json");
  if (inspect(path)) return [path];
  return dirname(folder) === folder ? [] : manifestAbove(dirname(folder));
}

/** From a declaration that need not have been checked. */
export function accessOf(file: string, declaration: unknown): ExtensionAccess {
  const folder = dirname(realPath(file));
  const list = (name: string): string[] => strings(field(declaration, name));
  const placed = (word: string): string => word.replaceAll(OWN_FOLDER, () => folder);
  const program = (name: string): string => (name.includes("/") ? resolve(folder, placed(name)) : name);
  const command = list("command").map((word, at) => (at === 0 ? program(word) : placed(word)));
  const scripts = list("command")
    .filter((word) => word.startsWith(`${OWN_FOLDER}/`))
    .map(placed);
  return {
    command,
    scripts,
    read: [
      ...scripts,
      ...manifestAbove(folder),
      ...librariesOf(command[0] ?? ""),
      ...list("read").map((path) => resolve(folder, placed(path))),
    ],
    run: [...command.slice(0, 1), ...list("run").map(program)],
    env: ["PATH", ...list("env")],
    net: field(declaration, "net") === true,
  };
}

export function repositoryPermissions(repo: string): Permissions {
  const top = findRepository(repo);
  return top === undefined ? {} : gitPermissions(top);
}

export function tracePermissions(options: TraceOptions): Permissions {
  const { repo, pack = [], reviewer = [], review = [], witness = [], judge = [], budget, record } = options;
  const extensions = [...witness, ...judge];
  return combine(
    repositoryPermissions(repo),
    { read: [pack, reviewer, review, extensions, budget ?? []].flat(), write: record ? [`${record}/`] : [] },
    ...extensions.map((file) => ({ ...accessOf(file, peek(file, JSON.parse)), temp: true })),
  );
}

/**
 * Where a Python project starts: the scripts that its manifests declare, `__main__.py`, and files that test
 * `__name__`. With no program among those it is a library, and every public module is an entry. Manifests are read
 * and never run, so a `setup.py` is searched for what looks like an entry point.
 */
import { basename, dirname, join, relative } from "node:path";
import { AssayError } from "../../../error.ts";
import { isRecord } from "../../tree.ts";
import { deployedStarts } from "./deployment.ts";
import { type Reference, referenceOf, sectionsOf } from "./distributions.ts";
import { type Environment, isPackage, isSource } from "./environment.ts";

/**
 * `program` and `declared` run as `__main__`; `export` is imported, and all that it offers may be used; `served` offers
 * one name.
 */
export type Start =
  | { kind: "program" | "declared" | "export" | "startup"; file: string }
  | { kind: "served"; file: string; attribute: string }
  | { kind: "script" | "plugin"; reference: Reference };

const MANIFESTS = ["pyproject.toml", "setup.cfg", "setup.py"];
const MAIN_GUARD = /^if\b(?=.*__name__).*["']__main__["']/m;
const AUXILIARY =
  /(?:^|\/)(?:(?:tests?|testing|docs?|examples?|benchmarks?|build|dist)\/|(?:setup|conftest|noxfile|test_[^/]*|[^/]*_test)\.py$)/;
const SERVED = /^[aw]sgi\.py$/;
const SCRIPT_GROUP = /^(?:console_scripts|gui_scripts|scripts|gui-scripts)$/;

const at = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((each, key) => (isRecord(each) ? each[key] : undefined), value);
const entriesOf = (value: unknown): [string, unknown][] => (isRecord(value) ? Object.entries(value) : []);

/** Tests, documentation, examples and build scripts. */
export const isAuxiliary = ({ root }: Environment, path: string): boolean => AUXILIARY.test(relative(root, path));

function projectFolders(environment: Environment): string[] {
  const { tree, folders } = environment;
  const isProject = (folder: string): boolean =>
    MANIFESTS.some((name) => tree.names(folder).has(name)) &&
    !isPackage(tree, folder) &&
    environment.isOwn(join(folder, "x"));
  return folders.filter(
    (folder) => folder === environment.root || (isProject(folder) && !isAuxiliary(environment, join(folder, "x"))),
  );
}

function manifestText({ tree }: Environment, folder: string, name: string): string {
  return (tree.names(folder).has(name) && tree.text(join(folder, name))) || "";
}

function pyprojectIn(environment: Environment, folder: string): unknown {
  const path = join(folder, "pyproject.toml");
  try {
    return Bun.TOML.parse(manifestText(environment, folder, "pyproject.toml"));
  } catch (cause) {
    if (environment.tree.isTemplate(path)) return undefined;
    throw new AssayError("bad-manifest", {
      message: `${path} is not TOML in UTF-8, so the program's entries are not known: ${(cause as Error).message}`,
      hint: "Mend the file, or name the file that is run with --entry.",
      cause,
    });
  }
}

function referencesIn(environment: Environment, folder: string): Reference[] {
  const project = pyprojectIn(environment, folder);
  const groups = [
    ...["scripts", "gui-scripts"].map((group) => [group, at(project, "project", group)] as const),
    ["scripts", at(project, "tool", "poetry", "scripts")] as const,
    ...entriesOf(at(project, "project", "entry-points")),
    ...entriesOf(at(project, "tool", "poetry", "plugins")),
  ];
  const found = groups.flatMap(([group, table]) =>
    entriesOf(table).flatMap(([, value]) =>
      referenceOf(group, String(at(value, "callable") ?? at(value, "reference") ?? value)),
    ),
  );
  let group = "";
  for (const line of sectionsOf(manifestText(environment, folder, "setup.cfg")).get("options.entry_points") ?? []) {
    const [, title, rest = line] = /^(\S[^=]*)=(.*)$/.exec(line) ?? [];
    group = title?.trim() ?? group;
    found.push(...referenceOf(group, rest));
  }
  for (const [text] of manifestText(environment, folder, "setup.py").matchAll(
    /(?<=["'\n][ \t]*)[\p{ID_Continue}.-]+[ \t]*=[ \t]*[\p{ID_Continue}.]+:[\p{ID_Continue}.]+/gu,
  ))
    found.push(...referenceOf("scripts", text));
  return found;
}

/** The folders from which the target's own modules are imported. */
export function sourceFolders(environment: Environment, starts: readonly Start[]): string[] {
  const { tree, root } = environment;
  const above = (folder: string): string =>
    isPackage(tree, folder) && dirname(folder) !== folder ? above(dirname(folder)) : folder;
  const scripts = starts.flatMap((start) =>
    start.kind === "program" || start.kind === "declared" || start.kind === "served" ? [dirname(start.file)] : [],
  );
  const projects = projectFolders(environment).flatMap((folder) => [folder, join(folder, "src")]);
  const folders = [...scripts.flatMap((folder) => [folder, above(folder)]), above(root), ...projects];
  // A package's own folder is searched only when a file in it is run by its path; `Finder` finds those as strays.
  return [...new Set(folders)].filter(
    (folder) => tree.locate(folder).kind === "directory" && (folder === root || !isPackage(tree, folder)),
  );
}

export function startsOf(environment: Environment, declared: readonly string[]): Start[] {
  const { tree } = environment;
  const startup = [...environment.startup, ...environment.sites.map((site) => join(site, "sitecustomize.py"))]
    .filter((file) => tree.locate(file).kind === "file")
    .map((file): Start => ({ kind: "startup", file }));
  const starts =
    declared.length > 0 ? declared.map((path) => declaredStart(environment, path)) : inferredStarts(environment);
  return starts.length > 0 ? [...starts, ...startup] : [];
}

function declaredStart({ tree }: Environment, path: string): Start {
  if (tree.locate(path).kind === "file")
    return {
      kind: basename(path) === "__init__.py" || SERVED.test(basename(path)) ? "export" : "declared",
      file: path,
    };
  return tree.names(path).has("__main__.py")
    ? { kind: "declared", file: join(path, "__main__.py") }
    : { kind: "export", file: join(path, "__init__.py") };
}

function inferredStarts(environment: Environment): Start[] {
  const { tree, root } = environment;
  const own = environment.ownFiles.filter((path) => environment.isOwn(path));
  const main = own.filter((path) => !isAuxiliary(environment, path));
  const files = main.length > 0 ? main : own;
  const references = projectFolders(environment).flatMap((folder) => referencesIn(environment, folder));
  const isMain = (path: string): boolean => basename(path) === "__main__.py" || !isSource(path);
  const programs = files.filter(
    (path) => isMain(path) || MAIN_GUARD.test(tree.text(path) ?? "") || /^#!.*python/.test(tree.text(path) ?? ""),
  );
  // A test of `__name__` inside a package is usually a demonstration, and leaves the package a library.
  const isProgram =
    references.some(({ group }) => SCRIPT_GROUP.test(group)) ||
    programs.some((path) => isMain(path) || !isPackage(tree, dirname(path)));
  const isPublic = (path: string): boolean => !/(?:^|\/)_(?!_init__\.py$)/.test(relative(root, path));
  return [
    ...references.map(
      (reference): Start => ({ kind: SCRIPT_GROUP.test(reference.group) ? "script" : "plugin", reference }),
    ),
    ...programs.map((file): Start => ({ kind: "program", file })),
    ...files
      .filter((path) => (isProgram ? SERVED.test(basename(path)) : isPublic(path)))
      .map((file): Start => ({ kind: "export", file })),
    ...deployedStarts(environment, isProgram ? files : [], own).filter(
      (start) => start.kind === "served" || !programs.includes(start.file),
    ),
  ];
}

/** One target's Go code, as source reachability sees it. */
import { join } from "node:path";
import { GO_FACTS } from "../../../facts/go.ts";
import type { Assumption } from "../../../trace/vocabulary.ts";
import type { Dependency, Project, Workspace } from "../../front-end.ts";
import { parserFor } from "../../tree-sitter.ts";
import { isGoFile, isHidden, isStandard, Program } from "../read/program.ts";
import { findStarts, type Starts } from "./entries.ts";
import { exportedBy } from "./exports.ts";
import { Members } from "./members.ts";
import { Names } from "./names.ts";
import { Bodies } from "./reader.ts";
import { Resolver } from "./resolver.ts";
import { GoSolver } from "./solve.ts";
import { StandardLibrary } from "./standard.ts";

/** `folders` are the target's own that hold Go files. */
export async function openProject(workspace: Workspace, folders: readonly string[]): Promise<Project> {
  const program = new Program(workspace, await parserFor("go"));
  program.buildOf(workspace.root);
  const members = new Members(new Resolver(new Names(program)));
  const standard = new StandardLibrary();
  const starts = findStarts(program, folders);
  let files: string[] | undefined;
  let isLoaded = (_path: string): boolean => false;
  return {
    entries: starts.entries.map(({ kind, routine }) => ({
      kind,
      routine: workspace.mode === "imports" ? routine.module.top : routine,
    })),
    files: () => (files ??= filesOf(program, folders)),
    owns: isGoFile,
    module: (path) =>
      standard.owns({ path }) ? standard.moduleOf(path) : program.unitOf(program.moduleAt(path)).module,
    solve(graph) {
      new GoSolver(graph, new Bodies(members), starts, standard).solve();
      isLoaded = (path) => graph.strengthOf(standard.moduleOf(path).top) !== undefined;
    },
    exported: (path, name) =>
      isStandard(path)
        ? standard.exported(path, name?.replace(/[(*)]/g, ""), isLoaded(path))
        : exportedBy(members, path, name),
    dependencies: () => dependenciesOf(program),
    assumptions: () => assumptionsOf(workspace, starts),
  };
}

/** A dependency's tests are left out, since no build of the target can take them. */
function filesOf(program: Program, folders: readonly string[]): string[] {
  const { tree } = program.workspace;
  const filesIn = (folder: string): string[] =>
    [...tree.names(folder)].filter((name) => isGoFile(name) && !isHidden(name)).map((name) => join(folder, name));
  const installed = [...program.builds.values()].flatMap((build) => {
    const isVendored = tree.locate(join(build.folder, "vendor/modules.txt")).kind === "file";
    return build.sources().filter(({ kind, path }) => kind !== "main" && (!isVendored || path === ""));
  });
  const others = new Set([
    ...installed.flatMap((source) => program.foldersOf(source)),
    ...Array.from(program.linked, ({ folder }) => folder),
  ]);
  const paths = [
    ...folders.flatMap(filesIn),
    ...[...others].flatMap(filesIn).filter((path) => !path.endsWith("_test.go")),
  ];
  return [...new Set(paths)].filter((path) => tree.locate(path).kind === "file").sort();
}

/** A replacement is listed under its own name. The toolchain, and so the standard library's version, is not known. */
function dependenciesOf(program: Program): Dependency[] {
  const modules = [...program.builds.values()].flatMap((build) => [...build.modules.values()]);
  const required = modules.flatMap(({ path, label = "", version = "", kind }): Dependency | [] => {
    const [name = path, used = version] = kind === "installed" ? label.split("@") : [];
    return kind === "main" ? [] : { ecosystem: "Go", name, version: used, sink: path, hasPrograms: false };
  });
  return [...required, { ecosystem: "Go", name: "stdlib", version: "", sink: "stdlib", hasPrograms: false }];
}

function assumptionsOf({ tags, mode }: Workspace, { libraries }: Starts): Assumption[] {
  const build = tags.length > 0 ? `the tags ${tags.toSorted().join(",")}` : "any platform and any tags";
  const surface = libraries.size > 0 ? "" : ", and no other program imports its packages";
  const all: Assumption[] = [
    {
      code: "go-build",
      message:
        `the Go code compiles as it is installed, for ${build}, with no test or ignored file but the ` +
        `entries${surface}`,
    },
    {
      code: "go-missing-packages",
      message:
        "a missing Go package imports the target's own module only if its go.mod says so, and nothing " +
        "if only other platforms or tags need it",
    },
    {
      code: "go-standard-library",
      message:
        "the standard library calls only the functions that it is handed, and methods through the " +
        `interfaces that Go 1.${GO_FACTS.release} declares`,
    },
    {
      code: "go-memory-safety",
      message: "unsafe, C and assembly forge no function or interface value, and find no Go code by address",
    },
  ];
  return mode === "imports" ? all.slice(0, 2) : all;
}

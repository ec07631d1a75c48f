/**
 * Where Go code starts: at `main` in each `package main`, or else at what its public packages export. A program that
 * only serves a library, such as an example or a generator, is an entry beside that library's exports.
 */
import { dirname, relative } from "node:path";
import type { EntryPoint } from "../../front-end.ts";
import { isWithin } from "../../tree.ts";
import type { Package, Program } from "../read/program.ts";

export interface Starts {
  entries: EntryPoint[];
  /** The packages whose exports anyone may use. */
  libraries: Set<Package>;
}

const AUXILIARY =
  /^(?!cmd\/)(.*\/)?(examples?|samples?|demos?|docs?|tools?|hack|scripts?|internal|gen\w*|tests?|e2e|bench\w*|fuzz\w*)(\/|$)/;
const TEST = /^(Test|Benchmark|Fuzz|Example)(?!\p{Ll})/u;

/** `folders` are the target's own that hold Go files. */
export function findStarts(program: Program, folders: readonly string[]): Starts {
  const { root, entries, tree } = program.workspace;
  const starts: Starts = { entries: [], libraries: new Set() };
  const packagesIn = (folder: string): Package[] =>
    program.packagesIn(folder, program.buildOf(folder).sourceOf(folder));
  const link = (owner: Package): void => program.link(owner, program.buildOf(owner.folder));
  const addLibrary = (owner: Package): void => {
    if (starts.libraries.has(owner)) return;
    const file = owner.files.find(({ inclusion }) => inclusion !== "other") ?? owner.files[0];
    starts.libraries.add(owner);
    if (file) starts.entries.push({ kind: "export", routine: program.moduleAt(file.header.path).top });
  };
  const add = (owner: Package, kind: string): void => {
    link(owner);
    const units = owner.name === "main" ? program.unitsOf(owner) : [];
    const mains = units.flatMap(({ declarations, module }) => [
      ...declarations.flatMap((each) => (each.kind === "function" && each.name === "main" ? [each.routine] : [])),
      ...(module.fault === undefined ? [] : [module.top]),
    ]);
    const parsed = mains.filter((routine) => routine !== routine.module.top);
    for (const routine of parsed.length > 0 ? parsed : mains) starts.entries.push({ kind, routine });
    // A `package main` without `main` is a plug-in.
    if (mains.length === 0) addLibrary(owner);
  };
  const addTests = (owner: Package, path: string): void => {
    link(owner);
    for (const { declarations, module } of program
      .unitsOf(owner)
      .filter((unit) => unit.module.path.endsWith("_test.go"))) {
      starts.entries.push({ kind: "declared", routine: module.top });
      for (const each of declarations)
        if (each.kind === "function" && (each.name === "TestMain" || (module.path === path && TEST.test(each.name))))
          starts.entries.push({ kind: "declared", routine: each.routine });
    }
  };

  for (const path of entries) {
    const isFolder = tree.locate(path).kind === "directory";
    for (const owner of packagesIn(isFolder ? path : dirname(path))) {
      if (path.endsWith("_test.go")) addTests(owner, path);
      else if (isFolder || owner.files.some(({ realPath }) => realPath === path)) add(owner, "declared");
    }
  }
  if (entries.length === 0) {
    const packages = folders.flatMap(packagesIn);
    const programs = packages.filter(({ name }) => name === "main");
    for (const owner of programs) add(owner, "program");
    const isMain = (owner: Package): boolean => !starts.libraries.has(owner) && !isReplacement(owner, program);
    if (!programs.some((owner) => isMain(owner) && !AUXILIARY.test(relative(root, owner.folder).replaceAll("\\", "/"))))
      for (const owner of packages.filter((each) => isPublic(each) && !isReplacement(each, program)))
        add(owner, "export");
  }
  const seen = new Set<EntryPoint["routine"]>();
  return { ...starts, entries: starts.entries.filter(({ routine }) => !seen.has(routine) && seen.add(routine)) };
}

const isPublic = ({ name, path }: Package): boolean => name !== "main" && !/(^|\/)internal(\/|$)/.test(path);

/** Whether a package is in someone else's module, which the target keeps a copy of. */
function isReplacement({ folder }: Package, program: Program): boolean {
  const build = program.buildOf(program.workspace.root);
  const source = build.sourceOf(folder);
  return (
    source?.kind === "replaced" &&
    !build.sources().some(({ kind, path }) => kind === "main" && isWithin(path, source.path))
  );
}

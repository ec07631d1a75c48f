/** What `import/path:Name` stands for, in every copy of the package that the target's builds select. */
import { join } from "node:path";
import type { Reason } from "../../../trace/vocabulary.ts";
import type { Exported } from "../../front-end.ts";
import { isWithin } from "../../tree.ts";
import type { Source } from "../read/build.ts";
import { isGoFile, type Package, type Program } from "../read/program.ts";
import { type GoRoutine, plainName } from "../read/unit.ts";
import type { Members } from "./members.ts";
import { keyOf } from "./types.ts";

/**
 * Undefined when no build has or requires the package. With no name, a module's path stands for all of its packages.
 */
export function exportedBy(members: Members, path: string, written: string | undefined): Exported | undefined {
  const { program } = members.resolver.names;
  const { tree } = program.workspace;
  const places = placesOf(program, path, written === undefined);
  const isAbsent = [...program.builds.values()].some(
    (build) =>
      !build.locate(path) &&
      (build.owners(path)[0]?.kind ?? "main") !== "main" &&
      build.owners(path)[0]?.folder === undefined,
  );
  const isImported = [...program.linked].some(
    (owner) =>
      owner.files.some(({ header }) => header.imports.some((each) => each.path === path)) &&
      program.imported(path, owner).missing.length > 0,
  );
  if (isImported || (places.size === 0 && isAbsent)) {
    const doubt = { code: "missing-dependency", message: `${path} is not installed or cannot be read` };
    return {
      routines: places.size > 0 && written !== undefined ? named(members, places, plainName(written)).routines : [],
      doubt,
      names: [],
    };
  }
  if (places.size === 0) return undefined;
  const files = [...places.keys()].flatMap((folder) =>
    [...tree.names(folder)].filter(isGoFile).map((name) => join(folder, name)),
  );
  return {
    files,
    ...(written === undefined ? { routines: [], names: [] } : named(members, places, plainName(written))),
  };
}

function placesOf(program: Program, path: string, isWhole: boolean): Map<string, Source | undefined> {
  const places = new Map<string, Source | undefined>();
  for (const { path: own, folder, source } of program.linked)
    if (own === path || own.endsWith(`/vendor/${path}`)) places.set(folder, source);
  for (const build of program.builds.values()) {
    const found = build.locate(path);
    if (found) places.set(found.folder, found.source);
    const module = isWhole ? build.modules.get(path) : undefined;
    if (!module) continue;
    const vendored = { ...module, folder: join(build.folder, "vendor", path) };
    for (const source of [module, vendored])
      for (const folder of program.foldersOf(source))
        if (program.workspace.tree.names(folder).size > 0) places.set(folder, source);
    for (const each of program.linked)
      if (isWithin(path, each.path) && build.owners(each.path)[0] === module) places.set(each.folder, each.source);
  }
  return places;
}

function named(
  members: Members,
  places: ReadonlyMap<string, Source | undefined>,
  name: string,
): Omit<Exported, "files"> {
  const { resolver } = members;
  const { program } = resolver.names;
  const packages: Package[] = [...places].flatMap(([folder, source]) => program.packagesIn(folder, source));
  const [first = "", method] = name.split(".");
  const routines = new Set<GoRoutine>();
  let doubt: Reason | undefined;
  const unsure = (message: string): void => {
    doubt ??= { code: "not-a-function", message: `${name} ${message}; name a function or a concrete method` };
  };
  for (const each of packages.flatMap((owner) => resolver.names.scopeOf(owner).declarations.get(first) ?? [])) {
    if (each.kind === "function" && method === undefined) routines.add(each.routine);
    if (each.kind === "value") unsure("is a variable or constant, or a member of one");
    if (each.kind !== "type") continue;
    const type = resolver.declaredType([each]);
    const { keys, isOpen } = members.methodKeysOf(type);
    if (method === undefined) unsure("is a type");
    else if (isOpen && !keys.has(keyOf(method, each.unit))) unsure("may come from a type that is not followed");
    for (const key of [...keys].filter((one) => method === undefined || one.split(" ")[0] === method)) {
      const { methods, interfaces, opaque } = members.select(type, key);
      for (const routine of methods) routines.add(routine);
      if (interfaces.length + opaque.length > 0) unsure("may be an interface's method");
    }
  }
  // Files that the given tags leave out are in no package, yet what they declare is there.
  const units = [...places.keys()]
    .flatMap((folder) =>
      [...program.workspace.tree.names(folder)].filter(isGoFile).map((file) => program.moduleAt(join(folder, file))),
    )
    .filter((module) => program.fileOf(module) || (routines.size === 0 && !module.path.endsWith("_test.go")))
    .map((module) => program.unitOf(module));
  const functions = units.flatMap(({ module }) => module.functions as GoRoutine[]);
  for (const routine of functions) if (routine.name === name) routines.add(routine);
  const broken = units.find(({ module }) => module.fault !== undefined && program.fileOf(module))?.module;
  if (broken && (program.workspace.tree.text(broken.path)?.includes(method ?? first) ?? true))
    doubt = { code: "unparsed-file", message: `${broken.name} ${broken.fault}` };
  return {
    routines: [...routines],
    doubt,
    names: functions.map((each) => each.name).filter((each) => !each.includes("<")),
  };
}

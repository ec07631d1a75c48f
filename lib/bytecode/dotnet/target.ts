/**
 * Finds the assemblies that a target stands for. A folder with several programs means them all, but a project with
 * several builds is refused, since they are different versions of one program.
 */
import { basename, dirname, relative } from "node:path";
import { AssayError } from "../../error.ts";
import { Reader } from "../../reader.ts";
import type { Disk, Found } from "../front-end.ts";
import { openBundle } from "./bundle.ts";
import { textOf } from "./deps.ts";
import { bundleOffset } from "./launcher.ts";
import { readMetadata } from "./metadata.ts";

export const ASSEMBLY_NAME = /\.(dll|exe)$/i;
const PROJECT_NAME = /\.(cs|fs|vb)proj$/i;
const DEPS_NAME = /\.deps\.json$/i;
/** Enough for `bin/PLATFORM/CONFIGURATION/FRAMEWORK/RUNTIME/publish`. */
const MAX_BUILD_DEPTH = 5;

/** A folder with more files than this that may be launchers is a system's, and no publication. */
const MAX_LAUNCHERS = 20;
const NO_LAUNCHER = /\.(dll|pdb|json|xml|config|so|dylib|txt|md|jar|class)$/i;

export interface Target {
  /** It shows what a single file holds as a folder. */
  disk: Disk;
  folder: string;
  /** Paths of assemblies. */
  own: string[];
}

export const stemOf = (path: string): string => basename(path).replace(/\.(dll|exe|deps\.json|\w\wproj)$/i, "");

export function fileIn(disk: Disk, folder: string, name: string): string | undefined {
  const found = disk.from(folder, name);
  return found?.kind === "file" ? found.path : undefined;
}

export function filesIn(disk: Disk, folder: string, pattern: RegExp): string[] {
  return disk.list(folder).flatMap((name) => (pattern.test(name) && fileIn(disk, folder, name)) || []);
}

export function findTarget(disk: Disk, { path, kind }: Found): Target | undefined {
  if (kind === "directory") return inFolder(disk, path);
  if (kind !== "file") return undefined;
  if (PROJECT_NAME.test(path)) return builtFrom(disk, path);
  const folder = dirname(path);
  if (!DEPS_NAME.test(path))
    return readMetadata(path, disk.read(path)) ? { disk, folder, own: [path] } : launchedBy(disk, path);
  const own = assemblyIn(disk, folder, stemOf(path));
  if (own) return { disk, folder, own: [own] };
  throw new AssayError("missing-assembly", {
    message: `${path} has no ${stemOf(path)}.dll beside it`,
    hint: "Name the deps.json in the folder that the project was built or published to.",
  });
}

/** A launcher holds the name of its assembly, and so may itself be renamed. */
function launchedBy(disk: Disk, path: string): Target | undefined {
  const file = new Reader(path, disk.read(path));
  const header = bundleOffset(file.bytes);
  if (header === undefined) return undefined;
  const beside = dirname(path);
  const place =
    header > 0
      ? openBundle(disk, path, file, header)
      : { disk, folder: beside, names: disk.list(beside), launcher: file.bytes };
  const isLaunched = (name: string): boolean => {
    const assembly =
      /\.dll$/i.test(name) && place.launcher.includes(`${name}\0`) && fileIn(place.disk, place.folder, name);
    return assembly ? Boolean(readMetadata(assembly, place.disk.read(assembly))?.entryPoint) : false;
  };
  // The name of another program may be the end of this one's.
  const name = place.names.toSorted((a, b) => b.length - a.length).find(isLaunched);
  const own = name && fileIn(place.disk, place.folder, name);
  if (own) return { disk: place.disk, folder: place.folder, own: [own] };
  throw new AssayError("missing-assembly", {
    message: `${path} launches a .NET program that is neither in it nor beside it`,
    hint: "Name the launcher in the folder that the project was built or published to.",
  });
}

/** The one single-file program of a folder. */
function packedIn(disk: Disk, folder: string): Target | undefined {
  const candidates = filesIn(disk, folder, /./).filter((path) => !NO_LAUNCHER.test(path));
  const packed = candidates.length > MAX_LAUNCHERS ? [] : candidates.filter((path) => bundleOffset(disk.read(path)));
  if (packed.length < 2) return packed[0] === undefined ? undefined : launchedBy(disk, packed[0]);
  throw new AssayError("ambiguous-project", {
    message: `${folder} holds several single-file programs: ${packed.map((path) => basename(path)).join(", ")}`,
    hint: "Name one of them.",
  });
}

/** Beside a `.dll`, the `.exe` is only the native launcher. */
function assemblyIn(disk: Disk, folder: string, stem: string): string | undefined {
  return fileIn(disk, folder, `${stem}.dll`) ?? fileIn(disk, folder, `${stem}.exe`);
}

function inFolder(disk: Disk, folder: string): Target | undefined {
  const described = filesIn(disk, folder, DEPS_NAME).flatMap((path) => assemblyIn(disk, folder, stemOf(path)) ?? []);
  const projects = filesIn(disk, folder, PROJECT_NAME);
  if (described.length === 0 && projects.length > 1)
    throw new AssayError("ambiguous-project", {
      message: `${folder} holds several projects: ${projects.map((path) => basename(path)).join(", ")}`,
      hint: "Name one of them.",
    });
  if (described.length === 0 && projects[0]) return builtFrom(disk, projects[0]);
  const assemblies = filesIn(disk, folder, ASSEMBLY_NAME).flatMap((path) => {
    try {
      const metadata = readMetadata(path, disk.read(path));
      return metadata ? [{ path, isProgram: metadata.entryPoint !== 0 }] : [];
    } catch (error) {
      // Nothing else says whether this is the program.
      if (described.length === 0 || !(error instanceof AssayError)) throw error;
      return [];
    }
  });
  const programs = assemblies.filter(({ isProgram }) => isProgram).map(({ path }) => path);
  const own = [...new Set([...described, ...programs])];
  if (own.length > 0) return { disk, folder, own };
  const libraries = assemblies.map(({ path }) => path);
  return packedIn(disk, folder) ?? (libraries.length > 0 ? { disk, folder, own: libraries } : undefined);
}

function builtFrom(disk: Disk, project: string): Target {
  const text = textOf(disk.read(project)).replace(/<!--.*?(-->|$)/gs, "");
  const stem = /<AssemblyName>\s*([^<$]+?)\s*</.exec(text)?.[1] ?? stemOf(project);
  const search = (folder: Found | undefined, depth: number): string[] => {
    if (folder?.kind !== "directory" || depth > MAX_BUILD_DEPTH) return [];
    const own = assemblyIn(disk, folder.path, stem);
    // Beside a build, `ref` holds its reference assembly and `publish` its copy.
    const names = disk.list(folder.path).filter((name) => !own || !/^(ref|refs|publish|runtimes)$/.test(name));
    return [...(own ? [own] : []), ...names.flatMap((name) => search(disk.from(folder.path, name), depth + 1))];
  };
  const builds = [...new Set(search(disk.from(dirname(project), "bin"), 0))];
  if (builds.length === 1) return { disk, folder: dirname(builds[0]!), own: builds };
  if (builds.length === 0)
    throw new AssayError("not-built", {
      message: `${project} is not built: its bin folder holds no ${stem}.dll`,
      hint: "Run `dotnet build`, or name the assembly that it made.",
    });
  throw new AssayError("ambiguous-project", {
    message: `${project} has several builds: ${builds.map((path) => relative(dirname(project), path)).join(", ")}`,
    hint: "Name one of them.",
  });
}

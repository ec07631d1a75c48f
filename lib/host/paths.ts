/** Questions about paths. They open no file, so they need no grant and answer alike inside and outside the sandbox. */
import { lstatSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";

/** Linux's own limit on the links in one path. */
const MAX_LINKS = 40;

/** The checkout that this program runs from; undefined once it is compiled. */
export const OWN_SOURCE: string | undefined = Bun.isStandaloneExecutable ? undefined : join(import.meta.dir, "../..");

/** What lies at the path, without following a final link; undefined when nothing can be seen there. */
export function inspect(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Undefined when it cannot be read, as in another process's part of `/proc`. */
function linkText(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** The absolute path with every link resolved, dangling ones too. What does not exist yet is kept as written. */
export function realPath(path: string, linksLeft = MAX_LINKS): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return resolve(path);
    const folder = realPath(dirname(path), linksLeft);
    const place = join(folder, basename(path));
    if (linksLeft === 0 || !inspect(place)?.isSymbolicLink()) return place;
    const text = linkText(place);
    if (text === undefined) return place;
    return realPath(isAbsolute(text) ? text : `${folder}${sep}${text}`, linksLeft - 1);
  }
}

/** Whether `path` is `grant` or lies beneath it. Both are real paths. */
export function covers(grant: string, path: string): boolean {
  const folder = grant.endsWith(sep) ? grant : grant + sep;
  return (path + sep).startsWith(folder);
}

/** Where a program is: a bare name is looked up in `searchPath`, and anything else is a path from `cwd`. */
export function findProgram(program: string, searchPath: string | undefined, cwd = "."): string | undefined {
  if (basename(program) !== program) return resolve(cwd, program);
  return Bun.which(program, { PATH: searchPath ?? "" }) ?? undefined;
}

/** The same, on this process's own `PATH`. */
export function programOnPath(program: string, cwd?: string): string | undefined {
  return findProgram(program, process.env.PATH, cwd);
}

export const isFolder = (path: string): boolean => inspect(realPath(path))?.isDirectory() ?? false;

/** Resolves `..` as the kernel does, and leaves the links after the last one for the root to resolve. */
export function absolute(path: string): string {
  const parts = path.split(sep);
  const climbed = parts.lastIndexOf("..") + 1;
  return climbed === 0 ? resolve(path) : resolve(realPath(parts.slice(0, climbed).join(sep)), ...parts.slice(climbed));
}

/** The folder that holds a toolchain's libraries and helpers. */
export function installationOf(toolchain: string): string {
  const prefix = dirname(dirname(toolchain));
  return basename(dirname(toolchain)) === "bin" && prefix !== dirname(prefix) ? prefix : toolchain;
}

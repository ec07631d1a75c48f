/** What a root's own files tell the loader: where libraries are, and which to load into every program. */
import { posix } from "node:path";
import { Reader } from "../../reader.ts";
import type { Root } from "./root.ts";

const CACHE_MAGIC = "glibc-ld.so.cache1.1";
const CACHE_HEADER_SIZE = 48;
const CACHE_ENTRY_SIZE = 24;

function readFile(root: Root, path: string): Uint8Array | undefined {
  const found = root.inside(path);
  return found?.kind === "file" ? root.read(found.path) : undefined;
}

function readLines(root: Root, path: string): string[] {
  return new TextDecoder()
    .decode(readFile(root, path))
    .split("\n")
    .map((line) => line.replace(/#.*/s, "").trim());
}

/** The paths of each library with one of the flags, best first; undefined if the root has no cache. */
export function readCache(root: Root, flags: readonly number[]): Map<string, string[]> | undefined {
  const bytes = readFile(root, "/etc/ld.so.cache");
  if (!bytes) return undefined;
  const cache = new Reader("/etc/ld.so.cache", bytes);
  // Before glibc 2.32, a table in an older format comes first.
  const header = cache.bytes.indexOf(CACHE_MAGIC);
  if (header < 0) return undefined;
  const paths = new Map<string, string[]>();
  for (let index = 0, count = cache.u32(header + 20); index < count; index++) {
    const at = header + CACHE_HEADER_SIZE + index * CACHE_ENTRY_SIZE;
    if (!flags.includes(cache.u32(at))) continue;
    paths.getOrInsert(cache.string(header + cache.u32(at + 4)), []).push(cache.string(header + cache.u32(at + 8)));
  }
  return paths;
}

/** The folders from which `ldconfig` would build a cache. */
export function readConfiguredFolders(root: Root, path = "/etc/ld.so.conf", seen = new Set<string>()): string[] {
  // By its real path, since links may give one file any number of names.
  const real = root.inside(path)?.path;
  if (real === undefined || seen.has(real)) return [];
  seen.add(real);
  return readLines(root, path).flatMap((line) => {
    const [word, ...patterns] = line.split(/\s+/);
    if (word !== "include") return line.startsWith("/") ? [line] : [];
    return patterns.flatMap((pattern) => {
      const { dir, base } = posix.parse(posix.resolve(posix.dirname(path), pattern));
      const folder = root.inside(dir);
      const names = folder?.kind === "directory" ? root.list(folder.path) : [];
      const glob = new Bun.Glob(base);
      return names
        .filter((name) => glob.match(name))
        .flatMap((name) => readConfiguredFolders(root, posix.join(dir, name), seen));
    });
  });
}

export function readPreloads(root: Root): string[] {
  return readLines(root, "/etc/ld.so.preload").flatMap((line) => line.split(/[\s:]+/).filter(Boolean));
}

/** Paths of the launcher's machine, Windows or not. The style is told by the path, so that either can be tested anywhere. */
import { posix, win32 } from "node:path";
import { AssayError } from "../lib/error.ts";

const isWindows = (path: string): boolean => /^([A-Za-z]:[\\/]|\\\\)/.test(path);

/** A real path as the engine takes it for a mount. Sources travel as JSON, so spaces, commas and colons need no care. */
export function mountSource(path: string): string {
  if (!isWindows(path)) return path;
  const plain = win32.normalize(path.replace(/^\\\\\?\\(?=[A-Za-z]:)/, ""));
  if (!plain.startsWith("\\\\")) return plain;
  throw new AssayError("network-path", {
    message: `${path} is a network path, which Docker cannot mount`,
    hint: "Copy it to a local drive.",
  });
}

/** Docker Desktop reports a source by its place in its own virtual machine. */
export function isSameSource(asked: string, reported: string): boolean {
  if (!isWindows(asked)) return reported === asked || reported === `/host_mnt${asked}`;
  const onDrive = reported.replace(/^(?:\/run\/desktop\/mnt\/host|\/host_mnt)?\/([a-z])(?:\/|$)/i, "$1:/");
  return isWindows(onDrive) && win32.relative(asked, onDrive) === "";
}

function holds(outer: string, inner: string): boolean {
  const style = isWindows(outer) ? win32 : posix;
  const way = style.relative(outer, inner);
  return way.split(style.sep)[0] !== ".." && !style.isAbsolute(way);
}

/** All are real paths. */
export function requireApart(out: string, inputs: readonly string[]): void {
  const input = inputs.find((path) => holds(path, out));
  if (input === undefined) return;
  throw new AssayError("folders-overlap", {
    message: `--out leads to ${out}, which lies within ${input}`,
    hint: "Name a new folder outside all that is mounted.",
  });
}

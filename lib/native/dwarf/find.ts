/**
 * Finds an object's debug information where gdb does: in the object, by its build id, or by `.gnu_debuglink`; and the
 * file that dwz shares among objects. A file is used only if its build id or checksum is the one that was asked for.
 */
import { basename, dirname, isAbsolute, relative } from "node:path";
import { crc32 } from "node:zlib";
import { AssayError } from "../../error.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { Cursor } from "../elf/dwarf-cursor.ts";
import type { Linkable } from "../linkable.ts";
import type { Found, Root } from "../loader/root.ts";
import { DebugFile } from "./debug-file.ts";

const DEBUG_FOLDER = "/usr/lib/debug";

export type DebugFiles = { file: DebugFile; shared: DebugFile | undefined } | { missing: Reason };

interface Candidate {
  find(): Found | undefined;
  fits(file: DebugFile): boolean;
}

interface Opened {
  file: DebugFile;
  path: string;
}

export function findDebugFiles(root: Root, { name, path, file: binary }: Linkable): DebugFiles {
  try {
    const own = new DebugFile(name, binary.bytes, binary.sections);
    const found = own.hasDwarf ? { file: own, path } : firstFitting(root, separateFiles(root, own, dirname(path)));
    if (!found) return { missing: { code: "no-debug-information", message: `${name} has no debug information` } };
    const link = sharedLink(found.file);
    if (!link) return { file: found.file, shared: undefined };
    const fits = (file: DebugFile): boolean => (file.buildId ?? supplement(file)?.id) === link.id;
    const shared = firstFitting(root, [
      {
        find: () => (isAbsolute(link.path) ? root.inside(link.path) : root.from(dirname(found.path), link.path)),
        fits,
      },
      { find: () => byBuildId(root, link.id), fits },
    ]);
    if (shared) return { file: found.file, shared: shared.file };
    const message = `part of the debug information of ${name} is in ${basename(link.path)}, which was not found`;
    return { missing: { code: "unreadable-debug-information", message } };
  } catch (error) {
    return { missing: unreadableDebug(error, name) };
  }
}

/** The error's own message may hold a path of this machine, so only damage is quoted. Anything else is rethrown. */
export function unreadableDebug(error: unknown, object: string): Reason {
  if (!(error instanceof AssayError)) throw error;
  const denied = error.code === "read-denied" ? "read-denied; allow it with --allow-read" : error.code;
  const cause = error.code === "damaged-file" ? error.message : denied;
  return { code: "unreadable-debug-information", message: `the debug information of ${object} was not used: ${cause}` };
}

function byBuildId(root: Root, id: string): Found | undefined {
  return root.inside(`${DEBUG_FOLDER}/.build-id/${id.slice(0, 2)}/${id.slice(2)}.debug`);
}

function separateFiles(root: Root, object: DebugFile, folder: string): Candidate[] {
  const { buildId } = object;
  const candidates: Candidate[] = [];
  if (buildId !== undefined)
    candidates.push({
      find: () => byBuildId(root, buildId),
      fits: (file) => file.hasDwarf && file.buildId === buildId,
    });
  const link = object.stored(".gnu_debuglink");
  if (!link) return candidates;
  const name = basename(link.string(0));
  const checksum = link.u32(link.bytes.length - 4);
  const fits = (file: DebugFile): boolean => file.hasDwarf && crc32(file.bytes) === checksum;
  const top = root.inside("/")?.path ?? folder;
  return [
    ...candidates,
    { find: () => root.from(folder, name), fits },
    { find: () => root.from(folder, `.debug/${name}`), fits },
    { find: () => root.inside(`${DEBUG_FOLDER}/${relative(top, folder)}/${name}`), fits },
  ];
}

/** Undefined if none exists. If some do and none will serve, throws what was wrong with the first. */
function firstFitting(root: Root, candidates: Candidate[]): Opened | undefined {
  let failure: AssayError | undefined;
  for (const { find, fits } of candidates) {
    try {
      const found = find();
      if (found?.kind !== "file") continue;
      const { path } = found;
      const file = root.once(`debug file ${path}`, () => new DebugFile(basename(path), root.read(path)));
      if (fits(file)) return { file, path };
      throw file.damaged("it does not describe this build");
    } catch (error) {
      if (!(error instanceof AssayError)) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return undefined;
}

function sharedLink(file: DebugFile): { path: string; id: string } | undefined {
  const link = file.stored(".gnu_debugaltlink");
  if (!link) return supplement(file);
  const cursor = new Cursor(link, 0);
  return { path: cursor.string(), id: link.bytes.toString("hex", cursor.offset) };
}

/** DWARF 5's form of the same link, which both of its ends carry. */
function supplement(file: DebugFile): { path: string; id: string } | undefined {
  const section = file.debug("sup");
  if (section.bytes.length === 0) return undefined;
  // After a version, and a flag that says which end this is.
  const cursor = new Cursor(section, 3);
  const [path, size] = [cursor.string(), cursor.uleb()];
  return { path, id: section.bytes.toString("hex", cursor.offset, cursor.offset + size) };
}

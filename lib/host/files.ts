/**
 * The file system under a script's grants.
 * Files are copied into memory, never mapped: a mapped file that shrinks would kill the process.
 */
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import { AssayError } from "../error.ts";
import type { FileKind, FileView } from "../file-view.ts";
import { stagedName } from "../staged-name.ts";
import { deferCleanUp, deferRemoval } from "./cleanup.ts";
import type { Gatekeeper } from "./grants.ts";
import { writeStderr } from "./output.ts";
import { inspect, realPath } from "./paths.ts";
import type { Platform } from "./platform.ts";
import { describeSystemError, errorCode } from "./system-error.ts";

/** The largest file that `read` returns. */
export const MAX_FILE_BYTES = 2 * 1024 ** 3;

/** Failures of the machine, which no other path would cure. */
const MACHINE_FAULTS = new Set(["ENOSPC", "EDQUOT", "EFBIG", "EIO"]);

export interface Files extends FileView {
  mayRead(path: string): boolean;
  /**
   * Creates or replaces a file, and its folders. A reader sees the old content or the new, never a part.
   * A `scratch` file is written plainly, which is faster.
   */
  write(path: string, content: Uint8Array | string, options?: { executable?: boolean; scratch?: boolean }): void;
  /** Copies a file with its mode, or a link as a link, to a new path. */
  copy(from: string, to: string): void;
  /** Makes `path` a link to `target`, which gains nothing by it. */
  link(target: string, path: string): void;
  /** Makes a folder that only this user can enter, and those above it. */
  makeFolder(path: string): void;
  /** Removes a file or a whole tree, if it is there. Links are not followed. */
  remove(path: string): void;
  /** Makes a new folder appear whole or not at all, and replaces nothing. `fill` writes it under a hidden name. */
  install(destination: string, fill: (staged: string) => void | Promise<void>): Promise<void>;
  /** Waits until a folder's entries are on the disk. Windows has no such call. */
  flush(folder: string): void;
  /** Lends an empty private folder, and removes it afterwards, even on interruption. Needs the `temp` permission. */
  withTemporaryFolder<Result>(use: (folder: string) => Result | Promise<Result>): Promise<Result>;
  /** The same at a path of the caller's choice, where nothing may lie yet. A failure to remove it is an error. */
  withOwnedFolder<Result>(path: string, use: () => Promise<Result>): Promise<Result>;
}

function unreadable(path: string, why: string, cause?: unknown): AssayError {
  return new AssayError("file-unreadable", {
    message: `cannot read ${path}: ${why}`,
    hint: "Check that it is the right kind of file, and that you may read it.",
    cause,
  });
}

function reading<Result>(path: string, attempt: () => Result): Result {
  try {
    return attempt();
  } catch (cause) {
    if (cause instanceof AssayError) throw cause;
    if (inspect(realPath(path))) throw unreadable(path, describeSystemError(cause), cause);
    if (errorCode(cause) === "EACCES") throw unreadable(path, "a folder above it is closed to you", cause);
    throw new AssayError("file-missing", { message: `${path} does not exist`, hint: "Check the path.", cause });
  }
}

function writing<Result>(path: string, attempt: () => Result): Result {
  try {
    return attempt();
  } catch (cause) {
    throw new AssayError("file-unwritable", {
      message: `cannot write ${path}: ${describeSystemError(cause)}`,
      hint: "Choose a place that you may write to, on a disk with room.",
      fault: MACHINE_FAULTS.has(errorCode(cause) ?? "") ? "instrument" : "input",
      cause,
    });
  }
}

function requireRegular(path: string, stats: fs.Stats): void {
  if (!stats.isFile()) throw unreadable(path, stats.isDirectory() ? "it is a folder" : "it is not a regular file");
  if (stats.size > MAX_FILE_BYTES) {
    throw new AssayError("file-too-large", {
      message: `${path} has ${stats.size} bytes, and the limit is ${MAX_FILE_BYTES}`,
      hint: "Give a smaller file.",
    });
  }
}

/** Looks before opening, since opening a device can act on it, and again after, in case the path changed hands. */
function readRegular(path: string): Uint8Array {
  requireRegular(path, fs.lstatSync(path));
  const descriptor = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOFOLLOW);
  try {
    const stats = fs.fstatSync(descriptor);
    requireRegular(path, stats);
    const bytes = new Uint8Array(stats.size);
    for (let filled = 0; filled < bytes.length; ) {
      const count = fs.readSync(descriptor, bytes, filled, Math.min(bytes.length - filled, 2 ** 30), filled);
      if (count === 0) return bytes.slice(0, filled);
      filled += count;
    }
    return bytes;
  } finally {
    fs.closeSync(descriptor);
  }
}

function replaceAtomically(path: string, content: Uint8Array | string, mode: number): void {
  const existing = inspect(path);
  if (existing && !existing.isFile()) throw new Error("it is not a regular file");
  fs.mkdirSync(dirname(path), { recursive: true });
  const staged = join(dirname(path), stagedName());
  // Holds an interruption back until the file is whole.
  const release = deferRemoval(staged, () => removeTree(staged));
  try {
    const descriptor = fs.openSync(staged, "wx", mode);
    try {
      fs.writeFileSync(descriptor, content);
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    fs.renameSync(staged, path);
  } finally {
    void release();
  }
}

/** A new folder that only this user can enter. */
export function makeTemporaryFolder(): string {
  return writing(tmpdir(), () => realPath(fs.mkdtempSync(join(tmpdir(), "assay-"))));
}

/**
 * Removes a tree, even one in which a child left read-only folders or names that are not UTF-8. Links are not followed.
 * Unlike `rmSync`, it does not open the folder above, which the sandbox would refuse.
 */
export function removeTree(path: string | Buffer): void {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) {
    fs.chmodSync(path, 0o700);
    for (const name of fs.readdirSync(path, "buffer")) {
      removeTree(Buffer.concat([Buffer.from(path), Buffer.from(sep), name]));
    }
    fs.rmdirSync(path);
  } else if (stats) {
    fs.unlinkSync(path);
  }
}

function kindOf(path: string): FileKind | undefined {
  const stats = inspect(path);
  if (!stats) return undefined;
  if (stats.isSymbolicLink()) return "link";
  if (stats.isDirectory()) return "directory";
  return stats.isFile() ? "file" : "other";
}

export function destinationExists(path: string): AssayError {
  return new AssayError("destination-exists", {
    message: `${path} already exists`,
    hint: "Name a new folder. Nothing is replaced.",
  });
}

export function createFiles(gatekeeper: Gatekeeper, platform: Platform): Files {
  /** Makes the folders above a new entry, and then the entry. */
  function create(path: string, make: (real: string) => void): void {
    const real = gatekeeper.checkEntry("write", path);
    writing(path, () => {
      fs.mkdirSync(dirname(real), { recursive: true });
      make(real);
    });
  }

  async function lend<Result>(folder: string, use: (folder: string) => Result | Promise<Result>): Promise<Result> {
    gatekeeper.temporaryFolders.add(folder);
    const remove = deferRemoval(folder, () => removeTree(folder));
    try {
      return await use(folder);
    } finally {
      gatekeeper.temporaryFolders.delete(folder);
      await remove();
    }
  }

  return {
    kind: kindOf,
    readLink: (path) => reading(path, () => fs.readlinkSync(path)),
    read: (path) => reading(path, () => readRegular(gatekeeper.checkPath("read", path))),
    list: (path) => reading(path, () => fs.readdirSync(gatekeeper.checkPath("read", path)).sort()),
    mayRead: (path) => gatekeeper.allows("read", realPath(path)),

    write(path, content, { executable = false, scratch = false } = {}) {
      const real = gatekeeper.checkPath("write", path);
      const mode = executable ? 0o777 : 0o666;
      if (scratch) create(real, () => fs.writeFileSync(real, content, { mode }));
      else writing(path, () => replaceAtomically(real, content, mode));
    },

    copy(from, to) {
      const source = gatekeeper.checkEntry("read", from);
      const isLink = kindOf(source) === "link";
      if (!isLink) reading(from, () => requireRegular(from, fs.lstatSync(source)));
      create(to, (real) =>
        isLink
          ? fs.symlinkSync(fs.readlinkSync(source), real)
          : fs.copyFileSync(source, real, fs.constants.COPYFILE_EXCL),
      );
    },

    link: (target, path) => create(path, (real) => fs.symlinkSync(target, real)),
    makeFolder: (path) => create(path, (real) => fs.mkdirSync(real, { recursive: true, mode: 0o700 })),

    remove(path) {
      const real = gatekeeper.checkEntry("write", path);
      writing(path, () => removeTree(real));
    },

    async install(destination, fill) {
      const real = gatekeeper.checkEntry("write", destination);
      if (inspect(real)) throw destinationExists(destination);
      const staged = join(dirname(real), stagedName());
      await lend(staged, async () => {
        writing(destination, () => fs.mkdirSync(staged, { recursive: true }));
        await fill(staged);
        if (!writing(destination, () => platform.renameToNew(staged, real))) throw destinationExists(destination);
      });
    },

    flush(folder) {
      const real = gatekeeper.checkPath("write", folder);
      if (process.platform === "win32") return;
      writing(folder, () => {
        const descriptor = fs.openSync(real, "r");
        try {
          fs.fsyncSync(descriptor);
        } finally {
          fs.closeSync(descriptor);
        }
      });
    },

    async withTemporaryFolder(use) {
      if (!gatekeeper.grants.temp) {
        throw new AssayError("temp-denied", {
          message: "the script uses a temporary folder that it did not declare",
          hint: "Add `temp: true` to its permissions.",
          fault: "instrument",
        });
      }
      return lend(makeTemporaryFolder(), use);
    },

    async withOwnedFolder(path, use) {
      const real = gatekeeper.checkEntry("write", path);
      if (inspect(real)) {
        throw new AssayError("folder-in-use", {
          message: `${path} already exists, and this command must own it`,
          hint: "Wait for the run that uses it, remove it if that run was killed, or name another place.",
        });
      }
      create(real, () => fs.mkdirSync(real, { mode: 0o700 }));
      let isLeft = false;
      const remove = deferCleanUp(() => {
        try {
          removeTree(real);
        } catch (cause) {
          // Said at once, because an interrupted process never returns to its caller.
          writeStderr(`cannot remove ${real}: ${describeSystemError(cause)}\n`);
          isLeft = true;
        }
      });
      const result = await use().finally(remove);
      if (!isLeft) return result;
      throw new AssayError("clean-up-failed", {
        message: `${real} was left behind`,
        hint: "Remove it before the next run.",
        fault: "instrument",
      });
    },
  };
}

/**
 * A fixture that is a folder of source, with its installed dependencies. The analyzer is shown all of it, hidden
 * entries such as `.venv` too, and nothing beside it. It can hold no link, since a copy would resolve imports otherwise.
 */
import { dirname, join } from "node:path";
import { AssayError } from "../error.ts";
import { digestJson } from "../evidence/digest.ts";
import type { FileView } from "../file-view.ts";
import { memoryView } from "../memory-view.ts";
import { MODES } from "../reach/request.ts";
import { targetDigest } from "../source/digest.ts";
import { SourceTree } from "../source/tree.ts";
import { follow } from "../walk.ts";
import { digestsOf, type Fixture, mismatch, relativeName } from "./fixture.ts";
import { filesBeneath } from "./listing.ts";
import { type Cohort, INDEX_FILE, MANIFEST_FILE, type Manifest } from "./manifest.ts";

/** Labels, and what running or browsing a sample leaves behind. */
const WITHHELD = new Set([MANIFEST_FILE, ".git", ".DS_Store", "__pycache__"]);

/** Ignore files and packers drop every `node_modules`, so a sample may store its own as `_node_modules`. */
const shownName = (stored: string): string => stored.replace(/(?<=\/)_node_modules(?=\/)/g, "node_modules");

/** The files of a source folder as they are stored, by path relative to the manifest. */
export function readSourceFolder(files: FileView, manifestPath: string, target: string): Map<string, Uint8Array> {
  const folder = follow(files, join(dirname(manifestPath), target));
  const isBeneath = !/^(\.\.?(\/|$)|\/)/.test(target) && folder.kind === "directory";
  const names = (isBeneath ? filesBeneath(files, folder.path) : []).filter(
    (name) => !name.split("/").some((part) => WITHHELD.has(part)),
  );
  if (names.length === 0) {
    throw new AssayError("source-missing", {
      message: `${manifestPath} names the folder ${target}, which is empty or not beneath the sample's folder`,
      hint: "Put the application in a folder beside the manifest, and give that folder's name.",
    });
  }
  const link = names.find((name) => files.kind(join(folder.path, name)) === "link");
  if (link !== undefined) {
    throw new AssayError("source-link", {
      message: `${join(folder.path, link)} is a link, which a fixture cannot hold`,
      hint: "Replace it with what it points to, or remove it.",
    });
  }
  return new Map(names.map((name) => [`${target}/${name}`, files.read(join(folder.path, name))]));
}

/** The same, once it has proved to be what the manifest's digests describe, if it has any. */
export function readPinnedFolder(
  files: FileView,
  manifestPath: string,
  target: string,
  pinned: Manifest["digests"],
): Map<string, Uint8Array> {
  const stored = readSourceFolder(files, manifestPath, target);
  if (pinned) {
    // One more file can change a label as surely as an edit can.
    const found = digestsOf(stored);
    const names = [...stored.keys(), ...Object.keys(pinned).filter((name) => name.startsWith(`${target}/`))];
    const changed = names.find((name) => found[name] !== pinned[name]);
    if (changed !== undefined) throw mismatch(join(dirname(manifestPath), changed));
  }
  return stored;
}

export function modeOf({ id, mode }: Cohort, manifestPath: string): Fixture["mode"] {
  const known = MODES.find((each) => each === mode);
  if (known) return known;
  throw new AssayError("unknown-mode", {
    message: `${manifestPath} describes source or bytecode, and its cohort ${id} has the mode ${mode}`,
    hint: `Name a cohort of ${INDEX_FILE} whose mode is ${MODES.join(" or ")}.`,
  });
}

export function loadSourceFixture(
  files: FileView,
  manifestPath: string,
  { sourceFolder = "", digests: pinned }: Manifest,
  cohort: Cohort,
): Fixture {
  const target = relativeName(sourceFolder);
  const mode = modeOf(cohort, manifestPath);
  const stored = readPinnedFolder(files, manifestPath, target, pinned);
  const shown = new Map([...stored].map(([name, bytes]) => [shownName(name), bytes]));
  if (shown.size < stored.size) {
    throw new AssayError("duplicate-file", {
      message: `${manifestPath} has a file in both node_modules and _node_modules`,
      hint: "Keep one of the two folders.",
    });
  }
  return {
    target,
    mode,
    files: shown,
    targetDigest: targetDigest(new SourceTree(memoryView("/", shown)), `/${target}`),
    digest: digestJson({ target, mode, digests: digestsOf(shown) }),
  };
}

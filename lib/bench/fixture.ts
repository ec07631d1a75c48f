/**
 * A sample's fixture: its program and shared libraries, which are all that an analyzer may see.
 * Where the manifest names no program, binaries are told by their first bytes and libraries by their names.
 * Any other binary, such as an unstripped copy, is withheld.
 */
import { dirname, join, posix } from "node:path";
import { AssayError } from "../error.ts";
import { type Digest, digestBytes, digestJson } from "../evidence/digest.ts";
import type { FileView } from "../file-view.ts";
import type { SourceRequest } from "../reach/request.ts";
import type { Manifest } from "./manifest.ts";

export interface Fixture {
  /** The program's path among `files`, or the folder of source that holds them all. */
  target: string;
  /** What is asked of source or bytecode. Unset for native code. */
  mode?: SourceRequest["mode"];
  /** For the JVM or .NET. */
  bytecode?: true;
  /** What a trace of this fixture calls its target. */
  targetDigest: Digest;
  /** By path relative to the manifest. */
  files: ReadonlyMap<string, Uint8Array>;
  digest: Digest;
}

/** ELF, PE, Mach-O of 32 and 64 bits, and universal files. */
const MAGIC = /^(7f454c46|4d5a|c[ef]faedfe|cafebabe)/;
const LIBRARY = /\.(so(\.\d+)*|dll|dylib)$/i;
const BY_PRODUCT = /\.(o|obj|debug|dwo|class)$/i;

function chooseTarget(binaries: readonly string[], manifestPath: string): string {
  const programs = binaries.filter((name) => !LIBRARY.test(name));
  const candidates = programs.length > 0 ? programs : binaries;
  const [only] = candidates;
  if (only === undefined) {
    throw new AssayError("binary-missing", {
      message: `${manifestPath} has no ELF, PE or Mach-O file beside it`,
      hint: 'Put the program in that folder, or name it in the manifest\'s "binary" field. Source needs "sourceFolder".',
    });
  }
  if (candidates.length > 1) {
    throw new AssayError("binary-ambiguous", {
      message: `${manifestPath} does not say which of these it describes: ${candidates.join(", ")}`,
      hint: `Name the program in the manifest, as in "binary": ${JSON.stringify(only)}.`,
    });
  }
  return only;
}

/** A path as a manifest wrote it, in the form that a fixture's files have. */
export function relativeName(written: string): string {
  return posix.normalize(written.replaceAll("\\", "/")).replace(/(?<=.)\/$/, "");
}

function namedTarget(binary: string, names: readonly string[], manifestPath: string): string {
  const target = relativeName(binary);
  if (names.includes(target)) return target;
  throw new AssayError("binary-missing", {
    message: `${manifestPath} names the binary ${binary}, which is not in the sample's folder`,
    hint: "Put it beside the manifest or beneath it, and give its relative path.",
  });
}

export function mismatch(path: string): AssayError {
  return new AssayError("digest-mismatch", {
    message: `${path} is missing, or is not the file that its manifest describes`,
    hint: "Restore the file, or check the labels against the new one and update its digest.",
  });
}

export function digestsOf(files: ReadonlyMap<string, Uint8Array>): Record<string, Digest> {
  return Object.fromEntries([...files].map(([name, bytes]) => [name, digestBytes(bytes)]));
}

/** `names` are the sample's files, relative to its manifest. */
export function loadFixture(
  files: FileView,
  manifestPath: string,
  manifest: Manifest,
  names: readonly string[],
): Fixture {
  const path = (name: string): string => join(dirname(manifestPath), name);
  const binaries = new Map<string, Uint8Array>();
  for (const name of names.filter((name) => !BY_PRODUCT.test(name))) {
    const bytes = files.read(path(name));
    if (MAGIC.test(bytes.subarray(0, 4).toHex())) binaries.set(name, bytes);
  }
  const target = manifest.binary
    ? namedTarget(manifest.binary, names, manifestPath)
    : chooseTarget([...binaries.keys()], manifestPath);

  const shown = new Map([...binaries].filter(([name]) => LIBRARY.test(name)));
  shown.set(target, binaries.get(target) ?? files.read(path(target)));
  const digests = digestsOf(shown);
  for (const [name, digest] of Object.entries(manifest.digests ?? {})) {
    if (!shown.has(name) && !LIBRARY.test(name)) continue;
    if (digests[name] !== digest) throw mismatch(path(name));
  }
  return { target, files: shown, targetDigest: digests[target] as Digest, digest: digestJson({ target, digests }) };
}

/** Reads an experiment's files once, records each one's digest under the path as it was given, and checks them against a list. */
import { posix, resolve } from "node:path";
import { AssayError } from "../error.ts";
import { type Digest, digestBytes } from "../evidence/digest.ts";
import { decodeText } from "../evidence/document.ts";
import type { FileView } from "../file-view.ts";
import { someOf } from "../some-of.ts";
import { follow, walk } from "../walk.ts";
import { KIT_CONFIG, type Request } from "./request.ts";

export class Inputs {
  readonly digests = new Map<string, Digest>();

  constructor(
    private readonly files: FileView,
    private readonly folder: string,
  ) {}

  read(name: string): Uint8Array {
    const bytes = this.files.read(resolve(this.folder, name));
    this.digests.set(posix.normalize(name), digestBytes(bytes));
    return bytes;
  }

  /** A file's name, or those of every file beneath a folder. */
  namesIn(name: string): string[] {
    const path = resolve(this.folder, name);
    return follow(this.files, path).kind === "directory"
      ? walk(this.files, path).map((inner) => posix.join(name, inner))
      : [name];
  }

  readAll(name: string): [string, Uint8Array][] {
    return this.namesIn(name).map((each) => [each, this.read(each)]);
  }

  hashAll(name: string): void {
    for (const each of this.namesIn(name)) this.read(each);
  }
}

/** How two sets of files differ, a line for each. */
export function changesBetween(before: ReadonlyMap<string, Digest>, after: ReadonlyMap<string, Digest>): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((name) => {
    if (before.get(name) === after.get(name)) return [];
    return `${name} ${!before.has(name) ? "is new" : after.has(name) ? "changed" : "is gone"}`;
  });
}

/** Lines as `sha256sum` writes them, in text or binary mode. */
export function parseChecksums(bytes: Uint8Array, name: string): [string, Digest][] {
  return decodeText(bytes, { name })
    .split(/\r?\n/)
    .flatMap((line, at): [string, Digest][] => {
      if (line.trim() === "" || line.startsWith("#")) return [];
      const [, escaped, hex, path] = /^(\\?)([0-9a-f]{64}) [ *]?(.+)$/i.exec(line) ?? [];
      if (!hex || !path)
        throw new AssayError("malformed-document", {
          message: `line ${at + 1} of ${name} is not a digest and a file's name`,
          hint: "Write it with sha256sum.",
        });
      const plain = escaped
        ? path.replace(/\\(.)/g, (_, letter: string) => ({ n: "\n", r: "\r" })[letter] ?? letter)
        : path;
      return [[posix.normalize(plain), `sha256:${hex.toLowerCase()}`]];
    });
}

export function requireUnchanged(
  expected: ReadonlyMap<string, Digest>,
  actual: ReadonlyMap<string, Digest>,
  since: string,
): void {
  const changes = changesBetween(expected, actual);
  if (changes.length === 0) return;
  throw new AssayError("inputs-changed", {
    message: `the inputs are not what they were ${since}: ${someOf(changes)}`,
    hint: "Restore them, or record their digests again. Results on other inputs do not compare.",
    fault: "instrument",
  });
}

/** The inputs of an offline kit, by its folders' names. */
export function kitInputs(files: FileView, folder: string, request: Request): Request {
  const ifThere = (name: string): string[] => (files.kind(resolve(folder, name)) ? [name] : []);
  const beneath = (name: string): string[] => ifThere(name).flatMap((each) => new Inputs(files, folder).namesIn(each));
  return {
    ...request,
    sboms: beneath("sboms"),
    vex: beneath("vex"),
    feed: ifThere("feed")[0],
    config: ifThere(KIT_CONFIG)[0],
    extra: [...request.extra, ...ifThere("extra")],
    graphs: beneath("graphs"),
    runtime: beneath("runtime"),
  };
}

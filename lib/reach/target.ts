/**
 * Chooses the analysis for a target. A folder is source if it holds a program in source, and only otherwise compiled
 * code. Each analysis is loaded when it is needed, since loading them all takes longer than many an answer.
 */
import { basename } from "node:path";
import { bundleOffset } from "../bytecode/dotnet/launcher.ts";
import { AssayError } from "../error.ts";
import type { FileView } from "../file-view.ts";
import { type Found, Root } from "../native/loader/root.ts";
import { isForSource, type ReachRequest, type SourceRequest } from "./request.ts";

/** All that the command line says. What it leaves out is undefined. */
export type TargetRequest = ReachRequest &
  Pick<SourceRequest, "environment"> &
  Partial<Pick<SourceRequest, "mode" | "tags">>;

const MANAGED_NAME = /\.(jar|war|ear|class|dll|exe|json|[cf]sproj|vbproj)$/i;
/** A library path may hold jars, which only the JVM takes. */
const NO_PROGRAM = ["not-a-program", "no-entry", "unknown-entry", "bad-library-path"];

const isZip = (bytes: Uint8Array): boolean => bytes[0] === 0x50 && bytes[1] === 0x4b;

/** Such a file is offered to the managed platforms first, and any other once it has proved to be no native program. */
export const seemsManaged = (name: string, bytes: Uint8Array | undefined): boolean =>
  MANAGED_NAME.test(name) || (bytes !== undefined && (isZip(bytes) || bundleOffset(bytes) !== undefined));

/** Reads a target that is a file, once for the choice and the analysis. */
export function preread(
  { target, root }: Pick<ReachRequest, "target" | "root">,
  view: FileView,
): { found?: Found; bytes?: Uint8Array; files: FileView } {
  const found = new Root(view, root).target(target);
  if (found?.kind !== "file") return { found, files: view };
  const bytes = view.read(found.path);
  const files: FileView = {
    kind: (path) => view.kind(path),
    readLink: (path) => view.readLink(path),
    list: (path) => view.list(path),
    read: (path) => (path === found.path ? bytes : view.read(path)),
  };
  return { found, bytes, files };
}

/** Tries the managed platforms before the others or after them. */
export async function eitherWay<Managed, Other>(
  isManagedFirst: boolean,
  managed: () => Promise<Managed | undefined>,
  other: () => Promise<Other>,
): Promise<Managed | Other> {
  if (isManagedFirst) return (await managed()) ?? other();
  try {
    return await other();
  } catch (error) {
    const found = error instanceof AssayError && NO_PROGRAM.includes(error.code) ? await managed() : undefined;
    if (found) return found;
    throw error;
  }
}

export async function reachTarget(request: TargetRequest, isFolder: boolean, view: FileView) {
  const { bytes, files } = preread(request, view);
  const { target, assume, gates, tags, mode = "semantic" } = request;
  const refuse = (flag: string | false | undefined, what: string): void => {
    if (!flag) return;
    throw new AssayError("flag-not-applicable", {
      message: `${flag} is for ${what}, which ${basename(target)} is not`,
      hint: "Leave the flag out.",
    });
  };
  const refuseNative = (): void => {
    const misfit = assume.find((each) => !isForSource(each));
    refuse(misfit ? `--assume ${misfit}` : gates && "--gate", "native code");
  };
  const refuseSource = (): void => {
    const misfit = assume.find(isForSource);
    refuse(misfit ? `--assume ${misfit}` : tags && "--tags", "a folder of source");
  };
  const managed = async () => {
    const report = (await import("./bytecode.ts")).reachBytecode({ ...request, mode }, files);
    if (report) for (const check of [refuseNative, refuseSource]) check();
    return report;
  };
  const unmanaged = async () => {
    if (isFolder) {
      refuseNative();
      return (await import("./source.ts")).reachSource({ ...request, mode, tags: tags ?? [] }, files);
    }
    refuseSource();
    refuse(request.mode && "--mode", "a folder of source");
    if (gates && request.sinks.length === 0)
      throw new AssayError("flag-not-applicable", {
        message: "--gate needs --sink, since a listing reads no conditions",
        hint: "Name a function with --sink, or leave the flag out.",
      });
    return (await import("./reach.ts")).reach(request, files);
  };

  return eitherWay(!isFolder && (request.mode !== undefined || seemsManaged(target, bytes)), managed, unmanaged);
}

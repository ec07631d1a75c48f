/** Chooses the kind of subject that a target is. */
import { basename } from "node:path";
import { AssayError } from "../../error.ts";
import type { FileView } from "../../file-view.ts";
import { isLayout, readImage, readImageArchive } from "../../image/archive.ts";
import { isTar } from "../../image/tar.ts";
import { type RootedView, rootedView } from "../../rooted-view.ts";
import type { Declared } from "../request.ts";
import type { Subject, SubjectRequest } from "../subject.ts";
import { eitherWay, preread, seemsManaged } from "../target.ts";
import { openGo } from "./go.ts";
import { openImage, openRoot } from "./image.ts";
import { openProgram } from "./program.ts";

const MARKS_OF_A_ROOT = ["/etc/os-release", "/usr/lib/os-release", "/var/lib/dpkg", "/lib/apk/db", "/bin/sh"];

const DECLARABLE: Record<Subject["product"]["kind"] | "managed", Declared[]> = {
  managed: ["no-other-programs"],
  program: ["system-boundary", "no-inlined-copies", "no-other-programs"],
  source: ["local-imports", "no-other-programs"],
  root: ["no-other-programs", "no-inlined-copies", "local-imports"],
  image: ["no-other-programs", "no-inlined-copies", "local-imports"],
};

const isRoot = (folder: RootedView): boolean => MARKS_OF_A_ROOT.some((path) => folder.kind(path) !== undefined);

export async function openSubject(request: SubjectRequest, view: FileView): Promise<Subject> {
  const { found, bytes, files } = preread(request, view);
  const name = basename(request.target);
  const expect = (kind: keyof typeof DECLARABLE): void => {
    const misfit = request.assume.find((each) => !DECLARABLE[kind].includes(each));
    const hasOwnLibraries = (kind === "root" || kind === "image") && request.libraryPath.length > 0;
    if (misfit === undefined && !hasOwnLibraries) return;
    const what =
      { source: "source", image: "an image", managed: "a program for the JVM or .NET" }[kind as string] ?? `a ${kind}`;
    throw new AssayError("flag-not-applicable", {
      message: `${misfit ? `--assume ${misfit}` : "--library-path"} does not apply to ${name}, which is taken for ${what}`,
      hint: "Leave the flag out.",
    });
  };
  const managed = async (): Promise<Subject | undefined> => {
    const subject = (await import("./bytecode.ts")).openBytecode(request, files);
    if (subject) expect("managed");
    return subject;
  };
  if (found?.kind === "directory") {
    const folder = rootedView(files, found.path);
    const kind =
      isLayout(folder) || (folder.kind("/manifest.json") && folder.kind("/repositories"))
        ? "image"
        : isRoot(folder)
          ? "root"
          : "source";
    expect(kind);
    if (kind === "image") return openImage(request, await readImage(name, folder));
    if (kind === "root") return openRoot(request, folder);
    return eitherWay(false, managed, async () => (await import("./source.ts")).openSource(request, files));
  }
  const isArchive = bytes !== undefined && isTar(bytes);
  expect(isArchive ? "image" : "program");
  if (isArchive) return openImage(request, await readImageArchive(name, bytes));
  return eitherWay(seemsManaged(name, bytes), managed, async () => openNative(request, files));
}

function openNative(request: SubjectRequest, files: FileView): Subject {
  const go = openGo(request, files);
  if (!go) return openProgram(request, files);
  return go.blindSpots.some(({ code }) => code === "cgo") && request.entries.length === 0
    ? joined(go, openProgram(request, files))
    : go;
}

/** A Go program's modules, and the packages of the C libraries that it loads. */
function joined(go: Subject, system: Subject): Subject {
  const modules = new Set(go.packages);
  return {
    ...go,
    packages: [...go.packages, ...system.packages],
    unlisted: [...go.unlisted, ...system.unlisted],
    answerPackage: (each) => (modules.has(each) ? go : system).answerPackage(each),
    answerFunction: (each, named) => (modules.has(each) ? go : system).answerFunction(each, named),
  };
}

/**
 * The application of an image that runs just one, with `node`, `python`, `java` or .NET. Any other way of starting one,
 * such as `npm start`, `python -m` or an application server's script, leaves its packages unlisted.
 */
import { posix } from "node:path";
import { AssayError } from "../../error.ts";
import type { Contents } from "../../image/contents.ts";
import type { Launch } from "../../image/starts.ts";
import type { Installed } from "../../inventory/system/installed.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import type { Subject, SubjectRequest } from "../subject.ts";
import { runtimeOf, type Started, startedBy } from "./launches.ts";

/** The folder in which a language's packages are installed, by a file that is or describes one. */
const INSTALLED = new RegExp(
  [
    /^(.*?\/node_modules)\/.+\/package\.json$/,
    /^(.*\/(?:site|dist)-packages)\/[^/]+\.(?:dist|egg)-info(?:\/|$)/,
    /^(.*)\/(?!jrt-fs\.jar)[^/]+\.(?:[jwe]ar|JAR|deps\.json)$/,
  ]
    .map(({ source }) => source)
    .join("|"),
);

export interface Application {
  subject?: Subject;
  unlisted: Reason[];
}

interface Description {
  path: string;
  folder: string;
  isPython: boolean;
}

interface Opened {
  subject: Subject;
  isRead(description: Description): boolean;
}

const foldersOf = (each: Description[]): string[] => [...new Set(each.map(({ folder }) => folder))];

export async function openApplication(
  request: SubjectRequest,
  contents: Contents,
  installed: Installed,
  launches: readonly Launch[],
): Promise<Application> {
  const described = contents.entries.flatMap(({ path }): Description[] => {
    const [found, modules, site, other] = INSTALLED.exec(path) ?? [];
    return found ? [{ path, folder: modules ?? site ?? (other || "/"), isPython: site !== undefined }] : [];
  });
  const unlistedBut = (isRead: Opened["isRead"], why: string): Reason[] =>
    foldersOf(described.filter((each) => !isRead(each) && installed.ownersOf(each.path).length === 0)).map(
      (folder) => ({ code: "unlisted-packages", message: `the packages in ${folder} are not read: ${why}` }),
    );

  const all = launches.filter((each) => runtimeOf(each, contents)).map((each) => startedBy(each, contents));
  const [started] = all;
  if (!started || all.some((other) => !Bun.deepEquals(other, started))) {
    const why = "the image does not run exactly one application with node, python, java or dotnet";
    return { unlisted: unlistedBut(() => false, why) };
  }
  try {
    const { subject, isRead } = await (["java", "dotnet"].includes(started.runtime)
      ? openManaged(request, contents, started)
      : openScript(request, contents, started, foldersOf(described.filter(({ isPython }) => isPython))));
    const others = unlistedBut(isRead, `they are no dependencies of ${started.target}`);
    return { subject, unlisted: [...subject.unlisted, ...others] };
  } catch (error) {
    if (!(error instanceof AssayError)) throw error;
    return { unlisted: unlistedBut(() => false, error.message) };
  }
}

async function openScript(
  request: SubjectRequest,
  { files }: Contents,
  started: Started,
  sites: string[],
): Promise<Opened> {
  const [script, isPython] = [started.target, started.runtime === "python"];
  const folders = script.split("/").map((_, cut, parts) => parts.slice(0, -1 - cut).join("/") || "/");
  const target =
    (!isPython && folders.find((folder) => files.kind(posix.join(folder, "node_modules")))) || posix.dirname(script);
  const { openSource } = await import("./source.ts");
  const places = { target, entries: [posix.relative(target, script)], libraryPath: isPython ? sites : [] };
  return {
    subject: await openSource({ ...request, ...places, environment: {} }, files),
    isRead: ({ folder }) => (isPython ? sites.includes(folder) : folder === posix.join(target, "node_modules")),
  };
}

async function openManaged(request: SubjectRequest, contents: Contents, started: Started): Promise<Opened> {
  const { target, mainClass, classPath = [] } = started;
  const { openBytecode } = await import("./bytecode.ts");
  const places = { target, root: "/", entries: mainClass ? [mainClass] : [], libraryPath: classPath };
  const subject = openBytecode({ ...request, ...places }, contents.files);
  if (!subject) {
    const message = `${target} is no program for ${started.runtime}`;
    throw new AssayError("not-a-program", { message, hint: "Check the image's command." });
  }
  const read = new Set([...subject.paths, target.replace(/\.(?:dll|exe)$/i, ".deps.json")]);
  return { subject, isRead: ({ path }) => read.has(contents.fileAt(path) ?? path) };
}

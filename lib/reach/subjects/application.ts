/**
 * The JavaScript or Python application of an image that runs one script with one interpreter. It is analysed as source.
 * Any other way of starting one, such as `npm start` or `python -m`, leaves its packages unlisted.
 */
import { posix } from "node:path";
import { AssayError } from "../../error.ts";
import type { Contents } from "../../image/contents.ts";
import type { Launch } from "../../image/starts.ts";
import type { Installed } from "../../inventory/system/installed.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import type { Subject, SubjectRequest } from "../subject.ts";

/** `options` load no code, and `loaders` are the variables that could. */
const INTERPRETERS = [
  {
    name: /^node(?:js)?$/,
    options: /^--(?:max-[\w-]+=\d+|enable-source-maps|no-warnings|no-deprecation|trace-[\w-]+)$/,
    loaders: ["NODE_OPTIONS", "NODE_PATH"],
  },
  { name: /^python[\d.]*$/, options: /^-[uBOqb]+$/, loaders: ["PYTHONPATH", "PYTHONHOME"] },
];

/** The folder in which a language's packages are installed, by a file that describes one. */
const INSTALLED =
  /^(.*?\/node_modules)\/.+\/package\.json$|^(.*\/(?:site|dist)-packages)\/[^/]+\.(?:dist|egg)-info(?:\/|$)/;

export interface Application {
  subject?: Subject;
  unlisted: Reason[];
}

export async function openApplication(
  request: SubjectRequest,
  contents: Contents,
  installed: Installed,
  launches: readonly Launch[],
): Promise<Application> {
  const described = contents.entries.flatMap(({ path }) => {
    const [, modules, site] = INSTALLED.exec(path) ?? [];
    return modules || site ? [{ path, folder: (modules ?? site) as string, isPython: site !== undefined }] : [];
  });
  const foldersOf = (each: typeof described): string[] => [...new Set(each.map(({ folder }) => folder))];
  const sites = foldersOf(described.filter(({ isPython }) => isPython));
  const unlistedBut = (isRead: (folder: string) => boolean, why: string): Reason[] =>
    foldersOf(described.filter(({ path, folder }) => !isRead(folder) && installed.ownersOf(path).length === 0)).map(
      (folder) => ({
        code: "unlisted-packages",
        message: `the packages in ${folder} are not read: ${why}`,
      }),
    );

  const started = launches.filter(({ path }) => INTERPRETERS.some(({ name }) => name.test(posix.basename(path))));
  const scripts = new Set(started.map((launch) => scriptOf(launch, contents)));
  const [script] = scripts;
  if (script === undefined || scripts.size > 1)
    return { unlisted: unlistedBut(() => false, "the image does not run exactly one script with node or python") };
  const isPython = posix.basename(started[0]?.path ?? "").startsWith("python");
  const folders = script.split("/").map((_, cut, parts) => parts.slice(0, -1 - cut).join("/") || "/");
  const target =
    (!isPython && folders.find((folder) => contents.files.kind(posix.join(folder, "node_modules")))) ||
    posix.dirname(script);
  try {
    const { openSource } = await import("./source.ts");
    const places = {
      target,
      entries: [posix.relative(target, script)],
      libraryPath: isPython ? sites : [],
      environment: {},
    };
    const subject = await openSource({ ...request, ...places }, contents.files);
    const isRead = (folder: string): boolean =>
      isPython ? sites.includes(folder) : folder === posix.join(target, "node_modules");
    return {
      subject,
      unlisted: [...subject.unlisted, ...unlistedBut(isRead, `they are no dependencies of ${script}`)],
    };
  } catch (error) {
    if (!(error instanceof AssayError)) throw error;
    return { unlisted: unlistedBut(() => false, error.message) };
  }
}

/** Its real path. Undefined if it is not known, or other code may be loaded with it. */
function scriptOf({ path, command: { words, variables } }: Launch, contents: Contents): string | undefined {
  const { options, loaders } = INTERPRETERS.find(({ name }) =>
    name.test(posix.basename(path)),
  ) as (typeof INTERPRETERS)[number];
  const isPlain = (value: string | undefined): boolean =>
    value?.split(" ").every((word) => word === "" || options.test(word)) ?? false;
  const script = words.slice(1).find((word) => !isPlain(word));
  const [folder, otherFolder] = variables.get("PWD") ?? [];
  if (
    script === undefined ||
    script.startsWith("-") ||
    !loaders.every((name) => variables.get(name)?.every(isPlain) ?? true)
  )
    return undefined;
  if (script.startsWith("/")) return contents.fileAt(script);
  return folder === undefined || otherFolder !== undefined ? undefined : contents.fileAt(`${folder}/${script}`);
}

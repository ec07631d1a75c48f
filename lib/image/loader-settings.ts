/** What a program's environment tells the dynamic loader. */
import type { Variables, Word } from "./command.ts";

export interface LoaderSettings {
  preloads: string[];
  libraryPath: string[];
}

const SEPARATORS = { LD_PRELOAD: /[: ]/, LD_LIBRARY_PATH: /[:;]/ };

/** For a program that may be given another environment, in which these are not set. */
export function perhapsUnset(variables: Variables): Map<string, readonly Word[]> {
  return new Map(
    Array.from(variables, ([name, values]) => [
      name,
      Object.hasOwn(SEPARATORS, name) ? [...new Set([...values, ""])] : values,
    ]),
  );
}

/** Each setting that is possible, and what is unknown about them. Relative paths are taken from the working folder. */
export function loaderSettings(variables: Variables): { settings: LoaderSettings[]; unknowns: string[] } {
  const unknowns = variables.get("LD_AUDIT")?.some((value) => value !== "") ? ["sets LD_AUDIT"] : [];
  const settings = (variables.get("PWD") ?? [undefined]).flatMap((folder) => {
    const listsOf = (variable: keyof typeof SEPARATORS): string[][] =>
      (variables.get(variable) ?? [""]).map((value) => {
        if (value === undefined) unknowns.push(`gives ${variable} a computed value`);
        return (value ? value.split(SEPARATORS[variable]) : []).flatMap((path) => {
          // A bare name is searched for, and an empty folder is the working folder.
          if (/^[/$]/.test(path) || (variable === "LD_PRELOAD" && !path.includes("/"))) return path || [];
          if (folder !== undefined) return path ? `${folder}/${path}` : folder;
          unknowns.push(`has an empty or relative path in ${variable}, and its working folder is not known`);
          return [];
        });
      });
    return listsOf("LD_PRELOAD").flatMap((preloads) =>
      listsOf("LD_LIBRARY_PATH").map((libraryPath) => ({ preloads, libraryPath })),
    );
  });
  return { settings: [...new Map(settings.map((each) => [JSON.stringify(each), each])).values()], unknowns };
}

/** What else a specifier may stand for, by Jest's `moduleNameMapper` and module folders or by Vite's `alias`. */
import { join, resolve } from "node:path";
import type { Setting } from "../../source/js/settings.ts";

export function regExp(source: string): RegExp | undefined {
  try {
    return new RegExp(source);
  } catch {
    return undefined;
  }
}

/** `rooted` fills in `<rootDir>`. */
export function aliasesIn(
  settings: readonly Setting[],
  rooted: (text: string) => string[],
  folder: string,
): (specifier: string) => string[] {
  const valuesUnder = (key: string): string[] =>
    settings.filter(({ keys }) => keys.includes(key)).flatMap(({ value }) => value);
  const rules = settings.flatMap(({ keys, value }) => {
    const [mapper, alias] = [keys.lastIndexOf("moduleNameMapper"), keys.lastIndexOf("alias")];
    const targets = value.flatMap(rooted);
    if (mapper >= 0) return { pattern: regExp(keys[mapper + 1] ?? "(?!)"), targets, whole: true };
    if (alias < 0 || keys.at(-1) === "find") return [];
    const sibling = settings.find((other) => `${other.keys}` === `${[...keys.slice(0, -1), "find"]}`);
    const name = (keys.at(-1) === "replacement" ? sibling?.value[0] : keys[alias + 1]) ?? "(?!)";
    return {
      pattern: regExp(/^\/.+\/$/.test(name) ? name.slice(1, -1) : `^${RegExp.escape(name)}(?=/|$)`),
      targets,
      whole: false,
    };
  });
  const bases = [...valuesUnder("modulePaths"), ...valuesUnder("moduleDirectories")]
    .filter((path) => path !== "node_modules")
    .flatMap(rooted)
    .map((path) => resolve(folder, path));
  return (specifier) => [
    ...rules.flatMap(({ pattern, targets, whole }) => {
      const match = pattern?.exec(specifier);
      if (!pattern || !match) return [];
      const replaced = targets.map((target) =>
        whole
          ? target.replace(/\$(\d)/g, (_, group: string) => match[Number(group)] ?? "")
          : specifier.replace(pattern, target),
      );
      // Vite reads a path from the project's folder too.
      return replaced.flatMap((target) => (whole || !/^[./]/.test(target) ? [target] : [target, join(folder, target)]));
    }),
    ...(/^[./]/.test(specifier) ? [] : bases.map((base) => join(base, specifier))),
  ];
}

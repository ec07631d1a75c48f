/** What resolving a specifier gives, and the one pattern rule that `exports`, `imports` and `paths` share. */

/** A path that was tried, with each of these endings. */
export interface Probe {
  stem: string;
  endings: readonly string[];
}

export interface Resolution {
  /** Real paths. */
  files: string[];
  probes: Probe[];
  /** The real folders of the packages that the specifier names. */
  packages: string[];
}

/** What else a specifier may stand for, in a folder. */
export type Aliases = (specifier: string, folder: string) => string[];

/** The targets with their `*` filled in, if the key fits the pattern. */
export function substitute(pattern: string, targets: readonly string[], key: string): string[] {
  const [before = "", after] = pattern.split("*");
  if (after === undefined) return key === pattern ? [...targets] : [];
  const fits = key.length >= pattern.length - 1 && key.startsWith(before) && key.endsWith(after);
  return fits
    ? targets.map((target) => target.replaceAll("*", () => key.slice(before.length, key.length - after.length)))
    : [];
}

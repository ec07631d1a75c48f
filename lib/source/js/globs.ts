/** The globs of manifests and settings. */
import picomatch from "picomatch";

/** The library throws for one that is far longer. */
const MAX_LENGTH = 4096;

/** It errs toward more paths: a glob that is too long takes all, and leaves out none. */
export function globMatcher(
  globs: readonly string[],
  { ignore = [], dot = false }: { ignore?: readonly string[]; dot?: boolean },
): (path: string) => boolean {
  const isUsable = (glob: string): boolean => glob.length <= MAX_LENGTH;
  return picomatch(globs.every(isUsable) ? [...globs] : "**", { ignore: ignore.filter(isUsable), dot });
}

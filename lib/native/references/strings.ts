/** The text in an object's data. */
import type { Binary } from "../binary.ts";
import { SHT } from "../elf/file.ts";

const PATH_START = Buffer.from("\0/");
const LIBRARY_MARK = Buffer.from(".so");
const MAX_PATH = 4096;
const MAX_NAME = 255;
/** Words are indexed by this many last letters. */
const ENDING = 3;

export function dataOf(file: Binary): Buffer[] {
  const sections = file.sections.filter(
    ({ mapped, executable, type }) => mapped && !executable && type === SHT.PROGBITS,
  );
  return (sections.length > 0 ? sections : file.loads).map(({ offset, start, end }) =>
    file.bytes.subarray(offset, offset + end - start),
  );
}

/** The strings that begin with a slash. */
export function absolutePathsIn(file: Binary): string[] {
  const paths: string[] = [];
  for (const bytes of dataOf(file)) {
    for (let at = bytes.indexOf(PATH_START); at >= 0; at = bytes.indexOf(PATH_START, at + 1)) {
      const end = bytes.indexOf(0, at + 1);
      if (end - at > PATH_START.length && end - at < MAX_PATH) paths.push(bytes.toString("utf8", at + 1, end));
    }
  }
  return paths.filter((path) => !/\p{Cc}|\uFFFD/u.test(path));
}

/** The file names of libraries that end a string. The linker stores `libz.so.1` as the tail of `cannot load libz.so.1`. */
export function libraryNamesIn(file: Binary): string[] {
  const names: string[] = [];
  for (const bytes of dataOf(file)) {
    for (let at = bytes.indexOf(LIBRARY_MARK); at >= 0; at = bytes.indexOf(LIBRARY_MARK, at + 1)) {
      const stem = /[\w+.-]+$/.exec(bytes.toString("latin1", Math.max(0, at - MAX_NAME), at));
      const suffix = /^\.so(\.\d+)*(?=\0)/.exec(bytes.toString("latin1", at, at + MAX_NAME));
      if (stem && suffix) names.push(stem[0] + suffix[0]);
    }
  }
  return names;
}

/** A test for whether a name is among the object's strings. The linker stores one that ends another as its tail. */
export function wordsIn(file: Binary): (name: string) => boolean {
  const words = new Set(dataOf(file).flatMap((bytes) => bytes.toString("latin1").match(/(?<!\w)\w+(?=\0)/g) ?? []));
  const byEnding = Map.groupBy(words, endingOf);
  return (name) =>
    name.length < ENDING
      ? words.has(name)
      : (byEnding.get(endingOf(name))?.some((word) => word.endsWith(name)) ?? false);
}

/** As a number, which is far cheaper to look up than a new string. */
function endingOf(word: string): number {
  let ending = 0;
  for (let at = Math.max(0, word.length - ENDING); at < word.length; at++) ending = (ending << 8) | word.charCodeAt(at);
  return ending;
}

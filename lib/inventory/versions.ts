/** How each ecosystem orders its versions. */

import { compare as comparePep440, valid as validPep440 } from "@renovatebot/pep440";
import semver, { type SemVer } from "semver";
import { byText } from "../order.ts";

/** Negative when `a` is earlier, and undefined when either is not a version. */
export type Ordering = (a: string, b: string) => number | undefined;

/** Takes Go's spellings too: `v1.2.3`, and `go1.21` or `1.21rc2` for the standard library. */
function parseSemver(text: string): SemVer | null {
  const bare = text.replace(/^(go|v)/, "");
  const [, major, minor = ".0", pre] = /^(\d+)(\.\d+)?-?((?:alpha|beta|rc)\.?\d+)?$/.exec(bare) ?? [];
  return semver.parse(
    major === undefined ? bare : `${major}${minor}.0${pre ? `-${pre.replace(/\.?(\d+)/, ".$1")}` : ""}`,
    { loose: true },
  );
}

export const bySemver: Ordering = (a, b) => {
  const [left, right] = [parseSemver(a), parseSemver(b)];
  return left && right ? left.compare(right) : undefined;
};

export const byPep440: Ordering = (a, b) => (validPep440(a) && validPep440(b) ? comparePep440(a, b) : undefined);

/** A tilde comes before everything, even the end; letters come before other characters. */
function weight(character: string | undefined): number {
  if (character === undefined) return 0;
  return character === "~" ? -1 : character.charCodeAt(0) + (/[a-z]/i.test(character) ? 0 : 256);
}

function compareDebianPart(a: string, b: string): number {
  const [left = [], right = []] = [a, b].map((part) => [...part.matchAll(/(\D*)(\d*)/g)]);
  for (let at = 0; at < Math.max(left.length, right.length); at++) {
    const [[, leftText = "", leftNumber = ""] = [], [, rightText = "", rightNumber = ""] = []] = [left[at], right[at]];
    for (let index = 0; index < Math.max(leftText.length, rightText.length); index++) {
      const difference = weight(leftText[index]) - weight(rightText[index]);
      if (difference !== 0) return difference;
    }
    const difference = BigInt(leftNumber) - BigInt(rightNumber);
    if (difference !== 0n) return Number(difference);
  }
  return 0;
}

/** Debian Policy, section 5.6.12: the epoch, the upstream version, and then the revision. */
export const byDpkg: Ordering = (a, b) => {
  const [left, right] = [a, b].map((text) => /^(?:(\d+):)?(\d[\w.+~:-]*?)(?:-([\w.+~]+))?$/.exec(text));
  if (!left || !right) return undefined;
  return [1, 2, 3].reduce((order, part) => order || compareDebianPart(left[part] ?? "", right[part] ?? ""), 0);
};

/** The first four come before a plain release, and the rest after it. */
const APK_SUFFIXES = ["alpha", "beta", "pre", "rc", "", "cvs", "svn", "git", "hg", "p"];
const APK_VERSION =
  /^(\d+(?:\.\d+)*)([a-z]?)((?:_(?:alpha|beta|pre|rc|cvs|svn|git|hg|p)\d*)*)(?:~([\da-f]+))?(?:-r(\d+))?$/;

/** A number that is left out comes before zero. */
const byNumber = (a: string | undefined, b: string | undefined): number => Number(BigInt(a || -1) - BigInt(b || -1));

function compareApkNumbers(a: string, b: string): number {
  const [left, right] = [a.split("."), b.split(".")];
  for (let at = 0; at < Math.min(left.length, right.length); at++) {
    const [mine = "", theirs = ""] = [left[at], right[at]];
    const isFraction = at > 0 && (mine.startsWith("0") || theirs.startsWith("0"));
    const order = isFraction ? byText(mine, theirs) : byNumber(mine, theirs);
    if (order !== 0) return order;
  }
  return left.length - right.length;
}

function compareApkSuffixes(a: string, b: string): number {
  const [left = [], right = []] = [a, b].map((text) => [...text.matchAll(/_([a-z]+)(\d*)/g)]);
  for (let at = 0; at < Math.max(left.length, right.length); at++) {
    const [[, leftName = "", leftNumber] = [], [, rightName = "", rightNumber] = []] = [left[at], right[at]];
    const order = APK_SUFFIXES.indexOf(leftName) - APK_SUFFIXES.indexOf(rightName) || byNumber(leftNumber, rightNumber);
    if (order !== 0) return order;
  }
  return 0;
}

/** apk-package(5): numbers, a letter, suffixes, a commit's hash, and then the revision. */
export const byApk: Ordering = (a, b) => {
  const [left, right] = [APK_VERSION.exec(a), APK_VERSION.exec(b)];
  if (!left || !right) return undefined;
  return [compareApkNumbers, byText, compareApkSuffixes, byText, byNumber].reduce(
    (order, compare, part) => order || compare(left[part + 1] ?? "", right[part + 1] ?? ""),
    0,
  );
};

/** How Maven and NuGet order their versions. */
import { byText } from "../order.ts";
import type { Ordering } from "./versions.ts";

/** A number, a qualifier, or all that follows a hyphen. */
type Item = bigint | string | Item[];

/** The empty one is a release. Any other comes after them all. */
const QUALIFIERS = ["alpha", "beta", "milestone", "rc", "snapshot", "", "sp"];
const ALIASES = new Map([
  ["cr", "rc"],
  ["ga", ""],
  ["final", ""],
  ["release", ""],
]);
/** They stand for a qualifier only right before a number. */
const INITIALS = new Map([
  ["a", "alpha"],
  ["b", "beta"],
  ["m", "milestone"],
]);

const isNull = (item: Item): boolean => item === 0n || (typeof item !== "bigint" && item.length === 0);

function parseMaven(text: string): Item[] {
  const lists: Item[][] = [[]];
  const last = (): Item[] => lists.at(-1) as Item[];
  for (const [, word = "", separator, next] of text.toLowerCase().matchAll(/(?!$)(\d+|[^\d.-]*)([.-]?)(?=(.?))/gs)) {
    const isQualifier = /\D/.test(word);
    if (isQualifier && !separator && last().length > 0) lists.push([]);
    const qualifier = (!separator && next && INITIALS.get(word)) || (ALIASES.get(word) ?? word);
    last().push(isQualifier ? qualifier : BigInt(word));
    if (separator === "-" || (!separator && next)) lists.push([]);
  }
  return lists.reduceRight((tail, list) => {
    const kept = list.slice(0, list.findLastIndex((item) => !isNull(item)) + 1);
    return tail.length > 0 ? [...kept, tail] : kept;
  }, []);
}

function compareItems(a: Item | undefined, b: Item | undefined): number {
  const nullLike = (item: Item | undefined): Item =>
    typeof item === "bigint" ? 0n : typeof item === "string" ? "" : [];
  const [left, right] = [a ?? nullLike(b), b ?? nullLike(a)];
  if (typeof left === "bigint" && typeof right === "bigint") return Number(left - right);
  if (typeof left === "string" && typeof right === "string") {
    const rank = (word: string): number => (QUALIFIERS.includes(word) ? QUALIFIERS.indexOf(word) : QUALIFIERS.length);
    return rank(left) - rank(right) || byText(left, right);
  }
  if (Array.isArray(left) && Array.isArray(right))
    return (left.length > right.length ? left : right).reduce<number>(
      (order, _, at) => order || compareItems(left[at], right[at]),
      0,
    );
  const kinds = ["string", "object", "bigint"];
  return kinds.indexOf(typeof left) - kinds.indexOf(typeof right);
}

/** The order of Maven 3.8. To Maven any text is a version; one with no digit, a range or a property is none here. */
export const byMaven: Ordering = (a, b) =>
  [a, b].every((text) => /^[\w.+~-]{1,256}$/.test(text) && /\d/.test(text))
    ? compareItems(parseMaven(a), parseMaven(b))
    : undefined;

const NUGET_VERSION = /^(\d+(?:\.\d+){0,3})(?:-([\da-z-]+(?:\.[\da-z-]+)*))?(?:\+[\da-z.-]+)?$/;

function compareLabels(a: string | undefined, b: string | undefined): number {
  if (a === undefined || b === undefined) return Number(a !== undefined) - Number(b !== undefined);
  const [isNumber, isOtherNumber] = [/^\d+$/.test(a), /^\d+$/.test(b)];
  return isNumber && isOtherNumber
    ? Number(BigInt(a) - BigInt(b))
    : Number(isOtherNumber) - Number(isNumber) || byText(a, b);
}

/** Semantic versions, but with one to four numbers, and labels in any letter case. */
export const byNuGet: Ordering = (a, b) => {
  const [left, right] = [a, b].map((text) => {
    const [, numbers, labels] = NUGET_VERSION.exec(text.toLowerCase()) ?? [];
    return numbers && [...`${numbers}.0.0.0`.split(".", 4), ...(labels ? ["0", ...labels.split(".")] : ["1"])];
  });
  if (!left || !right) return undefined;
  return (left.length > right.length ? left : right).reduce(
    (order, _, at) => order || compareLabels(left[at], right[at]),
    0,
  );
};
